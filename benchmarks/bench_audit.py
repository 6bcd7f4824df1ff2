"""The audit's speed, warm, as a multiple of the time to import Numba and Polars.

Wall time is the best of three. Processor time says more on a busy machine.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import formbook as fb

WORLD_CUP = ["world-cup-2026", "--as-of", "2026-06-11"]
TWENTY_SEVEN = (
    "dispersion,rho,noise,shootout_slope,extra_time_share,home_advantage,"
    "host.points,travel.points,rest.points,altitude.points,altitude.free_m,heat.points"
)
CASES = {
    "World Cup, 27 scenarios": ([*WORLD_CUP, "--only", TWENTY_SEVEN], "(wall: at most 8x)"),
    "World Cup, whole audit": (WORLD_CUP, ""),
    "Asian Cup, whole audit": (["asian-cup-2027"], ""),
    "Ekstraklasa, whole audit": (["ekstraklasa-2026-27"], ""),
}


def measured(*words):
    """Seconds on the wall and on the processor."""
    line = [sys.executable, Path(__file__).with_name("measure.py"), sys.executable, *words]
    return [*map(float, subprocess.run(line, check=True, capture_output=True).stdout.split()[:2])]


with tempfile.TemporaryDirectory() as home:
    os.environ["FORMBOOK_HOME"] = home
    trimmed = fb.audit(WORLD_CUP[0], as_of=WORLD_CUP[2], only=TWENTY_SEVEN)
    assert trimmed.sensitivity["applies"].sum() == 27
    for label, (words, target) in CASES.items():
        pair = ["-m", "formbook", "audit", *words], ["-c", "import numba, polars"]
        audit, bare = np.min([[measured(*each) for each in pair] for _ in range(3)], axis=0)
        wall, processor = audit / bare
        print(
            f"{label:<26}{audit[0]:5.1f} s {wall:5.1f}x wall {processor:5.1f}x processor {target}"
        )
