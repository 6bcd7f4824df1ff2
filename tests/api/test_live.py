import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
import time_machine

import formbook as fb

EVE = "2027-01-02"
TABLE = """minute,team,event
23,Qatar,goal
30,Japan,yellow card
45+2,Japan,penalty
58,Qatar,second yellow
70,Qatar,penalty missed
90+3,Japan,goal
"""
LAYOUT = """date,home_team,away_team,minute,stoppage_minute,event,side,detail,home_score,away_score
2027-01-20,Iran,Oman,5,,goal,home,,1,0
2027-01-20,Japan,Qatar,23,,own goal,away,,0,1
2027-01-20,Japan,Qatar,45,2,penalty,home,,1,1
2027-01-20,Japan,Qatar,58,,red card,away,straight,1,1
2027-01-20,Japan,Qatar,80,,red card,home,"straight, already substituted",1,1
2027-01-20,Japan,Qatar,90,3,goal,home,,2,1
"""
TYPED = """Japan v Qatar
93' GOAL! Japan 2-1 (Ueda)
goal for qatar - 23 min
45'+2 Japan penalty
HT 1-1
58th minute: red card, away
60 Japan substitution
"""


@pytest.fixture(autouse=True)
def before_the_cup(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with time_machine.travel(EVE):
        yield


def followed(text, away="Qatar", **options):
    Path("events.csv").write_text(text, encoding="utf-8")
    return fb.match("Japan", away, events="events.csv", **options)


def test_the_command_the_function_and_the_method_agree(printed):
    game = fb.match("Japan", "Qatar")
    assert game.live(0).p_home == game.p_home
    now = game.live(minute=63, score=(1, 0), red="away")
    words = ["match", "Japan", "Qatar", "--minute", "63'", "--score", "1-0", "--red", "qatar"]
    facts = json.loads(printed(*words, "--json"))
    assert facts["p_home"] == pytest.approx(now.p_home)
    assert (facts["minute"], facts["score"], facts["away_red"]) == ("63", "1-0", 1)
    assert facts["totals"][0]["under"] == 0
    assert "At full time, %" in printed(*words)
    assert "Qatar have won." in printed(*words[:4], "FT", "--score", "0:1")


@pytest.mark.parametrize(
    ("state", "named"),
    [
        ((-1, "0-0"), '"-1" is no minute'),
        ((121, "0-0"), '"121" is no minute'),
        ((float("nan"), "0-0"), '"nan" is no minute'),
        (("63+2", "0-0"), '"63+2" cannot be'),
        ((95, "0-0"), "write 90+5"),
        ((110, "0-0"), "minute 110 is in extra time"),
        ((63,), "needs the score"),
        ((None, "1-0"), "need --minute"),
        ((63, (-1, 0)), '"(-1, 0)" is no score'),
        ((63, (1.5, 0)), "is no score"),
        ((0, "1-0"), "cannot be 1-0 after 0 minutes"),
        ((0, "0-0", "home"), "Japan cannot have a red card"),
        ((63, "1-0", "Iran"), '--red "Iran"'),
        ((63, "1-0", ["away"] * 5), "Qatar cannot have 5 red cards"),
    ],
)
def test_what_cannot_be_is_named(state, named):
    with pytest.raises(fb.FormbookError, match=re.escape(named)):
        fb.match("Japan", "Qatar").live(*state)


def test_every_layout_of_events_gives_the_same_minutes():
    first, *others = (followed(text).timeline.drop("event") for text in (TABLE, LAYOUT, TYPED))
    assert all(first.equals(other) for other in others)
    game = fb.match("Japan", "Qatar")
    chance = dict(first.select("minute", "p_home").rows())
    assert (chance["0"], chance["FT"]) == (game.p_home, 1)
    assert chance["45+1"] == game.live("45+1", "0-1").p_home
    assert chance["58"] == game.live(58, "1-1", "away").p_home
    assert followed(TABLE, minute=57).p_home == chance["57"] == game.live(57, "1-1").p_home


def test_events_may_run_into_extra_time():
    timeline = followed("95 goal Japan\n118 goal Iran\n", "Iran").timeline
    assert timeline.filter(minute="FT")["p_draw"].item() == 1
    assert timeline.filter(minute="117")["p_home_through"].item() > 0.9
    assert timeline.select("minute", "p_draw").row(-1) == ("AET", 1)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (TABLE.replace("23,Qatar", "23,Qatr"), 'row 2: "Qatr" is not in this match'),
        (TABLE.replace("23,", "230,"), 'row 2: "230" is no minute'),
        (TABLE.replace("23,", ","), "row 2: an event needs its minute"),
        (TABLE.replace("23,", "110,"), "row 2: minute 110 is in extra time"),
        (TABLE.replace("Qatar,goal", "Qatar,gaol"), 'row 2: event "gaol"'),
        (LAYOUT.replace(",,2,1", ",,3,1"), "row 7: the score is given as 3-1"),
        (LAYOUT.replace("Japan,Qatar", "Qatar,Japan"), "Name the home side first"),
        (LAYOUT.replace("20,Japan,Qatar,90", "21,Japan,Qatar,90"), "Pick one with --as-of"),
        (TYPED + "goal for Japan\n", "row 8: an event needs its minute"),
    ],
)
def test_a_faulty_event_is_named(text, named):
    with pytest.raises(fb.FormbookError, match=re.escape(named)):
        followed(text)


