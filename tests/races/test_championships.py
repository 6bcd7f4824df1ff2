import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from races.seasons import name, results, typed

import formbook as fb
from formbook.data.sports import shipped_sports
from formbook.pools.snapshot import shipped_athletes
from formbook.races.dynamic import Dynamic
from formbook.races.model import THRESHOLDS
from formbook.races.registry import create

WORLDS = "biathlon-worlds-2027"


def worlds(*given, **options):
    return fb.forecast(WORLDS, *given, sims=1000, **options)


@pytest.mark.parametrize("sport", shipped_sports())
def test_snapshots_are_of_the_shipped_settings(sport):
    assert shipped_athletes(sport).fitted(Dynamic(shipped_sports()[sport]))


@pytest.mark.parametrize(
    ("championship", "left_out"),
    [
        (WORLDS, []),
        ("alpine-worlds-2027", ["Team parallel"]),
        ("nordic-worlds-2027", []),
    ],
)
def test_chances_and_medals_add_up(championship, left_out):
    forecast = fb.forecast(championship, sims=500)
    assert list(forecast.left_out) == left_out
    for event in forecast.events:
        chances = event.entrants.select(*(c for c in THRESHOLDS if c in event.entrants), "p_start")
        assert (np.diff(chances.to_numpy()) >= 0).all()
        assert chances.sum().row(0)[:2] == pytest.approx((1, 3), abs=0.01)
    assert forecast.medals["total"].sum() == pytest.approx(3 * len(forecast.events), abs=0.05)
    assert "active in the latest season" in forecast.notes[-1]


def test_quotas_fields_and_the_retired():
    forecast = worlds()
    sprint = forecast.event("Men's Sprint").entrants
    starters = dict(sprint.group_by("nation").agg(pl.col("p_start").sum()).rows())
    assert 4.5 < starters["NOR"] == max(starters.values()) <= 5  # it has many of the top 15
    assert starters["UKR"] == pytest.approx(4, abs=0.1)
    assert not sprint["athlete"].str.contains("Thingnes|Tarjei").any()
    assert forecast.event("Men's Pursuit").entrants["p_start"].sum() == pytest.approx(60)
    assert forecast.event("Men's Mass start").entrants["p_start"].sum() == pytest.approx(30)


def test_threads_do_not_change_the_answer():
    assert worlds(threads=1).to_dict() == worlds(threads=3).to_dict()


def test_a_finished_sprint_locks_its_medals_and_sets_the_pursuit():
    order = worlds().event("Men's Sprint").entrants["athlete"].head(70).reverse()
    sprint = order.to_frame().with_row_index("place", 1)
    sprint = sprint.with_columns(date=date(2027, 2, 12), discipline=pl.lit("Sprint"))
    forecast = worlds(sprint)
    held, pursuit = forecast.event("Men's Sprint"), forecast.event("Men's Pursuit").entrants
    assert held.held
    assert held.entrants.select("athlete", "p_win").row(0) == (order[0], 1)
    assert forecast.medals.filter(nation=held.entrants["nation"][0])["gold_low"].item() >= 1
    assert set(pursuit["athlete"]) == set(order.head(60))
    assert not worlds(sprint, as_of="2027-02-12").event("Men's Sprint").held


def test_squads_can_be_changed(tmp_path):
    text = "athlete,nation,sex,event\nNils Newman,NOR,M,Sprint\nLAEGREID Sturla Holm,NOR,M,"
    forecast = worlds(squad=typed(tmp_path, text), without=["perrot eric"])
    sprint = forecast.event("Men's Sprint").entrants
    assert sprint.filter(nation="NOR").height == 2
    assert sprint.filter(athlete="Nils Newman")["p_start"].item() == 1
    assert "Eric Perrot" not in sprint["athlete"]
    with pytest.raises(fb.FormbookError, match='Did you mean "Eric Perrot"'):
        worlds(without=["Eric Perot"])


def test_a_calendar_gives_its_championship_rows(tmp_path):
    text = "date,sex,event,championship\n2024-06-01,W,Short,0\n2024-06-08,W,Long,1"
    forecast = fb.forecast(typed(tmp_path, text), results(12), sims=500)
    assert [event.title for event in forecast.events] == ["Women's Long"]


def test_a_snapshot_is_not_used_before_its_cutoff():
    with pytest.raises(fb.FormbookError, match="needs the earlier results"):
        worlds(as_of="2026-02-01")


def test_results_that_a_snapshot_has_do_not_count_twice(shared):
    again = fb.ratings("biathlon", shared / "data/winter/biathlon/results_ibu.csv.gz")
    assert again.provenance.data_hash == fb.ratings("biathlon").provenance.data_hash


def test_a_command_for_matches_says_what_a_championship_is():
    with pytest.raises(fb.FormbookError, match="is a championship of races"):
        fb.scorecard("biathlon-worlds-2027")


