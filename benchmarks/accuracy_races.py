"""Score the race engine: python benchmarks/accuracy_races.py [PART]...

The parts are seasons, teams, olympics and olympic_teams.
Scores need the winter results in ../shared/data/winter. Settings were tuned on earlier seasons.
"""

import logging
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import formbook as fb
from formbook.data.nations import nation_code
from formbook.evaluation.race_backtest import RaceBacktest
from formbook.races.model import THRESHOLDS

WINTER = Path(__file__).parents[2] / "shared" / "data" / "winter"
SPORTS = ("alpine", "biathlon", "cross_country", "nordic_combined", "ski_jumping")
MODELS = ("gam", "dynamic", "points")


def results(sport):
    others = ("calendar", "elevation", "roster")
    return sorted(path for path in (WINTER / sport).iterdir() if not path.name.startswith(others))


def seasons(folder):
    tests = [fb.backtest(results(s), "2022-07-01", models=["gam", "dynamic"]) for s in SPORTS]
    starters = [
        test.starters.with_columns(pl.col("race_id") + 10**5 * i) for i, test in enumerate(tests)
    ]
    chances = {m: np.concatenate([test.chances[m] for test in tests]) for m in ("gam", "dynamic")}
    pooled = RaceBacktest(pl.concat(starters), chances, {})
    for name, test in zip([*SPORTS, "pooled"], [*tests, pooled], strict=True):
        (gam, ours), gap = test.summary()["brier"], test.comparisons().row(0, named=True)
        print(
            f"{name:<16} {test.starters['race_id'].n_unique():>4} races  gam {gam:.4f}  "
            f"dynamic {ours:.4f}  {gap['relative']:+.1%} "
            f"({gap['low'] / gam:+.1%} to {gap['high'] / gam:+.1%})"
        )
    for _, number, forecast, observed in pooled.calibration().filter(model="dynamic").rows():
        print(f"{number:>7,} forecasts of {forecast:6.1%} came true {observed:6.1%}")


def teams(folder):
    for sport in SPORTS[1:]:
        test = fb.backtest(results(sport), "2022-07-01", models=MODELS, teams=True)
        print(sport, test, test.comparisons().filter(model="dynamic").row(0))


def olympics(folder):
    """From squads, not start lists, and from results before the Games, as the published were."""
    published = pl.read_csv(WINTER / "published" / "olympics_2026_individual.csv")
    rows = []
    for (sport,), listed in published.group_by("Sport", maintain_order=True):
        roster = listed.select("Sex", "Skier", "Nation", "ID").unique(maintain_order=True)
        races = listed.select(date="RaceDate", sex="Sex", event="Race").unique().sort(pl.all())
        calendar = folder / "calendar.csv"
        pursuits = races.filter(event="Pursuit")
        sprints = pursuits.with_columns(date=pl.lit("2026-02-13"), event=pl.lit("Sprint"))
        pl.concat([races, sprints]).write_csv(calendar)
        games = fb.forecast(calendar, results(sport), pool=sport, roster=roster, as_of="2026-02-06")
        for (day, sex), race in listed.group_by("RaceDate", "Sex"):
            whose = "Men" if sex == "M" else "Women"
            event = next(
                e for e in games.events if str(e.date) == day and e.title.startswith(whose)
            )
            ours = event.entrants.select(*THRESHOLDS, Skier="athlete")
            rows.append(race.join(ours, "Skier", "left"))
    table = pl.concat(rows)
    theirs = table.select("Win", "Podium", "Top5", "Top10", "Top30").to_numpy() / 100
    against_published(table, theirs, table.select(*THRESHOLDS).fill_null(0).to_numpy())


def olympic_teams(folder):
    """Line-ups are picked from the published squads, by results before the Games."""
    published = pl.read_csv(WINTER / "published" / "olympics_2026_teams.csv")
    published = published.with_columns(team=pl.col("Nation").map_elements(nation_code, pl.String))
    rows, chances = [], list(THRESHOLDS)[:4]
    for (sport, day, sex, name), race in published.group_by("Sport", "RaceDate", "Sex", "Race"):
        squads = pl.read_csv(WINTER / sport / "roster_olympics_2026.csv")
        roster = squads.join(race, "Nation", "semi").select("Sex", "Skier", "Nation", "ID")
        event = "Team sprint free" if name == "Ts" else name
        (calendar := folder / "calendar.csv").write_text(f"date,sex,event\n{day},{sex},{event}\n")
        games = fb.forecast(calendar, results(sport), pool=sport, roster=roster, as_of="2026-02-06")
        rows.append(race.join(games.events[0].entrants.select("team", *chances), "team", "left"))
    table = pl.concat(rows)
    print(f"{table['p_win'].null_count()} of {table.height} teams could not be formed.")
    theirs = table.select("Win", "Podium", "Top5", "Top10").to_numpy() / 100
    against_published(table, theirs, table.select(chances).fill_null(0).to_numpy())


def against_published(table, theirs, ours):
    race = pl.struct("Sport", "Sex", "Race").rank("dense").cast(pl.Int32)
    test = RaceBacktest(
        table.select(place="Place", race_id=race), {"published": theirs, "dynamic": ours}, {}
    )
    for row in (*test.summary().rows(), *test.comparisons().rows()):
        print(*(f"{cell:.4f}" if isinstance(cell, float) else cell for cell in row))


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as home:
        os.environ["FORMBOOK_HOME"] = home
        for part in (seasons, teams, olympics, olympic_teams):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(home))
