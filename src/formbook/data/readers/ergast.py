"""Motor races in the JSON of Ergast and Jolpica, as rows in the plain layout."""

from typing import Any

from formbook.data.readers.sources import Record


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
