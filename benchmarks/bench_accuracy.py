"""Score the shipped models on matches later than those they were tuned on.

    python benchmarks/bench_accuracy.py DATA

DATA is a folder that holds international/ and leagues/football-data/.
"""

import argparse
from datetime import date
from pathlib import Path

import polars as pl

import formbook
from formbook.data.gather import gather
from formbook.evaluation.backtest import walk_forward
from formbook.evaluation.metrics import outcomes_of, paired_difference, rps
from formbook.goals.registry import GOALS_ALONE, MODELS, create

SIDES = ("home", "draw", "away")
CLUB_SEASONS = (date(2019, 7, 1), date(2026, 6, 30))


def backtest(matches, start):
    return walk_forward(matches, [create(name, matches) for name in MODELS], start)


def scored(test):
    """The matches, with each model's RPS in a column of its name."""
    return test.matches.with_columns(**{name: test.scores(name) for name in MODELS})


def report(title, rows, *rivals):
    print(f"\n{title}: {rows.height:,} matches\n  {'dynamic':18}{rows['dynamic'].mean():.4f}")
    for rival in ("elo", *rivals):
        mean, low, high = paired_difference(rows[rival].to_numpy(), rows["dynamic"].to_numpy())
        print(f"  {rival:18}{rows[rival].mean():.4f}  {mean:+.4f} ({low:+.4f} to {high:+.4f})")


def either_way_round(forecasts):
    names = {"home_team": "away_team", "p_home": "p_away"}
    turned = forecasts.rename(names | {new: old for old, new in names.items()})
    return pl.concat([forecasts, turned.select(forecasts.columns)])


def nations(folder):
    test = backtest(gather(folder / "results.csv", pool=None), date(2018, 1, 1))
    print(test.summary())
    report("Internationals from 2018", scored(test))
    cup = scored(test).filter(pl.col("date").dt.year() == 2026, tournament="FIFA World Cup")
    report("World Cup 2026, after extra time", cup)
    published = pl.read_csv(folder / "forecasts/benchmark_forecasts.csv", try_parse_dates=True)
    for source in ("market_average", "betfair_exchange"):
        prices = either_way_round(published.filter(source=source, event="WC2026"))
        rows = cup.join(prices, on=["date", "home_team", "away_team"])
        chances = rows.select(f"p_{side}" for side in SIDES).to_numpy()
        rows = rows.with_columns(**{source: rps(chances, outcomes_of(rows))})
        report("World Cup 2026, those with odds", rows, source)


def clubs(folder):
    top = {"tournaments": ["E0", "D1", "SP1"]}
    leagues = {
        "E0, D1 and SP1": (sorted(folder.glob("*/*.csv")), top),
        "Ekstraklasa": (folder / "POL.csv", {}),
    }
    for title, (files, only) in leagues.items():
        models = ["dynamic", GOALS_ALONE, "elo"]
        test = formbook.backtest(files, *CLUB_SEASONS, models=models, bookmakers=True, **only)
        rows = test.matches.with_columns(**{name: test.scores(name) for name in test.chances})
        report(f"{title}, 2019/20 to 2025/26", rows, GOALS_ALONE, "bookmakers")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("Mean RPS, and its excess over that of dynamic with a 95% interval")
    nations(data / "international")
    clubs(data / "leagues/football-data")


if __name__ == "__main__":
    main()
