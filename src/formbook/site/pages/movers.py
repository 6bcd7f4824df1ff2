"""How the chances have changed, and which results did it."""

from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, day, in_words, points_moved
from formbook.site.match_cards import result_for, scoreline
from formbook.site.pages.layout import Section
from formbook.site.pages.shared import (
    REBUILT,
    TEAM,
    event_name,
    event_phrase,
    event_weight,
    possessive,
)
from formbook.site.tables import Column, Table

_SHOWN, _LEAST, _NEWS = 5, 0.005, 0.02
_FATES = {
    ("advance_groups", True): "are through",
    ("advance_groups", False): "are out",
    ("champion", False): "are out",
}
_COLUMNS = [
    TEAM._replace(under="after"),
    Column("p_from", "Then", "per cent"),
    Column("p_to", "Now", "per cent"),
    Column("change", "Change", "change", shown="moved"),
]


def moves(edition: Edition, event: str) -> list[Json]:
    """Those that show, the largest first, each with the matches that were its `causes`."""
    played = {f"{m['home']} {m['locked_score']} {m['away']}": m for m in edition.played}
    found = []
    for row in (edition.movers or {}).get("rows", ()):
        moved = points_moved(row["p_from"], row["p_to"])
        if row["event"] == event and moved and abs(row["change"]) >= _LEAST:
            causes = [played[each] for each in (row["because"] or "").split("; ") if each in played]
            after = ", ".join(scoreline(match, edition.names) for match in causes)
            found.append(row | {"moved": moved, "causes": causes, "after": after})
    return found


def news(edition: Edition) -> str:
    """The change that matters most, as a sentence. One with a clear cause is preferred."""
    if not (moved := edition.movers):
        return ""
    events = dict.fromkeys(row["event"] for row in moved["rows"])
    rows = [row for event in events for row in moves(edition, event) if abs(row["change"]) >= _NEWS]
    if not rows:
        return ""
    row = max(
        rows, key=lambda r: abs(r["change"]) * event_weight(r["event"]) * (1 + bool(r["after"]))
    )
    team, event, names = row["team"], row["event"], edition.names
    name, what = names(team), event_phrase(event)
    opening = f"Since {day(moved['since'], year=False)}"
    they, their = f" {name}", possessive(name)
    for match in row["causes"][:1]:
        opening = f"After {scoreline(match, names)}".replace(DASH, f"{DASH}\N{WORD JOINER}")
        if team in (match["home"], match["away"]):
            opening, they, their = f"{name} {result_for(team, match, names)}", " and", "and their"
    then, now = in_words(row["p_from"]), in_words(row["p_to"])
    if f"p_{event}" in edition.settled.get(team, ()):
        fate = "are sure of" if row["p_to"] else "have no chance left of"
        fate = _FATES.get((event, bool(row["p_to"])), f"{fate} {what}")
        chance = "chance" if what in fate else f"chance of {what}"
        return f"{opening},{they} {fate}. Their {chance} had been {then}."
    way = "risen" if row["change"] > 0 else "fallen"
    return f"{opening}, {their} chance of {what} has {way} from {then} to {now}."


def section(edition: Edition) -> Section:
    if not (moved := edition.movers):
        return Section("", [])
    tables = []
    for event in dict.fromkeys(row["event"] for row in moved["rows"]):
        rows = sorted(moves(edition, event)[:_SHOWN], key=lambda row: -row["moved"])
        proved = {t: ["p_to"] for t, keys in edition.settled.items() if f"p_{event}" in keys}
        title, links = event_name(event), edition.team_pages
        tables.append(
            Table(f"movers-{event}", title, _COLUMNS, rows, "", links, proved, captioned=True)
        )
    lede = (
        f"The biggest moves since the morning of {day(moved['since'], year=False)}, in percentage "
        f"points, with the results behind them. That forecast was {REBUILT}."
    )
    return Section("What changed", tables, lede, "grid" if len(tables) == 3 else "pair")
