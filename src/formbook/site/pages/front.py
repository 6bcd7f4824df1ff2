"""The front page of a competition of matches. It has the sections that its stages give."""

from collections.abc import Sequence
from dataclasses import replace

from formbook.site.charts import subjects
from formbook.site.charts.svg import Chart
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, words
from formbook.site.pages import headline, market, movers, stakes, standings
from formbook.site.pages.layout import Entry, Matches, Onward, Page, Rounds, Section
from formbook.site.pages.shared import (
    EXPECTED,
    REBUILT,
    TEAM,
    tallied,
    tallied_columns,
    zone_places,
)
from formbook.site.tables import Column, Table

_RESULTS, _LAST_ROUNDS = 6, 4
# Past these, a part has a page of its own.
_MOST_TEAMS, _MOST_PLACES, _MOST_TIES, _MOST_GROUPS = 48, 20, 16, 16
_STANDING = [
    Column("position", "Now", minor=True),
    Column("played", "P", minor=True),
    Column("points", "Pts"),
]
_FIXED = "Solid boxes are ties that are fixed, with each side's chance of winning the tie."
_PROJECTED = (
    "one likely way for it to go, with each team's chance of reaching that round by any route."
)
_DRAWN = "Where the result of a draw is not known, one possibility is shown."


def pages(edition: Edition) -> list[Page]:
    """The front page, and then one for each part that is too long for it."""
    forecast = edition.forecast | {"team_predictions": [*map(edition.names.within, edition.teams)]}
    (chances, all_teams), (bracket, all_rounds) = _all_chances(edition), _bracket(edition)
    places, all_places = _places(edition, forecast)
    tables, all_groups = _tables(edition)
    in_knockouts = all(match["knockout"] for match in edition.coming)
    leads = not (in_knockouts or edition.teams[0].get("group"))  # a league phase in play
    race = "How the chances have moved" if edition.is_league else "The race for the title"
    favourites = None if edition.is_league else subjects.favourites(forecast)
    sections = [
        stakes.section(edition),
        *[bracket] * in_knockouts,
        *[tables] * leads,
        chances,
        movers.section(edition),
        market.section(edition),
        *[tables] * (not leads),
        *[bracket] * (not in_knockouts),
        *places,
        Section(race, [*_trends(edition), favourites], layout="pair"),
        _latest(edition),
    ]
    leading, lede, picture = headline.lead(edition)
    front = Page(
        "index.html",
        edition.title,
        lede,
        sections,
        tab="Forecast",
        headline=leading,
        facts=headline.facts(edition),
        picture=picture,
        preview=favourites or (_points(edition, forecast) if _has_points(forecast) else None),
    )
    return [front, *filter(None, (all_teams, all_groups, all_rounds, all_places))]


def events(edition: Edition) -> list[Column]:
    """The prizes, and then the chances on the road to the title."""
    forecast = edition.forecast
    zones = {zone["zone"]: zone for zone in forecast["zones"]}
    columns = [
        Column(
            f"p_{name}",
            words(name),
            "chance",
            short=zone_places(zone),
            minor=0 < k < len(zones) - 1 or not edition.is_league,
            tone="risk" if zone["goal"] == "avoid" else "",
        )
        for k, (name, zone) in enumerate(zones.items())
    ]
    for prize in forecast["prizes"]:
        if prize.endswith("_by_play_off"):
            columns.append(Column(f"p_{prize}", "Win play-off", "chance", minor=True))
        elif prize not in (*zones, "champion"):
            columns.append(Column(f"p_{prize}", words(prize), "chance"))
    return columns if edition.is_league else [*columns, *_road(edition)]


