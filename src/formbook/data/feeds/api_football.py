"""API-Football's replies, as absences, changes to a line-up, and chances beyond the score."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from formbook.data.feeds.items import (
    INJURIES,
    LIFE,
    LINE_UPS,
    STARTERS,
    STATISTICS,
    Eleven,
    Item,
    StartingPlayer,
)
from formbook.data.readers.dates import FIRST_YEAR, LAST_YEAR

NAME = "api-football"
ENDPOINTS = ("injuries", "fixtures", "fixtures/lineups", "fixtures/statistics")

_ZONES = timedelta(1)  # a kick-off's date in the reply may be a day from the local one
_ONE_ABSENCE = timedelta(30)  # listings with a longer gap are two absences
_REGULARS_OVER = 5  # line-ups; a regular has started more than half of them
_ANNOUNCED, _OVER = timedelta(hours=-1), timedelta(hours=2)  # from kick-off


class NewsPoints(NamedTuple):
    """Elo points, but for the last. These are conventions, and none was fitted."""

    missing: float = -4
    questionable: float = -2
    dropped_starter: float = -2.5
    goal_of_chances: float = 4
    shot_on_target: float = 0.3  # in goals, where there is no xG


@dataclass
class _Match:
    """What the replies have said of one fixture. Each part keeps the name of its feed."""

    kick_off: datetime | None = None
    goals: dict[str, float] = field(default_factory=dict)
    starters: dict[str, tuple[str, dict[int, str]]] = field(default_factory=dict)
    figures: dict[str, tuple[str, dict[str, float]]] = field(default_factory=dict)


class Replies:
    """Replies are read together: line-ups and statistics name their match only by a number."""

    def __init__(self, worth: NewsPoints) -> None:
        self._worth = worth
        self._absences: dict[tuple[str, int, date], Item] = {}
        self._matches: dict[int, _Match] = defaultdict(_Match)

    def take(self, reply: Mapping[str, Any], feed: str) -> None:
        """A later reply has the last word. An unexpected layout raises as its look-up does."""
        endpoint, entries = reply["get"], reply["response"]
        if endpoint == "injuries":
            self._absences |= dict([self._absence(entry, feed) for entry in entries])
        elif endpoint == "fixtures":
            for entry in entries:
                match = self._matches[int(entry["fixture"]["id"])]
                match.kick_off = kick_off(entry)
                if is_finished(entry):
                    teams, goals = entry["teams"], entry["goals"]
                    match.goals = {teams[s]["name"]: int(goals[s]) for s in ("home", "away")}
                _details(match, entry, feed)
        else:
            match = self._matches[int(reply["parameters"]["fixture"])]
            _details(match, {endpoint.removeprefix("fixtures/"): entries}, feed)

    def undated(self) -> list[str]:
        """The feeds whose fixture no `fixtures` reply has dated."""
        lost = (match for match in self._matches.values() if not match.kick_off)
        return sorted({f for m in lost for f, _ in (*m.starters.values(), *m.figures.values())})

    def items(self) -> Iterator[Item]:
        latest: dict[tuple[str, int], Item] = {}
        for (team, player, day), item in sorted(self._absences.items()):
            before = latest.get((team, player))
            began = before.day if before and day - before.last <= _ONE_ABSENCE else day
            latest[team, player] = item._replace(day=began)
            yield latest[team, player]
        names = {player: item.player for (_, player), item in latest.items()}
        elevens: dict[str, list[dict[int, str]]] = defaultdict(list)
        dated = [(match.kick_off, match) for match in self._matches.values() if match.kick_off]
        for start, match in sorted(dated, key=lambda each: each[0]):
            day = start.date()
            for team, (feed, eleven) in match.starters.items():
                news = _announced(team, start, feed)
                for player, name in _regulars(elevens[team][-_REGULARS_OVER:]).items():
                    if player not in eleven:
                        points = self._worth.dropped_starter
                        yield news._replace(points=points, player=names.get(player, name))
                # A doubtful player who starts is no longer a loss.
                for player in eleven:
                    if (team, player, day) in self._absences:
                        yield news._replace(layer=INJURIES, player=names[player])
                elevens[team].append(eleven)
            yield from self._statistics(match, start)

    def elevens(self) -> Iterator[Eleven]:
        for match in self._matches.values():
            for team, (feed, eleven) in match.starters.items():
                if match.kick_off:
                    starters = [
                        StartingPlayer(name, f"{NAME} {key}") for key, name in eleven.items()
                    ]
                    yield Eleven(_announced(team, match.kick_off, feed), starters)

    def _absence(self, entry: Mapping[str, Any], feed: str) -> tuple[tuple[str, int, date], Item]:
        player, team, day = entry["player"], str(entry["team"]["name"]), kick_off(entry).date()
        doubtful = player.get("type") == "Questionable"
        points = self._worth.questionable if doubtful else self._worth.missing
        item = _around(INJURIES, team, day, feed)
        named = item._replace(points=points, player=str(player["name"] or player["id"]))
        return (team, int(player["id"]), day), named

    def _statistics(self, match: _Match, start: datetime) -> Iterator[Item]:
        """The model has learned from the score, so only what the chances add to it counts."""
        if len(match.goals) != 2 or match.goals.keys() != match.figures.keys():
            return
        for name, weight in (("expected_goals", 1), ("Shots on Goal", self._worth.shot_on_target)):
            if all(name in figures for _, figures in match.figures.values()):
                owed = {t: weight * f[name] - match.goals[t] for t, (_, f) in match.figures.items()}
                day, known = start.date(), start + _OVER
                for team, (feed, _) in match.figures.items():
                    points = self._worth.goal_of_chances * (2 * owed[team] - sum(owed.values()))
                    span = day + 2 * _ZONES, day + LIFE[STATISTICS]
                    yield Item(STATISTICS, team, day, *span, points, feed, known=known)
                return


def is_finished(entry: Mapping[str, Any]) -> bool:
    return entry["fixture"]["status"]["short"] in ("FT", "AET", "PEN")


def _regulars(elevens: list[dict[int, str]]) -> dict[int, str]:
    starts = Counter(player for eleven in elevens for player in eleven)
    names = {player: name for eleven in elevens for player, name in eleven.items()}
    return {player: name for player, name in names.items() if 2 * starts[player] > len(elevens)}


def _around(layer: str, team: str, day: date, feed: str) -> Item:
    return Item(layer, team, day, day - _ZONES, day + _ZONES, 0, feed)


def _announced(team: str, start: datetime, feed: str) -> Item:
    return _around(LINE_UPS, team, start.date(), feed)._replace(known=start + _ANNOUNCED)


def kick_off(entry: Mapping[str, Any]) -> datetime:
    start = datetime.strptime(entry["fixture"]["date"], "%Y-%m-%dT%H:%M:%S%z")
    if not FIRST_YEAR <= start.year <= LAST_YEAR:
        raise ValueError(start)
    return start


def _details(match: _Match, entry: Mapping[str, Any], feed: str) -> None:
    for side in entry.get("lineups") or ():
        players = [each["player"] for each in side.get("startXI") or ()]
        eleven = {player["id"]: str(player["name"]) for player in players}
        if len(eleven) == STARTERS:
            match.starters[str(side["team"]["name"])] = feed, eleven
    for side in entry.get("statistics") or ():
        figures = {
            each["type"]: float(each["value"])
            for each in side["statistics"]
            if each["type"] in ("expected_goals", "Shots on Goal") and each["value"] is not None
        }
        if not all(0 <= value < 100 for value in figures.values()):
            raise ValueError(figures)
        match.figures[str(side["team"]["name"])] = feed, figures
