"""Merge race tables into one history, with each race once and one name for each athlete."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from formbook.data.athletes import Directory, name_key, preference
from formbook.data.matches import place
from formbook.data.races import INDIVIDUAL, RACE, SCHEMA, SEASON, UNNAMED
from formbook.data.spellings import fold
from formbook.data.sports import Sport, recognise, words
from formbook.errors import FormbookError

LINKED = pl.Schema(
    {
        **SCHEMA,
        "spelled": pl.String(),  # the athlete as the source wrote it
        "race_id": pl.Int32(),  # counts races from 0, in date order
        "season": pl.Int32(),
        "start_place": pl.Int32(),  # in a pursuit, the place in the race that set the order
    }
)
"""The canonical table as models see it. `discipline` is the sport's own name for it."""

_DETAILS = ("venue", "country", "level", "elevation", "hill_size", "category")
_PURSUIT_DAYS = 3


@dataclass(frozen=True)
class _Report:
    """One source's account of one race."""

    number: int
    source: str
    date: date
    worth: float
    places: dict[str, int]

    def agrees(self, other: "_Report") -> bool:
        """Whether most of the leaders in the shorter account have the same place in the other."""
        short, long = sorted((self.places, other.places), key=len)
        leaders = sorted(short, key=short.__getitem__)[:20]
        slack = len(leaders) > 5  # a later disqualification moves everyone up
        same = sum(abs(long.get(name, -9) - short[name]) <= slack for name in leaders)
        return same > 0.6 * len(leaders)


def sport_of(tables: Iterable[pl.DataFrame]) -> Sport:
    titles: Counter[str] = Counter()
    for table in tables:
        titles.update(dict(table["discipline"].value_counts().rows()))
    return recognise(titles)


def assemble(
    tables: Sequence[pl.DataFrame], sport: Sport, directory: Directory | None = None
) -> pl.DataFrame:
    """Link canonical tables into one history. New athletes are entered in the directory."""
    directory = (Directory() if directory is None else directory).with_aliases(sport.spellings)
    directory.with_accents(sport.accents)
    if not any(table.height for table in tables):
        return pl.DataFrame(schema=LINKED)
    rows = pl.concat(t.with_columns(table=pl.lit(i)) for i, t in enumerate(tables))
    known = set(directory.athletes)
    rows = directory.link(rows).with_columns(
        race_id=pl.struct("table", *RACE).rank("dense").cast(pl.Int32),
        discipline=discipline_names(_titles(rows, sport), sport),
    )
    rows = with_known_traits(rows, directory)
    for race in rows.filter("typed").partition_by("race_id"):
        check_entries(race, sport)
    kept = _same_races(rows)
    rows = rows.with_columns(merged=pl.col("race_id").replace(kept))
    rows = rows.with_columns(pl.col("athlete").replace(_renamed(rows, directory, known)))
    rows = (
        rows.with_columns(
            pl.coalesce(name, pl.col(name).drop_nulls().first().over("merged")) for name in _DETAILS
        )
        .filter(pl.col("race_id") == pl.col("merged"))
        .unique(["race_id", "athlete"], keep="first", maintain_order=True)
    )
    return with_head_starts(_with_omissions(numbered(rows)), sport).select(LINKED.names())


def with_known_traits(rows: pl.DataFrame, directory: Directory) -> pl.DataFrame:
    """Fill in the sexes and nations that other rows have shown, and a race's category from them."""
    athletes = [
        directory.athletes[name] for name in rows["athlete"].unique() if name in directory.athletes
    ]
    names = [athlete.name for athlete in athletes]
    for trait in ("sex", "nation") if names else ():
        known = pl.Series([getattr(athlete, trait) for athlete in athletes], dtype=pl.String)
        shown = pl.col("athlete").replace_strict(names, known, default=None)
        rows = rows.with_columns(pl.col(trait).fill_null(shown))
    sexes = pl.col("sex").drop_nulls()
    category = pl.when(sexes.n_unique() > 1).then(pl.lit("Mixed")).otherwise(sexes.first())
    return rows.with_columns(pl.col("category").fill_null(category.over("race_id")))


