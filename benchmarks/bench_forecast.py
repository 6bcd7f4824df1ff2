"""Time tournament forecasts against their yardsticks: python benchmarks/bench_forecast.py

Every run has a new seed, so no simulation comes from the cache.
"""

import os
import resource
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from timing import bare_import, best, command, report

import formbook as fb

SIMS = 1_000_000
EVE = {"as_of": "2026-06-11"}
seeds = count()


def bare_draw(matches):
    """Seconds for NumPy only to draw the goals of so many matches, SIMS times."""
    rates = np.resize(fb.forecast("world-cup-2026", **EVE).matches["lam_home"], 2 * matches)
    generator = np.random.default_rng(0)
    return best(lambda: generator.poisson(rates, (SIMS // 100, len(rates)))) * 100


def main(folder):
    os.environ["FORMBOOK_HOME"] = str(folder)
    words = ("forecast", "world-cup-2026", "--as-of", "2026-06-11", "--sims", 10 * SIMS)
    command(*words[:-2])
    command(*words)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    report("Peak memory, ten million World Cups", peak, "MB", "at most 500")

    large = fb.new(fb.ratings().teams["team"][:256], out=folder / "large.toml")
    for name, cup, matches, keys in [
        ("World Cup", "world-cup-2026", 104, EVE),
        ("World Cup, one thread", "world-cup-2026", 104, {**EVE, "threads": 1}),
        ("Asian Cup", "asian-cup-2027", 51, {}),
        ("256 teams", large, 511, {"sims": SIMS // 5}),
    ]:
        ours = best(lambda: fb.forecast(cup, seed=next(seeds), **{"sims": SIMS, **keys}), 3)  # noqa: B023
        ours *= SIMS / keys.get("sims", SIMS)
        ratio, rate = bare_draw(matches) / ours, SIMS / ours
        report(f"{name}, {rate:,.0f} a second", ratio, "x bare draw", "at least 2" * (keys == EVE))

    tonight = folder / "tonight.csv"
    tonight.write_text("date,home_team,away_team,home_score,away_score\n2026-12-30,Oman,Iraq,1,0\n")
    demo = ("forecast", "asian-cup-2027", "--seed")
    yardstick, warm = best(bare_import), best(lambda: command(*demo, next(seeds)))
    report(f"Warm demo, {warm:.2f} s", warm / yardstick, "x bare import", "at most 3")
    later = best(lambda: command(*demo, next(seeds), "--results", tonight))
    report("The same after one new result", later / warm, "x warm demo", "at most 1.3")
    for words in (["--help"], ["match", "Japan", "Iran"], ["table", "euro-2024"], ["ratings"]):
        seconds = best(lambda: command(*words))  # noqa: B023
        report(f"formbook {' '.join(words)}, {seconds:.2f} s", seconds / yardstick, "x bare import")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
