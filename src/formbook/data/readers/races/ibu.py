"""The JSON of biathlonresults.com, flattened to the columns of the IBU's table of results."""

from contextlib import suppress
from typing import Any

from formbook.data.readers.races.race_cells import seconds
from formbook.data.readers.sources import Record

_SEXES = {"SM": "M", "SW": "W", "1": "M", "2": "W"}
_AGES = {"J": "junior", "Y": "youth"}  # by the first letter of a category


def is_ibu(document: Any) -> bool:
    rows = document.get("Results") if isinstance(document, dict) else document
    return isinstance(rows, list) and any("IsTeam" in row for row in rows[:1])


def race_records(document: Any) -> list[Record]:
    """One record an athlete. A bare `Results` array has no date and no discipline."""
    if isinstance(document, list):
        document = {"Results": document}
    race, meeting = document.get("Competition") or {}, document.get("SportEvt") or {}
    heading = {
        "RaceId": document.get("RaceId"),
        "RaceDate": race.get("StartTime"),
        "RaceName": race.get("ShortDescription") or race.get("Description"),
        "EventName": meeting.get("ShortDescription"),
        "Country": meeting.get("Nat"),
        "Level": meeting.get("Description"),
    }
    if age := _AGES.get((race.get("catId") or "")[:1]):
        heading["Level"] = f"{heading['Level'] or ''} ({age})".strip()
    teams = {row["Bib"]: row for row in document["Results"] if row.get("IsTeam")}
    records: dict[tuple[str, str], Record] = {}
    handover: dict[str, float | None] = {}
    for row in document["Results"]:
        if row.get("IsTeam"):
            continue
        record = {name: row.get(name) for name in ("IBUId", "Name", "Nat", "Bib", "Rank", "IRM")}
        record |= {"Genre": _sex(race, row), **heading}
        record["TotalTime"] = time = _seconds(row.get("TotalTime"))
        if team := teams.get(row.get("Bib")):
            # A relay's times run from its start, so a leg is the difference of two.
            began, handover[team["Bib"]] = handover.get(team["Bib"], 0.0), time
            record |= {"Team": f"{team['Nat']}#{team['Bib']}", "Leg": row.get("Leg")}
            record |= {"Rank": team.get("Rank"), "IRM": team.get("IRM")}
            record["TotalTime"] = None if time is None or began is None else round(time - began, 1)
        elif race.get("DisciplineId") == "PU":
            record["Gap"] = row.get("StartInfo")
        # In a single mixed relay each athlete runs twice. The first leg stands for both.
        records.setdefault((row["Name"], row["Bib"]), record)
    return list(records.values())


def _sex(race: Record, row: Record) -> str | None:
    """By the race's category or, in a mixed one, by the sixth character of the athlete's id."""
    return _SEXES.get(race.get("catId") or "") or _SEXES.get((row.get("IBUId") or "")[5:6])


def _seconds(text: str | None) -> float | None:
    with suppress(ValueError):
        return seconds(text or "")
    return None
