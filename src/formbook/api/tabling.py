"""`formbook.table`: a competition's real standings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from os import PathLike
from typing import Any

import polars as pl

from formbook.api.arguments import Day, day
from formbook.api.opening import open_competition
from formbook.api.plain import plain
from formbook.api.seasons.forecast import adjustments
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.table import SeasonTable
from formbook.competitions.progress import Meeting
from formbook.competitions.table import Tables
from formbook.data.readers import DateOrder, Source
from formbook.pools import staleness
from formbook.pools.history import History, Request
from formbook.pools.seasons import SeasonRequest


@dataclass(frozen=True, repr=False)
class Table:
    title: str
    rows: pl.DataFrame  # group by group, in order, with the rule that decided each place
    best: pl.DataFrame  # the best of the rest, such as the third-placed teams
    knockout: pl.DataFrame  # the matches whose teams are known
    champion: str | None
    results_to: date | None
    notes: list[str]
    caveats: list[str] = field(default_factory=list)  # rules assumed or unconfirmed
    adjustments: pl.DataFrame = field(default_factory=pl.DataFrame)  # points added or deducted

    def __repr__(self) -> str:
        shown = self.rows if self.rows.height else self.knockout
        return "\n".join([f"{self.title}: results to {self.results_to}", *self.notes, str(shown)])

    def to_frame(self) -> pl.DataFrame:
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        return plain(vars(self))


def table(
    competition: str | PathLike[str] | Source,
    results: Source | Sequence[Source] = (),
    *,
    as_of: Day | None = None,
    seed: int = 0,
    order: Sequence[Sequence[str]] = (),
    season: str | None = None,
    division: str | None = None,
    stage: str | None = None,
    pool: str | None = None,
    meetings: int | None = None,
    withdrawn: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> Table:
    """The standings and the bracket. Arguments are as for `forecast`; `seed` draws any lots."""
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams)
    asked = SeasonRequest(season, division, stage, pool, meetings, withdrawn, order)
    history, league, caveats = open_competition(competition, request, asked)
    return of_season(history, league, caveats, seed) if league else of_tournament(history, seed)


def of_season(history: History, season: Season, caveats: list[str], seed: int) -> Table:
    table = SeasonTable(season, seed)
    play_off = table.play_off
    return Table(
        season.title,
        pl.DataFrame(table.rows),
        pl.DataFrame(),
        _knockout(play_off.meetings, play_off.facts.winners) if play_off else pl.DataFrame(),
        table.champion,
        season.results_to,
        [*staleness.behind(history, season), *history.notes, *season.notes],
        caveats,
        adjustments(season),
    )


def of_tournament(history: History, seed: int) -> Table:
    progress = history.progress[0]
    cup = progress.tournament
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
        _knockout(progress.meetings(), progress.facts.winners),
        champion,
        max((m.result["date"] for m in progress.meetings() if m.result), default=None),
        [*history.notes, *staleness.overdue(history, progress), *(tables.notes if tables else [])],
    )


def _knockout(meetings: list[Meeting], winners: Mapping[int, str]) -> pl.DataFrame:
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
            "winner": winners.get(m.number),
        }
        for m in meetings
        if m.stage
    ]
    return pl.DataFrame(rows, infer_schema_length=None)
