"""What a user asks us to suppose of a match: its score, only its outcome, or how it stands."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from formbook.arrays import Floats, Shorts, Singles
from formbook.competitions.competition import Competition
from formbook.competitions.placings import Placing, Sentence, read_placing
from formbook.data.match_state import FULL_TIME, MatchState
from formbook.data.matches import MOST_GOALS
from formbook.data.names import Names
from formbook.data.readers.limits import MAX_TEXT, TOO_LONG
from formbook.errors import FormbookError, excerpt
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import OVERTIME, Rates, ScoreDistribution
from formbook.goals.sport_scores import SportScores
from formbook.goals.sports import FOOTBALL, MatchSport, match_sport
from formbook.streams import Stream

MAX_CONDITIONS = 1_000
_ATTEMPTS, _AT_ONCE = 2000, 64

_VERBS = {"beat": 1, "beats": 1, "drew with": 0, "draws with": 0, "lost to": -1, "loses to": -1}
_OUTCOME = re.compile(rf"(.+?) ({'|'.join(_VERBS)}) (.+)", re.IGNORECASE)


class Sides(Protocol):
    @property
    def home(self) -> str: ...

    @property
    def away(self) -> str: ...


Key = TypeVar("Key")


class Condition(NamedTuple):
    home: str
    away: str
    lead: int  # the sign of the home side's margin
    score: tuple[int, int] | None = None
    live: MatchState | None = None  # of a match in progress, whose `lead` may yet change
    overtime: bool = False  # whether `score` came after it

    @property
    def is_outcome(self) -> bool:
        return not (self.score or self.live)

    def __str__(self) -> str:
        if self.live:
            return self.live.words(self.home, self.away)
        if self.score:
            return f"{self.home} {self.score[0]}-{self.score[1]} {self.away}{' OT' * self.overtime}"
        first, second = (self.away, self.home) if self.lead < 0 else (self.home, self.away)
        return f"{first} {'beat' if self.lead else 'drew with'} {second}"

    def refusal(self, reason: str) -> FormbookError:
        return FormbookError(f'--if "{self}": {reason}')

    def is_about(self, match: Sides) -> bool:
        return {match.home, match.away} == {self.home, self.away}

    def among(self, coming: Mapping[Key, Sides], overdue: Container[Key] = ()) -> Key | None:
        """Its match, of some in date order. A score prefers one with the sides as it has them.

        So does a match in progress, if their next meeting is overdue and so may have been played.
        """
        theirs = [key for key, match in coming.items() if self.is_about(match)]
        by_ground = self.score or (self.live and theirs and theirs[0] in overdue)
        as_listed = [key for key in theirs if by_ground and coming[key].home == self.home]
        return next(iter(as_listed or theirs), None)

    def facing(self, match: Sides) -> "Condition":
        """The same condition, with the sides as a match lists them."""
        if match.home == self.home:
            return self
        score, live = self.score and self.score[::-1], self.live and self.live.turned()
        return Condition(self.away, self.home, -self.lead, score, live, self.overtime)

    def cells(self, scores: ScoreDistribution, log_rates: Floats) -> Floats:
        """The grids (n, g, g) of known rates, with nothing left where it does not hold."""
        grids = scores.grids(Rates.certain(log_rates))
        home, away = np.indices(grids.shape[1:])
        if self.score:
            return np.asarray(grids * ((home == self.score[0]) & (away == self.score[1])))
        return np.asarray(grids * (np.sign(home - away) == self.lead))

    def chance(self, scores: ScoreDistribution, log_rates: Floats) -> Floats:
        rates, goals = (
            Rates.certain(log_rates),
            np.repeat([self.score or (0, 0)], len(log_rates), 0),
        )
        if isinstance(scores, SportScores) and scores.spread:  # whose grids are large
            outcomes, exact = scores.judge(rates, *goals.T)
            allowed = outcomes[:, 1 - self.lead]
            return np.asarray(exact * (allowed > 0) if self.score else allowed)
        return np.asarray(self.cells(scores, log_rates).sum(axis=(1, 2)))


def tidied(texts: Sequence[str]) -> list[tuple[str, str]]:
    """Each condition's words, and the place that a message about it names."""
    if len(texts) > MAX_CONDITIONS:
        raise FormbookError(
            f"--if is given {len(texts):,} times, and the limit is {MAX_CONDITIONS:,}."
        )
    words = (" ".join(text.split()) for text in texts)
    found = [(text, f'--if "{excerpt(text, 200)}"') for text in words]
    for text, place in found:
        if len(text) > MAX_TEXT:
            raise FormbookError(f"{place} {TOO_LONG}")
    return found


