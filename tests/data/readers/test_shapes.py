"""Team logs, grids, football.txt and nested JSON."""

import json
from datetime import date

import pytest

from formbook.errors import FormbookError

TWO = ["Ayr 2-1 Bath", "Cork 3-0 Ayr"]
LOG = "Date,Team,Opponent,Venue,GF,GA"
BOTH_SIDES = [
    *("2026-05-01,Bath,Ayr,Away,1,2", "2026-05-01,Ayr,Bath,Home,2,1"),
    *("2026-05-08,Ayr,Cork,Away,0,3", "2026-05-08,Cork,Ayr,Home,3,0"),
]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Team,Opponent,Venue,GF,GA", "Ayr,Bath,Home,2,1", "Ayr,Cork,Away,0,3"),
        ("Club,Opposition,H/A,For,Against", "Ayr,Bath,H,2,1", "Ayr,Cork,A,0,3"),
        ("Squad,,Opp,Result,GF,GA", "Ayr,,Bath,W,2,1", "Ayr,@,Cork,L,0,3"),
        ("Team,Opponent,Result", "Ayr,vs Bath,W 2-1", "Ayr,@ Cork,L 3-0"),
        ("Team,Opponent,Score,Result", "Ayr,Bath (H),2-1,Win", "Ayr,Cork (A),0-3,Loss"),
        ("Team,Opponent,Location,is_home,GF,GA", "Ayr,Bath,Park,1,2,1", "Ayr,Cork,Lane,0,0,3"),
    ],
)
def test_one_teams_log(results, header, first, second):
    assert results(f"Date,{header}", f"2026-05-01,{first}", f"2026-05-08,{second}") == TWO


def test_a_log_of_both_sides_gives_each_match_once(results):
    columns = {"home_team": "Team", "away_team": "Opponent", "home_score": "GF", "away_score": "GA"}
    assert results(LOG, *BOTH_SIDES) == results(LOG, *BOTH_SIDES, columns=columns) == TWO
    assert results(LOG, *BOTH_SIDES, BOTH_SIDES[0]) == TWO
    with pytest.raises(FormbookError, match=r"twice.*Venue"):
        results(LOG, *(row.replace("Home", "").replace("Away", "") for row in BOTH_SIDES))


def test_a_log_under_unknown_headers(results):
    lines = ["date,us,them,where,hg,ag", *BOTH_SIDES]
    with pytest.raises(FormbookError, match="each match twice"):
        results(*lines, columns={"home_team": "us", "away_team": "them"})
    names = ["team", "opponent", "venue", "goals_for", "goals_against"]
    assert results(*lines, columns=dict(zip(names, lines[0].split(",")[1:], strict=True))) == TWO


def test_fbrefs_log_of_an_unnamed_team(read):
    lines = [
        "Date,Time,Comp,Round,Day,Venue,Result,GF,GA,Opponent,xG,xGA,Attendance,Referee,Notes",
        "2026-05-01,20:00,Cup,Semi,Fri,Away,D,1 (4),1 (3),Bath,0.5,1.5,,,",
        "2026-05-08,20:00,Cup,Final,Fri,Neutral,W,2,0,Cork,2.0,1.0,,,",
    ]
    with pytest.raises(FormbookError, match="--columns team=NAME"):
        read(*lines)
    table = read(*lines, columns={"team": "Ayr"})
    assert table.select("home_team", "home_xg", "neutral", "shootout_winner").rows() == [
        ("Bath", 1.5, False, "Ayr"),
        ("Ayr", 2.0, True, None),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2026-05-01,Bath,Ayr,Away,1,3", "another venue or score"),
        ("2026-05-01,Bath,Ayr,Home,1,2", "another venue or score"),
        ("2026-05-01,Bath,Ayr Utd,Away,1,2", "Spell each team one way"),
        ("2026-05-02,Bath,Cork,,1,2", "not H, A or N"),
    ],
)
def test_logs_that_contradict_themselves(results, row, message):
    with pytest.raises(FormbookError, match=f"row 3: .*{message}"):
        results(LOG, BOTH_SIDES[1], row)


def test_an_away_score_in_one_cell_needs_its_result(results):
    lines = ["Date,Team,Opponent,Venue,Score", "2026-05-01,Bath,Ayr,A,2-1"]
    assert results(*lines, "2026-05-01,Ayr,Bath,H,2-1") == TWO[:1]
    with pytest.raises(FormbookError, match="does not show who won"):
        results(*lines)


@pytest.mark.parametrize(
    "top", ["Home \\ Away,Ayr,Bath,Cork", ",AYR,BAT,CRK", "Team,1,2,3", "Results\n,A,B,C,Pts"]
)
def test_grids(read, results, top):
    lines = [top, "Ayr,\u2014,2\u20131,", "Bath,0-0,X,a", "Cork,3:0,1-1,", "Source: the league"]
    assert results(*lines) == [
        *("Ayr 2-1 Bath", "Ayr v Cork", "Bath 0-0 Ayr", "Bath v Cork"),
        *("Cork 3-0 Ayr", "Cork 1-1 Bath"),
    ]
    assert read(*lines)["date"].count() == 0


def test_a_grid_in_another_order_with_two_scores_in_a_cell(results):
    lines = [",Cork,Ayr,Bath", 'Ayr,,,"2-1\n0-0"', "Bath,1-0 / 2-2 (1-0),,", "Cork,,3-0,"]
    assert results(*lines) == [
        *("Ayr 2-1 Bath", "Ayr 0-0 Bath", "Bath 1-0 Cork", "Bath 2-2 Cork", "Cork 3-0 Ayr")
    ]


