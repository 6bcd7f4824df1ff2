"""A played match's chances minute by minute, as a section of its page."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import Json, percent
from formbook.site.pages.layout import Section

_SIDES = ("home", "away")


def section(edition: Edition, match: Json) -> Section:
    if not (rows := edition.timelines.get(match["row"])):
        return Section("", [])
    match = edition.names.within(match)
    title = f"{match['home']} v {match['away']}, minute by minute"
    chart = subjects.chances_by_minute(match | {"timeline": rows, "title": title})
    known = (
        "goals and red cards" if _has_cards(edition) else "goals alone: red cards are not counted"
    )
    note = f"{chart.note} Rebuilt afterwards from the {known}."
    chart = replace(chart, name=f"{match['slug']}-minutes", note=note)
    return Section("How the match swung", [chart], _turning_point(match, rows))


def _has_cards(edition: Edition) -> bool:
    return any(rows[-1][f"{side}_red"] for rows in edition.timelines.values() for side in _SIDES)


def _turning_point(match: Json, rows: Sequence[Json]) -> str:
    """The goal that did most for its side's chance of winning."""
    goals = [
        (before[f"p_{side}"], after[f"p_{side}"], match[side], after["minute"])
        for before, after in pairwise(rows)
        for side in _SIDES
        if after[f"{side}_score"] > before[f"{side}_score"] and before["minute"] != "FT"
    ]
    if not goals:
        return ""
    was, became, team, minute = max(goals, key=lambda goal: goal[1] - goal[0])
    return (
        f"The goal for {team} in minute {minute} took their chance of winning "
        f"from {percent(was)} to {percent(became)}."
    )
