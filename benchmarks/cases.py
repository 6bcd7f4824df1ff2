"""Every speed case. `inputs.py` makes the files that they name."""

from functools import cache

import numpy as np
import worlds
from case import Aim, Call, Case
from cup_cases import CUP_CASES
from inputs import made
from live_cases import LIVE_CASES
from shipped_cases import SHIPPED_CASES
from sport_cases import SPORT_CASES
from yardsticks import IMPORT, MGCV, ONE_FIT, WEEKLY_FITS, call, draw, sort, splines

from formbook.data.gather import gather
from formbook.goals.model import Lazy
from formbook.methods.assembly import assemble
from formbook.methods.gam import reml
from formbook.races.model import Outlook, Shape
from formbook.races.simulation import simulate
from formbook.streams import Stream

HOME, AWAY = worlds.names(2).tolist()
SMALL, USUAL, LONG = "nations-500.csv", "nations-50k.csv", "nations-500k.csv"
WIDE, CLUBS, WIDE_CLUBS = "nations-3000-teams.csv", "clubs-50k.csv", "clubs-500k.csv"
SCENARIOS = (
    "dispersion,rho,noise,shootout_slope,extra_time_share,home_advantage,"
    "host.points,travel.points,rest.points,altitude.points,altitude.free_m,heat.points"
)
MILLION = 1_000_000
TOP = f"{worlds.names(1, 2)[0]} League"


def world_cup(**options):
    return Call("forecast", "world-cup-2026", as_of="2026-06-11", **options)


def mid_june(**options):
    """Form has results to read, and nearly every match is still to be played."""
    return Call("forecast", "world-cup-2026", as_of="2026-06-13", sims=100_000, **options)


def refits(**options):
    models = ["dixon-coles", "hierarchical"]
    return Call("backtest", CLUBS, start="2025-07-01", models=models, **options)


def chronological(**options):
    return Call("forecast", "league-half.csv", simulation="chronological", **options)


def race(starters, results):
    return Call("race", start_list=f"starters-{starters}.csv", results=results, discipline="Long")


@cache
def add(file):
    return Call("add", file, pool="mine")


@cache
def _history(file):
    return gather(made(file), pool=None)


def fit(model, file=USUAL, kind="nations"):
    """The model alone, on results that are already read."""

    def task():
        blank = assemble(model, kind=kind)
        if isinstance(blank, Lazy):
            return blank.learn(_history(file)).fitted
        return blank.absorb(_history(file))

    return task


def simulate_race():
    ones = np.ones(100)
    field = Outlook(np.linspace(-2, 2, 100), ones, 0.95 * ones, 0 * ones, Shape(0.15, 0.02))
    simulate(field, ones, Stream("race"), 100_000)


