"""Venue effects. Each gives a side so many Elo points for each unit of its exposure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.adjustments.points import Conversion
from formbook.adjustments.shifts import Shift
from formbook.arrays import Floats
from formbook.data.matches import SIDES
from formbook.goals.scores import Rates

_SHELTERED = ("retractable", "closed")


def _host(side: str) -> pl.Expr:
    return pl.col(f"{side}_hosting")


def _travel(side: str, within_days: float) -> pl.Expr:
    return pl.col(f"{side}_travel_km") / 1000 * (pl.col(f"{side}_rest_days") <= within_days)


def _rest(side: str, full_days: float) -> pl.Expr:
    return (full_days - pl.col(f"{side}_rest_days")).clip(0)


def _altitude(side: str, free_m: float) -> pl.Expr:
    return (pl.col(f"{side}_climb_m") - free_m).clip(0) / 1000


def _heat(side: str, comfort_c: float) -> pl.Expr:
    excess = pl.col(f"{side}_warmer_c").clip(upper_bound=pl.col("temperature_c") - comfort_c)
    return excess.clip(0) * ~pl.col("roof").is_in(_SHELTERED).fill_null(False)


def _form(side: str, half_life_days: float) -> pl.Expr:
    """The half-life is already in the column."""
    return pl.col(f"{side}_form")


def _squad(side: str) -> pl.Expr:
    return pl.col(f"{side}_squad")


class Measure(NamedTuple):
    exposure: Callable[..., pl.Expr]  # of a side, given the effect's constants; null if not known
    words: str  # for one side's exposure
    needs: str


MEASURES = {
    "host": Measure(_host, "hosts", "a match of a tournament's `hosts`"),
    "travel": Measure(
        _travel,
        "{:.1f} thousand km",
        "an earlier match in a tournament, and venues with lat and lon",
    ),
    "rest": Measure(_rest, "{:g} days short", "an earlier match in a tournament, and dates"),
    "altitude": Measure(
        _altitude, "{:.1f} km up", "a venue with altitude_m, and the teams' [homes]"
    ),
    "heat": Measure(
        _heat, "{:.1f} °C too warm", "a venue with lat and lon, and the teams' [homes]"
    ),
    "form": Measure(_form, "{:+.1f} goals", "recent results, which `formbook update` fetches"),
    "squad": Measure(
        _squad, "{:+.1f} doublings", "eight or more squad values, from `formbook add` or its `file`"
    ),
}


def exposure(name: str, fixtures: pl.DataFrame, constants: Mapping[str, float]) -> Floats:
    """As (n, 2), with NaN where it is not known."""
    shape = {key: value for key, value in constants.items() if key != "points"}
    sides = {side: MEASURES[name].exposure(side, **shape).cast(pl.Float64) for side in SIDES}
    return np.asarray(fixtures.select(**sides).to_numpy())


@dataclass(frozen=True)
class VenueEffect:
    """It reads fixtures that `Circumstances` has described. What is not known counts as nothing."""

    name: str
    constants: Mapping[str, float]
    conversion: Conversion

    def exposure(self, fixtures: pl.DataFrame) -> Floats:
        return exposure(self.name, fixtures, self.constants)

    def can_act(self, fixtures: pl.DataFrame) -> bool:
        """Whether any exposure is known. That a side is not hosting tells nothing."""
        amounts = self.exposure(fixtures)
        return bool((amounts if self.name == "host" else ~np.isnan(amounts)).any())

    def points(self, fixtures: pl.DataFrame) -> Floats:
        return self.constants["points"] * np.nan_to_num(self.exposure(fixtures)) + 0.0

    def shift(self, fixtures: pl.DataFrame, rates: Rates) -> Shift:
        amounts, points = self.exposure(fixtures), self.points(fixtures)
        teams, words = fixtures.select("home_team", "away_team").rows(), MEASURES[self.name].words
        reasons = {
            int(row): "; ".join(
                f"{team} {words.format(amount)}, {gain:+z.1f} points"
                for team, amount, gain in zip(teams[row], amounts[row], points[row], strict=True)
                if gain
            )
            for row in np.flatnonzero(points.any(axis=1))
        }
        return self.conversion.shift(self.name, points, reasons)
