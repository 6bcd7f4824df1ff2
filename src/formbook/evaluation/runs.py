"""Backtests and tuning as a user asks for them, on files of matches or of races."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formbook.data.output_files import guarded, reserve, write_file
from formbook.data.readers.races.results import holds_races
from formbook.errors import FormbookError
from formbook.evaluation import tuning
from formbook.evaluation.backtest import Backtest, walks
from formbook.evaluation.conventions import RECORDED
from formbook.evaluation.pool_backtests import PoolBacktests, Results, by_pool
from formbook.evaluation.review import Review, ScoringWindow
from formbook.forecasts.arguments import Day, day
from formbook.forecasts.runs import thread_count
from formbook.goals.odds import DEFAULT_MARGIN
from formbook.goals.registry import with_options
from formbook.goals.sports import sport_of
from formbook.pools.fitting import ModelChoice, blank
from formbook.pools.history import ReadOptions
from formbook.work.parallel import Job, workers

if TYPE_CHECKING:
    from formbook.evaluation.race_backtest import RaceBacktest


@dataclass(frozen=True)
class BacktestSpec(Review, ReadOptions):
    """The arguments of `formbook.backtest`, which describes them."""

    results: Results | Mapping[str, Results]
    start: Day | None = None
    end: Day | None = None
    _: KW_ONLY
    models: ModelChoice | Sequence[ModelChoice] = "dynamic"
    tournaments: Sequence[str] = ()
    bookmakers: bool = False
    own_odds: float | None = None
    margin: str | None = None
    teams: bool = False
    threads: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class TuningSpec(ReadOptions):
    """The arguments of `formbook.tune`, which describes them."""

    results: Results
    _: KW_ONLY
    model: ModelChoice = "dynamic"
    start: Day | None = None
    until: Day | None = None
    out: str | PathLike[str] | None = None
    threads: int | None = None
    scheduler: str | None = None


def run_backtest(spec: BacktestSpec) -> "Backtest | RaceBacktest | PoolBacktests":
    job = partial(_job, spec, day(spec.start, "--from"), day(spec.end, "--to"))
    with workers(spec.scheduler, thread_count(spec.threads)):
        pools = spec.results
        return (by_pool(pools, job) if isinstance(pools, Mapping) else job(pools)).run(
            "Backtesting"
        )


def _job(spec: BacktestSpec, first: date | None, last: date | None, results: Results) -> Job[Any]:
    """The backtest of one pool's results."""
    models = spec.models
    chosen = [models] if isinstance(models, str) or not isinstance(models, Sequence) else models
    named: dict[str, Any] = {str(m) if isinstance(m, str | PathLike) else m.name: m for m in chosen}
    if holds_races(results, spec.columns, spec.encoding):
        from formbook.evaluation import race_backtest
        from formbook.pools.race_history import alone
        from formbook.races.registry import create

        of_matches = spec.tournaments or spec.bookmakers or spec.own_odds is not None or spec.margin
        if first is None or spec.asked or of_matches:
            raise FormbookError(
                "A backtest of races takes --from, --to, --model, --teams and --out alone."
            )
        sport, history = alone(spec.request(results))
        blanks = {name: create(each, sport) for name, each in named.items()}
        teams_of = sport if spec.teams else None
        return race_backtest.walks(history, blanks, first, last, teams_of=teams_of)
    if spec.teams:
        raise FormbookError("--teams is for results of races, and these are matches. Drop it.")
    matches, margin = spec.matches(results), spec.margin or DEFAULT_MARGIN
    plan = ScoringWindow(spec, matches, first, last, spec.dates, spec.encoding)
    game = sport_of(spec.sport, matches)
    labelled = {name: blank(m, matches, sport=game, before=plan.start) for name, m in named.items()}
    if spec.tails or spec.convention != RECORDED:
        game.require_football("--tails" if spec.tails else "--convention")
    if spec.margin:
        labelled = {name: with_options(model, margin=margin) for name, model in labelled.items()}
    return walks(
        plan.matches,
        labelled,
        plan.start,
        last,
        tournaments=[spec.tournaments] if isinstance(spec.tournaments, str) else spec.tournaments,
        bookmakers=spec.bookmakers,
        own_odds=spec.own_odds,
        margin=margin,
        only=plan.only,
        cutoff=plan.cutoff,
    ).then(lambda walked: plan.finish(walked, chosen, margin))


@guarded()
def run_tuning(spec: TuningSpec) -> tuning.Tuned:
    first, until = day(spec.start, "--from"), day(spec.until, "--until")
    if spec.out and not Path(spec.out).parent.is_dir():
        raise FormbookError(f"--out {spec.out}: there is no such folder.")
    reserve(spec.out)
    with workers(spec.scheduler, thread_count(spec.threads)):
        if holds_races(spec.results, spec.columns, spec.encoding):
            from formbook.evaluation.race_tuning import tune_races

            tuned = tune_races(spec.request(spec.results), spec.model, until)
        else:
            matches = spec.matches(spec.results)
            sport = sport_of(spec.sport, matches)
            model = blank(spec.model, matches, sport=sport, before=until or date.max)
            tuned = tuning.tune(matches, model, start=first, until=until)
    if spec.out:
        write_file(spec.out, tuned.to_toml().encode())
    return tuned
