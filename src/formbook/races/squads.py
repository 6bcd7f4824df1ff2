"""Who may start at a championship, and how likely each is to be there for an event."""

from collections.abc import Collection

import numpy as np
import polars as pl

from formbook.competitions.race_format import RaceSection
from formbook.data.athletes import Athlete, Directory
from formbook.data.matches import place
from formbook.data.race_history import LINKED, check_entries
from formbook.data.races import OUTCOME, SEASON
from formbook.data.sports import Sport
from formbook.errors import FormbookError, did_you_mean
from formbook.races.attendance import Attendance

# Athletes skip World Cup races that they would never skip at a championship. One who misses a
# share m of the former is taken to be unavailable with a chance of m to this power. In a race
# for points, the power is 1, or 2.
_KEENNESS, _KEENNESS_IF_LISTED = 2, 4
_LEAST = 0.03  # below this, an athlete who is on no roster is left out of an event
_NEWCOMER = 0.5
_FIT = 0.92  # the share of regulars who started a race at the championships of 2013 to 2022
STILL_RACING = 0.25  # the chance that an unconfirmed end is none. A judgement

_SQUAD = pl.Schema(
    dict.fromkeys(("athlete", "spelled", "sex", "nation", "discipline"), pl.String())
    | {"p_start": pl.Float64(), "listed": pl.Boolean(), "racing": pl.Float64()}
)
_START_LIST = {name: kind for name, kind in LINKED.items() if name not in OUTCOME}
_START_LIST |= {"event": pl.String(), "period": pl.Int8()}


def of(careers: pl.DataFrame, directory: Directory) -> pl.DataFrame:
    """Squads of everyone with one of these careers."""
    return _rows([directory.athletes[name] for name in careers["athlete"]], None)


def without(squads: pl.DataFrame, athlete: Athlete) -> pl.DataFrame:
    return pl.concat([squads.filter(pl.col("athlete") != athlete.name), _rows([athlete], 0.0)])


def with_scorers(squads: pl.DataFrame, standings: pl.DataFrame, ended: list[str]) -> pl.DataFrame:
    """Whoever has points this season is racing, even if unknown or thought to have stopped.

    They count as on a roster. So do those who are `contending`, whatever they have missed before.
    """
    athlete = pl.col("athlete")
    absent = athlete.is_in(ended) | ~athlete.is_in(squads["athlete"].implode())
    new = standings.filter(pl.col("points") > 0, absent | pl.col("contending"))
    new = new.with_columns(
        spelled="athlete", discipline=None, p_start=None, listed=True, racing=1.0
    )
    new = new.unique("athlete", maintain_order=True).select(_SQUAD.names()).cast(_SQUAD)
    return pl.concat([squads.join(new, "athlete", "anti", maintain_order="left"), new])


def less_ended(squads: pl.DataFrame, over: list[str], doubtful: list[str]) -> pl.DataFrame:
    """Only a stated chance of starting overrules an end. A roster also settles a doubtful one."""
    athlete = pl.col("athlete")
    racing = pl.when(athlete.is_in(doubtful), ~pl.col("listed")).then(STILL_RACING)
    kept = squads.filter(~athlete.is_in(over) | pl.col("p_start").is_not_null())
    return kept.with_columns(racing=racing.otherwise("racing"))


def _rows(athletes: list[Athlete], p_start: float | None) -> pl.DataFrame:
    rows = [(a.name, a.name, a.sex, a.nation, None, p_start, False, 1.0) for a in athletes]
    return pl.DataFrame(rows, _SQUAD, orient="row")


def listed(rows: pl.DataFrame, directory: Directory, sport: Sport) -> pl.DataFrame:
    """A linked roster's squads. A row with a discipline names a starter of that event."""
    titles = {title: sport.discipline(title).name for title in rows["discipline"].drop_nulls()}
    for row in rows.filter(pl.col("discipline").is_not_null()).iter_rows(named=True):
        if sport.disciplines and not sport.find(row["discipline"]):
            hint = did_you_mean(row["discipline"], (known.name for known in sport.disciplines))
            raise FormbookError(f'{place(row)}: unknown discipline "{row["discipline"]}".{hint}')
    rows = rows.with_columns(pl.col("discipline").replace(titles), listed=True, racing=1.0)
    for entries in rows.partition_by("discipline"):
        check_entries(entries.with_columns(discipline=pl.lit(""), team=None), Sport())
    for row in rows.filter(pl.col("sex").is_null()).iter_rows(named=True):
        if any(athlete.sex for athlete in directory.athletes.values()):
            raise FormbookError(
                f'{place(row)}: "{row["spelled"]}" has no results, and so no known sex. '
                "Correct the name, or give M or W in a sex column."
            )
    return rows.select(_SQUAD.names())


