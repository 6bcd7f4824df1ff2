"""Derbies, in which both sides score less, whoever hosts."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from formbook.adjustments.shifts import Shift
from formbook.goals.scores import Rates


@dataclass(frozen=True)
class Derbies:
    shifts: Mapping[frozenset[str], float]  # of both log rates, by the clubs' canonical names

    def shift(self, fixtures: pl.DataFrame, rates: Rates) -> Shift:
        shift, reasons = Shift.none("derby", fixtures.height), {}
        for row, sides in enumerate(fixtures.select("home_team", "away_team").iter_rows()):
            if change := self.shifts.get(frozenset(sides)):
                shift.mean[row], reasons[row] = change, "a listed derby"
        return shift._replace(reasons=reasons)
