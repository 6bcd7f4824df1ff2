"""Each side's inputs to the venue effects: climb, warmth, form and squad value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import polars as pl

from formbook.data.geography import Home, seasonal_temperature, temperature
from formbook.data.matches import SIDES
from formbook.data.timeline import latest_before
from formbook.errors import some_of
from formbook.goals.scores import Rates
from formbook.notes import Note, Remedy, option

_WIDEST_SURPRISE = 3  # goals, so that one rout is not a run of form
_FEWEST_SQUADS = 8


@dataclass(frozen=True)
class RecentForm:
    """Each team's goal difference beyond its forecasts, summed with weights that fade."""

    sums: pl.DataFrame  # `team`, `date`, and the `sum` just after that day's match
    half_life_days: float

    @classmethod
    def of(cls, results: pl.DataFrame, forecasts: Rates, half_life_days: float) -> "RecentForm":
        """`results` are in date order. Those with no score or no forecast are passed over."""
        margin = (results["home_score"].cast(pl.Float64) - results["away_score"]).to_numpy()
        surprises = margin - forecasts.expected_goals() @ [1, -1]
        rows = results.select("date", "home_team", "away_team").with_columns(
            surprise=surprises.clip(-_WIDEST_SURPRISE, _WIDEST_SURPRISE)
        )
        sums, latest = [], dict[str, tuple[str, date, float]]()
        for day, home, away, surprise in rows.drop_nans().drop_nulls().iter_rows():
            for team, own in ((home, surprise), (away, -surprise)):
                _, last, total = latest.get(team, (team, day, 0.0))
                latest[team] = team, day, own + total * 0.5 ** ((day - last).days / half_life_days)
                sums.append(latest[team])
        schema = {"team": pl.String, "date": pl.Date, "sum": pl.Float64}
        return cls(pl.DataFrame(sums, schema, orient="row"), half_life_days)

    def on(self, teams: pl.Series, days: pl.Series) -> pl.Series:
        """From the results of earlier days, or null without any."""
        found = latest_before(self.sums.with_columns(last="date"), teams, days)
        return found["sum"] * 0.5 ** ((days - found["last"]).dt.total_days() / self.half_life_days)


def beyond_rating(values: Mapping[str, float], ratings: Mapping[str, float]) -> dict[str, float]:
    """How many doublings each squad's value lies above the line of log value on rating."""
    teams = sorted(team for team in values if team in ratings and values[team] > 0)
    if len(teams) < _FEWEST_SQUADS:
        return {}
    worth = np.log2([values[team] for team in teams])
    line = np.array([(1.0, ratings[team]) for team in teams])
    return dict(zip(teams, worth - line @ np.linalg.lstsq(line, worth)[0], strict=True))


@dataclass(frozen=True)
class Circumstances:
    homes: Mapping[str, Home] = field(default_factory=dict)
    form: RecentForm | None = None
    squads: Mapping[str, float] = field(default_factory=dict)  # from `beyond_rating`

    def describe(self, fixtures: pl.DataFrame) -> pl.DataFrame:
        """Add each side's `home_climb_m`, `home_warmer_c`, `home_form` and `home_squad`.

        Today's ratings know how a played match ended, so it gets no figure for squads.
        """
        # Hosts of a tournament play all over their country; any other side, at its usual home.
        usual = pl.col("lat").is_null() & pl.col("altitude_m").is_null()
        usual &= ~pl.col("home_hosting") & ~pl.col("away_hosting")
        lat, altitude = (
            pl.when(usual).then(own).otherwise(name)
            for own, name in zip(self._home("host"), ("lat", "altitude_m"), strict=True)
        )
        warmth = temperature(lat, altitude)
        columns = {"temperature_c": warmth}
        for side in SIDES:
            team = f"{side}_team"
            own_lat, own_altitude = self._home(team)
            form = self.form.on(fixtures[team], fixtures["date"]) if self.form else None
            columns |= {
                f"{side}_climb_m": altitude - own_altitude,
                f"{side}_warmer_c": warmth - seasonal_temperature(own_lat, own_altitude),
                f"{side}_form": pl.lit(form, pl.Float64),
                f"{side}_squad": pl.when(~pl.col("played")).then(_look_up(team, self.squads)),
            }
        return fixtures.with_columns(**columns)

    def gaps(self, teams: Iterable[str], heights: bool) -> list[str]:
        """A note on the teams whose homes, or perhaps only their `heights`, are not known."""
        known = {team for team, home in self.homes.items() if None not in home[: 1 + heights]}
        if not (missing := sorted(set(teams) - known)):
            return []
        text = (
            f"The home of {some_of(missing)} is not fully known, so altitude or heat "
            "passes them by."
        )
        where = option("--policies FILE.toml")
        return [Note(text, Remedy("Give lat and altitude_m under [homes] in {}.", where))]

    def _home(self, column: str) -> list[pl.Expr]:
        return [_look_up(column, {t: home[k] for t, home in self.homes.items()}) for k in (0, 1)]


def _look_up(column: str, figures: Mapping[str, float | None]) -> pl.Expr:
    old = pl.Series(figures.keys(), dtype=pl.String)
    new = pl.Series(figures.values(), dtype=pl.Float64, strict=False)
    return pl.col(column).replace_strict(old, new, default=None, return_dtype=pl.Float64)
