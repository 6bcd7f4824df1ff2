"""Read a feed from a file, and recognise its provider."""

import json
import os
from pathlib import Path
from typing import Any

from formbook.data.feeds import api_football, open_meteo, table
from formbook.data.feeds.items import BadReply, Feed, expecting
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.files import decode, read_bytes
from formbook.data.readers.json_text import BadJson, parse_json
from formbook.data.readers.sheet import WrongFile
from formbook.errors import excerpt


def read_feed(source: Source, dates: DateOrder | None = None) -> Feed:
    """A provider's reply or a typed table. Any other file is a `WrongFile`."""
    if not isinstance(source, str | os.PathLike):
        return Feed("the data frame", None, table.read_table(source, dates), "the data frame")
    name = os.fspath(source)
    data = read_bytes(name)
    if name.lower().endswith(".json") or data.lstrip().startswith(b"{"):
        try:
            reply = parse_json(name, decode(name, data) if data.strip() else "")
        except BadJson as error:
            raise BadReply(str(error)) from None
        if isinstance(reply, dict):
            return recognise(reply, name)
    return Feed(Path(name).stem, None, table.read_table(source, dates), name)


def recognise(reply: dict[str, Any], source: str) -> Feed:
    """Both providers put their errors in the reply, and API-Football does so under status 200."""
    if fault := reply.get("errors") or (reply.get("error") and reply.get("reason")):
        words = "; ".join(map(str, fault.values())) if isinstance(fault, dict) else str(fault)
        raise BadReply(f"{source}: the reply is an error: {excerpt(words, 200).rstrip('.')}.")
    if {"get", "response"} <= reply.keys() and reply["get"] in api_football.ENDPOINTS:
        with expecting("API-Football's replies are", source):
            api_football.Replies(api_football.NewsPoints()).take(reply, source)
            page = (reply.get("paging") or {}).get("current")
        subject = json.dumps([reply.get("parameters"), page], sort_keys=True)
        return Feed(f"{api_football.NAME}/{reply['get']}", subject, reply, source)
    if {"latitude", "longitude"} <= reply.keys():
        with expecting("Open-Meteo's replies are", source):
            place = open_meteo.readings(reply, source)
        return Feed(open_meteo.NAME, f"{place.lat},{place.lon}", reply, source)
    raise WrongFile(
        f"{source}: not a reply from Open-Meteo, nor one from API-Football to "
        f"{', '.join(api_football.ENDPOINTS)}. {table.WANTED}"
    )
