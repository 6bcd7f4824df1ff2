from itertools import combinations

import numpy as np
import pytest
from methods import mgcv
from scipy.interpolate import CubicSpline

from formbook.methods.gam import reml
from formbook.methods.gam.form import OWN, POINTS
from formbook.methods.gam.selection import best_subset, chosen_fit
from formbook.methods.gam.splines import basis, roughness


def test_the_basis_and_penalty_are_those_of_a_natural_spline():
    knots, values = np.array([0, 0.3, 1, 1.2, 3]), np.array([1, -2, 0.5, 1, 4])
    spline, x = CubicSpline(knots, values, bc_type="natural"), np.linspace(0, 3, 30001)
    assert basis(x, knots) @ values == pytest.approx(spline(x))
    beyond = [values[0] - 2 * spline(0, 1), values[-1] + spline(3, 1)]
    assert basis(np.array([-2.0, 4]), knots) @ values == pytest.approx(beyond)
    bending = np.mean(spline(x, 2) ** 2) * 3
    assert values @ roughness(knots) @ values == pytest.approx(bending, rel=1e-3)


def test_fits_agree_with_mgcv_inside_the_data_and_beyond(tmp_path):
    mgcv.require()
    kinds = [(300, 2, 3, True), (1200, 4, 8, True), (600, 3, 5, False)]
    problems = [(*mgcv.problem(n, m, seed=n, binomial=b), knots) for n, m, knots, b in kinds]
    for inputs, outcome, _ in problems:
        inputs["x0"][:2], outcome[:2] = (-0.1, 1.1), np.nan
    theirs = mgcv.fits(tmp_path, problems)
    for (inputs, y, knots), (*_, binomial), their in zip(problems, kinds, theirs, strict=True):
        ours = reml.fit({n: x[2:] for n, x in inputs.items()}, y[2:], knots, binomial=binomial)
        assert ours.linear(inputs) == pytest.approx(their[3], abs=5e-3)
        assert (ours.explained, ours.scale) == pytest.approx(their[1:3], abs=1e-4)


def test_separated_outcomes_fail_and_the_fallback_takes_over():
    inputs, outcome = mgcv.problem(400, 2, seed=1)
    inputs = {POINTS: inputs["x0"], OWN: inputs["x1"], "leak": outcome + inputs["x0"] / 10}
    with pytest.raises(reml.FitFailure):
        reml.fit({"leak": inputs["leak"]}, outcome, 5)
    assert list(chosen_fit(inputs, outcome, 5, positive=True).curves) == [POINTS, OWN]
    assert chosen_fit(inputs, 0 * outcome, 5, positive=True) is None


@pytest.mark.parametrize("seed", range(8))
def test_the_subset_has_the_lowest_bic_of_all_regressions(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(5, 120)) + random.normal(size=120)
    y = random.normal(scale=0.3, size=5) @ x + random.normal(size=120)

    def bic(subset):
        design = np.column_stack([np.ones(120), *x[list(subset)]])
        return 120 * np.log(np.linalg.lstsq(design, y)[1][0]) + len(subset) * np.log(120)

    subsets = [subset for size in range(1, 6) for subset in combinations(range(5), size)]
    assert best_subset(dict(enumerate(x)), y) == list(min(subsets, key=bic))


def test_the_sign_rule_repeats_until_no_slope_is_negative():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 2000))
    # "masked" helps only beside "bad", and turns negative once that is dropped.
    inputs = {"good": a, "bad": b, "masked": b + c / 2}
    y = a - 2 * b + inputs["masked"] + noise / 10
    assert best_subset(inputs, y) == ["good", "bad", "masked"]
    assert best_subset(inputs, y, positive=True) == ["good"]
