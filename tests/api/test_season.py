import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats
from seasons import season_rows

import formbook as fb
from formbook.competitions import catalog


@pytest.fixture
def league(tmp_path):
    def write(text):
        path = tmp_path / "mine.toml"
        path.write_text(f'title = "Mine"\n[league]\n{text}', encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("simulation", ["static", "drift"])
def test_expected_points_agree_with_the_match_forecasts(simulation):
    season = fb.forecast(season_rows(goals=5)[:15], simulation=simulation)
    assert (season.completed, season.remaining, season.matches.height) == (15, 27, 27)
    assert season.matches["date_estimated"].all()
    assert np.sum(season.teams["p_position"].to_list(), axis=0) == pytest.approx(1)
    for club in season.teams.to_dicts():
        home, away = (season.matches.filter(**{side: club["team"]}) for side in ("home", "away"))
        wins, draws = (
            home["p_home_win"].sum() + away["p_away_win"].sum(),
            pl.concat([home, away])["p_draw"].sum(),
        )
        assert club["expected_points"] == pytest.approx(club["points"] + 3 * wins + draws, abs=0.15)
    assert "twice" in season.caveats[0]


def test_the_last_match_gives_exact_chances_and_stakes():
    names = {"home_team": list("ABACB"), "away_team": list("BACAC")}
    scores = {"home_score": [1, 1, 1, 0, 1], "away_score": [0, 0, 0, 0, 0]}
    days = [date(2024, 9, 1) + timedelta(7 * k) for k in range(5)]
    season = fb.forecast(pl.DataFrame({"date": days, **names, **scores}))
    (last,) = season.matches.to_dicts()
    assert (last["home"], last["away"]) == ("C", "B")
    # A have 7 points and B 6. A draw puts B level with A on goal difference, and ahead on goals
    # scored unless it is 0-0, which leaves lots.
    stakes = season.stakes.filter(team="B", zone="title").row(0, named=True)
    assert (stakes["p_if_win"], stakes["p_if_loss"]) == (1, 0)
    assert 0.5 < stakes["p_if_draw"] < 1
    title = last["p_away_win"] + last["p_draw"] * stakes["p_if_draw"]
    assert season.team("B")["p_title"] == pytest.approx(title, abs=0.01)
    assert season.zones.row(0, named=True)["points_for_90"] == 8


def test_the_same_seed_gives_the_same_season_on_any_threads(monkeypatch, tmp_path):
    one = fb.forecast(season_rows()[:20], sims=30_000, threads=1).to_dict()
    monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path / "other"))
    assert fb.forecast(season_rows()[:20], sims=30_000, threads=3).to_dict() == one


def test_later_scores_cannot_reach_an_earlier_forecast():
    rows, day = season_rows(), date(2024, 9, 14)

    def forecast(since):
        changed = pl.when(pl.col("date") >= since).then(9).otherwise("home_score")
        return fb.forecast(rows.with_columns(home_score=changed), as_of=day, sims=2000).to_dict()

    assert forecast(day) == forecast(date.max) != forecast(day - timedelta(7))


def test_drift_widens_the_season_and_elo_has_none(tmp_path):
    restless = tmp_path / "restless.toml"
    shipped = (catalog.FOLDER.with_name("models") / "dynamic-clubs.toml").read_text("utf-8")
    restless.write_text(re.sub("strength_drift = .*", "strength_drift = 0.05", shipped), "utf-8")

    def width(simulation):
        teams = fb.forecast(season_rows(20)[:100], model=restless, simulation=simulation).teams
        return (teams["points_high"] - teams["points_low"]).mean()

    assert width("drift") > width("static") + 1
    assert fb.forecast(season_rows()[:9], model="elo", sims=100).simulation == "static"
    with pytest.raises(fb.FormbookError, match="elo has no drift"):
        fb.forecast(season_rows()[:9], model="elo", simulation="drift")


@pytest.mark.parametrize(("clubs", "meetings"), [(9, 1), (5, 2), (8, 3), (6, 4)])
def test_meetings_are_read_from_last_season_or_from_the_schedule(clubs, meetings):
    total = meetings * clubs * (clubs - 1) // 2
    now = season_rows(clubs, meetings, date(2025, 8, 9))
    both = pl.concat([season_rows(clubs, meetings), now[:5]])
    hidden = pl.when(pl.int_range(pl.len()) < 5).then(pl.col("home_score", "away_score"))
    for rows in (both, now.with_columns(hidden)):
        season = fb.forecast(rows, sims=100)
        assert (season.title, season.remaining) == ("League 2025/26", total - 5)
    assert fb.forecast(now[:clubs], meetings=meetings, sims=100).remaining == total - clubs


