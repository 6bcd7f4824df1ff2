from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorelines import frame, lines

import formbook as fb
from formbook.data.names import Names
from formbook.data.store import visible

NATIONS = "men-international"
HISTORY = [
    "2025-03-01 Rovers 1-0 Albion",
    "2025-03-01 Town 2-2 Wanderers",
    "2025-03-08 Albion 0-3 Town",
    "2025-03-15 Wanderers 1-1 Town",
]
TODAY = datetime.now(UTC).date()


def seen(pool="pub"):
    return lines(visible(pool))


@pytest.fixture(autouse=True)
def pub(home):
    fb.add(frame(*HISTORY), pool="pub")


def provider_file(folder, score, odds):
    path = folder / "E0.csv"
    header = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,B365H,B365D,B365A"
    path.write_text(f"{header}\nE0,22/03/2025,Rovers,Town,{score},H,{odds},3.4,4.1\n")
    return path


def test_a_correction_is_a_new_version_that_the_old_file_does_not_undo():
    assert fb.correct("Albion 2-1 Rovers", pool="pub").tallies[0].changed == 1
    assert fb.add(frame(*HISTORY), pool="pub").tallies[0].overruled == 1
    assert seen() == ["2025-03-01 Rovers 1-2 Albion", *HISTORY[1:]]
    versions = fb.stored("pub", team="rovers", history=True).rows
    assert versions.select("action", "home_score").rows() == [("add", 1), ("correct", 2)]


def test_correcting_twice_stores_one_version_and_a_file_can_restore_the_first():
    for _ in range(2):
        fb.correct("Rovers 1-2 Albion", pool="pub")
    assert fb.stored("pub", history=True).rows.height == 5
    fb.correct(frame(*HISTORY), pool="pub")
    assert seen() == HISTORY


def test_a_correction_states_the_whole_outcome():
    fb.correct("Rovers 1-1 Albion (3-4 pens)", pool="pub")
    assert visible("pub")["shootout_winner"][0] == "Albion"
    fb.correct("Rovers 1-1 Albion", pool="pub")
    assert visible("pub")["shootout_winner"][0] is None


def test_a_moved_match_stays_moved():
    fb.correct("Rovers v Albion", pool="pub", move_to="2025-02-10", tournament="Shield")
    fb.add(frame(*HISTORY), pool="pub")
    assert seen() == ["2025-02-10 Rovers 1-0 Albion", *HISTORY[1:]]
    assert visible("pub")["tournament"][0] == "Shield"


def test_a_retraction_holds_until_it_is_corrected():
    assert fb.retract("Albion v Rovers", pool="pub").tallies[0].retracted == 1
    fb.add(frame(*HISTORY), pool="pub", backfill=True)
    assert seen() == HISTORY[1:]
    fb.correct("Rovers 1-0 Albion", pool="pub")
    assert seen() == HISTORY


def test_a_providers_new_odds_neither_undo_a_correction_nor_revive_a_retraction(tmp_path):
    fb.add(provider_file(tmp_path, "2,0", 1.9), pool="pub")
    fb.correct("Rovers 3-0 Town", pool="pub")
    fb.add(provider_file(tmp_path, "2,0", 2.1), pool="pub")
    assert visible("pub").select("home_score", "home_odds").row(-1) == (3, 2.1)
    fb.retract(fb.stored("pub").rows["record"][-1], pool="pub")
    fb.add(provider_file(tmp_path, "2,0", 2.2), pool="pub")
    assert seen() == HISTORY


@pytest.mark.parametrize(
    ("amend", "text", "options", "message"),
    [
        (fb.retract, "Town v Wanderers", {}, "any of 2 stored matches"),
        (fb.retract, "Rovers 5-0 Albion", {}, "not what is stored"),
        (fb.retract, "Rovers v Town", {}, "no stored match"),
        (fb.retract, "99", {}, "no record 99"),
        (fb.retract, "Rovres v Town", {}, 'Did you mean "Rovers"'),
        (fb.correct, "Rovers 2-0 Albion", {"date": "2025-03-02"}, "no match .* on 2025-03-02"),
        (fb.correct, "Rovers v Albion", {}, "Say what is wrong"),
        (fb.correct, "Rovers v Albion", {"move_to": "2199-01-01"}, "in the future"),
    ],
)
def test_an_unclear_amendment_is_refused(amend, text, options, message):
    with pytest.raises(fb.FormbookError, match=message):
        amend(text, pool="pub", **options)
    assert seen() == HISTORY


