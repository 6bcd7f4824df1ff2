"""Each team's page: what it needs, its chances, its matches and its rating over time."""

from collections.abc import Sequence

from formbook.competitions.places import ordinal
from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import Json, a_chance, counted, group_title, percent
from formbook.site.match_cards import result_for
from formbook.site.pages import needs, stakes, standings
from formbook.site.pages.layout import Block, Entry, Matches, Page, Section, Tiles
from formbook.site.pages.shared import INFERRED, REBUILT, event_phrase, tallied
from formbook.site.tables import NO, YES, Column, Table

_LIKELY = 0.9  # a round is then no longer the one to speak of
_REMOTE = 0.05  # the title is then not worth a word
_NEXT = 6  # matches in sight, of a long list


def pages(edition: Edition, events: Sequence[Column]) -> list[Page]:
    ratings: dict[str, list[Json]] = {}
    for row in edition.ratings:
        ratings.setdefault(row["team"], []).append(row)
    matches: dict[str, list[Json]] = {team["team"]: [] for team in edition.teams}
    for match in edition.matches:
        for side in ("home", "away"):
            matches[match[side]].append(match)
    groups = {} if edition.is_league else standings.groups(edition)
    thirds = standings.thirds(edition)
    return [
        _page(edition, team, events, matches[name], ratings.get(name, []), tables)
        for team in edition.teams
        for name, tables in [(team["team"], (groups.get(team.get("group") or ""), thirds))]
    ]


def _page(
    edition: Edition,
    team: Json,
    events: Sequence[Column],
    matches: list[Json],
    ratings: list[Json],
    tables: tuple[Table | None, Table | None],
) -> Page:
    """`tables` are its group, and the best of the rest."""
    name = team["team"]
    printed, flag, slug = edition.names(name), edition.names.flag(name), edition.team_slugs[name]
    coming = [match for match in matches if not match["locked_score"]]
    played = [match for match in reversed(matches) if match["locked_score"]]
    need = needs.in_group(edition, name)
    if coming and needs.is_through(edition, name):
        need = f"{need} {stakes.remark(edition, coming[0], name)}".strip()
    road: Block | None = None
    if not edition.is_league:
        is_over = "p_champion" in edition.settled.get(name, ())
        road = None if is_over else _road(edition, team, slug)
    elif edition.forecast["remaining"]:
        road = subjects.places(edition.names.within(team), slug)
    rating = subjects.rating(ratings, printed, slug, edition.sport)
    sections = [
        _group(edition, team, *tables),
        *_coming(edition, name, coming),
        Section("The road ahead" if road else "Strength", [road, rating], layout="pair"),
        Section("Results", [Matches(played)], f"The chances beside them were {REBUILT}."),
    ]
    return Page(
        edition.team_pages[name],
        printed,
        need or _outlook(edition, team, coming, played),
        sections,
        flag=flag,
        facts=_facts(edition, team),
        picture=_tiles(edition, team, events),
        entries=[Entry(printed, "Team", flag=flag, also=name * (name != printed))],
    )


def _tiles(edition: Edition, team: Json, events: Sequence[Column]) -> Tiles | None:
    proved = edition.settled.get(team["team"], ())
    figures = [
        (c.title, (YES if p else NO) if c.key in proved else percent(p))
        for c in events
        if (p := team[c.key]) is not None
    ]
    return Tiles(figures) if figures else None


def _facts(edition: Edition, team: Json) -> list[str]:
    group = group_title(team.get("group") or "")
    if not team.get("played"):
        return [group] * bool(group)
    games = edition.sport.worded(counted(team["played"], "match", "matches"))
    place = ordinal(team["position"]) + (f" in {group}" if group else " in the table")
    return [place, f"{tallied(edition, counted(team['points'], 'point'))} from {games}"]


def _outlook(edition: Edition, team: Json, coming: list[Json], played: list[Json]) -> str:
    name, said = edition.names(team["team"]), []
    if edition.is_league and edition.forecast["remaining"]:
        span = f"{team['points_low']} to {team['points_high']}"
        total = tallied(edition, f"{team['expected_points']:.0f} points")
        said.append(f"{name} are on course for {total}, with a likely range of {span}.")
        said.append("Points are halved at the split." * edition.halved)
    elif edition.is_league:
        said.append(f"{name} finished {ordinal(team['position'])}.")
    else:
        said.append(_standing(edition, team))
        if team["eliminated"] and (ending := _knocked_out(edition, team["team"], played)):
            return ending
    said.append(needs.in_table(edition, team))
    if coming and not said[-1] and not coming[0]["fixture_inferred"] and not coming[0]["knockout"]:
        rival = edition.names(coming[0]["away" if coming[0]["home"] == team["team"] else "home"])
        stake = stakes.remark(edition, coming[0], team["team"])
        said.append(stake and f"They play {rival} next. {stake}")
    return " ".join(filter(None, said))


