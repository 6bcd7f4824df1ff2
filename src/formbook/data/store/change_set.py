"""Changes to one kind of a pool's records, worked out in memory and then appended at once."""

import sqlite3
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

import polars as pl

from formbook.data.awarded import mark_awarded
from formbook.data.conflicts import refuse_doubles, report_disagreements
from formbook.data.consolidation import BY_HAND, DECIDED, UNDATED
from formbook.data.duplicates import PAIRS, pair
from formbook.data.matches import HAS_RESULT, conform, teams_of
from formbook.data.merge import identify
from formbook.data.names import Names
from formbook.data.store.clocks import ObservationClock
from formbook.data.store.kinds import FEEDS, RESULTS, Kind
from formbook.data.store.revisions import DOWNLOADED, Revision, in_reach, revise
from formbook.data.store.summaries import ChangeCounts, count_changes
from formbook.data.store.versions import INSTANT, append_versions, read_versions
from formbook.data.store.views import WITHDRAWN, current, standing

_USER = "retract"  # the source of a retraction that no file made
_RECORD = pl.col("record")
_RETRACTION = pl.col("action") == "retract"
_NAMED = pl.selectors.by_name(
    "team", "home_team", "away_team", "shootout_winner", require_all=False
)
_OUTCOME = ("date", "home_team", "away_team", "home_score", "away_score")


def _among(rows: pl.DataFrame) -> pl.Expr:
    return _RECORD.is_in(rows["record"].implode())