def test_the_chart_and_the_table_are_written(printed):
    Path("events.csv").write_text(TABLE, encoding="utf-8")
    words = ["match", "Japan", "Qatar", "--events", "events.csv", "--out"]
    assert re.search(r"45\+2 +goal Japan +1-1", printed(*words, "minutes.csv"))
    printed(*words, "chart.svg")
    chances, picture = pl.read_csv("minutes.csv")["p_home"], ElementTree.parse("chart.svg")
    home, *_ = picture.iterfind(".//{*}polyline")
    heights = pl.Series([float(point.split(",")[1]) for point in home.get("points").split()])
    assert pl.select(pl.corr(chances, heights)).item() == pytest.approx(-1, abs=1e-4)
    labels = {text.text for text in picture.iterfind(".//{*}text")}
    assert {"0\N{EN DASH}1", "1\N{EN DASH}1", "2\N{EN DASH}1"} <= labels


def test_a_live_price_does_not_load_numba():
    code = "import formbook, sys; formbook.match('Japan', 'Qatar', minute=63, score='1-0').through"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numba' not in sys.modules"], check=True)


def tie(rules, *scores):
    """The options of a cup whose one tie is Japan v Iran, after some of its games."""
    Path("tie.toml").write_text(
        'title = "Tie"\npool = "men-international"\nstart = 2026-12-20\nteams = ["Japan", "Iran"]\n'
        f'[[rounds]]\nname = "Final"\n{rules}\n'
        'ties = [{ match = 1, home = "Japan", away = "Iran" }]\n'
    )
    rows = [f"2026-12-2{day},{score}" for day, score in enumerate(scores)]
    Path("games.csv").write_text("\n".join(["date,home_team,score,away_team", *rows]))
    return {"competition": "tie.toml", "results": ["games.csv"] * bool(scores)}


@pytest.mark.parametrize(
    ("rules", "scores"),
    [
        ("legs = 2", []),
        ("legs = 2\naway_goals = true", ["Japan,2-1,Iran"]),
        ("best_of = 3", ["Japan,2-1,Iran"]),
    ],
)
def test_a_game_that_does_not_settle_its_tie_has_no_chance_to_go_through(rules, scores):
    game = fb.match("Iran", "Japan", **tie(rules, *scores))
    assert game.host == "Iran"
    for state in (game, game.live(80, (1, 0))):
        assert state.to_dict()["p_home_through"] is None
        with pytest.raises(fb.FormbookError, match="does not settle the tie"):
            _ = state.through


def test_a_second_leg_counts_the_first():
    game = fb.match("Iran", "Japan", **tie("legs = 2", "Japan,2-0,Iran"))
    by_three, by_two = game.handicap(-2)[:2]
    assert by_three < game.through < by_three + by_two
    assert game.live("FT", (1, 0)).through == 0


def test_a_match_in_progress_passes_over_an_overdue_meeting_at_the_other_ground():
    """The shipped results stop before Brentford v Arsenal of 2 December."""
    league = "premier-league-2026-27"
    season = fb.forecast(league, given="Arsenal 1-0 Brentford after 60 minutes")
    row = season.matches.filter(home="Arsenal", away="Brentford")
    now = fb.match("Arsenal", "Brentford", competition=league, minute=60, score="1-0")
    assert row["p_home_win"].item() == pytest.approx(now.p_home)
