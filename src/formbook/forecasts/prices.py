"""Price a list of fixtures, by a pool's ratings or by the scoring rates that it gives."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import date

import polars as pl

from formbook.data.matches import HAS_RESULT, SCHEMA, place, teams_of
from formbook.data.readers import Source
from formbook.data.readers.matches.bets import BET_HEADERS, RATES
from formbook.data.readers.matches.fixture_lists import FixtureList, read_fixtures
from formbook.data.readers.matches.results import read_matches
from formbook.errors import FormbookError, some_of
from formbook.forecasts.arguments import Day, day, overridden
from formbook.forecasts.fixture_rates import FixtureRates, rate_coming
from formbook.forecasts.fixture_teams import pool_for, with_pool_names
from formbook.forecasts.given_rates import given_rates, provenance_of
from formbook.forecasts.past_fixtures import Refit, rate_past, split_past
from formbook.forecasts.price_table import PriceOptions, Prices, price_table
from formbook.goals.market_table import Part
from formbook.goals.scores import ScoreDistribution
from formbook.notes import Note, Remedy
from formbook.pools import staleness
from formbook.pools.club_leagues import less_certain
from formbook.pools.fitting import Fit, ModelChoice, fit
from formbook.pools.history import History, ReadOptions, Request, load
from formbook.pools.provenance import Provenance


@dataclass(frozen=True, kw_only=True)
class ListOptions(PriceOptions, ReadOptions):
    """How a fixture list is read and priced."""

    def read(self, fixtures: Source, *, alone: bool = True) -> FixtureList:
        return read_fixtures(fixtures, self.columns, self.dates, self.encoding, alone=alone)


@dataclass(frozen=True)
class PriceSpec(ListOptions):
    """The arguments of `formbook.price`, which describes them."""

    fixtures: Source
    results: Source | Sequence[Source] = ()
    _: KW_ONLY
    pool: str | None = None
    as_of: Day | None = None
    model: ModelChoice = "dynamic"


def price_list(spec: PriceSpec) -> Prices:
    request = spec.request(spec.results, day(spec.as_of, "--as-of"))
    listed = spec.read(spec.fixtures, alone=not request.has_files)
    if listed.has_rates:
        return price_by_rates(listed, spec, bool(spec.pool or request.has_files))
    _require_dates(listed, request.as_of)
    pool = spec.pool or (None if request.has_files else pool_for(listed.fixtures))
    tables, notes = _results(listed, request)
    first = listed.fixtures["date"].drop_nulls().sort().first() or date.max

    def fitted(as_of: date | None) -> tuple[History, Fit]:
        asked = replace(request, as_of=as_of)
        vars(asked)["tables"] = tables
        history = load(pool, asked)
        history.notes += notes
        history.subjects = {*map(history.names.canonical, teams_of(listed.fixtures))}
        return history, fit(history, spec.model, first)  # type: ignore[arg-type]

    return price_by_fit(listed, spec, *fitted(request.as_of), refit=fitted)


def price_by_fit(
    listed: FixtureList,
    options: ListOptions,
    history: History,
    fit: Fit,
    refit: Refit | None = None,
) -> Prices:
    _require_dates(listed, history.as_of)
    unmoved = pl.col("status") != "postponed"
    fixtures = listed.fixtures.with_row_index("fixture").with_columns(
        date=pl.when(unmoved).then("date")
    )
    fixtures, strangers = with_pool_names(
        fixtures, history, options.new_teams, options.skip_unknown
    )
    past, coming = split_past(fixtures, history, fit)
    rated, remarks = rate_past(past, history, fit, refit)
    looked_back = _rows(listed, *(each.fixtures for each in rated))
    lost = past.filter(~pl.col("fixture").is_in([n for e in rated for n in e.fixtures["fixture"]]))
    if lost.height:
        reason = f"{place(lost.sort('date').row(-1, named=True))}: {remarks.pop()}"
        if lost.height == fixtures.height:
            raise FormbookError(reason)
        remarks.append(f"Not priced, as past: {_rows(listed, lost)}. {reason}")
    if looked_back:
        remarks.insert(0, f"Priced as on their own mornings, from earlier results: {looked_back}.")
    if strangers:
        remarks.append(f"Not priced, as unknown: the rows of {some_of(strangers, 12)}.")
    if coming.height:
        rated += rate_coming(coming, history, fit)
    notes = [
        *history.notes,
        *(less_certain(history, fit, teams_of(coming)) if coming.height else ()),
        *(staleness.gaps(history, fit) if coming.height else ()),
        *fit.notes,
        *remarks,
        *_assumptions(listed, history, rated),
    ]
    made = Provenance.of(history, fit, overridden(fit.model.scores, **options.shape))
    return price_table(listed, rated, options, list(dict.fromkeys(notes)), made)


def price_by_rates(listed: FixtureList, options: ListOptions, has_ratings: bool) -> Prices:
    if has_ratings:
        raise FormbookError(
            f"{listed.name} has scoring rates of its own, so ratings have no part in its prices. "
            "Price it with no pool and no results, or take those two columns out."
        )
    fixtures = listed.fixtures.with_row_index("fixture").with_columns(host="home_team")
    part = Part(1.0, given_rates(fixtures[RATES].to_numpy()), ScoreDistribution())
    made = provenance_of(overridden(part.scores, **options.shape))
    return price_table(listed, [FixtureRates(fixtures, [part], None)], options, [], made)


def _results(listed: FixtureList, request: Request) -> tuple[list[pl.DataFrame], list[str]]:
    """The results that are given, or else the list's own, with a note of those."""
    if request.has_files:
        columns = {k: v for k, v in (request.columns or {}).items() if k not in BET_HEADERS}
        return read_matches(
            request.results,
            columns=columns,
            dates=request.dates,
            encoding=request.encoding,
            hypothetical=True,
            other_titles=listed.own.columns,
        ), []
    own = listed.fixtures.filter(HAS_RESULT, pl.col("date").is_not_null()).select(SCHEMA.names())
    if own.is_empty():
        return [], []
    own = own.unique(
        ["date", "home_team", "away_team", "home_score", "away_score"],
        keep="first",
        maintain_order=True,
    )
    return [own], [f"The scores in {listed.name} count as results, each for later days only."]


