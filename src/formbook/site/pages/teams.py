"""Each team's page: its rating over time, and the road ahead."""

from collections.abc import Sequence

from formbook.competitions.places import ordinal
from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, counted, group_title, percent, verdict
from formbook.site.pages.layout import Block, Entry, Matches, Page, Section, Tiles
from formbook.site.tables import Column, Table


def pages(edition: Edition, events: Sequence[Column]) -> list[Page]:
    ratings: dict[str, list[Json]] = {}
    for row in edition.ratings:
        ratings.setdefault(row["team"], []).append(row)
    return [_page(edition, team, events, ratings.get(team["team"], [])) for team in edition.teams]


def _page(edition: Edition, team: Json, events: Sequence[Column], ratings: list[Json]) -> Page:
    name = team["team"]
    slug, proved = edition.team_slugs[name], edition.settled.get(name, ())
    tiles = [
        (c.title, ("Yes" if team[c.key] else "No") if c.key in proved else percent(team[c.key]))
        for c in events
    ]
    road: Block | None
    if edition.is_league:
        road = subjects.places(team, slug) if edition.forecast["remaining"] else None
        record = (
            f"{counted(team['points'], 'point')} from {counted(team['played'], 'match', 'matches')}"
        )
        lede = (
            f"{ordinal(team['position'])}, with {edition.sport.worded(record)}."
            if team["played"]
            else "Yet to play."
        )
        if road:
            span = f"{team['points_low']}{DASH}{team['points_high']} in 8 seasons of 10"
            lede += f" On course for {team['expected_points']:.0f} points ({span})."
            lede += " Points are halved at the split." * edition.halved
    else:
        road, lede = _road(edition, team, slug), group_title(team["group"] or "")
    coming, played = (
        [match for match in matches if name in (match["home"], match["away"])]
        for matches in (edition.coming, edition.played)
    )
    sections = [
        Section("Chances", [Tiles(tiles)]),
        Section(
            "Strength and the road ahead",
            [subjects.rating(ratings, slug, edition.sport), road],
            layout="pair",
        ),
        Section("What they need", [_needs(edition, name, slug)]),
        Section(edition.sport.worded("Matches to come"), [Matches(coming)]),
        Section("Results", [Matches(played[::-1])]),
    ]
    printed, flag = edition.names(name), edition.names.flag(name)
    entries = [Entry(printed, "Team", flag=flag, also=name * (name != printed))]
    return Page(edition.team_pages[name], printed, lede, sections, flag=flag, entries=entries)


def _road(edition: Edition, team: Json, slug: str) -> Table:
    rows, proved = [], {}
    for key, title in edition.forecast["rounds"].items():
        met = [each for each in team["likeliest_opponents"] if each["round"] == key]
        shown = [f"{each['opponent']} {percent(each['p_if_reached'])}" for each in met]
        opponents = met[0]["opponent"] if len(met) == 1 else ", ".join(shown)
        p = team[f"p_reach_{key}"]
        rows.append({"round": title, "p": p, "opponents": opponents or "A bye" * (p > 0)})
        proved[title] = ["p"] * (f"p_reach_{key}" in edition.settled.get(team["team"], ()))
    columns = [
        Column("round", "Round", "name"),
        Column("p", "Chance", "chance"),
        Column("opponents", "Likeliest opponents there", "prose"),
    ]
    return Table(f"roads/{slug}", "Round by round", columns, rows, settled=proved, captioned=True)


def _needs(edition: Edition, name: str, slug: str) -> Table:
    rows = [
        row | {"verdict": verdict(row)} | ({} if row["depends_on"] else {"p_advance": None})
        for row in edition.forecast.get("needs", ())
        if row["team"] == name
    ]
    columns = [
        Column("own", "Their match", "text"),
        Column("other", "Elsewhere", "prose"),
        Column("verdict", "Then they are", "prose"),
        Column("p_advance", "Through", "chance"),
    ]
    return Table(f"needs/{slug}", "What they need in the last round", columns, rows)
