"""From a sheet of race results to the canonical table."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.athletes import letters
from formbook.data.columns import shaped
from formbook.data.nations import nation_code
from formbook.data.races import SCHEMA, UNNAMED
from formbook.data.readers import cells
from formbook.data.readers.cells import one_spelling
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.races import race_cells
from formbook.data.readers.races.classes import EVENT, spare_columns, with_classes
from formbook.data.readers.races.headers import columns_of
from formbook.data.readers.races.layouts import PLAIN, RaceLayout, race_layout
from formbook.data.readers.races.places import with_places
from formbook.data.readers.sheet import Header, Sheet, WrongFile
from formbook.errors import FormbookError, did_you_mean, log

HISTORY_ROWS = 500
"""A plain file with fewer rows is taken to be typed, and any fault in it is an error."""

_RACE = (*EVENT, "category")
_PARSERS: Mapping[str, Callable[[str], Any]] = {
    **dict.fromkeys(("discipline", "venue", "level", "team"), str),
    **dict.fromkeys(("race", "athlete_id"), race_cells.label),
    **dict.fromkeys(("nation", "country"), nation_code),
    **dict.fromkeys(("elevation", "hill_size"), race_cells.metres),
    **dict.fromkeys(("time", "course_time"), race_cells.finish_time),
    "gap": race_cells.seconds,
    "athlete": cells.proper_name,
    "sex": race_cells.sex,
    "leg": race_cells.leg,
    "bib": race_cells.bib,
    "place": race_cells.place,
    "status": race_cells.status,
}


@dataclass(frozen=True)
class Hints:
    """What a file may leave unsaid."""

    dates: DateOrder | None = None
    day: date | None = None
    discipline: str | None = None
    columns: Mapping[str, str] | None = None  # the user's headers, by our names
    encoding: str | None = None

    def of(self, name: str) -> "Hints":
        """With what a name such as `2025-01-12 Men's Giant Slalom.html` adds."""
        found = re.search(r"(\d{4}-\d\d-\d\d)[ _-]*([^./\\]*)(\.\w+)+$", name)
        with suppress(ValueError):
            if found:
                day, title = date.fromisoformat(found[1]), found[2].replace("_", " ")
                discipline = self.discipline or title or None
                return replace(self, day=self.day or day, discipline=discipline)
        return self


def race_table(sheet: Sheet, hints: Hints) -> pl.DataFrame:
    """Parse and check a sheet of results."""
    layout = race_layout(sheet.header) or PLAIN
    for name, header in (hints.columns or {}).items() if layout is PLAIN else ():
        if name not in sheet.header and name != "p_start":
            raise FormbookError(
                f'--columns {name}={header}: {sheet.name} has no column "{header}".'
                + did_you_mean(header, sheet.header.titles)
            )
    typed = layout is PLAIN and len(sheet.lines) < HISTORY_ROWS
    if typed:
        sheet.note_overruns()
    if layout is PLAIN:
        columns = columns_of(sheet)
        spare = spare_columns(sheet, columns.values())
        sheet = relabelled(sheet, replace(PLAIN, columns=columns))
    else:
        spare, sheet = None, relabelled(sheet, layout)
    stated, hints = hints.discipline, hints.of(sheet.name)
    _refuse_unsaid(sheet, hints, plain=layout is PLAIN)
    table = parsed(sheet, strict=typed).with_columns(
        date=read_dates(sheet, "date", hints.dates),
        athlete_id=layout.issuer + ":" + pl.col("athlete_id"),
        finishers_only=layout.finishers_only,
        typed=typed,
    )
    table = table.with_columns(pl.col("date").fill_null(pl.lit(hints.day, pl.Date)))
    if title := stated if layout is PLAIN else hints.discipline:
        table = table.with_columns(pl.col("discipline").fill_null(title))
    table = _with_stated_statuses(sheet, table, plain=layout is PLAIN)
    if spare is None:
        table = _with_categories(sheet, table.with_columns(apart=_sexes_apart()))
    else:
        table = _with_categories(sheet, with_classes(sheet.name, table, spare))
        table = with_places(sheet, table, _RACE)
    table = _with_teams(_with_statuses(table))
    _check(sheet, table)
    if typed:
        sheet.refuse_faults()
    elif sheet.faults:
        log.warning("Set aside %d faulty rows. %s", len(sheet.faults), sheet.first_fault())
    # A class in which nobody finished says nothing of its athletes.
    contested = pl.col("place").count().over(_RACE) > 0
    table = table.filter(contested, ~pl.col("line").is_in(list(sheet.faults)))
    if table.is_empty():
        raise FormbookError(f"{sheet.name}: there are no results below the header.")
    if (largest := table.group_by(_RACE).len()["len"].sort()[-1]) > race_cells.MAX_FIELD:
        raise FormbookError(
            f"{sheet.name}: a race has {largest:,} athletes, and the limit is "
            f"{race_cells.MAX_FIELD:,}. Keep its leading finishers, or split it by class."
        )
    return shaped(table, SCHEMA)


def relabelled(sheet: Sheet, layout: RaceLayout) -> Sheet:
    """The sheet under canonical headers, less its subheadings and footers."""
    lone = sheet.cells.select(pl.sum_horizontal(pl.all().str.strip_chars() != "") == 1).to_series()
    if len(layout.titles(sheet.header)) > 1 and "place" in layout.columns:
        sheet = sheet.without(sheet.lines.filter(lone).to_list())
    text = layout.cells(sheet)
    kept = text.select(
        name for name in text.columns if name != "line" and text[name].dtype == pl.String
    )
    return replace(sheet, header=Header(kept.columns), cells=kept, lines=text["line"])


def parsed(sheet: Sheet, *, strict: bool) -> pl.DataFrame:
    """The canonical columns. A provider's garbled detail does not cost the result."""
    columns = {
        name: sheet.parse(
            name,
            str if name == "athlete" and not strict else parser,
            SCHEMA[name],
            lenient=name == "status" or not (strict or name == "place"),
        )
        for name, parser in _PARSERS.items()
        if name in sheet.header
    }
    table = shaped(pl.DataFrame({**columns, "line": sheet.lines}), SCHEMA)
    table = table.with_columns(one_spelling(table[name]) for name in ("race", "discipline", "team"))
    return table.with_columns(source=pl.lit(sheet.name), leg=pl.col("leg").replace(0, None))


