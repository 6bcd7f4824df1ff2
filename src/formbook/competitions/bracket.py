"""The wiring of a knockout stage.

Every slot ("2A", "3CDE", "W37", a team's name) is a numbered seat. Seats come in this order:
group places, the best of the rest, direct entrants, then each tie's winner and loser. Playing a
tournament is filling an array with one row a seat.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from formbook.competitions.allocation import allocation
from formbook.competitions.format import Flaw, Format, Round, Tie
from formbook.competitions.schedule import Setting, setting
from formbook.errors import did_you_mean

BYE = "bye"
THIRD_PLACE = "third_place"

_KEYS = {"quarter_final": "qf", "semi_final": "sf", "quarterfinal": "qf", "semifinal": "sf"}
_TITLES = {"qf": "Quarter-final", "sf": "Semi-final"}


@dataclass(frozen=True)
class Pairing:
    number: int
    slots: tuple[str, str]
    seats: tuple[int, int]
    winner: int
    legs: tuple[Setting, ...]

    @property
    def loser(self) -> int:
        return self.winner + 1


@dataclass(frozen=True)
class Stage:
    key: str
    title: str
    rules: Round
    pairings: tuple[Pairing, ...]
    pot: tuple[int, ...] = ()  # the seats that are drawn at random into the pairings

    @property
    def entering(self) -> tuple[int, ...]:
        return self.pot or tuple(seat for pairing in self.pairings for seat in pairing.seats)

    @property
    def placing(self) -> bool:
        """Off the road to the title."""
        return self.rules.placing or self.key == THIRD_PLACE


def at_home(stage: Stage, index: Mapping[str, int]) -> NDArray[np.int8]:
    """[leg, tie, side, team] is 1 where that team, on that side, would be at home."""
    table = np.zeros((stage.rules.legs, len(stage.pairings), 2, len(index)), np.int8)
    for tie, pairing in enumerate(stage.pairings):
        for leg, ground in enumerate(pairing.legs):
            if ground.first_at_home:
                table[leg, tie, leg] = 1
            else:
                table[leg, tie][:, [index[t] for t in ground.hosts if t in index]] = 1
    return table


def _key_and_title(name: str) -> tuple[str, str]:
    words = re.sub(r"\W+", "_", name.lower()).strip("_").replace("finals", "final")
    key = _KEYS.get(words, re.sub(r"^(?:round_of|last)_(\d+)$", r"r\1", words))
    key = THIRD_PLACE if key.startswith((THIRD_PLACE, "3rd_place")) else key
    title = re.sub(r"^R(\d+)$", r"Round of \1", key.replace("_", " ").capitalize())
    return key, _TITLES.get(key, title)


class Bracket:
    def __init__(self, spec: Format) -> None:
        self._spec = spec
        places = [f"{k + 1}{name}" for name, g in spec.groups.items() for k in range(len(g))]
        best = [f"T{k + 1}" for k in range(spec.best.count if spec.best else 0)]
        self.first_best, self.first_entrant = len(places), len(places) + len(best)
        self._seats: dict[str, int] = {}
        self._used: dict[int, int] = {}
        self._open_to: dict[int, str] = {}
        self.size = 0
        for slot in (*places, *best, *spec.entrants):
            self._add(slot, "teams")
        self.first_winner = self.size
        self.stages: tuple[Stage, ...] = ()
        for rules in spec.rounds:
            self.stages += (self._stage(rules) if rules.ties else self._drawn(rules),)
        self.main = tuple(stage for stage in self.stages if not stage.placing)
        self.allocation = allocation(spec, spec.best, self._open_to) if spec.best else {}
        self._check_nobody_is_stranded(places, best)

    @property
    def pairings(self) -> list[tuple[Stage, Pairing]]:
        return [(stage, pairing) for stage in self.stages for pairing in stage.pairings]

    @property
    def champion(self) -> int | None:
        """The champion's seat: the final's winner, or the winner of the only group."""
        if self.main:
            return self.main[-1].pairings[0].winner
        return 0 if len(self._spec.groups) == 1 else None

    def _add(self, slot: str, place: str) -> None:
        if slot in self._seats:
            raise Flaw(place, f'"{slot}" would stand for two things. Rename or renumber one.')
        self._seats[slot] = self.size
        self.size += 1

    def _drawn(self, rules: Round) -> Stage:
        """A round whose pot is the last round's winners and those who enter here."""
        place, earlier = f'round "{rules.name}"', [s for s in self.stages if not s.placing]
        pot = [f"W{tie.match}" for tie in earlier[-1].rules.ties] if earlier else []
        pot += self._entering(rules)
        if not earlier and not rules.enter:
            ties = (tie for other in self._spec.rounds for tie in other.ties)
            later = {slot for other in self._spec.rounds for slot in self._entering(other)}
            later |= {slot for tie in ties for slot in (tie.home, tie.away)}
            pot = [team for team in self._spec.entrants if team not in later]
        if len(pot) % 2 or not pot:
            raise Flaw(place, f"its draw has {len(pot)} teams. Make that even with `enter`.")
        numbers = [tie.match for stage in self.stages for tie in stage.rules.ties]
        first = max(numbers, default=self._spec.group_match_count) + 1
        ties = (
            Tie(match=first + k, home=pot[2 * k], away=pot[2 * k + 1], date=rules.date)
            for k in range(len(pot) // 2)
        )
        grounds = rules.grounds or ("neutral" if len(pot) == 2 and rules.legs == 1 else "home")
        stage = self._stage(rules.model_copy(update={"ties": tuple(ties), "grounds": grounds}))
        if len(pot) == 2 and grounds == "neutral":
            return stage
        drawn = [
            replace(pairing, seats=(self.size + 2 * k, self.size + 2 * k + 1))
            for k, pairing in enumerate(stage.pairings)
        ]
        self.size += len(pot)
        return replace(stage, pairings=tuple(drawn), pot=stage.entering)

    def _entering(self, rules: Round) -> list[str]:
        tiers = {f"tier {depth}": tier for depth, tier in enumerate(self._spec.tiers, 1)}
        return [slot for given in rules.enter for slot in tiers.get(given.lower(), [given])]

    def _stage(self, rules: Round) -> Stage:
        seated = [(tie, self._sides(tie)) for tie in rules.ties]
        pairings = []
        for tie, seats in seated:
            place = f"match {tie.match}"
            if f"W{tie.match}" in self._seats:
                raise Flaw(place, "two ties have this number. Renumber one.")
            if len(seats) == 1:
                self._seats[f"W{tie.match}"] = seats[0]
                del self._used[seats[0]]
                continue
            grounds = rules.grounds or ("neutral" if rules.legs == 1 else "home")
            back = {"date": tie.return_date, "venue": tie.return_venue, "time": None}
            opening = tie.model_copy(update={"date": tie.date or rules.date})
            legs = (opening, tie.model_copy(update=back))[: rules.legs]
            settings = tuple(setting(self._spec, leg, grounds, place) for leg in legs)
            slots = (tie.home, tie.away)
            pairings.append(Pairing(tie.match, slots, (seats[0], seats[1]), self.size, settings))
            self._add(f"W{tie.match}", place)
            self._add(f"L{tie.match}", place)
        if not pairings:
            raise Flaw(f'round "{rules.name}"', "it has only byes. Remove it.")
        return Stage(*_key_and_title(rules.name), rules, tuple(pairings))

    def _sides(self, tie: Tie) -> list[int]:
        seats = []
        for slot, other in ((tie.home, tie.away), (tie.away, tie.home)):
            if slot.lower() == BYE and other.lower() != BYE:
                continue
            seat = self._seats[slot] if slot in self._seats else self._best_seat(tie, slot, other)
            if seat in self._used:
                raise Flaw(
                    f"match {tie.match}",
                    f'"{slot}" already plays in match {self._used[seat]}. Use each slot once.',
                )
            self._used[seat] = tie.match
            seats.append(seat)
        return seats

    def _best_seat(self, tie: Tie, slot: str, opponent: str) -> int:
        """A slot such as "3CDE" is the table's column for the opponent that it faces."""
        best, place = self._spec.best, f"match {tie.match}"
        found = re.fullmatch(r"(\d+)(\D{2,})", slot)
        if not found or not set(found[2]) <= set(self._spec.groups):
            if re.fullmatch(r"[WL]\d+", slot):
                raise Flaw(place, f'"{slot}" needs a match {slot[1:]} in an earlier round.')
            mend = did_you_mean(slot, self._spec.entrants) or (
                ' Write a group place ("1A"), a winner ("W37"), a loser ("L49"), one of the'
                ' [best] ("T1", "3CDE"), "bye", or a team listed in `teams`.'
            )
            raise Flaw(place, f'unknown slot "{slot}".{mend}')
        if (
            best is None
            or best.place != int(found[1])
            or opponent not in best.against[: best.count]
        ):
            raise Flaw(
                place,
                f'"{slot}" needs a [best] section with place = {found[1]}, a table, and '
                f'"{opponent}" in its `against` list.',
            )
        column = best.against.index(opponent)
        self._open_to[column] = found[2]
        return self.first_best + column

    def _check_nobody_is_stranded(self, places: list[str], best: list[str]) -> None:
        spec = self._spec
        if len({stage.key for stage in self.stages}) < len(self.stages):
            raise Flaw("rounds", "two rounds have the same name. Rename one.")
        if self.stages and (not self.main or len(self.main[-1].pairings) != 1):
            raise Flaw("rounds", "the last round must be a final, with one tie.")
        taken = [f"{spec.best.place}{name}" for name in spec.groups] if spec.best else []
        for slot in taken:
            if match := self._used.get(self._seats[slot]):
                raise Flaw(
                    f"match {match}", f'"{slot}" is also ranked by [best]. Use a [best] slot.'
                )
        above_a_qualifier = [
            slot
            for slot, below in pairwise(places)
            if not re.match(r"1\D", below) and (self._seats[below] in self._used or below in taken)
        ]
        winners = [f"W{tie.match}" for stage in self.main[:-1] for tie in stage.rules.ties]
        for slot in (*above_a_qualifier, *best, *spec.entrants, *winners):
            if self._seats[slot] not in self._used and slot not in taken:
                hint = ", or give its round `placing = true`" if slot in winners else ""
                raise Flaw("rounds", f'"{slot}" has no match to play. Put it in a tie{hint}.')
