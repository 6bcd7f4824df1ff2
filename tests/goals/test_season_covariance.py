"""The summer's covariance algebra, against the formulas written out with whole matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from formbook.goals.dynamic.season_covariance import carry, observe, turnover, widen

CLUBS, KEPT, ADDED = np.array([0, 2, 3]), np.array([0.9, 0.5, 0.7]), np.array([0.1, 0.3, 0.2])
MODES = ("reset", "budgeted", "full", "diagonal")


def covariance(seed):
    factor = np.random.default_rng(seed).normal(size=(5, 5))
    return factor @ factor.T


def textbook(mode, c):
    f, r = np.ones(5), np.zeros(5)
    f[CLUBS], r[CLUBS] = KEPT, ADDED
    full = np.diag(f) @ c @ np.diag(f) + np.diag(r)
    if mode == "budgeted":
        scale = np.where(r > 0, np.sqrt(ADDED.mean() / np.diag(full)[CLUBS].mean()), 1)
        return full * np.outer(scale, scale)
    if mode != "full":
        full[CLUBS] = full[:, CLUBS] = 0
        full[CLUBS, CLUBS] = ADDED + (KEPT**2 * np.diag(c)[CLUBS] if mode == "diagonal" else 0)
    return full


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(3))
def test_each_mode_follows_its_formula(mode, seed):
    c = covariance(seed)
    carry(mode, c, CLUBS, np.zeros((3, 5)), KEPT, ADDED)
    assert_allclose(c, textbook(mode, covariance(seed)), atol=1e-12)


@pytest.mark.parametrize("mode", MODES)
def test_doubt_that_a_whole_division_shares_passes_through_untouched(mode):
    plain, shared = covariance(0), covariance(0) + 7
    for c in (plain, shared):
        carry(mode, c, CLUBS, np.full((3, 5), 0.2), KEPT, ADDED)
    assert_allclose(shared - plain, 7)
    assert np.linalg.eigvalsh(plain).min() > 0


@pytest.mark.parametrize(("retained", "factor"), [(1, 1), (0.6, 1.8), (0, 3)])
def test_turnover_multiplies_one_variance_and_no_covariance(retained, factor):
    c, expected = covariance(0), covariance(0)
    widen(c, 1, np.zeros(5), turnover(retained))
    expected[1, 1] *= factor
    assert_allclose(c, expected)


def test_a_reading_gives_the_posterior_of_the_information_form():
    c, mean, centre = covariance(1), np.arange(5.0), np.array([0, 0, 0, 0.5, 0.5])
    x = np.eye(5)[0] - centre
    posterior = np.linalg.inv(np.linalg.inv(c) + np.outer(x, x) / 0.4)
    expected = posterior @ (np.linalg.solve(c, mean) + x * -0.3 / 0.4)
    observe(mean, c, 0, centre, -0.3, 0.4)
    assert_allclose(mean, expected)
    assert_allclose(c, posterior)
