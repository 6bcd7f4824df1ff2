"""Correct or retract one match, which may be in the store, in a shipped snapshot, or in both."""

from collections.abc import Callable, Mapping
from datetime import date

import polars as pl

from formbook.data.conflicts import describe
from formbook.data.consolidation import BY_HAND, DECIDED, settle
from formbook.data.matches import HAS_RESULT, place
from formbook.data.readers.dates import latest_today
from formbook.data.store.change_set import ChangeSet
from formbook.data.store.lookup import find_match
from formbook.data.store.revisions import DOWNLOADED
from formbook.errors import FormbookError, log

Ships = Callable[[pl.DataFrame], bool]
"""Whether a row's match is among the results that ship with Formbook."""


def correct_match(
    results: ChangeSet,
    match: pl.DataFrame,
    day: date | None,
    changes: Mapping[str, date | str | bool | None],
    ships: Ships,
) -> None:
    """Give a match the score in `match`, if that has one, and the `changes` that are not None."""
    changes = {name: value for name, value in changes.items() if value is not None}
    old = find_match(results.records, match, day)
    scored = not match.filter(DECIDED).is_empty()
    if old.is_empty():
        retracted = results.stored.filter(pl.col("action") != "retract").unique(
            "record", keep="last"
        )
        old = find_match(retracted, match, day).select("record", "date", "home_team", "away_team")
        if old.is_empty() and not (day and ships(match)):
            raise _not_found(match, day, results.pool)
        if not scored:
            raise FormbookError(f"{match['source'].item()}: give its score too, as in 2-1.")
        new = match.with_columns(old.select("record", "date")) if old.height else match
    elif not scored and not changes:
        raise FormbookError("Say what is wrong: the score, --move-to, --tournament or --neutral.")
    else:
        report = match.with_columns(old.select("record", "date"), neutral=changes.get("neutral"))
        both = [old.with_columns(typed=False), report.with_columns(corrected=True)]
        new = settle(pl.concat(both, how="diagonal_relaxed")).drop("corrected")
        if scored:  # What is typed is the whole outcome: no "pens" means that there were none.
            new = new.with_columns(match.select("status", "extra_time", "shootout_winner"))
            # Mostly this report is enough, and a provider's later figures can still come in.
            results.correct(report)

    moved = new.with_columns(pl.lit(value).alias(name) for name, value in changes.items())
    if moved.filter(HAS_RESULT, pl.col("date") > latest_today()).height:
        raise FormbookError(
            f"--move-to {changes['date']} is in the future, but the match has a score."
        )
    if not moved["date"].equals(new["date"]) and ships(new):
        results.correct(results.numbered(_voided(new)))
    if "date" in changes and "record" in moved:
        twin = find_match(results.records, match, moved["date"].item()).join(old, "record", "anti")
        if twin.height and (not twin["home_score"].count() or _goals(twin) == _goals(moved)):
            results.retract(old)  # it was that match all along
            results.correct(moved.with_columns(twin["record"]))
            return
    results.replace(moved if "record" in moved else results.numbered(moved))


def retract_match(results: ChangeSet, match: pl.DataFrame, day: date | None, ships: Ships) -> None:
    """Withdraw the user's own copy of a match or, if there is no other report, the match.

    A match that ships with Formbook is overridden by a void row once no copy of theirs is left.
    """
    old = match if "record" in match else find_match(results.records, match, day)
    if old.is_empty():
        if not (day and ships(match)):
            raise _not_found(match, day, results.pool)
        results.correct(results.numbered(_voided(match)))
        return
    if match["home_score"].count() and _goals(match) != _goals(old):
        raise FormbookError(
            f"{match['source'].item()} is not what is stored: {describe(old.row(0, named=True))}."
        )
    reports = results.reports(old)
    if (own := _own_copy(reports)).height:
        results.withdraw(own)
        other = results.records.filter(record=old["record"].item()).row(0, named=True)
        if other["status"] != "void":
            log.warning(
                "Your copy is withdrawn, and %s from %s stays. Retract again to withdraw that.",
                *(describe(other), place(other)),
            )
    elif old["source"].item() == "retract":  # a void row, which only its number lifts
        if "record" in match:
            results.retract(old)
    elif not ships(old):
        results.retract(old)
    elif reports.select(DOWNLOADED.any()).item():
        results.replace(_voided(old))
    else:
        results.retract(old)
        log.warning(
            "The match also ships with Formbook, and that result still counts. To void it: "
            '`formbook retract "%s v %s" --pool %s --date %s`.',
            *(*old.select("home_team", "away_team").row(0), results.pool, old["date"].item()),
        )


def void_vacated(results: ChangeSet, ships: Ships) -> None:
    """Void the shipped results that their provider deletes or moves, until it moves them back."""
    voids = results.records.filter(source="retract", typed=False)
    back = results.touched.filter(HAS_RESULT)
    results.retract(voids.join(back, ["date", "home_team", "away_team"], "semi"))
    for match in results.vacated.iter_slices(1):
        if ships(match):
            results.append(_voided(match).with_columns(typed=False))


def _own_copy(reports: pl.DataFrame) -> pl.DataFrame:
    """A match's typed scores, or else its rows in the user's files, if another source has it too.

    Corrections go with them, but are no copy on their own.
    """
    void = pl.col("source") == "retract"
    correction = (pl.col("action") == "correct") & ~void
    for own in (BY_HAND & ~void, pl.col("typed") & ~void):
        if reports.select((own & ~correction).any() & (~own & ~correction).any()).item():
            return reports.filter(own | correction)
    return reports.clear()


def _goals(match: pl.DataFrame) -> dict[str, int | None]:
    return {
        match[f"{side}_team"].item(): match[f"{side}_score"].item() for side in ("home", "away")
    }


def _voided(match: pl.DataFrame) -> pl.DataFrame:
    outcome = pl.col("home_score", "away_score", "extra_time", "shootout_winner")
    return match.with_columns(
        pl.when(False).then(outcome).name.keep(),
        status=pl.lit("void"),
        source=pl.lit("retract"),
        line=pl.lit(None, pl.Int32),
    )


def _not_found(match: pl.DataFrame, day: date | None, pool: str) -> FormbookError:
    sides = f"{match['home_team'].item()} and {match['away_team'].item()}"
    if day:
        return FormbookError(f"{pool} has no match between {sides} on {day}.")
    return FormbookError(
        f"{pool} has no stored match between {sides}. For a shipped one, give --date."
    )
