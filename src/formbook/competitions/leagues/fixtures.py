"""A season's matches: those played, those scheduled, and the rest of the round robin."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations

import polars as pl

from formbook.competitions.facts import DOUBLE_FORFEIT
from formbook.competitions.leagues.format import LISTED
from formbook.competitions.schedule import round_robin
from formbook.data.matches import Row

_WEEK = 7


@dataclass
class Match:
    home: str
    away: str
    date: "date | None" = None
    score: tuple[int, int] | None = None
    row: Row | None = None  # where it is listed
    estimated: bool = False  # of its date

    @property
    def lost_by_both(self) -> bool:
        return self.row is not None and self.row["status"] == DOUBLE_FORFEIT

    @property
    def over(self) -> bool:
        return self.score is not None or self.lost_by_both


def round_robins(
    teams: Sequence[str], meetings: int, rows: pl.DataFrame
) -> tuple[list[Match], list[Row]]:
    """Every meeting of every pair, in an order that no result changes, and the surplus rows."""
    listed: dict[frozenset[str], list[Row]] = defaultdict(list)
    open_ = pl.col("home_score").is_null() & (pl.col("status") != DOUBLE_FORFEIT)
    in_order = rows.sort(open_, "date", nulls_last=True, maintain_order=True)
    for row in in_order.iter_rows(named=True):
        listed[frozenset((row["home_team"], row["away_team"]))].append(row)
    matches, surplus = [], []
    for (i, a), (j, b) in combinations(enumerate(teams), 2):
        theirs = listed[frozenset((a, b))]
        count = len(theirs) if meetings == LISTED else meetings
        pair = [match_of(row) for row in theirs[:count]]
        surplus += theirs[count:]
        while len(pair) < meetings:
            lead = sum(1 if match.home == a else -1 for match in pair)
            pair.append(Match(a, b) if lead < 0 or (lead == 0 and (i + j) % 2) else Match(b, a))
        matches += sorted(pair, key=lambda match: match.home)
    return matches, sorted(surplus, key=lambda row: row["date"] or date.max)


def match_of(row: Row) -> Match:
    score = None if row["home_score"] is None else (row["home_score"], row["away_score"])
    day = None if row["status"] in ("postponed", "void") else row["date"]
    return Match(row["home_team"], row["away_team"], day, score, row)


def estimate_dates(matches: list[Match], teams: Sequence[str], resumes: date, end: date) -> None:
    """Spread the undated matches over the rest of the season, with no club twice in a round.

    They follow their round numbers, else the order of the pairs' earlier meetings.
    """
    turns = {frozenset(pair): turn for turn, pair in enumerate(round_robin(teams, 1))}
    met = {frozenset((m.home, m.away)): m.date for m in matches if m.date}
    undated = [m for m in matches if not (m.date or m.over)]
    order, repeats = [], Counter[frozenset[str]]()
    for match in undated:
        pair = frozenset((match.home, match.away))
        digits = "".join(filter(str.isdigit, (match.row and match.row["round"]) or ""))
        order.append((int(digits or 0), repeats[pair], met.get(pair, date.min), turns[pair]))
        repeats[pair] += 1
    busy: dict[str, set[int]] = defaultdict(set)
    rounds = {}
    for k in sorted(range(len(undated)), key=order.__getitem__):
        taken = busy[undated[k].home] | busy[undated[k].away]
        rounds[k] = next(n for n in range(len(taken) + 1) if n not in taken)
        for team in (undated[k].home, undated[k].away):
            busy[team].add(rounds[k])
    count = max(rounds.values(), default=0) + 1
    step = (end - resumes).days / count
    step = step if step >= 3 else _WEEK
    for k, match in enumerate(undated):
        match.date, match.estimated = resumes + timedelta(round(step * (rounds[k] + 0.5))), True
