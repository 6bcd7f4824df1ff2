"""Which rows of a user's files are the league's."""

from datetime import date

import polars as pl
import pytest
from seasons import season_rows

import formbook as fb
from formbook.competitions import catalog


def played(*files, **options):
    rows = fb.table(files[0], files[1:], **options).rows
    return rows.height, rows["played"].sum() // 2


def labelled(rows, label):
    return rows.with_columns(division=pl.lit(label, pl.String))


def other_division():
    return season_rows(names=[f"Town {letter * 3}" for letter in "ABCDEFGH"])


def test_a_match_stays_in_the_league_when_another_source_labels_it():
    rows = season_rows()[:20]
    assert played(rows, labelled(rows, "One"), labelled(other_division(), "Two")) == (7, 20)


def test_cup_matches_in_an_unlabelled_league_do_not_count():
    rows = season_rows()
    assert played(pl.concat([labelled(rows[:20], None), labelled(rows[20:22], "Cup")])) == (7, 20)


@pytest.mark.parametrize("label", [None, "One"])
def test_a_season_may_come_in_several_files(label):
    rows = labelled(season_rows(start=date(2024, 12, 7)), label)
    assert played(rows[:3], rows[3:20], rows[20:22]) == (7, 22)


def test_two_divisions_are_told_apart():
    both = pl.concat([labelled(season_rows(), "One"), labelled(other_division(), "Two")])
    assert "--division" in fb.table(both).caveats[0]
    assert played(both, division="one") == (7, 42)
    assert fb.forecast(both, division="one", sims=100).teams.height == 7
    with pytest.raises(fb.FormbookError, match="never meet"):
        fb.table(both.drop("division"))


@pytest.mark.parametrize(("season", "label"), [("Spring", "Spring"), ("24-25", "2024/25")])
def test_a_season_may_have_any_name(season, label):
    rows = season_rows()[:20].with_columns(season=pl.lit(season))
    assert fb.table(rows, season=season).title.endswith(label)


def test_a_row_listed_twice_counts_once(caplog):
    rows = season_rows()
    assert fb.table(pl.concat([rows[:9], rows[8]])).to_frame()["played"].sum() == 18
    assert "listed twice" in caplog.text


def test_a_file_that_stands_alone_sees_no_shipped_season(tmp_path):
    path = tmp_path / "epl-2024-25.csv"
    clubs = catalog.leagues()["premier-league"].seasons["2026/27"].teams
    season_rows(names=list(clubs))[:50].write_csv(path)
    season = fb.forecast(path, sims=100)
    assert season.title == "Premier League 2024/25"
    assert season.provenance.results == 50


def test_an_early_season_of_a_shipped_league_needs_only_its_own_file(shared):
    file = shared / "data/leagues/football-data/2324/D1.csv"
    assert fb.forecast("bundesliga-2023-24", file, as_of="2024-01-01", sims=100).completed == 143


def test_two_seasons_in_one_year_are_both_kept():
    later = season_rows(8, start=date(2024, 5, 25)).filter(pl.col("home_team") != "Club Aa")
    rows = pl.concat(
        [season_rows(start=date(2024, 1, 6)), later.filter(pl.col("away_team") != "Club Aa")]
    )
    assert played(rows, season="2024") == (7, 42)
    assert fb.table(rows).title.endswith("2024 (2)")


def test_a_stray_match_after_a_break_starts_no_season(tmp_path):
    fb.add(
        pl.concat([labelled(season_rows()[:20], "One"), labelled(other_division()[:20], "Two")]),
        pool="park",
    )
    fb.add("Town AAA 1-0 Town BBB", date="2024-11-02", pool="park")
    path = tmp_path / "one.toml"
    path.write_text('title = "One"\npool = "park"\n[league]\n')
    assert played(path) == (7, 20)


def test_results_that_a_snapshot_holds_may_be_dated_by_their_weekend(shared):
    file = shared / "data/leagues/fixturedownload/epl-2025-26.csv"
    assert fb.forecast("premier-league-2025-26", file, sims=100).completed == 100


def test_a_backtest_finds_two_tiers_without_labels():
    top, lower = season_rows(), other_division()
    clubs = [*top["home_team"].unique().sort()[1:], lower["home_team"][0]]
    later = season_rows(names=clubs, start=date(2025, 8, 9))
    named = [labelled(top, "1"), labelled(lower, "2"), labelled(later, "1")]
    expected = fb.backtest(named, start="2025-08-01").summary()["rps"][0]
    for files in ([top, lower, later], pl.concat([top, lower, later])):
        assert fb.backtest(files, start="2025-08-01").summary()["rps"][0] == pytest.approx(expected)


def test_two_scores_for_one_match_are_refused_unless_their_rounds_differ():
    rows = season_rows()[:12].with_columns(round=pl.lit("1"))
    again = rows[5].with_columns(pl.col("home_score") + 1)
    with pytest.raises(fb.FormbookError, match="Delete the wrong row"):
        fb.table(pl.concat([rows, again]))
    twice = fb.table(pl.concat([rows, again.with_columns(round=pl.lit("2"))]))
    assert twice.rows["played"].sum() == 26
