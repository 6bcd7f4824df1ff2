"""The refitted models: their schedule, and each fit against independent truth."""

import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from goals.leagues import OPENING_DAY, league, table, tangle
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import poisson

from formbook import FormbookError
from formbook.data.gather import gather
from formbook.evaluation.backtest import walk_forward
from formbook.evaluation.conformance import examine
from formbook.goals.refitted import Rates, Refitted
from formbook.goals.registry import configure
from formbook.methods.assembly import assemble
from formbook.methods.refitted.likelihood import log_likelihoods, maximise
from formbook.methods.refitted.regression import Prior, TrainingSet
from formbook.registry import MATCH_NAMES

TRUE_STRENGTH = np.linspace(-1.7, 1.7, 10) * 0.25  # of `league`


def model(name, **parameters):
    blank = assemble(name, kind="clubs")
    return replace(blank, parameters=blank.parameters._replace(**parameters))


def strengths(estimate):
    order = np.argsort(estimate.teams)
    return estimate.mean[order] - estimate.mean[order].mean()


@pytest.mark.parametrize("name", MATCH_NAMES)
def test_every_model_keeps_the_protocol_and_passes_the_leakage_canary(name):
    matches = league(rounds=70, days=3) if name == "boosted" else tangle(1)
    asked = pl.col("date") >= matches["date"].unique().sort()[-3]
    findings = examine(
        assemble(name, kind="nations"), matches.filter(~asked), matches.filter(asked)
    )
    assert [finding for finding in findings if finding.fault] == []
    assert "leakage" in dict(findings)


@pytest.mark.parametrize("name", ["dixon-coles", "hierarchical", "bayes", "boosted"])
def test_a_model_that_knows_nothing_favours_the_home_side(name):
    blank = configure(assemble(name).configuration)
    home, _, away = blank.scores.outcomes(blank.rates(table((0, "A", "B"))))[0]
    assert 0.5 > home - away > 0.05
    assert blank.ratings(OPENING_DAY).is_empty()


def test_only_the_refits_that_a_backtest_needs_are_made_and_from_earlier_days():
    seen = []

    class Spy(Refitted):
        refit_days = 14

        def fit(self, results):
            seen.append(results["date"][-1])
            return seen[-1]

        def forecast(self, fit, fixtures):
            assert 0 < (fixtures["date"].max() - fit).days <= 14
            assert fixtures["home_score"].is_null().all()
            return Rates.certain(np.zeros((fixtures.height, 2)))

    matches = league(rounds=100)
    walk_forward(matches, [Spy()], matches["date"][-1] - timedelta(50))
    assert len(seen) in (4, 5)
    assert seen == sorted(set(seen))


def test_the_mode_is_that_of_a_plainly_written_likelihood():
    matches = league(teams=4, rounds=30)
    home, away = (matches[f"{s}_team"].str.tail(1).cast(int).to_numpy() for s in ("home", "away"))
    x, y = matches.select("home_score", "away_score").to_numpy().T
    weight = np.exp(-0.01 * (matches["date"][-1] - matches["date"]).dt.total_days().to_numpy())

    def loss(v):
        lam, mu, rho = np.exp(v[home] - v[4 + away] + v[8]), np.exp(v[away] - v[4 + home]), v[9]
        cells = [(x == i) & (y == j) for i in (0, 1) for j in (0, 1)]
        tau = np.select(cells, [1 - lam * mu * rho, 1 + lam * rho, 1 + mu * rho, 1 - rho], 1)
        return -weight @ np.log(np.maximum(tau, 1e-9) * poisson.pmf(x, lam) * poisson.pmf(y, mu))

    plain = minimize(loss, np.zeros(10))
    sample = TrainingSet.of(matches, 0.01, 10, 1)
    mode = maximise(sample, Prior(np.zeros(10), np.full(10, 1000.0)), None)
    assert mode.rho == pytest.approx(plain.x[9], abs=1e-3)
    rates = sample.design.log_rates(mode.coefficients)
    assert_allclose(rates[:, 1], plain.x[away] - plain.x[4 + home], atol=1e-3)


def test_a_friendly_at_half_weight_counts_as_half_a_match():
    matches = league(teams=4, rounds=30, seed=1).with_columns(tournament=pl.lit("Cup"))
    friendlies = league(teams=4, rounds=30, seed=2).with_columns(tournament=pl.lit("Friendly"))

    def fitted(weight, *tables):
        blank = model("dixon-coles", friendly_weight=weight)
        return strengths(blank.learn(pl.concat(tables).sort("date")).fitted)

    whole = fitted(1, matches, friendlies)
    assert_allclose(fitted(0.5, matches, friendlies, friendlies), whole, atol=1e-4)
    assert abs(fitted(0.5, matches, friendlies) - whole).max() > 0.005


def test_the_likelihood_of_a_league_season_is_penaltyblogs(shared):
    season = gather(shared / "data/leagues/football-data/2324/E0.csv", pool=None)
    sample = TrainingSet.of(season, 0, 2, 1)
    mode = maximise(sample, Prior(np.zeros(42), np.full(42, 1000.0)), None)
    ours = log_likelihoods(sample.goals, sample.design.log_rates(mode.coefficients), mode.rho)
    factorials = (poisson.logpmf(sample.goals, 1) + 1).sum()
    assert ours.sum() + factorials == pytest.approx(-1135.2519, abs=2e-3)  # penaltyblog 1.13.1