def _titles(rows: pl.DataFrame, sport: Sport) -> pl.Series:
    """Where no discipline is stated, a race's own name may be one: "Men's Sprint"."""
    unnamed = pl.col("discipline") == UNNAMED
    telling = list(filter(sport.find, rows.filter(unnamed)["race"].drop_nulls().unique()))
    title = pl.when(unnamed, pl.col("race").is_in(telling)).then("race").otherwise("discipline")
    return rows.select(title).to_series()


def discipline_names(titles: pl.Series, sport: Sport) -> pl.Series:
    """The sport's name for each title. Unlisted ones are spelled as they first were."""
    spelled: dict[str, str] = {}
    names = {
        title: spelled.setdefault(fold(name := sport.discipline(title).name), name)
        for title in titles.unique(maintain_order=True)
    }
    return titles.replace(names)


def numbered(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows in date order, and by name within a race, so that their order tells nothing."""
    order = ["date", "category", "discipline", "race", "race_id"]
    return rows.sort(*order, "team", "leg", "athlete").with_columns(
        race_id=pl.col("race_id").rle_id().cast(pl.Int32), season=SEASON
    )


def with_head_starts(rows: pl.DataFrame, sport: Sport) -> pl.DataFrame:
    """Give each pursuit the places and gaps of the race that it follows, on an earlier day."""
    races = rows.filter(INDIVIDUAL).unique("race_id", maintain_order=True)
    races = races.select("race_id", "date", "category", "discipline")
    names = races["discipline"].unique().to_list()
    follows = {name: sport.discipline(name).follows for name in names}
    if not sport.disciplines:
        follows = {name: tuple(names) for name in names if "pursuit" in words(name)}
    pairs = pl.DataFrame(
        [(name, before) for name, earlier in follows.items() for before in earlier],
        dict.fromkeys(("discipline", "before"), pl.String),
        orient="row",
    )
    earlier = races.select("category", parent="race_id", held="date", before="discipline")
    parents = (
        races.join(pairs, "discipline")
        .join(earlier, ["category", "before"], nulls_equal=True)
        .filter((pl.col("date") - pl.col("held")).dt.total_days().is_between(1, _PURSUIT_DAYS))
        .group_by("race_id")
        .agg(pl.col("parent").max())
    )
    behind = pl.col("time") - pl.col("time").min().over("race_id")
    starts = rows.select("athlete", parent="race_id", start_place="place", behind=behind)
    starts = parents.join(starts, "parent").drop("parent")
    return (
        rows.drop("start_place", strict=False)
        .join(starts, ["race_id", "athlete"], "left", maintain_order="left")
        .with_columns(gap=pl.coalesce("gap", pl.when(pl.col("start_place") > 0).then("behind")))
        .with_columns(pl.col("start_place").fill_null(pl.col("gap").rank("min").over("race_id")))
        .cast({"start_place": pl.Int32})
        .drop("behind")
    )


def _with_omissions(rows: pl.DataFrame) -> pl.DataFrame:
    """A race lists finishers only if it has no others, where earlier ones promise seven or more."""
    races = rows.group_by("race_id", maintain_order=True).agg(
        pl.col("discipline").first(), size=pl.len(), unranked=pl.col("place").null_count()
    )
    rate = pl.col("unranked").cum_sum() / pl.col("size").cum_sum()
    some = pl.col("unranked") > 0
    races = races.with_columns(rate=pl.when(some).then(rate.over("discipline", some)))
    races = races.with_columns(pl.col("rate").forward_fill().over("discipline"))
    short = races.filter(pl.col("unranked") == 0, pl.col("rate") * pl.col("size") >= 7)["race_id"]
    return rows.with_columns(pl.col("finishers_only") | pl.col("race_id").is_in(short.implode()))


def _same_races(rows: pl.DataFrame) -> dict[int, int]:
    """For each account of a race that another source gives more fully, that fuller one."""
    # A file that is stored again with its races named is another account of them.
    source = pl.format("{} {} {}", "table", "source", pl.col("race").is_null())
    if rows.select(source.n_unique()).item() == 1:
        return {}
    placed = pl.col("place").is_not_null()
    # Non-finishers, legs and times make an account fuller. Of two alike, the later one holds.
    extras = (~pl.col("finishers_only")).any() + pl.col("leg").is_not_null().any()
    worth = pl.len() * (1 + 0.1 * extras) + pl.col("table").first() * 1e-6
    accounts = rows.group_by("race_id").agg(
        source.first(),
        pl.col("date").first(),
        worth.alias("worth"),
        pl.col("athlete", "place").filter(placed),
    )
    reports = [
        _Report(number, origin, day, value, dict(zip(names, places, strict=True)))
        for number, origin, day, value, names, places in accounts.rows()
    ]
    by_day: dict[date, list[list[_Report]]] = defaultdict(list)
    kept = {}
    for report in sorted(reports, key=lambda report: (-report.worth, report.number)):
        days = (0, -1, 1) if len(report.places) >= 10 else (0,)
        nearby = (group for shift in days for group in by_day[report.date + timedelta(shift)])
        for group in nearby:
            if all(other.source != report.source for other in group) and report.agrees(group[0]):
                group.append(report)
                kept[report.number] = group[0].number
                break
        else:
            by_day[report.date].append([report])
    return kept


def _renamed(rows: pl.DataFrame, directory: Directory, known: set[str]) -> dict[str, str]:
    """Two names for the holder of one place, in two accounts of a race, are one athlete."""
    alone = pl.len().over("merged", "athlete") == 1
    odd = rows.filter(INDIVIDUAL, alone, pl.col("race_id").n_unique().over("merged") > 1)
    odd = odd.filter(pl.len().over("race_id", "place") == 1)
    odd = odd.select("merged", "race_id", "place", "nation", "athlete")
    votes = (
        odd.join(odd, ["merged", "place", "nation"])
        .filter(pl.col("race_id") == pl.col("merged"), pl.col("race_id_right") != pl.col("merged"))
        .group_by("athlete", "athlete_right")
        .len()
        .sort("len", "athlete", "athlete_right", descending=True)
    )
    suspects = rows.filter(pl.col("athlete").is_in([*votes["athlete"], *votes["athlete_right"]]))
    raced = {name: set(ids) for name, ids in suspects.group_by("athlete").agg("race_id").rows()}
    last = dict(suspects.group_by("athlete").agg(pl.col("date").max()).rows())
    liked = {name: (name in known, preference(name, day)) for name, day in last.items()}
    renamed: dict[str, str] = {}
    for one, other, count in votes.rows():
        one, other = renamed.get(one, one), renamed.get(other, other)
        one, other = (other, one) if liked[other] > liked[one] else (one, other)
        alike = count > 1 or set(name_key(one)) & set(name_key(other))
        if alike and other not in known and not raced[one] & raced[other]:
            directory.unite(one, other)
            raced[one] |= raced[other]
            renamed = {old: one if new == other else new for old, new in renamed.items()}
            renamed[other] = one
    return renamed


def check_entries(race: pl.DataFrame, sport: Sport) -> None:
    """Refuse a typed race or start list that names an athlete twice, or has a team of odd size."""
    for row in race.filter(~pl.col("athlete").is_first_distinct()).iter_rows(named=True):
        first = race.filter(pl.col("athlete") == row["athlete"])["line"][0]
        raise FormbookError(
            f'{place(row)}: "{row["spelled"]}" is listed twice, first in row {first}. '
            "Remove one, or tell two athletes apart by nation."
        )
    discipline = sport.discipline(race["discipline"][0])
    teams = race.filter(~INDIVIDUAL).partition_by("team")
    if discipline.legs and not teams:
        raise FormbookError(
            f"{place(race.row(0, named=True))}: {discipline.name} is for teams of "
            f"{len(discipline.legs)}. Give a row for each member, with a team column."
        )
    size = len(discipline.legs) or max(map(len, teams), default=0)
    for team in teams:
        if team.height != size:
            raise FormbookError(
                f'{place(team.row(0, named=True))}: the team "{team["team"][0]}" has {team.height} '
                f"of {size} members. Give one row for each."
            )
