"""Scores of sports other than football: their grids, their sampler and their fit."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import skellam

import formbook as fb
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import OVERTIME, Rates, outcome_chances
from formbook.goals.sport_scores import SportScores
from formbook.goals.sports import match_sport
from formbook.streams import Stream

HOCKEY, BASKETBALL = (SportScores(**match_sport(n).scores) for n in ("ice-hockey", "basketball"))
RUGBY = SportScores(typical=24, spread=5, correlation=-0.1)


def rates(scores):
    return Rates.certain(np.log([[1.08 * scores.typical, 0.97 * scores.typical]]))


def test_overtime_shares_out_the_draws_of_poisson_goals():
    scores = SportScores(typical=3, settled=1)
    margin = skellam(*np.exp(rates(scores).mean[0]))
    home = margin.sf(0) + margin.pmf(0) / 2
    assert_allclose(scores.outcomes(rates(scores))[0], [home, 0, 1 - home], atol=1e-8)


def test_points_have_the_spread_and_correlation_that_they_state():
    scores = SportScores(typical=100, spread=1.2, correlation=0.4)
    grid = scores.grids(rates(scores))[0]
    points = np.indices(grid.shape).reshape(2, -1)
    covariance = np.cov(points, aweights=grid.ravel(), ddof=0)
    assert_allclose(points @ grid.ravel(), [108, 97], rtol=1e-3)
    assert_allclose(np.diag(covariance), [1.2 * 108, 1.2 * 97], rtol=0.01)
    assert covariance[0, 1] / np.sqrt(np.diag(covariance).prod()) == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("scores", [HOCKEY, BASKETBALL, RUGBY], ids=["hockey", "nba", "rugby"])
def test_the_sampler_the_grid_and_the_outcomes_agree(scores):
    own = rates(scores)
    columns = np.tile(np.exp(own.mean).astype(np.float32)[..., None], (50, 1, 1))
    marked = draw_scores(scores, columns, 4096, Stream("test"), mark=True).swapaxes(0, 1)
    (home, away), grid = marked.reshape(2, -1) % OVERTIME, scores.grids(own)
    assert_allclose(scores.outcomes(own), outcome_chances(grid), atol=2e-3)
    for ours, cells in ((home - away, np.subtract), (home + away, np.add)):
        values = cells.outer(*[np.arange(grid.shape[1])] * 2)
        for line in np.quantile(ours, [0.1, 0.4, 0.5, 0.6, 0.9]):
            assert np.mean(ours > line) == pytest.approx(grid[0][values > line].sum(), abs=0.005)
    level = scores.settled * scores.in_regulation(own)[0, 1]
    assert np.mean(marked[0] >= OVERTIME) == pytest.approx(level, abs=0.004)
    assert (home == away).any() != scores.has_overtime


def played_out(play, seasons=3, teams=12):
    """A league whose games are made by `play`, with each game's true chance of a home win."""
    rng, rows = np.random.default_rng(3), []
    strength = rng.normal(size=teams)
    pairs = [(h, a) for h in range(teams) for a in range(teams) if h != a]
    for year in range(seasons):
        for k, (h, a) in enumerate(rng.permutation(pairs)):
            home, away = play(rng, strength[h] - strength[a] + 0.5, 400)
            day = date(2020 + year, 9, 1) + timedelta(2 * k)
            rows.append(
                (
                    day,
                    f"Side {chr(65 + h) * 3}",
                    f"Side {chr(65 + a) * 3}",
                    home[0],
                    away[0],
                    np.mean(home[1:] > away[1:]),
                )
            )
    names = ["date", "home_team", "away_team", "home_score", "away_score", "truth"]
    return pl.DataFrame(rows, names, orient="row")


def handball(rng, lead, n):
    attacks = rng.poisson(10, n) + 42
    return [rng.binomial(attacks, 0.54 + sign * 0.03 * lead) for sign in (1, -1)]


def rugby(rng, lead, n):
    tries = [rng.poisson(2.8 * np.exp(sign * 0.15 * lead), n) for sign in (1, -1)]
    return [5 * t + 2 * rng.binomial(t, 0.7) + 3 * rng.poisson(1.8, n) for t in tries]


@pytest.mark.parametrize("play", [handball, rugby])
def test_a_sport_with_no_name_is_forecast_from_its_results_alone(play):
    games = played_out(play)
    tested = fb.backtest(games.drop("truth"), "2021-08-01")
    ours = tested.to_frame().join(games, ["date", "home_team", "away_team"])
    assert (ours["p_home"] - ours["truth"]).abs().mean() < 0.085
    assert np.polyfit(ours["p_home"], ours["truth"], 1)[0] == pytest.approx(1, abs=0.2)
    drawn = (games["home_score"] == games["away_score"]).mean()
    assert ours["p_draw"].mean() == pytest.approx(drawn, abs=0.025)


def test_a_few_weeks_of_even_teams_without_a_draw_show_neither_draws_nor_favourites():
    rng = np.random.default_rng(0)
    sides = np.concatenate([rng.permutation(30).reshape(-1, 2) for _ in range(8)])
    home, away = rng.negative_binomial(7, 7 / 29, (2, len(sides)))
    games = pl.DataFrame(
        {
            "date": [date(2025, 9, 1) + timedelta(7 * (k // 15)) for k in range(len(sides))],
            "home_team": [f"Side {k}" for k in sides[:, 0]],
            "away_team": [f"Side {k}" for k in sides[:, 1]],
            "home_score": home + 3 * (home == away),
            "away_score": away,
        }
    )
    priced = fb.fit(games).price(games.select("home_team", "away_team")).to_frame()
    assert priced["p_draw"].mean() < 0.008
    assert priced["p_home"].std() < 0.06


def test_the_fitted_distribution_sees_no_result_that_it_is_tested_on():
    games = played_out(handball, seasons=2).drop("truth")
    late = pl.col("date") > date(2022, 1, 1)
    changed = games.with_columns(home_score=pl.col("home_score") + 9 * late)
    first, second = (
        fb.backtest(g, "2021-08-01").to_frame().filter(~late) for g in (games, changed)
    )
    assert first.equals(second)
