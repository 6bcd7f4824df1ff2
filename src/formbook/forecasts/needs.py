"""What each team needs in the last round of its group."""

from typing import Any

import polars as pl

from formbook.competitions.conditions import Condition
from formbook.competitions.counts import Tally
from formbook.competitions.endings import Endings, is_possible
from formbook.competitions.needs import LastRound, Places, Thirds, onward_slots
from formbook.competitions.progress import Progress
from formbook.competitions.stakes import shares

_WORDS = ("group", "team", "own", "other", "verdict", "depends_on")
_SCHEMA = (
    dict.fromkeys(_WORDS, pl.String)
    | dict.fromkeys(("best_place", "worst_place"), pl.Int64)
    | dict.fromkeys(("p_advance", "p_outcomes"), pl.Float64)
)


def needs(progress: Progress, tally: Tally, endings: Endings | None) -> pl.DataFrame:
    """One row for each team of such a group, and each set of outcomes of the matches left."""
    competition = progress.competition
    if not endings:
        return pl.DataFrame(schema=_SCHEMA)
    through, rows = onward_slots(competition, endings.table.stage), []
    for code, (outcomes, proof) in enumerate(endings.proofs.items()):
        for last in (last for last in endings.rounds if is_possible(last, outcomes)):
            for team in last.teams:
                missed, made = tally.last_round[team, code]
                rows.append(
                    {
                        "group": last.group or None,
                        "team": competition.teams[team],
                        **_results(last, outcomes, competition.teams[team]),
                        **_verdict(last, through, proof, endings.thirds, team),
                        "p_advance": float(shares(made, missed + made)),
                        "p_outcomes": (missed + made) / tally.paths.sum(),
                    }
                )
    frame = pl.DataFrame(rows, _SCHEMA).fill_nan(None)
    own = pl.col("own").cast(pl.Enum(["win", "draw", "loss"]))
    return frame.sort("group", "team", own, maintain_order=True)


def _results(last: LastRound, outcomes: tuple[int, int], team: str) -> dict[str, str | None]:
    own, others = None, []
    for position, outcome in zip(last.matches, outcomes, strict=False):
        home, away = last.table.matches[position][:2]
        if team in (home, away):
            own = ("win", "draw", "loss")[outcome if team == home else 2 - outcome]
        else:
            others.append(str(Condition(home, away, 1 - outcome)))
    return {"own": own, "other": " and ".join(others) or None}


def _verdict(
    last: LastRound, through: list[int], proof: Places, thirds: Thirds | None, team: int
) -> dict[str, Any]:
    stage, best, worst = last.table.stage, int(proof.best[team]), int(proof.worst[team])
    ranked = {thirds.place: thirds.fate(team, proof)} if thirds else {}
    slots = [stage.places[row] for row in stage.groups[last.group]]
    fates = {
        "through" if slots[place - 1] in through else ranked.get(place, "out")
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
