"""The prices of a fixture list, beside its own rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from formbook.data.matches import ODDS
from formbook.data.readers.matches.bets import TOTAL_ODDS
from formbook.data.readers.matches.fixture_lists import FixtureList, unused_title
from formbook.errors import some_of
from formbook.forecasts.arguments import overridden
from formbook.forecasts.fixture_rates import FixtureRates
from formbook.goals import odds
from formbook.goals.market_table import OUTCOMES, Lines, market_table
from formbook.goals.markets import TipRule
from formbook.pools.provenance import Provenance
from formbook.results import Result, plain

_MARKETS = {
    ODDS: [f"market_p_{outcome}" for outcome in OUTCOMES],
    TOTAL_ODDS: ["market_p_over_2_5"],
}


@dataclass(frozen=True, kw_only=True)
class PriceOptions:
    """What is priced, and how. `formbook.price` describes the options."""

    tip: str | Sequence[float] | None = None
    margin: str | None = None
    dispersion: float | None = None
    noise: float | None = None
    rho: float | None = None
    skip_unknown: bool = False

    @property
    def shape(self) -> dict[str, float | None]:
        return {"dispersion": self.dispersion, "noise": self.noise, "rho": self.rho}


@dataclass(frozen=True, repr=False)
class Prices(Result):
    """The forecasts of a list of fixtures. All are for 90 minutes, and fair odds are decimal.

    Attributes:
        prices: The list's rows in order, with its own columns first. One whose name Formbook also
            uses gets `given_` in front. Then come `p_home`, `p_draw`, `p_away`,
            `expected_goals_home`, `expected_goals_away`, `p_over_0_5` to `p_over_4_5`,
            `p_both_score`, the most even Asian line `fair_handicap`, and fair odds such as
            `fair_odds_home`. `home_advantage`, `priced_as` and `results_before` say what was
            assumed. A list with odds also gets `market_p_home` and so on, without the margin. One
            with a `handicap` gets `p_handicap_home`, `p_handicap_push` and `p_handicap_away`, and
            one with a `total_line` gets `p_total_over`, `p_total_push` and `p_total_under`; on a
            quarter line, these are shares of the stake. Tips are `tip_home`, `tip_away` and
            `tip_points`.
        fixtures: For each of those rows, the `date`, `home_team` and `away_team` as they were read.

    Example:
        >>> import polars as pl
        >>> rows = pl.DataFrame({"home_rate": [1.4], "away_rate": [1.4]})
        >>> fb.price(rows).prices["fair_handicap"][0]
        0.0
    """

    prices: pl.DataFrame
    fixtures: pl.DataFrame
    notes: list[str]
    provenance: Provenance

    def to_frame(self) -> pl.DataFrame:
        return self.prices

    def to_dict(self) -> dict[str, Any]:
        parts = plain({"prices": self.prices, "notes": self.notes, "provenance": self.provenance})
        return dict(json.loads(json.dumps(parts, default=str)))  # a frame may hold any type


def price_table(
    listed: FixtureList,
    rated: Sequence[FixtureRates],
    options: PriceOptions,
    notes: list[str],
    provenance: Provenance,
) -> Prices:
    """A row that is not among the `rated` keeps its place, with no prices."""
    rule = None if options.tip is None else TipRule.of(options.tip)
    priced = pl.concat(_markets(each, options, rule) for each in rated)
    numbers = listed.fixtures.select(fixture=pl.int_range(pl.len(), dtype=pl.UInt32))
    priced = numbers.join(priced, "fixture", "left", maintain_order="left").drop("fixture")
    if listed.has_rates:
        priced = priced.drop("home_advantage", "priced_as", "results_before")
    ours = priced[listed.row]
    prices = listed.odds
    if "home_odds" in prices and any(part.scores.has_overtime for e in rated for part in e.parts):
        prices = prices.with_columns(draw_odds=pl.coalesce("^draw_odds$", odds.NEVER))
    if market := _market_chances(prices, options.margin or odds.DEFAULT_MARGIN):
        ours = ours[:, :3].hstack(market).hstack(ours[:, 3:])
    notes = [*notes, *_unpriced(listed, market)]
    taken = dict.fromkeys([*listed.own.columns, *ours.columns])
    renamed = {
        name: unused_title(f"given_{name}", taken) for name in ours.columns if name in listed.own
    }
    if renamed:
        notes = [*notes, f'Your own {some_of([*renamed], 3)}: kept, with "given_" in front.']
    fixtures = listed.fixtures["date", "home_team", "away_team"][listed.row]
    return Prices(listed.own.rename(renamed).hstack(ours), fixtures, notes, provenance)


def _markets(rated: FixtureRates, options: PriceOptions, rule: TipRule | None) -> pl.DataFrame:
    fixtures = rated.fixtures
    parts = [part._replace(scores=overridden(part.scores, **options.shape)) for part in rated.parts]
    lines = (fixtures[n].to_numpy() if n in fixtures else None for n in ("handicap", "total_line"))
    host = pl.col("host")
    basis = fixtures.select(
        "fixture",
        home_advantage=pl.when(host.is_null())
        .then(pl.lit("none"))
        .when(host == pl.col("home_team"))
        .then(pl.lit("home"))
        .otherwise(pl.lit("away")),
        priced_as="tournament",
        results_before=pl.lit(rated.before, pl.Date),
    )
    return market_table(parts, Lines(*lines), rule).hstack(basis)


def _unpriced(listed: FixtureList, market: list[pl.Series]) -> list[str]:
    """Why some rows with odds on the result have no chances from them."""
    if "home_odds" not in listed.odds:
        return []
    if not market or market[0].name != _MARKETS[ODDS][0]:
        return ["The odds give no market chances, as the draw has no price."]
    if count := (listed.odds["home_odds"].is_not_null() & market[0].is_null()).sum():
        return [
            f"Rows whose odds give no market chances: {count:,}. A price is missing, or the "
            "three are far from adding up to 100%."
        ]
    return []


def _market_chances(prices: pl.DataFrame, margin: str) -> list[pl.Series]:
    """The chances that the list's odds imply, once their margin is removed."""
    odds.require_margin(margin)
    columns = []
    for titles, names in _MARKETS.items():
        if all(title in prices for title in titles):
            chances = odds.chances(np.asarray(prices[titles].to_numpy()), margin)
            columns += [pl.Series(n, chances[:, k], nan_to_null=True) for k, n in enumerate(names)]
    return columns