def _require_dates(listed: FixtureList, as_of: date | None) -> None:
    undated = listed.fixtures.filter(HAS_RESULT, pl.col("date").is_null())
    if undated.height and not as_of:
        row = undated.row(0, named=True)
        raise FormbookError(
            f"{place(row)}: {row['home_team']} v {row['away_team']} has a score but no date, so "
            "the ratings may already hold it. Add the dates, or give --as-of a day before them."
        )


def _rows(listed: FixtureList, *tables: pl.DataFrame) -> str:
    """How many of the list's rows are these fixtures, in words; empty if none is."""
    count = sum(listed.row.is_in(table["fixture"].implode()).sum() for table in tables)
    return f"{count:,} row{'s' * (count > 1)}" if count else ""


def _assumptions(listed: FixtureList, history: History, rated: Sequence[FixtureRates]) -> list[str]:
    """Notes on what the rows left open, and on news that they do not show."""
    notes, host = list[str](), pl.col("host")
    unsaid = [each.fixtures.filter(pl.col("neutral").is_null()) for each in rated]
    mend = Remedy("A column named neutral, of TRUE and FALSE, changes that.")
    if rows := _rows(listed, *(t.filter(host.ne_missing(pl.col("home_team"))) for t in unsaid)):
        text = f"The first team is not at home in {rows}, as the match's known ground has it."
        notes.append(Note(text, mend))
    if history.kind == "nations" and (
        rows := _rows(listed, *(t.filter(host == pl.col("home_team")) for t in unsaid))
    ):
        notes.append(Note(f"Assumed: the first team is at home in {rows}.", mend))
    if shifted := sum(each.shifted for each in rated):
        notes.append(f"Matchday news moves {shifted:,} of the fixtures, as `match` shows.")
    return notes
