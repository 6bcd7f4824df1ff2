"""The slips that people make when they type results, and the real results that resemble them."""

from datetime import date, timedelta
from itertools import permutations

import polars as pl
import pytest

import formbook as fb
from formbook.data.gather import gather
from formbook.data.matches import teams_of
from formbook.errors import FormbookError

MEN = "men-international"
COLUMNS = ["date", "home_team", "away_team", "home_score", "away_score"]
CLUBS = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"]
SEASON = [
    (date(2025, 8, 1) + timedelta(4 * k), home, away, k % 3, k % 2)
    for k, (home, away) in enumerate(permutations(CLUBS, 2))
]
DAY = SEASON[-1][0] + timedelta(4)


def frame(*rows):
    return pl.DataFrame(rows, COLUMNS, orient="row")


@pytest.mark.parametrize("score", ["2-1", "5-4"])
@pytest.mark.parametrize("turn", [1, -1])
def test_a_shoot_out_typed_as_goals_yields_to_its_report_until_it_is_corrected(score, turn):
    def stored():
        return fb.stored("cup").rows.select("home_score", "away_score", "shootout_winner").rows()

    for text in ["Ash 1-1 Elm (4-3 pens)", f"Ash {score} Elm"][::turn]:
        fb.add(text, pool="cup", date=DAY)
    assert stored() == [(1, 1, "Ash")]
    fb.correct("Ash 3-1 Elm", pool="cup")
    assert stored() == [(3, 1, None)]


def test_so_it_does_to_a_shipped_one():
    def tie(**options):
        ties = fb.table("asian-cup-2023", **options).knockout
        return ties.filter(match=41).select("score", "shootout_winner").row(0)

    padded = frame((date(2024, 1, 30), "South Korea", "Saudi Arabia", 2, 1))
    assert tie(results=padded) == ("1-1", "South Korea")
    fb.correct("South Korea 2-1 Saudi Arabia", pool=MEN, date="2024-01-30")
    assert tie() == ("1-2", None)


@pytest.mark.parametrize("again", [("Oak", "Fir", 4, 4), ("Fir", "Oak", 1, 2)])
def test_a_match_twice_on_one_day_is_refused_unless_a_round_parts_them(again):
    rows = frame(*SEASON, (SEASON[-1][0], *again))
    with pytest.raises(FormbookError, match=r"row 31: .* is also in row 30"):
        gather(rows, pool=None)
    assert gather(rows.with_row_index("round"), pool=None).height == 31


def test_a_double_header_in_a_series_is_two_games():
    days = [DAY + timedelta(k) for k in (0, 1, 2, 2, 3)]
    games = frame(*((day, "Ash", "Elm", k, 5) for k, day in enumerate(days)))
    assert gather(games, pool=None).height == 5


@pytest.mark.parametrize(
    "name",
    ["Ash (1)", "Ash (H)", "Ash*", "[3] Ash", "#2 Ash", "🇯🇵 Ash", '<a href="x">Ash</a>', "Ash[a]"],
)
def test_marks_around_a_name_make_no_new_team(name):
    marked = (DAY, name, "Elm", 1, 0)
    assert teams_of(gather(frame(*SEASON, marked), pool=None)) == {*CLUBS}
    assert teams_of(gather([frame(*SEASON), frame(marked)], pool=None)) == {*CLUBS}


@pytest.mark.parametrize("opponent", ["Ash", "Oak"])
def test_a_clubs_second_side_keeps_its_number(opponent):
    day = DAY if opponent == "Ash" else SEASON[0][0]
    rows = frame(*SEASON, (day, "Ash (2)", opponent, 1, 0))
    assert teams_of(gather(rows, pool=None)) == {*CLUBS, "Ash (2)"}


def test_a_rout_is_judged_by_the_shipped_ratings():
    with pytest.raises(FormbookError, match="looks like a slip"):
        fb.add("Japan 21-0 Qatar", pool=MEN, date="2026-12-20")
    for real in ("Australia 21-0 American Samoa", "Japan 21-0 Qatar awarded"):
        assert fb.add(real, pool=MEN, date="2026-12-20").tallies[0].new == 1


def test_or_else_by_the_other_results():
    with pytest.raises(FormbookError, match=r"row 31: Ash 21-0 Elm .* looks like a slip"):
        fb.ratings(results=frame(*SEASON, (DAY, "Ash", "Elm", 21, 0)))
    with pytest.raises(FormbookError, match="looks like a slip"):
        fb.ratings(results=frame(*SEASON[::2], (DAY, "Ash", "Elm", 21, 0)))
    hopeless = [(DAY + timedelta(4 * k), club, "Yew", 9 + 3 * k, 0) for k, club in enumerate(CLUBS)]
    assert fb.ratings(results=frame(*SEASON, *hopeless)).to_frame()["team"][-1] == "Yew"


def test_a_lone_high_score_is_judged_by_its_pool():
    fb.add(frame(*((*row[:3], 17 + 7 * row[3], 13 + row[4]) for row in SEASON)), pool="rugby")
    assert fb.add("Ash 45-3 Elm", pool="rugby", date=DAY).tallies[0].new == 1
    fb.add(frame(*SEASON), pool="sunday")
    with pytest.raises(FormbookError, match="looks like a slip"):
        fb.add("Ash 45-3 Elm", pool="sunday", date=DAY)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Women's friendlies\n{header}\n{row}"),
        ("a.csv", "{header}\n2026-12-19,Iran,Iraq,1,0\nWomen\n{row}"),
        ("a.csv", "competition,division,{header}\nFriendly,Women,{row}"),
        ("women/a.csv", "{header}\n{row}"),
    ],
)
def test_womens_rows_stay_out_of_the_mens_pool_wherever_they_are_marked(tmp_path, name, text):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text(text.format(header=",".join(COLUMNS), row="2026-12-20,Japan,Wales,2,0"))
    with pytest.raises(FormbookError, match="Japan v Wales is for women"):
        fb.add(path, pool=MEN)


def test_a_title_tells_a_pool_whose_its_stored_rows_were(tmp_path):
    fb.add(frame(*SEASON), pool="county")
    (path := tmp_path / "a.csv").write_text("Women's league\n" + frame(*SEASON).write_csv())
    assert fb.add(path, pool="county").tallies[0].new == 0


def test_a_days_internationals_used_alone_point_to_the_pool():
    made = fb.match("Japan", "Qatar", results=frame((DAY, "Japan", "Qatar", 1, 0)))
    assert any("--pool adds them" in note for note in made.notes)
