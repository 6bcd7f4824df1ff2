from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formbook.data.matches import SCHEMA, place
from formbook.data.readers.matches.scores import read_scores
from formbook.data.store.importer import is_score
from formbook.errors import FormbookError

DAY = date(2026, 6, 14)
OUTCOME = ["home_score", "away_score", "extra_time", "shootout_winner", "status"]


@pytest.mark.parametrize(
    ("score", "outcome"),
    [
        ("2-1", (2, 1, None, None, "played")),
        ("2:1", (2, 1, None, None, "played")),
        ("31 \u2013 0", (31, 0, None, None, "played")),
        ("2-1 (a.e.t.)", (2, 1, True, None, "played")),
        ("2-1aet", (2, 1, True, None, "played")),
        ("1-1 (4-3 pens)", (1, 1, None, "Japan", "played")),
        ("1-1 AET (pens 9-10)", (1, 1, True, "Iran", "played")),
        ("1-1 (aet; 3-4 on penalties)", (1, 1, True, "Iran", "played")),
        ("(4) 1\u20131 (3)", (1, 1, None, "Japan", "played")),
        ("3-0 (awarded)", (3, 0, None, None, "awarded")),
    ],
)
def test_a_cell_and_a_line_read_alike(read, score, outcome):
    cell = read("date,home,away,score", f"{DAY},Japan,Iran,{score}")
    line = read_scores([f"Japan {score} Iran"], day=DAY)
    for table in (cell, line):
        assert table.select("home_team", "away_team", *OUTCOME).row(0) == (
            "Japan",
            "Iran",
            *outcome,
        )


@pytest.mark.parametrize(
    "score", ["02-Jan", "Feb-01", "1/2", "2026-02-01", "46054", "02:01", "2:01:00"]
)
def test_scores_that_a_spreadsheet_changed(read, score):
    with pytest.raises(FormbookError, match=f'row 2: score "{score}" .* turned into a date'):
        read("date,home,away,score", f"{DAY},Japan,Iran,{score}")


TEAMS = ["Schalke 04", "1860 Munich", "Guinea-Bissau", "Hannover 96", "1. FC Köln", "Penarol"]


@given(
    st.permutations(TEAMS), st.integers(0, 31), st.integers(0, 31), st.sampled_from(["-", " - "])
)
def test_names_with_digits_and_hyphens(teams, home, away, dash):
    table = read_scores([f"{teams[0]} {home}{dash}{away} {teams[1]} (4-5 pens)"], day=DAY)
    expected = (*teams[:2], home, away, None, teams[1], "played")
    assert table.select("home_team", "away_team", *OUTCOME).row(0) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Japan beat Iran", "not one score"),
        ("Japan -1-2 Iran", "not one score"),
        ("Japan 2-1", "not one score"),
        ("Japan 1-1 Iran (4-3)", "not one score"),
        ("Japan 2-1 Iran 0-0 Oman", "not one score"),
        ("Japan 1-1 Iran (4-4 pens)", "has no winner"),
        ("Japan 2-1 japan", "cannot play itself"),
    ],
)
def test_lines_that_are_refused(text, message):
    with pytest.raises(FormbookError, match=message) as refusal:
        read_scores([text], day=DAY)
    assert str(refusal.value).startswith(f'"{text}"')


def test_only_a_hypothetical_score_may_lie_ahead():
    ahead = date(2126, 1, 1)
    with pytest.raises(FormbookError, match="future"):
        read_scores(["A 1-0 B"], day=ahead)
    row = read_scores(["A 1-0 B"], day=ahead, neutral=True, hypothetical=True).row(0, named=True)
    assert (row["date"], row["neutral"], row["typed"], place(row)) == (
        ahead,
        True,
        True,
        '"A 1-0 B"',
    )


def test_no_scores():
    assert read_scores([], day=DAY).shape == (0, len(SCHEMA))


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("FT: Japan 1, Qatar 1", None),
        ("Japan v Qatar 1-1 (HT 1-0)", None),
        ("Japan 1 (4)-(3) 1 Qatar", "Japan"),
        ("Japan 1-1 Qatar (Qatar won 4-3 on penalties)", "Qatar"),
        ("Japan 1 Qatar 1 aet, Qatar 4-3 pens", "Qatar"),
    ],
)
def test_scores_as_reports_write_them(text, winner):
    row = read_scores([text], day=date(2026, 1, 1)).row(0, named=True)
    sides = [row[key] for key in ("home_team", "home_score", "away_score", "away_team")]
    assert (sides, row["shootout_winner"]) == (["Japan", 1, 1, "Qatar"], winner)


def test_numbers_and_dashes_in_names_are_no_score():
    assert not is_score("Mainz 05 v Schalke 04")
    row = read_scores(["Rot - Weiss 2-1 Mainz 05"], day=date(2026, 1, 1))
    assert row["home_team", "away_team"].row(0) == ("Rot - Weiss", "Mainz 05")


def test_a_win_on_penalties_needs_a_level_score(read):
    with pytest.raises(FormbookError, match="went to penalties"):
        read_scores(["Japan 2-1 Qatar (pens)"], day=date(2026, 1, 1))
    header = "date,home,away,score,notes"
    with pytest.raises(FormbookError, match=r"row 2: .* went to penalties"):
        read(header, "2026-01-01,Japan,Qatar,2-1,on penalties")
    assert read(header, "2026-01-01,Japan,Qatar,2-1,2 penalties").height == 1


def test_basketball_references_schedule(results):
    header = "Date,Start (ET),Visitor/Neutral,PTS,Home/Neutral,PTS,,,Attend.,Notes"
    row = "Tue Oct 22 2024,7:30p,Knicks,109,Celtics,132,Box Score,,19156,"
    assert results(header, row) == ["Celtics 132-109 Knicks"]
