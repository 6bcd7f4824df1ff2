"""A weather forecast as matchday news: the heat effect, at the temperature that is expected."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.data.feeds.items import WEATHER, Item
from formbook.data.feeds.open_meteo import Temperatures
from formbook.data.geography import distance_km
from formbook.data.matches import SIDES
from formbook.methods.venues.effects import VenueEffect

_NEAR_KM = 30  # the provider answers for the nearest cell of its grid


@dataclass(frozen=True)
class Weather:
    forecasts: Sequence[Temperatures]  # oldest first
    heat: VenueEffect

    def items(self, stack: Adjusted) -> Iterator[tuple[int, Item]]:
        """Each with its fixture's row. What the usual heat has cost a side already is left out."""
        if "home_warmer_c" not in stack.fixtures:  # a league's fixtures have no grounds
            return
        fixtures = stack.fixtures.to_dicts()
        found = [self._felt(fixture) for fixture in fixtures]
        felt = pl.Series([each and each[0] for each in found], dtype=pl.Float64)
        warmer = pl.col(f"{side}_warmer_c" for side in SIDES) + felt - pl.col("temperature_c")
        points = self.heat.points(stack.fixtures.with_columns(warmer, temperature_c=felt))
        points -= stack.points(self.heat.name)
        for row, (fixture, each) in enumerate(zip(fixtures, found, strict=True)):
            if each is None:
                continue
            (degrees, readings), day = each, fixture["news_day"]
            source = f"{readings.feed}, {degrees:.1f} °C"
            for side, gain in zip(SIDES, points[row].tolist(), strict=True):
                team = fixture[f"{side}_team"]
                yield row, Item(WEATHER, team, day, day, day, gain, source, known=readings.known)

    def _felt(self, fixture: Mapping[str, Any]) -> tuple[float, Temperatures] | None:
        """The latest forecast's mean over the match, or over its day if it has no time."""
        if fixture["lat"] is None:
            return None
        first, count = (int(fixture["time"][:2]), 3) if fixture["time"] else (0, 24)
        midnight = datetime.combine(fixture["news_day"], time())
        hours = [midnight + timedelta(hours=first + k) for k in range(count)]
        for readings in reversed(self.forecasts):
            km = distance_km(fixture["lat"], fixture["lon"], readings.lat, readings.lon)
            if km <= _NEAR_KM and all(hour in readings.felt for hour in hours):
                return float(np.mean([readings.felt[hour] for hour in hours])), readings
        return None
