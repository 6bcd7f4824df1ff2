import json
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorelines import frame, lines

import formbook as fb
from formbook.data.store import pools, visible

NATIONS = "men-international"
HISTORY = [
    "2025-03-01 Rovers 1-0 Albion",
    "2025-03-01 Town 2-2 Wanderers",
    "2025-03-08 Albion 0-3 Town",
    "2025-03-15 Wanderers 1-1 Rovers",
]
TODAY = datetime.now(UTC).date()


def seen(as_of=None, pool="pub"):
    return lines(visible(pool, as_of=as_of and date.fromisoformat(str(as_of))))


def counts(receipt):
    (tally,) = receipt.tallies
    return tally.new, tally.changed, tally.unchanged, tally.overruled


@pytest.fixture
def pub():
    return fb.add(frame(*HISTORY), pool="pub")


def test_reading_creates_nothing(home):
    assert (seen(), pools(), fb.stored().to_dict()) == ([], [], {"rows": []})
    assert not home.exists()


def test_a_first_history_is_known_from_the_end_of_each_match_day(pub):
    assert repr(pub).startswith("pub (a new pool), results: 4 new.")
    assert (seen("2025-03-08"), seen("2025-03-09"), seen()) == (HISTORY[:2], HISTORY[:3], HISTORY)
    assert fb.stored("pub").rows["backfilled"].all()


def test_later_rows_carry_their_true_time_until_backfilled(pub):
    late = frame("2025-03-22 Rovers 4-0 Town")
    fb.add(late, pool="pub")
    assert (seen(TODAY), len(seen(TODAY + timedelta(1)))) == (HISTORY, 5)
    assert fb.add(late, pool="pub", backfill=True).tallies[0].backfilled == 1
    assert len(seen("2025-03-23")) == len(seen()) == 5


def test_a_few_typed_rows_are_no_history():
    fb.add(frame(*HISTORY[:3]), pool="pub")
    fb.add(frame(*(f"2026-09-0{day} Japan 1-0 Qatar" for day in (1, 3, 5, 7, 9))), pool=NATIONS)
    assert seen(TODAY) == seen(TODAY, NATIONS) == []


def test_a_history_that_comes_second_is_backfilled_only_to_when_the_pool_was_begun():
    fb.add("Rovers 1-0 Town", pool="pub", date="2025-03-01", observed_at="2025-03-01T22:00")
    days = pl.date_range(date(2023, 6, 2), date(2025, 5, 1), "3d", eager=True)
    fb.add(frame(*(f"{day} Albion 2-0 Wanderers" for day in days)), pool="pub")
    assert seen(TODAY)[-1] == "2025-03-01 Rovers 1-0 Town"
    assert len(seen(TODAY)) == (days < date(2025, 3, 1)).sum() + 1


def test_both_clocks_cut_at_midnight_utc_and_known_fixtures_show(pub):
    rows = frame("2025-03-22 Rovers 4-0 Town", "2025-04-05 Town v Rovers")
    fb.add(rows, pool="pub", observed_at="2025-03-23T01:00+02:00")
    assert seen("2025-03-22") == HISTORY
    assert seen("2025-03-23")[4:] == lines(rows)
    fb.add("Town 1-0 Rovers", pool="pub", date="2025-04-05", observed_at="2025-04-04T23:00")
    assert seen("2025-04-05")[-1] == "2025-04-05 Town v Rovers"
    assert seen("2025-04-06")[-1] == "2025-04-05 Town 1-0 Rovers"


def test_a_backfilled_result_is_not_seen_before_the_day_that_another_file_gives():
    true = frame(*HISTORY, "2025-05-01 Albion 5-1 Rovers")
    fb.add([frame(*HISTORY, "2025-03-04 Albion 5-1 Rovers"), true], pool="pub")
    assert (seen("2025-05-01"), seen()) == (HISTORY, lines(true))


def test_adding_again_writes_nothing(pub, home):
    before = (home / "store.sqlite").read_bytes()
    assert counts(fb.add(frame(*reversed(HISTORY)), pool="pub")) == (0, 0, 4, 0)
    assert (home / "store.sqlite").read_bytes() == before


def test_a_double_header_stays_two_matches_however_often_it_is_added(pub):
    double = frame(*["2025-04-01 Rovers 1-0 Town"] * 2)
    double = double.with_columns(time=pl.Series(["10:00", "15:00"]))
    assert [counts(fb.add(double, pool="pub")) for _ in range(2)] == [(2, 0, 0, 0), (0, 0, 2, 0)]


def test_odds_may_arrive_later_and_their_scores_are_ignored(pub):
    odds = frame("2025-03-01 Rovers 9-9 Albion", home_odds=2.0, draw_odds=3.5, away_odds=4.0)
    assert counts(fb.add(odds, pool="pub", kind="odds")) == (0, 1, 0, 0)
    assert (seen(), visible("pub")["home_odds"][0]) == (HISTORY, 2.0)
    assert visible("pub", as_of=TODAY)["home_odds"].count() == 0


