"""Figures for the tiebreak rules that scores cannot supply: shoot-outs, cards, lists and lots."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Flags, Integers, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.match import Match, of
from formbook.competitions.ranking import Ranking
from formbook.competitions.stages.table_matches import TableMatches
from formbook.competitions.strengths import WORLDS
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import ScoreDistribution

if TYPE_CHECKING:
    from formbook.competitions.progress import Progress
    from formbook.competitions.stages.standings import Standings

Figures = tuple[Shorts, Flags | None]
"""Every team's figure on every path and, unless all are, which teams' figures are known."""

# The stand-in for a side's cards in one match is Poisson, with the same mean for every team.
STAND_IN = {"cards": 2.0, "yellow_cards": 2.0, "red_cards": 0.1}
MOST_STAND_INS = 15  # matches: more would not change that the rule is a lottery


class Supplied:
    """The figures that the format and the results hold for one table, by team."""

    def __init__(self, progress: "Progress", table: TableMatches) -> None:
        self._progress, self._table, self._spec = progress, table, progress.competition.spec

    @cached_property
    def fixtures(self) -> dict[str, list[int]]:
        """The positions of each team's matches, in date order."""
        found: dict[str, list[int]] = {team: [] for team in self._table.index}
        matches = enumerate(self._table.matches)
        for position, match in sorted(matches, key=lambda item: item[1].setting.date or date.max):
            found[match.home].append(position)
            found[match.away].append(position)
        return found

    @cached_property
    def finished(self) -> Flags:
        """The teams that have nothing left to play here, or in a table that is carried in."""
        own = np.array([self._table.locked[theirs].all() for theirs in self.fixtures.values()])
        carried = (
            self._progress.supplied[stage.key].finished for stage in self._table.stage.carried
        )
        return np.all([own, *carried], axis=0)

    @cached_property
    def cards(self) -> dict[str, tuple[Integers, Integers]]:
        """By rule, each team's total, and the number of its matches that have no figure."""
        found, matches = {}, self._table.matches
        opening = self._table.stage is self._progress.competition.stages[0]
        totals = self._spec.played.cards if opening else {}
        for rule in tiebreaks.CARDS:
            counted: list[list[int | None]] = [
                [totals[team]]
                if rule == "cards" and team in totals and done
                else [self._cards(rule, matches[k], team) for k in theirs]
                for (team, theirs), done in zip(self.fixtures.items(), self.finished, strict=True)
            ]
            found[rule] = (
                np.array([sum(filter(None, cards)) for cards in counted]),
                np.array([cards.count(None) for cards in counted]),
            )
        return found

    @cached_property
    def lists(self) -> dict[str, tuple[Shorts, Flags]]:
        points = self._progress.competition.rankings
        levels = sorted(set(points.values()))
        return {
            "fifa_ranking": self._listed({team: levels.index(p) for team, p in points.items()}),
            "seeding": self._ordered(self._spec.seeding),
        }

    @cached_property
    def orders(self) -> list[tuple[Shorts, Flags]]:
        orders = map(self._ordered, self._progress.orders)
        return [(figures, named) for figures, named in orders if self.finished[named].all()]

    @cached_property
    def last_round(self) -> list[int]:
        """The matches that are the last of both their teams."""
        return [
            position
            for position, match in enumerate(self._table.matches)
            if position == self.fixtures[match.home][-1] == self.fixtures[match.away][-1]
        ]

    def _cards(self, rule: str, match: Match, team: str) -> int | None:
        if match.result is None:
            return None
        points, yellow, red = (of(match.result, team, name) for name in ("cards", "yellow", "red"))
        scale = self._table.stage.rules.card_points
        if points is None and yellow is not None:
            points = scale.yellow * yellow + scale.red * (red or 0)
        found = {"cards": points, "yellow_cards": yellow, "red_cards": red}[rule]
        return None if found is None else abs(int(found))

    def _ordered(self, order: Sequence[str]) -> tuple[Shorts, Flags]:
        return self._listed({team: -position for position, team in enumerate(order)})

    def _listed(self, figures: Mapping[str, int]) -> tuple[Shorts, Flags]:
        teams = self._table.index
        known = np.array([team in figures for team in teams])
        return np.array([figures.get(team, 0) for team in teams], np.int16), known


