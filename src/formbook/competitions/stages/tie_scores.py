"""One knockout round, played on a batch of paths."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Flags, Shorts, Singles
from formbook.competitions.ranking import pick
from formbook.competitions.slots import EMPTY
from formbook.competitions.stages.draw import Draw
from formbook.competitions.stages.knockout import Knockout, lead
from formbook.competitions.stages.ties import RealTie
from formbook.competitions.strengths import Ratings
from formbook.compiled import kernel
from formbook.goals.sampler import draw_scores
from formbook.streams import Stream

if TYPE_CHECKING:
    from formbook.competitions.paths import Paths

Placed = list[tuple[RealTie, int, Flags]]
"""Each real tie, with a position in the round and the paths on which it has that position."""


def play_round(stage: Knockout, ties: Sequence[RealTie], paths: "Paths") -> None:
    """Fill the round's slots. Without ratings, only what the real results decide is filled."""
    draw = Draw(stage, paths)
    if paths.ratings is None and not draw.has_teams:
        return
    placed: Placed = [
        (tie, position, here)
        for number, tie in enumerate(ties)
        for position, here in draw.place(tie.teams, tie.positions, number).items()
    ]
    drawn = draw.deal()
    if stage.pots:
        paths.slots[[tie.sides for tie in stage.pairings]] = drawn
    sides = _hosts_first(stage, drawn, paths)
    sides = sides.copy() if placed and sides is drawn else sides
    for tie, position, here in placed:
        np.copyto(sides[position], [[stage.index[team]] for team in tie.teams], "unsafe", here)
    paths.sides[stage.key] = sides

    decided = np.full(sides[:, 0].shape, paths.ratings is not None)
    if paths.ratings and sum(tie.winner is not None for tie in ties) < len(sides):
        games = _Games(stage, paths.ratings, placed, paths.stream / stage.key)
        first_wins = games.play(drawn, sides)
    else:
        first_wins = np.zeros_like(decided)
    if stage.rules.if_level:
        apart = ~paths.level_on_points(stage) & (sides != EMPTY).all(axis=1)
        seeds = [pick(paths.seeding(stage), np.maximum(sides[:, k], 0)) for k in (0, 1)]
        first_wins, decided = np.where(apart, seeds[0] < seeds[1], first_wins), decided | apart
    for tie, position, here in placed:
        if tie.winner:
            first_wins[position, here], decided[position, here] = tie.winner == tie.teams[0], True

    swap = (sides[:, 0] ^ sides[:, 1]) * first_wins
    winners = np.array([tie.winner for tie in stage.pairings])
    for slots, teams in ((winners, sides[:, 1] ^ swap), (winners + 1, sides[:, 0] ^ swap)):
        paths.slots[slots] = teams if paths.ratings else np.where(decided, teams, EMPTY)


def _hosts_first(stage: Knockout, sides: Shorts, paths: "Paths") -> Shorts:
    """Where seeding picks the host, the higher side hosts a single match, or the second leg."""
    rules = stage.rules
    if rules.grounds not in ("higher", "lower"):
        return sides
    first, second = (pick(paths.seeding(stage), np.maximum(sides[:, k], 0)) for k in (0, 1))
    turn = first > second if rules.grounds == "higher" and rules.legs == 1 else first < second
    return np.where(turn[:, None], sides[:, ::-1], sides)


