"""`formbook.movers` and `formbook.trend`: how the chances changed, by forecasts as of each day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from types import ModuleType
from typing import Any

import polars as pl

from formbook.api.arguments import Day, day, within
from formbook.api.charting import Charted, Drawn
from formbook.api.forecasting import forecast
from formbook.api.plain import plain
from formbook.api.seasons.forecast import SeasonForecast
from formbook.api.simulations.certainty import Settled
from formbook.api.tournaments.forecast import TournamentForecast
from formbook.competitions.stakes import EVENTS
from formbook.data.names import Names
from formbook.data.readers import Source
from formbook.errors import FormbookError
from formbook.pools.provenance import Provenance

Forecast = TournamentForecast | SeasonForecast

_MOST_DAYS = 400


@dataclass(frozen=True, repr=False)
class Changes(Charted):
    title: str
    rows: pl.DataFrame
    events: list[str]  # the title first
    sims: int
    notes: list[str]  # of the last forecast
    provenance: list[Provenance]  # of each forecast, in date order
    settled: list[Settled]  # likewise

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.notes, str(self.rows)])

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


def movers(
    competition: Source,
    results: Source | Sequence[Source] = (),
    *,
    start: Day,
    end: Day | None = None,
    event: str | None = None,
    **options: Any,
) -> Changes:
    """Each team's change in chances between the forecasts as of two days, largest first.

    Without an `end`, the second forecast sees everything. `options` are those of `forecast`.
    """
    first, last = day(start, "--from"), day(end, "--to")
    _require_order(first, last)
    before, after = (as_of(competition, results, cutoff, options) for cutoff in (first, last))
    return between(before, after, event)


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
    competition: Source,
    results: Source | Sequence[Source] = (),
    *,
    start: Day | None = None,
    end: Day | None = None,
    every: int | None = None,
    event: str | None = None,
    **options: Any,
) -> Changes:
    """Each team's chances as of each day of a tournament, or each week of a league.

    It runs from a tournament's first day to the day after the last result, unless `start` and
    `end` say otherwise. `every` is the step in days, and `options` are those of `forecast`.
    """
    first, last = day(start, "--from"), day(end, "--to")
    _require_order(first, last)
    latest = as_of(competition, results, last, options)
    opens, closes = _span(latest)
    first, last = first or opens, last or closes
    if first is None:
        raise FormbookError(f"{latest.title}: say when the trend begins, with --from DATE.")
    usual = 7 if isinstance(latest, SeasonForecast) else 1
    step = within(usual if every is None else every, 1, 366, "--every")
    days = [first + timedelta(k) for k in range(0, (last - first).days, step)]
    if len(days) > _MOST_DAYS:
        raise FormbookError(f"That is {len(days):,} forecasts. Move --from, or raise --every.")

    earlier = {cutoff: as_of(competition, results, cutoff, options) for cutoff in days}
    return across(earlier | {last: latest}, event)


def across(forecasts: Mapping[date, Forecast], event: str | None = None) -> Changes:
    events = _events(series := list(forecasts.values()), event)
    rows = pl.concat(
        _chances(each, events).select(pl.lit(cutoff).alias("date"), pl.all())
        for cutoff, each in forecasts.items()
    )
    return _changes(series, rows, events)


def _span(latest: Forecast) -> tuple[date | None, date]:
    """A tournament's first day, and the day after the last result that bears on it."""
    opens, results_to = None, latest.provenance.results_to or date.today()
    if isinstance(latest, TournamentForecast) and latest.matches.height:
        days = latest.matches["date"].drop_nulls().to_list()
        opens = min(days, default=None)
        if not latest.matches["locked_score"].has_nulls():
            results_to = max(days)
    return opens, results_to + timedelta(1)


def _require_order(first: date | None, last: date | None) -> None:
    if first and last and first >= last:
        raise FormbookError(f"--from {first} is not before --to {last}. Mend one of them.")


def as_of(
    competition: Source,
    results: Source | Sequence[Source],
    cutoff: date | None,
    options: dict[str, Any],
) -> Forecast:
    found = forecast(competition, results, as_of=cutoff, **options)
    if not isinstance(found, Forecast):
        raise FormbookError("Movers and trends are for tournaments and leagues, not for races.")
    return found


def _events(series: Sequence[Forecast], event: str | None) -> list[str]:
    """The usual events of one competition, or the one asked for."""
    first, last = series[0], series[-1]
    if first.title != last.title:
        raise FormbookError(f"The dates fall in {first.title} and {last.title}. Give --season.")
    if isinstance(last, SeasonForecast):
        usual = choices = last.zones["zone"].to_list()
    else:
        known = [e for e in reversed(EVENTS) if f"p_{e}" in last.teams.columns]
        usual = [e for e in known if last.teams[f"p_{e}"].is_not_null().all()]
        choices = [*usual, *(f"reach_{key}" for key in last.rounds)]
    if event is not None and event not in choices:
        raise FormbookError(f'--event "{event}": choose from {", ".join(choices)}.')
    return [event] if event else usual


def _chances(made: Forecast, events: list[str]) -> pl.DataFrame:
    named = made.teams.select("team", **{event: f"p_{event}" for event in events})
    return named.unpivot(index="team", variable_name="event", value_name="p")


def _changes(series: Sequence[Forecast], rows: pl.DataFrame, events: list[str]) -> Changes:
    last, provenance = series[-1], [made.provenance for made in series]
    settled = [_settled(made, events) for made in series]
    return Changes(last.title, rows, events, last.sims, last.notes, provenance, settled)


def _settled(made: Forecast, events: list[str]) -> Settled:
    if isinstance(made, TournamentForecast):
        return made.settled
    columns = [f"p_{event}" for event in events if made.remaining == 0]
    return dict.fromkeys(made.teams["team"], columns)
