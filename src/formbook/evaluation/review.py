"""Which matches a backtest scores, and the tables that it adds to its summary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cached_property
from os import PathLike

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.competition import Competition
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.names import Names
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.forecasts import read_forecasts
from formbook.errors import FormbookError, some_of
from formbook.evaluation import breakdowns, conventions, rivals, tails
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.breakdowns import Folds, breakdown
from formbook.evaluation.stages import with_stages
from formbook.evaluation.tuning_years import tuned_until
from formbook.forecasts.arguments import several, within
from formbook.goals.kinds import kind_of

WORLD_CUPS = "world-cups"


@dataclass(frozen=True, kw_only=True)
class Review:
    """The options of `formbook.backtest` that leave its default output alone when unset."""

    folds: int | None = None
    fold_days: int = 90
    holdouts: str | PathLike[str] | Sequence[str | PathLike[str]] = ()
    frozen: bool = False
    convention: str = conventions.RECORDED
    calibration: bool = False
    tails: bool = False
    rivals: Source | Sequence[Source] = ()

    def __post_init__(self) -> None:
        conventions.check(self.convention)
        within(1 if self.folds is None else self.folds, 1, 200, "--folds")
        within(self.fold_days, 1, 3653, "--fold-days")

    @property
    def asked(self) -> bool:
        options = (field for field in fields(Review) if field.name not in ("rivals", "holdouts"))
        changed = any(getattr(self, field.name) != field.default for field in options)
        return bool(changed or several(self.rivals) or self.holdouts)

    @cached_property
    def cups(self) -> list[Competition]:
        world_cups = [e.name for e in catalog.entries()[::-1] if e.name.startswith("world-cup")]
        given = [self.holdouts] if isinstance(self.holdouts, str | PathLike) else self.holdouts
        names = [n for name in given for n in (world_cups if name == WORLD_CUPS else [name])]
        found = [catalog.find(name) for name in names]
        for name, cup in zip(names, found, strict=True):
            if not isinstance(cup, Competition):
                raise FormbookError(f"--holdout {name} is a league. Give its dates with --from.")
        return [cup for cup in found if isinstance(cup, Competition)]


class ScoringWindow:
    """A review's window, once the results are known."""

    def __init__(
        self,
        review: Review,
        matches: pl.DataFrame,
        first: date | None,
        last: date | None,
        dates: DateOrder | None = None,
        encoding: str | None = None,
    ) -> None:
        self.review, self.notes = review, list[str]()
        self.rivals = [read_forecasts(source, dates, encoding) for source in several(review.rivals)]
        end = last or matches.filter(HAS_RESULT)["date"].max() or date.today()
        assert isinstance(end, date)
        if review.folds and review.folds * review.fold_days > end.toordinal():
            raise FormbookError("The folds reach back too far. Give fewer, or shorter ones.")
        self.folds = Folds(end, review.folds, review.fold_days) if review.folds else None
        openings = [self.folds.start] if self.folds else [cup.start for cup in review.cups]
        if not (start := first or min(openings, default=None)):
            raise FormbookError("Give the first day to test, as in --from 2018-01-01.")
        self.start, cups = start, review.cups
        if not cups and review.convention != conventions.RECORDED:
            cups = [catalog.shipped(e.name) for e in catalog.entries() if e.end >= start]
        self.matches = with_stages(matches, cups) if cups or review.asked else matches
        if review.cups:
            self._report_absent(end)

    @property
    def only(self) -> pl.Expr | None:
        return pl.col("competition").is_not_null() if self.review.cups else None

    @property
    def cutoff(self) -> pl.Expr | None:
        """For a frozen backtest, the day from which each match's model learns nothing."""
        if not self.review.frozen:
            return None
        if self.review.cups:
            return pl.col("opened")
        return self.folds.opening.fill_null(self.start) if self.folds else pl.lit(self.start)

    def finish(self, walked: Backtest, models: Sequence[object], margin: str) -> Backtest:
        """The walk under the chosen convention, with the tables that were asked for."""
        review = self.review
        tested = conventions.scored_by(review.convention, walked)
        tables = {} if review.cups else breakdowns.by_competition(tested)
        notes = [*self.notes, *tested.notes]
        if self.folds:
            tables["folds"] = breakdown(tested, self.folds.number)
            full = tested.matches.select(self.folds.number).to_series()
            if empty := sorted({*range(1, self.folds.count + 1)} - {*full}):
                notes.append(f"Skipped for having no matches: fold {', '.join(map(str, empty))}.")
        if review.cups:
            seen = pl.col("from") <= tuned_until(models, kind_of(self.matches))
            table = breakdown(tested, pl.col("competition"))
            tables["holdouts"] = table.with_columns(in_tuning_years=seen)
        if review.calibration:
            tables["calibration"] = breakdowns.calibration(tested)
        if review.tails:
            tables["tails"] = tails.tails(walked)
        if self.rivals:
            tables["rivals"] = table = rivals.against(
                tested, self.rivals, review.convention, margin
            )
            notes += self._unmatched(table)
        return replace(tested, tables=tables, notes=notes)

    def _unmatched(self, table: pl.DataFrame) -> Iterator[str]:
        named = {name for file in self.rivals for name in file["forecaster"]}
        if absent := sorted(named - {*table["rival"]}):
            yield f"No forecast of any tested match by: {some_of(absent)}."
        names = Names(teams_of(self.matches), None)
        listed = set[str]().union(*map(teams_of, self.rivals))
        if strangers := sorted(team for team in listed if not names.find(team)):
            yield f"Rivals name teams that are not in the results: {some_of(strangers)}."

    def _report_absent(self, end: date) -> None:
        present = {*self.matches.filter(pl.col("date").is_between(self.start, end))["competition"]}
        absent = [cup.name for cup in self.review.cups if cup.spec.title not in present]
        if len(absent) == len(self.review.cups):
            raise FormbookError(
                f"The results up to {end} hold no match of {' or '.join(absent)}. "
                "Give a file that has them, or widen --from and --to."
            )
        if absent:
            self.notes.append(f"Skipped for having no matches: {', '.join(absent)}.")
