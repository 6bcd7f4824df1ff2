"""The pool europe, and the countries' pools that are its parts."""

from datetime import date, timedelta

import polars as pl
import pytest

import formbook as fb
from formbook.competitions import catalog
from formbook.competitions.result_rows import rows_of
from formbook.data.clubs import club_countries
from formbook.data.matches import conform
from formbook.data.readers.matches.scores import read_scores
from formbook.data.store.clocks import ObservationClock
from formbook.pools import edits
from formbook.pools.ledger import ABSENT
from formbook.pools.snapshot import shipped

CUP = "champions-league-2026-27"


def rating(team, pool="europe", **options):
    return fb.ratings(pool, **options).teams.filter(team=team)["rating"].item()


def seen(pool="europe", **options):
    return fb.ratings(pool, **options).provenance.results


def seasons(shared, *divisions):
    folder = shared / "data/leagues/football-data"
    return [folder / year / f"{name}.csv" for year in ("2425", "2526") for name in divisions]


def test_the_snapshot_holds_every_shipped_result_and_only_listed_clubs():
    snapshot = shipped("europe")
    tables = [table for name, spec in catalog.leagues().items() for table in spec.results(name)]
    tables += [catalog.shipped(e.name).results() for e in catalog.entries() if e.pool == "europe"]
    entry, news = snapshot.news(pl.concat(tables))
    assert (entry != ABSENT).all()
    assert news["extra_time"].fill_null(False).all()
    assert set(snapshot.teams) <= set(club_countries())


def test_a_part_has_the_ratings_of_its_countrys_clubs():
    whole, part = fb.ratings("europe", idle=True).teams, fb.ratings("portugal", idle=True).teams
    assert whole.filter(country="POR").select("team", "rating").equals(part["team", "rating"])


@pytest.mark.parametrize("pools", [["europe"], ["europe", "england"]])
def test_a_result_moves_its_clubs_everywhere_and_counts_once(pools):
    before, results = rating("Hull"), seen()
    for pool in pools:
        fb.add("Hull 5-0 Arsenal", pool=pool, date="2026-12-05")
    assert rating("Hull") == rating("Hull", "england") > before
    assert seen() == seen("england") == seen("spain") == results + 1
    assert fb.table("premier-league-2026-27").results_to == date(2026, 12, 5)


def test_a_uefa_result_moves_a_club_in_its_league():
    before = rating("Arsenal", "england")
    fb.add("Celtic 4-0 Arsenal", pool="europe", date="2026-12-15")
    assert rating("Arsenal") == rating("Arsenal", "england") < before


def test_a_missing_result_of_this_season_is_rated_in_its_place():
    before, results = rating("Arsenal"), seen()
    fb.add("Celtic 4-0 Rangers", pool="scotland", date="2026-09-20")
    after = fb.ratings("europe")
    assert after.provenance.results == results + 1
    assert not any("Refitted" in note for note in after.notes)
    assert rating("Arsenal") == pytest.approx(before, abs=0.01)


def test_any_day_of_the_season_sees_the_results_before_it(shared):
    files = (shared / "data/europe/2026-27").glob("*.csv")
    days = pl.concat(pl.read_csv(f).drop_nulls("home_goals").select("date") for f in files)["date"]
    second_tier = 12
    since = seen("italy", as_of="2026-10-21") - seen("italy", as_of="2026-07-10")
    assert since == (days < "2026-10-21").sum() + second_tier


def test_a_providers_old_quirks_leave_the_shipped_ratings_standing(shared, tmp_path):
    before = rating("Arsenal")
    rows = pl.read_csv(seasons(shared, "E0")[1], infer_schema=False)
    quirk = pl.when(pl.int_range(pl.len()) == 7).then(pl.lit("9")).otherwise("FTHG")
    rows.with_columns(FTHG=quirk, FTR=None).write_csv(tmp_path / "E0.csv")
    fb.add(tmp_path / "E0.csv", pool="england")
    for pool in ("england", "europe"):
        assert rating("Arsenal", pool) == before
        assert any("Left out of the ratings" in note for note in fb.ratings(pool).notes)


def test_an_old_correction_is_rated_in_its_country_and_set_aside_in_europe(shared):
    before = rating("Arsenal")
    fb.add(seasons(shared, "E0", "E1"), pool="england")
    fb.correct("Arsenal 9-0 Fulham", pool="england", date="2026-05-02")
    after_a_win = rating("Arsenal", "england")
    fb.correct("Arsenal 0-9 Fulham", pool="england", date="2026-05-02")
    england = fb.ratings("england")
    assert any("without other countries" in note for note in england.notes)
    assert england.teams.filter(team="Arsenal")["rating"].item() < after_a_win
    assert rating("Arsenal") == before
    notes = " ".join(fb.forecast(CUP, sims=100).notes)
    assert "Arsenal v Fulham" in notes
    assert "Shakhtar Donetsk (none since October 2025)" in notes


