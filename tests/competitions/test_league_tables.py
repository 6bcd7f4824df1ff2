"""Real league tables, from results and the shipped rules and deductions."""

from functools import cache

import polars as pl
import pytest
from conftest import SHARED

import formbook as fb
from formbook.competitions import catalog
from formbook.data.names import Names

DATA = SHARED / "data" / "leagues"
POOLS = {"POL": "poland", "SP1": "spain"}


@cache
def table(league, season, stage="final"):
    """Rows by club, under the pool's spelling."""
    folder = "" if league == "POL" else season[2:4] + season[5:]
    path, as_of = DATA / "football-data" / folder / f"{league}.csv", None
    if stage != "final":
        days = pl.read_csv(path, infer_schema=False).filter(Season=f"{season[:4]}/20{season[5:]}")
        as_of = days["Date"].str.to_date("%d/%m/%Y").sort()[240]
    rows = fb.table(path, season=season, as_of=as_of).rows.to_dicts()
    names = Names((), POOLS.get(league, "england"))
    return {names.canonical(row["team"]): row for row in rows}


def published(shared, name):
    rows = pl.read_csv(shared / "rules" / "leagues" / f"{name}.csv").to_dicts()
    for row in rows:
        team = Names((), POOLS[row["league"]]).canonical(row["team"])
        yield row, table(row["league"], row["season"], row["stage"])[team]


def test_every_tiebreak_case(shared):
    cases = list(published(shared, "tiebreak-cases"))
    assert len({case["case"] for case, _ in cases}) == 50
    for case, ours in cases:
        assert (ours["position"], ours["points"]) == (case["place"], case["points"]), case["case"]


def test_nine_whole_tables_with_splits_and_deductions(shared):
    columns = ("played", "goals_for", "goals_against", "adjustment", "points")
    for real, ours in published(shared, "tiebreak-tables"):
        assert [ours[key] for key in ("position", *columns)] == [
            real[k] for k in ("place", *columns)
        ], real


@pytest.mark.parametrize(("tier", "league"), [(1, "E0"), (2, "E1")])
def test_english_final_tables(shared, tier, league):
    standings = pl.read_csv(DATA / "standings" / "england-1888-2024.csv").filter(tier=tier)
    columns = ["position", "goals_for", "goals_against", "points"]
    for year in range(2005, 2024):
        ours = table(league, f"{year}/{year % 100 + 1:02}").values()
        real = standings.filter(season=year).sort("position").select(columns).rows()
        assert [tuple(row[key] for key in columns) for row in ours] == real, year


def test_a_deduction_counts_from_its_announcement(shared):
    def everton(day):
        rows = fb.table(DATA / "football-data" / "2324" / "E0.csv", as_of=day).rows
        return rows.filter(team="Everton")["adjustment"].item()

    days = ("2023-11-17", "2023-11-18", "2024-02-27", "2024-06-01")
    assert [everton(day) for day in days] == [0, -10, -6, -8]


def test_a_file_without_seasons_and_with_play_offs(shared):
    standings = fb.table("i-liga-2023-24", DATA / "poland" / "i-liga-2020-26.csv")
    assert standings.rows["played"].to_list() == [34] * 18
    assert standings.knockout["winner"][-1] == "Motor Lublin"
    assert not standings.notes


@pytest.mark.parametrize("name", catalog.leagues())
def test_every_shipped_league_plays_out(name):
    spec = catalog.leagues()[name]
    clubs = [f"Club {k}" for k in range(spec.league.clubs)]
    opening = {"date": "2040-08-20", "home_team": clubs[::2], "away_team": clubs[1::2]}
    season = fb.forecast(f"{name}-2040-41", pl.DataFrame(opening), new_teams=clubs, sims=500)
    for zone, first, last in season.zones.select("zone", "first", "last").rows():
        assert season.teams[f"p_{zone}"].sum() == pytest.approx(last - first + 1)
    if season.play_off:
        assert season.teams[f"p_{season.play_off}_by_play_off"].sum() == pytest.approx(1)