def _knocked_out(edition: Edition, team: str, played: list[Json]) -> str:
    """By whom, if that was in a tie. `played` has the latest first."""
    rounds, name = edition.forecast["rounds"], edition.names(team)
    last = next((m for m in played if m["round"] in rounds or not m["knockout"]), None)
    if not (last and last["knockout"]):
        return ""
    rival = edition.names(last["away" if last["home"] == team else "home"])
    is_single = sum(match["m"] == last["m"] and match["knockout"] for match in played) == 1
    result = result_for(team, last, edition.names) if is_single else f"lost to {rival}"
    fate = "the runners-up" if last["round"] == [*rounds][-1] else "out"
    return f"{name} are {fate}. They {result} in the {rounds[last['round']].lower()}."


def _standing(edition: Edition, team: Json) -> str:
    """How far it has got in a cup, and its chance of the next step and of the title."""
    name, proved = edition.names(team["team"]), edition.settled.get(team["team"], ())
    if "p_champion" in proved and team["p_champion"] is not None:
        return f"{name} are the champions." if team["p_champion"] else f"{name} are out."
    grouped = team.get("p_advance_groups") is not None and edition.forecast["remaining"]
    if grouped and "p_advance_groups" not in proved and not edition.table_games_left[team["team"]]:
        chance = a_chance(team["p_advance_groups"])
        return f"{name} must wait for other results, and have {chance} of going through."
    aims = [(key, f"reaching the {title.lower()}") for key, title in _steps(edition)]
    aims = [aim for aim in aims if aim[0] not in proved]
    aims = [max(aims, key=lambda aim: (team[aim[0]] < _LIKELY, team[aim[0]]))] if aims else []
    prizes = ["champion"] if team["p_champion"] is not None else edition.forecast["prizes"][:1]
    prizes = [] if aims and team[aims[0][0]] < _REMOTE else prizes
    aims += [(f"p_{prize}", event_phrase(prize)) for prize in prizes if f"p_{prize}" not in proved]
    said = " and ".join(f"{a_chance(team[key])} of {what}" for key, what in aims)
    through = "are through, and " * bool(grouped and "p_advance_groups" in proved)
    return said and f"{name} {through}have {said}."


def _steps(edition: Edition) -> list[tuple[str, str]]:
    """The column and the title of each round but those that the best teams skip."""
    rounds = [(f"p_reach_{key}", title) for key, title in edition.forecast["rounds"].items()]
    best = edition.teams[0]
    return [
        each
        for k, each in enumerate(rounds)
        if all(best[each[0]] >= best[key] for key, _ in rounds[k:])
    ]


def _group(edition: Edition, team: Json, group: Table | None, thirds: Table | None) -> Section:
    """The best of the rest is shown while the team may yet be one of them."""
    name = team["team"]
    cases = needs.table(edition, name)
    waits = "p_advance_groups" not in edition.settled.get(name, ())
    ranked = thirds and (waits or any(row["team"] == name for row in thirds.rows))
    tables = [each.marking(name) for each in (group, thirds if ranked else None) if each]
    if not edition.forecast["remaining"] and not waits and team.get("p_advance_groups"):
        return Section("How their group ended", tables, layout="pair", folded=True)
    if cases.rows:
        return Section("What they need", [cases, *reversed(tables)], layout="pair")
    return Section("Their group", tables, layout="pair")


def _coming(edition: Edition, name: str, coming: list[Json]) -> list[Section]:
    """Fixtures that were inferred have no order, so they are listed by ground and by name."""
    worded = edition.sport.worded
    listed = [match for match in coming if not match["fixture_inferred"]]
    inferred = [match for match in coming if match["fixture_inferred"]]
    inferred.sort(key=lambda match: [edition.names(match[side]) for side in ("home", "away")])
    at_home, away = ([m for m in inferred if m[side] == name] for side in ("home", "away"))
    return [
        Section(worded("Next matches" if listed[1:] else "Next match"), [Matches(listed[:_NEXT])]),
        Section(worded("Later matches"), [Matches(listed[_NEXT:])], folded=True),
        Section("Still to play", [Matches(at_home, "At home"), Matches(away, "Away")], INFERRED),
    ]


def _road(edition: Edition, team: Json, slug: str) -> Table | None:
    rows, proved, names = [], {}, edition.names
    for key, title in edition.forecast["rounds"].items():
        met = [each for each in team["likeliest_opponents"] if each["round"] == key]
        shown = [f"{names(each['opponent'])} {percent(each['p_if_reached'])}" for each in met]
        opponents = names(met[0]["opponent"]) if len(met) == 1 else ", ".join(shown)
        p = team[f"p_reach_{key}"]
        rows.append({"round": title, "p": p, "opponents": opponents or "A bye" * (p > 0)})
        proved[title] = ["p"] * (f"p_reach_{key}" in edition.settled.get(team["team"], ()))
    columns = [
        Column("round", "Round", "name"),
        Column("p", "Chance", "chance"),
        Column("opponents", "Likeliest opponents, if they get there", "prose"),
    ]
    table = Table(f"roads/{slug}", "Round by round", columns, rows, settled=proved, captioned=True)
    return table if any(row["p"] for row in rows) else None
