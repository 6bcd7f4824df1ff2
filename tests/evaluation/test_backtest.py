import json
from datetime import date, timedelta

import polars as pl
import pytest
from goals.leagues import OPENING_DAY, league, pyramid, table, tangle, with_evidence
from numpy.testing import assert_allclose

import formbook as fb
from formbook.data.gather import gather
from formbook.errors import FormbookError
from formbook.evaluation.backtest import walk_forward
from formbook.goals.registry import MODELS, create

BOTH = [create(name, kind="nations") for name in MODELS]
START = OPENING_DAY + timedelta(days=70)


def marked(matches, rows, status):
    chosen = pl.int_range(pl.len()).is_in(rows)
    return matches.with_columns(status=pl.when(chosen).then(pl.lit(status)).otherwise("status"))


@pytest.mark.parametrize("model", BOTH, ids=MODELS)
def test_each_forecast_is_that_of_a_fresh_fit_to_earlier_played_matches(model):
    matches = marked(league(6, 14), [3, 30, 34, 35, 41], "awarded")
    test = walk_forward(matches.reverse(), [model], START)
    assert test.matches.height == 12
    for row, chances in enumerate(test.chances[model.name]):
        match = test.matches[row]
        fitted, _ = model.absorb(matches.filter(pl.col("date") < match["date"][0], status="played"))
        assert_allclose(chances, model.scores.outcomes(fitted.rates(match))[0], atol=1e-8)


def test_every_result_in_the_window_gets_a_row_as_it_was_spelled():
    matches = table((0, "A", "B", 1, 0), (1, "A", "New", 0, 0), (1, "B", "C", None, None))
    matches = pl.concat([matches, table((2, "B", "A", 2, 1), (3, "A", "B", 2, 1))])
    spelled = matches.with_columns(away_spelled=pl.Series([None, "NEW FC", None, None, None]))
    days = [OPENING_DAY + timedelta(days=day) for day in (1, 2)]
    frame = walk_forward(spelled, BOTH, *days).to_frame()
    assert ",".join(frame.columns) == "date,home_team,away_team,p_home,p_draw,p_away,model"
    assert frame.select("home_team", "away_team").rows() == [("A", "NEW FC"), ("B", "A")] * 2
    assert frame["model"].to_list() == ["dynamic", "dynamic", "elo", "elo"]
    assert_allclose(frame["p_home"] + frame["p_draw"] + frame["p_away"], 1)


def test_comparisons_are_against_the_first_model():
    test = walk_forward(tangle(0), {"mine": BOTH[1], "theirs": BOTH[0]}, START)
    mine, theirs = test.summary()["rps"]
    row = test.comparisons().row(0, named=True)
    assert (row["model"], row["baseline"], row["metric"]) == ("theirs", "mine", "rps")
    assert row["low"] < row["difference"] < row["high"]
    assert row["difference"] == pytest.approx(theirs - mine)
    assert str(test.summary()) in repr(test)


@pytest.mark.parametrize("models", [BOTH, BOTH[:1]])
def test_a_single_match_still_makes_valid_json(models):
    report = walk_forward(table((0, "A", "B", 1, 0)), models, OPENING_DAY).to_dict()
    assert json.loads(json.dumps(report, allow_nan=False))["from"] == "2020-08-01"


def test_mistakes_are_explained():
    with pytest.raises(FormbookError, match="between 2020-08-01 and 2020-11-28"):
        walk_forward(league(), BOTH, date(2030, 1, 1))
    with pytest.raises(FormbookError, match="no dated results"):
        walk_forward(table((0, "A", "B")), BOTH, START)
    with pytest.raises(FormbookError, match="same name"):
        walk_forward(league(), BOTH * 2, START)


def test_accuracy_on_internationals_since_2018(shared):
    matches = gather(shared / "data/international/results.csv", pool=None)
    test = walk_forward(matches, [create(name, matches) for name in MODELS], date(2018, 1, 1))
    assert test.matches.height == 8220
    assert test.scores("dynamic").mean() <= 0.1645
    assert test.comparisons()["low"][0] > 0.003


def test_accuracy_on_three_top_flights_since_2019(shared):
    folder, top = shared / "data/leagues/football-data", ("E0", "D1", "SP1")
    files = [f for code in (*top, "E1", "D2", "SP2") for f in folder.glob(f"*/{code}.csv")]
    models = ["dynamic", "dynamic-goals"]
    test = fb.backtest(files, "2019-07-01", "2026-06-30", models=models, tournaments=top, threads=1)
    assert test.matches.height == 7462
    assert test.scores("dynamic").mean() <= 0.1989
    assert test.scores("dynamic-goals").mean() <= 0.2010


def test_a_lone_season_is_forecast_better_than_by_its_own_frequencies(shared):
    matches = gather(shared / "data/leagues/football-data/1718/E0.csv", pool=None)
    test = walk_forward(matches, [create("dynamic", matches)], date.min)
    margin = matches["home_score"] - matches["away_score"]
    home, away = (margin > 0).mean(), (margin < 0).mean()
    assert test.scores("dynamic").mean() < 0.9 * (home * (1 - home) + away * (1 - away)) / 2


def test_bookmakers_and_own_odds_are_scored_on_the_priced_matches_alone():
    matches = with_evidence(pyramid(1)).with_columns(
        pl.when(pl.col("home_team") != "Club 00").then(pl.col("home_odds"))
    )
    options = {"bookmakers": True, "own_odds": 1, "margin": "proportional"}
    test = walk_forward(matches, [create("elo")], OPENING_DAY, tournaments=["First"], **options)
    priced = matches.filter(tournament="First").drop_nulls("home_odds")
    fair = 0.95 / priced.select("home_odds", "draw_odds", "away_odds").to_numpy()
    assert list(test.chances) == ["elo", "elo + 100% own odds", "bookmakers"]
    assert test.chances["bookmakers"] == pytest.approx(fair)
    assert test.chances["elo + 100% own odds"] == pytest.approx(fair, abs=0.03)
    with pytest.raises(FormbookError, match="None of those matches has odds"):
        walk_forward(league(), [create("elo")], OPENING_DAY, bookmakers=True)
    with pytest.raises(FormbookError, match='Did you mean "First"'):
        walk_forward(matches, [create("elo")], OPENING_DAY, tournaments=["Frist"])
