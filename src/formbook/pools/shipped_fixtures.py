"""Find the fixture of a shipped competition that a typed score fills or repeats."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from formbook.competitions import calendars, catalog
from formbook.competitions.competition import Competition
from formbook.competitions.leagues.format import League
from formbook.competitions.progress import Progress
from formbook.competitions.result_rows import rows_of
from formbook.data import store
from formbook.data.clubs import EUROPE, whole_of
from formbook.data.duplicates import BROUGHT_FORWARD_DAYS
from formbook.data.matches import SCHEMA, Row, conform
from formbook.data.merge import merge
from formbook.data.names import Names
from formbook.data.spellings import listed_teams
from formbook.errors import FormbookError, log
from formbook.pools.snapshot import shipped

_CATCHING_UP = timedelta(30)
_SAME_ROUND = timedelta(2)  # a round that is listed for a Saturday runs to the Monday
_SCORE = ("home_score", "away_score")


def with_fixtures(pool: str, table: pl.DataFrame) -> pl.DataFrame:
    """Results with what their fixtures add, unless an undated one has no fixture that is due."""
    rows, today = table.to_dicts(), date.today()
    for row in rows:
        if row["home_score"] is not None:
            row |= from_fixture(pool, row, today)
            if row["date"] is None:
                return table
    return pl.DataFrame(rows, table.schema)


def from_fixture(pool: str, score: Row, today: date) -> dict[str, object]:
    """A day for a score that has none, and for a league's match its label.

    The label keeps it out of the cups in which the two clubs may also meet.
    """
    if not score["date"] and (day := _day_in_cup(pool, score, today)):
        return {"date": day}
    for league in catalog.leagues().values() if whole_of(pool) == EUROPE else ():
        if listed := _day_in_league(pool, league, score, today):
            day = score["date"] or min(listed, today)
            if abs(day - listed) <= _SAME_ROUND:
                return {"date": day, "tournament": score["tournament"] or league.label}
            if score["date"] and not score["tournament"] and _was_moved(pool, score, listed):
                log.warning(
                    "%s v %s is taken for the %s match that was listed for %s. A cup tie or a "
                    "friendly needs its --tournament.",
                    *(score["home_team"], score["away_team"], league.title, listed),
                )
                return {"tournament": league.label}
    return {}


def _was_moved(pool: str, score: Row, listed: date) -> bool:
    """Whether a score that is days from its league fixture is that match, and no tie of a cup."""
    day = score["date"]
    if day < listed - timedelta(BROUGHT_FORWARD_DAYS):
        return False
    names = Names(listed_teams(pool), pool)
    sides = {side: names.canonical(score[side]) for side in ("home_team", "away_team")}
    row = conform(pl.DataFrame([{**score, **sides}], SCHEMA))
    cups = shipped_cups(EUROPE, row["date"])
    opened = (cup for cup in cups if progress_of(cup, store.visible(EUROPE)).tables_finished)
    return not any(rows_of(cup, row) for cup in opened)


def shipped_cups(
    pool: str, days: pl.Series, grace: timedelta = timedelta()
) -> Iterator[Competition]:
    """A pool's tournaments that are under way on one of the days, or ended `grace` before it."""
    for folder in (catalog.FOLDER, catalog.STANDALONE):
        for entry in catalog.entries(folder):
            if entry.pool == pool and days.is_between(entry.start, entry.end + grace).any():
                yield catalog.shipped(entry.name, folder)


def progress_of(cup: Competition, stored: pl.DataFrame) -> Progress:
    """How far a shipped tournament has got, by the shipped results and the stored ones."""
    during, own = pl.col("date").is_between(cup.start, cup.end), cup.results()
    if own.is_empty() and (snapshot := shipped(cup.spec.pool)) and snapshot.coverage:
        own = snapshot.recent.filter(during)
    return Progress(cup, rows_of(cup, merge([own, stored.filter(during)])))


def _day_in_cup(pool: str, score: Row, today: date) -> date | None:
    for cup in shipped_cups(pool, pl.Series([today]), _CATCHING_UP):
        names = Names(cup.teams, pool)
        goals = {names.find(score[f"{s}_team"]): score[f"{s}_score"] for s in ("home", "away")}
        if None in goals or (score["tournament"] and not cup.answers_to(score["tournament"])):
            continue
        matches = progress_of(cup, store.visible(pool).filter(pl.col("date") <= today)).matches
        theirs = [m for m in matches if {m.home, m.away} == set(goals)]
        due = [m for m in theirs if not m.result and (m.day or today) <= today + _SAME_ROUND]
        repeated = [m for m in theirs if m.score == f"{goals[m.home]}-{goals[m.away]}"]
        if found := due or repeated:
            return min(found[0].day or today, today)
        for match in () if cup.is_long else (m for m in theirs if not m.result):
            raise FormbookError(
                f"{match.home} v {match.away} is not due until {match.day}, in {cup.name}. Check "
                "the teams. If they did meet, give the day, with --date or in a date column."
            )
    return None


def _day_in_league(pool: str, league: League, score: Row, today: date) -> date | None:
    """That of this season's match at the same ground, unless it ended with another score."""
    calendar = max((facts.calendar or "" for facts in league.seasons.values()), default="")
    if not calendar or pool not in (EUROPE, league.pool):
        return None
    if not league.answers_to(score["tournament"] or league.label):
        return None
    names = Names(calendars.teams(calendar), pool)
    home, away = (names.find(score[side]) for side in ("home_team", "away_team"))
    if not (home and away):
        return None
    season = calendars.matches(calendar, league.label)
    if (season["date"] + _CATCHING_UP < (score["date"] or today)).all():
        return None
    stored = pl.concat([store.visible(each) for each in (EUROPE, str(league.pool))])
    since = pl.col("date") >= season["date"].min()
    rows = [
        row
        for table in (season, stored.filter(since))
        for row in table.filter(home_team=home, away_team=away).iter_rows(named=True)
        if league.answers_to(row["tournament"] or league.label)
    ]
    results = [row for row in rows if row["home_score"] is not None]
    fitting = [row for row in results if all(row[goals] == score[goals] for goals in _SCORE)]
    days: list[date] = [row["date"] for row in (fitting if results else rows)]
    return days[-1] if days else None
