"""openfootball's football.txt: headings, dates and matches, a line each."""

import re
from contextlib import suppress
from datetime import date

import polars as pl

from formbook.data.club_spellings import name_in
from formbook.data.readers.dates import MONTHS, WEEKDAYS
from formbook.data.readers.matches.documents import competition

_DATE = re.compile(
    r"\[?(?:(?P<iso>\d{4}-\d\d-\d\d)|(?:(?P<weekday>Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    r"(?:(?P<before>\d\d?) )?(?P<month>Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
    r"(?(before)|[/ ](?P<day>\d\d?))(?:,? (?P<year>\d{4}))?)\]?(?: |$)"
)
_TIME = re.compile(r"^\d\d?[.:h]\d\d(?: UTC\S*)? ")
_PAIR = r"\d+-\d+"
_SCORE = rf"{_PAIR}(?:,? (?:{_PAIR}|pen\.?|a\.?e\.?t\.?|\([-\d, ]+\)))*"
_TEAM = r"[^,;|\t\[\]]{1,60}?"
_MATCHES = [
    re.compile(rf"(?P<home>{_TEAM}) {middle} (?P<away>{_TEAM}){end}(?: \[(?P<note>.*)\])?")
    for middle, end in (
        (r"vs?\.?", rf"(?: (?P<score>{_SCORE}))?"),
        (rf"(?P<score>{_SCORE})", ""),
        ("-", rf"(?: (?P<score>{_SCORE}))?"),
    )
]
_ROUND = r"(?:matchday|round|week|spieltag|jornada|giornata|journée) \d+|\d+\. \w+"
_HEADING = re.compile(
    rf"[»▪:]+ *(.+)|((?:{_ROUND}|group \w|round of \d+|(?:semi|quarter)?-?finals?)$)", re.I
)
_COLUMNS = ("date", "team1", "team2", "score", "notes", "tournament", "season", "stage", "group")


def text_matches(text: str, *, scored: bool = True) -> pl.DataFrame | None:
    """Each match's line number and cells, if the text is mostly made of such lines.

    A list that should be `scored` needs a score or a title.
    """
    rows: list[dict[str, object]] = []
    title: dict[str, str | None] = {}
    labels: dict[str, str | None] = {}
    day: date | str | None = None
    other = 0
    for number, raw in enumerate(text.split("\n"), 1):
        line = re.split("#| @ ", re.sub(r"[^\S\t]+", " ", raw[:300]))[0].strip()
        line = re.sub(r"^\(\d+\) ", "", line)
        if line.startswith("="):
            title, day = competition(line.strip("= ")), None
        elif found := _HEADING.match(line.partition(" |")[0]):
            labels = labels if " |" in line and not found[1] else _labels(found[1] or found[2])
        elif line:
            if found := _DATE.match(line):
                day, line = _day(found, day, title.get("season")), line[found.end() :]
            line = _TIME.sub("", line)
            if not line or line.startswith(("(", "[")) or re.search(r"\d'(?!\d)", line):
                continue  # a date alone, or the scorers
            row = {"line": number, "date": day and str(day), **title, **labels}
            if match := next(filter(None, (each.fullmatch(line) for each in _MATCHES)), None):
                cells = match.group("home", "away", "score", "note")
                rows.append(row | dict(zip(_COLUMNS[1:], cells, strict=False)))
                continue
            other += 1
            if re.search(_PAIR, line):
                rows.append(row | {"team1": line, "score": line})
            if other > len(rows) / 2 + 20:
                return None
    if len(rows) <= 2 * other or (scored and not (title or any(row["score"] for row in rows))):
        return None
    schema = {"line": pl.Int32} | dict.fromkeys([*_COLUMNS, "round"], pl.String)
    table = _without_countries(pl.DataFrame(rows, schema))
    # With a title it is openfootball's own file, and without one a person's list.
    return table.rename({"score": "score.ft"}) if title else table


def _labels(heading: str) -> dict[str, str | None]:
    """`Group A`, `Matchday 1`, `Final` or `League, Matchday 1`."""
    stage, _, part = heading.strip().partition(", ")
    if found := re.fullmatch(r"(?:group|gruppe) (\w{1,2})", stage, re.I):
        return {"stage": "Group", "group": found[1], "round": part or None}
    if re.fullmatch(_ROUND, stage, re.I):
        return {"round": stage}
    # `Finals, Round of 16` is no final.
    return {"stage": part if part and stage == "Finals" else stage, "round": part or stage}


def _day(found: re.Match[str], last: date | str | None, season: str | None) -> date | str:
    """A date. A missing year is the one that fits the weekday, the season and the last date."""
    if found["iso"]:
        return found["iso"]
    month, day = MONTHS[found["month"].lower()], int(found["before"] or found["day"])
    if found["year"]:
        years = [int(found["year"])]
    elif season:
        start = int(season[:4]) + (len(season) > 4 and month < 7)
        years = [start, start + 1, start - 1]
    elif isinstance(last, date):
        start = last.year + (month < last.month - 6)
        years = [start, start + 1, start - 1]
    else:
        years = []
    days = []
    for year in years:
        with suppress(ValueError):
            days.append(date(year, month, day))
    weekday = WEEKDAYS.get((found["weekday"] or "").lower())
    return min(days, key=lambda each: each.weekday() != weekday) if days else found[0]


def _without_countries(table: pl.DataFrame) -> pl.DataFrame:
    """`Ajax (NED)` as `Ajax`, unless it takes the country to tell two clubs apart."""
    names = pl.concat([table["team1"], table["team2"]]).unique().drop_nulls()
    parts = names.str.extract_groups(r"^(.*) \(([A-Z]{3})\)$")
    plain = [
        name_in(bare, code) if code else name
        for name, (bare, code) in zip(names, parts.struct.unnest().rows(), strict=True)
    ]
    bare = pl.Series(plain, dtype=pl.String)
    return table.with_columns(
        pl.col("team1", "team2").replace(names, bare.zip_with(bare.is_unique(), names))
    )