def read_conditions(
    texts: Sequence[str], competition: Competition, pool: str | None
) -> tuple[list[Condition], list[Placing]]:
    """The conditions on matches, and those on where a team ends up."""
    if not texts:
        return [], []
    from formbook.competitions.live_conditions import read_live

    names, conditions, placings = Names(competition.teams, pool), [], []
    sport = match_sport(competition.spec.sport or FOOTBALL)
    for text, place in tidied(texts):
        if playing := read_live(text, names, place):
            sport.require_football("A match in progress")
            conditions.append(_in_progress(*playing))
        elif said := Sentence.of(text):
            placings.append(read_placing(said, names, competition, place))
        else:
            conditions.append(_read(text, place, names, sport))
    return conditions, placings


def _in_progress(home: str, away: str, state: MatchState) -> Condition:
    lead = int(np.sign(state.score[0] - state.score[1]))
    if state.clock == FULL_TIME and not any(state.red):
        return Condition(home, away, lead, state.score)
    return Condition(home, away, lead, live=state)


def _read(text: str, place: str, names: Names, sport: MatchSport) -> Condition:
    score, overtime = None, False
    if found := _OUTCOME.fullmatch(text):
        home, away, lead = found[1], found[3], _VERBS[found[2].lower()]
    elif re.search(r"\d", text):
        from formbook.data.readers.matches.scores import read_scores

        row = read_scores([text], day=date.today(), hypothetical=True).row(0, named=True)
        overtime = bool(row["extra_time"])
        if (overtime and sport.is_football) or row["shootout_winner"] or row["status"] == "awarded":
            raise FormbookError(
                f'{place}: give a plain score, without extra time, or write "A beat B".'
            )
        home, away = row["home_team"], row["away_team"]
        score = row["home_score"], row["away_score"]
        lead = int(np.sign(score[0] - score[1]))
        if sport.is_football and max(score) > MOST_GOALS:
            raise FormbookError(f"{place}: this score looks like a slip. Correct it.")
    else:
        raise FormbookError(
            f'{place}: write a score, as in "Japan 0-1 Qatar", or join two teams with "beat", '
            '"drew with" or "lost to". A placing is written "Japan finish 2nd", "Japan reach '
            'the final" or "Japan win the title".'
        )
    home, away = names.require(home, place), names.require(away, place)
    return Condition(home, away, lead, score, overtime=overtime)


def unplaced(condition: Condition, placed: Iterable[Condition], hint: str = "") -> FormbookError:
    """The error for a condition that fits no coming match."""
    for other in filter(condition.is_about, placed):
        return condition.refusal(f'their match is already taken by "{other}". Drop one of them.')
    return condition.refusal(f"these two have no coming match.{hint}")


def force(
    given: Mapping[int, Condition],
    scores: ScoreDistribution,
    rates: Singles,
    goals: Shorts,
    stream: Stream,
    mark: bool = False,
) -> None:
    """Draw some rows of `draw_scores` again, each from the scores that its condition allows."""
    width, paths = rates.shape[2], goals.shape[2]
    for row, condition in given.items():
        if condition.score:
            goals[row] = np.array(condition.score)[:, None] + OVERTIME * (
                mark and condition.overtime
            )
            continue
        if condition.live:
            from formbook.goals.live import draw_rest

            goals[row] = draw_rest(condition.live, scores, rates[row], paths, stream / "live" / row)
            continue
        if isinstance(scores, SportScores):
            _redraw(condition, scores, rates[row], goals[row], stream / "given" / row, mark)
            continue
        cells = condition.cells(scores, np.log(rates[row].T, dtype=np.float64))
        below = cells.reshape(width, -1).cumsum(axis=1)
        # World w's distribution function is laid on [w, w + 1], so one search serves them all.
        bars = below / below[:, -1:] + np.arange(width)[:, None]
        luck = (stream / "given" / row).uniform(1, paths)[0] + np.arange(paths) % width
        cell = np.searchsorted(bars.ravel(), luck, "right") % below.shape[1]
        goals[row] = np.divmod(cell, cells.shape[1])


def _redraw(
    condition: Condition,
    scores: SportScores,
    rates: Singles,
    goals: Shorts,
    stream: Stream,
    mark: bool,
) -> None:
    """Grids of points are too large to search, and do not show overtime. So play the game again."""
    for attempt in range(_ATTEMPTS):
        wrong = np.flatnonzero(np.sign(goals[0] - goals[1]) != condition.lead)
        if not len(wrong):
            return
        own = np.ascontiguousarray(rates[None, :, wrong % rates.shape[1]])
        drawn = draw_scores(scores, own, _AT_ONCE * len(wrong), stream / attempt, mark=mark)
        tries = drawn.reshape(2, _AT_ONCE, len(wrong))
        first = (np.sign(tries[0] - tries[1]) == condition.lead).argmax(axis=0)
        goals[:, wrong] = tries[:, first, np.arange(len(wrong))]
    raise condition.refusal("it is too unlikely to be simulated. Give a score instead.")
