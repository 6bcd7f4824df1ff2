"""What every match model promises."""

import subprocess
import sys
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from goals.leagues import OPENING_DAY, league, table, tangle
from numpy.testing import assert_allclose, assert_array_equal
from polars.testing import assert_frame_equal

from formbook.goals.registry import MODELS, create

LATER = OPENING_DAY + timedelta(days=1500)
seeds = pytest.mark.parametrize("seed", range(4))


@pytest.fixture(params=MODELS)
def model(request):
    return create(request.param, kind="nations")


def assert_same(first, second):
    assert_allclose(first.mean, second.mean, atol=1e-10)
    assert_allclose(first.covariance, second.covariance, atol=1e-10)


@seeds
def test_pieces_with_saved_states_between_equal_one_pass(model, seed):
    matches = tangle(seed)
    whole, expected = model.absorb(matches)
    for day in matches.with_row_index().partition_by("date"):
        learned, forecast = model.absorb(day.drop("index"))
        assert_same(forecast, expected.take(day["index"].to_numpy()))
        model = create(model.name, kind="nations").restore(learned.state())
    assert_frame_equal(model.ratings(LATER), whole.ratings(LATER), abs_tol=1e-10)


@seeds
def test_rates_are_the_forecasts_that_absorbing_reports(model, seed):
    for day in tangle(seed).partition_by("date"):
        one = day.head(1)
        assert_same(model.rates(one), model.absorb(one)[1])
        model, _ = model.absorb(day)


@seeds
def test_the_order_of_rows_and_of_neutral_sides_does_not_matter(model, seed):
    matches, rng = tangle(seed).with_row_index(), np.random.default_rng(seed)
    turn = matches["neutral"].fill_null(False) & pl.Series(rng.random(matches.height) < 0.5)
    turned = matches.with_columns(
        pl.when(turn).then(f"{other}_{name}").otherwise(f"{side}_{name}").alias(f"{side}_{name}")
        for name in ("team", "score")
        for side, other in (("home", "away"), ("away", "home"))
    )
    shuffled = turned[rng.permutation(matches.height)].sort("date", maintain_order=True)
    forecast = model.absorb(shuffled)[1].take(np.argsort(shuffled["index"].to_numpy()))
    forecast.mean[turn.to_numpy()] = forecast.mean[turn.to_numpy(), ::-1]
    assert_same(forecast, model.absorb(matches)[1])


@seeds
def test_a_result_changes_no_forecast_until_the_next_date(model, seed):
    matches = tangle(seed)
    day = matches["date"][50]
    on_the_day = pl.col("date") == day
    changed = matches.with_columns(
        home_score=pl.col("home_score") + 4 * on_the_day,
        extra_time=pl.when(on_the_day).then(True).otherwise("extra_time"),
    )
    before, after = model.absorb(matches)[1], model.absorb(changed)[1]
    so_far = (matches["date"] <= day).to_numpy()
    assert_same(before.take(so_far), after.take(so_far))
    assert np.abs(before.mean - after.mean)[~so_far].max() > 0.01


def test_absorbing_leaves_the_model_as_it_was(model):
    first, second = league().head(45), league().tail(45)
    model, _ = model.absorb(first)
    saved = {key: array.copy() for key, array in model.state().items()}
    model.absorb(second)
    for key, array in model.state().items():
        assert_array_equal(array, saved[key])


def test_a_state_survives_single_precision_and_a_file_without_pickles(model, tmp_path):
    learned, _ = model.absorb(tangle(0))
    narrow = {k: a.astype("f4") if a.dtype.kind == "f" else a for k, a in learned.state().items()}
    np.savez(tmp_path / "state.npz", **narrow)
    with np.load(tmp_path / "state.npz") as saved:
        restored = model.restore(saved)
    assert_frame_equal(restored.ratings(LATER), learned.ratings(LATER), abs_tol=1e-5)


def test_a_model_that_knows_nothing_still_answers(model):
    model, forecast = model.absorb(league().clear())
    model = model.restore(model.state())
    assert forecast.mean.shape == (0, 2)
    assert model.ratings(LATER).is_empty()
    home, _, away = model.scores.outcomes(model.rates(table((0, "A", "B"))))[0]
    assert 0.5 > home - away > 0.05


def test_unknown_venue_and_tournament_mean_an_ordinary_home_match(model):
    plain = league()
    labelled = plain.with_columns(neutral=False, tournament=pl.lit("Premier League"))
    assert_same(model.absorb(plain)[1], model.absorb(labelled)[1])


def test_ratings_recover_the_true_order(model):
    ratings = model.absorb(league(teams=4, rounds=150, days=2))[0].ratings(LATER)
    assert ratings["team"].to_list() == ["Team 03", "Team 02", "Team 01", "Team 00"]
    assert ratings["matches"].to_list() == [150] * 4
    assert ratings["last_played"].to_list() == [OPENING_DAY + timedelta(days=298)] * 4


def test_forecasting_from_a_state_imports_neither_numba_nor_scipy(model, tmp_path):
    np.savez(tmp_path / "state.npz", **model.absorb(league())[0].state())
    league().write_parquet(tmp_path / "fixtures.parquet")
    script = f"""
import datetime, sys, numpy, polars
from formbook.goals.registry import create
fixtures, day = polars.read_parquet("fixtures.parquet"), datetime.date(2024, 1, 1)
model = create("{model.name}", fixtures).restore(numpy.load("state.npz"))
model.rates(fixtures), model.errors(["Team 00"], day), model.ratings(day)
assert not {{"numba", "scipy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
