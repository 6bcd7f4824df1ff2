"""Whether two folders of a site show the same competition, judged by their data files."""

import csv
import json
from collections.abc import Mapping
from datetime import date
from itertools import combinations
from typing import NamedTuple

from formbook.data.spellings import fold
from formbook.site.edition import Edition
from formbook.site.figures import Json

FORECAST, MATCHES, MANIFEST = "data/predictions.json", "data/matches.csv", "manifest.json"

_RESCHEDULED = 60  # days by which a start can move and still be that of the same edition


def recorded(edition: Edition) -> Json:
    """What a manifest keeps, beside the forecast, to tell its competition by."""
    keys = ("date", "home", "away", "locked_score")
    return {
        "pool": edition.name if edition.is_pool else None,
        "start": edition.start and edition.start.isoformat(),
        "matches": [{key: match[key] for key in keys} for match in edition.matches],
    }


class KnownScore(NamedTuple):
    date: str
    home: str
    away: str
    score: str

    def marks(self) -> set[tuple[object, ...]]:
        """The score with any two of the rest, since a date can move or a name be respelled."""
        return {(self.score, *pair) for pair in combinations(enumerate(self[:3]), 2)}


class Identity(NamedTuple):
    title: str
    pool: str | None
    entrants: set[str]  # teams, or a championship's events
    starts: list[date]  # the first match's day, and the start that a format states
    results: list[KnownScore]
    tournament: bool

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "Identity":
        manifest = json.loads(files[MANIFEST])
        if pool := manifest.get("pool"):
            return cls(manifest["card"]["title"], pool, {pool}, [], [], False)
        forecast = json.loads(files[FORECAST])
        if (matches := manifest.get("matches")) is None:  # only older sites have them as CSV
            lines = files.get(MATCHES, b"").decode().splitlines(keepends=True)
            matches = list(csv.DictReader(lines))
        events = forecast.get("events", [])
        names = [row["team"] for row in forecast.get("team_predictions", [])]
        first = min((row["date"] for row in matches + events if row["date"]), default=None)
        stated = manifest.get("start")
        return cls(
            forecast["title"],
            forecast["provenance"]["pool"],
            set(map(fold, names or (event["event"] for event in events))),
            [date.fromisoformat(day) for day in (first, stated) if day],
            [
                KnownScore(row["date"], fold(row["home"]), fold(row["away"]), row["locked_score"])
                for row in matches
                if row["locked_score"]
            ],
            "rounds" in forecast and not forecast.get("season"),
        )

    def difference(self, other: "Identity") -> str | None:
        """What shows that the two are different competitions, if anything does."""
        shared = len(self.entrants & other.entrants)
        if 2 * shared <= max(len(self.entrants), len(other.entrants)):
            return "other entrants"
        fewer, more = sorted((self.results, other.results), key=len)
        marks = {mark for result in more for mark in result.marks()}
        agreeing = sum(not marks.isdisjoint(result.marks()) for result in fewer)
        if agreeing > max(1, len(fewer) / 2):
            return None
        # A tournament in a named pool is one event, whichever scores a scenario gives it.
        if len(fewer) - agreeing > 1 and not (self.tournament and self.pool and other.pool):
            return "other results"
        if self.pool and other.pool and self.pool != other.pool:
            return "another pool"
        gaps = (abs(ours - theirs).days for ours in self.starts for theirs in other.starts)
        if min(gaps, default=0) > _RESCHEDULED:
            return "other dates"
        return "another title" if self.title != other.title else None
