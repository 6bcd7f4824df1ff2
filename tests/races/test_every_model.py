"""What must hold of every race model."""

from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from races import seasons

from formbook.data.sports import Sport
from formbook.evaluation.race_backtest import walks
from formbook.races.registry import create
from formbook.registry import RACE_MODELS
from formbook.streams import Stream

PLACES = np.array([1, 3, 5, 10, 30])
pytestmark = pytest.mark.parametrize("name", RACE_MODELS)


@cache
def history():
    return seasons.linked(seasons.results(out=0))


@cache
def fitted(name, races=40):
    model = create(name, Sport())
    if races:
        model.absorb(history().filter(pl.col("race_id") < races))
    return model


def chances(model, athletes, **columns):
    rows = seasons.start_list(history(), [seasons.name(i) for i in athletes], **columns)
    return model.chances(rows.with_columns(finishers_only=True), Stream("test"), 4000)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 45), st.sampled_from([0, 1, 40]), st.booleans())
def test_sums_order_and_caps_hold_in_any_field(name, seed, size, races, sure):
    random = np.random.default_rng(seed)
    p_start = np.ones(size) if sure else random.choice([0, 0.3, 0.8, 1], size)
    found = chances(fitted(name, races), random.permutation(45)[:size], p_start=pl.Series(p_start))
    assert (np.diff(np.column_stack([np.zeros(size), found, p_start])) >= 0).all()
    starters = (random.random((50_000, size)) < p_start).sum(axis=1)
    sums = np.minimum(starters[:, None], PLACES).mean(axis=0)
    assert found.sum(axis=0) == pytest.approx(
        sums, rel=1e-3 if sure else 0.04, abs=0.04 * (not sure)
    )


def test_a_newcomer_has_a_chance_below_the_favourite(name):
    favourite, *_, newcomer = chances(fitted(name), [*range(36), 99])
    assert 0 < newcomer[-1] < favourite[-1]
    assert favourite[0] > max(0.1, 5 * newcomer[0])


def test_a_discipline_without_results_borrows_from_the_others(name):
    found = chances(fitted(name), range(36), discipline=pl.lit("Steep"))
    assert found[:6, 1].sum() > 3 * found[-18:, 1].sum()


def test_a_resumed_model_forecasts_as_the_original(name):
    resumed = create(name, Sport())
    resumed.resume(fitted(name).state())
    assert chances(resumed, range(40)) == pytest.approx(chances(fitted(name), range(40)))


def test_no_forecast_changes_with_its_own_result_or_later_ones(name):
    start = seasons.START + timedelta(4 * 34)
    day, place = start + timedelta(8), pl.col("place")
    upset = history().with_columns(
        place=pl.when(pl.col("date") < day).then(place).otherwise(37 - place)
    )
    both = [
        walks(rows, {name: create(name, Sport())}, start, sims=500).run("Backtesting").chances[name]
        for rows in (history(), upset.filter(pl.col("race_id") < 39))
    ]
    assert (both[0][:108] == both[1][:108]).all()
    assert (both[0][108:180] != both[1][108:180]).any()


def test_a_model_forecasts_much_the_same_once_it_is_fit_to_ship(name):
    shipped = create(name, Sport())
    shipped.resume(fitted(name).state())
    shipped.forget(seasons.START)
    assert chances(shipped, range(36)) == pytest.approx(chances(fitted(name), range(36)), abs=0.01)
