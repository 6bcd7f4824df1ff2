"""The spline fitter against R's mgcv, on the same rows, bases and criterion, in processor time."""

import os
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.append(str(Path(__file__).parents[1] / "tests"))

from races import mgcv
from timing import report

from formbook.races.gam import reml

if not mgcv.installed():
    print("The GAM benchmark needs R's mgcv: apt-get install r-cran-mgcv")
    sys.exit()

for rows, smooths, knots in ((1_000, 2, 5), (10_000, 4, 5), (10_000, 4, 10)):
    inputs, outcome = mgcv.problem(rows, smooths, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        ((theirs, _, _, linear),) = mgcv.fits(Path(folder), [(inputs, outcome, knots)], repeat=3)
    fit = partial(reml.fit, inputs, outcome, knots)
    ours = min(timeit.repeat(fit, timer=time.process_time, number=1, repeat=3))
    apart = abs(fit().linear(inputs) - linear).max()
    label = f"{rows:,} rows, {smooths} smooths of {knots} knots ({ours * 1e3:.0f} ms)"
    report(label, theirs / ours, "x mgcv's speed", f"target 1; log odds within {apart:.0e}")
