"""New copies of a file, misdated rows, and retractions of one report among several."""

from datetime import UTC, date, datetime, timedelta
from itertools import permutations

import polars as pl
import pytest
from scorelines import frame, lines, matches

import formbook as fb
from formbook.data.store import visible
from formbook.data.store.change_set import ChangeSet
from formbook.data.store.database import writing
from formbook.data.store.kinds import RESULTS

NATIONS = "men-international"
TODAY = datetime.now(UTC).date()
SEASON = [
    f"{date(2025, 8, 2) + timedelta(weeks=week)} {home} {week % 3 + 1}-{week % 2} {away}"
    for week, (home, away) in enumerate(permutations(["Ash", "Brill", "Cole", "Dent", "Eye"], 2))
]
OLD, LAST = SEASON[:-1], SEASON[-1]
PHANTOM = "2025-09-02 Ash 7-7 Fen"
THIRD = "Ash 3-0 Dent"  # of 2025-08-16


def seen(as_of=None, pool="pub"):
    return lines(visible(pool, as_of=as_of and date.fromisoformat(str(as_of))))


@pytest.fixture(params=["provider", "own"])
def add(request, tmp_path):
    """Stores lines as a file in a provider's layout, or in the user's own."""

    def store(rows, name="results.csv", odds=2.0, **options):
        table = frame(*sorted(rows), home_odds=odds, draw_odds=3.5, away_odds=4.0)
        if request.param == "provider":
            table.columns = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "PSH", "PSD", "PSA"]
            table = table.with_columns(Div=pl.lit("X1"), FTR=None)
        table.write_csv(tmp_path / name)
        return fb.add(tmp_path / name, pool="pub", **options)

    return store


def redated(rows, day, score=THIRD):
    return sorted(f"{day} {score}" if THIRD in row else row for row in rows)


@pytest.mark.parametrize(
    ("rows", "name"), [(SEASON, "results.csv"), (SEASON, "newer.csv"), (OLD, "results.csv")]
)
def test_a_deleted_row_goes_from_now_on_and_the_old_copy_does_not_bring_it_back(add, rows, name):
    add([*OLD, PHANTOM])
    assert add(rows, name).tallies[0].retracted == 1
    assert PHANTOM in seen(TODAY)
    add([*OLD, PHANTOM])
    assert seen() == rows


@pytest.mark.parametrize(
    "part",
    [SEASON[:9], SEASON[9:], [*SEASON[::2], LAST], SEASON[:-3], SEASON[1:], [SEASON[0], LAST]],
)
def test_a_part_of_a_file_deletes_nothing(add, part):
    add(SEASON)
    add(part)
    add([*part, "2026-02-01 Ash 6-1 Eye"], odds=2.1)
    assert seen()[:-1] == SEASON


def test_a_row_that_has_become_unreadable_is_not_deleted(tmp_path):
    path = tmp_path / "X1.csv"
    table = frame(*SEASON).with_columns(Div=pl.lit("X1"), FTR=None)
    table.columns = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "Div", "FTR"]
    for text in (table[:-1].write_csv(), table.write_csv().replace("Ash,Dent,3", "Ash,Dent,x")):
        path.write_text(text)
        fb.add(path, pool="pub")
    assert seen() == SEASON


def test_a_newer_copy_stores_only_what_is_new(add):
    add(OLD)
    add(SEASON)
    assert fb.stored("pub", history=True).rows.height == len(SEASON)


def test_an_old_copy_does_not_delete_what_a_later_one_filled_in(add):
    gapped = [*SEASON[:5], *SEASON[6:]]
    for rows in (gapped, SEASON, gapped):
        add(rows)
    assert seen() == SEASON


@pytest.mark.parametrize(
    ("day", "score"),
    [
        ("2025-08-05", THIRD),
        ("2025-11-05", THIRD),
        ("2025-08-16", "Ash 0-2 Dent"),
        ("2025-11-05", "Ash 0-2 Dent"),
    ],
)
def test_a_moved_or_corrected_row_follows_the_newer_copy(add, day, score):
    add(OLD)
    add(redated(SEASON, day, score))
    add(OLD)
    assert seen() == redated(SEASON, day, score)


def test_the_users_word_outlasts_a_newer_copy(add):
    add([*OLD, PHANTOM])
    fb.correct("Ash 4-4 Dent", pool="pub", date="2025-08-16")
    fb.add(PHANTOM[11:], pool="pub", date="2025-09-02")
    add(redated(SEASON, "2025-08-26", "Ash 3-0 Dent"))
    assert seen() == sorted([PHANTOM, *redated(SEASON, "2025-08-26", "Ash 4-4 Dent")])


def test_a_match_that_the_user_moved_stays_moved_when_its_odds_change(add):
    add(OLD)
    fb.correct("Ash v Dent", pool="pub", date="2025-08-16", move_to="2025-08-05")
    add(SEASON, odds=2.1)
    assert seen() == redated(SEASON, "2025-08-05")


