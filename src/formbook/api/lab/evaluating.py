"""`formbook.backtest` and `formbook.tune`: judging and fitting models on files of results."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formbook.data.output_files import guarded, reserve, write_file
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.races import holds_races
from formbook.errors import FormbookError
from formbook.evaluation import tuning
from formbook.evaluation.backtest import Backtest, walks
from formbook.evaluation.pool_backtests import PoolBacktests, Results, by_pool
from formbook.evaluation.review import Plan, Review
from formbook.forecasts.arguments import Day, day, several
from formbook.forecasts.runs import thread_count
from formbook.goals.odds import DEFAULT_MARGIN
from formbook.goals.registry import with_options
from formbook.pools.fitting import ModelChoice, blank
from formbook.pools.history import Request, alone
from formbook.work.parallel import Job, workers

if TYPE_CHECKING:
    from formbook.evaluation.points_calibration import Calibrated
    from formbook.evaluation.race_backtest import RaceBacktest
    from formbook.evaluation.race_tuning import TunedRaces


def backtest(
    results: Results | Mapping[str, Results],
    start: Day | None = None,
    end: Day | None = None,
    *,
    models: ModelChoice | Sequence[ModelChoice] = "dynamic",
    tournaments: Sequence[str] = (),
    bookmakers: bool = False,
    own_odds: float | None = None,
    margin: str | None = None,
    folds: int | None = None,
    fold_days: int = 90,
    holdouts: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    frozen: bool = False,
    convention: str = "recorded",
    calibration: bool = False,
    tails: bool = False,
    rivals: Source | Sequence[Source] = (),
    teams: bool = False,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    new_teams: Sequence[str] = (),
    threads: int | None = None,
    scheduler: str | None = None,
) -> "Backtest | RaceBacktest | PoolBacktests":
    """Forecast each result from `start` to `end` from the earlier days of these files alone.

    Naming `tournaments` scores those alone. `bookmakers` scores the odds too, and only matches
    that have them. `own_odds` adds each model again, moved that share of the way to each match's
    own odds. `margin` says how the bookmakers' margin is removed, for them and for the models.

    `folds`, `holdouts`, `calibration`, `tails` and `rivals` each add one of the result's `tables`,
    and the first two make `start` optional. `frozen` stops the learning while a fold or a hold-out
    runs. `convention` is "recorded", "90-minutes" or "extra-time". docs/lab.md describes them.
    Of races, `teams` tests the team events in place of the individual ones.

    A mapping from names to results tests each as a pool of its own. Pools and models are shared
    among `threads` cores, or the workers of a Dask `scheduler`.
    """
    first, last = day(start, "--from"), day(end, "--to")
    cups = [holdouts] if isinstance(holdouts, str | PathLike) else holdouts
    review = Review(folds, fold_days, cups, frozen, convention, calibration, tails, several(rivals))
    chosen = [models] if isinstance(models, str) or not isinstance(models, Sequence) else models

    def job(results: Results) -> Job[Any]:
        request = Request(results, None, columns, dates, new_teams, encoding=encoding)
        if holds_races(results, columns, encoding):
            from formbook.evaluation.race_backtest import backtest_races

            of_matches = tournaments or bookmakers or own_odds is not None or margin
            if first is None or review.asked or of_matches:
                raise FormbookError(
                    "A backtest of races takes --from, --to, --model, --teams and --out alone."
                )
            return backtest_races(request, chosen, first, last, teams)
        if teams:
            raise FormbookError("--teams is for results of races, and these are matches. Drop it.")
        matches = alone(request)
        labelled = {
            str(each) if isinstance(each, str | PathLike) else each.name: blank(each, matches)
            for each in chosen
        }
        if margin:
            labelled = {name: with_options(m, margin=margin) for name, m in labelled.items()}
        plan = Plan(review, matches, first, last, dates)
        return walks(
            plan.matches,
            labelled,
            plan.start,
            last,
            tournaments=[tournaments] if isinstance(tournaments, str) else tournaments,
            bookmakers=bookmakers,
            own_odds=own_odds,
            margin=margin or DEFAULT_MARGIN,
            only=plan.only,
            cutoff=plan.cutoff,
        ).then(lambda walked: plan.finish(walked, chosen, margin or DEFAULT_MARGIN))

    with workers(scheduler, thread_count(threads)):
        whole = by_pool(results, job) if isinstance(results, Mapping) else job(results)
        return whole.run("Backtesting")


@guarded()
def tune(
    results: Source | Sequence[Source],
    *,
    model: ModelChoice = "dynamic",
    start: Day | None = None,
    until: Day | None = None,
    out: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    new_teams: Sequence[str] = (),
    threads: int | None = None,
    scheduler: str | None = None,
) -> "tuning.Tuned | TunedRaces | Calibrated":
    """Fit a model's hyperparameters to the results before `until`, and write them to `out`."""
    first, cutoff = day(start, "--from"), day(until, "--until")
    if out and not Path(out).parent.is_dir():
        raise FormbookError(f"--out {out}: there is no such folder.")
    reserve(out)
    request = Request(results, None, columns, dates, new_teams, encoding=encoding)
    tuned: tuning.Tuned | TunedRaces | Calibrated
    with workers(scheduler, thread_count(threads)):
        if holds_races(results, columns, encoding):
            from formbook.evaluation.race_tuning import tune_races

            tuned = tune_races(request, model, cutoff)
        else:
            matches = alone(request)
            tuned = tuning.tune(matches, blank(model, matches), start=first, until=cutoff)
    if out:
        write_file(out, tuned.to_toml().encode())
    return tuned
