"""Fit the motivation policy on seasons before 2019/20, and score every policy on later ones.

    python benchmarks/accuracy_policies.py DATA [--write]

DATA is a folder that holds leagues/football-data/. --write replaces the shipped motivation policy.
"""

import argparse
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.competitions import catalog
from formbook.competitions.itinerary import fixture_table
from formbook.competitions.leagues.format import SeasonFacts
from formbook.competitions.leagues.season import Season
from formbook.competitions.ranking import UNPLAYED
from formbook.data.gather import gather
from formbook.data.matches import PLAYED, teams_of
from formbook.data.names import Names
from formbook.evaluation.metrics import outcomes_of, paired_difference, rps
from formbook.goals.registry import create
from formbook.goals.scores import Rates
from formbook.goals.walk import walk
from formbook.methods.leagues.motivation import PLAY_OUTS, Policy, Term, cumulative_chances
from formbook.methods.leagues.playouts import MatchStakes, weigh
from formbook.methods.leagues.timetable import run_in
from formbook.pools.policies import SHIPPED, choose
from formbook.streams import Stream

TEST_FROM, TEST_TO = date(2019, 7, 1), date(2026, 6, 30)
COUNTRIES = {"england": "E[01].csv", "germany": "D[12].csv", "spain": "SP[12].csv"}
GATES, SCALES = (2, 4, 6, 8), (0.02, 0.05, 0.1, 0.2, 0.4)
KEY = ("date", "home_team", "away_team")


def seasons_of(matches, pool):
    """Each whole season, with only the point adjustments whose dates are known."""
    for (division, label), rows in matches.group_by("tournament", "season", maintain_order=True):
        spec = next(spec for spec in catalog.leagues(pool).values() if spec.answers_to(division))
        names = Names(teams_of(rows), pool)
        dated = [
            change.model_copy(update={"team": names.require(change.team, label)})
            for change in spec.seasons.get(label, SeasonFacts()).adjustments
            if change.date
        ]
        facts = SeasonFacts(teams=sorted(names.known), adjustments=dated)
        season = Season(spec.title, label, division, spec.rules(label), facts, rows, rows.clear())
        yield season.progress()


def run_in_days(season):
    """The days on which a club with few enough matches left plays."""
    days = np.array([match.day for match in season.table_matches])
    clubs, sides = range(len(season.competition.teams)), season.sides[: len(days)]
    first = min(np.sort(days[(sides == c).any(axis=1)])[-max(GATES)] for c in clubs)
    return sorted(set(days[days >= first]))


def stakes_on(season, day, chances):
    """The day's matches and their stakes, from the table that morning."""
    waits = np.array([[(match.day - day).days] for match in season.table_matches], np.int16)
    goals = np.where(waits[:, None] < 0, season.scores, np.int16(UNPLAYED))
    left = run_in(season, np.arange(len(waits)), waits, goals, day)
    stream = Stream(f"{season.competition.label}/{day}")
    stakes = weigh(left, chances, max(GATES), PLAY_OUTS, stream)
    chosen = [season.matches[k] for k in left.in_hand]
    return [(day, match.home, match.away) for match in chosen], stakes


def late_matches(matches, pool):
    """Yield matches and stakes. The play-outs use the model as it stood on the last Monday."""
    model, known_to, chances = create("dynamic", matches), date.min, {}
    calendar = [(day, s) for s in seasons_of(matches, pool) for day in run_in_days(s)]
    for day, season in sorted(calendar, key=lambda entry: entry[0]):
        if (monday := day - timedelta(day.weekday())) > known_to:
            week = matches.filter(pl.col("date").is_between(known_to, monday, closed="left"))
            model, known_to, chances = walk(model, week)[0], monday, {}
        if season not in chances:
            fixtures = fixture_table(
                season.table_matches, [], (), season.competition.season, monday
            )
            fixtures = fixtures.with_columns(date=monday)
            chances[season] = cumulative_chances(model.scores, model.rates(fixtures))[..., None]
        yield stakes_on(season, day, chances[season])


def forecast(matches):
    """The model after the matches, and those played, each with its pre-match `rates`."""
    model, rates = walk(create("dynamic", matches), matches)
    return model, matches.with_columns(rates=rates.flat()).filter(PLAYED)


def late_table(folder):
    tables = []
    for pool, pattern in COUNTRIES.items():
        matches = gather(sorted(folder.glob(f"*/{pattern}")), pool=pool)
        matches = matches.filter(pl.col("date") <= TEST_TO)
        keys, stakes = zip(*late_matches(matches, pool), strict=True)
        parts = (np.concatenate(part)[..., 0] for part in zip(*stakes, strict=True))
        late = pl.DataFrame([key for day in keys for key in day], KEY, orient="row")
        late = late.with_columns(**dict(zip(MatchStakes._fields, parts, strict=True)))
        model, played = forecast(matches)
        tables.append(played.join(late, KEY, maintain_order="left"))
    return pl.concat(tables), model.scores


