"""Both teams in one column."""

import pytest

from formbook.data.readers import read_matches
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
