"""How the chances changed, from forecasts as of each day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from types import ModuleType
from typing import Any

import polars as pl

from formbook.data.names import Names
from formbook.errors import FormbookError
from formbook.forecasts.arguments import within
from formbook.forecasts.causes import with_causes
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.result import Forecast, Settled
from formbook.forecasts.spec import ForecastSpec
from formbook.notes import for_python
from formbook.pools.provenance import Provenance
from formbook.results import Charted, Drawn, plain

_MOST_DAYS = 400


@dataclass(frozen=True, repr=False)
class Changes(Charted):
    """How chances changed, from `movers` or `trend`.

    Attributes:
        rows: For movers: `team`, `event`, `p_from`, `p_to`, `change` and `because`, which names up
            to two results that clearly moved the chance that way. For a trend: `date`, `team`,
            `event` and `p`.
        events: The chances that are followed, the title first.
        sims: How many times each forecast was played.
        notes: The notes of the last forecast.
        provenance: The provenance of each forecast, in date order.
        settled: For each forecast and team, the chances that are proved.

    Example:
        >>> moved = fb.movers("world-cup-2026", start="2026-07-19", event="champion", sims=1000)
        >>> moved.team("Spain")["p_to"][0]
        1.0
    """

    title: str
    rows: pl.DataFrame
    events: list[str]
    sims: int
    notes: list[str]
    provenance: list[Provenance]
    settled: list[Settled]

    def __repr__(self) -> str:
        return "\n".join([self.title, *for_python(self.notes), str(self.rows)])

    def team(self, name: str) -> pl.DataFrame:
        """One team's rows, under any of its spellings."""
        names = Names(self.rows["team"], self.provenance[-1].pool)
        return self.rows.filter(team=names.require(name, self.title))

    def _draw(self, subjects: ModuleType) -> Drawn:
        rows = plain(self.rows) if "date" in self.rows.columns else []
        return (subjects.trend(rows, event, self.title) for event in self.events)

    def to_frame(self) -> pl.DataFrame:
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        return plain({key: value for key, value in vars(self).items() if key != "settled"})


def movers(spec: ForecastSpec, first: date | None, last: date | None, event: str | None) -> Changes:
    _require_order(first, last)
    after = as_of(spec, last)
    if not (first := first or after.progress.results_to):
        raise FormbookError(f"{after.competition.spec.title} has no results yet. Give --from.")
    before = as_of(spec, first)
    moved = between(report(before), report(after), event)
    return replace(moved, rows=with_causes(moved.rows, before, after))


def between(first: Forecast, last: Forecast, event: str | None = None) -> Changes:
    events = _events(both := [first, last], event)
    before, after = (_chances(each, events) for each in both)
    rows = (
        before.rename({"p": "p_from"})
        .join(after.rename({"p": "p_to"}), ["team", "event"])
        .with_columns(change=pl.col("p_to") - pl.col("p_from"))
        .sort(pl.col("event").cast(pl.Enum(events)), -pl.col("change").abs(), "team")
    )
    return _changes(both, rows, events)


def trend(
    spec: ForecastSpec, first: date | None, last: date | None, every: int | None, event: str | None
) -> Changes:
    _require_order(first, last)
    latest = as_of(spec, last)
    competition, progress = latest.competition, latest.progress
    results_to = (
        (progress.finished and progress.results_to) or latest.fit.results_to or date.today()
    )
    first, last = first or competition.start, last or results_to + timedelta(1)
    step = within((7 if competition.is_long else 1) if every is None else every, 1, 366, "--every")
    days = [first + timedelta(k) for k in range(0, (last - first).days, step)]
    if len(days) > _MOST_DAYS:
        raise FormbookError(f"That is {len(days):,} forecasts. Move --from, or raise --every.")
    return across(
        {cutoff: report(as_of(spec, cutoff)) for cutoff in days} | {last: report(latest)}, event
    )


def across(forecasts: Mapping[date, Forecast], event: str | None = None) -> Changes:
    events = _events(series := list(forecasts.values()), event)
    rows = pl.concat(
        _chances(each, events).select(pl.lit(cutoff).alias("date"), pl.all())
        for cutoff, each in forecasts.items()
    )
    return _changes(series, rows, events)


def _require_order(first: date | None, last: date | None) -> None:
    if first and last and first >= last:
        raise FormbookError(f"--from {first} is not before --to {last}. Mend one of them.")


def as_of(spec: ForecastSpec, cutoff: date | None, **changes: Any) -> Pipeline:
    if spec.has_market:
        raise FormbookError("Movers and trends are the model's own. Leave out the market.")
    return Pipeline(spec.changed(as_of=cutoff, **changes))


def _events(series: Sequence[Forecast], event: str | None) -> list[str]:
    """The usual events of one competition, or the one asked for."""
    first, last = series[0], series[-1]
    if first.title != last.title:
        raise FormbookError(f"The dates fall in {first.title} and {last.title}. Give --season.")
    usual = last.headline
    choices = list(dict.fromkeys([*usual, *last.prizes, *(f"reach_{key}" for key in last.rounds)]))
    if event is not None and event not in choices:
        raise FormbookError(f'--event "{event}": choose from {", ".join(choices)}.')
    return [event] if event else usual


def _chances(made: Forecast, events: list[str]) -> pl.DataFrame:
    named = made.teams.select("team", **{event: f"p_{event}" for event in events})
    return named.unpivot(index="team", variable_name="event", value_name="p")


def _changes(series: Sequence[Forecast], rows: pl.DataFrame, events: list[str]) -> Changes:
    last, settled = series[-1], [made.settled for made in series]
    provenance = [made.provenance for made in series]
    return Changes(last.title, rows, events, last.sims, last.notes, provenance, settled)
