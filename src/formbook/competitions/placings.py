"""What a user asks us to suppose of where a team ends up: "Japan finish 2nd"."""

import re
from typing import NamedTuple

from formbook.competitions.competition import Competition
from formbook.competitions.events import ADVANCE, CHAMPION
from formbook.competitions.slots import key_of
from formbook.data.names import Names
from formbook.errors import FormbookError

_SENTENCE = re.compile(
    r"(.+?) ((?:do(?:es)? not|don't|doesn't|fails? to|(?:are|is) not) )?"
    r"(finish(?:es)?|reach(?:es)?|wins?|makes?|are|is|go(?:es)? through|qualif(?:y|ies))\b ?(.*)",
    re.IGNORECASE,
)
_PLACES = re.compile(
    r"(?:in the )?(top |bottom )?(\d{1,3})(?:st|nd|rd|th)?(?: in (?:the |their )?\w+)?"
)
_WORDS = {"first": "1", "top": "1", "second": "2", "third": "3", "fourth": "4"}
_WORDS |= {"last": "bottom 1", "bottom": "bottom 1", "group": "1"}
_SYNONYMS = {"title": CHAMPION, "champions": CHAMPION, "league": CHAMPION, "cup": CHAMPION}
_SYNONYMS |= {"relegated": "relegation", "promoted": "promotion", "final_won": CHAMPION}


class Placing(NamedTuple):
    """True of the paths on which the team is in one of the slots, or if not `holds`, in none."""

    text: str
    team: int
    slots: tuple[int, ...]
    holds: bool

    def __str__(self) -> str:
        return self.text


def read_placing(text: str, names: Names, competition: Competition, place: str) -> Placing | None:
    """None if the text is not about a placing."""
    found = _SENTENCE.fullmatch(re.sub(r"(?i) (are|is) not ", r" \1 not \1 ", text))
    if not found:
        return None
    team, verb = names.require(found[1], place), found[3].lower()
    what = found[4].lower().removeprefix("the ").removeprefix("their ")
    events, key = competition.events, key_of(what)
    if places := _PLACES.fullmatch(_WORDS.get(what, what)):
        slots = _places(competition, places[1], int(places[2]))
    elif verb.startswith(("go", "qualif")):
        wanted = [key, "qualified", ADVANCE] if verb.startswith("qualif") else [ADVANCE]
        slots = next((events[event] for event in wanted if event in events), ())
    else:
        usual = _SYNONYMS.get(f"{key}_won" if verb.startswith("win") and key == "final" else key)
        wanted = [f"reach_{key}"] * (not verb.startswith("win")) + [key, f"win_{key}", usual or ""]
        slots = next((events[event] for event in wanted if event in events), ())
    if not slots:
        choices = [event.replace("_", " ") for event in events if not event.startswith("finish")]
        raise FormbookError(
            f'{place}: {competition.spec.title} has no such placing. Give a place, as in "{team} '
            f'finish 2nd", or one of: {", ".join(choices)}.'
        )
    return Placing(team + text[len(found[1]) :], competition.index[team], slots, not found[2])


def _places(competition: Competition, end: str | None, count: int) -> tuple[int, ...]:
    """A place of the main table, or so many from its top or its bottom, in each group."""
    if not (main := competition.main) or count < 1:
        return ()
    groups = [range(len(main.places))] if main.ordered else main.groups.values()
    chosen = {None: slice(count - 1, count), "top ": slice(count), "bottom ": slice(-count, None)}
    return tuple(competition.standing[row] for rows in groups for row in rows[chosen[end]])
