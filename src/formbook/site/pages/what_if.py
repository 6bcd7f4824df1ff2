"""The what-if page: its words, and the files from which a browser simulates the reader's picks."""

import json
from collections import Counter
from collections.abc import Sequence

from formbook.competitions.match import DOUBTS
from formbook.competitions.places import ordinal
from formbook.site.edition import Edition
from formbook.site.figures import Json, day, group_title
from formbook.site.pages.layout import Page, Partial, Prose, Section
from formbook.site.pages.shared import EXPECTED, TEAM, event_phrase, tallied
from formbook.site.simulator.data import SimulatorData
from formbook.site.simulator.script import SOURCES, page_script
from formbook.site.tables import Column, Table

_DATA, _SCRIPT, _STYLE = "data/what-if.js", "assets/what-if.js", "assets/what-if.css"
_LISTED_TOGETHER = 12  # matches of a group, beyond which the list goes by date
_ARROWS = "An arrow marks a change that is more than noise, and a tick or a dash what is certain."


def page(edition: Edition, data: SimulatorData, events: Sequence[Column]) -> Page:
    """It stays once all is played, since links to it tell how their picks turned out."""
    worded = edition.sport.worded
    forecast = Table(
        "what-if",
        "Each team's chances",
        [TEAM, *[EXPECTED] * edition.is_league, *events],
        edition.teams,
        links=edition.team_pages,
        settled=edition.settled,
        csv=False,
    )
    simulator = Partial("what_if.html", {"forecast": forecast, "views": _views(edition, data)})
    lede = "Pick any results below, and watch the chances move."
    return Page(
        "what-if.html",
        "What if?",
        lede if edition.coming else worded("No match is waiting for a pick."),
        [
            Section("Your picks", [simulator]),
            Section("How it works", [Prose([*map(worded, _method(edition, data))])], folded=True),
        ],
        tab="What if?" * bool(edition.coming),
        scripts=(_DATA, _SCRIPT),
        styles=(_STYLE,),
    )


def files(edition: Edition, data: SimulatorData, events: Sequence[Column]) -> dict[str, bytes]:
    """The data is a script and not JSON, since a page opened from a file may not fetch."""
    labels = _labels(edition, data, events)
    content = {"competition": data.competition, "models": data.models, "labels": labels}
    return {
        _DATA: f"const formbookWhatIf = {json.dumps(content, separators=(',', ':'))};\n".encode(),
        _SCRIPT: page_script(),
        _STYLE: (SOURCES / "what-if.css").read_bytes(),
    }


def _tables(data: SimulatorData) -> list[Json]:
    return [stage for stage in data.competition["stages"] if stage["kind"] == "table"]


def _views(edition: Edition, data: SimulatorData) -> dict[str, tuple[str, str]]:
    """Each tab's title and note. A league's table has all its chances."""
    groups = sum(len(table["groups"]) for table in _tables(data) if table["members"])
    standings = edition.sport.worded(
        "Points are from results and picks. A win without a score leaves the goal difference "
        "open, and teams that only goals could part stand in their likelier order. "
    )
    if data.competition["marksOvertime"]:
        standings += "The points count no pick as overtime, though the chances allow for it. "
    bracket = "The likeliest teams, each with its chance of reaching that round. "
    views = {
        "tables": ("Table" + "s" * (groups > 1), standings + _ARROWS) if groups else None,
        "bracket": ("Bracket", f"{bracket}Once a tie is fixed, press its winner."),
        "chances": None if edition.is_league and groups else ("Chances", _ARROWS),
    }
    return {view: words for view, words in views.items() if words}


def _method(edition: Edition, data: SimulatorData) -> list[str]:
    paragraphs = [
        "Your browser plays every match that is left 20,000 times, by the same rules and ratings "
        "as the forecast. A chance can be out by about a point through luck alone. Your picks stay "
        "in this page's address and are sent nowhere.",
        "A pick is taken for a fact. So an upset brings points, and it also raises the winner's "
        "rating for its other matches. Where you give no score, each simulation draws one that "
        "fits your pick.",
    ]
    if len(_tables(data)) < len(data.competition["stages"]):
        paragraphs.append(
            "A knockout tie can be picked once results and picks have fixed its two teams. Where "
            "that hangs on goals, give exact scores. A tie that awaits a draw cannot be picked."
        )
    if any(match["id"] is None for match in data.competition["matches"]):
        paragraphs.append("A later table's matches can be picked once its teams are really known.")
    if edition.forecast["simulation"] == "chronological":
        paragraphs.append(
            "The forecast also lets ratings learn, and clubs ease off, from round to round within "
            "each simulation. This page does not, so its chances may differ a little from the "
            "forecast's whatever you pick. The arrows show only what your picks change."
        )
    return paragraphs


