"""Ice hockey and basketball through the public functions, against real standings."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook.errors import FormbookError

FORMATS = Path(__file__).parents[2] / "examples" / "formats"
HOCKEY = """date,home,away,score
2025-09-13,Bears,Flyers,3-4 OT
2025-09-13,Wolves,Kings,3-0
2025-09-20,Flyers,Wolves,2-3 SO
2025-09-20,Kings,Bears,1-5
2025-09-27,Bears,Wolves,4-3
2025-09-27,Flyers,Kings,6-2
"""


@pytest.fixture
def hockey(tmp_path):
    (path := tmp_path / "league.csv").write_text(HOCKEY)
    return path


@pytest.fixture(scope="module")
def data(shared):
    def read(name):
        return pl.read_csv(shared / f"data/other-sports/{name}.csv.gz", infer_schema_length=None)

    return read


def points(table):
    return dict(table.rows.select("team", "points").rows())


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (None, {"Bears": 5, "Flyers": 5, "Wolves": 4, "Kings": 0}),
        ("3-2-1-0", {"Bears": 7, "Flyers": 6, "Wolves": 5, "Kings": 0}),
        ("2-0", {"Bears": 4, "Flyers": 4, "Wolves": 4, "Kings": 0}),
        ("4-0, 1 within 3", {"Bears": 9, "Flyers": 9, "Wolves": 9, "Kings": 1}),
    ],
)
def test_a_table_counts_each_ending(hockey, rule, expected):
    assert points(fb.table(hockey, points=rule)) == expected


def test_every_game_to_come_hands_out_its_three_points(hockey):
    season = fb.forecast(hockey, points="3-2-1-0", sims=2000, given="Kings beat Flyers")
    assert season.teams["expected_points"].sum() == pytest.approx(3 * 12)
    assert season.matches["p_draw"].max() == 0


def test_a_supposed_loss_in_overtime_earns_its_point(hockey):
    games = ["Kings 3-2 Flyers OT", "Flyers 1-0 Bears", "Wolves 1-0 Flyers"]
    season = fb.forecast(hockey, points="3-2-1-0", sims=500, given=games)
    flyers = season.teams.filter(team="Flyers").row(0, named=True)
    assert flyers["expected_points"] == pytest.approx((2 + 1 + 3) + (1 + 3 + 0))


def test_a_pool_keeps_its_sport(hockey):
    fb.add(hockey, pool="rink", sport="ice-hockey")
    assert not [note for note in fb.ratings("rink").notes if "Assumed" in note]
    with pytest.raises(FormbookError, match="is of ice hockey, not of basketball"):
        fb.ratings("rink", sport="basketball")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sport": "basketball"}, "not basketball scores, as a side scores 3.0"),
        ({"sport": "football"}, "not football scores"),
        ({"sport": "curling"}, 'no sport "curling"'),
        ({"points": "1-2-3"}, "--points"),
        ({"policies": "derby"}, "The policy derby is for football"),
        ({"model": "dixon-coles"}, "dixon-coles is for football"),
        ({"given": "Kings 1-0 Flyers after 30 minutes"}, "in progress is for football"),
    ],
)
def test_what_does_not_suit_the_sport_is_refused_by_name(hockey, options, cause):
    with pytest.raises(FormbookError, match=cause):
        fb.forecast(hockey, sims=100, **options)


def test_scores_with_a_colon_are_not_times():
    games = {"date": ["2025-09-13"] * 3, "home": [*"ACE"], "away": [*"BDF"]}
    table = fb.table(pl.DataFrame(games | {"score": ["26:41", "20:15", "33:29"]}))
    assert table.rows["goals_for"].sum() == 26 + 41 + 20 + 15 + 33 + 29


@pytest.mark.parametrize("season", ["2009/10", "2014/15", "2018/19"])
def test_real_final_standings(data, season):
    columns = {"nba": ["wins", "losses"], "nhl": ["wins", "overtime_losses", "points"]}
    ours = {"nba": ["won", "lost"], "nhl": ["won", "overtime_lost", "points"]}
    for league, sport in (("nba", "basketball"), ("nhl", "ice-hockey")):
        table = fb.table(data(f"{league}-games").filter(season=season), sport=sport).rows
        real = data(f"{league}-standings").filter(season=season)
        assert sorted(table.select("team", *ours[league]).rows()) == sorted(
            real.select("team", *columns[league]).rows()
        )


@pytest.mark.parametrize(
    ("league", "champion"), [("nba", "Oklahoma City Thunder"), ("nhl", "Florida Panthers")]
)
def test_the_regular_season_gives_the_real_play_offs(data, league, champion):
    games, file = (
        data(f"{league}-games").filter(season="2024/25"),
        FORMATS / f"{league}-2024-25.toml",
    )
    real = {frozenset(pair) for pair in games.filter(playoff=1)["home_team", "away_team"].rows()}
    opening = fb.table(file, games.filter(playoff=0)).knockout.select("home", "away").rows()
    assert len(pairs := {*map(frozenset, opening)}) == 8
    assert pairs <= real
    whole = fb.table(file, games)
    assert whole.champion == champion
    assert whole.knockout.drop_nulls("score").height == games["playoff"].sum()


@pytest.mark.parametrize(
    ("league", "sport", "bound"), [("nba", "basketball", 0.2167), ("nhl", "ice-hockey", 0.2406)]
)
def test_the_brier_score_of_the_home_win(data, league, sport, bound):
    games = data(f"{league}-games")
    tested = fb.backtest(games, "2015-08-01", sport=sport, models="dynamic-goals", bookmakers=True)
    won = (tested.matches["home_score"] > tested.matches["away_score"]).to_numpy()
    assert np.mean((tested.chances["dynamic-goals"][:, 0] - won) ** 2) < bound


def test_a_game_is_priced_with_and_without_overtime(data, printed, tmp_path):
    data("nba-games").filter(season="2023/24").write_csv(file := tmp_path / "nba.csv")
    sides, options = ("Boston Celtics", "Utah Jazz"), {"results": file, "sport": "basketball"}
    game = fb.match(*sides, **options)
    home, level, _ = game.in_regulation
    assert game.p_draw == 0 < level
    assert home < game.p_home < home + level
    assert [0.2 < line["over"] < 0.8 for line in game.totals()] == [True] * 5
    listed = pl.DataFrame({"home": sides[0], "away": sides[1], "home_odds": 1.25, "away_odds": 4.2})
    (row,) = fb.price(listed, **options).prices.to_dicts()
    assert row["p_home"] == pytest.approx(game.p_home)
    assert row["p_draw_in_regulation"] == pytest.approx(level, abs=1e-3)
    assert row["market_p_home"] == pytest.approx(0.78, abs=0.02)
    assert game.over(row["fair_total"]) == pytest.approx(0.5, abs=0.03)
    assert "Total points" in printed("match", *sides, "--results", file)
    with pytest.raises(FormbookError, match="in progress is for football"):
        game.live(10, (20, 18))


def test_typed_scores_must_be_able_to_end_a_game(hockey):
    for pool in ("rink", "ice"):
        fb.add(hockey, pool=pool, sport="ice-hockey")
    fb.add("Kings 4-5 OT Wolves", pool="ice", date="2025-10-04")
    last = fb.stored("ice").rows.row(-1, named=True)
    assert (last["away_team"], last["away_score"], last["extra_time"]) == ("Wolves", 5, True)
    with pytest.raises(FormbookError, match="is level"):
        fb.add("Flyers 3-3 Bears", pool="ice", date="2025-10-04")


def test_football_refuses_a_shoot_out_written_as_ice_hockeys(hockey):
    with pytest.raises(FormbookError, match="not football's"):
        fb.add("Japan 4-3 Iran SO", pool="men-international", date="2026-12-01")
    hockey.write_text(HOCKEY.replace("3-0", "1-1"))
    with pytest.raises(FormbookError, match="row 4: SO is ice hockey's"):
        fb.table(hockey)


def test_a_game_of_sets_ends_when_a_side_has_three():
    pairs = [(home, away) for home in "ABCDE" for away in "ABCDE" if home != away][:14]
    rows = [
        (f"2025-09-{k + 1:02}", *pair, f"3-{k % 3}" if pair[0] < pair[1] else f"{k % 3}-3")
        for k, pair in enumerate(pairs)
    ]
    games = pl.DataFrame(rows, schema=["date", "home", "away", "score"], orient="row")
    game = fb.match("A", "E", results=games)
    possible = game.to_frame().filter(pl.col("p") > 0).select("home_score", "away_score").rows()
    assert sorted(possible) == [(0, 3), (1, 3), (2, 3), (3, 0), (3, 1), (3, 2)]
    season = fb.forecast(games, sims=20_000, simulation="static")
    left = season.matches.filter(away="A")
    won = (
        season.team("A")["points"]
        + left["p_away_win"].sum()
        + season.matches.filter(home="A")["p_home_win"].sum()
    )
    assert season.team("A")["expected_points"] == pytest.approx(won, abs=0.03)


def test_a_site_speaks_of_the_sport(hockey, tmp_path):
    fb.publish(hockey, out=tmp_path / "site", sims=1000, audit=False)
    pages = [page for page in (tmp_path / "site").rglob("*.html") if page.name != "data.html"]
    text = " ".join(re.sub(r"<[^>]*>", " ", page.read_text()) for page in pages)
    assert "The score includes overtime." in text
    assert not re.findall(r"90 minutes|Draw|[Mm]atches|[Cc]lub|[Rr]elegation|extra time", text)
