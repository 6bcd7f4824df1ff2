"""The knockout rounds: the ties that are fixed, and a projection of the rest from the counts."""

from math import isclose

import numpy as np

from formbook.arrays import Flags
from formbook.competitions.match import Match
from formbook.competitions.slots import EMPTY
from formbook.competitions.stages.knockout import Knockout, Pairing
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.result import Forecast
from formbook.forecasts.team_chances import possible_holders
from formbook.site.figures import Json

_LARGEST_POT = 2  # a draw from more makes no pairing likely


def bracket(pipeline: Pipeline, forecast: Forecast) -> list[Json]:
    """Each round's `title` and `ties`, and whether it is `drawn` and `forks` into the next.

    A tie is `fixed` or projected. Its sides have `p`: in a fixed tie the chance of winning it, and
    otherwise that of reaching the round at all, which may be `proved`.
    """
    competition = pipeline.competition
    road = [stage for stage in competition.road if isinstance(stage, Knockout)]
    if not road or competition.season:
        return []
    projection = _Projection(pipeline, forecast, possible_holders(pipeline))
    ties = {stage: projection.ties(stage) for stage in road}
    is_drawn = any(
        stage.rules.reseed or max(map(len, stage.pots), default=0) > _LARGEST_POT for stage in road
    )
    rounds: list[Json] = []
    wanted: list[int] = []
    for stage in reversed(road):  # so that each tie stands beside those that feed it
        by_winner = {pairing.winner: pairing for pairing in stage.pairings}
        order = [by_winner.pop(slot) for slot in wanted if slot in by_winner]
        forks = len(order) == len(wanted) > 1 and not by_winner
        order += by_winner.values()
        wanted = [slot for pairing in order for slot in _feeding(pairing)]
        shown = [ties[stage][pairing.number] for pairing in order]
        if is_drawn:
            shown, forks = [tie for tie in shown if tie["fixed"]], False
        rounds.insert(0, _round(stage, shown, forks))
    for stage in (stage for stage in competition.knockouts if stage.placing):
        fixed = [tie for tie in projection.ties(stage).values() if tie["fixed"]]
        rounds.append(_round(stage, fixed, False))
    return [each for each in rounds if each["ties"]]


def _round(stage: Knockout, ties: list[Json], forks: bool) -> Json:
    return {"title": stage.title, "ties": ties, "forks": forks, "drawn": bool(stage.pots)}


def _feeding(pairing: Pairing) -> list[int]:
    return [pot[0] for pot in pairing.pots]


