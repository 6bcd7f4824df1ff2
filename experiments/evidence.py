"""Candidates that change what the default model learns from, or how it is tuned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import gammaincinv

from formbook.data.gather import gather
from formbook.data.matches import ODDS
from formbook.data.readers import read_sheet
from formbook.data.readers.dates import read_dates
from formbook.data.readers.forecasts import read_forecasts
from formbook.evaluation.alignment import align
from formbook.evaluation.tuning import tune
from formbook.goals import implied, odds
from formbook.goals.dynamic.options import EVIDENCE
from formbook.goals.registry import create
from formbook.goals.scores import Rates
from formbook.methods.additions.overlay import Overlay

DATA = Path(__file__).parent / "data"
NATIONS = DATA / "international"
TUNED_BEFORE = date(2010, 1, 1)


@dataclass(frozen=True, eq=False)
class Reading(Overlay):
    """The base learns from amended results. It forecasts each match before it reads that row."""

    name: str
    amend: Callable[[pl.DataFrame], pl.DataFrame]

    @property
    def configuration(self):
        return self.base.configuration | {"reading": {"amended_by": self.name}}

    def absorb(self, results):
        base, rates = self.base.absorb(self.amend(results))
        return replace(self, base=base), rates

    def rates(self, fixtures):
        return self.base.rates(fixtures)


def _laid_over(results, listed, columns):
    """Results with some columns from another list. The columns run from home to away."""
    found = align(results, listed)
    turned = zip(columns, columns[::-1], strict=True)
    found = found.select(
        "row", *(pl.when(~pl.col("turned")).then(a).otherwise(b) for a, b in turned)
    )
    return results.with_columns(
        results[name].clone().scatter(found["row"], found[name]) for name in columns
    )


def _nations(name, amend):
    model = create("dynamic", kind="nations")
    return Reading(replace(model, options=replace(model.options, evidence=EVIDENCE)), name, amend)


def nations_odds():
    listed = read_forecasts(NATIONS / "odds/average_odds_2014_2026.csv")
    return _nations("odds", lambda results: _laid_over(results, listed, ODDS))


def nations_xg():
    rows = pl.read_csv(NATIONS / "team_match_stats.csv", try_parse_dates=True).drop_nulls("xg")
    home = rows.select("date", home_team="team", away_team="opponent", home_xg="xg")
    away = rows.select("date", home_team="opponent", away_team="team", away_xg="xg")
    listed = home.join(away, ["date", "home_team", "away_team"])
    listed = listed.filter(pl.col("home_team") < pl.col("away_team")).sort("date", "home_team")
    return _nations("xg", lambda results: _laid_over(results, listed, ("home_xg", "away_xg")))


def extra_time():
    """A match with a goal after the 100th minute is 120 minutes long. Earlier may be stoppage."""
    goals = pl.read_csv(NATIONS / "goalscorers.csv", try_parse_dates=True, null_values="NA")
    listed = goals.filter(pl.col("minute") > 100).select("date", "home_team", "away_team")
    listed = listed.unique(maintain_order=True).with_columns(extra_time=True)
    return _nations("extra time", lambda results: _laid_over(results, listed, ("extra_time",)))


def no_extra_time():
    return _nations("90 minutes", lambda results: results.with_columns(extra_time=False))


def totals_odds():
    """The total that the match odds imply is replaced by that of the prices for 2.5 goals."""
    model = create("dynamic", kind="clubs")
    listed = pl.concat(map(_totals, sorted(DATA.glob("leagues/football-data/[01]*/*.csv"))))

    def amend(results):
        found = align(results, listed)
        rows, prices = found["row"].to_numpy(), odds.prices(results).copy()
        chances = odds.chances(prices[rows], model.options.margin)
        rates = np.exp(implied.log_rates(chances, model.scores.rho))
        # The expected margin is kept, since that is what match odds pin down.
        rates += (found["total"].to_numpy() - rates.sum(axis=1))[:, None] / 2
        sound = (rates > 0).all(axis=1)
        prices[rows[sound]] = 1 / model.scores.outcomes(Rates.certain(np.log(rates[sound])))
        return results.with_columns(pl.DataFrame(prices, list(ODDS), orient="row").fill_nan(None))

    return Reading(model, "totals", amend)


def _totals(file):
    """The Poisson mean at which three goals or more have the chance that the prices give."""
    sheet = read_sheet(file, lambda header: "HomeTeam" in header, "It needs HomeTeam.")
    titles = [title.lower() for title in sheet.header.titles]
    # Headers are looked up without punctuation, which makes these two the same.
    over, under = (
        sheet.cells.to_series(titles.index(title)).cast(pl.Float64, strict=False).to_numpy()
        if title in titles
        else np.full(sheet.cells.height, np.nan)
        for title in ("bbav>2.5", "bbav<2.5")
    )
    columns = {
        "date": read_dates(sheet, "Date", "day-first"),
        "home_team": sheet.text("HomeTeam"),
        "away_team": sheet.text("AwayTeam"),
        "total": gammaincinv(3, under / (over + under)),
    }
    return pl.DataFrame(columns).drop_nulls().drop_nans()


def _tuned(**loss):
    return tune(gather(NATIONS / "results.csv", pool=None), until=TUNED_BEFORE, **loss).model


def tuned_on_outcomes():
    return _tuned()


def tuned_on_marginal_likelihood():
    return _tuned(exact_weight=1)
