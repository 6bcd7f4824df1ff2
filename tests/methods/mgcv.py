"""R's mgcv, as the yardstick for the spline fitter."""

import os
import shutil
import subprocess
from functools import cache

import numpy as np
import polars as pl
import pytest

_ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_SCRIPT = """
suppressMessages(library(mgcv))
arguments <- commandArgs(TRUE)
for (file in arguments[-1]) {
  rows <- read.csv(file)
  terms <- sprintf("s(%s, bs='cr', k=%s)", setdiff(names(rows), "y"), sub(".*-", "", file))
  family <- if (all(rows$y %in% c(0, 1, NA))) binomial else gaussian
  seconds <- min(replicate(as.integer(arguments[1]), system.time(
    model <<- gam(reformulate(terms, "y"), family, rows[!is.na(rows$y), ], method="REML"),
    gcFirst=FALSE
  )[["user.self"]]))
  explained <- 1 - model$deviance / model$null.deviance
  writeLines(format(c(seconds, explained, model$sig2, predict(model, rows)), digits=12), file)
}
"""


@cache
def installed():
    probe = ["Rscript", "-e", "stopifnot(nzchar(system.file(package='mgcv')))"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def require():
    if not installed():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs R's mgcv: apt-get install r-cran-mgcv")


def fits(folder, problems, repeat=1):
    """For each (inputs, outcome, knots): seconds, deviance explained, scale and predictions.

    Rows whose outcome is NaN are predicted but not fitted.
    """
    files = [folder / f"{number}-{knots}" for number, (*_, knots) in enumerate(problems)]
    for file, (inputs, outcome, _) in zip(files, problems, strict=True):
        pl.DataFrame({**inputs, "y": outcome}).fill_nan(None).write_csv(file)
    (script := folder / "fit.R").write_text(_SCRIPT)
    subprocess.run(["Rscript", script, str(repeat), *files], check=True, env=_ONE_THREAD)
    return [(*numbers[:3], numbers[3:]) for numbers in map(np.loadtxt, files)]


def problem(rows, smooths, seed, *, binomial=True):
    """Correlated inputs whose effects are a wave, a line, a bend and nothing."""
    random = np.random.default_rng(seed)
    x = 0.3 * random.random(rows) + 0.7 * random.random((smooths, rows))
    shapes = (lambda v: 1.5 * np.sin(7 * v), lambda v: 3 * v, lambda v: 4 * v**4, lambda v: 0 * v)
    linear = sum(shape(v) for shape, v in zip(shapes, x, strict=False)) - 3
    noisy = linear + (random.logistic if binomial else random.normal)(size=rows)
    return {f"x{i}": v for i, v in enumerate(x)}, (noisy > 0) * 1.0 if binomial else noisy