@pytest.mark.parametrize("spread", [0.08, 0.4])
def test_hierarchical_learns_how_far_teams_differ(spread):
    fit = model("hierarchical", decay=0, strength_sd=0.2).fit(league(40, 150, spread=spread))
    assert fit.debut_sd[0] == pytest.approx(spread, rel=0.35)


def test_simulated_errors_have_the_covariance_of_the_forecast():
    fitted = model("hierarchical").learn(league(rounds=6))
    attack_a, attack_b, defence_a, defence_b = fitted.errors(["Team 03", "New"], OPENING_DAY)
    factor = np.array([attack_a - defence_b, attack_b - defence_a])
    covariance = fitted.rates(table((99, "Team 03", "New"))).covariance[0]
    assert_allclose(factor @ factor.T, covariance)
    assert covariance[0, 0] > 0.01


def test_bayes_recovers_known_parameters():
    fit = model("bayes", decay=0, anchor=0, strength_sd=1).fit(league(rounds=200))
    assert_allclose(strengths(fit), TRUE_STRENGTH, atol=0.1)
    assert fit.mean[-1] == pytest.approx(0.3, abs=0.08)
    # 200 matches of about 2.9 goals each pin a strength to 1 / sqrt(580).
    assert_allclose(np.sqrt(np.diagonal(fit.covariance)[:10]), 580**-0.5, rtol=0.3)


def test_bayes_follows_its_anchor_and_favours_hosts():
    matches = league(rounds=40)
    loose, anchored = (model("bayes", anchor=k, strength_sd=0.01).learn(matches) for k in (0, 0.6))
    assert np.ptp(strengths(loose.fitted)) < 0.05 < 0.3 < np.ptp(strengths(anchored.fitted))
    labels = pl.Series(["FIFA World Cup", "FIFA World Cup qualification"])
    finals, qualifier = anchored.rates(table(*[(999, "A", "B")] * 2, tournament=labels)).mean
    assert np.diff(finals) == pytest.approx(1.4 * np.diff(qualifier))


def test_bayes_refuses_a_fit_that_has_not_converged():
    with pytest.raises(FormbookError, match="did not converge in 20 steps"):
        model("bayes", steps=20, anchor=0, decay=0).fit(league(rounds=200, spread=0.6))


def test_boosted_finds_an_effect_that_only_its_cities_reveal(tmp_path):
    (tmp_path / "cities.csv").write_text("city,lat,lon,altitude\nPeak,0,0,3600\nPort,0,0,5\n")
    (tmp_path / "m.toml").write_text('extends = "boosted"\n[inputs]\ncities = "cities.csv"')
    matches = league(rounds=400)
    high = pl.Series(np.random.default_rng(0).random(matches.height) < 0.5)
    matches = matches.with_columns(
        city=high.replace_strict({True: "Peak", False: "Port"}),
        home_score=(pl.col("home_score") + 2 * high.cast(int)).cast(pl.Int16),
    )
    fixtures = table(*[(2800, "Team 04", "Team 05")] * 2, city=pl.Series(["Peak", "Port"]))
    informed, blind = (
        assemble(choice, kind="clubs").learn(matches).rates(fixtures).expected_goals()
        for choice in (tmp_path / "m.toml", "boosted")
    )
    assert_allclose(informed[0] - informed[1], [2, 0], atol=0.4)
    assert_allclose(blind[0], blind[1])


@pytest.mark.parametrize(("key", "figure"), [("rankings", "points"), ("squad_values", "value_m")])
def test_boosted_reads_its_inputs_only_from_before_each_match(tmp_path, key, figure):
    def forecast(last_day):
        days = [date(2020, 7, 1)] * 2 + [last_day]
        ranking = {"team": ["Team 00", "Team 09", "Team 00"], "date": days, figure: [9, 700, 999]}
        pl.DataFrame(ranking).write_csv(tmp_path / "teams.csv")
        (tmp_path / "m.toml").write_text(f'extends = "boosted"\n[inputs]\n{key} = "teams.csv"')
        return assemble(tmp_path / "m.toml").learn(league(rounds=3))._features

    third_round = OPENING_DAY + timedelta(14)
    assert_allclose(forecast(third_round), forecast(date(2025, 1, 1)))
    assert not np.allclose(
        forecast(third_round - timedelta(1)), forecast(third_round), equal_nan=True
    )


@pytest.mark.parametrize(("name", "library"), [("bayes", "numpyro"), ("boosted", "xgboost")])
def test_a_missing_extra_gives_only_the_install_command(name, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    alone = rf'^The model {name} needs {library}. Install it with: .*pip install .*"{library}\S+"$'
    with pytest.raises(FormbookError, match=alone):
        assemble(name)


def test_the_default_model_imports_no_extra():
    script = """
import sys, formbook
formbook.match("Japan", "Iran")
assert not {"jax", "numpyro", "xgboost"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
