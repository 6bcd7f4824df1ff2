"""Which chances are proved, by team and column. Any other 0 or 1 is only what the paths showed."""

from collections.abc import Sequence
from typing import Any

from formbook.competitions.progress import Progress
from formbook.competitions.tally import Scorer, place_event

Settled = dict[str, list[str]]
Rows = Sequence[dict[str, Any]]


def of_tournament(teams: Rows, progress: Progress) -> Settled:
    cup, found = progress.tournament, {}
    seats = {f"p_{event}": own for event, own in Scorer(cup).seats.items()}
    places = [key for key in seats if key.startswith("p_finish_")]
    road = [*(f"p_reach_{stage.key}" for stage in cup.bracket.main), "p_champion"]
    open_groups = {cup.group_of[m.home] for m in progress.meetings() if not (m.stage or m.result)}
    holders = {key: progress.draw.occupants(seats[key]) for key in seats if not open_groups}
    eliminated = progress.eliminated()
    for row in teams:
        team, keys = row["team"], list(seats) if progress.finished else []
        keys += [key for key, there in holders.items() if cup.index[team] in there]
        if team in cup.group_of and cup.group_of[team] not in open_groups:
            keys += places
            waits = open_groups and cup.spec.best and row[f"p_{place_event(cup.spec.best.place)}"]
            if not waits:
                keys += ["p_advance_groups", *(road[:1] if row["p_advance_groups"] else seats)]
        keys += road if team in eliminated else []
        found[team] = _whole(row, keys)
    return found


def of_season(teams: Rows, keys: Sequence[str], remaining: int) -> Settled:
    return {row["team"]: _whole(row, () if remaining else keys) for row in teams}


def _whole(row: dict[str, Any], keys: Sequence[str]) -> list[str]:
    """Lots, and cards that are not known, can leave a finished stage in doubt."""
    return [key for key in dict.fromkeys(keys) if row.get(key) in (0, 1)]
