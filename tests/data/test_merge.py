from datetime import date, timedelta
from itertools import permutations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorelines import lines, matches

from formbook.data.gather import gather
from formbook.data.matches import HAS_RESULT, SCHEMA
from formbook.data.merge import merge
from formbook.errors import FormbookError

FRIENDLY = {"tournament": "Friendly", "neutral": False}
LEAGUE = {"season": "2025/26"}

# Two teams meet on each ground once, a week apart from any other match.
SEASON = [
    f"{date(2025, 8, 2) + timedelta(weeks=week)} {home} {week % 3 + 1}-{week % 2} {away}"
    for week, (home, away) in enumerate(permutations("ABCD", 2))
]


def test_nothing_merges_to_an_empty_canonical_table():
    assert merge([]).schema == SCHEMA


def test_swapped_sides_on_neutral_ground_count_once_with_the_columns_of_both():
    first = matches("2026-06-11 Japan 2-1 Qatar", neutral=True, city="Doha", home_shots=9)
    second = matches("2026-06-12 Qatar 1-2 Japan", home_odds=5.0, away_odds=1.5, home_red=1)
    (row,) = merge([first, second]).to_dicts()
    assert (row["date"], row["home_team"], row["home_score"]) == (date(2026, 6, 11), "Japan", 2)
    assert (row["city"], row["home_shots"], row["home_odds"]) == ("Doha", 9, 1.5)
    assert (row["home_red"], row["away_red"]) == (None, 1)


def test_a_typed_row_the_other_way_round_is_the_same_match(caplog):
    provider = matches("2026-06-11 Japan 2-1 Qatar", **FRIENDLY)
    typed = matches("2026-06-11 Qatar 1-2 Japan", typed=True)
    assert lines(merge([provider, typed])) == lines(merge([typed, provider])) == lines(provider)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("second", "columns"),
    [
        ("2026-06-04 B 0-1 A", {"tournament": "Cup qualification", "neutral": False}),
        ("2026-06-02 B 0-1 A", {"tournament": "Cup qualification", "neutral": False}),
        ("2026-06-03 A 1-0 B", FRIENDLY),
        ("2026-06-04 A 2-0 B", {}),
        ("2026-06-04 A 1-0 B", FRIENDLY),
        ("2026-06-02 A 3-0 B", FRIENDLY),
        ("2026-11-04 A 1-0 B", LEAGUE),
    ],
)
def test_two_legs_and_repeated_meetings_stay_two_matches(second, columns):
    first = "2026-06-01 A 1-0 B"
    assert lines(merge([matches(first, **columns), matches(second, **columns)])) == [first, second]


def test_the_same_score_days_apart_with_no_other_evidence_stops_until_one_file_lists_both():
    twice = ["2026-06-01 A 1-0 B", "2026-06-04 A 1-0 B"]
    apart = [matches(line) for line in twice]
    with pytest.raises(FormbookError, match=r"may be the same match as A 1-0 B \(2026-06-01"):
        merge(apart)
    assert lines(merge([matches(*twice), *apart])) == twice


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("copy", "columns", "copied"),
    [
        ("2025-08-19 A 3-0 D", {"tournament": "Cup"}, {}),
        ("2025-08-19 D 0-3 A", FRIENDLY, {}),
        ("2025-08-19 A 3-0 D", {"tournament": "Cup qualification"}, {"tournament": "CQ"}),
        ("2025-08-26 A 3-0 D", FRIENDLY, FRIENDLY),
        ("2025-08-26 D 0-3 A", {"neutral": True}, {}),
        ("2026-01-26 A 3-0 D", {"tournament": "Cup"}, {"tournament": "cup"}),
    ],
)
def test_a_match_that_a_covering_source_lists_once_counts_once(copy, columns, copied, step):
    listing = matches(*SEASON, "2026-03-01 C 5-5 D", **columns)
    merged = merge([listing, matches(copy, source="mine.csv", **copied)][::step])
    assert merged.height == listing.height
    assert date(2025, 8, 16) not in merged["date"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("other", "columns"),
    [
        ("2025-08-19 A 1-1 D", {"tournament": "Cup"}),
        ("2025-08-19 D 0-3 A", {"tournament": "Cup", "neutral": False}),
        ("2025-08-26 A 3-0 D", FRIENDLY),
    ],
)
def test_another_score_ground_or_competition_is_another_match(other, columns, step):
    listing = matches(*SEASON, tournament="Cup", neutral=False)
    assert merge([listing, matches(other, source="mine.csv", **columns)][::step]).height == 13


def test_sources_that_share_nothing_say_nothing_of_each_others_days():
    later = [f"{date.fromisoformat(line[:10]) + timedelta(10)}{line[10:]}" for line in SEASON]
    assert merge([matches(*SEASON), matches(*later, source="more.csv")]).height == 24


@pytest.mark.parametrize("step", [1, -1])
def test_undated_results_repeat_a_season_only_if_most_of_them_do(step):
    grid = [f"undated{line[10:]}" for line in SEASON]
    assert lines(merge([matches(*SEASON), matches(*grid)][::step])) == SEASON
    other = [grid[0], *(line.replace("-", "-1") for line in grid[1:])]
    assert merge([matches(*SEASON), matches(*other)][::step]).height == 24


