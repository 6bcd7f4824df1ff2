import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from cups import progress_of

import formbook as fb
from formbook.competitions import catalog

HEADER = "date,home_team,away_team,home_score,away_score,tournament,shootout_winner\n"
EVE = {"as_of": "2027-01-07", "sims": 20_000}


@pytest.fixture
def typed(tmp_path):
    def write(*rows):
        path = tmp_path / "today.csv"
        path.write_text(HEADER + "\n".join(rows) + "\n", encoding="utf-8")
        return path

    return write


def match_row(cup, number):
    return cup.matches.filter(m=number).row(0, named=True)


def test_the_asian_cup_adds_up():
    cup = fb.forecast("asian-cup-2027", **EVE)
    rounds = cup.teams.select("^p_reach_(r16|qf|sf|final)$", "p_champion")
    assert rounds.sum().row(0) == pytest.approx((16, 8, 4, 2, 1))
    assert (np.diff(rounds.to_numpy(), axis=1) <= 0).all()
    places = cup.teams.group_by("group").agg(pl.col("^p_finish.*$").sum()).drop("group")
    assert places.to_numpy() == pytest.approx(1)
    best = cup.teams.row(0, named=True)
    assert (
        best["p_champion_low"]
        < best["p_champion_p05"]
        < best["p_champion_p95"]
        < best["p_champion_high"]
    )
    assert "2026-07-19" in cup.notes[0]
    assert (
        cup.matches.filter(pl.col("host").is_not_null())["host"].to_list() == ["Saudi Arabia"] * 3
    )


def test_likeliest_opponents_are_mutual_and_certain_once_paired():
    cup = fb.forecast("world-cup-2026", as_of="2026-07-13", sims=2000)
    met = {(row["team"], row["round"], row["opponent"]): row for row in cup.opponents.to_dicts()}
    assert met["Spain", "sf", "France"]["p_meet"] == 1
    final = met["Spain", "final", "England"]
    assert final["p_meet"] == met["England", "final", "Spain"]["p_meet"]
    assert final["p_if_reached"] == pytest.approx(cup.team("England")["p_reach_final"], abs=0.05)


def test_the_score_distribution_can_be_changed_for_a_match_and_a_tournament():
    plain = {"dispersion": 0, "noise": 0, "rho": 0}
    games = [
        fb.match("Japan", "Oman", model="elo", **plain | change)
        for change in ({}, {"dispersion": 5}, {"noise": 12}, {"rho": -0.13})
    ]
    a, b = games[0].expected_goals
    nil = np.exp(-a - b)
    spread = [((1 + a / shape) * (1 + b / shape)) ** -shape for shape in (5, 12)]
    expected = [nil, *spread, nil * (1 + 0.13 * a * b)]
    assert [game.score(0, 0) for game in games] == pytest.approx(expected, rel=1e-3)
    steady, wild = (fb.forecast("asian-cup-2027", **EVE, dispersion=k).teams for k in (0, 1))
    assert wild["p_champion"][0] < steady["p_champion"][0] - 0.03


def test_json_has_the_published_fields():
    report = json.loads(
        json.dumps(fb.forecast("world-cup-2026", as_of="2026-06-11", sims=5000).to_dict())
    )
    assert {
        "generated_at",
        "n_simulations_total",
        "n_seeds",
        "n_simulations_per_seed",
        "concentration",
        "annex_c_misses",
        "live_mode",
        "completed_matches",
    } <= set(report)
    assert {
        "team",
        "group",
        "elo",
        "fifa_pts",
        "squad_value_eur_m",
        "p_advance_groups",
        "p_reach_r16",
        "p_reach_qf",
        "p_reach_sf",
        "p_reach_final",
        "p_champion",
        "p_third_place",
        "p_champion_p05",
        "p_champion_p95",
        "p_finish_1st_group",
        "p_finish_4th_group",
    } <= set(report["team_predictions"][0])
    assert {
        "m",
        "date",
        "time",
        "group",
        "home",
        "away",
        "venue",
        "venue_country",
        "altitude_m",
        "climate",
        "lam_home",
        "lam_away",
        "p_home_win",
        "p_draw",
        "p_away_win",
        "elo_home",
        "elo_away",
        "effective_elo_home",
        "effective_elo_away",
        "home_travel_km",
        "away_travel_km",
        "home_rest_days",
        "away_rest_days",
        "home_travel_penalty",
        "away_travel_penalty",
        "locked_score",
    } <= set(report["match_predictions"][0])
    assert [row["m"] for row in report["match_predictions"]] == list(range(1, 73))
    assert (report["live_mode"], report["provenance"]["results_to"]) == (False, "2026-06-10")


