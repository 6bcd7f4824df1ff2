"""What makes a row impossible, and what becomes of a file that has such rows."""

import logging
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

import polars as pl

from formbook.data.readers.notation import TURNED_INTO_DATE
from formbook.data.readers.sheet import Sheet, WrongFile

_HOME, _AWAY = pl.col("home_team"), pl.col("away_team")
_HOME_SCORE, _AWAY_SCORE = pl.col("home_score"), pl.col("away_score")
_HOME_KICKS, _AWAY_KICKS = pl.col("home_penalties"), pl.col("away_penalties")
_STATUS = pl.col("status")
_OUTCOME = {
    **dict.fromkeys(["home_score", "away_score", "home_penalties", "away_penalties"], pl.Int16),
    **dict.fromkeys(["status", "winner", "shootout_winner"], pl.String),
}


def latest_today() -> date:
    """The date where it is latest on Earth, 14 hours ahead of UTC."""
    return (datetime.now(UTC) + timedelta(hours=14)).date()


def check_columns(sheet: Sheet, titles: Mapping[str, str]) -> None:
    """Refuse a sheet whose dates or scores may sit under a header that was not understood."""
    scores = {"home_score", "away_score"}
    unread = sum(map(bool, sheet.header.keys)) > len(titles)
    if "date" not in titles:
        missing, mend = "date", "date=HEADER"
    elif "score" not in titles and not scores <= titles.keys() and (unread or scores & {*titles}):
        missing = " or ".join(sorted(scores - titles.keys(), reverse=True))
        mend = "home_score=HEADER,away_score=HEADER. A list of fixtures needs the two, left empty"
    else:
        return
    raise WrongFile(
        f"{sheet.name}: no {missing} column. Found: {sheet.header}. "
        f"Name yours with --columns {mend}."
    )


def check_rows(sheet: Sheet, table: pl.DataFrame, *, hypothetical: bool) -> pl.DataFrame:
    """Note the impossible rows, and settle each row's status and shoot-out winner."""
    absent = (
        pl.lit(None, kind).alias(name) for name, kind in _OUTCOME.items() if name not in table
    )
    table = table.with_columns(absent)
    rules = _row_rules(date.max if hypothetical else latest_today())
    if any(
        table[name].count()
        for name in ("winner", "shootout_winner", "home_penalties", "away_penalties")
    ):
        rules += _shootout_rules()
        winner = _shootout_winner()
    else:
        winner = pl.col("shootout_winner")
    broken = table.select(test.alias(str(i)) for i, (test, _) in enumerate(rules))
    for rows, (_, message) in zip(broken, rules, strict=True):
        if rows.any():
            fields = table.filter(rows).iter_rows(named=True)
            for row in fields:
                sheet.faults.setdefault(row["line"], message.format_map(row))
    stands = _HOME_SCORE.is_not_null() & ~_STATUS.is_in(["postponed", "void"]).fill_null(False)
    return table.with_columns(
        pl.when(stands).then(pl.col("home_score", "away_score")),
        shootout_winner=pl.when(stands).then(winner),
        status=pl.when(_STATUS != "scheduled").then(_STATUS),
    )


def screen(sheet: Sheet, table: pl.DataFrame, typed: bool) -> pl.DataFrame:
    """Refuse typed rows with a fault. Set a provider's aside, unless the file is spoiled."""
    if not sheet.faults:
        return table
    mangled = {line: text for line, text in sheet.faults.items() if TURNED_INTO_DATE in text}
    if typed or len(sheet.faults) > table.height / 2:
        sheet.refuse_faults()
    if mangled:  # Scores with a 0 survive a spreadsheet, so the rest would be a biased sample.
        sheet.faults = mangled
        sheet.refuse_faults()
    logging.getLogger("formbook").warning("Set aside %s", sheet.first_fault())
    return table.filter(~pl.col("line").is_in(list(sheet.faults)))


def _row_rules(today: date) -> list[tuple[pl.Expr, str]]:
    scored = _HOME_SCORE.is_not_null()
    return [
        (_HOME.is_null() | _AWAY.is_null(), "a team is missing. Name both, or delete the row."),
        (
            _HOME.str.to_lowercase() == _AWAY.str.to_lowercase(),
            '"{home_team}" cannot play itself. Correct one of the names.',
        ),
        (
            scored != _AWAY_SCORE.is_not_null(),
            "{home_team} v {away_team} has half a score. Give both numbers, or neither.",
        ),
        (
            ~scored & _STATUS.is_in(["played", "awarded"]),
            '{home_team} v {away_team} is "{status}" but has no score. Add it, or clear the status.',
        ),
        (
            scored & pl.col("date").is_null(),
            "{home_team} v {away_team} has a score but no date. Add the date.",
        ),
        (
            scored
            & (pl.col("date") > today)
            & ~_STATUS.is_in(["postponed", "void"]).fill_null(False),
            "{home_team} v {away_team} has a score, but {date} is in the future. "
            "Correct the date, or leave the score empty for a fixture.",
        ),
    ]


def _shootout_rules() -> list[tuple[pl.Expr, str]]:
    on_goals = _ahead(_HOME_SCORE, _AWAY_SCORE)
    on_kicks = _ahead(_HOME_KICKS, _AWAY_KICKS)
    rules = [
        (
            pl.col(name).is_not_null() & _side(name).is_null(),
            f'{name} "{{{name}}}" did not play. Write "{{home_team}}" or "{{away_team}}".',
        )
        for name in ("shootout_winner", "winner")
    ]
    return [
        *rules,
        (
            (_HOME_KICKS.is_null() != _AWAY_KICKS.is_null())
            | ((_HOME_KICKS == _AWAY_KICKS) & (_HOME_KICKS > 0)),
            "the shoot-out of {home_team} v {away_team} has no winner. Correct its score.",
        ),
        (
            (_side("winner") != pl.coalesce(on_kicks, _side("shootout_winner"), on_goals))
            | (_side("shootout_winner") != on_kicks),
            "the winner of {home_team} v {away_team} contradicts the score. Correct one of them; "
            "a shoot-out after a level aggregate goes under shootout_winner.",
        ),
        (
            _HOME_SCORE.is_null()
            & pl.coalesce(on_kicks, "winner", "shootout_winner").is_not_null(),
            "{home_team} v {away_team} has a winner but no score. Add the score.",
        ),
    ]


def _shootout_winner() -> pl.Expr:
    after_a_draw = pl.when(_HOME_SCORE == _AWAY_SCORE).then(_side("winner"))
    return pl.coalesce(_ahead(_HOME_KICKS, _AWAY_KICKS), _side("shootout_winner"), after_a_draw)


def _ahead(home: pl.Expr, away: pl.Expr) -> pl.Expr:
    return pl.when(home > away).then(_HOME).when(away > home).then(_AWAY)


def _side(column: str) -> pl.Expr:
    """The team that a column names, in any case or as `home` or `away`."""
    named = pl.col(column).str.to_lowercase()
    return pl.coalesce(
        *(pl.when(named == team.str.to_lowercase()).then(team) for team in (_HOME, _AWAY)),
        pl.when(named.is_in(["home", "h"])).then(_HOME),
        pl.when(named.is_in(["away", "a"])).then(_AWAY),
    )
