"""Time `formbook add`, reading the store and merging, on made-up histories.

    python benchmarks/bench_store.py

Commands are timed against a bare `import numba, polars` in the same run.
"""

import os
import shutil
import tempfile
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from timing import bare_import, best, command, report

from formbook.data.merge import merge
from formbook.data.readers import read_scores
from formbook.data.spellings import listed_teams
from formbook.data.store import visible

POOL = "men-international"


def history(rows):
    """Matches in martj42's layout, spread over 150 years."""
    random = np.random.default_rng(0)
    teams = np.array(sorted(listed_teams(POOL)))
    home = random.integers(len(teams), size=rows)
    away = (home + random.integers(1, len(teams), size=rows)) % len(teams)
    return pl.DataFrame(
        {
            "date": np.datetime64("1875-01-01") + np.sort(random.integers(55_000, size=rows)),
            "home_team": teams[home],
            "away_team": teams[away],
            "home_score": random.poisson(1.6, rows),
            "away_score": random.poisson(1.1, rows),
            "tournament": random.choice(["Friendly", "FIFA World Cup qualification"], rows),
            "city": teams[home],
            "country": teams[home],
            "neutral": random.random(rows) < 0.25,
        }
    )


def main(folder):
    home, file = folder / "home", folder / "results.csv"
    os.environ["FORMBOOK_HOME"] = str(home)

    def add():
        command("add", file, "--pool", POOL)

    def add_afresh():
        shutil.rmtree(home, ignore_errors=True)
        add()

    bare = best(bare_import)
    report("import numba, polars", bare, "s")
    for rows, target in ((500_000, "at most 10"), (49_520, "at most 3")):
        history(rows).write_csv(file)
        report(f"add {rows:,} rows", best(add_afresh, 3) / bare, "x the import", target)
    report("add them again", best(add, 3) / bare, "x the import")
    report("read them from the store", 1e3 * best(lambda: visible(POOL)), "ms")
    stored = visible(POOL)
    tonight = read_scores(["Japan 2-1 Qatar", "Iran 0-0 Iraq", "Oman 1-3 China"], day=date.today())
    report("merge 3 rows over them", 1e3 * best(lambda: merge([stored, tonight])), "ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