class ChangeSet:
    """Made inside a writing transaction, so that no other writer can come between."""

    def __init__(self, database: sqlite3.Connection, pool: str, kind: Kind) -> None:
        self._database, self.pool, self.kind = database, pool, kind
        self.stored = read_versions(database, pool, kind)
        self._pending = self.stored.clear()
        self._before = current(self.stored, kind)
        self.records = self._before
        """Each record as it will stand."""
        # A system clock that was set back must not put a version before an older one.
        latest = self.stored.select(pl.col("recorded_at").max()).item()
        self._now = max(filter(None, [datetime.now(UTC), latest]))
        self._asked, self._offered, self._overruled = False, 0, 0

    @property
    def touched(self) -> pl.DataFrame:
        """The records that these changes add to, as they will stand."""
        return self.records.filter(_among(self._pending))

    @property
    def vacated(self) -> pl.DataFrame:
        """The results that a download among these changes deletes, or moves by more than a day."""
        days = self.touched.select("record", day="date")
        stays = (pl.col("date") - pl.col("day")).dt.total_days().abs() <= 1
        before = self._before.filter(
            _among(self._pending.filter(_RETRACTION, DOWNLOADED)), HAS_RESULT
        )
        return before.join(days, "record", "left").filter(~stays.fill_null(False)).drop("day")

    @property
    def in_use(self) -> bool:
        """Whether it has been asked to change anything."""
        return self._asked or self._pending.height > 0

    def teams(self) -> set[str]:
        """Every team that the records name."""
        return {team for names in self.records.select(_NAMED) for team in names.unique() if team}

    def names(self, shipped: set[str], aliases: Mapping[str, str] | None = None) -> Names:
        """The pool's names. A team whose every match was retracted is still no stranger."""
        names = Names(shipped | self.teams(), self.pool, aliases)
        names.admit(teams_of(self.stored.select("home_team", "away_team").drop_nulls()))
        return names

    def dated(self, table: pl.DataFrame, day: date | None) -> pl.DataFrame:
        """Give results that have no date that of the stored match they repeat, or else `day`."""
        if not table.select(UNDATED.any()).item():
            return table
        played = self.records.filter(DECIDED)
        same = pair(played, table).same
        days = table["date"].clone().scatter(same["row_new"], played["date"].gather(same["row"]))
        return table.with_columns(
            date=pl.when(UNDATED).then(pl.coalesce(days, day)).otherwise("date")
        )

    def add(self, tables: Sequence[pl.DataFrame], clock: ObservationClock) -> None:
        """Take in what is new. A row stored before changes nothing, whatever came since."""
        self._asked = True
        start, repeats = self._pending.height, [self._pending.clear()]
        for table in tables:
            self._offered += table.height
            rows = self._recall(self._marked(table))
            outdated = self.stored.clear()
            from_file = self.kind is RESULTS and not table.select(BY_HAND.any()).item()
            if from_file and self._first_free() > 1:
                rows, outdated = self._revised(self._unless_retracted(rows))
            rows = self._identify(rows, outdated)
            repeat = pl.col("seen_at").is_not_null()
            repeats.append(self._stamp(rows.filter(repeat), "add"))
            added = self._stamp(rows.filter(~repeat), "add")
            if outdated.height:
                self.withdraw(outdated, table["source"][0], added)
            else:
                self._stage(added)
            if from_file:
                self._rejoin(rows)
        repeated = pl.concat(repeats, how="diagonal")
        self._count_overruled(repeated)
        if clock.name != "true":
            self._reach_back(start, repeated, clock)
        if self.kind is RESULTS and self._pending.height:
            report_disagreements(
                standing(self._versions()).filter(_among(self._pending)), self.touched
            )

    def correct(self, rows: pl.DataFrame) -> None:
        """Make rows the last word on their records. Those without a `record` are looked for."""
        self._asked = True
        self._offered += rows.height
        if "record" not in rows:
            rows = self._identify(rows)
        if self.kind is RESULTS:
            rows = rows.with_columns(typed=True)
        self._stage(self._stamp(rows, "correct"))

    def replace(self, records: pl.DataFrame) -> None:
        """Let matches stand in for all that has been said of their records, if they differ."""
        self._asked = True
        old = self.records.filter(_among(records))
        if not old.select(self.kind.content).equals(records.select(self.kind.content)):
            self.retract(old)
            self._stage(self._stamp(records.with_columns(typed=True), "correct"))

    def numbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows as records of their own, whatever they may resemble."""
        return rows.with_columns(record=self._first_free() + pl.int_range(pl.len()))

    def append(self, rows: pl.DataFrame) -> None:
        """Add rows as records of their own."""
        self._stage(self._stamp(self.numbered(rows), "add"))

    def retract(self, records: pl.DataFrame, source: str = _USER) -> None:
        """Withdraw all that has been said of some records."""
        self._stage(self._stamp(records.select("record", source=pl.lit(source)), "retract"))

    def reports(self, records: pl.DataFrame | None = None) -> pl.DataFrame:
        """The standing versions of some records or of all, each with a hash of its `content`."""
        versions = self._versions() if records is None else self._versions().filter(_among(records))
        return standing(versions).with_columns(self._content)

    def withdraw(
        self, reports: pl.DataFrame, source: str = _USER, added: pl.DataFrame | None = None
    ) -> None:
        """Withdraw some reports. Their records are retracted, and the other reports restated."""
        keys = ["record", "source", "content"]
        kept = self.reports(reports).join(reports, keys, "anti", maintain_order="left")
        if added is not None:
            self._stage(added)
            kept = pl.concat([kept, added.filter(_among(reports))], how="diagonal")
        self.retract(reports.unique("record", maintain_order=True), source)
        self._restate(kept)

    def _restate(self, reports: pl.DataFrame) -> None:
        """Say reports again, with the user's own as the last word."""
        corrected = pl.col("action") == "correct"
        restated = reports.sort(corrected | BY_HAND, maintain_order=True)
        self._stage(
            self._stamp(restated, pl.when(corrected).then("action").otherwise(pl.lit("restate")))
        )

    def rename(self, teams: Mapping[str, str]) -> None:
        """Restate records under their teams' new names, joining those that turn out to be one.

        Every version is repeated in order, so corrections and retractions keep their force.
        """
        versions = self._versions()
        affected = versions.filter(pl.any_horizontal(_NAMED.is_in(list(teams))))
        if affected.is_empty():
            return
        renamed = self.records.filter(_among(affected)).with_columns(_NAMED.replace(teams))
        self.retract(renamed)
        joined = self._identify(renamed.drop("record"))["record"]
        targets = dict(zip(renamed["record"], joined, strict=True))
        history = versions.filter(_among(affected)).sort("observed_at", maintain_order=True)
        restated = history.with_columns(_NAMED.replace(teams))
        # A retraction in a record's past must not reach the record that it joins.
        withdrawn = restated.filter(WITHDRAWN)
        self._stage(withdrawn.with_columns(observed_at=pl.lit(self._now, INSTANT)))
        self._stage(
            self._stamp(standing(restated).with_columns(_RECORD.replace(targets)), "rename")
        )

    def write(self) -> ChangeCounts:
        """Append the pending versions, and count what they did."""
        before, after = self._before.filter(_among(self._pending)), self.touched
        counts = count_changes(
            self.kind, before, after, self._pending, self._offered, self._overruled
        )
        idle_correction = not counts.altered and (self._pending["action"] == "correct").all()
        if not idle_correction:
            append_versions(self._database, self.pool, self.kind, self._pending, self._now)
        return counts

    @property
    def _content(self) -> pl.Expr:
        """A typed score and a file's row are two reports, even if they say the same."""
        origin = [BY_HAND] if self.kind is RESULTS else []
        return pl.struct(*self.kind.content, *origin).hash().alias("content")

    def _versions(self) -> pl.DataFrame:
        return pl.concat([self.stored, self._pending])

    def _first_free(self) -> int:
        return int(self._versions().select(_RECORD.max().fill_null(0)).item()) + 1

    def _marked(self, table: pl.DataFrame) -> pl.DataFrame:
        return mark_awarded(conform(table)) if self.kind is RESULTS else table

    def _stamp(self, rows: pl.DataFrame, action: str | pl.Expr) -> pl.DataFrame:
        now = pl.lit(self._now, INSTANT)
        action = pl.lit(action) if isinstance(action, str) else action
        return rows.with_columns(
            action=action, clock=pl.lit("true"), observed_at=now, recorded_at=now
        )

    def _stage(self, versions: pl.DataFrame) -> None:
        if versions.is_empty():
            return
        self._pending = pl.concat([self._pending, versions], how="diagonal").select(
            self.stored.columns
        )
        resettled = current(self._versions().filter(_among(versions)), self.kind)
        self.records = pl.concat([self.records.filter(~_among(versions)), resettled])

    def _recall(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add `seen_in` and `seen_at`: the record and the time at which the same row was stored."""
        content = pl.col("content")
        turn = (content.rank("ordinal") - content.rank("min")).alias("turn")  # among equal rows
        earlier = self._versions().filter(
            pl.col("date").is_in(rows["date"].implode(), nulls_equal=True)
        )
        if self.kind is FEEDS:  # news may change back to what it was
            earlier = standing(self._versions()).unique("record", keep="last")
        seen = (
            earlier.group_by(self._content, seen_in="record", maintain_order=True)
            .agg(seen_at=pl.col("observed_at").min(), first_stored=pl.col("recorded_at").min())
            .sort(~pl.col("seen_in").is_in(self.records["record"].implode()), maintain_order=True)
            .with_columns(turn)
        )
        if seen.is_empty():
            return rows.with_columns(pl.lit(None, t).alias(n) for n, t in seen.schema.items())
        numbered = rows.with_columns(self._content).with_columns(turn)
        return numbered.join(seen, ["content", "turn"], "left", maintain_order="left")

    def _revised(self, rows: pl.DataFrame) -> Revision:
        retractions = self._versions().filter(_RETRACTION).unique("record", keep="last")
        deleted = retractions.filter(pl.col("source") != _USER, ~_among(self.records))
        near = self._versions().filter(in_reach(rows))
        return revise(self.reports(near), rows, deleted["record"])

    def _identify(self, rows: pl.DataFrame, outdated: pl.DataFrame | None = None) -> pl.DataFrame:
        """Give each row its record: the one it was seen in, the one it matches, or a new one."""
        first_free = self._first_free()
        if "seen_in" not in rows:
            rows = rows.with_columns(seen_in=pl.lit(None, pl.Int64))
        if self.kind is RESULTS:
            places = self.records.select(seen_in="record").with_row_index("row")
            given = rows.select("seen_in").with_row_index("row_new").join(places, "seen_in")
            rows, doubles = identify(
                rows, self.records, first_free=first_free, given=given.select(PAIRS.names())
            )
            if outdated is not None:  # what the file itself has dropped is no rival
                dropped = pl.col("other").struct["record"].is_in(outdated["record"].implode())
                doubles = doubles.filter(~dropped, pl.col("seen_at").is_null())
            refuse_doubles(doubles)
        else:
            key = [*self.kind.key, "turn"]
            turn = pl.int_range(pl.len()).over(self.kind.key).alias("turn")
            holders = self.records.sort("record").select(*self.kind.key, "record", turn)
            rows = rows.with_columns(turn).join(
                holders, key, "left", nulls_equal=True, maintain_order="left"
            )
            rows = rows.with_columns(_RECORD.fill_null(first_free + pl.int_range(pl.len())))
        return rows.with_columns(record=pl.coalesce("seen_in", "record"))

    def _rejoin(self, rows: pl.DataFrame) -> None:
        """Join a typed score to a match stored apart from it, if a file shows them to be one."""
        lone = self.records.filter(BY_HAND, HAS_RESULT, ~_among(rows))
        if lone.is_empty():
            return
        reports = self.reports(lone)
        lone = lone.filter(~_among(reports.filter(~BY_HAND | (pl.col("action") == "correct"))))
        listed = rows.filter(HAS_RESULT, _among(self.records.filter(~BY_HAND)))
        found, doubles = identify(listed.drop("record"), lone, first_free=self._first_free())
        refuse_doubles(doubles)
        joined = found.with_columns(target=listed["record"]).filter(_among(lone))
        self.retract(joined)
        moved = reports.join(joined.select("record", "target"), "record", maintain_order="left")
        self._restate(moved.with_columns(record="target"))

    def _unless_retracted(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Keep a file's new odds or figures from undoing a retraction or a move."""
        retractions = self.stored.filter(_RETRACTION, source=_USER)
        if retractions.is_empty():
            return rows
        origin = pl.when("typed").then("source").otherwise(pl.lit("")).alias("origin")
        gone = self.stored.filter(_among(retractions)).select(*_OUTCOME, origin)
        revived = (
            rows.with_row_index("row")
            .filter(pl.col("seen_at").is_null())
            .with_columns(origin)
            .join(gone, [*_OUTCOME, "origin"], "semi")
            .join(self.records, _OUTCOME[:3], "anti")
        )
        self._overruled += revived.height
        return rows.filter(~pl.int_range(pl.len()).is_in(revived["row"].implode()))

    def _count_overruled(self, repeated: pl.DataFrame) -> None:
        """Count the rows stored before whose record was retracted, or now says something else."""
        if repeated.is_empty():
            return
        self._overruled += repeated.filter(~_among(self.records)).height
        fields = self.kind.content
        if self.kind is RESULTS:
            fields = list(_OUTCOME[1:])
            repeated = repeated.drop_nulls("home_score")
            repeated = repeated.join(self.records, ["record", "home_team"], "semi")
        live = repeated.filter(_among(self.records))
        self._overruled += live.join(
            self.records, ["record", *fields], "anti", nulls_equal=True
        ).height

    def _reach_back(self, start: int, repeated: pl.DataFrame, clock: ObservationClock) -> None:
        """Put the rows just added on an earlier clock, and repeat those that it makes older.

        A row is backfilled to the day on which its match was played, whatever date it gave. What
        a new copy of a file withdraws is withdrawn no earlier than it was known.
        """
        fresh = self._pending.slice(start).with_columns(seen_at=pl.lit(None, INSTANT))
        days = self.records.select("record", day="date")
        heard = self.stored.group_by("record").agg(heard=pl.col("observed_at").max())
        listed = self._versions().group_by("record").agg(listed=pl.col("date").max())
        day = pl.when(_among(self.records)).then("day").otherwise("listed")
        not_before = pl.when(pl.col("action") != "add").then("heard")
        timed = (
            pl.concat([repeated.filter(_among(self.records)), fresh], how="diagonal")
            .join(days, "record", "left", maintain_order="left")
            .join(heard, "record", "left", maintain_order="left")
            .join(listed, "record", "left", maintain_order="left")
            .with_columns(observed_at=pl.max_horizontal(clock.observed(day, self._now), not_before))
            .filter((pl.col("observed_at") < pl.col("seen_at")).fill_null(True))
            .with_columns(clock=pl.lit(clock.name))
        )
        self._pending = self._pending.head(start)
        self._stage(timed)
