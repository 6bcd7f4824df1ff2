"""A league season's front page."""

from formbook.competitions.places import ordinal
from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, words
from formbook.site.pages import shared
from formbook.site.pages.layout import Block, Page, Section
from formbook.site.tables import Column, Table


def overview(edition: Edition) -> Page:
    season = edition.forecast
    zones = [zone["zone"] for zone in season["zones"]]
    beside: list[Block] = [shared.next_matches(edition, 6), _adjustments(edition)]
    state = "Projected" if season["remaining"] else "Final"
    return Page(
        "index.html",
        edition.title,
        _headline(edition),
        [
            Section(f"{state} table", [projected(edition), *beside], layout="aside"),
            Section("Every place", [subjects.positions(season)]),
            Section("Points", [subjects.points(season), _zones(season)], layout="pair"),
            shared.over_time(edition, list(dict.fromkeys(zones[:1] + zones[-1:]))),
            shared.movers(edition),
        ],
        tab="Forecast",
    )


def events(edition: Edition) -> list[Column]:
    zones = edition.forecast["zones"]
    columns = [
        Column(
            f"p_{zone['zone']}",
            words(zone["zone"]),
            "chance",
            short=_places(zone),
            minor=0 < k < len(zones) - 1,
            tone="risk" if zone["goal"] == "avoid" else "",
        )
        for k, zone in enumerate(zones)
    ]
    if prize := edition.forecast["play_off"]:
        columns.append(Column(f"p_{prize}_by_play_off", "Win play-off", "chance", minor=True))
    return columns


def projected(edition: Edition) -> Table:
    columns = [Column("played", "P", minor=True), Column("points", "Pts")]
    if edition.forecast["remaining"]:
        columns += [shared.EXPECTED, Column("range", "80% range", "span", minor=True)]
    named = ((words(zone["zone"]), _places(zone)) for zone in edition.forecast["zones"])
    zones = [f"{name} is {places}." for name, places in named if name.lower() != places]
    notes = [
        "Zones are places in the table." * bool(zones),
        *zones,
        "Points are halved at the split, and projections allow for that." * edition.halved,
    ]
    title = "The table, with each club's chance of each zone"
    return shared.chances(edition, title, [*columns, *events(edition)], notes)


def _headline(edition: Edition) -> str:
    top = {team["team"]: team["p_position"][0] for team in edition.teams}
    leader, season = max(top, key=top.__getitem__), edition.forecast
    if top[leader] == 1 and not season["remaining"]:
        return f"{leader} finished top."
    if any(edition.sure_of(f"p_{zone['zone']}") for zone in season["zones"] if zone["last"] == 1):
        return f"{leader} are certain to finish top."
    return shared.race(top, "likeliest to finish top")


def _places(zone: Json) -> str:
    first, last = zone["first"], zone["last"]
    return (
        ordinal(last) if first == last else f"top {last}" if first == 1 else f"{first}{DASH}{last}"
    )


def _zones(season: Json) -> Table | None:
    rows = [
        zone
        | {
            "aim": words("avoid_" * (zone["goal"] == "avoid") + zone["zone"]),
            "places": _places(zone),
        }
        for zone in season["zones"]
    ]
    columns = [
        Column("aim", "Aim", "name"),
        Column("places", "Places", "text", minor=True),
        Column("points_for_50", "Even chance"),
        Column("points_for_90", "90% chance"),
    ]
    note = "The final total that is enough in half of the simulated seasons, and in 9 of 10."
    table = Table("zones", "Points likely needed", columns, rows, note, captioned=True)
    return table if season["remaining"] else None


def _adjustments(edition: Edition) -> Table:
    columns = [
        shared.TEAM,
        Column("points", "Points", "signed"),
        Column("date", "Announced", "date", minor=True),
        Column("note", "Note", "prose"),
    ]
    rows = edition.forecast["adjustments"]
    return Table("point-adjustments", "Points added or deducted", columns, rows, captioned=True)
