"""Goals and red cards: a table of events or of scorers, or lines such as `45+2 goal Japan`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import polars as pl

from formbook.data.match_state import OVER, SCORE, Clock, parse_clock, says_extra_time
from formbook.data.readers import Header, Sheet, Source, cells, read_sheet
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.limits import check_rows
from formbook.errors import FormbookError, some_of

GOAL, OWN_GOAL, RED_CARD = "goal", "own goal", "red card"
MAX_EVENTS = 5_000  # of one match

_MINUTE = ("minute", "min", "mins", "minutes", "time", "clock")
_ADDED = ("stoppage_minute", "stoppage", "added", "added_time", "extra")
_SIDE = ("side", "team", "club", "for")
_KIND = ("event", "event_type", "type", "what", "action", "incident")
_SCORER = ("scorer", "goalscorer", "goal_scorer")
_WANTED = "A file of events needs the columns minute, team (or side) and event (or scorer)."
_NOTHING = ""
_KINDS = {  # the first that fits; what changes neither the score nor the players is passed over
    r"miss(ed|es)?|saved|disallowed|ruled out|offside|cancell?ed|overturned|rescinded": _NOTHING,
    r"no goal|goal kick|shoot[ -]?out|penalty (awarded|given|won|conceded)": _NOTHING,
    r"own[ -]?goal|o\.?g": OWN_GOAL,
    r"red ?card|red(?! ?(star|bull))|(second|2nd) yellow( card)?|sen(t|ding)[ -]off": RED_CARD,
    r"goal|score[sd]|pen(alty)?": GOAL,
    r"yellow( ?card)?|book(ed|ing)|sub(st|stitution)?|corner|kick[ -]?off": _NOTHING,
    r"(half|full)[ -]?time|[hf]t": _NOTHING,
}
_SAID = re.compile(rf"\b({'|'.join(_KINDS)})\b", re.IGNORECASE)
_CLOCK = (
    r"(?<![\w:/-])(et ?)?\d{1,3}(\W? ?\+ ?\d+)?(st|nd|rd|th)?( ?min(ute)?s?)?(?![\w+]|[-:/.]\d)"
)
_TIMED = re.compile(rf"^\W*(?P<first>{_CLOCK})['\u2019]?|(?P<last>{_CLOCK})\W*$", re.IGNORECASE)
_JOINS = re.compile(rf"[,;:|()\t\"!]|(?<!\S)(?:-|\u2013|for|to|by|{SCORE})(?!\S)")

SideOf = Callable[[str], int | None]


class Event(NamedTuple):
    clock: Clock
    kind: str
    side: int  # 0 or 1: credited with the goal, or shown the card
    place: str
    doubtful: bool  # its minute, such as 93, may be in stoppage time or in extra time
    score: tuple[int, int] | None  # after it, if the file says


def read_events(
    source: Source,
    side_of: SideOf,
    teams: tuple[str, str],
    day: date | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> tuple[list[Event], date | None]:
    """The events of the `teams`, and their date. Of several such matches, it is that of `day`."""
    sheet = read_sheet(
        source, _is_header, _WANTED, encoding=encoding, lines=lambda text: _table(text, side_of)
    )
    sheet, day = _of_match(sheet, side_of, teams, day, dates)
    return events_in(sheet, side_of, teams), day


def sheets_by_match(
    source: Source,
    team_of: Callable[[str], str | None],
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> Iterator[tuple[date, str, str, Sheet]]:
    """The day, home side, away side and rows of each match between teams that are known."""
    sheet = read_sheet(source, _is_header, _WANTED, encoding=encoding)
    if not sheet.header.has("date", "home_team", "away_team"):
        raise FormbookError(
            f"{sheet.name}: which match is each event of? Add date, home_team and away_team."
        )
    sides = {side: sheet.parse(f"{side}_team", team_of) for side in ("home", "away")}
    keys = pl.DataFrame({"day": read_dates(sheet, "date", dates), **sides})
    matches = keys.with_row_index().drop_nulls().group_by(keys.columns, maintain_order=True)
    for day, home, away, rows in matches.all().iter_rows():
        own = replace(sheet, cells=sheet.cells[rows], lines=sheet.lines[rows], faults={})
        yield day, home, away, own


def _is_header(header: Header) -> bool:
    return all(header.find(*titles) for titles in (_MINUTE, _SIDE, _KIND + _SCORER))


def events_in(sheet: Sheet, side_of: SideOf, teams: tuple[str, str]) -> list[Event]:
    """Those of one match's rows. In a table of scorers, every row is a goal."""

    def side(text: str) -> int:
        if (found := side_of(text)) is None:
            raise ValueError(f"is not in this match. Write {teams[0]}, {teams[1]}, home or away.")
        return found

    check_rows(sheet.name, len(sheet.lines), MAX_EVENTS, "one match's events")
    sheet.note_overruns()
    columns = zip(
        sheet.lines,
        sheet.optional(_MINUTE),
        sheet.optional(_ADDED, cells.count, pl.Int64()),
        sheet.optional(_KIND, _kind) if sheet.header.find(*_KIND) else _goals(sheet),
        sheet.optional(_SIDE),
        sheet.optional(["detail"]).fill_null(""),
        *(sheet.optional([f"{s}_score"], cells.count, pl.Int64()) for s in ("home", "away")),
        strict=True,
    )
    events = []
    for line, minute, added, kind, team, detail, home, away in columns:
        if kind == _NOTHING or re.search(r"(?i)already substituted|missed|disallowed", detail):
            continue
        if not (minute and kind and team):
            sheet.note_lines([line], "an event needs its minute, its team and what happened.")
            continue
        cell = minute = f"{minute}+{added}" if added else minute
        try:
            clock, cell = parse_clock(minute), team
            doubtful = bool(clock.as_stoppage) and not says_extra_time(minute)
            score = None if home is None or away is None else (home, away)
            place = f"{sheet.name}, row {line}"
            events.append(Event(_in_play(clock), kind, side(team), place, doubtful, score))
        except ValueError as mend:
            sheet.note_lines([line], f'"{cell}" {mend}')
    sheet.refuse_faults()
    return events


