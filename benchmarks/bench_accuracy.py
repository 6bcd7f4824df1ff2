"""Score the shipped models on matches later than those they were tuned on.

    python benchmarks/bench_accuracy.py DATA

DATA is a folder that holds international/ and leagues/football-data/.
"""

import argparse
from datetime import date
from pathlib import Path

import polars as pl

from formbook.data.gather import gather
from formbook.evaluation.backtest import walk_forward
from formbook.evaluation.metrics import outcomes_of, paired_difference, rps
from formbook.goals.registry import MODELS, create

SIDES = ("home", "draw", "away")


def backtest(matches, start, end=None):
    return walk_forward(matches, [create(name, matches) for name in MODELS], start, end)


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
    matches = gather(sorted(folder.glob("*/*.csv")), pool=None)
    test = backtest(matches, date(2019, 7, 1), date(2026, 6, 30))
    top = scored(test).filter(pl.col("tournament").is_in(["E0", "D1", "SP1"]))
    report("E0, D1 and SP1, 2019/20 to 2025/26", top)
    priced = top.drop_nulls([f"{side}_odds" for side in SIDES])
    implied = 1 / priced.select(f"{side}_odds" for side in SIDES).to_numpy()
    odds = rps(implied / implied.sum(axis=1, keepdims=True), outcomes_of(priced))
    report("Those with odds", priced.with_columns(odds=odds), "odds")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("Mean RPS, and its excess over that of dynamic with a 95% interval")
    nations(data / "international")
    clubs(data / "leagues/football-data")


if __name__ == "__main__":
    main()