def _refuse_unsaid(sheet: Sheet, hints: Hints, *, plain: bool) -> None:
    if sheet.lines.is_empty():
        raise WrongFile(f"{sheet.name}: there are no results below the header.")
    if not (sheet.text("place").count() or (plain and sheet.text("time").count())):
        raise WrongFile(
            f"{sheet.name}: nobody has a place. Name its column with --columns place=HEADER, "
            "or give a start list to `formbook race`."
        )
    undated = not (hints.day or sheet.text("date").count())
    untitled = not (plain or hints.discipline or sheet.text("discipline").count())
    if undated or untitled:
        example = f"2027-01-31 Women's Sprint{''.join(Path(sheet.name).suffixes[-2:])}"
        raise FormbookError(
            f"{sheet.name}: the race's {'date' if undated else 'discipline'} is not stated. "
            f'Add it, name the file like "{example}", '
            "or give `formbook add` --date and --discipline."
        )


def _with_stated_statuses(sheet: Sheet, table: pl.DataFrame, *, plain: bool) -> pl.DataFrame:
    """A status may stand in the column of places or, for a row with no place, in that of times."""

    def stated(name: str) -> pl.Expr:
        if name not in sheet.header:
            return pl.lit(None, pl.String)
        return pl.lit(sheet.parse(name, race_cells.status, lenient=True))

    if "status" in sheet.header and table["typed"].any():
        # Beside "Ret" in place of a place, any reason may be given.
        explained = table.filter(stated("place").is_not_null())["line"].to_list()
        sheet.without(explained).parse("status", race_cells.status)
    in_time = pl.when(pl.col("place").is_null(), plain).then(stated("time"))
    return table.with_columns(status=pl.coalesce("status", stated("place"), in_time))


