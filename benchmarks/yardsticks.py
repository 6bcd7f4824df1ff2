"""What cases are timed against. A yardstick is given a stopwatch, and returns its seconds."""

import subprocess
import sys
from collections.abc import Callable
from datetime import date
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import peers
import polars as pl
from inputs import made

from formbook.data.gather import gather
from formbook.work.parallel import one_blas_thread

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from methods import mgcv

_RANDOM = np.random.default_rng(0)
_SAMPLE = 1_000_000
_SAMPLED_WEEKS = 6


class Yardstick(NamedTuple):
    name: str
    seconds: Callable


def draw(matches):
    """NumPy only drawing the goals of so many matches, scaled up from a sample."""
    rates = np.resize([1.5, 1.2], _SAMPLE)
    return Yardstick(
        f"NumPy drawing {2 * matches:,} Poisson numbers",
        lambda watch: watch(lambda: _RANDOM.poisson(rates)) * 2 * matches / _SAMPLE,
    )


def sort(starters, races):
    """NumPy drawing and sorting each race's normals, scaled up from a sample."""
    shape = (_SAMPLE // starters, starters)
    return Yardstick(
        f"NumPy sorting {races:,} races",
        lambda watch: watch(lambda: np.sort(_RANDOM.standard_normal(shape))) * races / shape[0],
    )


def call(name, task):
    return Yardstick(name, lambda watch: watch(task))


def _one_fit(watch):
    import_module("penaltyblog")
    results = gather(made("nations-50k.csv"), pool=None)
    with one_blas_thread():
        return watch(lambda: peers.fit(results, date(2026, 7, 1), **peers.NATIONS))


def _weekly_fits(watch):
    """Three leagues over seven seasons, scaled up from a sample of one league's weeks."""
    import_module("penaltyblog")
    results = gather(made("clubs-50k.csv"), pool=None)
    league = results.filter(tournament=results["tournament"][0])
    weeks = league.filter(pl.col("date") > date(2019, 7, 1))["date"].dt.truncate("1w").unique()
    sample = weeks.sort().gather_every(len(weeks) // _SAMPLED_WEEKS + 1)
    with one_blas_thread():
        seconds = watch(lambda: [peers.fit(league, week, **peers.CLUBS) for week in sample])
    return 3 * seconds * len(weeks) / len(sample)


def splines():
    """The inputs, outcome and knots of a binomial model with four smooths."""
    return *mgcv.problem(10_000, 4, seed=0), 10


def _mgcv(_):
    if not mgcv.installed():
        return np.nan
    with TemporaryDirectory() as folder:
        return mgcv.fits(Path(folder), [splines()], repeat=2)[0][0]


def _import():
    subprocess.run([sys.executable, "-c", "import numba, polars"], check=True)


IMPORT = Yardstick("The bare import", lambda watch: min(watch(_import) for _ in range(3)))
ONE_FIT = Yardstick("One penaltyblog fit to ten years", _one_fit)
WEEKLY_FITS = Yardstick("penaltyblog refitted weekly", _weekly_fits)
MGCV = Yardstick("R's mgcv", _mgcv)
