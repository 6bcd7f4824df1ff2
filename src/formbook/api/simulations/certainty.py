"""Which chances are proved, by team and column. Any other 0 or 1 is only what the paths showed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.table import SeasonTable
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


def of_season(teams: Rows, season: Season, seed: int) -> Settled:
    found: Settled = {}
    play_off, rules = SeasonTable(season, seed).play_off, season.rules.play_off
    ties = play_off.facts if play_off else None
    beaten = (
        {t for m, won in ties.winners.items() for t in ties.pairings[m] if t != won}
        if ties
        else set()
    )
    for row in teams:
        open_ = _open_places(row, teams, season)
        keys = [
            f"p_{zone}"
            for zone, (first, last) in season.zones.items()
            if len({first <= place <= last for place in open_}) == 1
        ]
        if play_off and rules:
            outside = not any(place - 1 in play_off.places for place in open_)
            over = row["team"] in beaten or len(beaten) == len(play_off.places) - 1
            keys += [f"p_{rules.prize}_by_play_off"] * (outside or over)
        found[row["team"]] = _whole(row, keys)
    return found


def _open_places(club: dict[str, Any], teams: Rows, season: Season) -> Sequence[int]:
    """At least the places that a club can still take. Points prove none before a split is over."""
    if season.finished:
        return [place for place, p in enumerate(club["p_position"], 1) if p]
    if season.rules.split:
        return range(1, len(teams) + 1)
    left = Counter(season.sides[season.remaining].ravel().tolist())
    scale = season.rules.points.model_dump().values()
    least, most = (
        {t["team"]: t["points"] + each * left[season.index[t["team"]]] for t in teams}
        for each in (min(scale), max(scale))
    )
    above = sum(points > most[club["team"]] for points in least.values())
    return range(above + 1, sum(points >= least[club["team"]] for points in most.values()) + 1)


def _whole(row: dict[str, Any], keys: Sequence[str]) -> list[str]:
    """Lots, and cards that are not known, can leave a finished stage in doubt."""
    return [key for key in dict.fromkeys(keys) if row.get(key) in (0, 1)]
