"""Time season forecasts, and check their intervals: python benchmarks/bench_seasons.py [FOLDER]

FOLDER holds football-data.co.uk files as SEASON/DIVISION.csv.
"""

import logging
import os
import resource
import sys
import tempfile
from datetime import timedelta
from itertools import count
from pathlib import Path

import numpy as np
from timing import bare_import, best, command, report

import formbook as fb
from formbook.data.readers import read_matches

SIMS = 100_000
seeds = count()


def speed(folder):
    generator = np.random.default_rng(0)
    for name, division, day in [
        ("Premier League, whole", "E0", "2025-08-01"),
        ("Premier League, half", "E0", "2026-01-01"),
        ("Championship with play-offs, whole", "E1", "2025-08-01"),
    ]:

        def forecast(file=folder / "2526" / f"{division}.csv", day=day):
            earlier = folder / "2425" / file.name
            return fb.forecast(file, earlier, as_of=day, sims=SIMS, seed=next(seeds))

        rates = forecast().matches.select("lam_home", "lam_away").to_numpy().ravel()
        bare = best(lambda: generator.poisson(rates, (SIMS // 50, len(rates)))) * 50  # noqa: B023
        ours = best(forecast, 3)
        report(f"{name}, {SIMS / ours:,.0f} a second", bare / ours, "x bare draw", "at least 2")
    seconds = best(lambda: command("forecast", "premier-league-2026-27", "--seed", next(seeds)))
    report(f"The command, {seconds:.2f} s", seconds / best(bare_import), "x bare import")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    report("Peak memory", peak, "MB", "at most 1,000")


def coverage(folder):
    """How often final points fell inside the 80% interval, with both tiers' past four seasons."""
    inside = {"the start": [], "halfway": []}
    years = sorted(
        path for path in folder.iterdir() if path.is_dir() and "1920" <= path.name <= "2526"
    )
    for country in ("E0 E1", "D1 D2", "SP1 SP2"):
        for year in years:
            seasons = sorted(path for path in folder.iterdir() if path.is_dir() and path <= year)
            past = [season / f"{d}.csv" for season in seasons[-5:] for d in country.split()]
            file = past.pop(-2)
            days = read_matches(file)[0]["date"].sort()
            final = {
                row["team"]: row["points"] - row["adjustment"]
                for row in fb.table(file).rows.to_dicts()
            }
            for moment, day in zip(
                inside, (days[0], days[len(days) // 2] + timedelta(1)), strict=True
            ):
                for club in fb.forecast(file, past, as_of=day, sims=4000).teams.to_dicts():
                    points = final[club["team"]] + club["adjustment"]
                    inside[moment].append(club["points_low"] <= points <= club["points_high"])
    for moment, hits in inside.items():
        report(
            f"80% interval from {moment}, {len(hits)} clubs",
            100 * np.mean(hits),
            "% covered",
            "75 to 85",
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    data = Path(sys.argv[1] if sys.argv[1:] else "../shared/data/leagues/football-data")
    with tempfile.TemporaryDirectory() as home:
        os.environ["FORMBOOK_HOME"] = home
        speed(data)
        coverage(data)
