"""Whose results a pool takes, and whom the results can compare."""

from datetime import date

import polars as pl
import pytest
from races.seasons import linked, name, results

import formbook as fb
from formbook.data.readers.races.results import read_races
from formbook.data.sports import shipped_sports
from formbook.pools.race_checks import admitted
from formbook.pools.snapshot import shipped_athletes
from formbook.races.circuits import Circuits


def two_series(links=0, races=6, **options):
    """Athletes 0 to 11 race in one series and 20 to 31 in another, but for those in both."""
    other = results(races, 12, first=20, seed=1, **options)
    guests = {name(31 - i): name(i + 1) for i in range(links)}
    other = other.with_columns(pl.col("athlete").replace(guests), race="B " + pl.col("race"))
    return pl.concat([results(races, 12, **options), other]).drop("nation")


@pytest.mark.parametrize(("links", "reason"), [(0, "never met"), (2, "linked only by Racer")])
def test_a_race_needs_fields_that_results_connect(links, reason):
    with pytest.raises(fb.FormbookError, match=reason):
        fb.race([name(0), name(20)], two_series(links))


@pytest.mark.parametrize(
    ("starters", "rows"),
    [
        ([name(0), name(20)], two_series(3)),
        ([name(0), name(20)], two_series(1, races=2)),
        ([name(1), name(20)], two_series(1)),
        ([name(0), "New Comer"], two_series()),
    ],
)
def test_connected_athletes_and_newcomers_are_compared(starters, rows):
    assert fb.race(starters, rows, sims=1000).athletes["p_win"].sum() > 0.9


def test_visitors_show_which_series_is_stronger():
    """The village's second to fourth best come last in every national race."""
    village, national = results(10, 12, out=0), results(10, 12, out=0, first=20, seed=1)
    guests = national.filter(pl.col("place") <= 3).with_columns(
        athlete=pl.col("place").replace_strict({n: name(n) for n in (1, 2, 3)}),
        place=pl.col("place") + 12,
    )
    national = pl.concat([national, guests]).with_columns(race="National " + pl.col("race"))
    rows = pl.concat([village, national]).drop("nation")
    duel = fb.race([name(0), name(25)], rows, sims=100).head_to_head(name(0), name(25))
    assert duel["p_first"] < 0.25


def test_small_heats_that_mix_are_one_circuit():
    rows = results(12, 24, out=0).sample(fraction=1, shuffle=True, seed=0)
    rows = rows.with_columns(heat=pl.int_range(pl.len()).over("race") // 4)
    history = linked(rows.with_columns(pl.col("place").rank("min").over("race", "heat")))
    assert history["race_id"].n_unique() == 72
    assert Circuits(history).numbers([name(i) for i in range(24)]) == [1] * 24


def test_ratings_rank_each_circuit_on_its_own():
    rated = fb.ratings(results=two_series())
    circuits = rated.teams.partition_by("circuit")
    assert [table["rank"].to_list() for table in circuits] == [list(range(1, 13))] * 2
    assert [table["rating"].mean() for table in circuits] == pytest.approx([0, 0], abs=1e-9)
    assert any("separate circuits" in note for note in rated.notes)
    assert "circuit" not in fb.ratings(results=two_series(3)).teams


def test_championships_and_line_ups_need_one_circuit(tmp_path):
    rows = two_series(disciplines=["Sprint", "Pursuit", "Mass start", "Individual"])
    rows = rows.with_columns(
        nation=pl.col("athlete").str.slice(6, 1).replace({"b": "NOR", "c": "SWE"})
    )
    (calendar := tmp_path / "calendar.csv").write_text("date,sex,event\n2024-02-01,W,Sprint\n")
    with pytest.raises(fb.FormbookError, match=r"never met.*--roster"):
        fb.forecast(calendar, results=rows, sims=100)
    relay = rows.head(8).with_columns(
        discipline=pl.lit("Relay"),
        team=pl.int_range(8) // 4,
        place=pl.int_range(8) // 4 + 1,
        status=None,
    )
    with pytest.raises(fb.FormbookError, match="never met"):
        fb.lineup("NOR", "Relay", [rows, relay], sex="W", sims=100)


def stars(pool, sex, count=6):
    snapshot = shipped_athletes(pool)
    careers = snapshot.attendance.careers.sort("races", "athlete", descending=True)
    sexes = {athlete.name: athlete.sex for athlete in snapshot.athletes}
    return [athlete for athlete in careers["athlete"] if sexes[athlete] == sex][:count]


def sprint(athletes, **columns):
    usual = {"date": date(2026, 12, 5), "race": "Cup", "discipline": "Sprint"}
    return pl.DataFrame(
        {"athlete": athletes, "place": range(1, len(athletes) + 1)} | usual | columns
    )


MEN, WOMEN = stars("biathlon", "M"), stars("biathlon", "W")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (sprint(stars("nordic-combined", "M")), "race in nordic-combined"),
        (sprint([name(0), name(1)], discipline="Slalom"), "a race of alpine"),
        (sprint(MEN, sex="W"), "races with the men"),
        (sprint(MEN, race="Women's World Cup"), "races with the men"),
        (sprint(MEN + WOMEN), "has men .* and women"),
        (sprint(MEN, race="Junior World Championships"), 'marked "Junior"'),
        (sprint(MEN, category="U23"), 'marked "U23"'),
        (sprint(MEN, level="IBU Cup"), 'marked "IBU Cup"'),
        (sprint([name(i) for i in range(6)]), "only 0% of"),
        (sprint(MEN, discipline="Sprnt"), 'Did you mean "Sprint"'),
    ],
)
def test_a_shipped_pool_refuses_other_races(rows, reason):
    with pytest.raises(fb.FormbookError, match=reason):
        fb.add(rows, pool="biathlon")
    with pytest.raises(fb.FormbookError, match=reason):
        fb.ratings("biathlon", rows)


