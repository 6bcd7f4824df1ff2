import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from formbook.goals.markets import Markets
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.streams import Stream


def certain(home, away):
    return Rates.certain(np.log([[home, away]]))


def test_the_published_worked_example():
    rates = Rates(
        np.log([[1.25, 1.25]]) + np.array([0.25, 0]), np.array([[[0.04, 0.01], [0.01, 0.0225]]])
    )
    scores = ScoreDistribution(rho=-0.08)
    assert scores.outcomes(Rates.certain(rates.mean))[0] == pytest.approx(
        [0.4474, 0.2641, 0.2885], abs=5e-5
    )
    assert scores.outcomes(rates)[0] == pytest.approx([0.4496, 0.2609, 0.2895], abs=5e-5)
    assert rates.expected_goals()[0] == pytest.approx([1.637, 1.264], abs=5e-4)


def test_the_correction_is_dixon_and_coles_tau():
    grid = ScoreDistribution(rho=-0.13).grids(certain(1.6, 0.9))[0]
    plain = np.outer(*(stats.poisson.pmf(np.arange(len(grid)), rate) for rate in (1.6, 0.9)))
    plain[:2, :2] *= [[1 + 1.6 * 0.9 * 0.13, 1 - 1.6 * 0.13], [1 - 0.9 * 0.13, 1.13]]
    assert grid == pytest.approx(plain, abs=1e-9)


@pytest.mark.parametrize("scores", [ScoreDistribution(dispersion=5), ScoreDistribution(noise=5)])
def test_dispersion_or_gamma_noise_gives_the_negative_binomial(scores):
    goals = scores.grids(certain(2.2, 0.7))[0].sum(axis=1)
    assert goals == pytest.approx(stats.nbinom.pmf(np.arange(len(goals)), 5, 5 / 7.2), abs=1e-7)


@given(st.floats(0.01, 35), st.floats(0.01, 35), st.floats(-1, 1), st.sampled_from([None, 8]))
def test_no_cell_is_negative_and_the_means_are_kept(home, away, rho, dispersion):
    grid = ScoreDistribution(dispersion, rho=rho).grids(certain(home, away))[0]
    assert grid.min() >= 0
    assert grid.sum(axis=1) @ np.arange(len(grid)) == pytest.approx(home, rel=1e-5)


@pytest.mark.parametrize("rates", [(1.6, 0.9), (0.05, 7.0), (30.0, 12.0)])
@pytest.mark.parametrize(
    "settings",
    [{}, {"rho": -0.3}, {"rho": 0.9}, {"dispersion": 3, "rho": -0.13}, {"dispersion": 900}],
)
def test_the_sampler_draws_from_the_grid(rates, settings):
    check_sampler(ScoreDistribution(**settings), rates)


def test_the_sampler_adds_gamma_noise():
    check_sampler(ScoreDistribution(dispersion=5, noise=12, rho=-0.13), (1.6, 0.9))


def check_sampler(scores, rates):
    table = np.broadcast_to(np.float32(rates)[:, None], (100, 2, 128)).copy()
    home, away = draw_scores(scores, table, 4096, Stream("test")).swapaxes(0, 1).reshape(2, -1)
    expected = scores.grids(certain(*rates))[0] * len(home)
    seen = np.zeros((256, 256))
    np.add.at(seen, (home, away), 1)
    common = np.nonzero(expected > 10)
    misfit = ((seen[common] - expected[common]) ** 2 / expected[common]).sum()
    assert stats.chi2.sf(misfit, len(common[0])) > 1e-4
    assert not seen[np.nonzero(expected == 0)].any()


def test_markets_match_closed_forms():
    markets = Markets(certain(1.7, 1.1), ScoreDistribution(), 1 / 3)
    margin, extra = stats.skellam(1.7, 1.1), stats.skellam(1.7 / 3, 1.1 / 3)
    assert markets.p_home == pytest.approx(margin.sf(0))
    assert markets.over(2.5) == pytest.approx(stats.poisson.sf(2, 2.8))
    assert markets.under(3) == pytest.approx(stats.poisson.cdf(2, 2.8))
    assert markets.both_to_score == pytest.approx((1 - np.exp(-1.7)) * (1 - np.exp(-1.1)))
    by_one = margin.pmf(1) / 2
    assert markets.handicap(-0.75) == pytest.approx((margin.sf(1) + by_one, by_one, margin.cdf(0)))
    assert markets.handicap(0).fair_odds == pytest.approx(1 + margin.cdf(-1) / margin.sf(0))
    through = margin.sf(0) + margin.pmf(0) * (extra.sf(0) + extra.pmf(0) / 2)
    assert markets.through == pytest.approx(through)
    assert markets.likeliest_scores(1)[0][:2] == (1, 1)
