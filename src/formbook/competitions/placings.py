"""What a user asks us to suppose of where a team ends up: "Japan finish 2nd"."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from formbook.arrays import Counts, Indices
from formbook.competitions.batches import Batch
from formbook.competitions.competition import Competition
from formbook.competitions.events import ADVANCE, CHAMPION
from formbook.competitions.slots import key_of
from formbook.data.names import Names
from formbook.errors import FormbookError

MOST_ATTEMPTS = 20
"""A batch plays so many times its paths in search of those on which the placings hold."""

_FEWEST_PATHS = 100  # on which they must hold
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

Played = TypeVar("Played", bound=Any)


class Placing(NamedTuple):
    """True of the paths on which an entrant is in one of the slots, or if not `holds`, none is."""

    text: str
    entrants: tuple[int, ...]
    slots: tuple[int, ...]
    holds: bool

    def __str__(self) -> str:
        return self.text


class Sentence(NamedTuple):
    subject: str
    predicate: str  # all the rest, as it was typed
    holds: bool
    verb: str
    what: str

    @classmethod
    def of(cls, text: str) -> "Sentence | None":
        """None if the text is not about a placing."""
        found = _SENTENCE.fullmatch(re.sub(r"(?i) (are|is) not ", r" \1 not \1 ", text))
        if not found:
            return None
        what = found[4].lower().removeprefix("the ").removeprefix("their ")
        return cls(found[1], text[len(found[1]) :], not found[2], found[3].lower(), what)


def run_of_places(what: str) -> slice | None:
    """The part of an order that "2nd", "in the top 4" or "last" means."""
    if not (found := _PLACES.fullmatch(_WORDS.get(what, what))) or not (k := int(found[2])):
        return None
    return {None: slice(k - 1, k), "top ": slice(k), "bottom ": slice(-k, None)}[found[1]]


def read_placing(said: Sentence, names: Names, competition: Competition, place: str) -> Placing:
    team, verb = names.require(said.subject, place), said.verb
    events, key = competition.events, key_of(said.what)
    if (run := run_of_places(said.what)) and (main := competition.main):
        groups = [range(len(main.places))] if main.ordered else main.groups.values()
        slots = tuple(competition.standing[row] for rows in groups for row in rows[run])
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
    return Placing(team + said.predicate, (competition.index[team],), slots, said.holds)


def sifted(
    batch: Batch, placings: Sequence[Placing], play: Callable[[Batch], Played]
) -> Iterator[tuple[Played, Indices, Counts]]:
    """A batch's paths, those to keep, and how many were left after each placing in turn.

    `play` gives their `slots`, and which are `possible` by the real results. Paths that those or
    the placings rule out are played anew.
    """
    wanted = batch.paths
    for attempt in count():
        own = batch._replace(stream=batch.stream / attempt, paths=batch.width) if attempt else batch
        paths = play(own)
        kept = paths.possible[: own.paths]
        passed = [kept.sum()]
        for placing in placings:
            holders = paths.slots[list(placing.slots), : own.paths]
            kept = kept & (np.isin(holders, placing.entrants).any(axis=0) == placing.holds)
            passed.append(kept.sum())
        yield paths, np.flatnonzero(kept)[:wanted], np.array(passed)
        wanted -= passed[-1]
        if wanted <= 0 or (placings and attempt + 1 == MOST_ATTEMPTS):
            return


def rarity(placings: Sequence[Placing], passed: Counts, kept: int, sims: int) -> list[str]:
    """A note if fewer paths were kept than were asked for. Too few are refused."""
    if kept < min(_FEWEST_PATHS, sims):
        raise FormbookError(
            f'--if "{placings[-1]}": that held in {passed[-1]:,} of {passed[0]:,} simulations, '
            "which is too few. Drop a condition, or raise --sims."
        )
    note = f"The conditions are rare, so these chances rest on {kept:,} simulations."
    return [note] * (kept < sims)
