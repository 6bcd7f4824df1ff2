"""Print the table of docs/accuracy.md: every model and every rival, window by window.

    python benchmarks/accuracy_matches.py DATA --keep FOLDER

DATA is a folder that holds international/ and leagues/football-data/. It needs the extras bench,
boost and bayes. Slow forecasts are kept in FOLDER, by their settings, and are not made again.
"""

import argparse
import sys
import tempfile
from datetime import date
from pathlib import Path

import numpy as np
import peers
import polars as pl
from scipy.special import gammaln

from formbook.competitions import catalog
from formbook.data import cache
from formbook.data.gather import gather
from formbook.data.matches import HAS_RESULT
from formbook.data.readers.forecasts import CHANCES, read_forecasts
from formbook.evaluation import conventions, rivals
from formbook.evaluation.backtest import Backtest, walk_forward
from formbook.evaluation.metrics import paired_difference
from formbook.evaluation.stages import with_stages
from formbook.methods.assembly import assemble
from formbook.methods.refitted.likelihood import log_likelihoods, maximise
from formbook.methods.refitted.regression import Prior, TrainingSet

FAST = ("dynamic", "dynamic-goals", "elo")
SLOW = ("dixon-coles", "hierarchical", "ensemble", "boosted", "bayes")
TOP_FLIGHTS = ["E0", "D1", "SP1"]
NATIONS_TESTED, CLUBS_TESTED, CLUBS_END = date(2018, 1, 1), date(2019, 7, 1), date(2026, 6, 30)
MARGIN = "proportional"  # as in the published forecasts' file


def kept(file, make):
    if not file.exists():
        print(f"Making {file.name}", file=sys.stderr, flush=True)
        make().write_csv(file)
    return pl.read_csv(file, try_parse_dates=True)


def walked(matches, tables, start, stem, **only):
    """One backtest of all the models, taking the slow ones' forecasts from their files."""
    models = {name: assemble(table, matches) for name, table in tables.items()}
    tested = walk_forward(matches, {name: models[name] for name in FAST}, start, **only)
    chances = dict(tested.chances)
    for name in SLOW:
        if name == "ensemble":  # the plain mean of two that are already made
            chances[name] = (chances["dixon-coles"] + chances["hierarchical"]) / 2
            continue
        digest = cache.digest(models[name].configuration, start, tested.matches.height)[:8]
        file = stem.with_name(f"{stem.name}-{name}-{digest}.csv")
        rows = kept(
            file, lambda m=models[name]: walk_forward(matches, [m], start, **only).to_frame()
        )
        chances[name] = rows.select(CHANCES).to_numpy()
    return Backtest(tested.matches, chances, {})


def nations(folder, keep):
    """Each window's backtest, and the forecasts of its rivals."""
    cups = [catalog.shipped(f"world-cup-{year}") for year in (2014, 2018, 2022, 2026)]
    results = gather(folder / "results.csv", pool=None).filter(HAS_RESULT)
    tables = {name: {"extends": name} for name in (*FAST, *SLOW)}
    tables["boosted"]["inputs"] = {
        "rankings": [str(folder / f"rankings/fifa_{y}.csv") for y in ("1992_2024", "2020_2025")],
        "cities": str(folder / "cities.csv"),
    }
    tested = walked(with_stages(results, cups), tables, date(2010, 1, 1), keep / "nations")
    library = kept(
        keep / "nations-penaltyblog.csv",
        lambda: peers.forecasts(results, NATIONS_TESTED, "1q", **peers.NATIONS),
    )
    listed = pl.read_csv(folder / "forecasts/fivethirtyeight_spi_matches_intl.csv")
    averages = read_forecasts(folder / "odds/average_odds_2014_2026.csv")
    wide = {
        "penaltyblog": library,
        "market_average": rivals.as_chances(averages, MARGIN),
        # Its rows with no score were made months ahead, when the site closed.
        "fivethirtyeight": read_forecasts(listed.drop_nulls("score1")),
    }
    published = read_forecasts(folder / "forecasts/benchmark_forecasts.csv")
    at_cups = {"penaltyblog": library}
    at_cups |= {
        name: rows for (name,), rows in published.group_by("forecaster", maintain_order=True)
    }

    later = tested.take(tested.where(pl.col("date") >= NATIONS_TESTED))
    accepted = rivals.beside(later, library, "penaltyblog", conventions.RECORDED)
    finals = tested.take(tested.where(pl.col("competition").is_not_null()))
    priced = rivals.beside(
        finals, at_cups["market_average"], "market_average", conventions.RECORDED
    )
    return {
        "Nations 2010-17": (tested.take(tested.where(pl.col("date") < NATIONS_TESTED)), wide),
        "Nations from 2018": (later, wide),
        "The same, that penaltyblog accepts": (accepted, {}),
        "World Cup 2026": (finals.take(finals.where(pl.col("date").dt.year() == 2026)), at_cups),
        "World Cups with odds": (
            conventions.scored_by(conventions.NINETY_MINUTES, priced),
            at_cups,
        ),
    }