def stakes_of(rows):
    return MatchStakes(*(rows[name].to_numpy()[..., None] for name in MatchStakes._fields))


def rates_of(rows):
    return Rates.from_flat(rows["rates"].to_numpy())


def regress(rows, policy):
    """Poisson regression of goals on the contrasts: log likelihood, coefficients, their sd."""
    contrasts = policy.contrasts(stakes_of(rows))[..., 0].T.astype(float)
    design = np.vstack([contrasts, -contrasts])
    goals = np.concatenate([rows["home_score"], rows["away_score"]])
    base, fitted = rates_of(rows).expected_goals().T.ravel(), np.zeros(2)
    for _ in range(6):
        expected = base * np.exp(design @ fitted)
        covariance = np.linalg.inv(design.T * expected @ design)
        fitted += covariance @ design.T @ (goals - expected)
    return goals @ np.log(expected) - expected.sum(), fitted, np.sqrt(np.diag(covariance))


def fit(rows):
    """The likeliest gates and scales. Each grid is five Gauss-Hermite points of a normal."""
    terms = [Term(gate, scale, (0,), (1,)) for gate, scale in product(GATES, SCALES)]
    best = max((Policy(*pair) for pair in product(terms, terms)), key=lambda p: regress(rows, p)[0])
    points, weights = np.polynomial.hermite_e.hermegauss(5)
    weights = tuple((weights / weights.sum()).round(4).tolist())
    return Policy(
        *(
            term._replace(grid=tuple((mean + sd * points).round(4).tolist()), weights=weights)
            for term, mean, sd in zip(best, *regress(rows, best)[1:], strict=True)
        )
    )


def report(name, rows, scores, mean, covariance):
    """Print the change in two scores on the matches shifted. True if RPS surely fell."""
    touched = mean.any(axis=1)
    rows, parent = rows.filter(touched), rates_of(rows).take(touched)
    shifted = Rates(parent.mean + mean[touched], parent.covariance + covariance[touched])
    scored = np.arange(rows.height), rows["home_score"].to_numpy(), rows["away_score"].to_numpy()
    metrics = {
        "RPS": lambda rates: rps(scores.outcomes(rates), outcomes_of(rows)),
        "log loss of the score": lambda rates: -np.log(scores.grids(rates)[scored]),
    }
    changes = {label: paired_difference(f(shifted), f(parent)) for label, f in metrics.items()}
    earned = changes["RPS"].high < 0
    print(f"{name}: {rows.height:,} matches; {'earns' if earned else 'does not earn'} its place")
    for label, (change, low, high) in changes.items():
        print(f"  {label:22}{change:+.5f} ({low:+.5f} to {high:+.5f})")
    return earned


def poland(folder):
    """Each match is adjusted with the model as it stood on the first of its month."""
    matches = gather(folder / "POL.csv", pool="poland")
    policies = choose(["none", "relocation", "derby"], "poland", Names(teams_of(matches), "poland"))
    later = forecast(matches)[1].filter(pl.col("date") >= TEST_FROM)
    model, known_to, shifts = create("dynamic", matches), date.min, []
    for (first,), rows in later.group_by(pl.col("date").dt.month_start(), maintain_order=True):
        month = matches.filter(pl.col("date").is_between(known_to, first, closed="left"))
        model, known_to = walk(model, month)[0], first
        shifts.append(Adjusted(rows, rates_of(rows)).then(*policies.standing(model)).shifts)
    for months in zip(*shifts, strict=True):
        names, means, covariances, *_ = zip(*months, strict=True)
        report(names[0], later, model.scores, np.vstack(means), np.vstack(covariances))


def write(policy, earned, rows):
    lines = [
        f"# Written by benchmarks/accuracy_policies.py from {rows.height:,} late-season matches,",
        f"# {rows['date'].min()} to {rows['date'].max()}.",
        f"\n[motivation]\non = {str(earned).lower()}",
    ]
    for name, term in policy._asdict().items():
        lines += [f"\n[motivation.{name}]", f"gate = {term.gate}", f"scale = {term.scale}"]
        lines += [f"grid = {list(term.grid)}", f"weights = {list(term.weights)}"]
    (SHIPPED / "motivation.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    folder = arguments.data / "leagues/football-data"
    late, scores = late_table(folder)
    earlier, later = (late.filter((pl.col("date") >= TEST_FROM) == test) for test in (False, True))
    policy = fit(earlier)
    print(f"Fitted on {earlier.height:,} matches")
    for name, term in policy._asdict().items():
        coefficient = f"coefficient {term.mean:+.3f}, sd {term.variance**0.5:.3f}"
        print(f"  {name}: gate {term.gate}, scale {term.scale}, {coefficient}")
    print(f"With a policy less without, from {TEST_FROM}, and a 95% interval")
    earned = report("motivation", later, scores, *policy.moments(stakes_of(later)))
    if arguments.write:
        write(policy, earned, earlier)
    poland(folder)


if __name__ == "__main__":
    main()
