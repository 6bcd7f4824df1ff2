"""Who starts: ended careers, extra places, qualification, and what a head start is worth."""

from datetime import date, timedelta

import polars as pl
import pytest
from races.seasons import START, name, results, typed

import formbook as fb
from formbook.data.athletes import Directory
from formbook.data.home import home
from formbook.data.race_history import assemble
from formbook.data.readers.races.results import read_races
from formbook.data.sports import Sport

PAST = results(12, 12, disciplines=["Short"])
NEXT = START + timedelta(48)


def event(tmp_path, keys="", **options):
    text = f'title = "Cup"\nevents = [{{ date = {NEXT}, sex = "W", event = "Short"{keys} }}]'
    made = fb.forecast(typed(tmp_path, text, "cup.toml"), PAST, sims=2000, **options)
    return dict(made.events[0].entrants["athlete", "p_start"].rows()), " ".join(made.notes)


def test_shipped_ends_leave_the_rankings_from_their_day():
    for day, present in (("2026-03-23", "Lou Jeanmonnot"), (None, "Eric Perrot")):
        athletes = fb.ratings("biathlon", as_of=day).teams["athlete"]
        assert present in athletes
        assert not athletes.str.contains("Guttorm Bakken|Franziska Preu|Wierer").any()


def test_nobody_is_entered_or_ranked_in_a_discipline_that_they_never_race():
    events = {e.title: e.entrants for e in fb.forecast("alpine-worlds-2027", sims=1000).events}
    assert "Marco Odermatt" not in events["Men's Slalom"]["athlete"]
    regular = events["Men's Downhill"].filter(athlete="Marco Odermatt")["p_start"].item()
    assert regular == pytest.approx(0.92, abs=0.03)
    ranked = fb.ratings("alpine", discipline="Downhill").teams["athlete"]
    assert "Marco Odermatt" in ranked
    assert "Clément Noël" not in ranked


def test_a_user_ends_careers_and_a_later_result_undoes_that(tmp_path, monkeypatch):
    monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path))
    last = PAST["date"][-1]
    rows = [f"{name(0)},{last},yes", f"{name(1)},{last},no", f"{name(2)},{START},yes"]
    typed(home(), "\n".join(["athlete,date,confirmed", *rows]), "careers.csv")
    starts, notes = event(tmp_path)
    assert name(0) not in starts
    assert starts[name(1)] == pytest.approx(0.25, abs=0.04)
    assert starts[name(2)] == 1
    assert f"of the usual: {name(1)}." in notes
    assert name(0) in event(tmp_path, as_of=last)[0]
    rated = fb.ratings(results=PAST)
    assert name(1) not in rated.teams["athlete"]
    assert f"not confirmed: {name(1)}." in " ".join(rated.notes)


def test_a_defending_champion_starts_on_top_of_the_quota(tmp_path):
    starts, _ = event(tmp_path, f', quota = 1, defending = ["{name(8)}"]')
    assert starts[name(8)] == 1
    assert starts[name(0)] + starts[name(4)] == pytest.approx(1)
    assert sum(starts.values()) == pytest.approx(5)


@pytest.mark.parametrize("title", ["50 km free", "50 km Mass Start Free", "Men's 50 km"])
def test_a_result_locks_its_event_under_any_title(tmp_path, title):
    text = 'title = "Falun"\npool = "cross-country"\n'
    text += 'events = [{ date = 2027-03-06, sex = "M", event = "Mass start free" }]'
    rows = pl.DataFrame({"athlete": ["Elia Barp", "Edvin Anger"], "place": [1, 2]})
    rows = rows.with_columns(date=date(2027, 3, 6), discipline=pl.lit(title))
    assert fb.forecast(typed(tmp_path, text, "falun.toml"), rows, sims=10).events[0].held


def test_a_result_from_the_future_is_refused():
    slip = PAST.with_columns(pl.col("date").replace(START, date(2062, 1, 1)))
    with pytest.raises(fb.FormbookError, match="2062-01-01 is in the future"):
        fb.race([name(0), name(1)], slip)


def test_the_later_of_two_namesakes_has_the_plain_name():
    rows = pl.DataFrame({"date": ["2008-01-01", "2026-01-01"], "athlete_id": ["1", "2"]})
    rows = rows.with_columns(athlete=pl.lit("Ada Lind"), place=1)
    linked = assemble(read_races(rows), Sport(), Directory())
    assert linked["athlete"].to_list() == ["Ada Lind (2008)", "Ada Lind"]


@pytest.mark.parametrize(
    ("pool", "discipline"), [("biathlon", "Pursuit"), ("nordic-combined", "Individual")]
)
def test_a_longer_lead_is_worth_more(pool, discipline):
    def leader(seconds):
        field = pl.DataFrame({"athlete": map(name, range(8)), "gap": [0] + [seconds] * 7})
        made = fb.race(field, pool=pool, discipline=discipline, sims=4000)
        assert ("as in biathlon" in " ".join(made.notes)) == (pool != "biathlon")
        return made.athletes.filter(athlete=name(0))["p_win"].item()

    assert leader(0) == pytest.approx(1 / 8, abs=0.02)
    assert leader(5) + 0.1 < leader(60) < leader(180) - 0.1


def test_relays_alone_teach_the_teams_order():
    members = [(team, leg, name(2 * k + leg)) for k, team in enumerate("ABC") for leg in (1, 2)]
    teams = pl.DataFrame(members, ["team", "leg", "athlete"], orient="row")
    place = pl.col("team").rank("dense")
    relays = pl.concat(teams.with_columns(date=START + timedelta(k), place=place) for k in range(8))
    made = fb.race(teams, relays, sims=2000).athletes
    assert made["team"].to_list() == ["A", "B", "C"]
    assert made["p_win"][0] > 0.7
