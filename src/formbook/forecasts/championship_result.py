"""A championship's forecast: its events' tables and the medal table."""

from dataclasses import dataclass, field
from datetime import date
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.competitions.batches import run_batches
from formbook.data.nations import nation_name
from formbook.data.races import STARTED
from formbook.data.spellings import fold
from formbook.errors import FormbookError, did_you_mean
from formbook.forecasts.runs import Run
from formbook.notes import for_python
from formbook.pools.provenance import Provenance
from formbook.races.championship import Championship
from formbook.races.contests import Entrants, Plan
from formbook.races.medals import MEDALS, MedalSimulation, MedalTally
from formbook.races.model import THRESHOLDS
from formbook.races.teams.events import shortened
from formbook.results import Charted, Drawn, plain
from formbook.streams import Stream

_CHANCES = ["p_start", *THRESHOLDS]
_KINDS = (*MEDALS, "total")
_INTERVAL = (0.05, 0.95)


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
    notes: list[str] = field(default_factory=list)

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


def forecast_plans(
    championship: Championship,
    plans: list[Plan],
    entrants: dict[str | None, Entrants],
    run: Run,
    made: list[Provenance],
) -> ChampionshipForecast:
    left_out = dict.fromkeys(championship.unscheduled, "no programme")
    left_out |= {each.event.title: each.left_out for each in plans if each.left_out}
    if not (plans := [each for each in plans if not each.left_out]):
        reasons = "; ".join(f"{title}: {why}" for title, why in list(left_out.items())[:3])
        raise FormbookError(f"No event can be forecast ({reasons}). Check --pool and --as-of.")
    tables = {id(each): _held(each.result) for each in plans if each.result is not None}
    contests = [each.contest for each in plans if each.contest]
    simulation = MedalSimulation(contests, _medals_won(list(tables.values())))
    tally = run_batches(simulation.tally, run.sims, run.seed, run.threads or 1)
    chances, whole = tally.reached / run.sims, True
    for each in plans:
        if each.contest:
            own, chances = np.split(chances, [each.contest.entrants.height])
            tables[id(each)] = _coming(each.contest.entrants, own)
        elif (rows := each.start_list) is not None:
            stream, whole = Stream(f"{run.seed}/{each.event.title}"), False
            if each.teams:
                rows = each.teams.entrants.with_columns(p_start=1.0)
                own = each.teams.scoring.chances(stream, run.sims)
            else:
                own = entrants[each.event.pool].model.chances(rows, stream, run.sims)
            tables[id(each)] = _coming(rows, np.column_stack([rows["p_start"], own]))
        tables[id(each)] = shortened(tables[id(each)], entrants[each.event.pool].sport)
    events = [
        EventForecast(
            p.event.title, p.event.date, p.event.pool, p.result is not None, tables[id(p)]
        )
        for p in plans
    ]
    medals = _simulated(simulation.nations, tally, run.sims) if whole else _expected(events)
    medals = medals.sort("gold", "total", "nation", descending=[True, True, False])
    names = pl.Series("name", [nation_name(code) for code in medals["nation"]], pl.String)
    medals = medals.insert_column(1, names)
    return ChampionshipForecast(
        championship.title, events, medals, left_out, run.sims, championship.caveats, made
    )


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


def _coming(entrants: pl.DataFrame, chances: Floats) -> pl.DataFrame:
    if "members" in entrants and "team" in entrants:
        table = entrants.select("team", "nation", "members")
    else:
        table = entrants.select(pl.col("spelled").alias("athlete"), "nation")
    table = table.hstack(pl.DataFrame(chances, _CHANCES, orient="row"))
    return table.sort([*THRESHOLDS, "p_start"], descending=True, maintain_order=True)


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
