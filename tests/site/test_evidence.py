"""The verdict on the evidence page, the ratings page, and a played match's minutes."""

import re

import polars as pl
import pytest
from sites import said

import formbook as fb
from formbook.site.verdicts import Favourites, Gap, against, against_in_each

CUP = """
title = "Cup"
pool = "men-international"
start = 2026-12-01
teams = ["Japan", "Iran", "Qatar", "Iraq"]
[[rounds]]
name = "Semi-final"
[[rounds]]
name = "Final"
"""
RESULTS = """date,home_team,away_team,home_score,away_score,extra_time
2026-12-01,Japan,Iraq,2,1,true
2026-12-01,Iran,Qatar,2,0,false
"""
SCORERS = """date,home_team,away_team,team,scorer,minute,own_goal,penalty
1990-01-01,Japan,Iraq,Iraq,A,NA,FALSE,FALSE
2026-12-02,Iraq,Japan,Iraq,B,10,FALSE,FALSE
2026-12-02,Iraq,Japan,Japan,C,88,TRUE,FALSE
2026-12-02,Iraq,Japan,Japan,D,93,FALSE,TRUE
2026-12-01,Iran,Qatar,Iran,E,5,FALSE,FALSE
"""


@pytest.mark.parametrize(
    ("theirs", "low", "high", "words"),
    [
        (0.25, 0.04, 0.06, "We did better than them: their errors were 25% larger than ours."),
        (0.15, -0.06, -0.04, "We did worse than them: their errors were 25% smaller than ours."),
        (0.21, -0.01, 0.03, "We could not be told apart from them"),
        (0.30, None, None, "We could not be told apart from them"),
    ],
)
def test_a_gap_is_claimed_only_beyond_its_margin(theirs, low, high, words):
    assert against("them", Gap("All", 0.2, theirs, low, high)).startswith(words)


def test_a_sport_in_which_we_are_behind_is_named():
    gaps = [Gap("luge", 0.2, 0.3, 0.05, 0.15), Gap("skeleton", 0.2, 0.1, -0.15, -0.05)]
    assert against_in_each("Elo", gaps) == "Beside Elo, we did better in luge; worse in skeleton."


def test_favourites_are_those_better_than_even():
    found = Favourites.of([(900, 0.2, 0.9), (300, 0.6, 0.5), (100, 0.8, 0.5)])
    assert "65% on average, and it won 200 times in 400, or 50%." in found.sentence
    assert found.how_often == "less often than"
    assert found._replace(number=10).how_often == "about as often as"
    assert Favourites.of([(5, 0.4, 1)]) is None


def test_the_verdict_owns_up_to_bookmakers_and_to_having_no_odds(site):
    cup = said(site / "asian-cup-2027/evidence.html")
    assert "We did better than Elo" in cup
    assert "we did worse than the bookmakers" in cup
    for other in ("valley-2023-24", "biathlon-worlds-2027"):
        assert "We have no bookmakers' odds" in (page := said(site / other / "evidence.html"))
        assert "rebuilt afterwards" in page
        assert "recorded at the time" not in page


def test_the_ratings_page_is_that_of_the_command(site):
    rated = fb.ratings("men-international", as_of="2027-01-02").teams
    sheet = pl.read_csv(site / "asian-cup-2027/data/ratings.csv")
    assert sheet["Rating"].to_list() == pytest.approx(rated["rating"].to_list(), abs=1e-3)
    assert sheet["Give or take"][0] == pytest.approx(1.645 * rated["sd"][0], abs=1e-3)
    page = said(site / "asian-cup-2027/ratings.html")
    assert f"of {rated.height} national teams, of whom {rated['team'][0]} are first" in page
    assert pl.read_csv(site / "asian-cup-2027/data/ratings-entrants.csv").height == 24


def test_a_file_of_scorers_charts_the_matches_whose_goals_it_has(tmp_path, caplog):
    files = {"cup.toml": CUP, "results.csv": RESULTS, "goals.csv": SCORERS}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    cup, results, goals = (tmp_path / name for name in files)
    site = fb.publish(cup, tmp_path / "site", results, events=goals, sims=100, audit=False)
    (name,) = (name for name in site.charts if name.endswith("-minutes"))
    assert site.charts[name].summary == "10 goal Iraq; 88 own goal Japan; 93 goal Japan"
    assert "AET" in site.charts[name].svg()
    page = said(site.path / name.replace("/", "/matches/").replace("-minutes", ".html"))
    assert "Rebuilt afterwards from the goals alone" in page
    assert re.search("Iran.*goals.csv make it", caplog.text)
    assert "no goals of" not in caplog.text
    goals.write_text(SCORERS.replace("Iraq,Japan", "Iraq,Jpaan"))
    fb.publish(cup, tmp_path / "site", results, events=goals, sims=100, audit=False)
    assert "--events has no goals of Japan 2-1 Iraq (2026-12-01)" in caplog.text


def test_a_pool_is_published_as_its_ratings_and_keeps_its_folder(tmp_path):
    for _ in range(2):
        folder = fb.publish("europe", tmp_path).path / "europe"
    rated, sheet = fb.ratings("europe").teams, pl.read_csv(folder / "data/ratings.csv")
    assert sheet["Rating"].to_list() == pytest.approx(rated["rating"].to_list(), abs=1e-3)
    assert "Leagues compared" in said(folder / "index.html")
    assert (folder / "index.html").stat().st_size < 100_000
    assert "the bookmakers: their errors" in said(folder / "evidence.html")
    assert not (folder / "data/predictions.json").exists()
    with pytest.raises(fb.FormbookError, match="different competition"):
        fb.publish("poland", tmp_path, folders="europe")
    with pytest.raises(fb.FormbookError, match="--points is for competitions"):
        fb.publish("poland", tmp_path, points="3,1,0")


def test_odds_with_no_draw_are_scored_on_the_winner(inputs, tmp_path):
    """These bookmakers give every winner 90%, so their error is 0.1 squared."""
    home, away = pl.col("home_score"), pl.col("away_score")
    games = pl.read_csv(inputs["league"]).with_columns(home + 100 + (home == away), away + 100)
    games = games.with_columns(
        home_odds=pl.when(home > away).then(1 / 0.9).otherwise(10),
        away_odds=pl.when(home > away).then(10).otherwise(1 / 0.9),
    )
    site = fb.publish(games, tmp_path, folders="nba", sport="basketball", sims=100, audit=False)
    record = pl.read_csv(site.path / "nba/data/record.csv").filter(Forecaster="Bookmakers")
    assert record["Error"].item() == pytest.approx(0.01, abs=1e-4)
