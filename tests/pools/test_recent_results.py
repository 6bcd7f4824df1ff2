"""The shipped results since the World Cup, which are only a selection."""

from datetime import date

import polars as pl
import pytest

import formbook as fb
from formbook.data.matches import opposite

POOL = "men-international"
HEADER = "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"


def seen(**options):
    return fb.ratings(POOL, **options).provenance.results


@pytest.fixture
def recent(shared):
    rows = pl.read_csv(shared / "data/international/recent/results.csv", try_parse_dates=True)
    return rows.filter((pl.col("date") != date(2026, 9, 18)) | (pl.col("home_team") != "Vietnam"))


def test_the_asian_cup_says_what_its_results_cover():
    cup = fb.forecast("asian-cup-2027", as_of="2027-01-02", sims=100)
    assert cup.provenance.results_to == date(2026, 11, 17)
    assert any("after 2026-07-19 they are a selection" in note for note in cup.notes)
    assert not fb.ratings(POOL, as_of="2026-07-20").notes


def test_any_day_of_the_autumn_sees_the_results_before_it(recent):
    autumn = recent.filter(pl.col("date").is_between(date(2026, 7, 20), date(2026, 10, 3)))
    assert seen(as_of="2026-10-04") - seen(as_of="2026-07-20") == autumn.height


def test_a_missing_result_is_rated_in_its_place_with_no_download():
    before = seen()
    fb.add("Brazil 2-0 Chile", pool=POOL, date="2026-10-09", neutral=False)
    after = fb.ratings(POOL)
    assert after.provenance.results == before + 1
    assert not any("Refitted" in note for note in after.notes)


def test_the_providers_later_file_counts_each_match_once(shared, recent, tmp_path):
    turned = recent.filter("neutral").rename(lambda name: opposite(name) or name)
    stated = recent.filter(~pl.col("neutral").fill_null(False)).with_columns(neutral=False)
    days = pl.date_range(date(2026, 8, 1), date(2026, 11, 8), eager=True)
    missing = pl.DataFrame({"date": days}).with_columns(
        home_team=pl.lit("Peru"), away_team=pl.lit("Chile"), home_score=1, away_score=0
    )
    history = pl.read_csv(shared / "data/international/results.csv", try_parse_dates=True)
    later = pl.concat([history, turned, stated, missing], how="diagonal_relaxed")
    later.sort("date").write_csv(tmp_path / "results.csv")
    before = seen()
    fb.add(tmp_path / "results.csv", pool=POOL)
    after = fb.ratings(POOL)
    assert after.provenance.results == before + missing.height
    assert not any("selection" in note for note in after.notes)


def test_an_unknown_ground_is_rated_as_neutral(tmp_path):
    def japan(ground):
        rows = "2026-12-01,Iran,Oman,1,0,Friendly,,,FALSE\n"
        rows += f"2026-12-02,Japan,Qatar,0,3,Friendly,,,{ground}\n"
        (tmp_path / "new.csv").write_text(HEADER + rows)
        return fb.match("Japan", "Qatar", tmp_path / "new.csv", pool=POOL).p_home

    assert japan("") == japan("TRUE") != japan("FALSE")