CASES = [
    Case("help", Call("--help"), cold=True, python=False),
    *SHIPPED_CASES,
    Case("new/256-teams", Call("new", "teams-256.csv", out="out/cup.toml"), cold=True),
    # Tournaments
    Case("forecast/asian-cup-tonight", Call("forecast", "asian-cup-2027", results="tonight.csv")),
    Case("forecast/asian-cup-if", Call("forecast", "asian-cup-2027", given=["Japan beat Qatar"])),
    Case("forecast/asian-cup-market", Call("forecast", "asian-cup-2027", market="title.csv")),
    Case("forecast/world-cup-1m", world_cup(sims=MILLION), Aim(draw(104 * MILLION), 0.12)),
    Case(
        "forecast/world-cup-10m",
        world_cup(sims=10 * MILLION),
        python=False,
        megabytes=500,
        cold=True,
    ),
    Case("forecast/cup-8-teams", Call("forecast", "cup-8.toml"), after=add(SMALL)),
    Case(
        "forecast/cup-256-teams",
        Call("forecast", "cup-256.toml", sims=100_000),
        Aim(draw(511 * 100_000)),
        after=add(USUAL),
    ),
    Case(
        "forecast/venue-effects",
        mid_june(policies=["all", "squad.toml"]),
        Aim(call("The same with none", mid_june(policies="none")), 1 / 0.7),
    ),
    Case(
        "audit/27-scenarios",
        Call("audit", "world-cup-2026", as_of="2026-06-11", only=SCENARIOS),
        Aim(IMPORT, 8, "warm"),
        python=False,
    ),
    Case("audit/asian-cup", Call("audit", "asian-cup-2027")),
    Case("audit/season", Call("audit", "league-half.csv"), cold=True, python=False),
    Case("table/cup-256-teams", Call("table", "cup-256.toml"), after=add(USUAL), cold=True),
    Case(
        "movers/world-cup", Call("movers", "world-cup-2026", start="2026-06-11", end="2026-06-28")
    ),
    Case("trend/world-cup", Call("trend", "world-cup-2026", every=7)),
    Case("record/asian-cup", Call("record", "asian-cup-2027"), cold=True),
    Case("scorecard/world-cup", Call("scorecard", "world-cup-2026"), cold=True),
    *CUP_CASES,
    *LIVE_CASES,
    # Leagues
    Case(
        "forecast/season",
        Call("forecast", "league-new.csv", sims=100_000),
        Aim(draw(380 * 100_000), 1 / 2),
        megabytes=1000,
    ),
    Case("forecast/season-in-50k", Call("forecast", CLUBS, division=TOP, as_of="2026-01-01")),
    Case(
        "forecast/chronological",
        chronological(sims=10_000, policies="every-round.toml"),
        Aim(draw(125_000), 4000, "cold"),
        python=False,
        megabytes=1000,
        cold=True,
    ),
    Case("table/season", Call("table", "league-half.csv"), cold=True),
    Case("table/season-in-500k", Call("table", WIDE_CLUBS, division=TOP), cold=True),
    Case(
        "priors/10-seasons",
        Call("priors", "league.csv", cutoff="2025-08-01", squads="squads.csv", out="out/p.toml"),
        cold=True,
    ),
    *SPORT_CASES,
    # Publishing
    Case(
        "publish/asian-cup",
        Call("publish", "asian-cup-2027", out="out/site"),
        Aim(IMPORT, 8, "warm"),
    ),
    Case(
        "publish/season",
        Call("publish", "league-half.csv", out="out/site"),
        Aim(IMPORT, 7, "cold"),
        cold=True,
        python=False,
    ),
    Case("publish/biathlon", Call("publish", "biathlon-worlds-2027", out="out/site")),
    Case(
        "publish/cup-256-teams",
        Call("publish", "cup-256.toml", out="out/site"),
        Aim(IMPORT, 20, "cold"),
        megabytes=600,
        after=add(USUAL),
        cold=True,
        python=False,
    ),
    # Matches and ratings
    Case("match/500", Call("match", HOME, AWAY, results=SMALL)),
    Case("match/50k", Call("match", HOME, AWAY, results=USUAL, explain=True)),
    Case("match/500k", Call("match", HOME, AWAY, results=LONG)),
    Case("ratings/3000-teams", Call("ratings", results=WIDE), python=False, megabytes=2000),
    Case(
        "ratings/3000-clubs-500k",
        Call("ratings", results=WIDE_CLUBS),
        Aim(IMPORT, 20, "cold"),
        python=False,
        megabytes=2000,
    ),
    Case(
        "fit/150-leagues",
        fit("dynamic", WIDE_CLUBS, "clubs"),
        Aim(call("A tenth as many", fit("dynamic", "clubs-15-leagues.csv", "clubs")), 15),
    ),
    Case(
        "ratings/50000-teams-refused",
        Call("ratings", results="nations-50000-teams.csv"),
        python=False,
        cold=True,
        refused=True,
    ),
    Case("snapshot/50k", Call("snapshot", USUAL, pool="mine", out="out/mine.npz"), cold=True),
    Case("price/10k", Call("price", "fixtures.csv", results=USUAL)),
    Case("price/100k", Call("price", "fixtures-100k.csv", results=USUAL)),
    Case("fit/dynamic", fit("dynamic"), Aim(ONE_FIT, 1 / 5)),
    Case("fit/elo", fit("elo"), Aim(ONE_FIT)),
    Case("fit/dixon-coles", fit("dixon-coles"), Aim(ONE_FIT, 1 / 10)),
    Case("fit/hierarchical", fit("hierarchical"), Aim(ONE_FIT)),
    Case("fit/bayes", fit("bayes"), Aim(ONE_FIT, 1)),
    Case("fit/boosted", fit("boosted"), Aim(ONE_FIT)),
    Case("fit/gam", lambda: reml.fit(*splines()), Aim(MGCV, 1)),
    # The lab
    Case("backtest/500", Call("backtest", SMALL, start="2024-01-01"), cold=True),
    Case("backtest/50k", Call("backtest", USUAL, start="2018-01-01"), cold=True),
    Case("backtest/500k", Call("backtest", LONG, start="2018-01-01"), cold=True),
    Case(
        "backtest/three-countries",
        Call("backtest", CLUBS, start="2019-07-01"),
        Aim(WEEKLY_FITS, 1 / 5),
        megabytes=1000,
        cold=True,
    ),
    Case("backtest/refits", refits(), cold=True, python=False),
    Case("experiment/50k", Call("experiment", "trial-50k.toml"), cold=True),
    Case("tune/500", Call("tune", SMALL, out="out/mine.toml"), cold=True),
    Case("canaries/50k", Call("canaries", USUAL), cold=True),
    Case("check-model/50k", Call("check_model", "dynamic", USUAL), cold=True),
    # The store
    Case("add/score", Call("add", "Japan 2-1 Qatar", pool="men-international"), cold=True),
    Case("add/50k", add(USUAL), Aim(IMPORT, 3, "cold")),
    Case("add/500k", add(LONG), Aim(IMPORT, 10, "cold")),
    Case("add/races-40k", add("races-40k.csv")),
    Case("update/50k", Call("update", base_url="provider")),
    Case("stored/50k", Call("stored", pool="mine"), after=add(USUAL), cold=True),
    Case("stored/500k", Call("stored", pool="mine"), after=add(LONG), cold=True),
    Case("correct/50k", Call("correct", "fixed.csv", pool="mine"), after=add(USUAL), cold=True),
    Case("retract/50k", Call("retract", "17", pool="mine"), after=add(USUAL), cold=True),
    Case("alias/50k", Call("alias", "Reds", HOME, pool="mine"), after=add(USUAL), cold=True),
    # Races
    Case("race/20-starters", race(20, "races-600.csv")),
    Case("race/100-starters", race(100, "races-40k.csv")),
    Case("race/500-starters", race(500, "races-500k.csv"), megabytes=1000),
    Case("race/simulation", simulate_race, Aim(sort(100, 100_000), 0.15)),
    Case("backtest/races-40k", Call("backtest", "races-40k.csv", start="2024-07-01"), cold=True),
    Case("lineup/relay", Call("lineup", "Norway", event="Relay", sex="W", pool="biathlon")),
    # Last, since its workers stay up
    Case("backtest/refits-on-cluster", refits(scheduler="cluster"), python=False),
]
