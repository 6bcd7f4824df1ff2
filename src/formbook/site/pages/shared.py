"""The columns and the words for events that several pages have."""

import re
from collections.abc import Iterable

from formbook.competitions.places import ordinal
from formbook.goals.sports import MatchSport
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, words
from formbook.site.tables import Column

TEAM = Column("team", "Team", "name")
EXPECTED = Column("expected_points", "Projected points", short="Proj.")
REBUILT = "rebuilt afterwards from the results known at the time"
CHANGES = "Changes are in percentage points, since a rebuilt forecast of"
INFERRED = "No source lists these. They follow from the format, in no known order."
INFERRED_ONE = "No source lists this fixture: it is inferred from the format."
SETTLED = ({"through"}, {"out"})  # the verdicts of a team's needs, when they all agree

_EVENTS = {
    "champion": "Title",
    "advance_groups": "Going through",
    "finish_1st_group": "Winning the group",
}
_AS_WINS = {"Points": "Wins", "points": "wins", "Point": "Win", "point": "win", "Pts": "Wins"}
_WEIGHTS = {"champion": 3, "title": 3, "finish_1st_group": 0.4}
_PHRASES = {
    "champion": "the title",
    "title": "the title",
    "advance_groups": "going through",
    "finish_1st_group": "winning the group",
    "qualified": "qualifying",
    "promoted": "promotion",
    "relegated": "relegation",
    "europe": "a place in Europe",
}


def tallied(edition: Edition, text: str) -> str:
    """Our own words for a table's points, as wins where those are all that it counts."""
    if edition.most_points != 1 or edition.has_draws:
        return text
    return re.sub(r"\b(?:[Pp]oints?|Pts)\b", lambda found: _AS_WINS[found[0]], text)


def tallied_columns(edition: Edition, columns: Iterable[Column]) -> list[Column]:
    return [column._replace(title=tallied(edition, column.title)) for column in columns]


def event_name(event: str) -> str:
    return _EVENTS.get(event) or words(event)


def event_phrase(event: str) -> str:
    """What follows "a chance of"."""
    if event in _PHRASES:
        return _PHRASES[event]
    if event.endswith("_league"):
        return f"a {words(event)} place"
    text = event.replace("_", " ").replace("play off", "play-off")
    return f"the {text}" if re.match(r"top |bottom |play-off|.* play-off$", text) else text


def event_weight(event: str) -> float:
    """How much a point of its chance is news, beside one of going through."""
    return _WEIGHTS.get(event, 1)


def zone_places(zone: Json) -> str:
    first, last = zone["first"], zone["last"]
    return (
        ordinal(last) if first == last else f"top {last}" if first == 1 else f"{first}{DASH}{last}"
    )


def in_time(sport: MatchSport) -> str:
    """The chances of other sports include any overtime."""
    return " in 90 minutes" * sport.is_football


def possessive(name: str) -> str:
    return f"{name}'" if name.endswith("s") else f"{name}'s"
