"""Sections and columns that tournaments and leagues both have."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import DASH, day, listed, percent, words
from formbook.site.pages.layout import Matches, Section
from formbook.site.tables import Column, Table

TEAM = Column("team", "Team", "name")
EXPECTED = Column("expected_points", "Projected points", short="Proj.")

_EVENTS = {
    "champion": "Title",
    "advance_groups": "Going through",
    "finish_1st_group": "Winning the group",
}
_MOVERS = 5
_LEAST_MOVE = 0.005


def event_name(event: str) -> str:
    return _EVENTS.get(event) or words(event)


def race(chances: Mapping[str, float], leading: str) -> str:
    """Who leads and who is next. Teams on the same figure are named together."""
    ranked = sorted(chances, key=lambda team: -chances[team])
    levels = groupby(ranked, lambda team: percent(chances[team]))
    return " ".join(
        f"{listed(teams := list(level))} are {what}, on {figure}{' each' * (len(teams) > 1)}."
        for what, (figure, level) in zip((leading, "next"), levels, strict=False)
        if not figure.startswith("<")
    )


def chances(
    edition: Edition, title: str, columns: list[Column], notes: Sequence[str] = ()
) -> Table:
    """The main table, with a row for each team."""
    ticks = "A tick or a dash marks what is certain." * any(edition.settled.values())
    rows = [
        t | {"range": f"{t.get('points_low')}{DASH}{t.get('points_high')}"} for t in edition.teams
    ]
    note, links = " ".join(filter(None, [*notes, ticks])), edition.team_pages
    return Table(
        "chances", title, [TEAM, *columns], rows, note, links, edition.settled, sortable=True
    )


def next_matches(edition: Edition, count: int) -> Matches:
    if coming := edition.coming:
        return Matches(coming[:count], "Next matches")
    return Matches(edition.played[-count:][::-1], "Latest results")


def over_time(edition: Edition, events: list[str]) -> Section:
    charts = [subjects.trend(edition.trend, event, edition.title) for event in events]
    return Section("Over time", charts, layout="pair")


def movers(edition: Edition) -> Section:
    if not (moved := edition.movers):
        return Section("Movers", [])
    columns = [
        TEAM,
        Column("p_from", "Then", "per cent"),
        Column("p_to", "Now", "per cent"),
        Column("change", "Change", "change", 1),
    ]
    tables = []
    for event in dict.fromkeys(row["event"] for row in moved["rows"]):
        rows = [r for r in moved["rows"] if r["event"] == event and abs(r["change"]) >= _LEAST_MOVE]
        rows = sorted(rows[:_MOVERS], key=lambda row: -row["change"])
        proved = {t: ["p_to"] for t, keys in edition.settled.items() if f"p_{event}" in keys}
        title, links = event_name(event), edition.team_pages
        tables.append(
            Table(f"movers-{event}", title, columns, rows, "", links, proved, captioned=True)
        )
    lede = f"The largest changes since the morning of {day(moved['since'])}, in percentage points."
    return Section("Movers", tables, lede, "grid")
