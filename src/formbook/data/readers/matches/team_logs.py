"""Team logs: a row for each team and match, with the opponent and the venue.

A log is parsed as if the team were at home. Its away rows are then turned round, and the two rows
of a match are joined.
"""

from collections.abc import Mapping

import polars as pl

from formbook.data.matches import ODDS, opposite
from formbook.data.readers.matches.headers import LOG_HEADERS
from formbook.data.readers.sheet import Sheet, header_key
from formbook.errors import FormbookError

_VENUE_WORDS = {
    "home": "home, h, vs, v, true, yes, 1, heim, casa, local, domicile, thuis",
    "away": "away, a, @, at, false, no, 0, auswärts, fuera, visitante, extérieur, uit",
    "neutral": "neutral, n",
}
_VENUES = {word: venue for venue, words in _VENUE_WORDS.items() for word in words.split(", ")}
_MARK = r"^(@) ?|^(at|vs?)\.? | ?\(([HANhan])\)$"  # on the opponent's name
_LETTER = r"^([WDLT])(?:[ ,]+|$|(\d))| ([WDLT])$"  # on the score
_HOME, _AWAY = pl.col("home_team"), pl.col("away_team")


def prepare_log(sheet: Sheet, titles: Mapping[str, str]) -> tuple[Sheet, dict[str, str]]:
    """The sheet with plain columns for the team, the opponent, the venue and the score."""
    if "home_team" not in titles:
        raise FormbookError(
            f"{sheet.name}: lists opponents, but not whose. "
            "Add a Team column, or name the team with --columns team=NAME."
        )
    team, opponent = titles["home_team"], sheet.text(titles["away_team"])
    plain = {
        "home_team": sheet.text(team) if team in sheet.header else sheet.constant(team),
        "away_team": opponent.str.replace(_MARK, ""),
        "venue": _venues(sheet, titles, opponent),
    }
    if "score" in titles and "away_score" not in titles:
        score = sheet.text(titles["score"])
        plain["score"] = score.str.replace(_LETTER, "$2")
        plain["letter"] = score.str.extract(r"(?:^| )([WL])(?:[ ,\d]|$)")
        if title := sheet.header.find("W/L", "W/D/L", "outcome", "res", "result"):
            letters = sheet.text(title).str.extract(r"^([WL])(?:on|in|ost|oss)?$")
            plain["letter"] = plain["letter"].fill_null(letters)
    named = {name: f"log {name}" for name in plain}
    return sheet.with_columns({named[name]: plain[name] for name in plain}), {**titles, **named}


def _venues(sheet: Sheet, titles: Mapping[str, str], opponent: pl.Series) -> pl.Series:
    """From a column of venue words, or from marks on the opponents. With `@`, a blank is home."""
    keys = {header_key(t) for t in (titles.get("venue", ""), "", *LOG_HEADERS["venue"][1])}
    marks = opponent.str.extract_groups(_MARK).struct.unnest().select(pl.coalesce(pl.all()))
    columns = zip(sheet.header.keys, sheet.cells, strict=False)
    for cells in (*(cells for key, cells in columns if key in keys), marks.to_series()):
        words = cells.str.strip_chars(" .").str.to_lowercase().replace("", None)
        venues = words.replace_strict(_VENUES, default=None, return_dtype=pl.String)
        if venues.count() > words.count() / 2:
            if words.is_in(["@", "at"]).any():
                venues = venues.set(words.is_null(), "home")
            return venues
    return sheet.constant(None)


def log_matches(
    sheet: Sheet, titles: Mapping[str, str], table: pl.DataFrame, *, as_given: bool
) -> pl.DataFrame:
    """One row a match, with the home side first. With `as_given`, the user named the home side."""
    columns = table.columns
    extra = {name: sheet.column(titles[name]) for name in ("venue", "letter") if name in titles}
    table = table.join(pl.DataFrame({"line": sheet.lines, **extra}), "line", maintain_order="left")
    venue = pl.col("venue")
    when = "date", "sex", "age_group"
    pair = *when, pl.min_horizontal(_HOME, _AWAY).alias("x"), pl.max_horizontal(_HOME, _AWAY)
    table = table.with_columns(meeting=pl.int_range(pl.len()).over(*when, _HOME, _AWAY))
    table = table.with_columns(match=pl.col("line").min().over(*pair, "meeting"))
    first = pl.col("line") == pl.col("match")
    if not table["venue"].count():
        twice = not table.select(first.all()).item()
        if table.is_empty() or (as_given and not twice):
            return table.select(columns)
        raise FormbookError(
            f"{sheet.name}: this team log {'lists matches twice, and ' * twice}does not say who "
            "was at home. Add a Venue column of H, A and N, or name it with --columns venue=HEADER."
        )
    sheet.note_rows(table.filter(venue.is_null()), "the venue is not H, A or N. Correct it.")
    goals = pl.col("home_score") - pl.col("away_score")
    if "letter" in table:
        # A score in one cell may have the team, the home side or the winner first.
        letter = pl.col("letter")
        wrong = pl.when(letter == "W").then(goals < 0).when(letter == "L").then(goals > 0)
        table = _turned(table, wrong, ["home_score", "away_score"])
        unclear = (letter.is_null() & (venue == "away") & (goals != 0)).fill_null(False)
        sheet.note_rows(
            table.filter(unclear.all().over("match")),
            "this away score does not show who won. Add a Result column of W, D and L.",
        )
        table = table.with_columns(pl.when(~unclear).then(pl.col("home_score", "away_score")))
    alone = pl.len().over("match") == 1
    sides = table.filter(alone).select("date", home_team=_AWAY, other=_HOME, goals=-goals)
    dated = table.filter(alone, pl.col("date").is_not_null()).with_columns(goals=goals)
    sheet.note_rows(
        dated.join(sides, ["date", "home_team", "goals"]),
        '{home_team} meets both "{away_team}" and "{other}" on {date}. Spell each team one way.',
    )

    turn = (venue == "away") | ((venue == "neutral") & ~first)
    # Odds are headed by the outcome at home and away, whichever side the row is about.
    table = _turned(table, turn, [name for name in columns if opposite(name) and name not in ODDS])
    table = table.with_columns(neutral=pl.coalesce("neutral", venue == "neutral"))
    stated = ("home_team", "home_score", "away_score")
    differs = pl.any_horizontal(pl.col(stated).drop_nulls().n_unique().over("match") > 1)
    sheet.note_rows(
        table.filter(~first & differs),
        "the opponent's row for this match has another venue or score. Correct one of them.",
    )
    joined = table.group_by("match", maintain_order=True).agg(pl.all().drop_nulls().first())
    played = (pl.col("status") == "scheduled") & pl.col("home_score").is_not_null()
    status = pl.when(played).then(pl.lit("played")).otherwise("status")
    return joined.with_columns(status=status).select(columns)


def _turned(table: pl.DataFrame, rows: pl.Expr, columns: list[str]) -> pl.DataFrame:
    return table.with_columns(
        pl.when(rows).then(opposite(name)).otherwise(name).alias(name) for name in columns
    )
