"""Time a fit of the whole international history against one Dixon-Coles fit by penaltyblog.

    python benchmarks/bench_fit.py DATA

DATA is a folder that holds international/results.csv.
"""

import argparse
import timeit
from datetime import timedelta
from pathlib import Path

import penaltyblog
import polars as pl

from formbook.data.gather import gather
from formbook.goals.registry import create

DECAY_A_DAY = 0.0008


def best_of(repeats, task):
    return min(timeit.repeat(task, number=1, repeat=repeats))


def dixon_coles(matches):
    columns = ("home_score", "away_score", "home_team", "away_team")
    ages = (matches["date"].max() - matches["date"]).dt.total_days()
    penaltyblog.models.DixonColesGoalModel(
        *(matches[column].to_list() for column in columns),
        weights=(-DECAY_A_DAY * ages).exp().to_list(),
        neutral_venue=matches["neutral"].cast(pl.Int64).to_list(),
    ).fit()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    history = gather(parser.parse_args().data / "international/results.csv", pool=None).sort("date")
    last = history["date"].max()
    decade = history.filter(pl.col("date") > last - timedelta(days=3652))
    dynamic, elo = create("dynamic", history), create("elo", history)
    earlier, latest = (history.filter(op) for op in (pl.col("date") < last, pl.col("date") == last))
    state = dynamic.absorb(earlier)[0].state()

    yardstick = best_of(2, lambda: dixon_coles(decade))
    print(f"{f'penaltyblog, {decade.height:,} matches':40}{yardstick:8.3f} s")
    tasks = {
        f"dynamic, {history.height:,} matches": lambda: dynamic.absorb(history),
        f"elo, {history.height:,} matches": lambda: elo.absorb(history),
        "dynamic, restore and one more day": lambda: dynamic.restore(state).absorb(latest),
    }
    for label, task in tasks.items():
        seconds = best_of(5, task)
        print(f"{label:40}{seconds:8.3f} s   1/{yardstick / seconds:.0f} of penaltyblog")


if __name__ == "__main__":
    main()