def test_a_senior_race_may_have_newcomers_and_juniors():
    rows = sprint([*MEN, name(0)], category=["Senior"] * 6 + ["U23"])
    assert fb.add(rows, pool="biathlon").tallies[0].new == 7


def test_a_long_history_loses_only_its_other_races(caplog):
    races = [sprint(MEN, date=date(2000 + i // 4, 1, 1 + i % 4)) for i in range(90)]
    rows = pl.concat([*races, sprint(MEN, race="Youth Cup")])
    assert fb.add(rows, pool="biathlon").tallies[0].new == 540
    assert "Set aside 1 race" in caplog.text


def test_a_users_pool_keeps_to_its_sport_and_sexes():
    fb.add(results(2, 8), pool="orienteering")
    with pytest.raises(fb.FormbookError, match="race in biathlon"):
        fb.add(sprint(MEN), pool="orienteering")
    with pytest.raises(fb.FormbookError, match="races with the women"):
        fb.add(results(3, 8, sex="M"), pool="orienteering")
    assert fb.add(sprint(MEN, race="Junior Cup"), pool="juniors").tallies[0].new == 6


def test_a_start_list_keeps_to_its_sport_and_sex():
    with pytest.raises(fb.FormbookError, match="race in biathlon"):
        fb.race(MEN, pool="alpine")
    with pytest.raises(fb.FormbookError, match="never met"):
        fb.race(MEN + WOMEN, pool="biathlon")


def test_a_pool_of_teams_takes_no_races():
    with pytest.raises(fb.FormbookError, match="is a pool of teams"):
        fb.ratings("men-international", results(2, 8))


@pytest.mark.parametrize("pool", shipped_sports())
def test_real_results_are_admitted_and_each_sex_is_one_circuit(shared, pool):
    folder, sport = shared / "data/winter", pool.replace("-", "_")
    tables = read_races(
        [*sorted((folder / sport).glob("results*")), folder / f"recent/{sport}.csv"]
    )
    kept = admitted(pool, tables)
    assert [table.height for table in kept] == [table.height for table in tables]
    history = linked(*sorted((folder / sport).glob("results*")))
    circuits = Circuits(history)
    for rows in history.filter(pl.col("season") > 2023).partition_by("sex"):
        assert set(circuits.numbers(rows["athlete"].unique().to_list())) <= {1, None}