def clubs(folder, keep):
    results = gather(sorted(folder.glob("*/*.csv")), pool=None)
    results = results.filter(HAS_RESULT, pl.col("date") <= CLUBS_END)
    tables = {name: {"extends": name} for name in (*FAST, *SLOW)}
    tested = walked(results, tables, date(2017, 7, 1), keep / "clubs", tournaments=TOP_FLIGHTS)
    library = kept(
        keep / "clubs-penaltyblog.csv",
        lambda: pl.concat(
            peers.forecasts(results.filter(tournament=league), CLUBS_TESTED, "1w", **peers.CLUBS)
            for league in TOP_FLIGHTS
        ),
    )
    others = {"penaltyblog": library, "closing odds": rivals.as_chances(tested.matches, MARGIN)}
    early = tested.where(pl.col("date") < CLUBS_TESTED)
    return {
        "Clubs 2017-19": (tested.take(early), others),
        "Clubs 2019-26": (tested.take(~early), others),
    }


def cell(tested, name, whole):
    """Mean RPS, its count if that is not the window's, and its excess over dynamic's."""
    scores, ours = tested.scores(name), tested.scores("dynamic")
    text = f"{scores.mean():.4f}" + f" of {len(scores):,}" * (len(scores) < whole)
    mean, _, high = paired_difference(scores, ours)
    return text if np.array_equal(scores, ours) else f"{text}<br>{mean:+.4f} ±{high - mean:.4f}"


def column(tested, others):
    whole = tested.matches.height
    cells = {"Matches": f"{whole:,}"} | {name: cell(tested, name, whole) for name in tested.chances}
    for name, forecasts in others.items():
        if shared := rivals.beside(tested, forecasts, name, conventions.RECORDED):
            cells[name] = cell(shared, name, whole)
    return cells


def likelihood(data):
    """With flat priors and no decay, the two Dixon-Coles fitters should reach one maximum."""
    season = gather(data / "leagues/football-data/2324/E0.csv", pool=None)
    sample = TrainingSet.of(season, decay=0, window_years=2, friendly_weight=1)
    flat = Prior(*np.outer([0, 1000], np.ones(2 * len(sample.teams) + 2)))
    mode = maximise(sample, flat, rho=None)
    ours = log_likelihoods(sample.goals, sample.design.log_rates(mode.coefficients), mode.rho)
    theirs = peers.dixon_coles(season, decay=0)
    print("\nPremier League 2023/24: log likelihood, rho")
    print(f"  dixon-coles  {ours.sum() - gammaln(sample.goals + 1).sum():.4f}  {mode.rho:.4f}")
    print(f"  penaltyblog  {theirs.loglikelihood:.4f}  {theirs.get_params()['rho']:.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        keep = given.keep or Path(scratch)
        keep.mkdir(parents=True, exist_ok=True)
        windows = nations(given.data / "international", keep)
        windows |= clubs(given.data / "leagues/football-data", keep)
    columns = [column(*window) for window in windows.values()]
    print("| Mean RPS |", " | ".join(windows), "|\n|---|" + "---:|" * len(windows))
    for name in dict.fromkeys(name for cells in columns for name in cells):
        label = f"`{name}`" if name in (*FAST, *SLOW) else name
        print(f"| {label} |", " | ".join(cells.get(name, "") for cells in columns), "|")
    likelihood(given.data)


if __name__ == "__main__":
    main()
