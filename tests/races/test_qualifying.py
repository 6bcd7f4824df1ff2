"""Fields by the rules: standings, medals and recent points; and who is taken to be there."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from races.seasons import START, linked, name, results, typed

import formbook as fb
from formbook.data.athletes import Directory
from formbook.data.race_history import assemble
from formbook.data.readers.races.results import read_races
from formbook.data.sports import Discipline, Sport
from formbook.races.attendance import Attendance
from formbook.races.starters import best

PAST = results(12, 12, disciplines=["Short"], spread=3, out=0)
NEXT = START + timedelta(48)


def race(days, more=""):
    return f'{{ type = "race", date = {NEXT + timedelta(days)}, name = "Day {days}"{more} }}'


def held(days, *order):
    rows = pl.DataFrame({"athlete": map(name, order), "place": range(1, len(order) + 1)})
    return rows.with_columns(date=NEXT + timedelta(days), discipline=pl.lit("Short"))


def standings(*order):
    points = range(10 * len(order), 0, -10)
    return pl.DataFrame({"athlete": map(name, order), "points": points})


@pytest.fixture
def starters(tmp_path):
    """The athletes who start the last race on nearly every path."""

    def run(stages, *given, top=""):
        text = f'title = "Cup"\n{top}\nstages = [{", ".join(stages)}]'
        made = fb.forecast(typed(tmp_path, text, "cup.toml"), [PAST, *given], sims=500)
        starts = dict(made.events[-1].entrants["athlete", "p_start"].rows())
        return {k for k in range(12) if starts.get(name(k), 0) > 0.9}

    return run


@given(st.integers(1, 9), st.integers(0, 99))
def test_the_best_of_each_group_are_those_that_sorting_finds(places, seed):
    merit = np.random.default_rng(seed).choice([-np.inf, 0, 1, 2], (12, 37)).astype(np.float32)
    groups = np.split(merit, [1, 4])
    ranks = np.vstack([(-g).argsort(axis=0, kind="stable").argsort(axis=0) for g in groups])
    picked = best(merit, places, np.array([0, 1, 4, 12])) == 0
    assert (picked == (ranks < places) & (merit > -np.inf)).all()


def test_a_field_takes_medallists_then_the_standings_then_the_best_rated(starters):
    final = race(1, ", field = 6, qualify = { medallists = true, standings = 2 }")
    given = held(0, 11, 10, 9, *range(9)), standings(8, 7, 6, 5)
    assert starters([race(0), final], *given) == {11, 10, 9, 8, 7, 0}


def test_a_season_seeds_its_leaders_and_then_the_best_of_the_weekend(starters):
    final = race(11, ", field = 3, qualify = { standings = 2, days = 2 }")
    stages = [*map(race, (0, 2, 4, 10)), final, '{ type = "ranking", name = "Cup", by = "points" }']
    given = [
        *(held(day, 11, 10, 9, *range(9)) for day in (0, 2, 4)),
        held(10, 8, *range(8), 9, 10, 11),
    ]
    assert starters(stages, *given, top="points = [10, 6, 4]") == {11, 10, 8}


def test_a_nation_with_more_leaders_than_places_has_one_more(starters):
    stages = [race(0, ", quota = 1, extra = 4")]
    assert starters(stages, standings(0, 4, 8, 1, 5)) == {0, 1, 2, 3, 4}


def test_neutral_athletes_start_alone_and_in_no_team(tmp_path):
    events = (f'{{ date = 2027-02-12, sex = "W", event = "{e}" }}' for e in ("Sprint", "Relay"))
    text = f'title = "Cup"\npool = "biathlon"\nneutral = ["France"]\nevents = [{",".join(events)}]'
    made = fb.forecast(typed(tmp_path, text, "cup.toml"), sims=10)
    assert ["FRA" in event.entrants["nation"] for event in made.events] == [True, False]


def turnout(rows, discipline, sport):
    attendance = Attendance().after(rows)
    return attendance.turnout(pl.Series([name(0)]), sport, discipline, "W")[0]


def test_missing_from_a_short_list_of_finishers_is_little_of_a_missed_start():
    rows, last = linked(PAST), pl.col("race_id") >= 9
    rows = rows.filter(~last | ((pl.col("athlete") != name(0)) & (pl.col("place") <= 4)))
    missed, unlisted = (rows.with_columns(finishers_only=last & only) for only in (False, True))
    assert turnout(missed, "Short", Sport()) < 0.7 < 0.85 < turnout(unlisted, "Short", Sport())


def test_a_pursuit_shows_a_start_in_the_race_before_it():
    skipped = (pl.col("athlete") == name(0)) & (pl.col("discipline") == "Short")
    rows = linked(results(24, 6, out=0)).filter(~skipped)
    sport = Sport(disciplines=(Discipline("Long", follows=("Short",)),))
    assert turnout(rows, "Short", Sport()) < 0.1
    assert turnout(rows, "Short", sport) == pytest.approx(1)


def test_attendance_is_the_same_counted_at_once_or_in_parts():
    rows = linked(results(9, 6)).filter(pl.col("place").fill_null(1) != 2)
    parts = Attendance().after(rows.filter(pl.col("race_id") < 4))
    parts = parts.after(rows.filter(pl.col("race_id") >= 4))
    whole, split = (
        a.starts.sort("athlete", "discipline") for a in (Attendance().after(rows), parts)
    )
    assert split["weight"].to_list() == pytest.approx(whole["weight"].to_list())


def test_a_name_gets_the_accents_that_its_sport_lists():
    rows = pl.DataFrame({"date": "2026-01-01", "athlete": ["NOEL Clement"], "place": 1})
    named = assemble(read_races(rows), Sport(accents=("Clément Noël",)), Directory())
    assert named.select("athlete", "spelled").row(0) == ("Clément Noël", "NOEL Clement")


def test_results_without_a_discipline_serve_an_event_with_one(tmp_path):
    text = f'title = "Cup"\nevents = [{{ date = {NEXT}, event = "Run" }}]'
    made = fb.forecast(typed(tmp_path, text, "cup.toml"), PAST.drop("discipline"), sims=500)
    assert made.events[0].entrants["athlete"][0] == name(0)


def test_every_mass_start_of_a_world_cup_is_full():
    made = fb.forecast("biathlon-world-cup-2026-27", as_of="2026-11-26", sims=50)
    fields = [e.entrants["p_start"].sum() for e in made.events if "Mass start" in e.title]
    assert fields == pytest.approx([30] * 10, abs=0.1)