def test_simulated_group_points_agree_with_the_match_forecasts(tmp_path):
    path = fb.new(
        ["Japan", "Thailand"], out=tmp_path / "two.toml", groups=1, advance=1, start="2026-08-01"
    )
    cup = fb.forecast(path, as_of="2026-08-01", sims=400_000)
    game = cup.matches.row(0, named=True)
    expected = game["p_home_win"] + game["p_draw"] / 2
    assert cup.team(game["home"])["p_champion"] == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(
    ("name", "champion"),
    [("world-cup-2026", "Spain"), ("world-cup-2010", "Spain"), ("afcon-2025", "Morocco")],
)
def test_a_finished_tournament_shows_its_outcome_and_keeps_its_forecasts(name, champion):
    cup = fb.forecast(name, sims=100)
    assert cup.team(champion)["p_champion"] == 1
    assert cup.teams["eliminated"].sum() == cup.teams.height - 1
    assert cup.matches["locked_score"].null_count() == cup.matches["p_draw"].null_count() == 0
    assert not cup.notes


def test_a_locked_match_keeps_the_forecast_of_its_own_morning():
    morning = match_row(fb.forecast("world-cup-2026", as_of="2026-07-19", sims=100), 104)
    later = match_row(fb.forecast("world-cup-2026", sims=100), 104)
    assert (morning["locked_score"], later["locked_score"]) == (None, "1-0")
    assert later["p_home_win"] == pytest.approx(morning["p_home_win"], abs=1e-6)


def test_a_typed_row_takes_its_fixtures_venue_either_way_round(typed):
    before = match_row(fb.forecast("asian-cup-2027", **EVE), 1)
    rows = [
        "2027-01-07,Palestine,saudi arabia,2,0,,",
        "2027-01-07,Saudi Arabia,Palestine,0,2,Asian Cup,",
    ]
    one, other = (
        fb.forecast("asian-cup-2027", typed(row), as_of="2027-01-08", sims=5000) for row in rows
    )
    assert one.to_dict() == other.to_dict()
    locked = match_row(one, 1)
    assert locked["locked_score"] == "0-2"
    assert locked["p_home_win"] == pytest.approx(before["p_home_win"], abs=1e-6)


def test_any_other_result_only_moves_the_ratings(typed):
    before = fb.forecast("asian-cup-2027", **EVE)
    after = fb.forecast("asian-cup-2027", typed("2026-12-30,Japan,Qatar,0,6,Friendly,"), **EVE)
    assert after.completed == 0
    assert match_row(after, 34)["p_home_win"] < match_row(before, 34)["p_home_win"] - 0.01


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2027-01-11,Japn,Indonesia,1,0,,", 'row 2: unknown team "Japn". Did you mean "Japan"'),
        ("2027-01-11,Japan,Iran,1,0,AFC Asian Cup,", "row 2: Japan 1-0 Iran fits no fixture"),
        ("2027-01-11,Japan,India,1,0,asian-cup-2027,", "row 2: .*India is not in it"),
        ("2026-12-30,Japan,Qatar,1,0,AFC Asian Cup,", "row 2: .*outside 2027-01-07 to"),
        (
            "2027-01-20,Japan,Qatar,1,0,,\n2027-01-20,Qatar,Japan,0,1,,",
            "row 3: .*is also in row 2",
        ),
    ],
)
def test_a_row_that_cannot_be_placed_is_refused(typed, monkeypatch, row, message):
    monkeypatch.chdir(typed(row).parent)
    with pytest.raises(fb.FormbookError, match=f"today.csv, {message}"):
        fb.forecast("asian-cup-2027", "today.csv", as_of="2027-02-01")


def test_a_drawn_knockout_match_needs_its_winner(typed):
    groups = [
        f"{m.setting.date},{m.home},{m.away},{m.number % 5},{m.number % 3},,"
        for m in progress_of(catalog.find("asian-cup-2027")).matches
    ]
    tie = fb.table("asian-cup-2027", typed(*groups), as_of="2027-01-22").knockout.row(0, named=True)
    drawn = f"{tie['date']},{tie['away']},{tie['home']},1,1,,"
    with pytest.raises(fb.FormbookError, match=r"row 38: .*level, with no winner.*shootout_winner"):
        fb.forecast("asian-cup-2027", typed(*groups, drawn), as_of="2027-01-26")
    cup = fb.forecast(
        "asian-cup-2027", typed(*groups, drawn + tie["away"]), as_of="2027-01-26", sims=1000
    )
    assert (cup.team(tie["away"])["p_reach_qf"], cup.team(tie["home"])["p_reach_qf"]) == (1, 0)


def test_a_result_from_the_future_is_refused(typed):
    with pytest.raises(fb.FormbookError, match=r"row 2: .*2099-01-01 is in the future"):
        fb.match("Japan", "Iran", typed("2099-01-01,Japan,Iran,1,0,,"), pool="men-international")


