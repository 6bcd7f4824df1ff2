from datetime import date

import polars as pl
import pytest

from formbook import FormbookError
from formbook.data.geography import (
    distance_km,
    journeys,
    locate,
    read_cities,
    rest_days,
    usual_temperature,
)
from formbook.data.matches import conform

CITIES = """City,Country,Latitude,Longitude,Elevation
La Paz,Bolivia,-16.5,-68.15,3640
La Paz,Mexico,24.14,-110.31,27
São Paulo,Brazil,-23.55,-46.63,760
"""


@pytest.fixture
def cities(tmp_path):
    (tmp_path / "cities.csv").write_text(CITIES, encoding="utf-8")
    return read_cities(tmp_path / "cities.csv")


def matches(*rows):
    dated = [(date(2024, 1, day), *rest) for day, *rest in rows]
    names = ["date", "home_team", "away_team", "city", "country"]
    return conform(pl.DataFrame(dated, names, orient="row"))


def test_distances():
    assert distance_km(51.47, -0.4543, 40.6413, -73.7781) == pytest.approx(5540, abs=5)  # LHR-JFK
    assert distance_km(0, 179.5, 0, -179.5) == pytest.approx(111.2, abs=0.1)


def test_seasons_are_opposite_across_the_equator_and_heights_are_cold():
    assert usual_temperature(45, 0, 200) > 18 > 8 > usual_temperature(-45, 0, 200)
    assert usual_temperature(0, 0, 1) > 25 > 17 > usual_temperature(0, 2850, 1)


def test_a_city_is_never_guessed_among_namesakes(cities):
    places = [("La Paz", "Mexico"), ("La Paz", None), ("sao paulo", None), ("São Paulo", "Peru")]
    found = locate(matches(*[(1, "A", "B", *place) for place in places]), cities)
    assert found["altitude_m"].to_list() == [27, None, 760, None]


def test_journeys_and_rest_come_from_earlier_days_only(cities):
    history = matches(
        (1, "Brazil", "Peru", "São Paulo", "Brazil"), (5, "Bolivia", "Brazil", "La Paz", "Bolivia")
    )
    trips = journeys(history, history, cities)
    assert trips["away_climb_m"].to_list() == [None, 2880]
    assert trips["away_travel_km"][1] == pytest.approx(2380, abs=15)
    assert trips["home_travel_km"].to_list() == [None, None]
    assert rest_days(history, history).rows() == [(None, None), (None, 4)]
    unplaced = journeys(matches((9, "Bolivia", "Brazil", None, None)), history, cities)
    assert unplaced.select("altitude_m", "home_travel_km").row(0) == (3640, 0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("24.14", "124.14", r"row 3.*not a latitude"), ("3640", "3.640", r"row 2.*thousands")],
)
def test_a_faulty_place_is_named(tmp_path, old, new, message):
    (tmp_path / "cities.csv").write_text(CITIES.replace(old, new), encoding="utf-8")
    with pytest.raises(FormbookError, match=message):
        read_cities(tmp_path / "cities.csv")
