"""From the counts of a competition of races to a forecast's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.competitions.stages.race import MEDALS
from formbook.data.nations import nation_code, nation_name, team_name
from formbook.errors import some_of
from formbook.forecasts.race_stages import RaceStage
from formbook.forecasts.result import EventForecast
from formbook.forecasts.runs import Run
from formbook.races.entrants import by_threshold, shortened
from formbook.races.stages import Ranking, Stage
from formbook.streams import Stream

Shares = Mapping[Stage, list[Floats]]
"""Each stage's counts, as shares of the paths."""


def event(stage: RaceStage, shares: Shares, run: Run) -> EventForecast:
    rules, entrants, race = stage.event, stage.entrants, stage.race
    if entrants:
        own = (
            shares[race]
            if race
            else [entrants.chances(Stream(f"{run.seed}/{rules.title}"), run.sims)]
        )
        table, _ = entrants.table(*own)
    else:
        assert race
        table = race.entrants.with_columns(p_start=1.0).hstack(by_threshold(shares[race][0]))
        table = shortened(table, stage.history.sport) if "team" in table else table.drop("members")
    if "team" in table:
        table = table.with_columns(team=pl.Series(map(team_name, table["team"])))
    return EventForecast(rules.title, rules.date, rules.pool, not entrants, table)


def medals(shares: Shares) -> pl.DataFrame:
    for stage, (first, *figures) in shares.items():
        if isinstance(stage, Ranking) and not stage.by_points:
            columns: dict[str, Any] = {"nation": stage.entrants["nation"]}
            for kind, figure in zip((*MEDALS, "total"), figures, strict=True):
                columns |= _summary(figure, kind, kind, 0.9)
            columns |= {"p_first": first, "p_medal": 1 - figures[3][:, 0]}
            neutral = [nation_code(name) for race in stage.races for name in race.rules.neutral]
            name = pl.when(pl.col("nation").is_in(neutral)).then(pl.col("name") + " (neutral)")
            return _in_order(pl.DataFrame(columns)).with_columns(name.otherwise("name"))
    return pl.DataFrame()


def expected_medals(events: list[EventForecast]) -> pl.DataFrame:
    """Chances by threshold give the expected gold and total, and nothing more."""
    rows = pl.concat(event.entrants.select("nation", "p_win", "p_podium") for event in events)
    totals = {"gold": pl.col("p_win").sum(), "total": pl.col("p_podium").sum()}
    return _in_order(rows.drop_nulls("nation").group_by("nation").agg(**totals))


def standings(shares: Shares) -> pl.DataFrame:
    tables = [
        stage.entrants.select("athlete", "nation", title=pl.lit(stage.title))
        .with_columns(points=stage.so_far(), **_summary(points, "expected_points", "points", 0.8))
        .with_columns(p_champion=reached[:, 0], p_top3=_within(stage, reached[:, 1], 3))
        .with_columns(p_top10=_within(stage, reached[:, 3], 10))
        .with_columns(**_proofs(stage))
        .sort("p_champion", "expected_points", descending=True, maintain_order=True)
        for stage, (reached, *_, points) in shares.items()
        if isinstance(stage, Ranking) and stage.by_points
    ]
    return pl.concat(tables) if tables else pl.DataFrame()


def _within(ranking: Ranking, chances: Floats, places: int) -> pl.Series:
    """Null where the standings given are too short to show who is in the running."""
    enough = ranking.known_to >= min(2 * places, ranking.entrants.height)
    return pl.Series(chances) if enough else pl.Series([None] * len(chances), dtype=pl.Float64)


def title_race(rows: Sequence[Mapping[str, Any]]) -> str:
    """What the leader of one ranking needs, and who can still win it."""
    leader = max(rows, key=lambda row: row["points"])
    name, needs = leader["athlete"], leader["needs"]
    alive = [row["athlete"] for row in rows if row["can_win"]]
    if needs == 0:
        return f"{name} has won."
    who = "Anyone" if len(alive) == len(rows) else some_of(alive)
    sure = f"{name} is sure of the title with {needs} more points. " if needs else ""
    return f"{sure}{who} can still win."


def _proofs(ranking: Ranking) -> dict[str, pl.Series]:
    """Who can still draw level with the leader, and the points that put a total beyond all others.

    Those are null where they cannot be had, so that the title also depends on a rival's results.
    """
    now, most = ranking.so_far(), ranking.ceiling()
    second, first = np.sort([0, *most])[-2:]
    needs = np.maximum(first - (first - second) * (most == first) + 1 - now, 0)
    within_reach = pl.Series(np.where(now + needs > most, np.nan, needs), nan_to_null=True)
    return {"can_win": pl.Series(most >= now.max()), "needs": within_reach.cast(pl.Int64)}


def _summary(shares: Floats, mean: str, name: str, level: float) -> dict[str, Any]:
    """Each row's mean and central interval, from the chance of each whole number."""
    shares = shares[:, : np.flatnonzero(shares.any(axis=0)).max(initial=0) + 1]
    below = shares.cumsum(axis=1)
    low, high = ((below < (1 + side * level) / 2).sum(axis=1) for side in (-1, 1))
    return {mean: shares @ np.arange(shares.shape[1]), f"{name}_low": low, f"{name}_high": high}


def _in_order(medals: pl.DataFrame) -> pl.DataFrame:
    medals = medals.sort("gold", "total", "nation", descending=[True, True, False])
    return medals.insert_column(1, pl.Series("name", map(nation_name, medals["nation"]), pl.String))
