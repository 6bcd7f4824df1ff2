"""Start lists and standings as they are copied from a page: a line for each athlete."""

import re

import polars as pl

from formbook.data.nations import nation_code, nation_name

THOUSANDS = re.compile(r"[.,'](?=\d{3}$)")

_NUMBER = re.compile(r"[-=+(▲▼]?\d[\d.,:']*\)?|[-\u2013=▲▼]+")
_TRIMMINGS = re.compile(r",\s|(?<=\d)\s?(?:pts|points)\b\.?|\*")
_MARKED = pl.any_horizontal(pl.col("first", "nation").is_not_null())
_LONGEST_NAME = 6  # words
_WIDEST = 10  # cells in a row


def start_list_lines(text: str) -> pl.DataFrame | None:
    """Lines such as `7 512269 ODERMATT Marco 1997 SUI`, in which only the name is needed."""
    rows = _lines(text)
    if rows is None:
        return None
    # A longer number is a federation's code.
    bib = pl.when((pl.col("first").str.len_chars() <= 3) | pl.col("athlete").is_null()).then(
        "first"
    )
    # Clock times may be those of an interval start, unless one is a pursuit leader's.
    gap = pl.col("points").str.extract(r"(?:^| )(\d+:\d\d(?:[.,]\d+)?)$")
    leader = gap.str.contains("^[0:.,]+$").any()
    return rows.select("line", "athlete", "nation", bib=bib, gap=pl.when(leader).then(gap))


def standings_lines(text: str) -> pl.DataFrame | None:
    """Lines such as `1. Marco Odermatt (SUI) 855`."""
    rows = _lines(text)
    if rows is None or 2 * rows["points"].count() < rows.height:
        return None
    rows = rows.filter(_MARKED | pl.col("points").is_not_null())
    return rows.select("line", "athlete", "nation", "points")


def _lines(text: str) -> pl.DataFrame | None:
    """An athlete's line that cannot be read is kept with no name, so that it is reported."""
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    lines = _joined(lines)
    rows = [(number, *parts) for number, line in lines if (parts := _parts(line))]
    names = dict.fromkeys(("first", "athlete", "nation", "points"), pl.String)
    table = pl.DataFrame(rows, {"line": pl.Int32, **names}, orient="row")
    if table["athlete"].count() < max(2, 0.7 * len(lines)):
        return None
    # Where most lines have a number or a nation, those above them are headings. So are those
    # below them that have no points.
    above, below = (~_MARKED.cum_max(reverse=reverse) for reverse in (False, True))
    heading = above | (below & pl.col("points").is_null())
    return table.filter(~heading | (_MARKED.mean() < 0.5))


def _joined(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A table that was copied with a line for each cell, as a line for each row.

    Each row opens with a number, has a name, and has its numbers where the others do.
    """
    numeric = [bool(_NUMBER.fullmatch(line.strip())) for _, line in lines]
    if not any(numeric):
        return lines
    first = numeric.index(True)
    for size in range(2, _WIDEST + 1):
        rows = [lines[start : start + size] for start in range(first, len(lines), size)]
        names = [sum(len(cell.split()) > 1 for _, cell in row) for row in rows]
        alike = numeric[first:] == numeric[first : first + size] * len(rows)
        if alike and len(rows) > 1 and all(names):
            return [(row[0][0], " ".join(cell for _, cell in row)) for row in rows]
    return lines


def _parts(line: str) -> tuple[str | None, str | None, str | None, str | None] | None:
    """The number before the name, the name, the nation, and the total after them."""
    line = re.sub(r"(?<!\d)(?:19[5-9]|20[0-2])\d(?=\s+[A-Z]{3}\b)", "", line)  # a year of birth
    line = re.sub(r"(?<=[ \t]\d)[\xa0\u2009\u202f](?=\d{3}\b)", "", line)  # a space for thousands
    words = _TRIMMINGS.sub(" ", line).split()
    start = next((i for i, word in enumerate(words) if not _NUMBER.fullmatch(word)), len(words))
    end = next((i for i in range(start, len(words)) if _NUMBER.fullmatch(words[i])), len(words))
    name, nation = words[start:end], None
    if len(name) > 2 and _is_code(name[0]) and not any(map(_is_code, name[2:])):
        nation = name.pop(0)
    elif codes := [i for i, word in enumerate(name) if i > 1 and _is_code(word)]:
        name, nation = name[: codes[0]], name[codes[0]].strip("()")
    else:
        for size in (2, 1):
            if len(name) > size + 1 and nation_code(last := " ".join(name[-size:])) != last:
                name, nation = name[:-size], last
                break
    whole, first = " ".join(name), words[0].strip("=.") if start else ""
    if not 2 <= len(name) <= _LONGEST_NAME or re.search(r"[\d,;:<>|]", whole):
        is_athlete = first.isdigit() and any(map(_is_code, words))
        return (first, None, None, line.strip()) if is_athlete else None
    return first if first.isdigit() else None, whole, nation, _total(words[end:])


def _total(words: list[str]) -> str | None:
    """The one number, or the last if it adds up the rest. Any others are left to be refused.

    A number with a sign or in brackets is a gap or a change of place.
    """
    words = [word.removeprefix("+") if ":" in word else word for word in words]  # a head start
    numbers = [
        THOUSANDS.sub("", word) for word in words if word[0].isdigit() and _NUMBER.fullmatch(word)
    ]
    *parts, last = numbers or [""]
    if parts and all(map(str.isdigit, numbers)) and sum(map(int, parts)) == int(last):
        return last
    return " ".join(numbers) or None


def _is_code(word: str) -> bool:
    code = word.strip("()")
    return code.isupper() and nation_name(nation_code(code)) != code and len(code) == 3
