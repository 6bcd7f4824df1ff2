"""Figures for the tiebreak rules that scores cannot supply: shoot-outs, cards, lists and lots."""

from datetime import date
from itertools import count

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Flags, Floats, Integers, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.facts import Facts, of
from formbook.competitions.ranking import Ranking, Record
from formbook.competitions.tournament import Tournament
from formbook.data.matches import Row
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import ScoreDistribution
from formbook.streams import Stream

Figures = tuple[Shorts, Flags | None]
"""Every team's figure on every path and, unless all are, which teams' figures are known."""

# The stand-in for a side's cards in one match is Poisson, with the same mean for every team.
STAND_IN = {"cards": 2.0, "yellow_cards": 2.0, "red_cards": 0.1}


def ballots(stream: Stream, shape: tuple[int, ...]) -> Shorts:
    return (stream.uniform(*shape) * 2**15).astype(np.int16)


class Supplied:
    """The figures that the format and the results hold."""

    def __init__(self, tournament: Tournament, facts: Facts) -> None:
        self._tournament, self.index = tournament, tournament.index
        spec, teams = tournament.spec, tournament.teams[: len(tournament.group_of)]
        fixtures: dict[str, list[int]] = {team: [] for team in teams}
        for position, match in sorted(
            enumerate(tournament.matches), key=lambda item: item[1].setting.date or date.max
        ):
            fixtures[match.home].append(position)
            fixtures[match.away].append(position)
        rows = {team: [facts.group_results.get(m) for m in fixtures[team]] for team in teams}
        self.finished = np.array([None not in rows[team] for team in teams])

        self.cards: dict[str, tuple[Integers, Integers]] = {}
        for rule in tiebreaks.CARDS:
            counted = [[self._cards(rule, row, team) for row in rows[team]] for team in teams]
            if rule == "cards":
                for team, total in spec.played.cards.items():
                    if team in rows and None not in rows[team]:
                        counted[tournament.index[team]] = [total]
            totals = np.array([sum(filter(None, cards)) for cards in counted])
            self.cards[rule] = totals, np.array([cards.count(None) for cards in counted])

        levels = sorted(set(spec.fifa_points.values()))
        self.lists = {
            "fifa_ranking": self._listed({t: levels.index(p) for t, p in spec.fifa_points.items()}),
            "seeding": self._ordered(spec.seeding),
        }
        orders = [self._ordered(order) for order in facts.orders]
        self.orders = [(figures, named) for figures, named in orders if self.finished[named].all()]

        self.last_round = {
            position: facts.group_results.get(position)
            for position, match in enumerate(tournament.matches)
            if position == fixtures[match.home][-1] == fixtures[match.away][-1]
        }

    def _cards(self, rule: str, row: Row | None, team: str) -> int | None:
        if row is None:
            return None
        points, yellow, red = (of(row, team, figure) for figure in ("cards", "yellow", "red"))
        scale = self._tournament.spec.group_stage.card_points
        if points is None and yellow is not None:
            points = scale.yellow * yellow + scale.red * (red or 0)
        found = {"cards": points, "yellow_cards": yellow, "red_cards": red}[rule]
        return None if found is None else abs(int(found))

    def _ordered(self, order: tuple[str, ...]) -> tuple[Shorts, Flags]:
        return self._listed({team: -position for position, team in enumerate(order)})

    def _listed(self, figures: dict[str, int]) -> tuple[Shorts, Flags]:
        teams = self._tournament.group_of
        known = np.array([team in figures for team in teams])
        return np.array([figures.get(team, 0) for team in teams], np.int16), known


class OffPitch:
    """The supplied figures on a batch of paths, with seeded stand-ins for the rest.

    `shootouts` is the first side's chance in each match, as (matches, width). Without it there
    are no stand-ins but lots, as in a real table.
    """

    def __init__(
        self, supplied: Supplied, record: Record, stream: Stream, shootouts: Floats | None
    ) -> None:
        self.supplied, self._record, self._stream = supplied, record, stream
        self._shootouts = shootouts
        self._shape = (record.teams, record.goals.shape[2])
        self._drawn: dict[str, Figures] = {}
        self._ballots = count()
        self._unknown: dict[str, Flags] = {}

    def figures(self, rule: str, ranking: Ranking) -> list[Figures]:
        """Sets of figures, each of which can order the level teams that it knows."""
        found = self._figures(rule, ranking)
        if rule != tiebreaks.SUPPLIED_ORDER and found and found[0][1] is not None:
            self._unknown[rule] = ~found[0][1]
        return found

    def lacking(self, rule: str) -> Flags:
        """The teams for which a rule, when it was applied, had no figure."""
        return self._unknown.get(rule, np.zeros(self._shape[0], np.bool_))

    def _figures(self, rule: str, ranking: Ranking) -> list[Figures]:
        if rule == tiebreaks.SUPPLIED_ORDER:
            return [(self._spread(order), named) for order, named in self.supplied.orders]
        if rule in tiebreaks.LISTS:
            figures, known = self.supplied.lists[rule]
            return [(self._spread(figures), None if known.all() else known)]
        if rule in tiebreaks.CARDS:
            if rule not in self._drawn:
                self._drawn[rule] = self._cards(rule)
            return [self._drawn[rule]]
        if rule in tiebreaks.SHOOTOUTS:
            return [self._shootout(ranking, if_alone=rule.endswith("if_alone"))]
        if rule == tiebreaks.LOTS:
            return [(ballots(self._stream / rule / next(self._ballots), self._shape), None)]
        return []

    def _spread(self, figures: NDArray[np.integer]) -> Shorts:
        return np.repeat(figures.astype(np.int16)[:, None], self._shape[1], axis=1)

    def _cards(self, rule: str) -> Figures:
        totals, missing = self.supplied.cards[rule]
        if self._shootouts is None:
            return self._spread(-totals), missing == 0
        teams, paths = self._shape
        rates = np.resize(missing * STAND_IN[rule], ((teams + 1) // 2, 2, 1)).astype(np.float32)
        rates = np.repeat(rates, self._shootouts.shape[1], axis=2)
        drawn = draw_scores(ScoreDistribution(), rates, paths, self._stream / rule)
        return self._spread(-totals) - drawn.reshape(-1, paths)[:teams], None

    def _shootout(self, ranking: Ranking, if_alone: bool) -> Figures:
        """Two teams, and only two, who are level after drawing their last match."""
        figures, known = np.zeros(self._shape, np.int16), np.ones(self._shape[0], np.bool_)
        paired = ranking.level_with(rank=ranking.level_on_points if if_alone else None) == 1
        for match, row in self.supplied.last_round.items():
            (first, second), goals = self._record.sides[match], self._record.goals[match]
            held = paired[first] & (ranking.rank[first] == ranking.rank[second])
            held &= goals[0] == goals[1]
            if row and row["shootout_winner"]:
                figures[self.supplied.index[row["shootout_winner"]]] = held
            elif self._shootouts is not None:
                chance = self._shootouts[match]
                luck = (self._stream / "shoot-out" / match).uniform(
                    held.size // chance.size, chance.size
                )
                won = (luck < chance).ravel()
                figures[first], figures[second] = held & won, held & ~won
            elif row and held.any():
                known[[first, second]] = False
        return figures, None if known.all() else known
