"""Cities, distances, altitude, temperature and rest days."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from formbook.data.matches import SIDES
from formbook.data.readers import Header, Source, cells, read_sheet
from formbook.data.spellings import fold
from formbook.data.timeline import latest_before
from formbook.errors import FormbookError

Home = tuple[float | None, float | None]  # latitude, and altitude in metres

CITIES = pl.Schema(
    {"city": pl.String, "country": pl.String}
    | dict.fromkeys(("lat", "lon", "altitude_m"), pl.Float64)
)

_PLACE = ("lat", "lon", "altitude_m")
_EARTH_RADIUS_KM = 6371.0
_HOME_MATCHES = 9
_HIGH_M = 1500
_CLIMATES = (("very_hot", 27), ("hot", 24), ("mild", -np.inf))  # from so many °C
_TITLES = {
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "longitude"),
    "altitude_m": ("altitude_m", "altitude", "elevation", "airport_altitude_m"),
}
_METRES = cells.Number("is not an altitude. Give metres from -500 to 6000.", -500, 6000)
_NUMBERS: dict[str, Callable[[str], float]] = {
    "lat": cells.Number("is not a latitude. Give degrees from -90 to 90.", -90, 90),
    "lon": cells.Number("is not a longitude. Give degrees from -180 to 180.", -180, 180),
    "altitude_m": lambda text: _METRES(cells.unambiguous(text)),
}


def read_cities(source: Source) -> pl.DataFrame:
    """A file of `city`, `lat` and `lon`, with `country` and `altitude_m` if it has them."""

    def is_header(header: Header) -> bool:
        return "city" in header and all(header.find(*_TITLES[name]) for name in ("lat", "lon"))

    sheet = read_sheet(source, is_header, "A list of cities needs the columns city, lat and lon.")
    columns = {name: sheet.optional([name]) for name in ("city", "country")}
    columns |= {
        name: sheet.optional(_TITLES[name], _NUMBERS[name], pl.Float64()) for name in _PLACE
    }
    sheet.refuse_faults()
    if (table := pl.DataFrame(columns).drop_nulls(["city", "lat", "lon"])).is_empty():
        raise FormbookError(f"{sheet.name}: no row has a city, a lat and a lon. Fill them in.")
    return table


def distance_km(lat: Any, lon: Any, other_lat: Any, other_lon: Any) -> Any:
    """The great-circle distance, by the haversine formula, for numbers or arrays of degrees."""
    north, other_north, east = np.radians(lat), np.radians(other_lat), np.radians(other_lon - lon)
    across = np.cos(north) * np.cos(other_north) * np.sin(east / 2) ** 2
    haversine = np.sin((other_north - north) / 2) ** 2 + across
    return 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def usual_temperature(lat: Any, altitude_m: Any, day_of_year: Any) -> Any:
    """A rough daily mean in °C from latitude, height and season. It knows no coasts or deserts."""
    summer = np.cos(2 * np.pi * (day_of_year - 200) / 365.25)
    return 27.5 - 0.007 * lat**2 + 0.22 * lat * summer - 0.0045 * altitude_m


def locate(matches: pl.DataFrame, cities: pl.DataFrame) -> pl.DataFrame:
    """Each match's `lat`, `lon` and `altitude_m`, or nulls.

    A city is found by its name and country, or by a name that only one listed city has.
    """

    def keyed(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(
            table[name].replace({text: fold(text) for text in table[name].drop_nulls().unique()})
            for name in ("city", "country")
        )

    asked = keyed(matches.select("city", "country"))
    listed = keyed(cities).unique(["city", "country"], keep="first")
    exact = asked.join(listed, on=["city", "country"], how="left", maintain_order="left")
    sole = listed.filter(pl.col("city").is_unique()).rename({"country": "listed"})
    named = asked.join(sole, on="city", how="left", maintain_order="left")
    agrees = pl.col("country").is_null() | pl.col("listed").is_null()
    named = named.select(pl.when(agrees).then(pl.col(*_PLACE)))
    return pl.DataFrame([exact[name].fill_null(named[name]) for name in _PLACE])


def rest_days(fixtures: pl.DataFrame, history: pl.DataFrame) -> pl.DataFrame:
    """`home_rest_days` and `away_rest_days`: since each side's last match on an earlier date."""
    played = pl.concat(history.select("date", team=f"{s}_team", last="date") for s in SIDES)
    last = {s: latest_before(played, fixtures[f"{s}_team"], fixtures["date"]) for s in SIDES}
    return pl.DataFrame(
        {f"{s}_rest_days": (fixtures["date"] - last[s]["last"]).dt.total_days() for s in SIDES}
    )


def journeys(fixtures: pl.DataFrame, history: pl.DataFrame, cities: pl.DataFrame) -> pl.DataFrame:
    """The venue's `altitude_m` and `temperature_c`, and what is new to each side there.

    That is `home_travel_km`, `home_climb_m` and `home_warmer_c`, and the same for `away`, all
    measured from the median place of the side's last home matches in `history`. A fixture with no
    known city is played at the home side's place, or on neutral ground at that of its `country`.
    """
    hosted = history.filter(~pl.col("neutral").fill_null(False))
    homes = (
        hosted.select("date", team="home_team")
        .hstack(locate(hosted, cities))
        .drop_nulls("lat")
        .sort("date", "team", *_PLACE)
        .with_columns(pl.col(*_PLACE).rolling_median(_HOME_MATCHES, min_samples=1).over("team"))
    )

    def home_of(teams: pl.Series) -> Any:
        return latest_before(homes, teams, fixtures["date"]).select(_PLACE).to_numpy().T

    host = fixtures.select(pl.when("neutral").then("country").otherwise("home_team")).to_series()
    venue = locate(fixtures, cities).to_numpy().T
    lat, lon, altitude = np.where(np.isnan(venue[0]), home_of(host), venue)
    season = fixtures["date"].dt.ordinal_day().cast(pl.Float64).to_numpy()
    warmth = usual_temperature(lat, np.nan_to_num(altitude), season)
    columns = {"altitude_m": altitude, "temperature_c": warmth}
    for side in SIDES:
        own_lat, own_lon, own_altitude = home_of(fixtures[f"{side}_team"])
        own_warmth = usual_temperature(own_lat, np.nan_to_num(own_altitude), season)
        columns[f"{side}_travel_km"] = distance_km(own_lat, own_lon, lat, lon)
        columns[f"{side}_climb_m"] = altitude - own_altitude
        columns[f"{side}_warmer_c"] = warmth - own_warmth
    return pl.DataFrame(columns).fill_nan(None)


def climate() -> pl.Expr:
    """A word for the venue of each fixture, whatever its roof, or null."""
    warmth = temperature(pl.col("lat"), pl.col("altitude_m"))
    word = pl.coalesce(pl.when(warmth >= least).then(pl.lit(name)) for name, least in _CLIMATES)
    height = pl.when(pl.col("altitude_m") >= _HIGH_M).then(pl.lit("high_altitude_"))
    return (height.fill_null("") + word).alias("climate")


def temperature(lat: pl.Expr, altitude: pl.Expr) -> pl.Expr:
    return pl.col("temperature_c").fill_null(seasonal_temperature(lat, altitude))


def seasonal_temperature(lat: pl.Expr, altitude: pl.Expr) -> pl.Expr:
    season = pl.col("date").dt.ordinal_day().cast(pl.Float64)
    warmth: pl.Expr = usual_temperature(lat, altitude.fill_null(0), season)
    return warmth