def _road(edition: Edition) -> list[Column]:
    """A round that everyone is in is left out."""
    first, rounds = edition.teams[0], list(edition.forecast["rounds"].items())
    grouped, titled = "p_finish_1st_group" in first, first["p_champion"] is not None
    columns = [Column("p_finish_1st_group", "Win group", "chance", minor=bool(rounds))]
    columns *= grouped and (bool(rounds) or not titled)  # else it is the title
    keys = [f"p_reach_{key}" for key, _ in rounds]
    undecided = [k for k in keys if any(k not in proved for proved in edition.settled.values())]
    for key, name in rounds if grouped or "p_position" in first else rounds[1:]:
        column, short = f"p_reach_{key}", key.upper() if len(key) <= 4 else name
        minor = column not in undecided[:1] + keys[-2:]
        columns.append(Column(column, name, "chance", short=short, minor=minor))
    return columns + [Column("p_champion", "Title", "chance", tone="lead")] * titled


def _apart(path: str, title: str, *sections: Section) -> Page:
    return Page(path, title, "", sections, entries=[Entry(title, "Page")])


def _link(page: Page) -> Onward:
    return Onward([(page.path, page.title)])


def _all_chances(edition: Edition) -> tuple[Section, Page | None]:
    table, title = _chances(edition), "Every team's chances"
    if edition.is_league:
        title = "The projected table" if edition.forecast["remaining"] else "Final table"
    lede = "" if edition.is_league or not edition.forecast["rounds"] else f"{table.title}."
    if not edition.is_league and edition.sure_of("p_champion"):
        title, lede = "How far each team got", ""
    whole = Section(title, [table, _adjustments(edition)], lede)
    if len(table.rows) <= _MOST_TEAMS:
        return whole, None
    page = _apart("teams.html", f"All {len(table.rows)} teams", whole)
    leaders = replace(table, rows=table.rows[: _MOST_TEAMS // 2], csv=False)
    blocks = leaders, _link(page)
    return Section("The leading teams", blocks, lede), page


def _chances(edition: Edition) -> Table:
    """The main table, with a row for each team."""
    forecast, title = edition.forecast, "The chance of reaching each round, and of winning it all"
    columns = [Column("group", "Group", "text", minor=True)] * bool(edition.teams[0].get("group"))
    if edition.is_league:
        title = edition.sport.worded("The table, with each club's chance of each zone")
        projected = [EXPECTED, Column("range", "Likely range", "span", minor=True)]
        columns += tallied_columns(edition, _STANDING + projected * bool(forecast["remaining"]))
    named = ((words(zone["zone"]), zone_places(zone)) for zone in forecast["zones"])
    zones = [f"{name}: {places}" for name, places in named if name.lower() != places]
    notes = [
        f"{'; '.join(zones)}." * bool(zones),
        "Eight seasons in ten end in the likely range." * any(c.key == "range" for c in columns),
        "Points are halved at the split, and projections allow for that." * edition.halved,
        "A tick is certain, and a dash impossible." * any(edition.settled.values()),
    ]
    rows = [
        t | {"range": f"{t.get('points_low')}{DASH}{t.get('points_high')}"} for t in edition.teams
    ]
    columns, note = [TEAM, *columns, *events(edition)], " ".join(filter(None, notes))
    links, settled = edition.team_pages, edition.settled
    out = {
        t["team"]: "out" for t in rows if t["eliminated"] and edition.coming and forecast["rounds"]
    }
    return Table("chances", title, columns, rows, note, links, settled, sortable=True, marks=out)


def _tables(edition: Edition) -> tuple[Section, Page | None]:
    if edition.is_league:
        return Section("", []), None
    over = not edition.forecast["remaining"]
    if phase := standings.league_phase(edition):
        return Section("The table", [phase], folded=over), None
    groups = standings.groups(edition)
    lede = "" if over else "Each team's chance of its place in the group, and of going through."
    whole = Section("The groups", [*groups.values(), standings.thirds(edition)], lede, "grid")
    if len(groups) <= _MOST_GROUPS:
        return replace(whole, folded=over and bool(edition.bracket)), None
    page = _apart("groups.html", f"All {len(groups)} groups", whole)
    return Section(whole.title, [_link(page)]), page


def _bracket(edition: Edition) -> tuple[Section, Page | None]:
    """The front page leaves out rounds that are very large, and early ones that are over."""
    rounds = edition.bracket
    late = [each for each in rounds if len(each["ties"]) <= _MOST_TIES]
    while len(late) > _LAST_ROUNDS and all(tie["decided"] for tie in late[0]["ties"]):
        del late[0]
    if len(late) == len(rounds):
        return Section("The bracket", [Rounds(late)], _key_to(late)), None
    every = Section("Every round", [Rounds(rounds)], _key_to(rounds))
    page = _apart("bracket.html", "The whole bracket", every)
    return Section("The bracket", [Rounds(late), _link(page)], _key_to(late)), page


def _key_to(rounds: Sequence[Json]) -> str:
    fixed = {tie["fixed"] for each in rounds for tie in each["ties"] if not tie["decided"]}
    if False not in fixed:
        return "Percentages are each side's chance of winning the tie." * bool(fixed)
    solid = any(tie["fixed"] for each in rounds for tie in each["ties"])
    said = f"{_FIXED} Dashed boxes are {_PROJECTED}" if solid else f"This is {_PROJECTED}"
    return said + f" {_DRAWN}" * any(each["drawn"] for each in rounds)


def _has_points(forecast: Json) -> bool:
    """Whether a table with zones is still open."""
    tabled = all(team.get("points") is not None for team in forecast["team_predictions"])
    return bool((forecast["zones"] or forecast["season"]) and forecast["remaining"] and tabled)


def _places(edition: Edition, forecast: Json) -> tuple[list[Section], Page | None]:
    if not _has_points(forecast):
        return [], None
    ranked = sorted(forecast["team_predictions"], key=lambda team: team["expected_position"])
    forecast = forecast if edition.is_league else forecast | {"team_predictions": ranked}
    sections = [
        Section("Where they will finish", [subjects.positions(forecast)]),
        Section(
            tallied(edition, "The points it will take"),
            [_points(edition, forecast), _zones(edition)],
            layout="pair",
        ),
    ]
    if len(ranked) <= _MOST_PLACES:
        return sections, None
    title = tallied(edition, "Every final place, and the points it will take")
    page = _apart("places.html", title, *sections)
    return [Section("Where they will finish", [_link(page)])], page


def _points(edition: Edition, forecast: Json) -> Chart | None:
    return subjects.points(forecast, tallied(edition, "points"))


def _trends(edition: Edition) -> list[Chart | None]:
    zones = [zone["zone"] for zone in edition.forecast["zones"]]
    ends = dict.fromkeys(zones[:1] + zones[-1:] if edition.is_league else ["champion"])
    rows = [edition.names.within(row) for row in edition.trend if row["event"] in ends]
    return [subjects.trend(rows, event, edition.title) for event in ends]


def _latest(edition: Edition) -> Section:
    rows = edition.played[::-1][:_RESULTS]
    return Section("Latest results", [Matches(rows)], f"The chances beside them were {REBUILT}.")


def _zones(edition: Edition) -> Table:
    rows = [
        zone
        | {
            "aim": words("avoid_" * (zone["goal"] == "avoid") + zone["zone"]),
            "places": f"top {zone['first'] - 1}" if zone["goal"] == "avoid" else zone_places(zone),
        }
        for zone in edition.forecast["zones"]
    ]
    columns = [
        Column("aim", "Aim", "name"),
        Column("places", "Places", "text", minor=True),
        Column("points_for_50", "For an even chance", short="Even"),
        Column("points_for_90", "For a 90% chance", short="90%"),
    ]
    note = "The final totals that are enough in half of our simulations, and in nine out of ten."
    title = tallied(edition, "Points likely needed")
    return Table("zones", title, columns, rows, note, captioned=True)


def _adjustments(edition: Edition) -> Table:
    columns = [
        TEAM,
        Column("points", "Points", "signed"),
        Column("date", "Announced", "date", minor=True),
        Column("note", "Note", "prose"),
    ]
    rows = edition.forecast["adjustments"]
    return Table("point-adjustments", "Points added or deducted", columns, rows, captioned=True)