def test_a_shipped_match_is_overridden_by_a_stored_row():
    fb.retract("Senegal v Morocco", pool=NATIONS, date="2026-01-18")
    fb.correct("Bolivia 2-1 Panama", pool=NATIONS, date="2026-01-18", move_to="2026-01-25")
    assert visible(NATIONS).select("home_team", pl.col("date").dt.day(), "status").rows() == [
        ("Bolivia", 18, "void"),
        ("Senegal", 18, "void"),
        ("Bolivia", 25, "played"),
    ]
    with pytest.raises(fb.FormbookError, match="no match"):
        fb.retract("Senegal v Morocco", pool=NATIONS, date="2026-01-19")


def test_an_alias_resolves_from_then_on():
    fb.alias("The Albs", "albion", pool="pub")
    assert Names(["Albion"], "pub").find("the albs") == "Albion"
    fb.add("the albs 2-0 Rovers", pool="pub", date="2025-04-01")
    assert seen()[-1] == "2025-04-01 Albion 2-0 Rovers"


def test_an_alias_joins_a_split_team_and_keeps_its_amendments():
    split = frame(
        "2025-03-01 Rovs 1-0 Albion", "2025-04-01 Rovs 1-0 Town", "2025-04-08 Town 1-0 Rovs"
    )
    fb.add(split, pool="pub", new_teams=["Rovs"], backfill=True)
    fb.correct("Rovs 4-0 Town", pool="pub", date="2025-04-01")
    fb.retract("Rovs v Town", pool="pub", date="2025-04-08")
    fb.alias("Rovs", "Rovers", pool="pub")
    fb.add(split, pool="pub")
    assert seen() == [*HISTORY, "2025-04-01 Rovers 4-0 Town"]
    assert "Rovs" in visible("pub", as_of=TODAY)["home_team"]


@pytest.mark.parametrize(
    ("name", "team", "pool", "message"),
    [
        ("Rovers", "Albion", "pub", "have played each other"),
        ("Niger", "Nigeria", NATIONS, "a team of its own"),
        ("Nippon", "Japn", NATIONS, 'Did you mean "Japan"'),
    ],
)
def test_an_alias_cannot_join_two_teams(name, team, pool, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.alias(name, team, pool=pool)


CHANGES = [
    lambda: fb.add(frame(*HISTORY), pool="pub"),
    lambda: fb.add("Rovers 7-0 Albion", pool="pub", date="2025-03-01"),
    lambda: fb.add("Rovs 0-3 Town", pool="pub", date="2025-03-08", new_teams=["Rovs"]),
    lambda: fb.add(frame(HISTORY[2], home_shots=4), pool="pub"),
    lambda: fb.correct("Albion 1-3 Town", pool="pub"),
    lambda: fb.correct("Rovers v Albion", pool="pub", move_to="2025-02-10"),
    lambda: fb.retract("Rovers v Albion", pool="pub"),
    lambda: fb.retract(2, pool="pub"),
    lambda: fb.alias("Rovs", "Albion", pool="pub"),
    lambda: fb.alias("Wanderers", "Rovers", pool="pub"),
]


@settings(max_examples=10)
@given(st.lists(st.sampled_from(CHANGES), min_size=2, max_size=6))
def test_nothing_done_today_changes_what_an_earlier_day_knew(tmp_path_factory, changes):
    days = [date(2025, 3, 2), date(2025, 3, 9), TODAY - timedelta(1), TODAY]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMBOOK_HOME", str(tmp_path_factory.mktemp("home")))
        fb.add(frame(*HISTORY), pool="pub")
        before = [visible("pub", as_of=day).write_csv() for day in days]
        for change in changes:
            with suppress(fb.FormbookError):
                change()
        assert [visible("pub", as_of=day).write_csv() for day in days] == before