def _goals(sheet: Sheet) -> list[str]:
    own_goals = sheet.optional(["own_goal"], cells.boolean, pl.Boolean())
    return [OWN_GOAL if own else GOAL for own in own_goals]


def _in_play(clock: Clock) -> Clock:
    """An event belongs to the whole minute in which it fell."""
    return clock if clock.added == OVER else Clock(max(-int(-clock.minute // 1), 1), clock.added)


def _kind(text: str) -> str:
    for pattern, kind in _KINDS.items():
        if re.search(rf"\b({pattern})\b", text.casefold().replace("_", " ")):
            return kind
    raise ValueError("is not an event that is known. Write goal, penalty, own goal or red card.")


def _of_match(
    sheet: Sheet, side_of: SideOf, teams: tuple[str, str], day: date | None, dates: DateOrder | None
) -> tuple[Sheet, date | None]:
    """Only the rows of this match, where the file says which match each is of."""
    if sheet.header.has("home_team", "away_team") and len(sheet.lines):
        home, away = (sheet.parse(f"{s}_team", side_of, pl.Int64()) for s in ("home", "away"))
        others = ~((home == 0) & (away == 1)).fill_null(False)
        if others.all():
            turned = " Name the home side first." * ((home == 1) & (away == 0)).any()
            raise FormbookError(f"{sheet.name}: has no events of {teams[0]} v {teams[1]}.{turned}")
        sheet = sheet.without(sheet.lines.filter(others).to_list())
    if "date" not in sheet.header:
        return sheet, None
    days = read_dates(sheet, "date", dates)
    if len(found := days.drop_nulls().unique().sort().to_list()) <= 1:
        return sheet, next(iter(found), None)
    if day not in found:
        raise FormbookError(
            f"{sheet.name}: has matches of {some_of(found[::-1])}. Pick one with --as-of DATE."
        )
    return sheet.without(sheet.lines.filter(days != day).to_list()), day


def _table(text: str, side_of: SideOf) -> pl.DataFrame | None:
    """Lines with no header, each with a team, what happened, and at either end its minute."""
    rows: list[tuple[int, str | None, str | None, str | None]] = []
    for number, line in enumerate(map(cells.tidy, text.split("\n")), 1):
        timed, said = _TIMED.search(line), ", ".join(word[0] for word in _SAID.finditer(line))
        rest = _JOINS.sub(",", _SAID.sub(",", _TIMED.sub(",", line, count=1)))
        names = [name for part in rest.split(",") if (name := part.strip(" ."))]
        team = next((name for name in names if side_of(name) is not None), None)
        if line.startswith("#") or not (said or (timed and (team or rows))):
            continue  # a title or a remark
        if timed or team or rows:
            minute = timed and (timed["first"] or timed["last"])
            rows.append((number, minute, team or next(iter(names), None), said or None))
    schema = {"line": pl.Int32, "minute": pl.String, "team": pl.String, "event": pl.String}
    return pl.DataFrame(rows, schema, orient="row") if any(row[1] for row in rows) else None
