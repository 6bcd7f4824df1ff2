"""Fetch the providers' files. Every request over the network is made here."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from formbook import __version__
from formbook.data.readers.json_text import parse_json
from formbook.errors import FormbookError

if TYPE_CHECKING:
    import httpx

MARTJ42 = "https://raw.githubusercontent.com/martj42/international_results/master"
FOOTBALL_DATA = "https://www.football-data.co.uk"

LEAGUES = {
    "england": ("E0", "E1"),
    "germany": ("D1", "D2"),
    "spain": ("SP1", "SP2"),
    "poland": ("POL",),
}
POOLS = ("men-international", *LEAGUES)
FIRST_SEASON = 2005
JSON = ""  # in place of the column that a CSV file must have

SIZE_LIMIT = 50_000_000  # bytes, unpacked
TIMEOUT = 20.0  # seconds of silence
DEADLINE = 300.0  # seconds for one reply
PAUSES = (1.0, 4.0)  # seconds before each further attempt


class Remote(NamedTuple):
    """A provider's file."""

    url: str
    column: str  # one that its header must have
    final: bool = False  # its season is long over, so one download is enough
    optional: bool = False  # its season may not have begun
    league: str | None = None  # what its rows must give as their division, or else their country
    year: int | None = None  # in which the season of its rows began


@dataclass(frozen=True)
class Download:
    """A file's content, and what lets a server say next time that it has not changed."""

    remote: Remote
    content: bytes
    etag: str | None
    modified: str | None


def pool_of_league(code: str) -> str | None:
    """The pool of one of football-data's division codes."""
    return next((pool for pool, codes in LEAGUES.items() if code.upper() in codes), None)


def season_codes(since: int, earliest: int, today: date) -> dict[int, str]:
    """Each season up to today's, by its first year, as providers write it: 2526."""
    latest = today.year - (today.month < 7)
    if not earliest <= since <= latest:
        raise FormbookError(
            f"--since is the year in which a season began, from {earliest} to {latest}."
        )
    return {year: f"{year % 100:02}{(year + 1) % 100:02}" for year in range(since, latest + 1)}


def remotes(pool: str, base_url: str | None, since: int, today: date) -> list[Remote]:
    """The files that make up a pool's history. `base_url` stands in for the provider's own."""
    base = (base_url or (FOOTBALL_DATA if pool in LEAGUES else MARTJ42)).rstrip("/")
    if pool not in LEAGUES:
        return [
            Remote(f"{base}/results.csv", "home_score"),
            Remote(f"{base}/shootouts.csv", "winner"),
        ]
    if pool == "poland":
        return [Remote(f"{base}/new/POL.csv", "HG", league="Poland")]
    codes = season_codes(since, 1993, today)
    return [
        Remote(
            f"{base}/mmz4281/{code}/{division}.csv",
            "FTHG",
            final=today >= date(year + 1, 9, 1),
            optional=year == max(codes),
            league=division,
            year=year,
        )
        for year, code in codes.items()
        for division in LEAGUES[pool]
    ]


def connect(secrets: Mapping[str, str] | None = None) -> "httpx.Client":
    """With secret headers no redirect is followed, as httpx would send them on to any host."""
    import httpx

    headers = {"User-Agent": f"formbook/{__version__}", **(secrets or {})}
    return httpx.Client(headers=headers, timeout=TIMEOUT, follow_redirects=not secrets)


def fetch_changed(
    wanted: list[Remote],
    earlier: Mapping[str, Mapping[str, Any]],
    progress: Callable[[int, int, str], None] | None = None,
) -> list[Download]:
    """Download the files that have changed since the `earlier` downloads, which go by URL."""
    due = [remote for remote in wanted if not earlier.get(remote.url, {}).get("final")]
    with connect() as client:
        found = {}
        for done, remote in enumerate(due):
            if progress:
                progress(done, len(due), remote.url)
            # A file that has become final is fetched once more, to be recorded as such.
            found[remote] = fetch(
                client, remote, {} if remote.final else earlier.get(remote.url, {})
            )
        # Shoot-outs are read together with the results that they follow.
        if any(found.values()) and any(remote.column == "winner" for remote in due):
            found = {remote: got or fetch(client, remote, {}) for remote, got in found.items()}
    return [download for download in found.values() if download]


class Failed(FormbookError):
    def __init__(self, remote: Remote, cause: str, status: int | None = None) -> None:
        self.status = status  # of the last reply, if there was one
        self.brief = f"{remote.url} could not be downloaded: {cause.rstrip('.')}."
        super().__init__(
            f"{self.brief} Nothing was stored. "
            "Try again later, or fetch the file yourself and give it to `formbook add`."
        )


class _Passing(Exception):
    """A failure that another attempt may not meet."""


def fetch(client: "httpx.Client", remote: Remote, earlier: Mapping[str, Any]) -> Download | None:
    import httpx

    conditions = {
        "If-None-Match": earlier.get("etag"),
        "If-Modified-Since": earlier.get("modified"),
    }
    headers = {name: value for name, value in conditions.items() if value}
    for pause in (0, *PAUSES):
        time.sleep(pause)
        status = None
        try:
            with client.stream("GET", remote.url, headers=headers) as reply:
                if (status := reply.status_code) == 304 and headers:
                    return None
                return _receive(reply, remote)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
            raise Failed(remote, f"{error}") from None
        except (httpx.HTTPError, _Passing) as error:
            cause = str(error) or type(error).__name__
    raise Failed(remote, f"{cause.rstrip('.')}, in {len(PAUSES) + 1} attempts", status)


def _receive(reply: "httpx.Response", remote: Remote) -> Download | None:
    status = reply.status_code
    # football-data's server answers 300 for a missing file that has similarly named neighbours.
    if status in (300, 404) and remote.optional:
        return None
    if status != 200:
        cause = f"the server answered {status} {reply.reason_phrase}"
        passing = status in (408, 429) or status >= 499  # 499 is API-Football's time-out
        raise _Passing(cause) if passing else Failed(remote, cause, status)
    content, deadline = bytearray(), time.monotonic() + DEADLINE
    for chunk in reply.iter_bytes():
        content += chunk
        if len(content) > SIZE_LIMIT:
            raise Failed(remote, f"the reply is larger than {SIZE_LIMIT:,} bytes")
        if time.monotonic() > deadline:
            raise _Passing("the reply was too slow")
    etag, modified = (reply.headers.get(name) for name in ("etag", "last-modified"))
    if remote.column == JSON:
        try:
            parse_json(remote.url, content.decode("utf-8-sig"))
        except ValueError:
            raise Failed(remote, "the reply is not the expected JSON") from None
        return Download(remote, bytes(content), etag, modified)
    header, *rows = bytes(content).splitlines() or [b""]
    if remote.column.encode() not in header.replace(b'"', b"").split(b","):
        raise Failed(remote, "the reply is not the expected CSV file")
    if rows and not content.endswith(b"\n"):
        measured = reply.headers.keys() & {"content-length", "transfer-encoding"}
        if not measured or rows[-1].count(b",") < header.count(b","):
            raise _Passing("the reply was cut off")
    return Download(remote, bytes(content), etag, modified)
