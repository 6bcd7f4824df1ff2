"""Split an event into races by class, heat, stage or sex."""

from collections.abc import Collection, Sequence
from itertools import combinations

import polars as pl

from formbook.data.readers.races.headers import is_class
from formbook.data.readers.sheet import Sheet, header_key
from formbook.errors import FormbookError, log, some_of

EVENT = ("date", "race", "discipline")

_SUBHEADING = "the subheadings"
_MOST_CLASSES, _MOST_OTHERS = 4, 30  # columns that are tried


def spare_columns(sheet: Sheet, used: Collection[str]) -> pl.DataFrame:
    """The text of the columns that are not read, and the subheading above each row, by `line`."""
    taken, keys = {"", *map(header_key, used)}, sheet.header.keys
    titles = [t for t, k in zip(sheet.header.titles, keys, strict=True) if k not in taken]
    titles = [title for title in titles if keys.count(header_key(title)) == 1]
    titles = sorted(titles, key=lambda title: not is_class(title))[:_MOST_OTHERS]
    cells = pl.all().str.strip_chars().replace("", None)
    alone = pl.when(pl.sum_horizontal(cells.is_not_null()) == 1).then(pl.coalesce(cells))
    above = sheet.cells.select(alone.forward_fill()).to_series()
    spare = {f"+{title}": sheet.text(title) for title in titles}
    return pl.DataFrame({"line": sheet.lines, **spare, f"+{_SUBHEADING}": above})


def with_classes(name: str, table: pl.DataFrame, spare: pl.DataFrame) -> pl.DataFrame:
    """Add to a race's name each class that has its own places. `apart` says if the sexes have.

    An event is divided by the fewest columns that leave its places most like finishing orders.
    """
    rows = table.select("line", *EVENT, "athlete", "place", "team", "sex")
    rows = rows.with_columns(timed=table["time"].is_not_null() & table["status"].is_null())
    rows = rows.join(spare, "line", "left", maintain_order="left")
    rows = rows.with_columns(event=pl.struct(EVENT).rank("dense"))
    rows = rows.with_columns(entrant=_entrant(rows))
    titles = [title for title in spare.columns if title != "line" and spare[title].count()]
    classes = [title for title in titles if is_class(title[1:])][:_MOST_CLASSES]
    for title in classes:  # merged cells name a class in its first row only
        once = (pl.col(title).is_null() | (pl.col("place") == 1)).all()
        rows = rows.with_columns(pl.when(once).then(pl.col(title).forward_fill()).otherwise(title))
    chosen = _dividers(rows, classes, [title for title in titles if title not in classes])
    rows = rows.join(chosen, "event", "left", maintain_order="left")
    parts = [pl.when(pl.col("by").list.contains(t)).then(_label(t)) for t in titles]
    rows = rows.with_columns(
        race=pl.concat_str("race", *parts, separator=", ", ignore_nulls=True).replace("", None),
        apart=pl.col("by").list.contains("sex").fill_null(False),
    )
    _refuse_several_orders(name, rows)
    race = ("event", "race", pl.when("apart").then("sex"))
    for title in classes:
        varies = pl.col(title).drop_nulls().n_unique().over(race) > 1
        if rows.select(varies.any()).item() and header_key(title) != "age":
            log.warning(
                '%s: the column "%s" is not used where one finishing order runs through it.',
                name,
                title[1:],
            )
    shared = (pl.when(pl.col(t).n_unique().over(race) == 1).then(t) for t in classes)
    level = pl.concat_str(pl.lit(None, pl.String), *shared, separator=", ", ignore_nulls=True)
    rows = rows.select("race", "apart", "event", level=level.replace("", None))
    return table.with_columns(*rows.drop("level"), pl.col("level").fill_null(rows["level"]))


def _entrant(rows: pl.DataFrame) -> pl.Series:
    """A number for each athlete's row, or for each team where team-mates share their places."""
    mates = pl.col("team").is_not_null() & (pl.len().over("event", "team", "place") > 1)
    rows = rows.with_columns(mates=mates)
    joint = pl.col("mates").filter(pl.col("place").is_not_null()).mean() > 0.9
    joint = (joint & (pl.col("team").n_unique() > 1)).over("event")
    return rows.select(pl.when(joint).then(pl.col("team").rank("dense")).otherwise("line"))[:, 0]


