"""Each athlete's page. There are hundreds, so none has a chart or a file of its own."""

from collections.abc import Sequence
from dataclasses import replace

from formbook.competitions.places import ordinal
from formbook.data.nations import nation_name
from formbook.site.figures import DASH, Json, a_chance, counted, day, percent
from formbook.site.names import flag_of
from formbook.site.pages import ratings
from formbook.site.pages.layout import Entry, Onward, Page, Section, Tiles
from formbook.site.pages.races import parts
from formbook.site.pages.races.programme import Athlete, Programme
from formbook.site.pool_ratings import RatingList
from formbook.site.tables import Column, Table

_DAY = parts.DATE._replace(minor=False)
_RACE = Column("discipline", "Race", "name")
_VENUE = Column("venue", "Venue", "text", minor=True)
_NEXT = 8
_PARTIAL = "From the results that we have, which may not be all."
_IN_A_TEAM = "In a team event, the chances are the team's, and the place in it is our guess."


def pages(programme: Programme, lists: Sequence[RatingList]) -> list[Page]:
    rated: dict[str, list[Json]] = {}
    for each in lists:
        for row in each.rows:
            rank = f"{ordinal(row['rank'])} of {len(each.rows):,}"
            rated.setdefault(row["name"], []).append(row | {"list": each.discipline, "of": rank})
    return [_page(programme, name, rated.get(name, [])) for name in programme.athletes]


def _page(programme: Programme, name: str, rated: Sequence[Json]) -> Page:
    athlete, links, racing = programme.athletes[name], programme.links, programme.racing
    # That a team starts says nothing of whether this athlete does.
    coming = [row | {"p_start": None} if "team" in row else row for row in programme.to_come(name)]
    held = [row for row in athlete.entries[::-1] if row["held"]]
    note = parts.MAY_NOT_START + f" {_IN_A_TEAM}" * any("team" in row for row in coming)
    where = [_VENUE] if programme.repeats else [parts.DATE]
    chances = [parts.EVENT, *where, *parts.chances(programme, coming)]
    titles = [Column("title", "Standings", "name"), Column("position", "Now")]
    titles += [c for c in parts.STANDINGS if any(r[c.key] is not None for r in athlete.standings)]
    proved = parts.decided(athlete.standings, "title")
    ranks = [Column("list", "Discipline", "name"), Column("of", "Rank", "span")]
    ranks += ratings.columns(rated)
    elsewhere = [_RACE, _DAY, _VENUE, parts.PLACE]

    def table(name: str, title: str, columns: Sequence[Column], rows: Sequence[Json]) -> Table:
        return Table(name, title, columns, rows, "", links, proved, csv=False)

    events = table("events", "Event by event", chances, coming[:_NEXT])
    form = [
        table("results", "Results so far", [parts.EVENT, *where, parts.PLACE], held),
        replace(table("ratings", "Ratings", ranks, rated), note=ratings.OF_ATHLETES),
        table("recent", "Recent results elsewhere", elsewhere, racing.results.get(name, ())),
        table("wins", "Earlier wins in our records", [_RACE, _DAY], racing.wins.get(name, ())),
    ]
    nation = nation_name(athlete.nation or "")
    sections = [
        Section("The season", [table("titles", "The season", titles, athlete.standings)]),
        Section("Event by event", [events], note),
        Section("Form", [replace(each, captioned=True) for each in form], _PARTIAL, "pair"),
        Section(
            "Later events", [table("later", "Later events", chances, coming[_NEXT:])], folded=True
        ),
        Section("Team-mates", [Onward([(links[nation], nation)] if nation else [])]),
    ]
    sports = [*dict.fromkeys(row["sport"] for row in athlete.entries if row["sport"])]
    facts, flag = [*filter(None, [nation]), *sports], flag_of(athlete.nation)
    return Page(
        programme.athlete_pages[name],
        name,
        " ".join(_said(programme, name, athlete)),
        sections,
        flag=flag,
        facts=facts,
        picture=_tiles(programme, athlete),
        entries=[Entry(name, "Athlete", " · ".join(facts), flag)],
    )


def _said(programme: Programme, name: str, athlete: Athlete) -> list[str]:
    said = [f"{name} is {parts.REPORTED} the chance of starting."] * (name in programme.unconfirmed)
    if athlete.standings:
        said.append(_in_standings(name, athlete.standings[0]))
    places = [row["place"] for row in athlete.entries if row["held"] and row["place"]]
    if (medals := parts.medals_won(places)) and programme.has_medals:
        said.append(f"{name} has won {medals}.")
    elif places and not athlete.standings:
        said.append(f"{name}'s best place here is {ordinal(min(places))}.")
    coming = programme.to_come(name)
    if coming and athlete.standings:
        said.append(f"Next comes {_chance(programme, coming[0])}.")
    elif coming:
        best = max(coming, key=_promise)
        mixed = "athlete" in best and any("team" in row for row in coming)
        what = f"best{' individual' * mixed} chance{' left' * bool(places)}"
        said.append(f"{name}'s {what} is {_chance(programme, best)}.")
    return said or [f"{name} has no place in the results that we have."]


def _promise(row: Json) -> tuple[bool, float, float]:
    """An athlete's own race comes before a team's, in which a place is not sure."""
    return "athlete" in row, row["p_podium"], row.get("p_top30") or 0


def _chance(programme: Programme, row: Json) -> str:
    team = f", if picked for {row['team']}" if "team" in row else ""
    return (
        f"the {row['event']} on {day(row['date'], year=False)}{team}: "
        f"{percent(row['p_win'])} to win, and {percent(row['p_podium'])} for a {programme.podium}"
    )


def _in_standings(name: str, row: Json) -> str:
    title, points = parts.the(row["title"]), counted(row["points"], "point")
    if row["needs"] == 0:
        return f"{name} has won {title}, with {points}."
    now = f"is {ordinal(row['position'])} in {title} with {points}, and " if row["position"] else ""
    it = "it" if now else title
    if not row["can_win"]:
        return f"{name} {now}cannot win {it}."
    said = f"{name} {now}has {a_chance(row['p_champion'])} of winning {it}."
    if needs := parts.needs(row):
        said += f" Another {counted(needs, 'point')} would make sure of it."
    if row["points_low"] < row["points_high"]:
        span = f"{row['points_low']:,}{DASH}{row['points_high']:,}"
        said += f" Eight seasons in ten end on {span} points."
    return said


def _tiles(programme: Programme, athlete: Athlete) -> Tiles | None:
    own = [row for row in athlete.entries if "athlete" in row]
    if all(row["held"] for row in own):
        return None
    figures = parts.expected(programme, own, "individual ")
    titles = [row for row in athlete.standings[:1] if not parts.is_decided(row)]
    return Tiles([*((row["title"], percent(row["p_champion"])) for row in titles), *figures])
