"""A competition's real standings."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from formbook.competitions.progress import Progress
from formbook.competitions.real_tables import RealTables, Rows
from formbook.forecasts.loading import Loaded
from formbook.notes import for_python
from formbook.pools import staleness
from formbook.results import Result


@dataclass(frozen=True, repr=False)
class Table(Result):
    """The tables and the bracket as they stand.

    Attributes:
        rows: Each team's record, stage by stage and group by group. `decided_by` is the rule after
            which it was level with nobody, or "level" if it still is.
        best: The best of the rest, such as the third-placed teams.
        knockout: The matches whose teams are known.
        champion: The winner, once there is one.
        prizes: The teams that have won each prize so far.
        results_to: The day of the last result.
        adjustments: Points awarded or deducted.
        sport: The sport's name, as `--sport` takes it.

    Example:
        >>> fb.table("euro-2024").rows.filter(group="A")["team"][0]
        'Germany'
    """

    title: str
    rows: pl.DataFrame
    best: pl.DataFrame
    knockout: pl.DataFrame
    champion: str | None
    prizes: dict[str, list[str]]
    results_to: date | None
    notes: list[str]
    caveats: list[str]
    adjustments: pl.DataFrame
    sport: str

    def __repr__(self) -> str:
        shown = self.rows if self.rows.height else self.knockout
        return "\n".join(
            [f"{self.title}: results to {self.results_to}", *for_python(self.notes), str(shown)]
        )

    def to_frame(self) -> pl.DataFrame:
        return self.rows


def standings(loaded: Loaded, tables: RealTables) -> Table:
    history, progress, competition = loaded.history, loaded.progress, loaded.competition
    rows: Rows = []
    best: Rows = []
    for stage in competition.tables:
        own = tables.rows.get(stage.key, [])
        if stage.best:
            best += [row | {"through": row["position"] <= len(stage.best)} for row in own]
        else:
            rows += [
                {"stage": stage.title} | row if competition.spec.stages else row for row in own
            ]
    slots = {} if competition.season else competition.prizes  # a league's are plain from its table
    return Table(
        competition.spec.title,
        pl.DataFrame(tables.main if competition.season else rows, infer_schema_length=None),
        pl.DataFrame(best),
        _knockout(progress),
        _champion(loaded, tables),
        {prize: progress.holders(own) for prize, own in slots.items()},
        progress.results_to,
        [*staleness.overdue(history, progress, simulated=False), *history.notes, *tables.notes],
        loaded.caveats if competition.season or competition.spec.stages else [],
        adjustments(progress),
        history.sport.name,
    )


def adjustments(progress: Progress) -> pl.DataFrame:
    schema = {"team": pl.String, "points": pl.Int64, "date": pl.Date, "note": pl.String}
    return pl.DataFrame([change.model_dump() for change in progress.adjustments], schema=schema)


def _champion(loaded: Loaded, tables: RealTables) -> str | None:
    """A league that is only a phase of a longer season has none."""
    progress, competition = loaded.progress, loaded.competition
    if competition.champion is None or loaded.doubt:
        return None
    if competition.champion not in competition.standing[:1]:
        return progress.holder(competition.champion)
    if not progress.tables_finished:
        return None
    top = tables.main[0]["team"]
    plays_on = not competition.knockouts and any(
        top in (row["home_team"], row["away_team"]) for row in progress.left_over
    )
    phase = competition.season and (competition.tables[0].rules.listed or plays_on)
    return None if phase else top


def _knockout(progress: Progress) -> pl.DataFrame:
    rows = [
        {
            "match": m.number,
            "round": m.knockout.title,
            "leg": m.leg + 1,
            "date": m.day,
            **m.doubts,
            "home": m.home,
            "away": m.away,
            "score": m.score,
            "shootout_winner": m.result and m.result["shootout_winner"],
            "winner": progress.winner(m),
        }
        for m in progress.matches
        if m.knockout
    ]
    return pl.DataFrame(rows, infer_schema_length=None)