def test_a_deletion_is_known_from_the_stated_time(add):
    add([*OLD, PHANTOM])
    add(redated(SEASON, "2025-08-16", "Ash 0-2 Dent"), observed_at="2026-01-10")
    assert seen("2026-01-09") == sorted([*OLD, PHANTOM])
    assert seen("2026-01-11") == seen() == redated(SEASON, "2025-08-16", "Ash 0-2 Dent")


@pytest.mark.parametrize("backfill", [True, False])
@pytest.mark.parametrize("step", [1, -1])
def test_a_result_is_never_visible_before_it_was_played(add, backfill, step):
    true = redated(SEASON, "2025-11-05")
    first, second = [SEASON, true][::step]
    add(first)
    add(second, "other.csv", backfill=backfill)
    assert (seen("2025-11-05"), seen()) == ([row for row in true if row < "2025-11-05"], true)
    assert sum(THIRD in row for row in seen("2025-11-06")) == 1


def test_moving_a_backfilled_match_hides_it_until_its_new_day(add):
    add(SEASON)
    fb.correct("Ash v Dent", pool="pub", date="2025-08-16", move_to="2025-11-05")
    assert not any(THIRD in row for row in seen("2025-11-05"))


def test_a_typed_score_is_joined_once_a_file_covers_its_day(add):
    add(SEASON[:4])
    fb.add(THIRD, pool="pub", date="2025-09-10")
    try:
        add(SEASON)
    except fb.FormbookError as stop:  # nothing says that the user's own file is a league's
        advice = str(stop)
        assert "--date 2025-09-10 --move-to 2025-08-16" in advice
        fb.correct("Ash v Dent", pool="pub", date="2025-09-10", move_to="2025-08-16")
        add(SEASON)
    assert (len(seen()), sum(THIRD in row for row in seen())) == (len(SEASON), 1)


def test_a_score_typed_days_after_a_files_end_stops_with_a_mend_that_works(add):
    add(SEASON)
    with pytest.raises(fb.FormbookError, match="may be the same match"):
        fb.add(LAST[11:], pool="pub", date="2025-12-18")
    fb.correct("Eye v Dent", pool="pub", date=LAST[:10], move_to="2025-12-18")
    fb.add(LAST[11:], pool="pub", date="2025-12-18")
    assert len(seen()) == len(SEASON)


@pytest.mark.parametrize("typed_first", [True, False])
def test_retracting_a_typed_copy_leaves_the_files_match(add, typed_first):
    add(SEASON[3:])
    steps = [lambda: fb.add("Ash 9-0 Dent", pool="pub", date="2025-08-16"), lambda: add(SEASON)]
    for step in steps if typed_first else steps[::-1]:
        step()
    fb.retract("Ash v Dent", pool="pub", date="2025-08-16")
    assert seen() == SEASON
    fb.retract("Ash v Dent", pool="pub", date="2025-08-16")
    assert len(seen()) == len(SEASON) - 1


def test_a_correction_outlasts_a_newer_copy_with_other_odds(add):
    add(OLD)
    fb.correct("Ash 4-4 Dent", pool="pub", date="2025-08-16")
    add(SEASON, odds=2.1)
    assert seen() == redated(SEASON, "2025-08-16", "Ash 4-4 Dent")


def test_a_retracted_typed_score_does_not_keep_a_files_row_out(add):
    add(SEASON[3:])
    fb.add(THIRD, pool="pub", date="2025-08-16")
    fb.retract("Ash v Dent", pool="pub", date="2025-08-16")
    add(SEASON)
    assert seen() == SEASON


@pytest.mark.parametrize("record", [1, "Germany v Scotland"])
def test_retracting_a_copy_of_a_shipped_match_leaves_the_shipped_one(record):
    before = fb.table("euro-2024").rows
    fb.add("Germany 5-1 Scotland", pool=NATIONS, date="2024-06-14")
    fb.retract(record, pool=NATIONS, date="2024-06-14")
    assert seen(pool=NATIONS) == []
    assert fb.table("euro-2024").rows.equals(before)


def test_a_deliberate_void_outlasts_a_copy_and_is_lifted_by_its_number():
    final = {"pool": NATIONS, "date": "2026-07-19"}
    assert "results: 1 retracted.\n" in repr(fb.retract("Spain v Argentina", **final))
    fb.retract("Spain v Argentina", **final)
    fb.add("Argentina 2-0 Spain", **final)
    fb.retract("Spain v Argentina", **final)
    assert fb.table("world-cup-2026").champion is None
    fb.retract(1, pool=NATIONS)
    assert fb.table("world-cup-2026").champion == "Spain"


def test_the_void_that_the_first_release_wrote_for_a_retracted_copy_is_ignored():
    fb.add("Spain 1-0 Argentina aet", pool=NATIONS, date="2026-07-19")
    with writing() as database:
        draft = ChangeSet(database, NATIONS, RESULTS)
        void = matches("2026-07-19 Spain v Argentina", status="void", source="retract")
        draft.replace(void.with_columns(record=pl.lit(1, pl.Int64)))
        draft.write()
    assert fb.table("world-cup-2026").champion == "Spain"
    assert fb.stored(NATIONS, history=True).rows["status"].to_list() == ["played", "void"]
