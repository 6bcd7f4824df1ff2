"""JSON documents of any shape, flattened to one record a match."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from formbook.data.readers.sheet import Header
from formbook.data.readers.sources import Record

_DEPTH = 3  # of the paths within a match


def match_records(document: Any, is_header: Callable[[Header], bool]) -> list[Record]:
    """The matches in a document's lists. Failing that, its longest list, to show the user."""
    if isinstance(document, dict) and isinstance(document.get("dates"), list):
        document = document["dates"]
    if isinstance(document, list) and document and "isResult" in document[0]:
        return list(map(_understat, document))
    lists = list(_lists(document, {}, "", is_header))
    matches = [record for found, records in lists if found for record in records]
    return matches or max((records for _, records in lists), key=len)


def _lists(
    node: Any, above: Record, key: str, is_header: Callable[[Header], bool]
) -> Iterator[tuple[bool, list[Record]]]:
    """Each collection of objects, and whether they are matches. They inherit the fields above."""
    children = [*node.items()] if isinstance(node, dict) else [(key, each) for each in node]
    objects = [each for _, each in children if isinstance(each, dict)]
    if isinstance(node, list) or len(objects) == len(node) > 0:
        records: list[Record] = [{**above, **_adapted(_flat(each), above)} for each in objects]
        found = is_header(Header({title: None for record in records for title in record}))
        yield found, records
        if found:
            return
    if isinstance(node, dict):
        fields = {f"parent.{path}": value for path, value in _flat(node, depth=2).items()}
        named = {f"{key}.name": node["name"]} if "name" in node else {}
        above = {**above, **dict([*fields.items()][:50]), **named}
    for name, child in children:
        if isinstance(child, dict | list):
            yield from _lists(child, above, name, is_header)


def _flat(node: Record, prefix: str = "", depth: int = _DEPTH) -> dict[str, Any]:
    """An object's fields by their paths. A pair of numbers is a score."""
    flat: dict[str, Any] = {}
    for key, value in node.items():
        if isinstance(value, dict):
            if depth > 1 and not key.isdigit():
                flat |= _flat(value, f"{prefix}{key}.", depth - 1)
        elif not isinstance(value, list) or key.lower() == "matchresults":  # OpenLigaDB's scores
            flat[prefix + key] = value
        elif len(value) == 2 and not any(isinstance(each, dict | list) for each in value):
            flat[prefix + key] = _score(*value)
    return flat


def _score(home: object, away: object) -> str | None:
    if home is None and away is None:
        return None
    return "-".join(str(goals).removesuffix(".0") for goals in (home, away))


def competition(name: str) -> dict[str, str | None]:
    """`Premier League 2025/26` as a tournament and a season."""
    season = re.search(r" ?(\d{4}(?:/\d+)?)$", name)
    return {
        "tournament": name[: season.start()] if season else name,
        "season": season and season[1],
    }


def _adapted(match: Record, above: Record) -> Record:
    """A provider's match in our columns, where a map of headers is not enough."""
    for field, adapter in _ADAPTERS.items():
        if field in match:
            return adapter(match)
    if "parent.name" in above or any(key in match for key in ("score.ft", "score.et")):
        teams = [match.get(f"team{n}") or match.get(f"team{n}.name") for n in "12"]
        if any(teams):
            return _openfootball(match, teams, above.get(".name") or "")
    return match


def _openfootball(match: Record, teams: list[Any], name: str) -> Record:
    return {
        **competition(name),
        **match,
        **{"team1": teams[0], "team2": teams[1]},
        # "et" is the whole score after extra time, not the goals scored in it.
        "score.ft": match.get("score.et") or match.get("score.ft") or match.get("score"),
        "extra_time": True if match.get("score.et") else None,
        "penalties": match.get("score.p"),
    }


def _understat(match: Record) -> Record:
    record = {"date": match.get("datetime")}
    for side in "ha":
        record[f"team_{side}"] = (match.get(side) or {}).get("title")
        record[f"{side}_goals"] = (match.get("goals") or {}).get(side)
        record[f"{side}_xg"] = (match.get("xG") or {}).get(side)
    return record


def _openligadb(match: Record) -> Record:
    match = {key.lower(): value for key, value in match.items()}
    listed = [{k.lower(): v for k, v in each.items()} for each in match.get("matchresults") or []]
    scores = {int(r["resulttypeid"]): _score(r["pointsteam1"], r["pointsteam2"]) for r in listed}
    scores = scores if str(match["matchisfinished"]).lower() == "true" else {}
    # Types 2 to 5: the final score, and those after 90 minutes, extra time and penalties.
    final, normal, extra, kicks = map(scores.get, (2, 3, 4, 5))
    if kicks and final == kicks:
        final = normal or f"{kicks} pens"
    return {
        **competition(match.get("leaguename") or ""),
        "matchDateTime": match.get("matchdatetime") or match.get("matchdatetimeutc"),
        **{f"team{n}.teamName": match.get(f"team{n}.teamname") for n in "12"},
        "round": match.get("group.groupname"),
        "score": extra or final or normal,
        "extra_time": True if extra else None,
        "penalties": kicks,
    }


def _football_data_org(match: Record) -> Record:
    def goals(period: str) -> list[Any]:
        paths = (f"score.{period}.{side}" for side in ("home", "away"))
        return [match.get(path, match.get(f"{path}Team")) for path in paths]

    score, kicks, duration = goals("fullTime"), goals("penalties"), match["score.duration"]
    # Its full-time score includes the shoot-out.
    if None not in (normal := goals("regularTime")):
        score = [a + (b or 0) for a, b in zip(normal, goals("extraTime"), strict=True)]
    elif None not in score + kicks and score[0] != score[1] and min(score) >= min(kicks):
        score = [a - b for a, b in zip(score, kicks, strict=True)]
    years = [str(match.get(f"season.{end}Date") or "")[:4] for end in ("start", "end")]
    return {
        **match,
        **{f"{side}Team.name": match.get(f"{side}Team.name") or "TBD" for side in ("home", "away")},
        **dict(zip(("home_score", "away_score"), score, strict=True)),
        **dict(zip(("home_penalties", "away_penalties"), kicks, strict=True)),
        "extra_time": duration == "EXTRA_TIME" or None,
        "season": "/".join(dict.fromkeys(years)),
    }


def _api_football(match: Record) -> Record:
    stage, _, number = str(match.get("league.round") or "").partition(" - ")
    extra_time = match.get("score.extratime.home") is not None
    return {**match, "stage": stage, "round": number or stage, "extra_time": extra_time or None}


_ADAPTERS: dict[str, Callable[[Record], Record]] = {
    "matchIsFinished": _openligadb,
    "MatchIsFinished": _openligadb,
    "score.duration": _football_data_org,
    "fixture.status.short": _api_football,
}
