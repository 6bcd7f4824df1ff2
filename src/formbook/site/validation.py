"""The checks that a forecast must pass before it replaces a published one."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from pydantic import ValidationError

from formbook.errors import FormbookError
from formbook.site.charts.subjects import OUTCOMES
from formbook.site.edition import Edition
from formbook.site.figures import Json
from formbook.site.race_facts import entrants
from formbook.site.schemas import schema_of

_ROUNDING = 1e-6
_NO_FINISHER = 0.02  # a race may have no winner, and a fitted model's sums are not exact
_SHOWN = 5


def validate(edition: Edition, files: Mapping[str, Json]) -> None:
    faults = [*_shapes(edition, files)] or [*_contents(edition, files), *_cutoffs(edition)]
    if faults:
        more = f" And {len(faults) - _SHOWN} more." * (len(faults) > _SHOWN)
        raise FormbookError(
            f"{edition.title} failed its checks, so nothing was published. "
            f"{' '.join(faults[:_SHOWN])}{more}"
        )


def _shapes(edition: Edition, files: Mapping[str, Json]) -> Iterator[str]:
    for name, content in files.items():
        yield from (f"{name}.json: {key} is {value}." for key, value in _wild(content))
        try:
            schema_of(name, edition.of_races).model_validate(content)
        except ValidationError as error:
            for each in error.errors():
                yield f"{name}.json, {'.'.join(map(str, each['loc']))}: {each['msg']}."


def _wild(value: object, key: str = "") -> Iterator[tuple[str, float]]:
    """Numbers that are not finite, and chances outside 0 to 1."""
    pairs = value.items() if isinstance(value, dict) else ((key, each) for each in value)  # type: ignore[attr-defined]
    for name, each in pairs:
        if isinstance(each, dict | list):
            yield from _wild(each, name)
        elif isinstance(each, float) and not (
            0 <= each <= 1 if name.startswith("p_") else math.isfinite(each)
        ):
            yield name, each


def _contents(edition: Edition, files: Mapping[str, Json]) -> Iterator[str]:
    check = _championship if edition.of_races else _league if edition.is_league else _tournament
    for name in ("predictions", "predictions_opening"):
        if forecast := files.get(name):
            yield from check(forecast)
            for match in forecast.get("match_predictions", ()):
                if match["p_draw"] is not None or not match.get("locked_score"):
                    what = f"The outcomes of {match['home']} v {match['away']}"
                    yield from _sum(what, (match[key] for key in OUTCOMES), 1)


def _tournament(cup: Json) -> Iterator[str]:
    teams = cup["team_predictions"]
    road = [f"p_reach_{key}" for key in cup["rounds"]]
    road += ["p_champion"] * (teams[0]["p_champion"] is not None)
    places = [key for key in teams[0] if key.startswith("p_finish_")]
    for key in (*reversed(road), *(f"p_{prize}" for prize in cup["prizes"])):
        chances = [team[key] for team in teams]
        yield from _sum(
            key, chances, 1 if key == "p_champion" else round(sum(p or 0 for p in chances))
        )
    for team in teams:
        # A competition with prizes of its own may have several roads to them.
        yield from _falling(team["team"], team, [] if cup["prizes"] else road)
        if team["group"] and places:
            yield from _sum(f"The group places of {team['team']}", map(team.get, places), 1)
    for group in {team["group"] for team in teams} - {None}:
        members = [team for team in teams if team["group"] == group]
        for key in places[: len(members)]:
            yield from _sum(f"{key} in group {group}", (team[key] for team in members), 1)
    if misses := cup["annex_c_misses"]:
        yield f"The table of third-placed teams missed {misses} times."


def _league(season: Json) -> Iterator[str]:
    clubs = season["team_predictions"]
    for club in clubs:
        yield from _sum(f"The places of {club['team']}", club["p_position"], 1)
    for place, chances in enumerate(zip(*(club["p_position"] for club in clubs), strict=True), 1):
        yield from _sum(f"Place {place}", chances, 1)
    for zone in season["zones"]:
        shares = (club["zones"][zone["zone"]] for club in clubs)
        yield from _sum(f"The zone {zone['zone']}", shares, zone["last"] - zone["first"] + 1)


def _championship(games: Json) -> Iterator[str]:
    order = ("p_start", "p_top30", "p_top10", "p_top5", "p_podium", "p_win")
    for event in games["events"]:
        rows = entrants(event)
        for row in rows:
            keys = [key for key in order if row.get(key) is not None]
            yield from _falling(f"{row.get('athlete') or row['team']}, {event['event']}", row, keys)
        if len(rows) >= 10 and not event["held"]:
            what = f"The chances to win {event['event']}"
            yield from _sum(what, (row["p_win"] for row in rows), 1, _NO_FINISHER)


def _cutoffs(edition: Edition) -> Iterator[str]:
    made = edition.forecast["provenance"]
    cutoff, results_to = made["cutoff"], made["results_to"]
    scores = edition.record["walk_forward"]["scores"] if edition.record else ()
    seen = {
        "Its results": [results_to],
        "Its matches": [match["date"] for match in edition.played],
        "Its ratings": [row["date"] for row in edition.ratings],
        "Its scores": [row["to"] for row in scores],
    }
    for what, days in seen.items():
        if cutoff and (last := max(filter(None, days), default="")) >= cutoff:
            yield f"{what} run to {last}, which is not before the cutoff of {cutoff}."


def _sum(
    what: str, chances: Iterable[float | None], wanted: int, slack: float = _ROUNDING
) -> Iterator[str]:
    total = sum(math.nan if p is None else p for p in chances)
    if not abs(total - wanted) <= slack:
        yield f"{what}: the sum is {total:.6g}, not {wanted}."


def _falling(who: str, row: Json, keys: list[str]) -> Iterator[str]:
    for earlier, later in pairwise(keys):
        if (row[later] or 0) > (row[earlier] or 0) + _ROUNDING:
            yield f"{who}: {later} is above {earlier}."