def _with_statuses(table: pl.DataFrame) -> pl.DataFrame:
    """Give every row a status. One that says "no result" overrules a place."""
    placed, status = pl.col("place").is_not_null(), pl.col("status")
    return table.with_columns(
        status=pl.when(placed, status.is_in(["lapped", "eliminated"]))
        .then(pl.lit("finished"))
        .otherwise(status)
        .fill_null(pl.when(placed).then(pl.lit("finished")).otherwise(pl.lit("unranked")))
    ).with_columns(pl.when(pl.col("status") == "finished").then("place"))


def _sexes_apart() -> pl.Expr:
    """In a provider's file, men and women ran two races unless their places make one order."""
    places = pl.col("place").drop_nulls()
    return (places.n_unique() <= 0.8 * places.len()).over(EVENT)


def _with_categories(sheet: Sheet, table: pl.DataFrame) -> pl.DataFrame:
    """Whose race it is, by its athletes' sexes or else by its title."""
    titles = pl.concat_str("discipline", "race", "level", separator=" ", ignore_nulls=True)
    named = {title: race_cells.sex_in(title) for title in table.select(titles.unique()).to_series()}
    in_title = titles.replace_strict(named, return_dtype=pl.String)
    one_order = (pl.col("sex").drop_nulls().n_unique().over(EVENT) > 1) & ~pl.col("apart")
    own = pl.col("sex")
    if "member_sex" in sheet.header:
        own = pl.coalesce(sheet.parse("member_sex", race_cells.sex), own)
    return table.with_columns(
        category=pl.when((in_title == "Mixed") | one_order)
        .then(pl.lit("Mixed"))
        .otherwise(pl.coalesce("sex", pl.col("sex").drop_nulls().first().over(EVENT), in_title)),
        sex=own,
        discipline=pl.col("discipline").fill_null(UNNAMED),
    ).with_columns(sex=pl.coalesce("sex", "category").replace("Mixed", None))


def _with_teams(table: pl.DataFrame) -> pl.DataFrame:
    """Number the teams of one nation. Team-mates who are placed one by one are no team."""
    together = pl.col("place").drop_nulls().n_unique().over(*_RACE, "team") <= 1
    # Where most retire or most clubs send one runner, no two team-mates may be placed at all.
    sharing = pl.col("team").is_not_null() & (pl.col("place").count().over(*_RACE, "team") > 1)
    table = table.with_columns(together=together, sharing=sharing & together)
    joint = (pl.col("together").mean() > 0.9) & pl.col("sharing").any()
    table = table.with_columns(team=pl.when(joint.over(_RACE)).then("team"))
    name = pl.col("team").str.replace("#.*", "")
    first_line = pl.col("line").min().over(*_RACE, "team")
    table = table.with_columns(name=name, first_line=first_line)
    number = pl.col("first_line").rank("dense").over(*_RACE, "name")
    return table.with_columns(
        team=pl.when(number > 1).then(pl.format("{} {}", "name", number)).otherwise("name")
    )


def _check(sheet: Sheet, table: pl.DataFrame) -> None:
    names = table["athlete"].drop_nulls().unique()
    table = table.with_columns(name=pl.col("athlete").replace(names, list(map(letters, names))))
    first = pl.col("line").first().over(*_RACE, "name", "athlete_id", "nation")
    repeated = ~pl.struct(*_RACE, "name", "athlete_id", "nation").is_first_distinct()
    twice = '"{}" is listed twice in this race, first in row {}. Remove one, or tell two athletes '
    twice += "apart by nation or athlete_id, or two races by the race column."
    fault = (
        pl.when(pl.col("date").is_null())
        .then(pl.lit("there is no date. Write it like 2027-01-31."))
        .when(pl.col("athlete").is_null())
        .then(pl.lit("there is no athlete. Name one, or remove the row."))
        .when(repeated)
        .then(pl.format(twice, "athlete", first))
        .when(pl.col("status") == "finished", pl.col("place").is_null())
        .then(pl.format('"{}" finished but has no place. Give one.', "athlete"))
        .when(pl.col("place").count().over("event" if "event" in table else _RACE) == 0)
        .then(pl.lit("nobody in this race has a place. Give the places, or remove the race."))
    )
    sheet.note(table.select(fault).to_series())
