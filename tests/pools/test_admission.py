from datetime import date

import pytest
from scorelines import frame

import formbook as fb
from formbook.pools.shipped_fixtures import from_fixture

POOL = {"pool": "men-international"}
WORLD_CUP = {**POOL, "tournament": "FIFA World Cup"}


def day_played(pool, score):
    return from_fixture(pool, score | {"date": None}, score["date"]).get("date", score["date"])


@pytest.mark.parametrize(
    ("score", "day", "message"),
    [
        ("Spain 1-0 Italy", "2026-06-20", "Italy is not in it"),
        ("Spain 1-1 Argentina", "2026-07-19", "level, with no winner"),
    ],
)
def test_a_row_that_would_stop_a_forecast_is_not_stored(score, day, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.add(score, date=day, **WORLD_CUP)
    assert fb.stored(**POOL).to_frame().is_empty()


def test_a_stored_result_reaches_the_table():
    fb.add("Argentina 2-0 Spain", date="2026-07-19", **POOL)
    assert fb.table("world-cup-2026").champion == "Argentina"


def test_changing_the_distant_past_says_what_it_needs(caplog):
    fb.add("Argentina 3-3 France", date="2022-12-18", **POOL)
    assert not caplog.text
    fb.add("Japan 9-0 Brazil", date="2025-03-03", **POOL)
    assert "formbook update men-international" in caplog.text


def test_a_late_score_takes_the_day_of_its_fixture():
    score = {"home_team": "Palestine", "away_team": "KSA", "tournament": None}
    score |= {"date": date(2027, 1, 12), "home_score": 0, "away_score": 2}
    assert day_played("men-international", score) == date(2027, 1, 7)
    assert day_played("men-international", score | {"tournament": "Friendly"}) == score["date"]
    assert day_played("men-international", score | {"away_team": "Japan"}) == score["date"]


def test_a_score_for_a_match_that_is_days_away_is_refused():
    score = {"home_team": "Japan", "away_team": "Qatar", "tournament": None}
    score |= {"date": date(2027, 1, 11), "home_score": 2, "away_score": 0}
    with pytest.raises(fb.FormbookError, match="not due until 2027-01-20"):
        day_played("men-international", score)


def test_a_score_typed_again_later_is_the_same_match():
    score = {"home_team": "Canada", "away_team": "South Africa", "tournament": None}
    score |= {"date": date(2026, 7, 2), "home_score": 1, "away_score": 0}
    assert day_played("men-international", score) == date(2026, 6, 28)
    assert day_played("men-international", score | {"home_score": 7}) == score["date"]


def test_a_late_qualifier_takes_the_day_of_the_meeting_that_is_left():
    score = {"home_team": "Gabon", "away_team": "Morocco", "tournament": None}
    score |= {"date": date(2027, 3, 27), "home_score": 0, "away_score": 5}
    assert day_played("men-international", score) == date(2027, 3, 24)


@pytest.mark.parametrize(
    ("sides", "typed_on", "dated", "label", "day", "stored_as"),
    [
        (("Arsenal", "Manchester City"), "2027-01-02", False, None, "2026-11-28", "E0"),
        (("Arsenal", "Man City"), "2026-11-29", True, None, "2026-11-29", "E0"),
        (("Arsenal", "Man City"), "2026-12-15", True, None, "2026-12-15", "E0"),
        (("Arsenal", "Man City"), "2027-01-02", False, "FA Cup", "2027-01-02", "FA Cup"),
        (("Man City", "Arsenal"), "2026-12-01", False, None, "2026-12-01", None),
        (("Arsenal", "Man City"), "2027-09-04", False, None, "2027-09-04", None),
    ],
)
def test_a_league_score_takes_its_fixtures_day_and_label(
    sides, typed_on, dated, label, day, stored_as
):
    score = {"home_team": sides[0], "away_team": sides[1], "home_score": 1, "away_score": 2}
    today = date.fromisoformat(typed_on)
    score |= {"date": today if dated else None, "tournament": label}
    for pool in ("england", "europe"):
        found = score | {"date": today} | from_fixture(pool, score, today)
        assert (str(found["date"]), found["tournament"]) == (day, stored_as)


@pytest.mark.skipif(date.today() > date(2027, 7, 1), reason="A past season's scores need dates")
def test_a_file_with_no_dates_takes_those_of_its_fixtures(tmp_path):
    day6, cup = tmp_path / "day6.csv", "champions-league-2026-27"
    day6.write_text("Home,Away,Score\nAston Villa,PSG,2-1\nDortmund,Inter Milan,1-2\n")
    given = fb.table(cup, day6)
    fb.add(day6, pool="europe")
    assert given.results_to == date(2026, 12, 9)
    assert given.rows.equals(fb.table(cup).rows)
    day6.write_text("Home,Away,Score\nAston Villa,PSG,2-1\nCeltic,Inter Milan,1-2\n")
    with pytest.raises(fb.FormbookError, match="no dates"):
        fb.table(cup, day6)


def test_a_change_that_strands_later_rows_says_so(caplog):
    fb.add("South Africa 5-0 Canada", date="2026-06-28", **POOL)
    assert "do not pair them" in caplog.text


def test_a_tournament_with_no_results_names_the_label_that_it_may_need(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('title = "Mine"\nstart = 2020-01-01\n[groups]\nA = ["Aa", "Bb", "Cc"]\n')
    rows = tmp_path / "rows.csv"
    rows.write_text("date,home_team,away_team,score,tournament\n2020-01-02,Aa,Bb,1-0,Shield\n")
    assert 'tournament = "Shield"' in fb.table(path, rows).notes[0]


def test_a_cup_with_no_pool_takes_a_history_with_other_teams_but_no_slip(tmp_path):
    cup, results = tmp_path / "cup.toml", tmp_path / "results.csv"
    teams = '["Ashby", "Brill"]'
    cup.write_text(f'title = "Cup"\nstart = 2020-06-01\n[groups]\nA = {teams}\n')
    rows = "date,home_team,away_team,home_score,away_score\n2020-01-01,Ashby,Corfe,5,0\n"
    results.write_text(rows + "2020-01-08,Corfe,Brill,5,0\n")
    assert fb.forecast(cup, results, sims=2000).team("Ashby")["p_champion"] > 0.5
    for slip in ("2020-01-08,Corfe,Bril,5,0", "2020-06-01,Ashby,Dent,1,0"):
        results.write_text(rows + slip)
        with pytest.raises(fb.FormbookError, match="unknown team"):
            fb.forecast(cup, results, sims=5)


def test_a_wrong_pairing_is_refused_unless_an_earlier_tie_lacks_its_result():
    fb.retract("Spain v Argentina", date="2026-07-19", **POOL)
    with pytest.raises(fb.FormbookError, match="do not pair them"):
        fb.add("Spain 1-0 Canada", date="2026-07-19", **WORLD_CUP)
    assert fb.table("world-cup-2026").champion is None

    semi = next(t for t in fb.table("world-cup-2026").to_dict()["knockout"] if t["match"] == 101)
    fb.retract(f"{semi['home']} v {semi['away']}", date=semi["date"], **POOL)
    fb.add("Argentina 2-0 Spain", date="2026-07-19", **WORLD_CUP)
    score = f"{semi['home']} {semi['score']} {semi['away']}"
    fb.correct(score, date=semi["date"], **POOL)
    assert fb.table("world-cup-2026").champion == "Argentina"


@pytest.mark.parametrize("score", ["Bolivia 1-1 Panama", "Panama 1-1 Bolivia"])
def test_a_shipped_result_under_another_date_is_refused_unless_both_are_listed(score):
    with pytest.raises(fb.FormbookError, match="same match as the one of 2026-01-18"):
        fb.add(score, date="2026-01-23", **POOL)
    both = frame(f"2026-01-18 {score}", f"2026-01-23 {score}")
    assert fb.add(both, **POOL).tallies[0].new == 2


def test_another_categorys_result_is_neither_added_nor_a_correction():
    youth = frame("2026-12-01 Denmark 3-0 France", tournament="UEFA U-21 Championship")
    for store in (fb.add, fb.correct):
        with pytest.raises(fb.FormbookError, match="under-21"):
            store(youth, **POOL)


def test_a_given_result_that_repeats_a_shipped_one_under_another_date_is_refused(tmp_path):
    file, header = tmp_path / "mine.csv", "date,home_team,away_team,score\n"
    file.write_text(header + "2022-12-23,Argentina,France,3-3\n")
    with pytest.raises(fb.FormbookError, match="same match as the one of 2022-12-18"):
        fb.ratings(results=file, **POOL)
    file.write_text(header + "2022-12-18,Argentina,France,3-3\n")
    assert (
        fb.ratings(results=file, **POOL).provenance.results == fb.ratings(**POOL).provenance.results
    )
