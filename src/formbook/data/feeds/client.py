"""Ask API-Football and Open-Meteo for one competition's news. A failure costs only its feed."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from formbook.data import downloads
from formbook.data.feeds import api_football, open_meteo
from formbook.data.feeds.files import recognise
from formbook.data.feeds.items import LIFE, STATISTICS, BadReply, Feed, expecting
from formbook.errors import FormbookError

if TYPE_CHECKING:
    import httpx

KEY = "API_FOOTBALL_KEY"
BASES = {
    api_football.NAME: ("FORMBOOK_API_FOOTBALL_URL", "https://v3.football.api-sports.io"),
    open_meteo.NAME: ("FORMBOOK_OPEN_METEO_URL", "https://api.open-meteo.com"),
}
MOST_MATCHES, MOST_PAGES = 40, 20  # in one run; the smallest plan allows 100 requests a day
MINUTE = 61.0  # seconds until a limit on requests a minute has passed

_LINE_UPS_AHEAD, _PLAYING = timedelta(minutes=90), timedelta(hours=3)
# Bulky, or different in every reply, which would store the same news again.
_UNREAD = {"players", "events", "substitutes", "logo", "photo", "flag", "generationtime_ms"}


class _Refused(BadReply):
    """The provider would refuse any further request too."""


class Fetcher:
    def __init__(self, progress: Callable[[int, int, str], None] | None = None) -> None:
        self.feeds: list[Feed] = []
        self.failures: list[str] = []
        self._progress, self._key = progress, os.environ.get(KEY, "").strip()

    def weather(self, places: Iterable[tuple[float, float]]) -> None:
        base = _base(open_meteo.NAME)
        urls = [f"{base}/v1/forecast?latitude={n}&longitude={e}" for n, e in places]
        with downloads.connect() as client:
            self._keep(client, [f"{url}&{open_meteo.QUERY}" for url in urls])

    def team_news(self, league: int, season: int, stored: Iterable[Feed]) -> None:
        """A season's absences, and the details of its matches that are recent or about to start."""
        base, query = _base(api_football.NAME), f"league={league}&season={season}"
        if fault := unfit(self._key, base):
            self.failures.append(f"API-Football was not asked: {fault}")
            return
        with downloads.connect({"x-apisports-key": self._key}) as client:
            if not self._keep(client, [f"{base}/injuries?{query}"]):
                return
            try:
                listed = _fixtures(self._pages(client, f"{base}/fixtures?{query}"))
            except BadReply as error:
                self.failures.append(str(error))
                return
            if not listed:
                self.failures.append(f"API-Football has no fixtures for {query}.")
            due = _due(listed, _fixtures(stored))
            # One at a time, since not every plan may ask for several.
            self._keep(client, [f"{base}/fixtures?id={number}" for number in due[:MOST_MATCHES]])
        if left := len(due[MOST_MATCHES:]):
            self.failures.append(f"{left} older matches are left for the next run.")

    def _keep(self, client: "httpx.Client", urls: list[str]) -> bool:
        """Whether it is worth asking this provider for more."""
        failed = 0
        for done, url in enumerate(urls):
            if self._progress:
                self._progress(done, len(urls), url)
            try:
                self.feeds += list(self._pages(client, url))
                failed = 0
            except BadReply as error:
                self.failures.append(str(error))
                if isinstance(error, _Refused) or (failed := failed + 1) == 3:
                    if left := len(urls) - done - 1:
                        self.failures.append(f"{left} more requests to it were not made.")
                    return False
        return True

    def _pages(self, client: "httpx.Client", url: str) -> Iterator[Feed]:
        for page in range(1, MOST_PAGES + 1):
            # An endpoint that has one page refuses the parameter.
            feed = self._get(client, url if page == 1 else f"{url}&page={page}")
            yield feed
            with expecting("API-Football's replies are", url):
                if page >= (feed.reply.get("paging") or {}).get("total", 1):
                    return
        raise BadReply(f"{url}: the reply runs to more than {MOST_PAGES} pages.")

    def _get(self, client: "httpx.Client", url: str) -> Feed:
        for pause in (0, MINUTE):
            time.sleep(pause)
            try:
                download = downloads.fetch(client, downloads.Remote(url, downloads.JSON), {})
            except downloads.Failed as error:
                if error.status == 429 and not pause:
                    continue
                kind = _Refused if error.status in (401, 403, 429) else BadReply
                raise kind(self._scrubbed(error.brief)) from None
            assert download
            whole = json.loads(download.content, object_hook=_without_unread)
            reply = json.loads(self._scrubbed(json.dumps(whole)))
            errors = reply.get("errors") if isinstance(reply, dict) else None
            causes = set(errors) if isinstance(errors, dict) else set()
            if "rateLimit" not in causes:
                break
        try:
            return recognise(reply if isinstance(reply, dict) else {}, url)
        except BadReply as error:
            final = causes & {"token", "access", "requests", "rateLimit"}
            raise (_Refused if final else BadReply)(str(error)) from None
        except FormbookError:
            raise BadReply(f"{url}: the reply is not the provider's.") from None

    def _scrubbed(self, text: str) -> str:
        """A server may repeat the key that it was sent."""
        return text.replace(self._key, "[key]") if _is_key(self._key) else text


def unfit(key: str, base: str) -> str | None:
    """Why a key may not be sent. httpx would quote a malformed one in its error."""
    if not key:
        return f"set {KEY} to your key."
    if not _is_key(key):
        return f"{KEY} is not a key. Set it to the letters and digits alone."
    address = urlsplit(base)
    if address.scheme != "https" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        return f"the key would travel unencrypted. Use https in {BASES[api_football.NAME][0]}."
    return None


def _is_key(text: str) -> bool:
    return text.isascii() and text.isalnum() and len(text) >= 16


def _base(provider: str) -> str:
    variable, own = BASES[provider]
    return (os.environ.get(variable) or own).rstrip("/")


def _without_unread(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _UNREAD}


def _fixtures(feeds: Iterable[Feed]) -> list[dict[str, Any]]:
    listings = (feed for feed in feeds if feed.name == f"{api_football.NAME}/fixtures")
    return [entry for feed in listings for entry in feed.reply["response"]]


def _due(listed: list[dict[str, Any]], stored: list[dict[str, Any]]) -> list[int]:
    """Latest first. A finished match is fetched until it has statistics, or for two days."""
    now, start = datetime.now(UTC), api_football.kick_off
    done = {
        entry["fixture"]["id"]
        for entry in stored
        if api_football.is_finished(entry) and "statistics" in entry
        if entry["statistics"] or start(entry) < now - timedelta(2)
    }
    return [
        int(entry["fixture"]["id"])
        for entry in sorted(listed, key=start, reverse=True)
        if entry["fixture"]["id"] not in done and start(entry) < now + _LINE_UPS_AHEAD
        if start(entry) > now - (LIFE[STATISTICS] if api_football.is_finished(entry) else _PLAYING)
    ]
