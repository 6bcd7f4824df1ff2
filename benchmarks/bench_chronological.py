"""Time 10,000 chronological paths of half a 20-club season, against NumPy's Poisson draws.

python benchmarks/bench_chronological.py
"""

import os
import resource
import tempfile
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
from timing import best, report

import formbook as fb
from formbook.competitions.schedule import round_robin

EVERY_ROUND = "[motivation]\nsettled = { gate = 38 }\nurgency = { gate = 38 }"


def half_season(rng):
    """Made-up results for 19 of 38 rounds, with each round spread over three days."""
    pairs = list(round_robin([f"Club {k}" for k in range(20)], 2))
    return pl.DataFrame(
        {
            "date": date(2024, 8, 9) + timedelta(7 * (k // 10) + k % 3),
            "home_team": home,
            "away_team": away,
            "home_score": rng.poisson(1.5) if k < len(pairs) / 2 else None,
            "away_score": rng.poisson(1.2) if k < len(pairs) / 2 else None,
        }
        for k, (home, away) in enumerate(pairs)
    )


def main(folder):
    os.environ["FORMBOOK_HOME"] = str(folder)
    (folder / "every-round.toml").write_text(EVERY_ROUND, encoding="utf-8")
    rng, seeds = np.random.default_rng(0), count()
    rows, draw = half_season(rng), best(lambda: rng.poisson(1.35, 250_000), 20)
    report("NumPy draws 250,000 Poisson numbers", 1000 * draw, "ms")
    for label, policies in (("Shipped gates", None), ("Every round", folder / "every-round.toml")):
        for threads in (1, 2):
            options = {"simulation": "chronological", "policies": policies, "threads": threads}
            took = best(lambda o=options: fb.forecast(rows, seed=next(seeds), **o), 1)
            name = f"{label}, {threads} thread{'s' * (threads > 1)}: {took:.1f} s"
            report(name, took / draw, "x the draw", "at most 4,000")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    report("Peak memory", peak, "MB", "under 1,000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
