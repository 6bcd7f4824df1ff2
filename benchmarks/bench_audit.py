"""The audit's speed, warm, as a multiple of the time to import Numba and Polars.

Each run has a new seed, and the yardstick is timed beside it.
"""

import os
import tempfile
import timeit
from functools import partial

from timing import bare_import, command, report

import formbook as fb

WORLD_CUP = ["world-cup-2026", "--as-of", "2026-06-11"]
TWENTY_SEVEN = (
    "dispersion,rho,noise,shootout_slope,extra_time_share,home_advantage,"
    "host.points,travel.points,rest.points,altitude.points,altitude.free_m,heat.points"
)
CASES = {
    "World Cup, 27 scenarios": ([*WORLD_CUP, "--only", TWENTY_SEVEN], "at most 8"),
    "World Cup, whole audit": (WORLD_CUP, ""),
    "Asian Cup, whole audit": (["asian-cup-2027"], ""),
    "Ekstraklasa, whole audit": (["ekstraklasa-2026-27"], ""),
}

with tempfile.TemporaryDirectory() as home:
    os.environ["FORMBOOK_HOME"] = home
    trimmed = fb.audit(WORLD_CUP[0], as_of=WORLD_CUP[2], only=TWENTY_SEVEN, sims=5000)
    assert trimmed.sensitivity["applies"].sum() == 27
    for label, (words, target) in CASES.items():
        command("audit", *words, "--sims", 500)
        runs = [partial(command, "audit", *words, "--seed", seed) for seed in (1, 2, 3)]
        times = [[timeit.timeit(call, number=1) for call in (run, bare_import)] for run in runs]
        audit, yardstick = map(min, zip(*times, strict=True))
        report(f"{label} ({audit:.1f} s)", audit / yardstick, "x bare import", target)
