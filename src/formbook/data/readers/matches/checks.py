"""Validate the rows of a match file, and refuse or set aside the faulty ones."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, lru_cache

import polars as pl

from formbook.data.conflicts import refuse_two_scores
from formbook.data.matches import LABELS, MOST_GOALS, teams_of
from formbook.data.readers.dates import latest_today
from formbook.data.readers.matches.notation import TURNED_INTO_DATE
from formbook.data.readers.sheet import Sheet, WrongFile, header_key
from formbook.errors import FormbookError, log, some_of

_HOME, _AWAY = pl.col("home_team"), pl.col("away_team")
_HOME_SCORE, _AWAY_SCORE = pl.col("home_score"), pl.col("away_score")
_HOME_KICKS, _AWAY_KICKS = pl.col("home_penalties"), pl.col("away_penalties")
_STATUS = pl.col("status")
_STANDS = _HOME_SCORE.is_not_null() & ~_STATUS.is_in(["postponed", "void"]).fill_null(False)
_KICKS = ("home_penalties", "away_penalties")
_WINNERS = ("shootout_winner", "winner")
_OF_A_FIXTURE = {
    *("time", "kickoff", "kickofftime", "ko", "day", "matchnumber"),
    *("venue", "stadium", "ground", "location"),
}
_ON_PENALTIES = r"(?i)(^|\(|[-:]\d+ |\b(on|after) )(pens?|penalties|pso|pks)\W*$"
_IN_ORDER = 10  # rows, which show that a file is sorted
_SAMPLED_DAYS = 200  # of a long file, on which to look for matches from both sides
_FEWEST_TWICE = 4
_SHOW_A_SPORT = 5  # results. Fewer are judged by their pool's
_WIDEST = 150  # margin in any sport


def require_column(sheet: Sheet, titles: Mapping[str, str], name: str, advice: str = "") -> None:
    """Refuse a sheet that lacks one of our columns."""
    if name not in titles:
        raise WrongFile(
            f"{sheet.name}: no {name} column. Found: {sheet.header}. "
            f"Name yours with --columns {name}=HEADER.{advice}"
        )


def require_scores(sheet: Sheet, titles: Mapping[str, str], days: pl.Series) -> None:
    """Refuse a sheet whose results may sit under headers that were not understood."""
    harmless = _OF_A_FIXTURE - {*map(header_key, titles.values())}
    unread = sum(bool(key) and key not in harmless for key in sheet.header.keys) > len(titles)
    expected = unread and ((days < latest_today()).any() or "date" not in titles)
    if "score" not in titles and (expected or "home_score" in titles or "away_score" in titles):
        advice = " A column of scores like 2-1 is named with score=HEADER."
        for name in ("home_score", "away_score"):
            require_column(sheet, titles, name, advice)


def check_rows(sheet: Sheet, table: pl.DataFrame, *, hypothetical: bool) -> pl.DataFrame:
    """Note the impossible rows, and settle each row's status and shoot-out winner."""
    names = teams_of(table) - {None}
    by_case = len({*map(str.lower, names)}) < len(names)
    rules = _row_rules(date.max if hypothetical else latest_today(), by_case)
    winner = pl.col("shootout_winner")
    if any(table[name].count() for name in (*_KICKS, *_WINNERS)):
        rules = rules + _shootout_rules()
        winner = _shootout_winner()
    broken = table.select(test.alias(message) for test, message in rules)
    for rows in filter(pl.Series.any, broken):
        sheet.note_rows(table.filter(rows), rows.name)
    return table.with_columns(
        pl.when(_STANDS).then(pl.col("home_score", "away_score")),
        shootout_winner=pl.when(_STANDS).then(winner),
        status=pl.when(_STATUS != "scheduled").then(_STATUS),
    )


def note_wrong_years(sheet: Sheet, table: pl.DataFrame) -> None:
    """In a file in date order, note a lone row with last year's date, as January's often have."""
    rows = table.select("line", "date").drop_nulls()
    if rows.height < _IN_ORDER:
        return
    steps = rows["date"].diff().dt.total_days().sign()
    if min((steps > 0).sum(), (steps < 0).sum()) not in (1, 2):
        return
    rows, day = rows.reverse() if steps.sum() < 0 else rows, pl.col("date")
    before, after = day.shift(), day.shift(-1).fill_null(day.shift() + timedelta(30))
    meant = day.dt.offset_by("1y")
    slips = rows.with_columns(meant=meant).filter(
        meant.is_between(before, after),
        day.is_unique(),
        after - before < timedelta(90),
        meant <= latest_today(),
    )
    sheet.note_rows(
        slips,
        "{date} is a year before the rows around it. Did you mean {meant}? "
        "If the date is right, move the row to its place.",
    )


def note_counted_kicks(sheet: Sheet, titles: Mapping[str, str], table: pl.DataFrame) -> None:
    """Note a win that is said to be on penalties, as its score may then hold the shoot-out."""
    for title in filter(None, map(titles.get, ("status", "notes", "score"))):
        if (said := sheet.column(title).str.contains(_ON_PENALTIES)).any():
            won = table.filter(_HOME_SCORE != _AWAY_SCORE, pl.col("shootout_winner").is_null())
            sheet.note_rows(
                won.filter(pl.col("line").is_in(sheet.lines.filter(said).implode())),
                "{home_team} v {away_team} went to penalties, but its score is not level. Give "
                'the score before them and then theirs, as in "1-1 (4-3 pens)".',
            )


