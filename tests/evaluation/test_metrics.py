import numpy as np
import pytest
import scoringrules
from goals.leagues import table
from numpy.testing import assert_allclose
from scipy import stats

from formbook.evaluation import metrics

RNG = np.random.default_rng(0)
CHANCES, OUTCOMES = RNG.dirichlet(np.ones(3), 200), RNG.integers(3, size=200)


def test_scores_agree_with_scoringrules():
    theirs = scoringrules.rps_score(OUTCOMES + 1, CHANCES, backend="numpy")
    assert_allclose(2 * metrics.rps(CHANCES, OUTCOMES), theirs)
    each = scoringrules.brier_score(np.eye(3)[OUTCOMES], CHANCES, backend="numpy")
    assert_allclose(metrics.brier(CHANCES, OUTCOMES), each.sum(axis=1))


def test_scores_worked_out_on_paper():
    outcomes = metrics.outcomes_of(table(*[(0, "A", "B", goals, 1) for goals in (3, 1, 0)]))
    chances = np.tile([0.5, 0.3, 0.2], (3, 1))
    assert_allclose(metrics.rps(chances, outcomes), [0.145, 0.145, 0.445])
    assert_allclose(metrics.log_loss(chances, outcomes), [0.693147, 1.203973, 1.609438], 1e-6)
    assert_allclose(metrics.modal_hits(chances, outcomes), [1, 0, 0])


def test_joint_favourites_share_a_hit_and_a_zero_chance_is_finite():
    chances, outcomes = np.tile([0.5, 0, 0.5], (3, 1)), np.arange(3)
    assert_allclose(metrics.modal_hits(chances, outcomes), [0.5, 0, 0.5])
    assert np.isfinite(metrics.log_loss(chances, outcomes)).all()


def test_the_interval_is_that_of_the_paired_t_test():
    first, second = CHANCES[:12, :2].T
    mean, *interval = metrics.paired_difference(first, second)
    assert interval == pytest.approx(stats.ttest_rel(first, second).confidence_interval())
    assert mean == pytest.approx(first.mean() - second.mean())
    assert metrics.paired_difference(first[:1], second[:1])[1:] == (None, None)
