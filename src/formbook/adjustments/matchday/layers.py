"""The matchday layers: the user's news of each side, as one shift a layer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from formbook.adjustments.matchday.caps import CAPS, LayerDecision, Learned, decide
from formbook.adjustments.points import Conversion
from formbook.adjustments.shifts import Adjusted
from formbook.arrays import Floats
from formbook.data.feeds.api_football import NewsPoints
from formbook.data.feeds.items import LAYERS, Item

if TYPE_CHECKING:
    from formbook.methods.venues.weather import Weather

DECISIONS: dict[str, Any] = {
    "date": pl.Date,
    **dict.fromkeys(("team", "opponent", "layer", "source"), pl.String),
    **dict.fromkeys(("raw", "cap", "applied"), pl.Float64),
    "known_at": pl.Datetime("us", "UTC"),
    **dict.fromkeys(("players", "reason"), pl.String),
}


@dataclass
class Layers:
    """The settings. A layer that is on does nothing until a feed speaks of it."""

    on: set[str] = field(default_factory=lambda: set(LAYERS))
    caps: dict[str, float] = field(default_factory=lambda: dict(CAPS))
    points: dict[str, float] = field(default_factory=lambda: NewsPoints()._asdict())

    def switch(self, word: str) -> bool:
        """Whether the word is meant for the layers alone."""
        name = "all" if word == "none" else word.removeprefix("no-")
        names = set(LAYERS) if name in ("matchday", "all") else {name} & set(LAYERS)
        self.on = self.on | names if name == word else self.on - names
        return bool(names) and name != "all"


class MatchdayLayers:
    def __init__(
        self,
        items: Iterable[Item],
        layers: Layers,
        learned: Learned,
        conversion: Conversion,
        weather: "Weather | None" = None,
    ) -> None:
        self._layers, self._learned, self._weather = layers, learned, weather
        self._conversion = conversion
        self._items: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            self._items[item.team].append(item)

    @property
    def reads_weather(self) -> bool:
        return self._weather is not None

    def decide(self, team: str, day: date, weather: Iterable[Item] = ()) -> list[LayerDecision]:
        """For a team's match on that day. Typed weather prevails over a forecast's."""
        own = (item for item in self._items[team] if item.first <= day <= item.last)
        news = [item for item in (*weather, *own) if item.layer in self._layers.on]
        return decide(news, self._learned, self._layers.caps) if news else []

    def lay(self, stack: Adjusted, scheduled: Sequence[date | None]) -> Adjusted:
        """The stack with a shift for each layer that has news of a match still to be played."""
        # Once one of a day's results is in, the rest are forecast as tomorrow's. Their news is not.
        listed = pl.lit(pl.Series(scheduled, dtype=pl.Date))
        day = pl.when(pl.col("date") - listed == timedelta(1)).then(listed).otherwise("date")
        stack = stack._replace(fixtures=stack.fixtures.with_columns(news_day=day))
        points = {layer: np.zeros((stack.fixtures.height, 2)) for layer in LAYERS}
        words: dict[str, dict[int, list[str]]] = {layer: defaultdict(list) for layer in LAYERS}
        for row, side, (_, team, _), decision in self._of(stack):
            points[decision.layer][row, side] = decision.applied
            why = f" of {decision.raw:+.1f}, {decision.reason}" if decision.reason else ""
            words[decision.layer][row].append(f"{team} {decision.applied:+z.1f} points{why}")
        shifts = (
            self._conversion.shift(
                layer, points[layer], {row: "; ".join(said) for row, said in words[layer].items()}
            )
            for layer in LAYERS
            if words[layer]
        )
        return stack._replace(shifts=(*stack.shifts, *shifts))

    def in_ties(self, teams: Sequence[str], days: Sequence[Sequence[date]]) -> Floats:
        """What a team's news adds to its log rate and any opponent's, as (legs, ties, teams, 2)."""
        sums = {
            day: [sum(each.applied for each in self.decide(team, day)) for team in teams]
            for day in {day for leg in days for day in leg}
        }
        points = np.array([[sums[day] for day in leg] for leg in days], float)
        return np.multiply.outer(self._conversion.per_point * points, [1, -1])

    def decisions(
        self, stack: Adjusted, rows: Collection[int], possible: Collection[tuple[date, str]] = ()
    ) -> pl.DataFrame:
        """Those on some rows, and on matches that teams may play against anyone."""
        made: list[tuple[Any, ...]]
        made = [(*sides, *decision) for row, _, sides, decision in self._of(stack) if row in rows]
        for day, team in sorted(set(possible) - {each[:2] for each in made}):
            made += [(day, team, None, *decision) for decision in self.decide(team, day)]
        return pl.DataFrame(made, DECISIONS, orient="row").sort("date", maintain_order=True)

    def _of(
        self, stack: Adjusted
    ) -> Iterator[tuple[int, int, tuple[date, str, str], LayerDecision]]:
        """Each decision, after its fixture's row, its side, and the day, team and opponent."""
        heat = (
            {(row, i.team): [i] for row, i in self._weather.items(stack)} if self._weather else {}
        )
        for row, fixture in enumerate(stack.fixtures.iter_rows(named=True)):
            day, teams = fixture["news_day"], (fixture["home_team"], fixture["away_team"])
            for side, team in enumerate(() if fixture.get("played") else teams):
                for decision in self.decide(team, day, heat.get((row, team), ())):
                    yield row, side, (day, team, teams[1 - side]), decision
