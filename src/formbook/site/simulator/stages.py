"""A competition's stages and results, with every name and rule resolved to numbers.

assets/what-if/types.d.ts describes each field.
"""

from collections import Counter
from typing import Any

import numpy as np

from formbook.arrays import Flags, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.competitions.real_tables import pairing_proof
from formbook.competitions.stages.fair_play import MOST_STAND_INS, STAND_IN, Supplied
from formbook.competitions.stages.knockout import Knockout
from formbook.competitions.stages.table import Table
from formbook.competitions.stages.ties import RealTie
from formbook.competitions.tiebreaks import HEAD_TO_HEAD, IF_TWO, OPPONENTS, Weights
from formbook.results import plain
from formbook.site.figures import Json
from formbook.site.slugs import slugs

_PLAIN_STEPS = {
    "points": "points",
    tiebreaks.FIRST_PHASE: "earlierPlace",
    tiebreaks.UNROUNDED: "unrounded",
    tiebreaks.LOTS: "lots",
}


def competition_data(progress: Progress) -> Json:
    competition = progress.competition
    named = slugs(competition.teams)
    teams = [named[team] for team in competition.teams]
    return {
        "teams": teams,
        "slots": competition.size,
        "stages": [
            _table(progress, stage) if isinstance(stage, Table) else _round(progress, stage)
            for stage in competition.stages
        ],
        "matches": _matches(progress, teams),
        "events": [{"key": key, "slots": slots} for key, slots in competition.events.items()],
        "divisions": [competition.stages.index(stage) for stage in competition.divisions],
        "marksOvertime": competition.heeds_overtime,
        "extraTimeShare": competition.spec.extra_time_share,
    }


def _matches(progress: Progress, teams: list[str]) -> list[Json]:
    """A match's id counts its sides' meetings, so that it outlasts a change of date."""
    met, found = Counter[str](), []
    for table in progress.tables.values():
        scores, by_place = table.scores[..., 0].tolist(), table.by_place.tolist()
        for k, (match, sides) in enumerate(zip(table.matches, table.sides.tolist(), strict=True)):
            pair = "_".join(teams[side] for side in sides)
            met[pair] += match.certain
            found.append(
                {
                    "id": pair + f"_{met[pair]}" * (met[pair] > 1) if match.certain else None,
                    "sides": sides,
                    "score": scores[k] if match.locked else None,
                    "byPlace": by_place[k],
                }
            )
    return found


def _table(progress: Progress, stage: Table) -> Json:
    stages, table, rules = progress.competition.stages, progress.tables[stage.key], stage.rules
    adjusted, played = progress.adjusted(stage), Weights(win=1, draw=1, loss=1)
    best, most = stage.ranking, max(map(len, stage.groups.values()))
    meetings = max(each.rules.meetings for each in (stage, *stage.carried))
    return {
        "kind": "table",
        "key": stage.key,
        "title": stage.title,
        "groups": [
            {"name": name, "start": rows.start, "stop": rows.stop}
            for name, rows in stage.groups.items()
        ],
        "continues": stage.continues,
        "isRanking": best is not None,
        "placeRanked": best.place if best and best.count and not best.teams else None,
        "entering": stage.entering,
        "firstSlot": stage.places.start,
        "pots": stage.pot_of.tolist() if rules.pots else None,
        "members": table.groups and [team for teams in table.groups.values() for team in teams],
        "matches": [table.first, table.first + len(table.matches)],
        "hosts": stage.hosts[:most, :most].tolist() if table.by_place.any() else None,
        "carried": [
            {"stage": stages.index(earlier), "surplusFrom": stage.surplus_from(earlier)}
            for earlier in stage.carried
        ],
        "carriesAmong": rules.carry == "among",
        "halving": stage.halving.tolist(),
        "adjusted": None if adjusted is None else adjusted[:, 0].tolist(),
        "figures": tiebreaks.counts(rules.points.weights) | {"played": (played, played)},
        "steps": [_step(rule, progress, stage) for rule in tiebreaks.complete(rules.tiebreaks)],
        "cards": _cards(progress, stage),
        "meetingsDue": meetings * rules.head_to_head_when_complete,
        "best": list(stage.best),
        "mirror": stage.mirror and stages.index(stage.mirror),
        "allocation": {
            sum(1 << group for group in through): rows for through, rows in stage.allocation.items()
        }
        or None,
    }


