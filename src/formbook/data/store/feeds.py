"""Matchday feeds, kept whole: whoever reads one decides what it means."""

import json
import os
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.readers import Source, read_sheet
from formbook.data.readers.files import decode, read_bytes
from formbook.data.readers.sheet import WrongFile
from formbook.data.store.kinds import FEEDS
from formbook.errors import FormbookError

_TABLE_WANTED = "A feed is a JSON reply, or a table with a column team, home_team or city."


def read_feed(source: Source, *, declared: bool) -> pl.DataFrame:
    """One row: the feed's name, its subject, and the reply as JSON. A table becomes its rows.

    Unless the file is `declared` to be a feed, it must be a reply of a service that we know.
    """
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the data frame"
    reply = _document(name) if isinstance(source, str | os.PathLike) else None
    heading = _recognise(name, reply) if isinstance(reply, dict) else None
    if not heading and not declared:
        raise WrongFile(f"{name}: not a feed that Formbook knows.")
    feed, subject = heading or (Path(name).stem, None)
    text = json.dumps(_rows(source) if reply is None else reply, ensure_ascii=False, sort_keys=True)
    row = {"feed": feed, "subject": subject, "reply": text.encode(errors="replace").decode()}
    return pl.DataFrame([row | {"source": name}], FEEDS.schema)


def _document(name: str) -> Any:
    data = read_bytes(name)
    if not name.lower().endswith(".json") and not data.lstrip().startswith((b"{", b"[")):
        return None
    try:
        return json.loads(decode(name, data))
    except (json.JSONDecodeError, RecursionError) as error:
        raise FormbookError(f"{name}: not valid JSON ({error}).") from None


def _recognise(name: str, reply: dict[str, Any]) -> tuple[str, str | None] | None:
    from_api_football = {"get", "response"} <= reply.keys()
    fault = reply.get("errors") if from_api_football else reply.get("error") and reply.get("reason")
    if fault:
        raise FormbookError(f"{name}: this reply is an error ({fault}). Fetch it again.")
    if from_api_football:
        page = paging.get("current") if isinstance(paging := reply.get("paging"), dict) else None
        return f"api-football/{reply['get']}", json.dumps(
            [reply.get("parameters"), page], sort_keys=True
        )
    if {"latitude", "longitude"} <= reply.keys() and reply.keys() & {"hourly", "daily", "current"}:
        return "open-meteo", f"{reply['latitude']},{reply['longitude']}"
    if str(reply.get("source")).startswith(("api_football", "open_meteo")):
        return Path(name).stem, None
    return None


def _rows(source: Source) -> list[dict[str, Any]]:
    sheet = read_sheet(
        source, lambda header: bool(header.find("team", "home team", "city")), _TABLE_WANTED
    )
    return pl.DataFrame(
        {title: sheet.text(title) for title in sheet.header.titles if title}
    ).to_dicts()
