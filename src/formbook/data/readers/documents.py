"""The JSON of openfootball and Understat, flattened to one record a match."""

import re
from typing import Any

from formbook.data.readers.sources import Record


def match_records(document: Any) -> list[Record]:
    """The matches of a document. A list of flat records is taken as it is."""
    if isinstance(document, dict):
        if "matches" in document:
            return [
                _openfootball(match, document.get("name") or "") for match in document["matches"]
            ]
        document = document["dates"]
    return [_understat(match) if "isResult" in match else match for match in document]


def _openfootball(match: Record, name: str) -> Record:
    if "team1" not in match:
        return match
    score = match.get("score") or {}
    if isinstance(score, list):
        score = {"ft": score}
    season = re.search(r"\s*(\d{4}(?:/\d+)?)$", name)
    return {
        "tournament": name[: season.start()] if season else name,
        "season": season and season[1],
        **{key: match.get(key) for key in ("date", "round", "team1", "team2", "status")},
        # "et" is the whole score after extra time, not the goals scored in it.
        "score.ft": _joined(score.get("et") or score.get("ft")),
        "extra_time": True if score.get("et") else None,
        "penalties": _joined(score.get("p")),
    }


def _joined(goals: Any) -> str | None:
    return "-".join(str(n).removesuffix(".0") for n in goals) if isinstance(goals, list) else goals


def _understat(match: Record) -> Record:
    record = {"date": match.get("datetime")}
    for side in "ha":
        record[f"team_{side}"] = (match.get(side) or {}).get("title")
        record[f"{side}_goals"] = (match.get("goals") or {}).get(side)
        record[f"{side}_xg"] = (match.get("xG") or {}).get(side)
    return record