def test_rows_of_one_source_never_merge_and_the_exact_date_pairs_first():
    twice = ["2026-06-01 A 1-0 B", "2026-06-02 A 1-0 B"]
    merged = merge([matches(*twice), matches(twice[1], home_shots=7)])
    assert (lines(merged), merged["home_shots"].to_list()) == (twice, [None, 7])


def test_a_typed_score_beats_a_providers_and_otherwise_the_later_source_wins(caplog):
    old = matches("2026-06-01 A 1-1 B", source="old.csv", shootout_winner="A")
    new = matches("2026-06-01 A 2-1 B", source="new.csv")
    typed = matches("2026-06-01 A 1-3 B", typed=True)
    assert merge([old, new]).select("home_score", "shootout_winner").row(0) == (2, None)
    assert caplog.messages == [
        "old.csv, row 2: A 1-1 B (2026-06-01) disagrees with new.csv, row 2. "
        "Kept A 2-1 B (2026-06-01)."
    ]
    assert lines(merge([typed, old, new])) == lines(typed)


@pytest.mark.parametrize(
    "fixture",
    [
        matches("2025-10-03 A v B"),
        matches("undated A v B", **LEAGUE),
        matches("undated A v B"),
        matches("2025-08-10 A v B", **LEAGUE),
        matches("2025-08-10 A v B", status="postponed"),
    ],
)
def test_a_result_fills_its_fixture(fixture):
    result = matches("2025-10-05 A 2-0 B", typed=True)
    assert merge([fixture.with_columns(city=pl.lit("Leeds")), result]).select(
        "date", "status", "city"
    ).rows() == [(date(2025, 10, 5), "played", "Leeds")]


@pytest.mark.parametrize(
    "other",
    [
        matches("2025-03-05 A 2-0 B"),
        matches("2025-10-05 B 2-0 A"),
        matches("2025-10-05 A 2-0 B", tournament="FA Cup"),
    ],
)
def test_last_season_the_return_match_and_a_cup_tie_leave_a_fixture_open(other):
    assert merge([matches("undated A v B", **LEAGUE), other]).height == 2


def test_a_fixture_takes_its_new_date():
    first = matches("2025-10-03 A v B", round="9", **LEAGUE)
    second = matches("2026-01-20 A v B", round="Matchday 9", **LEAGUE)
    assert lines(merge([first, second])) == lines(second)


@pytest.mark.parametrize("early", ["2025-08-12 D 3-1 C", "2025-08-12 D 0-0 C"])
def test_a_postponed_league_match_counts_once_on_the_day_it_was_played(early):
    true, stale = matches(*SEASON, **LEAGUE), matches(*SEASON[:-1], early)
    assert lines(merge([true, stale])) == lines(merge([stale, true])) == SEASON


def test_a_surplus_meeting_stops_unless_each_source_covers_both_days(caplog):
    true, stale = matches(*SEASON, **LEAGUE), [*SEASON[:-1], "2025-08-12 D 7-7 C"]
    with pytest.raises(FormbookError, match=r"D 7-7 C .* may be the same match as D 3-1 C"):
        merge([true, matches(*stale)])
    last = "2025-11-01 A 1-0 E"
    merged = merge([matches(*stale, last), matches(*SEASON, last, source="new.csv", **LEAGUE)])
    assert lines(merged) == [*SEASON, last]
    assert "D 7-7 C (2025-08-12) disagrees with new.csv" in caplog.text


def test_a_second_phase_is_not_taken_for_the_first():
    again = "2026-04-04" + SEASON[0][10:]
    later = matches(*SEASON[4:], again, **LEAGUE)
    assert lines(merge([matches(*SEASON, **LEAGUE), later])) == [*SEASON, again]


def test_known_rulings_are_marked_under_any_spelling():
    table = matches("2018-05-20 Lech Poznań 0-3 Legia Warszawa", "2018-05-20 Rovers 0-3 Legia")
    assert merge([table])["status"].to_list() == ["awarded", "played"]


@settings(max_examples=20)
@given(st.lists(st.sets(st.sampled_from(SEASON), min_size=1), min_size=1, max_size=4))
def test_overlapping_extracts_of_a_season_merge_to_their_union(extracts):
    merged = merge([matches(*sorted(extract, reverse=True), **LEAGUE) for extract in extracts])
    assert lines(merged) == sorted(set().union(*extracts))
    assert merge([merged, merged]).equals(merged)


@pytest.mark.parametrize("step", [1, -1])
def test_the_real_polish_sources_agree_on_4082_matches(shared, step):
    files = ["football-data/POL.csv", "poland/ekstraklasa-2020-26-xg.csv"][::step]
    merged = gather([shared / "data/leagues" / file for file in files], pool="poland")
    assert (merged.height, merged.filter(status="awarded").height) == (4082, 3)
    assert merged["home_xg"].count() > 1700
    postponed = merged.filter(home_team="Legia", away_team="Piast Gliwice", season="2025/26")
    assert lines(postponed) == ["2025-12-14 Legia 0-1 Piast Gliwice"]


def test_four_real_english_sources_make_one_season(shared, caplog):
    files = [
        "fixturedownload/epl-2025-26.csv",
        "openfootball/2025-26_en.1.json",
        "football-data/2526/E0.csv",
        "understat/EPL_2025.json",
    ]
    merged = gather([shared / "data/leagues" / file for file in files], pool=None)
    whole = merged.filter(HAS_RESULT).drop_nulls(["home_xg", "home_odds", "round"])
    assert (merged.height, whole.height, caplog.messages) == (380, 380, [])
