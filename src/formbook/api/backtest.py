"""The public functions that score and tune models on files of results."""

from typing import TYPE_CHECKING

from formbook.api.signatures import takes
from formbook.evaluation.runs import BacktestSpec, TuningSpec, run_backtest, run_tuning

if TYPE_CHECKING:
    from formbook.evaluation.backtest import Backtest
    from formbook.evaluation.pool_backtests import PoolBacktests
    from formbook.evaluation.race_backtest import RaceBacktest
    from formbook.evaluation.tuning import Tuned


@takes(BacktestSpec)
def backtest(spec: BacktestSpec) -> "Backtest | RaceBacktest | PoolBacktests":
    """Forecast each past match or race from the earlier days of these files alone, and score it.

    Args:
        results: Files or frames. A mapping from names to them tests each as a pool of its own.
        start: The first day to test. It is optional with `folds` or `holdouts`.
        end: The last day to test. By default, that of the last result.
        models: One or more, each as `model` for `forecast`. The first is the baseline.
        tournaments: Score only the matches with these labels.
        bookmakers: Score the odds too, and only the matches that have them.
        own_odds: Add each model again, moved this share of the way to each match's own odds.
        margin: How the odds' margin is removed: "shin", "power" or "proportional".
        folds: Add a table of scores in this many periods, counted back from `end`.
        fold_days: The length of each period, in days.
        holdouts: Add a table of scores in these tournaments. "world-cups" is 2010 to 2026.
        frozen: Learn nothing while a fold or a hold-out runs.
        convention: Score knockouts as "recorded", at "90-minutes" or after "extra-time".
        calibration: Add a table that compares the chances with how often they came true.
        tails: Add a table of heavy defeats in mismatches.
        rivals: Files of other people's forecasts, to compare with. Each has `date`, the two teams,
            and `p_home`, `p_draw` and `p_away`, FiveThirtyEight's columns, or three odds. A
            `forecaster` column lets one file hold several.
        teams: For races, test the team events in place of the individual ones.
        threads, scheduler: The cores, or a Dask scheduler's workers, that share pools and models.
        columns, dates, encoding, new_teams, sport: As for `forecast`.

    Returns:
        A `Backtest`, with `summary()`, `comparisons()` and the added `tables`. For races, a
        `RaceBacktest`, and for a mapping, `PoolBacktests`.

    Example:
        >>> tested = fb.backtest("E0.csv", "2026-01-01", models=["dynamic", "elo"])
        >>> tested.summary()["model"].to_list()
        ['dynamic', 'elo']
    """
    return run_backtest(spec)


@takes(TuningSpec)
def tune(spec: TuningSpec) -> "Tuned":
    """Fit a model's settings to your own results.

    Args:
        results: Files or frames, of matches or of races.
        model: The model to start from, as for `forecast`.
        start: Score from this day on. Earlier results only warm the ratings up.
        until: Use only the results before this day.
        out: The model file to write, which then serves as any function's `model`.
        threads, scheduler: The cores, or a Dask scheduler's workers, that share the trials.
        columns, dates, encoding, new_teams, sport: As for `forecast`.

    Returns:
        A `Tuned`, with its `model`, and under `fit` its scores before and after.

    Example:
        >>> tuned = fb.tune("E0.csv", model="elo", out="tuned.toml")
        >>> tuned.fit["rps_after"] < 0.25
        True
    """
    return run_tuning(spec)
