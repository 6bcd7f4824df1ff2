"""Scores typed as a line of text, such as `Japan 2-1 Qatar`."""

import re
from collections.abc import Sequence
from datetime import date

import polars as pl

from formbook.data.matches import SCHEMA
from formbook.data.readers.cells import tidy
from formbook.data.readers.limits import MAX_TEXT, TOO_LONG
from formbook.data.readers.matches.notation import DASH, GOALS, REMARK
from formbook.data.readers.matches.tables import match_table
from formbook.data.readers.sheet import Header, Sheet
from formbook.errors import FormbookError, excerpt

_THEN_REMARKS = r"(?=$|,| \(| a\.?e\.?t| OT| SO)"
AFTER_EACH = rf"([^\d,]+) (\d+),? (?!(?i:vs?)\b)([^\d(:\u2013-][^\d,]*) (\d+){_THEN_REMARKS}"
"""`Japan 2, Qatar 1`."""

_STRAY_SCORE = re.compile(r"\(\d+ ?[-:\u2013] ?\d+\)| \d\d?[-:\u2013]\d\d?$")
# Other ways to write a score, each with the plain one.
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"^(?:FT|(?i:full.time)):? | \(?FT\)?$| \(HT:? ?\d+[-:\u2013]\d+\)": "",
        r" \(?E\.?T\.?\)?$": " aet",
        rf"^(\D+?) (?:vs?\.?|[-\u2013]) (\D+?),? (\d+{DASH}\d+){_THEN_REMARKS}": r"\1 \3 \2",
        rf"^{AFTER_EACH}": r"\1 \2-\4 \3",
        rf"(\d+) ?\((\d+)\){DASH}(?:(\d+) ?\((\d+)\)|\((\d+)\) ?(\d+))": r"(\2) \1-\3\6 (\4\5)",
        r"(?<=\d) ?(\(?(?:\d?OT\d?|OT/SO|SO)\)?) (\w.*)": r" \2 \1",  # 4-5 OT Kings
    }.items()
]
_SHOOT_OUT = re.compile(r"(?: \(|[,;] | - )([^(),;]*\b(?:pens|penalties|shoot-?out)\b[^(),;]*)\)?$")
_SCORE = re.compile(rf"(?<= )(?=({GOALS.pattern}) )")


def read_scores(
    texts: Sequence[str],
    *,
    day: date,
    tournament: str | None = None,
    neutral: bool | None = None,
    hypothetical: bool = False,
) -> pl.DataFrame:
    """The canonical table of typed scores, all played on one day.

    Each row's `source` is its text in quotes. A `hypothetical` score may lie in the future.
    """
    texts = [texts] if isinstance(texts, str) else texts
    tables = [_read_score(tidy(text), day, hypothetical) for text in texts]
    return pl.concat([SCHEMA.to_frame(), *tables]).with_columns(
        tournament=pl.lit(tournament, pl.String), neutral=pl.lit(neutral, pl.Boolean)
    )


def _read_score(text: str, day: date, hypothetical: bool) -> pl.DataFrame:
    name = f'"{excerpt(text)}"'
    if len(text) > MAX_TEXT:
        raise FormbookError(f"{name} {TOO_LONG}")
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    note = ""  # such as "Qatar won 4-3 on penalties", which has the winner's kicks first
    if (found := _SHOOT_OUT.search(text)) and re.search(r"\w", REMARK.sub("", found[1])):
        text, note = text[: found.start()], found[1]
    bare = tidy(REMARK.sub("", text))
    # In "(4) 1-1 (3)" the bare "1-1" matches too; both readings end at the same place.
    readings = {found.end(1): found.start(1) for found in reversed([*_SCORE.finditer(bare)])}
    if len(readings) != 1 or _STRAY_SCORE.search(bare):
        raise FormbookError(
            f'{name} is not one score between two teams. Write it like "Japan 2-1 Qatar", '
            '"Japan 2-1 Iran aet" or "Japan 1-1 Iran (4-3 pens)".'
        )
    ((end, start),) = readings.items()
    remarks = [remark[0] for remark in REMARK.finditer(text)]
    cells = {
        "date": f"{day:%Y-%m-%d}",
        "home_team": bare[:start],
        "away_team": bare[end:],
        "score": " ".join([bare[start:end], *remarks]),
        "notes": note,
    }
    sheet = Sheet(name, Header(cells), pl.DataFrame(cells), pl.Series([0], dtype=pl.Int32))
    return match_table(sheet, hypothetical=hypothetical).with_columns(line=pl.lit(None, pl.Int32))
