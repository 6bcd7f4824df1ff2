"""The speed that a forecast keeps with every venue effect on: python benchmarks/bench_venues.py

Runs with and without alternate, each with a new seed, so no simulation comes from the cache.
"""

import os
import tempfile
import time
from itertools import count
from pathlib import Path

from timing import report

import formbook as fb

# In mid-June form has results to read, and nearly every match is still to be played.
WORLD_CUP = {"competition": "world-cup-2026", "as_of": "2026-06-13", "threads": 1}
seeds = count()


def seconds(**keys):
    start = time.process_time()
    fb.forecast(seed=next(seeds), **WORLD_CUP, **keys)
    return time.process_time() - start


def main(folder):
    os.environ["FORMBOOK_HOME"] = str(folder)
    teams = fb.forecast(sims=5, **WORLD_CUP).teams["team"]
    made_up = [f"2026-06-01,{team},{(k + 1) * 10**7}" for k, team in enumerate(teams)]
    (folder / "values.csv").write_text("\n".join(["date,team,value", *made_up]), encoding="utf-8")
    every = ["all", {"squad": {"file": str(folder / "values.csv")}}]
    for sims in (100_000, 1_000_000):
        runs = [[seconds(sims=sims, policies=p) for p in ("none", every)] for _ in range(6)]
        off, on = map(min, zip(*runs, strict=True))
        report(
            f"{sims:,} World Cups, all effects on", 100 * off / on, "% of the speed", "at least 70"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
