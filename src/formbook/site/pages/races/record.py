"""The evidence of a competition of races: how its sports' past races were forecast."""

from formbook.site.charts import rivals, subjects
from formbook.site.edition import Edition
from formbook.site.figures import Json, day, percent
from formbook.site.pages.layout import Prose, Section
from formbook.site.race_facts import sport_title
from formbook.site.tables import Column, Table
from formbook.site.verdicts import NO_ODDS, REBUILT, Favourites, Gap, Record, against_in_each

_WHO = {"dynamic": "Our model", "gam": "Elo and recent points"}
_COLUMNS = [
    Column("sport", "Sport", "name"),
    Column("races", "Races", minor=True),
    Column("who", "Forecaster", "prose"),
    Column("brier", "Error", digits=4),
    Column("brier_win", "Win", digits=4, minor=True),
    Column("brier_podium", "Podium", digits=4, minor=True),
    Column("brier_top10", "Top 10", digits=4, minor=True),
]
_HOW = (
    "We went back and forecast each individual race again from earlier results alone, with "
    "settings chosen before the first of them. None of these forecasts was published at the time.",
    "The test knew who started each race. Until start lists are out, expect us to miss by more. "
    "It does not cover team events, medal tables or season titles.",
)
_ERROR = (
    "The error is the Brier score: 0 for a forecast that was certain and right, and 1 for one "
    "that was certain and wrong."
)


def record(edition: Edition) -> Record | None:
    tests = edition.race_tests
    favourites = Favourites.of(
        (band["count"], band["forecast"], band["observed"])
        for test in tests.values()
        for band in test["calibration"]
        if band["model"] == "dynamic"
    )
    if not favourites:
        return None
    gaps = [_gap(pool, test) for pool, test in tests.items()]
    said = [
        "When we made an athlete more likely than not to win, or to finish in the top 3, 5, 10 or "
        f"30, we gave it {percent(favourites.said)} on average, and it happened "
        f"{favourites.won:.0%} of the time.",
        against_in_each("forecasts from Elo ratings and recent points", gaps),
        NO_ODDS.format("races"),
    ]
    first, last = min(t["from"] for t in tests.values()), max(t["to"] for t in tests.values())
    races = sum(test["races"] for test in tests.values())
    facts = [f"Tested on {races:,} races, {day(first)} to {day(last)}", REBUILT]
    picture, *others = (subjects.race_calibration(pool, test) for pool, test in tests.items())
    named = {
        f"Elo, {gap.sample.removesuffix(' skiing')}" if others else _WHO["gam"]: gap for gap in gaps
    }
    shown = [
        Section("How we compare", [rivals.errors(named, "races"), Prose(_HOW)], layout="pair"),
        Section("The other sports", others, layout="pair"),
    ]
    rows = [
        row | {"sport": sport_title(pool), "races": test["races"], "who": _WHO[row["model"]]}
        for pool, test in tests.items()
        for row in test["summary"]
    ]
    table = Table("race-record", "The test in full", _COLUMNS, rows)
    folded = [Section("The test in full", [table], _ERROR, folded=True)]
    return Record(favourites, said, facts, picture, shown, folded)


def _gap(pool: str, test: Json) -> Gap:
    errors = {row["model"]: row["brier"] for row in test["summary"]}
    gap = next(row for row in test["comparisons"] if row["model"] == "gam")
    sport = sport_title(pool).lower().replace("nordic", "Nordic")
    return Gap(sport, errors["dynamic"], errors["gam"], gap["low"], gap["high"])
