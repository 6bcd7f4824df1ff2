"""Score the refitted models on matches later than those that chose their settings, and time them.

    python benchmarks/bench_models.py DATA [--only speed|nations|clubs] [--model NAME]...

DATA is a folder that holds international/ and leagues/football-data/.
"""

import argparse
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import gammaln
from yardstick import dixon_coles

from formbook.data.gather import gather
from formbook.evaluation.backtest import walk_forward
from formbook.evaluation.metrics import paired_difference
from formbook.goals.assembly import assemble
from formbook.goals.refitted.features import Inputs
from formbook.goals.refitted.likelihood import log_likelihoods, maximise
from formbook.goals.refitted.regression import Prior, Sample

DECAY_A_DAY = 0.0008
MODELS = ["dixon-coles", "hierarchical", "ensemble", "bayes", "boosted"]


def timed(task):
    """Processor time, summed over threads, which other work on the machine disturbs least."""
    start = time.process_time()
    return task(), time.process_time() - start


def likelihood(data):
    season = gather(data / "leagues/football-data/2324/E0.csv", pool=None)
    sample = Sample.of(season, decay=0, window_years=2, friendly_weight=1)
    flat = Prior(*np.outer([0, 1000], np.ones(2 * len(sample.teams) + 2)))
    mode = maximise(sample, flat, rho=None)
    ours = log_likelihoods(sample.goals, sample.design.log_rates(mode.coefficients), mode.rho)
    theirs = dixon_coles(season, decay=0)
    print("Premier League 2023/24: log likelihood, rho")
    print(f"  dixon-coles  {ours.sum() - gammaln(sample.goals + 1).sum():.4f}  {mode.rho:.4f}")
    print(f"  penaltyblog  {theirs.loglikelihood:.4f}  {theirs.get_params()['rho']:.4f}")


def speed(data):
    likelihood(data)
    history = gather(data / "international/results.csv", pool=None).sort("date")
    decade = history.filter(pl.col("date") > pl.col("date").max() - timedelta(3652))

    def with_rho():
        sample = Sample.of(decade, DECAY_A_DAY, window_years=10, friendly_weight=1)
        return maximise(sample, Prior.of(np.zeros(len(sample.teams)), 1, 0.15), rho=None)

    def fit(name):
        return lambda: assemble(name, kind="nations").learn(decade).fitted

    tasks = {
        "penaltyblog": lambda: dixon_coles(decade, DECAY_A_DAY),
        "dixon-coles": fit("dixon-coles"),
        "dixon-coles, estimating rho": with_rho,
        "hierarchical": fit("hierarchical"),
        "bayes, importing and compiling": fit("bayes"),
        "bayes, again": fit("bayes"),
        "boosted": fit("boosted"),
    }
    print(f"One fit to the last ten years of internationals, {decade.height:,} matches")
    seconds = {}
    for label, task in tasks.items():
        seconds[label] = timed(task)[1]
        ratio = seconds["penaltyblog"] / seconds[label]
        print(f"  {label:32}{seconds[label]:6.2f} s {ratio:6.1f} times penaltyblog's speed")


def score(title, matches, models, start, end=None, **options):
    print(f"{title}: mean RPS, its excess over that of dynamic, and the walk's time")
    baseline = None
    for name, model in {"dynamic": assemble("dynamic", matches), **models}.items():
        test, seconds = timed(lambda m=model: walk_forward(matches, [m], start, end, **options))
        scores = test.scores(model.name)
        baseline = scores if baseline is None else baseline
        mean, low, high = paired_difference(scores, baseline)
        excess = f"{mean:+.4f} ({low:+.4f} to {high:+.4f})"
        print(
            f"  {name:20}{len(scores):6,} {scores.mean():.4f} {excess} {seconds:5.0f} s", flush=True
        )


def nations(data, names):
    folder = data / "international"
    matches = gather(folder / "results.csv", pool=None)
    models = {name: assemble(name, matches) for name in names}
    if "boosted" in models:
        rankings = [
            folder / "rankings" / f"fifa_{years}.csv" for years in ("1992_2024", "2020_2025")
        ]
        squads = [folder / "squads/world_cup_2026_totals.json"]
        inputs = Inputs.read(rankings, squads, folder / "cities.csv")
        models["boosted with inputs"] = replace(models["boosted"], inputs=inputs)
    score("Internationals from 2018", matches, models, date(2018, 1, 1))


def clubs(data, names):
    matches = gather(sorted(data.glob("leagues/football-data/*/*.csv")), pool=None)
    models = {name: assemble(name, matches) for name in names}
    window, top = (date(2019, 7, 1), date(2026, 6, 30)), ["E0", "D1", "SP1"]
    score("E0, D1 and SP1, 2019/20 to 2025/26", matches, models, *window, tournaments=top)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["speed", "nations", "clubs"])
    parser.add_argument("--model", action="append")
    given = parser.parse_args()
    if given.only in (None, "speed"):
        speed(given.data)
    for window in (nations, clubs):
        if given.only in (None, window.__name__):
            window(given.data, given.model or MODELS)


if __name__ == "__main__":
    main()
