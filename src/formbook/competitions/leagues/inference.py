"""What a file of results shows of its league: its seasons, its meetings, who has withdrawn."""

import re
from collections import Counter
from datetime import date, timedelta
from math import comb

import polars as pl

from formbook.competitions.leagues.format import Rules
from formbook.data.matches import HAS_RESULT, linked_teams, teams_of

_BREAK = timedelta(21)
_YEAR_LESS_A_BREAK = timedelta(330)
_ROUNDS_MISSED = 6

PAIR = pl.concat_list("home_team", "away_team").list.sort().list.join("\n")


def seasons(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """One league's rows by season, in order.

    Without a season column, a season ends at a break after which new clubs appear, or which
    reaches to about a year from its start.
    """
    rows = rows.sort("date", nulls_last=True, maintain_order=True)
    if rows["season"].null_count() < rows.height / 2:
        labelled = rows.with_columns(pl.col("season").forward_fill().backward_fill())
        return {str(key): part for (key,), part in labelled.group_by("season", maintain_order=True)}
    spell = (pl.col("date").diff() >= _BREAK).fill_null(False).cum_sum()
    found: list[pl.DataFrame] = []
    for _, part in rows.group_by(spell, maintain_order=True):
        if found and not _begins_anew(found[-1], part):
            found[-1] = pl.concat([found[-1], part])
        else:
            found.append(part)
    by_label, years = {}, Counter[str]()
    for part in found:
        years[label := _label(part)] += 1
        by_label[label if years[label] == 1 else f"{label} ({years[label]})"] = part
    return by_label


def _begins_anew(season: pl.DataFrame, spell: pl.DataFrame) -> bool:
    known, now = teams_of(season), teams_of(spell)
    settled = season.height >= 2 * len(known) and 2 * len(now) > len(known)
    overdue = spell["date"][0] - season["date"][0] >= _YEAR_LESS_A_BREAK
    return bool(overdue or (settled and now - known and known - now))


def _label(season: pl.DataFrame) -> str:
    days = season["date"].drop_nulls()
    first, last = (days[0], days[-1]) if len(days) else (date.today(), date.today())
    spans = last.year > first.year or first.month >= 7
    return f"{first.year}/{(first.year + 1) % 100:02}" if spans else str(first.year)


def window(label: str, rows: pl.DataFrame | None = None) -> tuple[date, date]:
    """The days on which a season such as 2026/27, or 2026, can be played.

    One with a name such as Spring is placed by its rows.
    """
    if not re.fullmatch(r"(18|19|20)\d\d(/\d\d)?", label):
        label = str(date.today().year) if rows is None else _label(rows)
    year = int(label[:4])
    if "/" in label:
        return date(year, 7, 1), date(year + 1, 6, 30)
    return date(year, 1, 1), date(year, 12, 31)


def divisions(season: pl.DataFrame) -> list[set[str]]:
    """Each linked set of clubs, if all have met too often to be apart by chance; else one set."""
    found = linked_teams(season)
    for clubs in found:
        pairs = season.filter(pl.col("home_team").is_in(clubs)).select(PAIR).n_unique()
        if pairs < max(6, min(2 * len(clubs), comb(len(clubs), 2))):
            return [teams_of(season)]
    return found


def meetings(season: pl.DataFrame, previous: pl.DataFrame | None) -> int:
    """How often each pair meets: as in a whole schedule or last season, else twice or more."""
    teams = len(teams_of(season))
    times = season.group_by(PAIR).len()["len"]
    whole = len(times) == comb(teams, 2) and times.n_unique() == 1
    if whole and not season.select(HAS_RESULT.all()).item():
        return min(int(times[0]), 4)
    # A meeting counts once a round's worth of pairs have had it; a few play-offs do not.
    seen = max(k for k in range(5) if (times >= k).sum() >= min(max(teams // 2, 4), len(times)))
    if previous is not None and abs(len(teams_of(previous)) - teams) <= 2:
        usual = int(previous.group_by(PAIR).len()["len"].mode().sort()[-1])
        return min(max(seen, usual), 4)
    return max(seen, 2)


def withdrawals(season: pl.DataFrame, meetings: int) -> list[str]:
    """Clubs with matches left and none scheduled, while the others have played on for weeks."""
    results, waiting = season.filter(HAS_RESULT), teams_of(season.filter(~HAS_RESULT))
    teams = teams_of(season)
    played, last = Counter[str](), dict[str, int]()
    for number, sides in enumerate(results.select("home_team", "away_team").iter_rows()):
        played.update(sides)
        last |= dict.fromkeys(sides, number)
    return sorted(
        team
        for team in teams - waiting
        if played[team] < meetings * (len(teams) - 1) - 2
        and results.height - last[team] > _ROUNDS_MISSED * (len(teams) // 2)
    )


def zones(rules: Rules, clubs: int) -> dict[str, tuple[int, int]]:
    """The format's zones as places from the top; without any, ones in proportion to the league."""
    if rules.zones is not None:
        return {
            name: (min(places), max(places))
            for name, given in rules.zones.items()
            if (places := [place if place > 0 else clubs + 1 + place for place in given])
        }
    top, bottom = max(2, round(clubs / 5)), 3 if clubs >= 18 else 2 if clubs >= 10 else 1
    return {"title": (1, 1), f"top_{top}": (1, top), "relegation": (clubs - bottom + 1, clubs)}