def test_a_grid_that_shows_each_match_twice(results):
    lines = [",Ayr,Bath,Cork", "Ayr,,2-1,0-3", "Bath,1-2,,1-1", "Cork,3-0,1-1,"]
    assert results(*lines) == ["Ayr 2-1 Bath", "Ayr 0-3 Cork", "Bath 1-1 Cork"]


def test_a_grid_of_unclear_sides_is_refused(results):
    with pytest.raises(FormbookError, match="who is at home"):
        results("Away \\ Home,Ayr,Bath,Cork", "Ayr,,2-1,0-3", "Bath,1-0,,1-1", "Cork,3-0,1-1,")


def test_football_txt(read):
    table = read(
        *("= County Cup 2024/25", "# Teams 4", "» Group A", "  Sat Dec/28 2024"),
        "    15.00  Schalke 04 (GER)  v 1860 Munich (GER)  2-1 (1-0)",
        *("  Sat Jan/4", "           Bath v Cork   0-3    [awarded]", "▪ Final", "  Sat Jul 5"),
        *("    20:00  Cork v Bath  3-4 pen. 2-2 a.e.t. (1-1, 0-0)", "    Ayr v Deal"),
        "    N.N. v N.N.",
    )
    assert table.select("date", "away_team", "away_score", "status", "group", "line").rows() == [
        (date(2024, 12, 28), "1860 Munich", 1, "played", "A", 5),
        (date(2025, 1, 4), "Cork", 3, "awarded", "A", 7),
        (date(2025, 7, 5), "Bath", 2, "played", None, 10),
        (date(2025, 7, 5), "Deal", None, "scheduled", None, 11),
    ]
    final = table.select("tournament", "season", "stage", "extra_time", "shootout_winner").row(2)
    assert final == ("County Cup", "2024/25", "Final", True, "Bath")


def test_football_txt_with_the_score_between_the_teams(results):
    lines = ["= League 2026", "Group A | Ayr Bath", "Matchday 1", "[Fri May/1]"]
    lines += ["  Ayr  2-1 (1-0)  Bath @ Park, Ayr", "   [Lee 12' Roe 80'; Kay 3']"]
    assert results(*lines, "(2) Fri May/8 18:00 Cork 3-0 Ayr", "Bath - Cork") == [
        *TWO,
        "Bath v Cork",
    ]


def pair(home, away):
    return {"home": home, "away": away}


AYR, BATH = {"name": "Ayr"}, {"name": "Bath"}
OPENLIGA = {
    "matchDateTime": "2026-05-01T20:00:00",
    "matchIsFinished": True,
    "team1": {"teamName": "Ayr"},
    "team2": {"teamName": "Bath"},
    "matchResults": [
        {"resultTypeID": kind, "pointsTeam1": home, "pointsTeam2": away}
        for kind, home, away in [(5, 3, 4), (2, 1, 1), (4, 2, 2), (1, 0, 1)]
    ],
}
FOOTBALL_DATA_ORG = {
    "utcDate": "2026-05-01T20:00:00Z",
    "status": "FINISHED",
    "homeTeam": AYR,
    "awayTeam": BATH,
    "score": {
        "duration": "PENALTY_SHOOTOUT",
        "fullTime": pair(5, 6),
        "regularTime": pair(1, 1),
        "extraTime": pair(1, 1),
        "penalties": pair(3, 4),
    },
}
API_FOOTBALL = {
    "fixture": {"date": "2026-05-01T20:00:00+00:00", "status": {"short": "PEN"}},
    "teams": pair(AYR, BATH),
    "goals": pair(2, 2),
    "score": {"fulltime": pair(1, 1), "extratime": pair(1, 1), "penalty": pair(3, 4)},
}
STATSBOMB = {
    **{"match_date": "2026-05-01", "kick_off": "20:00", "match_status": "available"},
    **{f"{s}_team": {f"{s}_team_name": name} for s, name in pair("Ayr", "Bath").items()},
    **{"match_week": 1, "home_score": 2, "away_score": 2},
}
OWN = pair(AYR | {"goals": 2}, BATH | {"goals": 2})


@pytest.mark.parametrize(
    ("document", "winner"),
    [
        ([OPENLIGA], "Bath"),
        ({"filters": {}, "matches": [FOOTBALL_DATA_ORG]}, "Bath"),
        ({"errors": [], "response": [API_FOOTBALL]}, "Bath"),
        ([STATSBOMB], None),
        ({"data": {"rounds": [{"date": "2026-05-01", "games": [OWN]}]}}, None),
        ({"date": "2026-09-09", "games": {"17": OWN | {"matchDate": "2026-05-01"}}}, None),
    ],
)
def test_nested_json(read, document, winner):
    columns = ["date", "home_team", "away_team", "home_score", "away_score", "shootout_winner"]
    rows = read(json.dumps(document)).select(columns).rows()
    assert rows == [(date(2026, 5, 1), "Ayr", "Bath", 2, 2, winner)]


def test_a_running_match_has_no_result(results):
    assert results(json.dumps([OPENLIGA | {"matchIsFinished": False}])) == ["Ayr v Bath"]
    assert results(json.dumps([FOOTBALL_DATA_ORG | {"status": "IN_PLAY"}])) == ["Ayr v Bath"]


def test_paths_can_be_named(results):
    text = json.dumps({"x": [{"date": "2026-05-01", "p": AYR, "q": BATH, "r": {"end": [2, 1]}}]})
    with pytest.raises(FormbookError, match=r"Found: date, p.name, q.name, r.end"):
        results(text)
    columns = {"home_team": "p.name", "away_team": "q.name", "score": "r.end"}
    assert results(text, columns=columns) == TWO[:1]