class _Games:
    """The scores of a round's games, with extra time and shoot-outs."""

    def __init__(self, stage: Knockout, ratings: Ratings, placed: Placed, stream: Stream) -> None:
        self._stage, self._ratings, self._placed, self._stream = stage, ratings, placed, stream

    def play(self, drawn: Shorts, sides: Shorts) -> Flags:
        """Whether the first of the `sides` wins. They are those `drawn`, with the host first."""
        stage, (strengths, form, factors, share) = self._stage, self._ratings
        games = []
        by_leg = np.empty((stage.rules.games, *sides.shape), np.float32)
        _rates(strengths.table, form.attack, form.leak, stage.at_home, sides, by_leg)
        for leg, rates in enumerate(by_leg):
            if stage.key in factors:
                _scale(factors[stage.key][leg], drawn, sides, rates)
            games.append(
                (rates, draw_scores(strengths.scores, rates, sides.shape[2], self._stream / leg))
            )
        for tie, position, here in self._placed:
            for leg, score in tie.goals.items():
                np.copyto(games[leg][1][position], np.array(score)[:, None], "unsafe", here)
            for leg, (rates, goals) in enumerate(games):
                if state := tie.live(leg):
                    from formbook.goals.live import draw_rest

                    stream, paths = self._stream / "live" / position / leg, len(here)
                    rest = draw_rest(state, strengths.scores, rates[position], paths, stream, share)
                    np.copyto(goals[position], rest, where=here)
        if stage.rules.best_of == 1:
            legs = [goals for _, goals in games]
            return self._decide(legs, len(legs) - 1, games[-1][0], self._stream)
        # Playing every game of a series changes nobody's chance of winning most of them.
        won = [
            self._decide([goals], leg, rates, self._stream / "game" / leg)
            for leg, (rates, goals) in enumerate(games)
        ]
        for tie, position, here in self._placed:
            for leg, first in tie.games_won.items():
                won[leg][position, here] = first
        return np.asarray(np.sum(won, axis=0) > stage.rules.best_of // 2)

    def _decide(self, legs: list[Shorts], last: int, rates: Singles, stream: Stream) -> Flags:
        """`last` is the number of the game that may go on, and `rates` are its own."""
        rules, scores, paths = self._stage.rules, self._ratings.strengths.scores, rates.shape[2]

        def margins() -> Shorts:
            return lead([(goals[:, 0], goals[:, 1]) for goals in legs], rules.away_goals)

        margin = margins()
        if rules.extra_time and not margin.all():
            later = rates * np.float32(self._ratings.extra_time_share)
            for tie, position, here in self._placed:
                if (state := tie.live(last)) and any(state.red):
                    from formbook.goals.live import live_model

                    later[position][:, here] *= live_model().cards(state.red)[:, None]
            extra = draw_scores(scores, later, paths, stream / "extra time")
            for tie, position, here in self._placed:
                begun = (state := tie.live(last)) and state.clock.in_extra_time
                extra[position] *= ~(here & bool(tie.level or begun))
            legs[-1] += extra * (margin == 0).astype(np.int16)[:, None]
            margin = margins()
        level = np.flatnonzero(margin == 0)
        first = level + level // paths * paths
        gap = np.log(rates.take(first) / rates.take(first + paths), dtype=np.float64)
        luck = (stream / "shoot-out").uniform(*margin.shape).ravel()[level]
        margin.ravel()[level] = luck < scores.shootout(gap)
        return margin > 0


@kernel
def _rates(
    table: Singles,
    attack: Singles,
    leak: Singles,
    hosts: NDArray[np.int8],
    sides: Shorts,
    rates: Singles,
) -> None:
    for leg in range(len(hosts)):
        for tie in range(len(sides)):
            first, second = hosts[leg, tie, 0], hosts[leg, tie, 1]
            ours, theirs = rates[leg, tie, 0], rates[leg, tie, 1]
            for path in range(sides.shape[2]):
                a, b = np.uint16(sides[tie, 0, path]), np.uint16(sides[tie, 1, path])
                world, ground = np.uint16(path & (attack.shape[1] - 1)), first[a] - second[b]
                ours[path] = table[ground, a, b] * (attack[a, world] * leak[b, world])
                theirs[path] = table[-ground, b, a] * (attack[b, world] * leak[a, world])


@kernel
def _scale(factors: Singles, drawn: Shorts, sides: Shorts, rates: Singles) -> None:
    """`sides` are those `drawn`, but may have been turned to put the host first."""
    for tie in range(len(sides)):
        for path in range(sides.shape[2]):
            a, b = np.uint16(sides[tie, 0, path]), np.uint16(sides[tie, 1, path])
            turned = np.uint16(drawn[tie, 0, path] != sides[tie, 0, path])
            other = np.uint16(drawn[tie, 0, path] == sides[tie, 0, path])
            rates[tie, 0, path] *= factors[tie, turned, a, 0] * factors[tie, other, b, 1]
            rates[tie, 1, path] *= factors[tie, other, b, 0] * factors[tie, turned, a, 1]
