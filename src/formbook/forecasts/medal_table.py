"""Playing a championship's stages together, and ranking the nations by their medals."""

from typing import Any

import numpy as np
import polars as pl

from formbook.competitions.batches import run_batches
from formbook.data.nations import nation_name
from formbook.data.races import STARTED
from formbook.forecasts.championship_result import EventForecast
from formbook.forecasts.race_stages import RaceStage
from formbook.forecasts.runs import Run
from formbook.races.entrants import shortened
from formbook.races.medals import MEDALS, MedalSimulation, MedalTally
from formbook.races.model import THRESHOLDS
from formbook.streams import Stream

_CHANCES = ["p_start", *THRESHOLDS]
_KINDS = (*MEDALS, "total")
_INTERVAL = (0.05, 0.95)


def play(stages: list[RaceStage], run: Run) -> tuple[list[EventForecast], pl.DataFrame]:
    """Each stage's forecast, and the medal table."""
    held = {stage: _held(stage.result) for stage in stages if stage.result is not None}
    contests = [stage.contest for stage in stages if stage.contest]
    simulation = MedalSimulation(contests, _medals_won(list(held.values())))
    tally = run_batches(simulation.tally, run.sims, run.seed, run.threads, run.seeds)
    reached, events = tally.reached / run.sims, []
    for stage in stages:
        event, entrants = stage.event, stage.entrants
        if not entrants:
            table = shortened(held[stage], stage.history.sport)
        elif stage.contest:
            own, reached = np.split(reached, [entrants.names.height])
            table, _ = entrants.table(own[:, 1:], own[:, 0])
        else:
            stream = Stream(f"{run.seed}/{event.title}")
            table, _ = entrants.table(entrants.chances(stream, run.sims))
        events.append(EventForecast(event.title, event.date, event.pool, not entrants, table))
    whole = len(held) + len(contests) == len(stages)
    medals = _simulated(simulation.nations, tally, run.sims) if whole else _expected(events)
    medals = medals.sort("gold", "total", "nation", descending=[True, True, False])
    names = pl.Series("name", [nation_name(code) for code in medals["nation"]], pl.String)
    return events, medals.insert_column(1, names)


def _held(result: pl.DataFrame) -> pl.DataFrame:
    rows = result.filter(STARTED)
    table = rows.select("athlete", "nation", "place")
    if rows["team"].count():
        table = rows.group_by("team", maintain_order=True).agg(
            pl.col("nation").first(), pl.col("athlete").alias("members"), pl.col("place").min()
        )
    reached = {name: (pl.col("place") <= k).fill_null(False) for name, k in THRESHOLDS.items()}
    table = table.with_columns(p_start=1.0, **reached).cast(dict.fromkeys(_CHANCES, pl.Float64))
    return table.sort("place", nulls_last=True, maintain_order=True)


def _medals_won(held: list[pl.DataFrame]) -> pl.DataFrame:
    none = pl.DataFrame(
        schema={"nation": pl.String, "place": pl.Int32, "members": pl.List(pl.String)}
    )
    won = (
        table.select(
            "nation", "place", members="members" if "team" in table else pl.concat_list("athlete")
        )
        for table in held
    )
    return pl.concat([none, *won]).filter(pl.col("place") <= 3)


def _simulated(nations: list[str], tally: MedalTally, sims: int) -> pl.DataFrame:
    shares = tally.medals / sims
    means, below = shares @ np.arange(shares.shape[2]), shares.cumsum(axis=2)
    low, high = ((below < quantile).sum(axis=2) for quantile in _INTERVAL)
    columns: dict[str, Any] = {"nation": pl.Series(nations, dtype=pl.String)}
    for k, kind in enumerate(_KINDS):
        columns |= {kind: means[:, k], f"{kind}_low": low[:, k], f"{kind}_high": high[:, k]}
    return pl.DataFrame(columns | {"p_first": tally.first / sims, "p_medal": 1 - shares[:, 3, 0]})


def _expected(events: list[EventForecast]) -> pl.DataFrame:
    """Chances by threshold give the expected gold and total, and nothing more."""
    rows = pl.concat(event.entrants.select("nation", "p_win", "p_podium") for event in events)
    totals = {"gold": pl.col("p_win").sum(), "total": pl.col("p_podium").sum()}
    return rows.drop_nulls("nation").group_by("nation").agg(**totals)