class _Projection:
    """One way that the competition may go, on which each round's likelier team wins its tie."""

    def __init__(self, pipeline: Pipeline, forecast: Forecast, may: Flags) -> None:
        self._progress, self._competition = pipeline.progress, pipeline.competition
        self._tally, self._rounds, self._may = pipeline.tally, pipeline.tallier.rounds, may
        self._chances = {row["team"]: row for row in forecast.teams.to_dicts()}
        self._settled = forecast.settled
        known = self._progress.known
        self._holders: list[int] = known.slots[:, known.possible.argmax()].tolist()
        for stage in self._competition.tables:
            slots = self._competition.places_of(stage)
            for rows in stage.groups.values():
                self._order([slots[row] for row in rows])

    def ties(self, stage: Knockout) -> dict[int, Json]:
        """By number. Rounds are asked for in the order of play."""
        games: dict[int, list[Match]] = {}
        for match in self._progress.matches:
            if match.stage is stage:
                games.setdefault(match.number, []).append(match)
        self._seat(stage)
        return {p.number: self._tie(stage, p, games.get(p.number, [])) for p in stage.pairings}

    def _order(self, slots: list[int]) -> None:
        """Fill a table's places with its likeliest teams, by their mean place."""
        counts = self._tally.places[slots]
        seen = counts.sum(axis=0)
        teams = np.argsort(-seen, kind="stable")[: len(slots)]
        mean = np.arange(len(slots)) @ counts[:, teams] / np.maximum(seen[teams], 1)
        for slot, team in zip(slots, teams[np.argsort(mean, kind="stable")], strict=True):
            if self._holders[slot] == EMPTY:
                self._holders[slot] = int(team)

    def _seat(self, stage: Knockout) -> None:
        """A side takes the first team of its pot that is free, else its rival's likeliest one."""
        holders = self._holders
        taken = {holders[slot] for pairing in stage.pairings for slot in pairing.sides}
        for pairing in stage.pairings:
            for slot, pot in zip(pairing.sides, pairing.pots, strict=True):
                if holders[slot] == EMPTY:
                    free = (holders[s] for s in pot if holders[s] not in taken)
                    holders[slot] = next(free, EMPTY)
                    taken.add(holders[slot])
        sides = [pair for p in stage.pairings for pair in (p.sides, p.sides[::-1])]
        gaps = [(slot, rival) for slot, rival in sides if holders[slot] == EMPTY != holders[rival]]
        if stage.placing or not gaps:
            return
        counts = self._tally.meetings[self._rounds.index(stage)]
        slots, rivals = map(list, zip(*gaps, strict=True))
        met = (counts + counts.T)[[holders[rival] for rival in rivals]] * self._may[slots]
        met[:, list(taken - {EMPTY})] = 0
        while met.max() > 0:
            k, team = np.unravel_index(met.argmax(), met.shape)
            holders[slots[k]] = int(team)
            met[k], met[:, team] = 0, 0

    def _tie(self, stage: Knockout, pairing: Pairing, games: list[Match]) -> Json:
        names, index = self._competition.teams, self._competition.index
        teams = [None if (k := self._holders[s]) == EMPTY else names[k] for s in pairing.sides]
        if games and set(teams) != {games[0].home, games[0].away}:
            teams = [games[0].home, games[0].away]
        certain = [
            bool(games or (team and self._may[slot].sum() == 1 == self._may[slot, index[team]]))
            for slot, team in zip(pairing.sides, teams, strict=True)
        ]
        fixed = all(certain) and (bool(games) or not stage.rules.if_level)
        onward, winner = self._onward(pairing), games and self._progress.winner(games[0])
        key = onward if fixed else f"p_reach_{stage.key}"
        sides: list[Json] = [
            {
                "team": team,
                "certain": sure,
                "p": self._chances[team].get(key) if team else None,
                "proved": key in self._settled.get(team or "", ()),
                "won": bool(winner) and team == winner,
                "score": _score(stage, games, team),
            }
            for team, sure in zip(teams, certain, strict=True)
        ]
        if fixed and not isclose(
            sum(side["p"] or 0 for side in sides), 1
        ):  # a loser may yet return
            sides = [side | {"p": None} for side in sides]
        ranked = sorted(
            filter(None, teams), key=lambda t: (t != winner, -(self._chances[t].get(onward) or 0))
        )
        for slot, team in zip((pairing.winner, pairing.loser), ranked, strict=False):
            self._holders[slot] = index[team]
        days = [game.day for game in games if not game.result] or [pairing.legs[0].date]
        day = games[-1].day if winner else days[0]
        return {
            "sides": sides,
            "fixed": fixed,
            "decided": bool(winner),
            "penalties": any(game.result and game.result["shootout_winner"] for game in games[-1:]),
            "date": day and day.isoformat(),
        }

    def _onward(self, pairing: Pairing) -> str:
        """The column that the winner of a tie is sure of, and its loser is not."""
        events = self._competition.events.items()
        found = (e for e, slots in events if pairing.winner in slots and pairing.loser not in slots)
        return f"p_{next(found, '')}"


def _score(stage: Knockout, games: list[Match], team: str | None) -> int | None:
    """Goals over the legs so far, or in a series the games won."""
    scores = [g.goals[:: 1 if g.home == team else -1] for g in games if g.result and g.goals]
    if not scores:
        return None
    is_series = stage.rules.best_of > 1
    return sum(own > other if is_series else own for own, other in scores)