def _labels(edition: Edition, data: SimulatorData, events: Sequence[Column]) -> Json:
    """`Labels` in assets/what-if/types.d.ts."""
    rows, names = {row["team"]: row for row in edition.teams}, edition.names
    beside = _beside_tables(edition, events)
    keys = sorted({column.key for column in (*events, *beside)})
    numbers = {team: number for number, team in enumerate(data.teams)}
    return {
        "teams": [
            {
                "name": names(team),
                "flag": names.flags.get(team),
                "published": {key: rows[team].get(key) for key in keys},
                "proved": edition.settled.get(team, ()),
            }
            for team in data.teams
        ],
        "order": [numbers[team] for team in rows],
        "fixtures": _fixtures(edition, data),
        "groups": [_group_titles(stage, data) for stage in data.competition["stages"]],
        "chances": [*map(_column, events)],
        "besideTables": [*map(_column, beside)],
        "hasDraws": edition.has_draws,
        "difference": edition.sport.difference,
        "points": [tallied(edition, "Pts"), tallied(edition, "Points")],
    }


def _beside_tables(edition: Edition, events: Sequence[Column]) -> list[Column]:
    if edition.is_league:
        return [EXPECTED._replace(minor=True), *events]
    first, top = edition.teams[0], Column("p_finish_1st_group", "Win group", "chance")
    columns = [top] * (top.key in first)
    if first.get("p_advance_groups") is not None:
        return [*columns, Column("p_advance_groups", "Go through", "chance")]
    prizes = [column for column in events if column.key[2:] in edition.forecast["prizes"]]
    titles = [column for column in events if column.key == "p_champion"]
    return [c._replace(minor=k > 1) for k, c in enumerate([*columns, *prizes, *titles][:3])]


def _column(column: Column) -> Json:
    classes = column.classes if column.style == "chance" else f"projected {column.classes}"
    event = column.key.removeprefix("p_")
    aim = f"reaching the {column.title.lower()}" if "reach_" in event else event_phrase(event)
    return {
        "key": column.key,
        "title": column.title,
        "short": column.short,
        "classes": classes,
        "aim": aim,
    }


def _group_titles(stage: Json, data: SimulatorData) -> list[str]:
    """A group is named with its stage where several stages have groups."""
    if place := stage.get("placeRanked"):
        return [f"{ordinal(place)}-placed teams"]
    several = sum(len(table["groups"]) > 1 for table in _tables(data)) > 1
    return [
        f"{stage['title']}: " * several + group_title(name) if name else stage["title"]
        for name in (group["name"] for group in stage.get("groups", ()))
    ]


def _groups_of_matches(data: SimulatorData) -> dict[int, str]:
    """For each match within one group of several, that group's title."""
    found, matches = dict[int, str](), data.competition["matches"]
    for table in _tables(data):
        if table["members"] and len(table["groups"]) > 1:
            group_of = {
                team: title
                for title, group in zip(_group_titles(table, data), table["groups"], strict=True)
                for team in table["members"][group["start"] : group["stop"]]
            }
            for k in range(*table["matches"]):
                home, away = (group_of[team] for team in matches[k]["sides"])
                found |= {k: home} if home == away else {}
    return found


def _fixtures(edition: Edition, data: SimulatorData) -> list[Json]:
    """Small groups are listed one after another, and all else by date."""
    group_of = _groups_of_matches(data)
    coming = [match for match in edition.coming if not match["knockout"]]
    sizes = Counter(group_of.values())
    by_group = all(0 < sizes[group_of.get(m["row"], "")] <= _LISTED_TOGETHER for m in coming)
    if by_group:
        coming.sort(key=lambda match: group_of[match["row"]])
    return [
        {
            "match": match["row"],
            "group": (group := group_of.get(match["row"], "")),
            "heading": group if by_group else _when(match) or "Not dated",
            "note": _when(match) if by_group else "",
            "chances": [round(match[key], 4) for key in ("p_home_win", "p_draw", "p_away_win")],
        }
        for match in coming
    ]


def _when(match: Json) -> str:
    doubts = [words for key, words in DOUBTS.items() if match[key]]
    return ", ".join(filter(None, (match["date"] and day(match["date"], year=False), *doubts)))
