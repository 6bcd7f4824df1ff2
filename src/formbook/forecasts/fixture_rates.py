"""The scoring rates of a list of coming fixtures, each as `match` forecasts it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.competitions.schedule import Setting
from formbook.data.matches import Row, conform
from formbook.data.store.feeds import stored_feeds
from formbook.data.tiers import is_cup
from formbook.forecasts.adjuster import Adjuster
from formbook.forecasts.fixture_leagues import with_leagues
from formbook.forecasts.match_venue import venue_of
from formbook.forecasts.matchday import MatchdayNews
from formbook.forecasts.single_match import under_way
from formbook.goals.dynamic import Dynamic
from formbook.goals.fixtures import Importance, encode, importance
from formbook.goals.market_table import Part
from formbook.goals.model import Model
from formbook.goals.scores import Rates
from formbook.pools.fitting import Fit
from formbook.pools.history import History, Request
from formbook.pools.policies import NAMES, choose

_SAME_FIXTURE = timedelta(3)  # a list may date a round by its weekend
_HOME, _LABEL = pl.col("home_team"), pl.col("tournament")


class FixtureRates(NamedTuple):
    """Some of the fixtures, with their forecasts."""

    fixtures: pl.DataFrame  # each with its `host`, and the `tournament` that it was taken to be of
    parts: Sequence[Part]
    before: pl.Series | date | None  # the day from which no result counted
    shifted: int = 0  # how many of them matchday news has moved


def rate_coming(fixtures: pl.DataFrame, history: History, fit: Fit) -> Iterator[FixtureRates]:
    """Forecast fixtures that have the pool's names, and that no known result follows."""
    on = max(history.today, fit.results_to or date.min)
    fixtures = with_leagues(fixtures, history, fit).with_columns(
        host=pl.when(~pl.col("neutral").fill_null(False)).then(_HOME)
    )
    for progress in under_way(history):
        if matches := _scheduled(fixtures, history, progress):
            listed = pl.col("fixture").is_in(list(matches))
            yield _adjusted(fixtures.filter(listed), [*matches.values()], history, fit, progress)
            fixtures = fixtures.filter(~listed)
    fixtures = fixtures.with_columns(
        pl.col("date").fill_null(on), country=pl.coalesce("host", "country"), season=None
    )
    if fixtures.height and history.pool and any(stored_feeds(history.pool, history.as_of)):
        yield _adjusted(fixtures, [*map(_match, fixtures.iter_rows(named=True))], history, fit)
        return
    if fixtures.height:
        table, calls = conform(fixtures), _calls(fixtures, fit)
        parts = [Part(w, _rates(e.model, table, calls), e.model.scores) for w, e in fit.components]
        yield FixtureRates(fixtures, parts, history.as_of)


def _calls(fixtures: pl.DataFrame, fit: Fit) -> list[pl.Series]:
    """The rows that may be forecast together, so that none changes another's forecast.

    A model reads its fixtures as a schedule. A league match tells it where a club plays, which
    bears on a later journey abroad; and the clubs that open a season under one label are taken
    for one division, which is right only if they were one before.
    """
    if "of_one_league" not in fixtures:
        return [pl.int_range(fixtures.height, eager=True)]
    cups = [label for label in fixtures["tournament"].unique() if is_cup(label)]
    call = (
        pl.when(_LABEL.is_in(cups))
        .then(-1)
        .when(~_opens_season(fixtures, fit))
        .then(-2)
        .when("of_one_league")
        .then(-3)
        .otherwise("row")
    )
    rows = fixtures.with_columns(row=pl.int_range(pl.len()))
    return [*rows.group_by(call.alias("call")).agg("row")["row"]]


def _opens_season(fixtures: pl.DataFrame, fit: Fit) -> pl.Series:
    """Whether each fixture, on its own, would be the first of a season for either side."""
    opens = np.zeros(fixtures.height, bool)
    for _, part in fit.components:
        model = part.model
        while base := getattr(model, "base", None):
            model = base
        if isinstance(model, Dynamic):
            coming, index = encode(conform(fixtures), model.index)
            divisions = model.divisions.widened(index)
            for side in (coming.home, coming.away):
                opens |= divisions.is_due(side, coming.day)
    return pl.Series(opens)


def _rates(model: Model, fixtures: pl.DataFrame, calls: Sequence[pl.Series]) -> Rates:
    flat = np.empty((fixtures.height, 5))
    for rows in calls:
        flat[rows.to_numpy()] = model.rates(fixtures[rows]).flat()
    return Rates.from_flat(flat)


def _scheduled(fixtures: pl.DataFrame, history: History, progress: Progress) -> dict[int, Match]:
    """The fixtures that are among a competition's coming matches, by their numbers."""
    pairs = [(match.home, match.away) for match in progress.matches if match.open]
    either_way = pl.DataFrame(
        [*pairs, *(pair[::-1] for pair in pairs)],
        dict.fromkeys(("home_team", "away_team"), pl.String),
        orient="row",
    )
    found = {}
    rows = fixtures.join(either_way, either_way.columns, "semi", maintain_order="left")
    for row in rows.iter_rows(named=True):
        sides = row["home_team"], row["away_team"]
        match = venue_of(*sides, row["neutral"], [progress], False, history.pool).match
        known = row["date"] and match.day and not match.estimated
        if known and abs(row["date"] - match.day) > _SAME_FIXTURE:
            continue
        if importance(row["tournament"] or "") != Importance.FRIENDLY:
            found[row["fixture"]] = match
    return found


def _match(row: Row) -> Match:
    setting = Setting(row["date"], country=row["country"], first_at_home=bool(row["host"]))
    return Match(row["home_team"], row["away_team"], setting, label=row["tournament"])


def _adjusted(
    fixtures: pl.DataFrame,
    matches: Sequence[Match],
    history: History,
    fit: Fit,
    progress: Progress | None = None,
) -> FixtureRates:
    """Forecasts by way of the adjustments, which know grounds and the stored matchday news."""
    policies = choose(None, history.pool, history.names, None, NAMES)
    competition = progress.competition if progress else None
    MatchdayNews(history, Request(as_of=history.as_of), fit, policies, competition)
    adjuster = Adjuster(history, policies, max(history.today, fit.results_to or date.min), progress)
    stacks = [(weight, each, adjuster.stack(each, matches)) for weight, each in fit.components]
    parts = [Part(weight, stack.rates, each.model.scores) for weight, each, stack in stacks]
    first = stacks[0][2]
    fixtures = fixtures.with_columns(first.fixtures["host", "tournament"])
    return FixtureRates(fixtures, parts, history.as_of, int(first.change.any(axis=1).sum()))
