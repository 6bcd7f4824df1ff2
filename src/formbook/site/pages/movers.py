"""How the chances have changed, and which results did it."""

from formbook.site.cards import scoreline
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, day, in_words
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
_FATES = {("advance_groups", True): "are through", ("advance_groups", False): "are out"}
_COLUMNS = [
    TEAM._replace(under="after"),
    Column("p_from", "Then", "per cent"),
    Column("p_to", "Now", "per cent"),
    Column("change", "Change", "change"),
]


def moves(edition: Edition, event: str) -> list[Json]:
    """The largest first, each with the results that it came `after`, and the chief `cause`."""
    rows = [row for row in (edition.movers or {}).get("rows", ()) if row["event"] == event]
    rows = [row for row in rows if abs(row["change"]) >= _LEAST]
    printed = {
        f"{match['home']} {match['locked_score']} {match['away']}": scoreline(match, edition.names)
        for match in edition.played
    }
    causes = ((row.get("because") or "").split("; ") for row in rows)
    return [
        row | {"after": ", ".join(named), "cause": next(iter(named), "")}
        for row, own in zip(rows, causes, strict=True)
        for named in [[printed[each] for each in own if each in printed]]
    ]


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
    name, what = edition.names(row["team"]), event_phrase(row["event"])
    then, now = in_words(row["p_from"]), in_words(row["p_to"])
    cause = row["cause"].replace(DASH, f"{DASH}\N{WORD JOINER}")  # a score stays on one line
    after = f"After {cause}" if cause else f"Since {day(moved['since'], year=False)}"
    if f"p_{row['event']}" in edition.settled.get(row["team"], ()):
        fate = "are sure of" if row["p_to"] else "have no chance left of"
        fate = _FATES.get((row["event"], bool(row["p_to"])), f"{fate} {what}")
        return f"{after}, {name} {fate}. Their chance had been {then}."
    way = "risen" if row["change"] > 0 else "fallen"
    return f"{after}, {possessive(name)} chance of {what} has {way} from {then} to {now}."


def section(edition: Edition) -> Section:
    if not (moved := edition.movers):
        return Section("", [])
    tables = []
    for event in dict.fromkeys(row["event"] for row in moved["rows"]):
        rows = sorted(moves(edition, event)[:_SHOWN], key=lambda row: -row["change"])
        proved = {t: ["p_to"] for t, keys in edition.settled.items() if f"p_{event}" in keys}
        title, links = event_name(event), edition.team_pages
        tables.append(
            Table(f"movers-{event}", title, _COLUMNS, rows, "", links, proved, captioned=True)
        )
    lede = (
        f"The biggest moves since {day(moved['since'])}, in percentage points, with the results "
        f"behind them. That morning's forecast was {REBUILT}."
    )
    return Section("What changed", tables, lede, "grid" if len(tables) % 2 else "pair")