class FairPlay:
    """The supplied figures on a batch of paths, with seeded stand-ins for the rest."""

    def __init__(self, standings: "Standings") -> None:
        self._standings, paths = standings, standings.paths
        self.supplied = paths.progress.supplied[standings.stage.key]
        self._stream = paths.stream / standings.stage.key
        self._shape = (standings.record.teams, paths.width)
        self._drawn: dict[str, Figures] = {}
        self._ballots = count()
        self.lacking: dict[str, Flags] = {}  # by rule, the teams for which it had no figure

    def figure(self, rule: str, ranking: Ranking) -> Shorts | None:
        """A rule is passed over for level teams unless it has the figure of every one."""
        if rule == tiebreaks.LOTS:
            lots = (self._stream / rule / next(self._ballots)).uniform(*ranking.rank.shape)
            return (lots * 2**15).astype(np.int16)
        total, by_row = None, self._standings.by_row
        for figures, known in self._figures(rule, ranking):
            usable = by_row(figures)
            if known is not None:
                usable = ranking.unless_any(usable, by_row(self._on_every_path(~known)))
                self.lacking |= {} if rule == tiebreaks.SUPPLIED_ORDER else {rule: ~known}
            total = usable if total is None else np.where(total == 0, usable, total)
        return total

    def cards(self, rule: str) -> Figures:
        """Here and in the tables that are carried in."""
        if rule not in self._drawn:
            parts = [each.fair_play.cards(rule) for each in self._standings.earlier]
            parts += [self._own_cards(rule)] if self._standings.table.matches else []
            flags = [known for _, known in parts if known is not None]
            totals = np.sum([figures for figures, _ in parts], axis=0, dtype=np.int16)
            self._drawn[rule] = np.asarray(totals), np.all(flags, axis=0) if flags else None
        return self._drawn[rule]

    def _figures(self, rule: str, ranking: Ranking) -> list[Figures]:
        """Sets of figures, each of which can order the level teams that it knows."""
        if rule == tiebreaks.SUPPLIED_ORDER:
            return [(self._on_every_path(order), named) for order, named in self.supplied.orders]
        if rule in tiebreaks.LISTS:
            figures, known = self.supplied.lists[rule]
            return [(self._on_every_path(figures), None if known.all() else known)]
        if rule in tiebreaks.CARDS:
            return [self.cards(rule)]
        if rule in tiebreaks.SHOOTOUTS:
            return [self._shootout(ranking, if_alone=rule.endswith("if_alone"))]
        return []

    def _on_every_path(self, figures: NDArray[np.integer] | Flags) -> Shorts:
        return np.repeat(figures.astype(np.int16)[:, None], self._shape[1], axis=1)

    def _own_cards(self, rule: str) -> Figures:
        totals, missing = self.supplied.cards[rule]
        if not self._standings.paths.stand_ins:
            return self._on_every_path(-totals), missing == 0
        teams, paths = self._shape
        means = np.minimum(missing, MOST_STAND_INS) * STAND_IN[rule]
        rates = np.resize(means, ((teams + 1) // 2, 2, 1)).astype(np.float32).repeat(WORLDS, axis=2)
        drawn = draw_scores(ScoreDistribution(), rates, paths, self._stream / rule)
        return self._on_every_path(-totals) - drawn.reshape(-1, paths)[:teams], None

    def _shootout(self, ranking: Ranking, if_alone: bool) -> Figures:
        """Two teams, and only two, who are level after drawing their last match."""
        standings, paths = self._standings, self._standings.paths
        figures, known = np.zeros(self._shape, np.int16), np.ones(self._shape[0], np.bool_)
        rivals = ranking.level_with(rank=ranking.level_on_points if if_alone else None)
        paired, rank = standings.by_team(rivals) == 1, standings.by_team(ranking.rank)
        for position in self.supplied.last_round:
            first, second = standings.table.sides[position]
            goals = standings.record.goals[position]
            held = paired[first] & (rank[first] == rank[second]) & (goals[0] == goals[1])
            match = standings.table.matches[position]
            if match.result and match.result["shootout_winner"]:
                figures[standings.table.index[match.result["shootout_winner"]]] = held
            elif paths.stand_ins:
                chance = paths.ratings.shootout(first, second) if paths.ratings else np.full(1, 0.5)
                luck = (self._stream / "shoot-out" / position).uniform(1, held.size)
                won = (luck.reshape(-1, chance.size) < chance).ravel()
                figures[first], figures[second] = held & won, held & ~won
            elif match.locked and held.any():
                known[[first, second]] = False
        return figures, None if known.all() else known
