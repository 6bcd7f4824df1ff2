"""Check the intervals of season forecasts: python benchmarks/accuracy_seasons.py [FOLDER]

FOLDER holds football-data.co.uk files as SEASON/DIVISION.csv.
"""

import logging
import os
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import numpy as np

import formbook as fb
from formbook.data.readers.matches.results import read_matches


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
        print(f"From {moment}, {np.mean(hits):.1%} of {len(hits)} clubs ended inside")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    data = Path(sys.argv[1] if sys.argv[1:] else "../shared/data/leagues/football-data")
    with tempfile.TemporaryDirectory() as home:
        os.environ["FORMBOOK_HOME"] = home
        coverage(data)