@pytest.mark.parametrize(
    ("bad", "options", "message"),
    [
        (frame("2025-04-01 Rovres 1-0 Town"), {}, 'row 1: unknown team "Rovres". Did you mean'),
        (frame("2199-04-01 Rovers 1-0 Town"), {}, "in the future"),
        ("Rovers 1-0 Town", {"observed_at": "2025-04-03"}, "cannot have been known"),
        ("Rovers 1-0 Town", {"observed_at": "2199-01-01"}, "is in the future"),
        ("Rovers 1-0 Town", {"observed_at": "noon"}, "is not a time"),
        ("Rovers 1-0 Town", {"observed_at": "2025-04-03", "backfill": True}, "not both"),
        ("Rovers 1-0 Town", {"pool": "pubb"}, 'Did you mean "pub"'),
        ("Rovers 1-0 Town", {"pool": "England"}, 'Did you mean "england"'),
        ("Rovers 1-0 Town", {"pool": "../pub"}, "cannot name a pool"),
        ("Rovers 1-0 Town", {"kind": "ranking"}, 'Did you mean "rankings"'),
        (frame("2025-04-01 Rovers 1-0 Town"), {"neutral": True}, "describe a typed score"),
        ("missing.csv", {}, "no such file"),
        ("Rovers 1-0 Town", {"kind": "odds"}, "no odds were found"),
    ],
)
def test_one_mistake_stores_nothing(pub, bad, options, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.add([frame("2025-03-29 Albion 1-0 Rovers"), bad], **{"pool": "pub"} | options)
    assert (seen(), pools()) == (HISTORY, ["pub"])


def test_pools_never_mix():
    fb.add("Japan 2-1 Qatar", pool="women-international", tournament="Friendly", neutral=True)
    (row,) = visible("women-international").select("date", "tournament", "neutral").rows()
    assert (row, seen(pool=NATIONS)) == ((date.today(), "Friendly", True), [])


@settings(max_examples=6)
@given(st.permutations(HISTORY))
def test_the_order_of_adding_does_not_matter(tmp_path_factory, order):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMBOOK_HOME", str(tmp_path_factory.mktemp("home")))
        for line in order:
            fb.add(frame(line), pool="pub", new_teams=["Rovers", "Albion", "Town", "Wanderers"])
        assert seen() == HISTORY


def test_odd_names_survive_the_store():
    odd = ['2025-03-01 A,"city":null 1-0 \\n\u2028Ω', "2025-03-02 =1+1 2-0 東京 FC"]
    rows = frame(*odd, city=["Łódź,", None])
    fb.add(rows, pool="pub")
    assert visible("pub")["home_team"].equals(rows["home_team"])
    assert json.dumps(fb.stored("pub", history=True).to_dict())


def test_real_sources_added_one_by_one_are_merged(shared):
    for file in ("football-data/POL.csv", "poland/ekstraklasa-2020-26-xg.csv"):
        fb.add(shared / "data/leagues" / file, pool="poland")
    assert (len(seen(pool="poland")), len(seen("2013-07-01", "poland"))) == (4082, 240)
    assert visible("poland")["home_xg"].count() > 1700


def test_a_missing_file_named_for_its_season_is_not_taken_for_a_score():
    with pytest.raises(fb.FormbookError, match="no such file"):
        fb.add("league 2024-25.csv.gz", pool="pub")


def test_undated_results_need_a_day_and_keep_it_when_the_file_grows():
    undated = frame(*HISTORY).drop("date")
    with pytest.raises(fb.FormbookError, match=r"no dates.*--date"):
        fb.add(undated, pool="pub")
    fb.add(undated.head(3), pool="pub", date="2025-03-10")
    fb.add(undated, pool="pub", date="2025-03-20")
    assert [line[:10] for line in seen()] == [*["2025-03-10"] * 3, "2025-03-20"]


def test_a_double_forfeit_decides_a_match_until_it_is_corrected(pub):
    fb.add(frame("2025-03-22 Rovers v Town"), pool="pub")
    forfeit = frame("2025-03-22 Rovers v Town", status="double-forfeit")
    assert "double-forfeit" in repr(fb.add(forfeit, pool="pub", backfill=True))
    assert visible("pub")["status"][-1] == "double-forfeit"
    assert seen("2025-03-22") == HISTORY
    fb.correct("Rovers 3-0 Town awarded", pool="pub", date="2025-03-22")
    assert seen()[-1] == "2025-03-22 Rovers 3-0 Town"
    fb.correct(forfeit, pool="pub")
    assert visible("pub")["status"][-1] == "double-forfeit"
    fb.retract("Rovers v Town", pool="pub", date="2025-03-22")
    assert seen() == HISTORY


def test_a_files_encoding_can_be_named(tmp_path):
    path = tmp_path / "wyniki.csv"
    path.write_bytes(frame("2025-03-01 Łąka 1-0 Górna").write_csv().encode("iso8859-2"))
    fb.add(path, pool="pub", encoding="iso8859-2")
    assert seen() == ["2025-03-01 Łąka 1-0 Górna"]
