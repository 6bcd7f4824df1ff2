"""Time the dynamic model's fits and backtests against Dixon-Coles fits by penaltyblog.

    python benchmarks/bench_fit.py DATA

DATA is a folder that holds international/ and leagues/football-data/.
"""

import argparse
import timeit
from datetime import date, timedelta
from pathlib import Path

import penaltyblog
import polars as pl

import formbook
from formbook.data.gather import gather
from formbook.goals.registry import create

NATIONS_DECAY, CLUBS_DECAY = 0.0008, 0.0018  # a day
TOP_FLIGHTS = ("E0", "D1", "SP1")
FIRST, LAST = date(2019, 7, 1), date(2026, 6, 30)
SAMPLED_WEEKS = 4


def best_of(repeats, task):
    return min(timeit.repeat(task, number=1, repeat=repeats))


def dixon_coles(matches, decay):
    columns = ("home_score", "away_score", "home_team", "away_team")
    ages = (matches["date"].max() - matches["date"]).dt.total_days()
    penaltyblog.models.DixonColesGoalModel(
        *(matches[column].to_list() for column in columns),
        weights=(-decay * ages).exp().to_list(),
        neutral_venue=matches["neutral"].fill_null(False).cast(pl.Int64).to_list(),
    ).fit()


def nations(folder):
    history = gather(folder / "results.csv", pool=None).sort("date")
    last = history["date"].max()
    decade = history.filter(pl.col("date") > last - timedelta(days=3652))
    dynamic, elo = create("dynamic", history), create("elo", history)
    earlier, latest = (history.filter(op) for op in (pl.col("date") < last, pl.col("date") == last))
    state = dynamic.absorb(earlier)[0].state()

    yardstick = best_of(2, lambda: dixon_coles(decade, NATIONS_DECAY))
    print(f"{f'penaltyblog, {decade.height:,} matches':40}{yardstick:8.3f} s")
    tasks = {
        f"dynamic, {history.height:,} matches": lambda: dynamic.absorb(history),
        f"elo, {history.height:,} matches": lambda: elo.absorb(history),
        "dynamic, restore and one more day": lambda: dynamic.restore(state).absorb(latest),
    }
    for label, task in tasks.items():
        seconds = best_of(5, task)
        print(f"{label:40}{seconds:8.3f} s   1/{yardstick / seconds:.0f} of penaltyblog")


def weekly_refits(division):
    """Seconds to refit on three years before each week with a match, scaled from a sample."""
    tested = division.filter(pl.col("date").is_between(FIRST, LAST))
    weeks = tested["date"].dt.truncate("1w").unique().sort()
    sample = weeks.gather_every(len(weeks) // SAMPLED_WEEKS + 1)
    seconds = 0
    for week in sample:
        past = division.filter(pl.col("date").is_between(week - timedelta(1096), week, "left"))
        seconds += best_of(1, lambda past=past: dixon_coles(past, CLUBS_DECAY))
    return seconds * len(weeks) / len(sample)


def clubs(folder):
    files = sorted(folder.glob("*/*.csv"))
    matches = gather(files, pool=None)
    yardstick = sum(weekly_refits(matches.filter(tournament=name)) for name in TOP_FLIGHTS)
    seconds = best_of(2, lambda: formbook.backtest(files, FIRST, LAST))
    print(f"{'penaltyblog, top flights, weekly':40}{yardstick:8.3f} s")
    print(
        f"{'dynamic, both tiers, from the files':40}{seconds:8.3f} s   1/{yardstick / seconds:.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    clubs(data / "leagues/football-data")
    nations(data / "international")


if __name__ == "__main__":
    main()
