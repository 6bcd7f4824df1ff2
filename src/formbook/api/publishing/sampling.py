"""What a site takes from whole simulated paths: the what-if sample, and the likeliest bracket."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formbook.api.seasons.forecast import SeasonForecast
from formbook.api.simulations.workings import Workings
from formbook.api.tournaments.forecast import TournamentForecast
from formbook.arrays import Shorts
from formbook.competitions.batches import Sample
from formbook.competitions.bracket import Pairing
from formbook.competitions.facts import of
from formbook.competitions.leagues.season import Season
from formbook.competitions.progress import Progress
from formbook.competitions.tally import Scorer
from formbook.site.edition import Paths
from formbook.site.figures import Json

_CELLS = 20_000_000  # seats and matches over all paths: a World Cup's 100,000 fit
_LEAGUE_PATHS = 40_000
_MOST_TIES = 16  # in a round that the bracket shows


def of_tournament(
    worked: Workings[TournamentForecast, Progress], fixtures: Sequence[Json]
) -> tuple[Paths | None, list[Json]]:
    progress, cup = worked.state, worked.state.tournament
    rows = cup.bracket.size + len(cup.matches)
    seats, margins = _sample(worked, _CELLS // rows).split(cup.bracket.size)
    winners = {tie.number: tie.winner for _, tie in cup.bracket.pairings}
    outcomes = {}
    for k, fixture in enumerate(fixtures):
        if fixture["locked_score"]:
            continue
        if not fixture["knockout"]:
            outcomes[k] = 1 - np.sign(margins[fixture["row"]])
        elif (seat := winners.pop(fixture["m"], None)) is not None:  # a tie is picked once
            outcomes[k] = np.where(seats[seat] == cup.index[fixture["home"]], 0, 2)

    order = [cup.index[team] for team in worked.forecast.teams["team"]]
    reached = {}
    for event, own in Scorer(cup).seats.items() if outcomes else ():
        held = np.zeros((len(cup.teams), seats.shape[1]), np.bool_)
        np.put_along_axis(held, seats[own], True, axis=0)
        reached[f"p_{event}"] = held[order]
    paths = Paths(list(outcomes), _bytes(list(outcomes.values())), reached) if outcomes else None
    return paths, _bracket(progress, seats)


def of_league(worked: Workings[SeasonForecast, Season], fixtures: Sequence[Json]) -> Paths | None:
    season = worked.state
    if not (coming := season.coming()):
        return None
    clubs, order = len(season.teams), [season.index[t] for t in worked.forecast.teams["team"]]
    rank, points, margins, promoted = _sample(worked, _LEAGUE_PATHS).split(
        clubs, clubs, len(coming)
    )
    places = rank[order] + 1
    reached = {
        f"p_{z}": (places >= first) & (places <= last) for z, (first, last) in season.zones.items()
    }
    if len(promoted):
        reached[f"p_{worked.forecast.play_off}_by_play_off"] = promoted == np.array(order)[:, None]
    picked = {
        k: coming.index(each["row"]) for k, each in enumerate(fixtures) if each["row"] in coming
    }
    outcomes = _bytes(1 - np.sign(margins[list(picked.values())]))
    return Paths(list(picked), outcomes, reached, points[order])


def _sample(worked: Workings[Any, Any], most: int) -> Sample:
    return replace(worked.run, sims=min(worked.run.sims, most, 100_000)).shared(
        worked.fitted, worked.sample
    )


def _bytes(outcomes: Any) -> NDArray[np.uint8]:
    return np.array(outcomes, np.uint8)


def _bracket(progress: Progress, seats: Shorts) -> list[Json]:
    """From the final backwards, so that each tie stands beside the two that feed it."""
    cup = progress.tournament
    if not cup.bracket.main or cup.bracket.champion is None:
        return []
    wanted, rounds = [cup.bracket.champion], []
    champion = _slots(progress, seats, wanted)
    champion[0] |= {"certain": progress.finished, "won": progress.finished}
    rounds.append({"title": "Champion", "ties": [champion], "forks": False})
    for stage in reversed(cup.bracket.main):
        if len(stage.pairings) > _MOST_TIES:
            break
        by_winner = {tie.winner: tie for tie in stage.pairings}
        ties = [by_winner.pop(seat) for seat in wanted if seat in by_winner]
        forks = len(ties) == len(wanted) > 1 and not by_winner
        ties += by_winner.values()
        wanted = [seat for tie in ties for seat in tie.seats]
        slots = _slots(progress, seats, wanted)
        shown = [_real(progress, tie) or slots[2 * k : 2 * k + 2] for k, tie in enumerate(ties)]
        if any(each.pot for each in cup.bracket.main):  # a random draw makes no pairing likely
            shown = [tie for tie in shown if all(slot.get("certain") for slot in tie)]
        rounds += [{"title": stage.title, "ties": shown, "forks": forks}] * bool(shown)
    return rounds[::-1] if len(rounds) > 1 else []


def _slots(progress: Progress, seats: Shorts, wanted: list[int]) -> list[Json]:
    """The likeliest pairs of seat and team come first, and no team is seated twice."""
    teams = progress.tournament.teams
    chances = (
        np.array([np.bincount(seats[s], minlength=len(teams)) for s in wanted]) / seats.shape[1]
    )
    slots: list[Json] = [{"team": None} for _ in wanted]
    while chances.max() > 0:
        slot, team = np.unravel_index(chances.argmax(), chances.shape)
        certain = progress.groups_finished and progress.draw.occupants([wanted[slot]]) == {team}
        slots[slot] = _slot(teams[team], float(chances[slot, team]), certain=certain)
        chances[slot], chances[:, team] = 0, 0
    return slots


def _real(progress: Progress, tie: Pairing) -> list[Json]:
    facts = progress.facts
    legs = facts.legs.get(tie.number, [])
    return [
        _slot(team, 1, certain=True)
        | {"goals": sum(of(leg, team) for leg in legs) if legs else ""}
        | {"won": facts.winners.get(tie.number) == team}
        for team in facts.pairings.get(tie.number, ())
    ]


def _slot(team: str, chance: float, *, certain: bool) -> Json:
    return {"team": team, "p": chance, "certain": certain, "goals": "", "won": False}
