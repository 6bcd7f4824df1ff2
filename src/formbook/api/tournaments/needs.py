"""What each team needs in the last round of its group."""

from typing import Any

import polars as pl

from formbook.competitions.conditions import Condition
from formbook.competitions.groups import GroupStage
from formbook.competitions.needs import OUTCOMES, LastRound, Places, Thirds, last_rounds, places
from formbook.competitions.scenario import Scenario
from formbook.competitions.stakes import shares
from formbook.competitions.tally import Scorer, Tally
from formbook.competitions.tournament import Tournament

_WORDS = ("group", "team", "own", "other", "verdict", "depends_on")
_SCHEMA = (
    dict.fromkeys(_WORDS, pl.String)
    | dict.fromkeys(("best_place", "worst_place"), pl.Int64)
    | dict.fromkeys(("p_advance", "p_outcomes"), pl.Float64)
)


def needs(scenario: Scenario, tally: Tally) -> pl.DataFrame:
    """One row for each team of such a group, and each set of outcomes of the matches left."""
    cup = scenario.progress.tournament
    through = Scorer(cup).seats.get("advance_groups")
    rounds = list(last_rounds(cup, scenario.unlocked))
    if not (through and rounds):
        return pl.DataFrame(schema=_SCHEMA)
    stage, rows = GroupStage(cup, scenario.progress.facts), []
    proofs = {outcomes: places(stage, rounds, outcomes) for outcomes in OUTCOMES}
    thirds = Thirds(stage, _endings(scenario, rounds, proofs)) if cup.spec.best else None
    for code, (outcomes, proof) in enumerate(proofs.items()):
        for last in (last for last in rounds if _possible(scenario, last, outcomes)):
            for team in last.teams:
                missed, made = tally.last_round[team, code]
                rows.append(
                    {
                        "group": cup.group_of[cup.teams[team]],
                        "team": cup.teams[team],
                        **_results(cup, last, outcomes, cup.teams[team]),
                        **_verdict(cup, last, through, proof, thirds, team),
                        "p_advance": float(shares(made, missed + made)),
                        "p_outcomes": (missed + made) / tally.paths.sum(),
                    }
                )
    frame = pl.DataFrame(rows, _SCHEMA).fill_nan(None)
    own = pl.col("own").cast(pl.Enum(["win", "draw", "loss"]))
    return frame.sort("group", "team", own, maintain_order=True)


def _endings(
    scenario: Scenario, rounds: list[LastRound], proofs: dict[tuple[int, int], Places]
) -> dict[int, list[Places]]:
    """The proofs that may hold for each group that is finished or in its last round."""
    cup = scenario.progress.tournament
    playing = {cup.matches[k].group for k in scenario.unlocked}
    endings = {k: [proofs[0, 0]] for k, name in enumerate(cup.spec.groups) if name not in playing}
    for last in rounds:
        possible = [proofs[each] for each in OUTCOMES if _possible(scenario, last, each)]
        endings[cup.groups.index(last.teams)] = possible
    return endings


def _possible(scenario: Scenario, last: LastRound, outcomes: tuple[int, int]) -> bool:
    """A lone match is counted as if a second always ended in a home win."""
    return not any(outcomes[len(last.matches) :]) and all(
        match not in scenario.outcomes or scenario.outcomes[match].lead == 1 - outcome
        for match, outcome in zip(last.matches, outcomes, strict=False)
    )


def _results(
    cup: Tournament, last: LastRound, outcomes: tuple[int, int], team: str
) -> dict[str, str | None]:
    own, others = None, []
    for position, outcome in zip(last.matches, outcomes, strict=False):
        home, away = cup.matches[position].home, cup.matches[position].away
        if team in (home, away):
            own = ("win", "draw", "loss")[outcome if team == home else 2 - outcome]
        else:
            others.append(str(Condition(home, away, 1 - outcome)))
    return {"own": own, "other": " and ".join(others) or None}


def _verdict(
    cup: Tournament,
    last: LastRound,
    through: list[int],
    proof: Places,
    thirds: Thirds | None,
    team: int,
) -> dict[str, Any]:
    best, worst = int(proof.best[team]), int(proof.worst[team])
    ranked = {cup.spec.best.place: thirds.fate(team, proof)} if thirds and cup.spec.best else {}
    # A group's seats are numbered as its teams are.
    fates = {
        "through" if last.teams[place - 1] in through else ranked.get(place, "out")
        for place in range(best, worst + 1)
    }
    doubts = ["goals" if proof.on_goals[team] else "tiebreaks off the pitch"] * (len(fates) > 1)
    doubts += fates - {"through", "out", *doubts}
    return {
        "verdict": "depends" if doubts else fates.pop(),
        "depends_on": " and ".join(doubts) or None,
        "best_place": best,
        "worst_place": worst,
    }
