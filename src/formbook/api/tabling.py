"""`formbook.table`: a competition's real standings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from typing import Any

import polars as pl

from formbook.api.arguments import Day, day
from formbook.api.plain import plain
from formbook.competitions import catalog
from formbook.competitions.progress import Progress
from formbook.competitions.table import Tables
from formbook.data.readers import DateOrder, Source
from formbook.pools import staleness
from formbook.pools.history import Request, load


@dataclass(frozen=True, repr=False)
class Table:
    title: str
    rows: pl.DataFrame  # group by group, in order, with the rule that decided each place
    best: pl.DataFrame  # the best of the rest, such as the third-placed teams
    knockout: pl.DataFrame  # the matches whose teams are known
    champion: str | None
    results_to: date | None
    notes: list[str]

    def __repr__(self) -> str:
        shown = self.rows if self.rows.height else self.knockout
        return "\n".join([f"{self.title}: results to {self.results_to}", *self.notes, str(shown)])

    def to_frame(self) -> pl.DataFrame:
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(vars(self)))


def table(
    competition: str | PathLike[str],
    results: Source | Sequence[Source] = (),
    *,
    as_of: Day | None = None,
    seed: int = 0,
    order: Sequence[Sequence[str]] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> Table:
    """The standings and the bracket. Arguments are as for `forecast`; `seed` draws any lots."""
    cup = catalog.load(competition)
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams)
    history = load(cup.spec.pool, request, cup, order)
    progress = history.progress[0]
    tables = Tables(progress, seed) if cup.groups else None
    rows = tables.groups if tables else []
    through = cup.spec.best.count if cup.spec.best else 0
    best = [{**row, "through": row["position"] <= through} for row in tables.best] if tables else []

    champion = None
    if progress.finished and cup.bracket.champion is not None:
        finals = [stage.pairings[0].number for stage in cup.bracket.main]
        champion = progress.facts.winners[finals[-1]] if finals else rows[0]["team"]
    return Table(
        cup.spec.title,
        pl.DataFrame(rows),
        pl.DataFrame(best),
        _knockout(progress),
        champion,
        max((m.result["date"] for m in progress.meetings() if m.result), default=None),
        [*history.notes, *staleness.overdue(history, progress), *(tables.notes if tables else [])],
    )


def _knockout(progress: Progress) -> pl.DataFrame:
    rows = [
        {
            "match": m.number,
            "round": m.stage.title,
            "leg": m.leg + 1,
            "date": m.day,
            "home": m.home,
            "away": m.away,
            "score": m.score,
            "shootout_winner": m.result and m.result["shootout_winner"],
            "winner": progress.facts.winners.get(m.number),
        }
        for m in progress.meetings()
        if m.stage
    ]
    return pl.DataFrame(rows, infer_schema_length=None)
