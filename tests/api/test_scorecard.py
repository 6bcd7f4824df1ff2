"""Forecasts that are kept, and the scorecard that judges them."""

import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
import time_machine
from goals.leagues import league

import formbook as fb
from formbook.data import journal

SEASON = league(8, 14).select("date", "home_team", "away_team", "home_score", "away_score")
DAYS = SEASON["date"].unique().sort()


@pytest.fixture
def results(tmp_path):
    def write(rounds):
        SEASON.head(4 * rounds).write_csv(tmp_path / "town.csv")
        return tmp_path / "town.csv"

    return write


@pytest.fixture
def record_on(monkeypatch):
    def record(day, *arguments):
        monkeypatch.setattr(journal, "now", lambda: datetime(*day.timetuple()[:3], 9, tzinfo=UTC))
        return fb.record(*arguments).forecasts

    return record


def test_reconstructed_forecasts_are_the_backtests_and_nothing_is_recorded(results, home):
    card = fb.scorecard(results(14))
    tested = fb.backtest(results(14), DAYS[0], models=["dynamic", "elo"])
    assert card.to_frame()["rps"].to_list() == pytest.approx(tested.scores("dynamic"))
    assert card.to_frame()["elo_rps"].to_list() == pytest.approx(tested.scores("elo"))
    assert {*card.to_frame()["made"]} == {"reconstructed"}
    assert card.stages.filter(model="elo")["matches"].to_list() == [20, 16, 20, 56]
    assert not (home / "forecasts.jsonl").exists()


def test_the_last_record_from_before_a_matchs_day_is_the_one_that_counts(results, record_on):
    early = record_on(DAYS[9] + timedelta(1), results(10))
    late = record_on(DAYS[11], results(11))  # on the day of round 12, so too late for it
    card = fb.scorecard(results(13)).to_frame()
    assert card["made"].to_list() == ["reconstructed"] * 40 + ["at the time"] * 12
    for rows, kept in ((card[40:48], early), (card[48:], late)):
        both = rows.join(kept, ["home_team", "away_team"])
        assert both.height == rows.height
        assert both["p_home"].to_list() == pytest.approx(both["p_home_right"].to_list())
    assert {*fb.scorecard(results(13), model="elo").to_frame()["made"]} == {"reconstructed"}


def test_a_record_is_the_published_forecast_whichever_way_the_result_is_typed(record_on):
    published = fb.forecast("asian-cup-2027", sims=5).matches
    first = published.row(0, named=True)
    kept = record_on(first["date"] - timedelta(2), "asian-cup-2027")
    assert kept["p_home"].to_list() == pytest.approx(published["p_home_win"].to_list())
    for order in (1, -1):
        sides, score = (first["home"], first["away"])[::order], (2, 0)[::order]
        result = pl.DataFrame([(first["date"], *sides, *score)], SEASON.columns, orient="row")
        card = fb.scorecard("asian-cup-2027", result).to_frame()
        assert card["made"].to_list() == ["at the time"]
        truth = ((1 - first["p_home_win"]) ** 2 + first["p_away_win"] ** 2) / 2
        assert card["rps"][0] == pytest.approx(truth)


def test_a_finished_cup_is_scored_by_stage_under_each_convention():
    cards = {
        convention: fb.scorecard("world-cup-2026", convention=convention)
        for convention in ("recorded", "90-minutes", "extra-time")
    }
    stages = cards["recorded"].stages.filter(model="dynamic")
    assert stages["matches"].to_list() == [72, 16, 8, 4, 2, 1, 1, 104]
    recorded, ninety, extra = (card.to_frame() for card in cards.values())
    assert ninety.select("home_score", "away_score").row(-1) == (0, 0)
    assert (recorded["p_draw"] > extra["p_draw"]).to_list() == [False] * 72 + [True] * 32
    assert fb.scorecard("world-cup-2026", as_of="2026-06-12").to_frame().height == 2


def test_a_competition_with_nothing_to_score_or_to_keep_says_so():
    with pytest.raises(fb.FormbookError, match="no results yet"):
        fb.scorecard("asian-cup-2027")
    with pytest.raises(fb.FormbookError, match="no match to come"):
        fb.record("world-cup-2026")


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("scorecard town.csv", "By stage"),
        ("record town.csv", "Recorded 16 match forecasts"),
        ("backtest town.csv --folds 2 --calibration --tails --rival tips.csv", "Against rivals"),
        ("experiment idea.toml", "Verdict: reject"),
    ],
)
def test_the_labs_commands_print_text_or_json(results, printed, words, shown):
    folder = results(10).parent
    fb.backtest("town.csv", DAYS[5]).to_frame().write_csv("tips.csv")
    (folder / "idea.toml").write_text(
        'question = "Same?"\nresults = "town.csv"\nbaseline = "elo"\ncandidate = "elo"\n'
        f"window = {{ end = {DAYS[9]} }}\ngates = {{ strict = {{}} }}\n"
    )
    assert shown in printed(*words.split())
    assert json.loads(printed(*words.split(), "--json"))


def test_a_record_has_the_matchday_layers_of_the_forecast(tmp_path):
    news = tmp_path / "news.csv"
    news.write_text("date,team,layer,points,player\n2027-01-06,Palestine,injuries,-40,A\n")
    with time_machine.travel(datetime(2027, 1, 7, 6, tzinfo=UTC)):
        plain, told = (fb.record("asian-cup-2027", feeds=feeds).forecasts for feeds in ([], news))
        published = fb.forecast("asian-cup-2027", feeds=news, sims=100).matches
    assert told["away_team"][0] == "Palestine"
    assert told["p_home"][0] == pytest.approx(published["p_home_win"][0])
    assert told["p_home"][0] > plain["p_home"][0] + 0.01