def test_match_takes_the_venue_of_a_coming_fixture():
    opener = match_row(fb.forecast("asian-cup-2027", **EVE), 1)
    game = fb.match("Palestine", "Saudi Arabia", as_of="2027-01-07")
    assert (game.host, game.date) == ("Saudi Arabia", date(2027, 1, 7))
    assert "King Fahd" in game.venue
    assert game.p_away == pytest.approx(opener["p_home_win"])
    neutral = fb.match("Palestine", "Saudi Arabia", neutral=True, as_of="2027-01-07")
    assert neutral.venue.startswith("Neutral")
    assert neutral.p_away < game.p_away - 0.03


def test_match_without_a_fixture_is_at_the_first_teams_ground_or_the_hosts():
    assert fb.match("Japan", "Brazil").venue == "Japan at home"
    assert fb.match("Japan", "Saudi Arabia", competition="asian-cup-2027").host == "Saudi Arabia"
    one, other = (
        fb.match("Japan", "Brazil", neutral=True),
        fb.match("Brazil", "Japan", neutral=True),
    )
    assert (one.p_home, one.through) == pytest.approx((other.p_away, 1 - other.through))


@pytest.mark.parametrize(
    ("count", "shape"),
    [
        (2, {}),
        (5, {"groups": 1, "advance": 1, "meetings": 2}),
        (11, {"groups": 0, "legs": 2, "third_place": True}),
        (13, {"groups": 3, "best": 2}),
        (24, {"best": 4, "third_place": True}),
        (20, {"groups": 5, "advance": 3}),
        (120, {"groups": 30, "advance": 1}),
    ],
)
def test_every_starter_can_be_forecast(tmp_path, count, shape):
    teams = [f'Club "{k}"' for k in range(count)]
    path = fb.new(teams, out=tmp_path / "mine.toml", **shape)
    cup = fb.forecast(path, sims=2000)
    assert cup.teams["p_champion"].sum() == pytest.approx(1)
    assert set(cup.teams["team"]) == set(teams)
    assert "rated alike" in cup.notes[0]
    with pytest.raises(fb.FormbookError, match="exists already"):
        fb.new(teams, out=path)


def test_a_competitions_teams_are_checked_against_its_pool(tmp_path):
    path = fb.new(["Japan", "Iran", "Oman"], out=tmp_path / "mine.toml")
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace("Iran", "Korea Republic"), encoding="utf-8")
    assert "South Korea" in fb.forecast(path, sims=100).teams["team"]
    path.write_text(text.replace("Japan", "Japn"), encoding="utf-8")
    with pytest.raises(
        fb.FormbookError, match=r'mine.toml: unknown team "Japn". Did you mean "Japan"'
    ):
        fb.forecast(path)


def test_the_likeliest_final_is_the_likeliest_opponent_in_the_final():
    cup = fb.forecast("world-cup-2026", as_of="2026-07-13", sims=20_000)
    team, opponent, chance = cup.finals.row(0)
    assert (cup.finals.height, cup.finals["p"].sum()) == (4, pytest.approx(1))
    apart = cup.team(team)["p_reach_final"] * cup.team(opponent)["p_reach_final"]
    assert chance == pytest.approx(apart, abs=0.015)


def test_the_number_of_seeds_is_an_option():
    one, many = (fb.forecast("asian-cup-2027", sims=4000, seeds=n) for n in (1, 20))
    assert (many.to_dict()["n_seeds"], many.to_dict()["n_simulations_per_seed"]) == (20, 200)
    assert one.teams["p_champion_p05"].to_list() == one.teams["p_champion"].to_list()
    assert many.teams["p_champion_p95"][0] > many.teams["p_champion_p05"][0] + 0.04


@pytest.mark.parametrize("ahead", ["Japan", "Iran"])
def test_a_stored_ranking_breaks_a_tie(tmp_path, ahead):
    (path := tmp_path / "pair.toml").write_text(
        'title = "Pair"\npool = "men-international"\nstart = 2026-12-20\n'
        'groups = { A = ["Japan", "Iran"] }\n'
        'group_stage = { tiebreaks = ["points", "fifa_ranking"] }\n'
        '[played]\nresults = [{ date = 2026-12-20, home = "Japan", away = "Iran", score = [0, 0] }]'
    )
    points = [1600 + 10 * (team == ahead) for team in ("Japan", "Iran")]
    ranking = pl.DataFrame({"date": "2026-12-01", "team": ["Japan", "Iran"], "points": points})
    fb.add(ranking, pool="men-international", backfill=True)
    assert fb.table(path).rows.select("team", "decided_by").row(0) == (ahead, "fifa_ranking")
    assert fb.forecast(path, sims=100).team(ahead)["p_champion"] == 1