def test_the_race_command(tmp_path, printed):
    results(20).write_csv(history := tmp_path / "results.csv")
    names = [name(30), name(0), "Nils Newman"]
    field = typed(tmp_path, "\n".join(["athlete", *names]))
    words = ["race", "--start-list", str(field), "--results", str(history), "--discipline", "long"]
    forecast = json.loads(printed(*words, "--json"))
    rows, duel = forecast["athlete_predictions"], forecast["head_to_heads"][0]
    assert rows[0]["athlete"] == duel["first"] == name(0)
    assert all(row["p_win"] > 0 for row in rows)
    assert duel["p_first"] + duel["p_second"] + duel["p_neither"] == pytest.approx(1)
    assert "newcomers: Nils Newman" in printed(*words)


@pytest.mark.parametrize(
    ("names", "discipline", "message"),
    [
        (["Eric Perrot", "PERROT Eric"], "Sprint", "row 2: .* listed twice"),
        (["Eric Perrot", "Emilien Jacquelin"], "Relay", '"FRA" has 2 of 4 members'),
        (["Eric Perrot", "Emilien Jacquelin"], "Sprnt", 'Did you mean "Sprint"'),
    ],
)
def test_a_faulty_start_list_is_refused(names, discipline, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.race(names, discipline=discipline, pool="biathlon")


def test_the_first_results_of_a_season_do_not_empty_the_squads():
    podium = {"athlete": ["Eric Perrot", "Tommaso Giacomel", "Lukas Hofer"], "place": [1, 2, 3]}
    sprint = pl.DataFrame(podium).with_columns(date=date(2027, 2, 12), discipline=pl.lit("Sprint"))
    forecast = worlds(sprint)
    assert not forecast.left_out
    starters = forecast.event("Men's Individual").entrants["athlete"]
    assert starters.len() > 100
    assert not starters.str.contains("Thingnes").any()


def test_whoever_keeps_missing_races_leaves_the_squads_within_a_season():
    old, new = results(30, 8, disciplines=["Short"]), results(9, 7, disciplines=["Short"])
    for races, active in ((2, 8), (9, 7)):
        later = new.head(7 * races).with_columns(pl.col("date").dt.offset_by("1y"))
        assert fb.ratings(results=pl.concat([old, later])).teams.height == active


def test_the_bibs_of_a_few_favourites_count_as_in_a_whole_field():
    def chance(bib):
        starters = pl.DataFrame({"athlete": ["Camille Rast", "Lena Dürr"], "bib": [1, bib]})
        return fb.race(starters, discipline="Slalom").athletes.filter(athlete="Lena Dürr")["p_win"]

    assert chance(2).item() > 0.25
    assert chance(2).item() > chance(60).item() + 0.1


def test_a_few_slalom_favourites_may_still_fall():
    forecast = fb.race(["Mikaela Shiffrin", "Zrinka Ljutic"], discipline="Slalom", sims=2000)
    assert forecast.athletes["p_top30"].is_between(0.5, 0.9).all()


@pytest.mark.parametrize("model", ["gam", "points"])
def test_snapshots_hold_no_dated_results(model):
    resumed = create(model, shipped_sports()["biathlon"])
    resumed.resume(shipped_athletes("biathlon").state(resumed))
    for table in resumed.form.records.points.values():
        assert all({day % 30 for day, _ in races} == {0} for races in table.values())
        assert all(len(set(races)) <= 2 for races in table.values())


def test_a_result_names_its_discipline_or_is_remarked_on():
    podium = {"athlete": ["Eric Perrot", "Tommaso Giacomel"], "place": [1, 2]}
    rows = pl.DataFrame(podium).with_columns(date=date(2027, 2, 12))
    assert worlds(rows.with_columns(event=pl.lit("Men's Sprint"))).event("Men's Sprint").held
    with pytest.raises(fb.FormbookError, match='Did you mean "Sprint"'):
        worlds(rows.with_columns(discipline=pl.lit("Sprnt")))
    notes = " ".join(worlds(rows.with_columns(discipline=pl.lit("Shoot-out"))).notes)
    assert '"Shoot-out" is no discipline' in notes
    assert "Mass start" not in notes


def test_no_quota_binds_athletes_without_a_nation(tmp_path):
    calendar = typed(tmp_path, "date,sex,event\n2024-03-01,W,Short")
    (event,) = fb.forecast(calendar, results(12, 10).drop("nation"), sims=500).events
    assert event.entrants["p_start"].to_list() == [1] * 10


def test_an_event_that_later_results_have_passed_is_named(tmp_path):
    calendar = typed(tmp_path, "date,sex,event\n2026-03-10,M,Sprint")
    notes = " ".join(fb.forecast(calendar, pool="biathlon", sims=100).notes)
    assert "hindsight of later races: Men's Sprint" in notes
