from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from goals.leagues import OPENING_DAY, league

from formbook.errors import FormbookError
from formbook.evaluation.descent import descend
from formbook.evaluation.tuning import tune
from formbook.goals.registry import create


@pytest.mark.parametrize("ceiling", [9.0, 0.5])
def test_descent_finds_the_posterior_mode_of_a_normal_mean(ceiling):
    sample = np.random.default_rng(0).normal([1, -2], 1, (100, 2))
    low, high = np.full(2, -9.0), np.full(2, ceiling)

    def losses(x):
        return np.square(sample - x).sum(axis=1) / 2

    found = descend(losses, np.ones(100), np.zeros(2), low, high)
    assert found == pytest.approx(np.minimum(sample.sum(axis=0) / 101, ceiling), abs=0.03)


def test_tuning_recovers_the_scoring_level_of_an_amateur_league():
    tuned = tune(league(rounds=60, level=1.0, spread=0.1), "elo")
    assert tuned.model.parameters.level == pytest.approx(1.0, abs=0.1)
    assert tuned.model.scores.dispersion is None


def test_overdispersed_goals_get_a_dispersion():
    matches = league(rounds=200)
    home, away = np.random.default_rng(0).negative_binomial(3, 0.6, (2, matches.height))
    wild = matches.with_columns(home_score=home, away_score=away)
    assert tune(wild, "elo").model.scores.dispersion == 5


def test_a_small_file_stays_near_the_defaults_and_round_trips(tmp_path):
    tuned, shipped = tune(league(rounds=6)), create("dynamic", kind="clubs")
    assert tuned.model.parameters != shipped.parameters
    assert tuned.model.parameters == pytest.approx(shipped.parameters, rel=0.6, abs=0.05)
    assert tuned.model.scores.shootout_slope == shipped.scores.shootout_slope
    (tmp_path / "tuned.toml").write_text(tuned.to_toml())
    assert create(tmp_path / "tuned.toml").configuration == tuned.model.configuration


def test_nothing_from_until_on_is_seen():
    matches, until = league(), OPENING_DAY + timedelta(days=70)
    changed = matches.with_columns(pl.col("home_score") + 5 * (pl.col("date") >= until))
    assert (
        tune(changed, "elo", until=until).to_toml() == tune(matches, "elo", until=until).to_toml()
    )
    assert tune(changed, "elo").to_toml() != tune(matches, "elo").to_toml()


@pytest.mark.parametrize(("winner", "sign"), [(pl.max_horizontal, 1), (pl.min_horizontal, -1)])
def test_the_shootout_slope_follows_who_wins_them(winner, sign):
    drawn = pl.col("home_score") == pl.col("away_score")
    decided = pl.when(drawn).then(winner("home_team", "away_team"))
    tuned = tune(league(rounds=120).with_columns(shootout_winner=decided), "elo")
    assert sign * tuned.model.scores.shootout_slope > 0.8


def test_too_few_matches_are_refused():
    with pytest.raises(FormbookError, match=r"at least 20 .* found 5"):
        tune(league(), until=OPENING_DAY + timedelta(days=1))
    with pytest.raises(FormbookError, match="found 0"):
        tune(league(), until=OPENING_DAY)
