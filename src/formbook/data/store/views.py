"""Query the store as of a given day."""

from datetime import UTC, date, datetime, time

import polars as pl

from formbook.data.clubs import EUROPE, family
from formbook.data.consolidation import DECIDED, settle
from formbook.data.spellings import listed_teams, namesakes, shipped_aliases
from formbook.data.store.database import reading
from formbook.data.store.kinds import ALIASES, RESULTS, Kind, kind_named
from formbook.data.store.versions import read_versions

WITHDRAWN = (pl.col("action") == "retract").cum_max(reverse=True).over("record")
"""Of versions in the order observed, a record's last retraction and all before it."""

_IS_DECIDED = DECIDED.fill_null(False)
_ADDED, _CORRECTED = pl.col("action") == "add", pl.col("action") == "correct"
# Release 0.1.0 wrote a void when a user retracted their own copy of a shipped match.
_STRAY_VOID = (pl.col("source") == "retract") & (
    _ADDED.first() & (pl.col("typed") | ~_ADDED).all()
).over("record")


def visible(
    pool: str, kind: str = "results", as_of: date | None = None, *, to_merge: bool = False
) -> pl.DataFrame:
    """A pool's records as known at 00:00 UTC on `as_of` and dated before it; or all, if None.

    Fixtures that were known by then are included, whatever their date. Results `to_merge` with
    other sources say which were `corrected`.
    """
    chosen = kind_named(kind)
    if pool not in pools(chosen.name):
        return chosen.schema.to_frame()
    versions = known_by(all_versions(pool, chosen), chosen, as_of)
    records, marks = current(versions, chosen), {}
    if to_merge and (corrections := versions.filter(_CORRECTED)).height:
        marks["corrected"] = pl.col("record").is_in(corrections["record"].implode())
    records = records.select(chosen.schema.names(), **marks)
    return records.sort(*chosen.key, nulls_last=True, maintain_order=True)


def pools(kind: str = "%") -> list[str]:
    """The pools that have anything stored, or anything of one kind."""
    with reading() as database:
        query = "SELECT DISTINCT pool FROM batches WHERE kind LIKE ? ORDER BY pool"
        return [pool for (pool,) in database.execute(query, (kind,))] if database else []


def stored_aliases(pool: str) -> dict[str, str]:
    """The user's own aliases, folded, and the team that each means."""
    return shared_aliases(pool) | dict(visible(pool, ALIASES.name).select("folded", "team").rows())


def shared_aliases(pool: str) -> dict[str, str]:
    """Those that the other pools of europe have for this one's clubs, if they mean nothing else."""
    others = {*family(pool)[1:]}
    if not (others := others and others.intersection(pools(ALIASES.name))):
        return {}
    rows = pl.concat(visible(other, ALIASES.name) for other in others).unique(["folded", "team"])
    rows = rows.filter(pl.col("team").is_in(listed_teams(pool))).unique("folded", keep="none")
    return {
        alias: team
        for alias, team in rows.select("folded", "team").rows()
        if alias not in shipped_aliases(pool) and not (pool == EUROPE and namesakes(alias))
    }


def all_versions(pool: str, kind: Kind) -> pl.DataFrame:
    """Every version of a pool's records of one kind, in the order written."""
    with reading() as database:
        return read_versions(database, pool, kind)


def known_by(versions: pl.DataFrame, kind: Kind, as_of: date | None) -> pl.DataFrame:
    """The versions that both clocks allow on a day."""
    if as_of is None:
        return versions
    past = (pl.col("date") < as_of).fill_null(True) | (pl.col("action") == "retract")
    midnight = datetime.combine(as_of, time(), UTC)
    known = pl.col("observed_at") <= midnight
    if kind is not RESULTS:
        return versions.filter(known, past)
    return versions.filter(known, (past & ~_premature(versions, midnight)) | ~_IS_DECIDED)


def _premature(versions: pl.DataFrame, midnight: datetime) -> pl.Expr:
    """Versions said to be known by then, of matches that turned out to be played later.

    What had really been stored by then stays visible, so that a forecast can be repeated.
    """
    late = versions.filter(DECIDED, pl.col("date") >= midnight.date())["record"]
    revised = versions.filter(
        pl.col("record").is_in(late.implode()), pl.col("record").is_duplicated()
    )
    unplayed = current(revised, RESULTS).filter(pl.col("date") >= midnight.date())["record"]
    return pl.col("record").is_in(unplayed.implode()) & (pl.col("recorded_at") > midnight)


def standing(versions: pl.DataFrame) -> pl.DataFrame:
    """The versions that no retraction has withdrawn, each record's in the order observed."""
    if versions["record"].n_unique() < versions.height:
        versions = versions.sort("observed_at", maintain_order=True)
    if not (versions["action"] == "retract").any():
        return versions
    return versions.filter(~WITHDRAWN, ~_STRAY_VOID if "home_team" in versions else True)


def current(versions: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    """One row a record. A match is settled from all its reports; otherwise the last one holds."""
    reports = standing(versions).select("record", *kind.schema, corrected=_CORRECTED)
    if kind is RESULTS:
        return settle(reports).drop("corrected")
    return reports.drop("corrected").unique("record", keep="last", maintain_order=True)
