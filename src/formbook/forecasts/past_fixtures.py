"""Fixtures that known results have overtaken. Each is forecast as on its own morning."""

from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.data.matches import HAS_RESULT
from formbook.errors import FormbookError
from formbook.forecasts.fixture_rates import FixtureRates, rate_coming
from formbook.goals.market_table import Part
from formbook.pools.fitting import Fit
from formbook.pools.history import History

Refit = Callable[[date], tuple[History, Fit]]
"""The history and the fit as of a day."""

_ROUND, _TIME_ZONES = timedelta(3), timedelta(1)  # by which two sources may date one match apart
_DATE = pl.col("date")


def split_past(
    fixtures: pl.DataFrame, history: History, fit: Fit
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The past fixtures, and the coming ones."""
    if fit.results_to is None:
        return fixtures.clear(), fixtures
    if (fixtures["date"] <= fit.results_to + _ROUND).any():
        fixtures = _on_their_own_days(fixtures, history)
    past = (fit.results_to >= _DATE).fill_null(False)
    return fixtures.filter(past), fixtures.filter(~past)


def rate_past(
    fixtures: pl.DataFrame, history: History, fit: Fit, refit: Refit | None
) -> tuple[list[FixtureRates], list[str]]:
    """The forecasts that can be had, and notes on them and on the rest.

    A fit keeps its pre-match forecasts of the results that it learned. Any other fixture needs a
    fit as of its day, which has such forecasts in its turn.
    """
    rated, notes = list[FixtureRates](), list[str]()
    while fixtures.height:
        found, fixtures = _recorded(fixtures, history, fit)
        rated += found
        if fixtures.is_empty():
            break
        day = fixtures["date"].sort()[-1]
        if not refit:
            why = (
                f"this fit has seen results up to {fit.results_to}, so it cannot look back to "
                f"{day}. Use fb.price, or fit with as_of=, or leave the date out."
            )
            return rated, [why]
        try:
            history, fit = refit(day)
        except FormbookError as refusal:
            return rated, [*notes, str(refusal).replace(f"--as-of {day}", f"its date, {day},")]
        notes = notes or list(fit.notes)
        rated += rate_coming(fixtures.filter(day == _DATE), history, fit)
        fixtures = fixtures.filter(day > _DATE)
    return rated, notes


def _results(history: History) -> pl.DataFrame:
    results = history.matches.with_row_index("result").filter(HAS_RESULT, _DATE.is_not_null())
    return results.select(
        "result", "date", "home_team", "away_team", "home_score", "away_score", "neutral"
    ).with_columns(tournament=history.rated["tournament"].gather(results["result"]))


def _on_their_own_days(fixtures: pl.DataFrame, history: History) -> pl.DataFrame:
    """A row dated just after its own result takes that result's date, so as not to see it."""
    home, away = pl.col("home_team"), pl.col("away_team")
    keys = {"one": pl.min_horizontal(home, away), "other": pl.max_horizontal(home, away)}
    in_order = pl.when(home < away).then(pl.format("{}-{}", "home_score", "away_score"))
    score = in_order.otherwise(pl.format("{}-{}", "away_score", "home_score"))
    results = _results(history).select("date", played=_DATE, known=score, **keys).sort("date")
    dated = fixtures.drop_nulls("date").select("fixture", "date", score=score, **keys).sort("date")
    near = dated.join_asof(
        results, on="date", by=list(keys), tolerance=_ROUND, check_sortedness=False
    )
    unscored = pl.col("score").is_null() & (_DATE - pl.col("played") <= _TIME_ZONES)
    own = near.filter((pl.col("score") == pl.col("known")) | unscored & (history.today >= _DATE))
    fixtures = fixtures.join(own["fixture", "played"], "fixture", "left", maintain_order="left")
    return fixtures.with_columns(date=pl.coalesce("played", "date")).drop("played")


def _recorded(
    fixtures: pl.DataFrame, history: History, fit: Fit
) -> tuple[list[FixtureRates], pl.DataFrame]:
    """The fit's own pre-match forecasts, and the fixtures that have none."""
    keys = ["date", "home_team", "away_team"]
    results = _results(history).unique(keys, keep="first").drop("home_score", "away_score")
    known = pl.Series(~np.isnan(fit.forecasts.mean[:, 0]))
    found = fixtures.join(results.filter(known[results["result"]]), keys, suffix="_then")
    neutral = pl.col("neutral_then").fill_null(False)
    found = found.filter((pl.col("neutral") == neutral).fill_null(True))
    if found.is_empty() or fit.members:  # an ensemble keeps only a summary of its members
        return [], fixtures
    part = Part(1.0, fit.forecasts.take(found["result"].to_numpy()), fit.model.scores)
    found = found.with_columns(
        tournament="tournament_then", host=pl.when(~neutral).then("home_team")
    )
    return [FixtureRates(found, [part], found["date"])], fixtures.join(found, "fixture", "anti")