def _dividers(rows: pl.DataFrame, classes: list[str], others: list[str]) -> pl.DataFrame:
    """For each event that needs dividing, the columns to divide it `by`."""
    rows = rows.sort("place", nulls_last=True)
    whole = _flaws(rows, [])
    doubtful = rows.join(
        whole.filter(pl.col("repeats") > 0), "event", "semi", maintain_order="left"
    )
    known = [title for title in ("sex", *classes) if rows[title].n_unique() > 1]
    options = [by for size in range(len(known)) for by in combinations(known, size + 1)]
    tried = [whole, *(_flaws(doubtful, by) for by in options if doubtful.height)]
    # A column of any other name must explain many repeated places, and leave no flaw.
    crowded = pl.col("repeats") >= pl.max_horizontal(2, pl.col("size") / 10)
    doubtful = rows.join(whole.filter(crowded), "event", "semi", maintain_order="left")
    if doubtful.height:
        options = [by for title in others for by in ((title,), ("sex", title))]
        sound = pl.col("flaws") == 0, pl.col("size") >= 2 * pl.col("races")
        tried += [_flaws(doubtful, by).filter(sound) for by in options]
    best = pl.concat(tried).sort("flaws", "races", maintain_order=True)
    # Without places, only times of one class and sex are sure to be of one course.
    courses = [title for title in known if not header_key(title).startswith("ag")]
    by = pl.lit(courses, pl.List(pl.String))
    timed = whole.filter(~pl.col("placed")).with_columns(by=by)
    return pl.concat([timed, best]).unique("event", keep="first").select("event", "by")


def _flaws(rows: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Count the repeated and skipped places of each event, divided so. Rows are by place."""
    race, place = ("event", *by), pl.col("place")
    leads = pl.struct(*race, "place", "entrant").is_first_distinct()
    tied = leads & ~pl.struct(*race, "place").is_first_distinct() & place.is_not_null()
    # A place follows the one before it, or skips as many as were tied there.
    missing = place - place.rank("min")
    step = place - place.shift(fill_value=0) - (place.is_null() & pl.col("timed")).sum()
    skips = (step > 1) & (missing != missing.shift(fill_value=0))
    return (
        rows.select(
            "event",
            "place",
            repeats=tied | ~pl.struct(*race, "athlete").is_first_distinct(),
            skips=skips.over(race),
            opens=pl.struct(race).is_first_distinct(),
        )
        .group_by("event")
        .agg(
            pl.col("repeats").sum(),
            flaws=pl.col("repeats").sum() + pl.col("skips").sum(),
            races=pl.col("opens").sum(),
            size=pl.len(),
            placed=place.count() > 0,
        )
        .with_columns(by=pl.lit(list(by), pl.List(pl.String)))
    )


def _label(title: str) -> pl.Expr:
    """`M21` as it is, and `2` as `Heat 2`."""
    text = pl.col(title).first().over(pl.col(title).str.to_lowercase())
    return text.str.replace(r"^(\d+)(\.0)?$", title[1:].replace("$", "") + " ${1}")


def _refuse_several_orders(name: str, rows: pl.DataFrame) -> None:
    """Places that start again from 1 further down, and repeat, are not ties."""
    place = pl.col("place")
    races = (
        rows.drop_nulls("place")
        .group_by("event", "race", pl.when("apart").then("sex"), maintain_order=True)
        .agg(
            winners=pl.col("line").filter(place == 1, place.shift(fill_value=0) != 1),
            repeats=pl.struct("place", "entrant").n_unique() - place.n_unique(),
            falls=(place.diff() < 0).sum(),
            crowded=(place < place.rank("min")).any(),
        )
    )
    restarts = pl.col("winners").list.len() - 1
    several = races.filter(
        "crowded", restarts > 0, pl.col("falls") == restarts, pl.col("repeats") > 1
    )
    for lines in several["winners"].head(1):
        raise FormbookError(
            f"{name}, row {lines[1]}: the places start again from 1 (rows {some_of(list(lines))}), "
            "and no column says which rows are one race. Add a class column."
        )
