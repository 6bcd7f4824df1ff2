"""The speed cases of what ships: every competition that is not over, and the small commands."""

from datetime import date

from case import Aim, Call, Case
from yardsticks import IMPORT

import formbook as fb

SEASON_BEGAN = date(2026, 7, 20)
NEED_A_DRAW = {"womens-world-cup-2027", "europa-league-2026-27", "conference-league-2026-27"}


def forecast(entry):
    """A winter's standings need its results, unless they are forecast from its opening day."""
    options = {"as_of": str(entry["start"])} if "-world-cup-2026-27" in entry["name"] else {}
    call = Call("forecast", entry["name"], **options)
    return Case(f"shipped/{entry['name']}", call, Aim(IMPORT, 2, "warm"))


def small(name, call):
    return Case(name, call, Aim(IMPORT, 1, "warm"))


def first_run(name):
    call, aim = Call("forecast", name), Aim(IMPORT, 6, "cold")
    return Case(f"first-run/{name}", call, aim, cold=True, python=False, compiles=True)


def is_current(entry):
    return entry["start"] > SEASON_BEGAN and entry["name"] not in NEED_A_DRAW


SHIPPED_CASES = [
    small("list", Call("list")),
    small("match/shipped", Call("match", "Japan", "Iran")),
    small("match/europe", Call("match", "Arsenal", "Celtic", pool="europe")),
    small("ratings/shipped", Call("ratings")),
    small("ratings/europe", Call("ratings", pool="europe")),
    small("table/euro-2024", Call("table", "euro-2024")),
    small("table/premier-league", Call("table", "premier-league-2026-27")),
    small("price/shipped", Call("price", "friendlies.csv")),
    *map(forecast, filter(is_current, fb.list().competitions.to_dicts())),
    *map(first_run, ("asian-cup-2027", "premier-league-2026-27", "biathlon-worlds-2027")),
]
