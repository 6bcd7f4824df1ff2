"""Every sort of model, through the public functions."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from goals.leagues import league
from numpy.testing import assert_allclose

import formbook as fb
from formbook.goals.elo import Elo
from formbook.goals.registry import create
from formbook.goals.scores import Rates

RESULTS = league(teams=6, rounds=10).select("date", "^(home|away)_(team|score)$")
MIXTURE = 'model = "ensemble"\nmembers = ["dynamic", "elo"]\nweights = [3, 1]'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RESULTS.head(24).write_csv("league.csv")
    Path("mixture.toml").write_text(MIXTURE)
    manual = (Path(__file__).parents[2] / "docs/models.md").read_text(encoding="utf-8")
    Path("averages.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])


@pytest.mark.parametrize(
    "model", ["dixon-coles", "hierarchical", "ensemble", "bayes", "boosted", "averages.py:Averages"]
)
def test_every_model_forecasts_a_match_a_league_a_cup_and_a_backtest(model):
    match = fb.match("Team 05", "Team 00", "league.csv", model=model)
    assert match.p_home > match.p_away
    teams = fb.forecast("league.csv", model=model, sims=500).teams["team"].to_list()
    assert teams.index("Team 05") < teams.index("Team 00")
    groups = f"[groups]\nA = {sorted({*RESULTS['home_team']})}"
    Path("cup.toml").write_text(f'title = "Cup"\nstart = 2021-06-01\n{groups}')
    cup = fb.forecast("cup.toml", "league.csv", model=model, sims=500)
    assert cup.team("Team 05")["p_champion"] > cup.team("Team 00")["p_champion"]
    test = fb.backtest(RESULTS, "2020-09-26", models=model)
    assert_allclose(test.to_frame().select("^p_.*$").to_numpy().sum(axis=1), np.ones(6))


def test_a_model_without_shipped_ratings_says_what_it_needs():
    with pytest.raises(fb.FormbookError, match=r"dixon-coles has no shipped.*formbook update"):
        fb.match("Japan", "Iran", model="dixon-coles")


def test_an_ensemble_is_the_weighted_mean_of_its_members():
    def figures(model):
        match = fb.match("Japan", "Iran", model=model)
        backtest = fb.backtest(RESULTS, "2020-09-26", models=model).to_frame()["p_draw"]
        season = fb.forecast("league.csv", model=model, sims=5).matches["p_draw"]
        return np.array([match.p_draw, match.score(4, 0), match.through, *backtest, *season])

    assert_allclose(figures("mixture.toml"), 0.75 * figures("dynamic") + 0.25 * figures("elo"))


def test_an_ensembles_members_share_the_paths_of_a_tournament():
    cups = [
        fb.forecast("asian-cup-2027", model=m, sims=40_003)
        for m in ("dynamic", "elo", "mixture.toml")
    ]
    dynamic, elo, mixed = (cup.teams.sort("team")["p_champion"].to_numpy() for cup in cups)
    assert cups[2].sims == 40_003
    assert_allclose(mixed, 0.75 * dynamic + 0.25 * elo, atol=0.012)
    assert np.abs(mixed - elo).max() > 0.03
    dynamic, elo, mixed = (cup.matches["p_home_win"] for cup in cups)
    assert_allclose(mixed, 0.75 * dynamic + 0.25 * elo)


def test_switching_additions_off_restores_the_output_byte_for_byte():
    Path("teams.csv").write_text(
        "team,date,squad,style\n" + "".join(f"Team 0{k},2020-01-01,{k},{k % 2}\n" for k in range(6))
    )

    def output(offsets, styles):
        Path("m.toml").write_text(
            f'extends = "dynamic"\n[offsets.squad]\nfile = "teams.csv"\nenabled = {offsets}\n'
            f'[styles]\nlabels = "teams.csv"\nmin_matches = 1\nenabled = {styles}'
        )
        return of("m.toml")

    def of(model):
        season = fb.forecast("league.csv", model=model, sims=500)
        return json.dumps(season.to_dict()), season.matches["p_draw"].to_list()

    assert output("false", "false") == of("dynamic")
    assert output("true", "false")[1] != of("dynamic")[1] != output("false", "true")[1]


def test_the_manuals_own_model_passes_the_checks(monkeypatch):
    assert fb.check_model("averages.py:Averages", RESULTS).passed
    monkeypatch.syspath_prepend(".")
    assert fb.check_model("averages:Averages", RESULTS).passed


class Peeking(Elo):
    def absorb(self, results):
        learned, _ = super().absorb(results)
        return learned, learned.rates(results)


class Unlogged(Elo):
    def rates(self, fixtures):
        return Rates.certain(super().rates(fixtures).expected_goals())


class Insular(Elo):
    def rates(self, fixtures):
        [self.teams.index(team) for team in fixtures["home_team"]]
        return super().rates(fixtures)


class AlwaysAtHome(Elo):
    def rates(self, fixtures):
        return super().rates(fixtures.with_columns(neutral=pl.lit(False)))


class Forgetful(Elo):
    def restore(self, state):
        return replace(self)


class Mutable(Elo):
    def absorb(self, results):
        learned, rates = super().absorb(results)
        vars(self).update(vars(learned))
        return self, rates


@pytest.mark.parametrize(
    ("kind", "faults"),
    [
        (Peeking, ["leakage", "pieces"]),
        (Unlogged, ["scale"]),
        (Insular, ["debutants"]),
        (AlwaysAtHome, ["neutral ground"]),
        (Forgetful, ["state"]),
        (Mutable, ["unchanged"]),
    ],
)
def test_the_checker_names_each_mistake_and_no_other(kind, faults):
    elo = create("elo")
    assert list(fb.check_model(kind(elo.parameters, elo.scores), RESULTS).faults) == faults


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("averages.py:Average", 'Did you mean "Averages"'),
        ("absent.py:Mine", "no such file"),
        ("no_such_package:Mine", "Install it"),
        ("averages.py:np", "lacks name"),
        ("averages.py", "as in averages.py:Mine"),
        (object(), "not a match model"),
    ],
)
def test_what_is_not_a_model_is_refused(choice, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.match("Team 05", "Team 00", RESULTS, model=choice)


def test_a_forecast_that_is_not_finite_stops_a_backtest():
    Path("nan.py").write_text(Path("averages.py").read_text().replace("(home, 1.4)", "(0, np.nan)"))
    with pytest.raises(fb.FormbookError, match="averages gave NaN"):
        fb.backtest(RESULTS, "2020-09-26", models="nan.py:Averages")


def test_a_subclass_of_a_shipped_model_is_not_given_its_snapshot():
    elo = create("elo")
    with pytest.raises(fb.FormbookError, match="no shipped ratings"):
        fb.match("Japan", "Iran", model=Peeking(elo.parameters, elo.scores))


def test_offsets_start_from_the_snapshot_and_report_unknown_teams(caplog):
    Path("squads.csv").write_text("team,squad\nJapan,3\nIR Iran,1\nJapn,2")
    Path("m.toml").write_text(
        'extends = "dynamic"\n[offsets.squad]\nfile = "squads.csv"\nknown_from = 2026-01-01'
    )
    plain, shifted = (fb.match("Japan", "Iran", model=m).rates.mean for m in ("dynamic", "m.toml"))
    assert_allclose(shifted - plain, 0.05 * 6**0.5 * np.array([[1, -1]]))
    assert "not in the results: Japn." in caplog.text
    fb.backtest(RESULTS, "2020-09-26", models=["m.toml", "mixture.toml"], margin="shin")
