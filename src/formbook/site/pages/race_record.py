"""A championship's part of the evidence page: how its sports' past races were forecast."""

from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import day, words
from formbook.site.pages.layout import Section
from formbook.site.tables import Column, Table

_WHO = {"dynamic": "This model", "gam": "Elo and recent points"}
_COLUMNS = [
    Column("sport", "Sport", "name"),
    Column("races", "Races", minor=True),
    Column("who", "Forecaster", "prose"),
    Column("brier", "Brier score", digits=4),
    Column("brier_win", "Win", digits=4, minor=True),
    Column("brier_podium", "Podium", digits=4, minor=True),
    Column("brier_top10", "Top 10", digits=4, minor=True),
]


def sections(edition: Edition) -> list[Section]:
    if not (tests := edition.race_tests):
        return []
    rows = [
        row | {"sport": words(pool), "races": test["races"], "who": _WHO[row["model"]]}
        for pool, test in tests.items()
        for row in test["summary"]
    ]
    first, last = min(t["from"] for t in tests.values()), max(t["to"] for t in tests.values())
    lede = (
        f"Each individual race from {day(first)} to {day(last)} was forecast from its start list "
        "and earlier days alone, with settings chosen before that. The Brier score is a "
        "forecast's error: lower is better. Expect more of it while the field is not known."
    )
    charts = [subjects.race_calibration(pool, test) for pool, test in tests.items()]
    return [
        Section("Track record", [Table("race-record", "Track record", _COLUMNS, rows)], lede),
        Section("Calibration", charts, "On the dashed line, chances came true as given.", "pair"),
    ]
