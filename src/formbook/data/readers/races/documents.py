"""Providers' JSON documents and Ergast's tables, flattened to one record an athlete."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.readers.json_text import parse_json
from formbook.data.readers.races.headers import is_results
from formbook.data.readers.races.race_cells import seconds
from formbook.data.readers.sheet import Header, WrongFile
from formbook.data.readers.sources import Record, read_sheet

_OF_THE_RACE = ("time", "status", "place")  # an athlete's fields have these names too
_ATHLETE = ("athlete", "competitor", "driver", "person", "player", "rider", "runner", "skier")
_TABLES = {
    "results.csv": ("raceId", "driverId", "positionText"),
    "races.csv": ("raceId", "date", "name"),
    "drivers.csv": ("driverId", "forename", "surname"),
}
_SEXES = {"SM": "M", "SW": "W", "1": "M", "2": "W"}
_AGES = {"J": "junior", "Y": "youth"}  # by the first letter of a category
_FORMATS = {"SP": "Sprint", "PU": "Pursuit", "IN": "Individual", "SI": "Short individual"}
_FORMATS |= {"MS": "Mass start", "RL": "Relay", "SR": "Single mixed relay"}
_NEXT_DATA = re.compile(r"""id=["']?__NEXT_DATA__[^<>]{0,500}>([^<]*)""")


def athlete_records(document: Any) -> list[Record]:
    """The results in a document. A list of flat records, such as a start list, is as it is."""
    pages = document if isinstance(document, list) else [document]
    if any("MRData" in page for page in pages):
        return _ergast(pages)
    reply = document if isinstance(document, dict) else {"Results": document}
    if isinstance(rows := reply.get("Results"), list) and rows and "IsTeam" in rows[0]:
        return _ibu(reply)
    return list(_results(document, {})) or [_fields(record) for record in document]


def ibu_page_rows(name: str, html: str) -> pl.DataFrame | None:
    """The result that a page of the IBU's site embeds. None for a page of any other make."""
    if not (script := _NEXT_DATA.search(html)) or "resultsInitialState" not in script[1]:
        return None
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        state = parse_json(name, script[1])["props"]["pageProps"]["resultsInitialState"]
        for reply in _replies(state):
            rows = [{k: v if v is None else str(v) for k, v in r.items()} for r in _ibu(reply)]
            return pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))
    raise WrongFile(f"{name}: this IBU page holds no result. Save it again once the race is over.")


def _replies(node: Any) -> Iterator[Record]:
    if isinstance(node, dict) and node.get("Results"):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _replies(child)


def _results(node: Any, above: Record) -> Iterator[Record]:
    """The innermost lists of results. They inherit the date, race and class that are above."""
    if isinstance(node, dict):
        fields = {k: v for k, v in _fields(node).items() if k.casefold() not in _OF_THE_RACE}
        if "name" in fields:
            fields["class" if "race" in above else "race"] = fields.pop("name")
        for child in node.values():
            yield from (
                _results(child, {**above, **fields}) if isinstance(child, dict | list) else ()
            )
    elif inner := [
        row for child in node if isinstance(child, dict) for row in _results(child, above)
    ]:
        yield from inner
    else:
        rows = [_fields(child) for child in node if isinstance(child, dict)]
        if is_results(Header({title: None for row in rows for title in row})):
            yield from ({**above, **row} for row in rows)


def _fields(node: Record) -> dict[str, Any]:
    """An object's plain fields, with those of its athlete."""
    own = {key: value for key, value in node.items() if not isinstance(value, dict | list)}
    inner = (v for key, v in node.items() if key.casefold() in _ATHLETE and isinstance(v, dict))
    return {k: v for athlete in inner for k, v in _fields(athlete).items()} | own


def ergast_table(files: Sequence[Path], encoding: str | None) -> pl.DataFrame | None:
    """The results in a folder's tables, if they are those of Ergast's database."""
    paths = {file.name: file for file in files}
    if not _TABLES.keys() <= paths.keys():
        return None

    def table(name: str) -> pl.DataFrame:
        titles = _TABLES[name]
        wanted = f"Ergast's {name} has the columns {', '.join(titles)}."
        sheet = read_sheet(paths[name], lambda h: h.has(*titles), wanted, encoding=encoding)
        return pl.DataFrame({title: sheet.text(title) for title in titles})

    results, races, drivers = map(table, _TABLES)
    for other, key in ((races.rename({"name": "race"}), "raceId"), (drivers, "driverId")):
        results = results.join(other, key, "left", maintain_order="left").drop(key)
    return results


def _ergast(pages: Sequence[Record]) -> list[Record]:
    """One record a driver. A sprint is a race of its own, and qualifying is not read."""
    return [
        {
            "date": race["date"],
            "race": race["raceName"] + suffix,
            "venue": race.get("Circuit", {}).get("circuitName"),
            "given_name": row["Driver"].get("givenName"),
            "family_name": row["Driver"]["familyName"],
            "bib": int(row.get("grid") or 0) or None,  # 0 is a start from the pit lane
            # "position" numbers those who retired too.
            "place": row.get("positionText") or row["position"],
            "status": "DNS" if row.get("status") == "Did not start" else None,
            "time": int(ms) / 1000 if (ms := row.get("Time", {}).get("millis")) else None,
        }
        for page in pages
        for race in page["MRData"]["RaceTable"]["Races"]
        for key, suffix in (("SprintResults", ", sprint"), ("Results", ""))
        for row in race.get(key, ())
    ]


def _ibu(document: Record) -> list[Record]:
    """In the columns of the IBU's table. A bare `Results` array has no date."""
    race, meeting = document.get("Competition") or {}, document.get("SportEvt") or {}
    # An id ends in the race's category and format, as in BT2425SWRLCP04SWPU.
    if coded := re.fullmatch(r"BT\w{12}(\w\w)(\w\w)", document.get("RaceId") or ""):
        title = "Mixed relay" if coded.groups() == ("MX", "RL") else _FORMATS.get(coded[2])
        race = {"catId": coded[1], "DisciplineId": coded[2], "Description": title, **race}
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
    if not heading["RaceName"]:
        heading["RaceName"] = _format_shown(document["Results"])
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


def _format_shown(rows: Sequence[Record]) -> str | None:
    """A relay's format shows in its members, and a sprint's in its two visits to the range."""
    athletes = [row for row in rows if not row.get("IsTeam")]
    if teams := len(rows) - len(athletes):
        if len({_sex({}, row) for row in athletes} - {None}) < 2:
            return "Relay"
        pairs = len({row.get("Name") for row in athletes}) <= 2 * teams
        return "Single mixed relay" if pairs else "Mixed relay"
    stages = max((str(row.get("Shootings") or "").count("+") + 1 for row in athletes), default=0)
    return "Sprint" if stages == 2 else None


def _sex(race: Record, row: Record) -> str | None:
    """By the race's category or, in a mixed one, by the sixth character of the athlete's id."""
    return _SEXES.get(race.get("catId") or "") or _SEXES.get((row.get("IBUId") or "")[5:6])


def _seconds(text: str | None) -> float | None:
    with suppress(ValueError):
        return seconds(text or "")
    return None
