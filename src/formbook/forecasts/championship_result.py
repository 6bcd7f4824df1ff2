"""A championship's forecast: its events' tables and the medal table."""

from dataclasses import dataclass
from datetime import date
from types import ModuleType
from typing import Any

import polars as pl

from formbook.data.spellings import fold
from formbook.errors import FormbookError, did_you_mean
from formbook.notes import for_python
from formbook.pools.provenance import Provenance
from formbook.results import Charted, Drawn, plain


@dataclass(frozen=True)
class EventForecast:
    title: str
    date: date
    pool: str | None
    held: bool
    entrants: pl.DataFrame  # athletes or teams, favourites first; with `place` once it is held

    def to_dict(self) -> dict[str, Any]:
        facts = {"event": self.title, "date": self.date, "pool": self.pool, "held": self.held}
        return plain(facts | {f"{self.entrants.columns[0]}_predictions": self.entrants})


@dataclass(frozen=True, repr=False)
class ChampionshipForecast(Charted):
    """Each event's chances, and the medal table.

    Attributes:
        events: Each one's `title`, `date` and `entrants`.
        medals: One row a nation: the expected counts, and 90% intervals.
        left_out: The events that the medal table lacks, and why.
        sims: How many times each event was run.
        provenances: The data and the model behind each pool.

    Example:
        >>> fb.forecast("biathlon-worlds-2027", sims=200).medals["total"][0] > 1
        True
    """

    title: str
    events: list[EventForecast]
    medals: pl.DataFrame
    left_out: dict[str, str]
    sims: int
    caveats: tuple[str, ...]
    provenances: list[Provenance]
    notes: list[str]

    @property
    def provenance(self) -> Provenance:
        return self.provenances[0]

    def event(self, title: str) -> EventForecast:
        """The event of that title, such as "Women's Downhill", or whose title begins so."""
        exact = [event for event in self.events if fold(event.title) == fold(title)]
        found = exact or [e for e in self.events if fold(e.title).startswith(fold(title))]
        if not found or (len(found) > 1 and not exact):
            titles = [event.title for event in found or self.events]
            mend = did_you_mean(title, titles) or f" Choose from {', '.join(titles)}."
            raise FormbookError(f'"{title}" names {len(found) or "none"} of the events.{mend}')
        return found[0]

    def _draw(self, subjects: ModuleType) -> Drawn:
        yield subjects.medals(self.to_dict())
        for event in self.events:
            if not event.held:
                yield subjects.winners(plain(event.entrants), event.title, event.title)

    def to_frame(self) -> pl.DataFrame:
        """One row for each event and entrant."""
        tables = [
            event.entrants.with_columns(event=pl.lit(event.title), date=event.date)
            for event in self.events
        ]
        rows = pl.concat(tables, how="diagonal").with_columns(pl.selectors.list().list.join(", "))
        return rows.select("date", "event", pl.exclude("date", "event"))

    def to_dict(self) -> dict[str, Any]:
        parts = {
            "title": self.title,
            "medal_table": self.medals,
            "left_out": [{"event": event, "reason": why} for event, why in self.left_out.items()],
            "sims": self.sims,
            "notes": self.notes,
            "caveats": self.caveats,
            "provenance": self.provenance,
            "provenances": self.provenances,
        }
        return plain(parts) | {"events": [event.to_dict() for event in self.events]}

    def __repr__(self) -> str:
        return "\n".join([self.title, *for_python(self.notes), str(self.medals)])