def replacing(squads: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The squads, with those of the nations and sexes in `new` replaced."""
    kept = squads.join(new, ["nation", "sex"], "anti").join(new, "athlete", "anti")
    return pl.concat([kept, new])


def candidates(
    squads: pl.DataFrame,
    attendance: Attendance,
    sport: Sport,
    event: RaceSection,
    discipline: str,
    sex: str,
    quota: int,
) -> pl.DataFrame:
    """A start list of all who might race `discipline` in an event, grouped by nation.

    `available` is the chance of being there, `named` marks sure starters and `personal` those
    outside the quota. `p_start` is the availability once each nation is held to its quota.
    """
    rows = _entries(squads, sport.discipline(event.event).name, sex, event.defending)
    turnout = attendance.turnout(rows["athlete"], sport, discipline, sex)
    on_list, named, racing, stated = (
        rows[name].to_numpy() for name in ("listed", "named", "racing", "p_start")
    )
    keenness = np.where(on_list, _KEENNESS_IF_LISTED, _KEENNESS) / (2 if event.points else 1)
    chance = 1 - (1 - turnout) ** keenness
    if sport.lay_offs and not event.points:  # a season has its own account of injuries
        chance *= np.where(on_list, 1, _FIT)
    chance = np.maximum(np.nan_to_num(chance, nan=_NEWCOMER), _LEAST * on_list)
    available = np.where(np.isnan(stated), np.where(named, 1.0, chance * racing), stated)
    available *= (available >= _LEAST) | on_list
    group = 2 * rows["nation"].rle_id().to_numpy() + rows["personal"].to_numpy()
    taken, wanted = (np.bincount(group, available * part)[group] for part in (named, ~named))
    room = np.clip((quota - taken) / np.maximum(wanted, 1e-12), 0, 1)
    p_start = available * np.where(named | rows["nation"].is_null().to_numpy(), 1.0, room)
    own = [pl.Series("p_start", p_start), pl.Series("available", available)]
    own += [rows[name] for name in ("named", "personal", "racing")]
    return at_event(rows, event, discipline).hstack(own)[np.flatnonzero(available)]


def _entries(
    squads: pl.DataFrame, event: str, sex: str, defending: Collection[str]
) -> pl.DataFrame:
    """One row an athlete of that sex, in order of nation. A row for this event wins."""
    columns = (squads[name].to_list() for name in ("athlete", "sex", "nation", "discipline"))
    stated, found = squads["p_start"].to_list(), []
    for row, (athlete, own, nation, entry) in enumerate(zip(*columns, strict=True)):
        if sex == "Mixed" or own in (None, sex):
            p_start = stated[row] if entry in (None, event) else None
            group = nation is None, nation or "", athlete in defending
            found.append((group, athlete, entry != event, p_start is None, row, p_start))
    first: dict[str, tuple[int, float | None, bool, bool]] = {}
    for group, athlete, elsewhere, _, row, p_start in sorted(found):
        first.setdefault(athlete, (row, p_start, not elsewhere, group[2]))
    rows, *values = zip(*first.values(), strict=True) if first else [()] * 4
    kinds = {"p_start": pl.Float64, "named": pl.Boolean, "personal": pl.Boolean}
    own = [pl.Series(name, each, kinds[name]) for name, each in zip(kinds, values, strict=True)]
    return squads[np.array(rows, np.uint32)].with_columns(own)


def by_leg(
    squads: pl.DataFrame, attendance: Attendance, sport: Sport, event: RaceSection, quota: int
) -> list[pl.DataFrame]:
    """The candidates for each leg of a team event. Legs that are alike share one list."""
    team = sport.discipline(event.event)
    legs = list(zip(team.legs, team.sexes or [event.sex] * len(team.legs), strict=True))
    lists = {leg: candidates(squads, attendance, sport, event, *leg, quota) for leg in set(legs)}
    # A line-up is taken to start, so it has nobody who may have retired.
    sure = {
        leg: rows.filter(pl.col("named") | (pl.col("racing") == 1)) for leg, rows in lists.items()
    }
    return [sure[leg] for leg in legs]


def at_event(rows: pl.DataFrame, event: RaceSection, discipline: str) -> pl.DataFrame:
    """Athletes as a start list for an event."""
    facts = event.model_dump(include={"date", "venue", "country", "elevation", "hill_size"})
    facts |= {"discipline": discipline, "category": event.sex, "race": event.title}
    facts |= {"race_id": 0, "finishers_only": False, "event": event.event, "period": event.period}
    shared = pl.from_dicts([facts], _START_LIST).with_columns(season=SEASON)
    columns = {c.name: c for c in shared[np.zeros(rows.height, np.uint32)].get_columns()}
    for name in _START_LIST.keys() & {*rows.columns} - {*facts, "season"}:
        columns[name] = rows[name].cast(_START_LIST[name])
    return pl.DataFrame(list(columns.values()))