def test_a_lower_division_is_rated_in_its_country_and_leaves_europe_alone(shared, tmp_path):
    before = rating("Arsenal")
    rows = pl.read_csv(seasons(shared, "SP2")[1], infer_schema=False)
    rows = rows.with_columns(pl.col("HomeTeam", "AwayTeam") + " Town", Div=pl.lit("E2"))
    rows.write_csv(tmp_path / "E2.csv")
    fb.add(tmp_path / "E2.csv", pool="england")
    assert fb.match("Santander Town", "Zaragoza Town", neutral=True).through > 0.55
    assert rating("Arsenal") == before
    with pytest.raises(fb.FormbookError, match="looks back"):
        fb.ratings("europe", as_of="2024-01-01")


def test_a_stored_spelling_is_known_by_its_results(shared):
    rows = pl.read_csv(shared / "data/europe/2026-27/ITA.csv", try_parse_dates=True)
    rows = rows.drop_nulls("home_goals").rename(lambda name: name.replace("goals", "score"))
    rows = rows.with_columns(
        pl.col("home_team", "away_team").replace("Inter", "Nerazzurri"),
        source=pl.lit("mine"),
        typed=True,
    )
    before, results = rating("Inter"), seen()
    edits.store({"results": [conform(rows)]}, "italy", ObservationClock(), ["Nerazzurri"])
    assert (seen(), seen("italy")) == (results, results)
    assert rating("Inter", "italy") == pytest.approx(before)
    assert fb.match("Nerazzurri", "Milan", pool="italy").home == "Inter"


def test_clubs_of_two_countries_are_priced_as_in_uefas_cups():
    game = fb.match("Arsenal", "Celtic")
    assert (game.provenance.pool, game.host) == ("europe", "Arsenal")
    assert "UEFA" in game.venue
    assert any("Less certain" in note and "Celtic" in note for note in game.notes)
    derby = fb.match("Arsenal", "Chelsea")
    assert (derby.provenance.pool, derby.notes) == ("england", [])


def test_part_of_a_name_is_answered_with_the_clubs_that_have_it():
    with pytest.raises(fb.FormbookError, match=r'Did you mean "Aston Villa" or "Villarreal"'):
        fb.match("Villa", "Celtic", pool="europe")


def test_leagues_are_ranked_by_their_current_clubs(shared):
    current = pl.read_csv(shared / "data/europe/2026-27/ENG.csv")["home_team"].unique()
    clubs = fb.ratings(country="England").teams.filter(pl.col("team").is_in(current.implode()))
    leagues = fb.ratings(leagues=True).teams
    top = leagues.row(by_predicate=pl.col("league") == "Premier League", named=True)
    assert (top["clubs"], top["less_certain"]) == (20, False)
    assert top["rating"] == pytest.approx(clubs["rating"].mean())
    assert top["sd"] < leagues.filter(division="UKR", less_certain=True)["sd"].item()


def test_an_alias_holds_in_every_pool_that_has_the_club():
    fb.alias("Gooners", "Arsenal", pool="england")
    fb.alias("Toon", "Newcastle", pool="europe")
    assert fb.match("Gooners", "Celtic", pool="europe").home == "Arsenal"
    fb.add("Toon 1-0 Gooners", pool="england", date="2026-12-23", tournament="FA Cup")
    assert fb.stored("england").rows["home_team", "away_team"].row(0) == ("Newcastle", "Arsenal")


def test_a_score_days_from_its_fixture_is_the_leagues():
    due = fb.forecast("premier-league-2026-27", sims=100).matches.row(0, named=True)
    day = due["date"] + timedelta(4)
    fb.add(f"{due['home']} 1-0 {due['away']}", pool="europe", date=day)
    assert fb.stored("europe").rows["tournament", "date"].row(0) == ("E0", day)


@pytest.mark.parametrize(("day", "rows"), [(date(2027, 2, 13), 0), (date(2027, 2, 17), 1)])
def test_two_clubs_of_a_country_meet_in_uefas_cup_only_on_its_days(day, rows):
    score = read_scores(["Arsenal 1-0 Liverpool"], day=day, hypothetical=True)
    assert len(rows_of(catalog.shipped("champions-league-2026-27"), score)) == rows