def _step(rule: str, progress: Progress, stage: Table) -> Json:
    """A tiebreak rule, as one of the few kinds of step that the simulator has."""
    supplied = progress.supplied[stage.key]
    if rule in _PLAIN_STEPS:
        return {"kind": _PLAIN_STEPS[rule]}
    if rule in tiebreaks.OVERALL:
        return {"kind": "sum", "figure": rule}
    if rule == tiebreaks.IN_GROUP:
        return {"kind": "inGroup", "figure": "points"}
    if rule.startswith(HEAD_TO_HEAD):
        figure = rule.removeprefix(HEAD_TO_HEAD).removesuffix(IF_TWO)
        return {"kind": "mutual", "figure": figure, "pairsOnly": rule.endswith(IF_TWO)}
    if rule in tiebreaks.REPEATS:
        return {"kind": "repeat", "pairsOnly": rule == tiebreaks.REAPPLY_TO_PAIRS}
    if rule in tiebreaks.OF_OPPONENTS:
        return {"kind": "opponents", "figure": rule.removeprefix(OPPONENTS)}
    if rule in tiebreaks.CARDS:
        return {"kind": "cards", "figure": rule}
    if rule in tiebreaks.SHOOTOUTS:
        matches = _last_round(progress, stage, supplied)
        return {"kind": "shootout", "ifAlone": rule.endswith("if_alone"), "matches": matches}
    if rule == tiebreaks.REAL_PAIRING:
        proof = pairing_proof(progress, stage)
        return {"kind": "pairing", "ahead": None if proof is None else proof[:, 0].tolist()}
    lists = supplied.orders if rule == tiebreaks.SUPPLIED_ORDER else [supplied.lists[rule]]
    return {"kind": "lists", "lists": [_where_known(*each) for each in lists]}


def _where_known(figures: Shorts, known: Flags) -> Any:
    return np.where(known, figures.astype(object), np.array(None)).tolist()


def _last_round(progress: Progress, stage: Table, supplied: Supplied) -> list[Json]:
    table = progress.tables[stage.key]

    def winner(match: Match) -> int | None:
        return table.index.get(match.result["shootout_winner"]) if match.result else None

    return [
        {"match": table.first + k, "winner": winner(table.matches[k])} for k in supplied.last_round
    ]


def _cards(progress: Progress, stage: Table) -> Json:
    """Under each rule that any table has, since a later one may carry this one's cards."""
    used = {rule for table in progress.competition.tables for rule in table.rules.tiebreaks}
    found = {}
    for rule in tiebreaks.CARDS if progress.tables[stage.key].matches else ():
        if rule in used:
            totals, missing = progress.supplied[stage.key].cards[rule]
            unknown = np.minimum(missing, MOST_STAND_INS) * STAND_IN[rule]
            found[rule] = {"known": totals.tolist(), "unknown": unknown.round(3).tolist()}
    return found


def _round(progress: Progress, stage: Knockout) -> Json:
    competition, rules, index = progress.competition, stage.rules, stage.index
    pots = list(dict.fromkeys(pot for tie in stage.pairings for pot in tie.pots))
    numbers = {pot: number for number, pot in enumerate(pots)}
    tiers = competition.spec.tiers or [[team] for team in competition.spec.seeding]
    return {
        "kind": "round",
        "key": stage.key,
        "title": stage.title,
        "onRoad": not stage.placing,
        "pots": pots,
        "ties": [
            {
                "pots": [numbers[pot] for pot in tie.pots],
                "sides": tie.sides,
                "winner": tie.winner,
                "date": plain(tie.legs[0].date),
                "hosts": [
                    None if leg.first_at_home else sorted(index[t] for t in leg.hosts if t in index)
                    for leg in tie.legs
                ],
            }
            for tie in stage.pairings
        ],
        "hosting": stage.hosting,
        "isSeries": rules.best_of > 1,
        "extraTime": rules.extra_time,
        "awayGoals": rules.away_goals,
        "seededHost": None
        if rules.grounds not in ("higher", "lower")
        else ("higher" if rules.grounds == "higher" and rules.legs == 1 else "lower"),
        "reseed": rules.reseed,
        "apart": rules.apart,
        "ifLevel": rules.if_level,
        "table": stage.table and competition.stages.index(stage.table),
        "seeds": list(stage.seeds.items()),
        "tiers": [[index[team] for team in tier] for tier in tiers],
        "real": [_real_tie(tie, stage) for tie in progress.ties[stage.key]],
    }


def _real_tie(tie: RealTie, stage: Knockout) -> Json:
    games, goals, won = range(stage.rules.games), tie.goals, tie.games_won
    return {
        "teams": [stage.index[team] for team in tie.teams],
        "positions": tie.positions,
        "goals": [goals.get(game) for game in games],
        "won": [won.get(game) for game in games],
        "winner": stage.index[tie.winner] if tie.winner else None,
        "level": tie.level,
    }