def test_a_winter_break_is_not_a_new_season():
    late = pl.when(pl.col("date") > date(2024, 10, 7)).then(timedelta(150)).otherwise(timedelta(0))
    rows = season_rows(10).with_columns(pl.col("date") + late)
    assert fb.table(rows[:50]).rows["played"].sum() == 100


def test_a_withdrawal_is_noticed_and_can_be_handled_three_ways():
    involved = (pl.col("home_team") == "Club Aa") | (pl.col("away_team") == "Club Aa")
    rows = season_rows(10)[:70].filter(~involved | (pl.col("date") < date(2024, 8, 30)))
    with pytest.raises(fb.FormbookError, match=r"Club Aa seem to have withdrawn.*--withdrawn"):
        fb.forecast(rows, sims=100)
    assert fb.table(rows).rows["played"].sum() == 2 * rows.height
    noticed = fb.forecast(rows, withdrawn={"Club Aa": "stand"}, sims=100)
    assert (noticed.completed + noticed.remaining, noticed.team("Club Aa")["played"]) == (75, 3)
    assert fb.table(rows, withdrawn={"club aa": "expunge"}).rows.height == 9
    forfeited = fb.table(rows, withdrawn={"Club Aa": "forfeit"}).rows.filter(team="Club Aa")
    assert forfeited["played"].item() == 18
    assert forfeited["goals_against"].item() >= 45


def test_head_to_head_can_wait_for_both_meetings(league):
    rows = pl.DataFrame(
        [
            ("2024-09-01", "A", "B", 1, 0),
            ("2024-09-08", "B", "C", 5, 0),
            ("2024-09-15", "C", "A", None, None),
        ],
        schema=["date", "home_team", "away_team", "home_score", "away_score"],
        orient="row",
    )
    rules = 'meetings = 2\ntiebreaks = ["points", "head_to_head_points", "goal_difference"]\n'
    assert fb.table(league(rules), rows).rows["team"][0] == "A"
    assert (
        fb.table(league(rules + "head_to_head_when_complete = true"), rows).rows["team"][0] == "B"
    )


def test_nobody_leaves_their_half_and_points_are_halved(league):
    path, rows = league("meetings = 2\nsplit = { top = 3, halve_points = true }"), season_rows(6)
    season, before = fb.forecast(path, rows, sims=20_000), fb.table(path, rows).rows
    assert season.remaining == 6
    for club in before.to_dicts():
        after = season.team(club["team"])
        assert sum(after["p_position"][:3]) == pytest.approx(int(club["position"] <= 3))
        carried = -(-club["points"] // 2)
        assert carried <= after["points_low"] < after["points_high"] <= carried + 6


def test_a_level_title_is_played_off(league):
    path = league("meetings = 1\ndeciders = [{ place = 1 }]")
    rows = season_rows(names=["A", "B", "C"], meetings=1)
    wins = {
        side: (pl.col(f"{other}_team") == "C") * (1 + 3 * (pl.col(f"{side}_team") == "A"))
        for side, other in (("home", "away"), ("away", "home"))
    }
    rows = rows.with_columns(home_score=wins["home"], away_score=wins["away"])
    assert 0.1 < fb.forecast(path, rows, sims=4000).team("B")["p_title"] < 0.5
    decider = pl.DataFrame([(date(2024, 10, 1), "A", "B", 0, 1)], schema=rows.schema, orient="row")
    assert fb.table(path, pl.concat([rows, decider])).rows.select("team", "decided_by").row(0) == (
        "B",
        "deciding_match",
    )
    assert fb.forecast(path, pl.concat([rows, decider]), sims=100).team("B")["p_title"] == 1


def test_the_higher_club_hosts_a_play_off(league):
    path = league(
        'meetings = 2\n[league.play_off]\nprize = "promotion"\n[[league.play_off.rounds]]\n'
        'name = "Final"\ngrounds = "higher"\nties = [{ match = 1, home = "3", away = "2" }]'
    )
    rows = season_rows()
    second, third = fb.table(path, rows).rows["team"][1:3]
    through = fb.match(second, third, rows, as_of=rows["date"].max() + timedelta(1)).through
    chance = fb.forecast(path, rows).team(second)["p_promotion_by_play_off"]
    assert chance == pytest.approx(through, abs=4 * stats.binom.std(100_000, 0.5) / 100_000 + 0.01)


@pytest.mark.parametrize("name", ["ekstraklasa", "premier-league", "championship"])
def test_this_season_works_offline_and_says_that_it_is_behind(name):
    season = fb.forecast(f"{name}-2026-27", as_of="2027-01-01", sims=2000)
    assert season.notes[0].startswith(f"Out of date: this shows {season.title} as of 2026-")
    assert season.teams["p_title"].sum() == pytest.approx(1)
    assert any(caveat.startswith("Unconfirmed") for caveat in season.caveats)