def refuse_both_sides(sheet: Sheet, table: pl.DataFrame) -> None:
    """Refuse a team log taken for a list of matches: most results are there from both sides."""
    if table.height < _FEWEST_TWICE:
        return
    days = table["date"].gather_every(table.height // _SAMPLED_DAYS + 1).implode()
    rows = table["date", "home_team", "away_team", "home_score", "away_score"].filter(
        pl.col("date").is_in(days, nulls_equal=True), _HOME_SCORE != _AWAY_SCORE
    )
    mirror = ["date", "away_team", "home_team", "away_score", "home_score"]
    twice = rows.join(rows, left_on=rows.columns, right_on=mirror, how="semi")
    if twice.height >= max(_FEWEST_TWICE, 0.8 * rows.height):
        raise FormbookError(
            f"{sheet.name}: lists each match twice, once for each team. Read it as a team log with "
            "--columns team=HEADER, and likewise opponent, venue, goals_for and goals_against."
        )


def without_repeats(sheet: Sheet, table: pl.DataFrame, typed: bool) -> pl.DataFrame:
    """The table with each dated row once. Another kick-off time or round makes another match."""
    hashed = pl.col("date").hash(1) ^ _HOME.hash() ^ _AWAY.hash()
    if (hashes := table.select(hashed).to_series()).n_unique() == table.height:
        return table
    suspects = table.filter(hashes.is_duplicated(), pl.col("date").is_not_null())
    times = {t: sheet.column(t) for t in ("date", "time", "kick off") if t in sheet.header}
    times = {f"written {title}": cells for title, cells in times.items()}
    suspects = suspects.join(pl.DataFrame({"line": sheet.lines, **times}), "line").sort("line")
    match = pl.struct("date", "home_team", "away_team", "home_score", "away_score")
    same = pl.struct(match, "status", "sex", "age_group", *LABELS, *times)
    lines = suspects.filter(~same.is_first_distinct())["line"].to_list()
    if lines:
        log.warning(
            "%s, row%s %s: listed twice, and counted once. "
            "If two matches were played, tell them apart with a time column.",
            *(sheet.name, "s" * (len(lines) > 1), some_of(lines)),
        )
    kept = ~pl.col("line").is_in(lines)
    if typed and not sheet.faults:
        timed = table.filter(kept).join(suspects.select("line", *times), "line", "left")
        refuse_two_scores(timed.sort("line").with_columns(source=pl.lit(sheet.name)), [*times])
    return table.filter(kept)


def screen(sheet: Sheet, table: pl.DataFrame, typed: bool) -> pl.DataFrame:
    """Refuse typed rows with a fault. Set a provider's aside, unless the file is spoiled."""
    if typed or len(sheet.faults) > table.height / 2:
        sheet.refuse_faults()
    # Scores with a 0 survive a spreadsheet, so the rest of such a file is a biased sample.
    mangled = {line: text for line, text in sheet.faults.items() if TURNED_INTO_DATE in text}
    replace(sheet, faults=mangled).refuse_faults()
    return set_aside(sheet, table)


def set_aside(sheet: Sheet, table: pl.DataFrame) -> pl.DataFrame:
    """The table less its faulty rows, which are reported."""
    if not sheet.faults:
        return table
    log.warning("Set aside %s", sheet.first_fault())
    return table.filter(~pl.col("line").is_in(list(sheet.faults)))


@lru_cache(4)
def _row_rules(today: date, by_case: bool) -> list[tuple[pl.Expr, str]]:
    """`by_case` says that some names differ only in their case."""
    scored, margin = _HOME_SCORE.is_not_null(), (_HOME_SCORE - _AWAY_SCORE).abs()
    return [
        (_HOME.is_null() | _AWAY.is_null(), "a team is missing. Name both, or delete the row."),
        (
            _HOME.str.to_lowercase() == _AWAY.str.to_lowercase() if by_case else _HOME == _AWAY,
            '"{home_team}" cannot play itself. Correct one of the names.',
        ),
        (
            scored != _AWAY_SCORE.is_not_null(),
            "{home_team} v {away_team} has half a score. Give both numbers, or neither.",
        ),
        (
            ~scored & _STATUS.is_in(["played", "awarded"]),
            '{home_team} v {away_team} is "{status}" but has no score. '
            "Add it, or clear the status.",
        ),
        (
            scored & pl.col("date").is_null() & (pl.col("date").count() > 0),
            "{home_team} v {away_team} has a score but no date. Add the date.",
        ),
        (
            # In a sport of high scores, the losers score often too.
            (pl.max_horizontal(_HOME_SCORE, _AWAY_SCORE) > MOST_GOALS)
            & ((_HOME_SCORE.count() >= _SHOW_A_SPORT) | (margin > _WIDEST))
            & (pl.min_horizontal(_HOME_SCORE, _AWAY_SCORE).median() < 5)
            & _STANDS
            & _STATUS.ne_missing("awarded"),
            "{home_team} v {away_team} has the score {home_score}-{away_score}, which looks like a "
            "slip. Correct it, or give it the status awarded to keep it out of the ratings.",
        ),
        (
            _STANDS & (pl.col("date") > today),
            "{home_team} v {away_team} has a score, but {date} is in the future. "
            "Correct the date, or leave the score empty for a fixture.",
        ),
    ]


@cache
def _shootout_rules() -> list[tuple[pl.Expr, str]]:
    on_goals = _ahead(_HOME_SCORE, _AWAY_SCORE)
    on_kicks = _ahead(_HOME_KICKS, _AWAY_KICKS)
    rules = [
        (
            pl.col(name).is_not_null() & _side(name).is_null(),
            f'{name} "{{{name}}}" did not play. Write "{{home_team}}" or "{{away_team}}".',
        )
        for name in _WINNERS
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


@cache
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
