from datetime import date

import pytest
from seasons import season_rows

import formbook as fb
from formbook.errors import FormbookError


def test_movers_are_the_difference_of_two_forecasts_largest_first():
    days = "2026-07-14", "2026-07-16"
    before, after = (fb.forecast("world-cup-2026", as_of=day, sims=5000) for day in days)
    moved = fb.movers("world-cup-2026", start=days[0], end=days[1], sims=5000)
    title = moved.rows.filter(event="champion")
    assert title["change"].abs().is_sorted(descending=True)
    spain = after.team("Spain")["p_champion"] - before.team("Spain")["p_champion"]
    assert moved.team("spain")["change"].to_list() == [spain, 0, 0]
    assert spain > 0.1


def test_a_trend_ends_on_the_day_after_the_final():
    course = fb.trend("world-cup-2026", every=19, event="champion", sims=2000)
    spain = course.team("Spain")
    assert spain["date"].dt.to_string("%d %b").to_list() == ["11 Jun", "30 Jun", "19 Jul", "20 Jul"]
    assert spain["p"][0] < spain["p"][2] < spain["p"][3] == 1


def test_a_leagues_trend_is_weekly_and_sees_no_later_result():
    rows = season_rows()[:18]
    course = fb.trend(rows, start="2024-09-01", sims=2000)
    assert course.rows["date"].unique().sort().to_list() == [date(2024, 9, d) for d in (1, 8, 15)]
    rows[17, "home_score"] = 9
    changed = fb.trend(rows, start="2024-09-01", sims=2000).rows
    moved = changed.filter(changed["p"] != course.rows["p"])
    assert moved["date"].unique().to_list() == [date(2024, 9, 15)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2024-09-08", "end": "2024-09-01"}, "not before"),
        ({"start": "2024-09-14", "event": "cup"}, "choose from title"),
    ],
)
def test_a_trend_that_cannot_be_made_is_refused(options, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.trend(season_rows()[:18], sims=100, **options)


def test_movers_and_trends_print_what_is_proved_as_a_forecast_does(printed):
    words = "world-cup-2026", "--from", "2026-07-19", "--sims", 500
    moved = [line.split() for line in printed("movers", *words).splitlines()]
    assert {row[0]: row[2] for row in moved if len(row) > 4 and row[3][0] in "+-"} == {
        "Spain": "yes",
        "Argentina": "-",
    }
    before, after = printed("trend", *words, "--team", "Spain").splitlines()[-2:]
    assert before.split()[1] != "yes"
    assert after.split() == ["2026-07-20", "yes", "yes", "yes"]


def test_movers_start_at_the_latest_match_day_unless_told():
    moved = fb.movers("world-cup-2026", end="2026-06-13", sims=500)
    assert [str(each.cutoff) for each in moved.provenance] == ["2026-06-12", "2026-06-13"]
    with pytest.raises(FormbookError, match="no results yet"):
        fb.movers("world-cup-2026", end="2026-06-11", sims=500)


def test_movers_name_the_results_behind_a_move():
    moved = fb.movers("world-cup-2026", start="2026-06-11", end="2026-06-12", sims=20_000)
    because = dict(moved.rows.filter(event="advance_groups").select("team", "because").rows())
    assert because["South Africa"].startswith("Mexico 2-0 South Africa")
    assert because["Spain"] is None
