"""martj42's lists of shoot-outs and former names, which amend other tables."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from formbook.data.matches import PLAYED, teams_of
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.matches.checks import set_aside
from formbook.data.readers.sheet import Header, Sheet

_MATCH = ["date", "home_team", "away_team"]
_TEAMS = ["home_team", "away_team", "shootout_winner"]

# Elsewhere a draw often goes straight to penalties, so a shoot-out does not show extra time.
_EXTRA_TIME_FIRST = pl.col("tournament").is_in(["FIFA World Cup", "UEFA Euro", "AFC Asian Cup"]) & (
    pl.col("date") >= date(2002, 1, 1)
)


def lists_shootouts(header: Header) -> bool:
    """Whether this is the header of shootouts.csv."""
    keys, needed = {*header.keys} - {""}, {"date", "hometeam", "awayteam", "winner"}
    scored = any("score" in key for key in keys)
    return keys == needed or (keys > needed and "first_shooter" in header and not scored)


def lists_former_names(header: Header) -> bool:
    """Whether this is the header of former_names.csv."""
    return header.has("current", "former", "start_date", "end_date")


def amend(
    tables: list[pl.DataFrame], companions: Sequence[Sheet], dates: DateOrder | None
) -> list[pl.DataFrame]:
    """Give the tables their shoot-out winners, and their teams' current names."""
    names = [_former_names(each, dates) for each in companions if lists_former_names(each.header)]
    for former_names in names:
        tables = [_renamed(table, former_names) for table in tables]
    for sheet in companions:
        if lists_shootouts(sheet.header):
            shootouts = _shootouts(sheet, dates)
            for former_names in names:
                shootouts = _renamed(shootouts, former_names)
            _report_orphans(sheet, shootouts, tables)
            tables = [_with_shootouts(table, shootouts.drop("line")) for table in tables]
    return tables


def _former_names(sheet: Sheet, dates: DateOrder | None) -> pl.DataFrame:
    table = pl.DataFrame(
        {title: sheet.text(title) for title in ("former", "current")}
        | {title: read_dates(sheet, title, dates) for title in ("start_date", "end_date")}
    )
    sheet.refuse_faults()
    return table.drop_nulls(["former", "current"])


def _renamed(table: pl.DataFrame, former_names: pl.DataFrame) -> pl.DataFrame:
    present = teams_of(table)
    for former, current, start, end in former_names.iter_rows():
        if former in present:
            then = pl.col("date").is_between(start or date.min, end or date.max)
            table = table.with_columns(
                pl.when(then & (team == former)).then(pl.lit(current)).otherwise(team).alias(name)
                for name in _TEAMS
                for team in [pl.col(name)]
            )
    return table


def _shootouts(sheet: Sheet, dates: DateOrder | None) -> pl.DataFrame:
    table = pl.DataFrame(
        {
            "date": read_dates(sheet, "date", dates),
            "home_team": sheet.text("home_team"),
            "away_team": sheet.text("away_team"),
            "shootout_winner": sheet.text("winner"),
        }
    )
    winner = pl.col("shootout_winner")
    played = (winner == pl.col("home_team")) | (winner == pl.col("away_team"))
    complaint = (
        pl.when(pl.any_horizontal(pl.all().is_null()))
        .then(pl.lit("a shoot-out needs a date, two teams and a winner."))
        .when(~played)
        .then(pl.format('winner "{}" did not play.', winner))
    )
    sheet.note(table.select(complaint).to_series())
    return set_aside(sheet, table.with_columns(line=sheet.lines))


def _report_orphans(sheet: Sheet, shootouts: pl.DataFrame, tables: list[pl.DataFrame]) -> None:
    """Name the shoot-outs that follow no match. Those of other teams are expected."""
    played = pl.concat(table.filter(PLAYED).select(_MATCH) for table in tables)
    swapped = played.with_columns(home_team="away_team", away_team="home_team")
    teams = pl.col("home_team", "away_team").is_in(teams_of(played))
    orphans = shootouts.join(pl.concat([played, swapped]), _MATCH, "anti")
    orphans = orphans.filter(pl.any_horizontal(teams))
    faults = {
        line: f"no match of {home} v {away} on {day} is in the results. Check the date and names."
        for day, home, away, line in orphans.select(*_MATCH, "line").iter_rows()
    }
    set_aside(replace(sheet, faults=faults), shootouts)


def _with_shootouts(table: pl.DataFrame, shootouts: pl.DataFrame) -> pl.DataFrame:
    swapped = shootouts.with_columns(home_team="away_team", away_team="home_team")
    winners = pl.concat([shootouts, swapped]).unique(_MATCH, keep="first", maintain_order=True)
    found = (
        table.with_row_index()
        .filter(pl.col("status") == "played")
        .join(winners, on=_MATCH, suffix="_listed", maintain_order="left")
        # Of two meetings on one day, the shoot-out followed the drawn one.
        .sort(pl.col("home_score") != pl.col("away_score"), maintain_order=True)
        .unique(_MATCH, keep="first")
        .select(
            "index",
            shootout_winner=pl.coalesce("shootout_winner", "shootout_winner_listed"),
            extra_time=pl.coalesce("extra_time", pl.when(_EXTRA_TIME_FIRST).then(True)),
        )
        .sort("index")
    )
    return table.with_columns(
        table[name].scatter(found["index"], found[name]) for name in found.columns[1:]
    )
