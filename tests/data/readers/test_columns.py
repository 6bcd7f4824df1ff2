"""Teams, goals and grounds in columns other than the usual ones."""

import pytest

from formbook.data.readers.matches.results import read_matches
from formbook.errors import FormbookError


def rows(path, **options):
    table = read_matches(path, **options)[0]
    return table.select("home_team", "away_team", "home_score", "away_score").rows()


@pytest.mark.parametrize("between", ["v", "vs", "Vs.", "-", "\u2013", "x"])
def test_a_fixture_column(save, between):
    path = save(
        "Date,Fixture,Result",
        f"2026-06-14,Guinea-Bissau {between} Schalke 04,2-1",
        "Next week,,",
        f"2026-06-21,Mali {between} Togo,",
    )
    assert rows(path) == [("Guinea-Bissau", "Schalke 04", 2, 1), ("Mali", "Togo", None, None)]


def test_the_score_between_the_teams(save):
    path = save("Date,Who", "2026-06-14,Mainz 05 2 - 1 Togo", "2026-06-21,Mali v Togo")
    assert rows(path, columns={"fixture": "Who"}) == [
        ("Mainz 05", "Togo", 2, 1),
        ("Mali", "Togo", None, None),
    ]


def test_a_cell_with_one_team_is_a_faulty_row(save):
    good = "2026-06-14,Mali v Togo,2-1", "2026-06-15,Chad v Peru,0-0"
    with pytest.raises(FormbookError, match="row 4: a team is missing"):
        rows(save("Date,Match,Score", *good, "2026-06-21,Mali,1-0"))


def test_a_column_of_match_numbers_is_no_fixture(save):
    assert rows(save("Match,Date,Home,Away,Score", "1,2026-06-14,Mali,Togo,2-1")) == [
        ("Mali", "Togo", 2, 1)
    ]
    with pytest.raises(FormbookError, match="--columns home_team"):
        rows(save("Match,Date,Us,Them,Score", "1,2026-06-14,Mali,Togo,2-1"))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Home,,,Away", "Mali,2,1,Togo"),
        ("Date,Home,,Away", "Mali,2-1,Togo"),
        ("Date,Home,Score,Away,Score", "Mali,2,Togo,1"),
        ("Date,Visitor,G,Home,G", "Togo,1,Mali,2"),
    ],
)
def test_goals_with_no_header_of_their_own(save, header, row):
    assert rows(save(header, f"2026-06-14,{row}")) == [("Mali", "Togo", 2, 1)]


@pytest.mark.parametrize(
    ("column", "over", "coming"),
    [
        ("Status", "0-0,FT", "0-0,NS"),
        ("Played", "0-0,yes", "0-0,no"),
        ("finished", "0-0,true", "1-0,false"),
        ("Notes", "0-0,", "15:30,"),
    ],
)
def test_a_coming_match_has_no_score(save, column, over, coming):
    lines = f"2026-06-14,Mali,Togo,{over}", f"2099-06-14,Togo,Mali,{coming}"
    path = save(f"Date,Home,Away,Score,{column}", *lines)
    assert rows(path) == [("Mali", "Togo", 0, 0), ("Togo", "Mali", None, None)]


def test_a_venue_may_say_neutral(save):
    lines = "2026-06-14,Mali,Togo,1-0,Neutral", "2026-06-18,Togo,Mali,1-0,Lome"
    table = read_matches(save("Date,Home,Away,Score,Venue", *lines))[0]
    assert table["neutral"].to_list() == [True, False]


def test_odds_in_a_team_log_stay_with_the_home_side(save):
    header = "Date,Team,Opponent,Venue,GF,GA,home_odds,draw_odds,away_odds"
    table = read_matches(save(header, "2026-06-14,Mali,Togo,A,1,0,1.5,4,6"))[0]
    assert table.select("home_team", "home_odds").rows() == [("Togo", 1.5)]


@pytest.mark.parametrize("newest_first", [False, True])
def test_last_years_date_in_a_sorted_file(save, newest_first):
    days = [f"2025-12-{day:02}" for day in range(1, 28, 3)] + ["2025-01-03", "2026-01-10"]
    lines = [f"{day},Mali,Togo,1-0" for day in days]
    with pytest.raises(FormbookError, match="Did you mean 2026-01-03"):
        rows(save("Date,Home,Away,Score", *lines[:: -1 if newest_first else 1]))
    assert len(rows(save("Date,Home,Away,Score", *sorted(lines)))) == 11


def test_a_type_of_match_names_its_competition(save):
    lines = "2026-06-14,Mali,Togo,1-0,League", "2026-06-18,Togo,Mali,1-0,Friendly"
    table = read_matches(save("Date,Home,Away,Score,Type", *lines))[0]
    assert table["tournament"].to_list() == ["League", "Friendly"]


def test_columns_that_only_look_like_hints(save):
    path = save("Date,Home,Age,Away,Age,Score", "2026-06-14,Mali,25,Togo,26,2-1")
    assert rows(path) == [("Mali", "Togo", 2, 1)]
    with pytest.raises(FormbookError, match='"Played" looks like it'):
        rows(save("Played,Home,Away,Score", "2026-06-14,Mali,Togo,2-1"))


def test_a_slip_of_the_shift_key_makes_no_other_division(save):
    lines = "2026-06-14,Mali,Togo,1-0,Division One", "2026-06-18,Togo,Mali,1-0,division one"
    table = read_matches(save("Date,Home,Away,Score,Division", *lines))[0]
    assert table["tournament"].to_list() == ["Division One"] * 2


@pytest.mark.parametrize(
    "titles", ["home_odds,draw_odds,away_odds", "B365H,B365D,B365A", "H,D,A", "ml_1,ml_x,ml_2"]
)
def test_american_and_fractional_odds(read, titles):
    written = ["-200,+300,+550", "-200,300,550", "1/2,3-1,11/2", "150,220,EVEN", "1.02,21,101"]
    table = read(
        f"home,away,score,{titles}", *(f"Ash {k},Elm,1-0,{row}" for k, row in enumerate(written))
    )
    expected = [*[(1.5, 4, 6.5)] * 3, (2.5, 3.2, 2), (1.02, 21, 101)]
    assert table.select("home_odds", "draw_odds", "away_odds").rows() == expected


def test_odds_that_a_spreadsheet_made_into_dates_are_named(read, caplog):
    read("home,away,score,B365H,B365D,B365A", "A,B,1-0,05-Feb,09-Apr,01-Jan")
    assert "row 2: not read as odds: 05-Feb" in caplog.text
