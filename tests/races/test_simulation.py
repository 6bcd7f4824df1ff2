import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formbook.races.model import THRESHOLDS, Outlook, Shape
from formbook.races.simulation import finishing_orders, simulate
from formbook.streams import Stream

PLACES = np.array(list(THRESHOLDS.values()))


def outlook(mean, spread=1.0, finish=1.0, shape=(0, 0)):
    ones = np.ones(len(mean))
    return Outlook(np.asarray(mean, float), spread * ones, finish * ones, 0 * ones, Shape(*shape))


def test_chances_agree_with_drawing_and_sorting():
    field = outlook(np.linspace(1.5, -1.5, 45), np.linspace(0.8, 1.4, 45), 0.8, (0.2, 0.03))
    random = np.random.default_rng(0)
    days = field.mean + field.spread * field.shape.of(random.normal(size=(60_000, 45)))
    ranked = random.random(days.shape) < 0.8
    places = np.where(ranked, -days, np.inf).argsort(axis=1).argsort(axis=1) + 1
    expected = (ranked[..., None] & (places[..., None] <= PLACES)).mean(axis=0)
    assert simulate(field, np.ones(45), Stream("a"), 60_000) == pytest.approx(expected, abs=0.012)


@given(st.integers(1, 150), st.integers(1, 70), st.integers(0, 99))
def test_any_field_is_sorted(size, depth, seed):
    mean = np.random.default_rng(seed).permutation(size) / 10
    order = finishing_orders(outlook(mean, 0.0), Stream("a"), 131, depth)
    assert (order == np.argsort(-mean)[:depth, None]).all()


@given(st.lists(st.floats(0, 1), min_size=2, max_size=50))
def test_chances_rise_with_the_threshold_up_to_the_start_chance(starts):
    starts = np.array(starts)
    chances = simulate(outlook(np.linspace(2, -2, len(starts))), starts, Stream("a"), 500)
    assert (np.diff(np.column_stack([chances, starts])) >= 0).all()
    assert (chances.sum(axis=0) <= PLACES + 1e-9).all()


@given(st.integers(2, 60))
def test_chances_sum_to_the_places_that_can_be_filled(size):
    chances = simulate(outlook(np.linspace(2, -2, size)), np.ones(size), Stream("a"), 300)
    assert chances.sum(axis=0) == pytest.approx(np.minimum(PLACES, size))
