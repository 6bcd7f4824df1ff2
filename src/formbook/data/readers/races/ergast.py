"""Motor races from Ergast and Jolpica, in JSON or as CSV tables, as rows in the plain layout."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.readers.sources import Record, read_sheet

_TABLES = {
    "results.csv": ("raceId", "driverId", "positionText"),
    "races.csv": ("raceId", "date", "name"),
    "drivers.csv": ("driverId", "forename", "surname"),
}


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


def ergast_records(document: Any) -> list[Record]:
    """One record a driver. A sprint is a race of its own, and qualifying is not read."""
    pages = document if isinstance(document, list) else [document]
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


def is_ergast(document: Any) -> bool:
    """Whether this is one reply, or a list of them."""
    return any(
        "MRData" in page for page in (document if isinstance(document, list) else [document])
    )
