from datetime import date

import numpy as np
import polars as pl
import pytest
from seasons import season_rows

import formbook as fb
from formbook.errors import FormbookError
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.methods.leagues.path_filter import PathFilter

ROWS = season_rows(clubs=6)


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def day_by_day(*sources, **more):
    return fb.forecast(*sources, simulation="chronological", **more)


def by_name(season):
    return season.teams.sort("team")


def test_without_motivation_it_agrees_with_the_drift_simulation():
    drift = by_name(fb.forecast(ROWS[:9], policies="none"))
    daily = by_name(day_by_day(ROWS[:9], policies="none", sims=40_000))
    for column, error in (("expected_points", 0.1), ("points_low", 1), ("points_high", 1)):
        assert daily[column].to_numpy() == pytest.approx(drift[column].to_numpy(), abs=error)
    places = (np.array(teams["p_position"].to_list()) for teams in (daily, drift))
    assert np.abs(np.subtract(*places)).max() < 0.012


def test_the_last_round_agrees_with_its_motivated_match_forecasts(file):
    policy = file("strong.toml", "[motivation.settled]\ngate = 1\nscale = 1\ngrid = [0.4, 1.2]")
    inputs = {"as_of": ROWS["date"][-1], "sims": 40_000}
    season = day_by_day(ROWS, policies=policy, **inputs)
    assert season.fixture_adjustments["home_shift"].abs().max() > 0.2
    for match in season.matches.to_dicts():
        club = season.team(match["home"])
        gain = 3 * match["p_home_win"] + match["p_draw"]
        assert club["expected_points"] - club["points"] == pytest.approx(gain, abs=0.03)


def test_a_deduction_enters_motivation_on_its_date_and_the_table_in_any_case(file):
    """A club that is far adrift has nothing to play for, but only once it knows."""
    policy = file("strong.toml", "[motivation.settled]\ngate = 9\nscale = 0.4\ngrid = [1.0]")
    played = ROWS.with_columns(
        pl.when(pl.int_range(pl.len()) < 18).then(pl.col("home_score", "away_score"))
    )

    def points(day):
        change = f'{{team = "Club Aa", points = -50, date = {day}}}'
        text = f'title = "Mine"\n[league]\n[seasons."2024/25"]\nadjustments = [{change}]'
        season = day_by_day(file("mine.toml", text), played, policies=policy, sims=2000)
        return season.team("Club Aa")["expected_points"]

    early, midway, late = map(points, (ROWS["date"][17], ROWS["date"][24], date(2025, 6, 1)))
    assert early + 0.3 < midway < late - 0.3 < -20


def test_threads_do_not_change_the_answer(monkeypatch, tmp_path):
    one = day_by_day(ROWS[:15], threads=1)
    monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path / "another"))
    assert day_by_day(ROWS[:15], threads=3).to_dict() == one.to_dict()
    assert one.sims == 10_000


@pytest.mark.parametrize(("halved", "points"), [("false", 12), ("true", 7)])
def test_after_a_split_each_club_meets_its_own_half_once(file, halved, points):
    """Every result is worth a point, so lots alone decide the halves."""
    rules = (
        'title = "Mine"\n[league]\nmeetings = 2\ntiebreaks = ["points", "lots"]\n'
        f"points = {{win = 1, draw = 1, loss = 1}}\nsplit = {{top = 3, halve_points = {halved}}}\n"
        '[league.play_off]\nprize = "cup"\n'
        'rounds = [{name = "Final", ties = [{match = 1, home = "2", away = "3"}]}]'
    )
    teams = day_by_day(file("mine.toml", rules), ROWS[:24], sims=1000).teams
    assert set(teams["expected_points"]) == set(teams["points_low"]) == {points}
    assert teams["p_cup_by_play_off"].sum() == pytest.approx(1)


def test_a_club_that_cannot_leave_its_half_has_nothing_at_stake(file):
    rules = 'title = "Mine"\n[league]\nmeetings = 2\nzones = {top = [1, 3]}\nsplit = {top = 3}'
    policy = file("strong.toml", "[motivation.urgency]\ngate = 9\ngrid = [2.0]")
    on, off = (
        day_by_day(file("mine.toml", rules), ROWS, policies=policies, sims=1000)
        for policies in (policy, "none")
    )
    assert abs(on.teams["points"][2] - on.teams["points"][3]) < 6
    assert on.teams.equals(off.teams)


def test_a_finished_season_and_a_model_that_cannot_learn():
    teams = day_by_day(ROWS, sims=50).teams
    assert (teams["expected_points"] == teams["points"]).all()
    with pytest.raises(FormbookError, match="elo cannot learn inside a path"):
        day_by_day(ROWS[:15], model="elo")


def test_beliefs_are_calibrated_and_learn_nothing_from_a_known_effect():
    """If beliefs are posterior means, the truth regressed on them has slope 1 and no offset."""
    rng, matches, paths = np.random.default_rng(0), 30, 20_000
    sides = np.array([(0, 1), (1, 2), (2, 0)] * 10)
    rates, scores = Rates.certain(np.full((matches, 2), 0.3)), ScoreDistribution()
    learner = PathFilter(0.15 * np.eye(6)[None], np.zeros(matches, np.intp), sides, rates, scores)
    learner.plan(np.arange(matches), np.ones(matches))
    truth, beliefs = 0.15 * rng.standard_normal((6, paths)), learner.start(paths)
    for match, pair in enumerate(sides):
        exposure = np.where(pair[:, None] == 0, np.float32(1.1), np.float32(0.9))
        goals = rng.poisson(exposure * np.exp(0.3 + truth[pair] - truth[3 + pair[::-1]]))
        learner.learn(beliefs, match, goals.astype(np.float32), exposure)
    assert np.abs(beliefs.mean(axis=1)).max() < 0.005
    assert beliefs.std() > 0.07
    assert (truth * beliefs).sum() / (beliefs**2).sum() == pytest.approx(1, abs=0.05)

    lead = beliefs[[0, 1], :50] - beliefs[[4, 3], :50]
    wanted = scores.outcomes(Rates.certain(0.3 + lead.T.astype(float))).cumsum(axis=1)[:, :2]
    assert pytest.approx(wanted, abs=0.03) == learner.chances(beliefs, np.array([0]))[0, :, :50].T
