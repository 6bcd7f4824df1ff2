import json
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from replies import envelope, fixture, injuries, weather

import formbook as fb
from formbook.data.feeds.items import LAYERS, Feed
from formbook.data.store.change_set import ChangeSet
from formbook.data.store.clocks import ObservationClock
from formbook.data.store.database import writing
from formbook.data.store.feeds import as_record
from formbook.data.store.kinds import FEEDS
from formbook.forecasts.matchday import log_path
from formbook.goals.refitted import Rates, Refitted

NATIONS, EVE = "men-international", "2026-06-14"  # Netherlands v Japan is that day, indoors
LONG_AGO = datetime(2026, 1, 1, tzinfo=UTC)
MIAMI = 25.96, -80.24, "2026-06-24"  # Scotland v Brazil, at 18:00


def news(*rows):
    schema = ["date", "team", "layer", "points", "until"]
    return pl.DataFrame([(*row, None)[:5] for row in rows], schema, orient="row")


def japan(**options):
    return fb.match("Netherlands", "Japan", competition="world-cup-2026", as_of=EVE, **options)


def cup(**options):
    return fb.forecast("world-cup-2026", **{"as_of": EVE, "sims": 5000} | options)


def league(**options):
    return fb.forecast("ekstraklasa-2026-27", sims=500, **options)


@pytest.fixture
def saved(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


@pytest.mark.parametrize("run", [lambda **o: japan(explain=True, **o), cup, league])
def test_empty_and_expired_feeds_change_nothing_byte_for_byte(run, saved):
    before = json.dumps(run().to_dict())
    empty = [saved("a.csv", "date,team,layer,points\n"), saved("b.json", injuries([]))]
    assert json.dumps(run(feeds=empty).to_dict()) == before
    for pool, team in ((NATIONS, "Japan"), ("poland", "Legia")):
        old = saved("old.json", weather(*MIAMI[:2], "2026-01-01", lambda hour: 40))
        expired = news(("2026-01-01", team, "injuries", -20))
        fb.add([*empty, old, expired], pool=pool, observed_at="2026-01-01")
    assert json.dumps(run().to_dict()) == before
    assert not log_path().exists()


ROWS = st.tuples(
    st.just(EVE), st.sampled_from(["Japan", "Iran"]), st.sampled_from(LAYERS), st.integers(-99, -1)
)


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ROWS, min_size=1, max_size=8))
def test_swapping_the_sides_mirrors_the_forecast(rows):
    # A day's own statistics are hidden, so one row is of a layer that is always seen.
    options = {"neutral": True, "as_of": EVE, "feeds": news((EVE, "Iran", "injuries", -3), *rows)}
    one, other = fb.match("Japan", "Iran", **options), fb.match("Iran", "Japan", **options)
    assert one.grid == pytest.approx(other.grid.T, abs=1e-9)
    assert one.matchday.sort("team", "layer").equals(other.matchday.sort("team", "layer"))


def test_each_layer_is_a_step_and_a_logged_decision():
    feed = news((EVE, "Japan", "injuries", -30), (EVE, "Holland", "line-ups", -5))
    game = japan(feeds=feed, explain=True)
    steps = game.explanation.tail(2)
    assert steps["step"].to_list() == ["injuries", "line-ups"]
    assert steps["away_change"][0] < 0 < steps["away_change"][1]
    assert steps["away_change"].sum() == pytest.approx(game.p_away - japan().p_away)
    assert game.provenance.configuration["matchday"]["caps"]["injuries"] == 25

    first = log_path().read_bytes()
    logged = [json.loads(line) for line in first.splitlines()]
    assert [[e[key] for key in ("team", "source", "raw", "cap", "applied")] for e in logged] == [
        ["Netherlands", "the data frame, row 2", -5, 20, -5],
        ["Japan", "the data frame, row 1", -30, 25, -25],
    ]
    assert abs(datetime.now(UTC) - datetime.fromisoformat(logged[0]["at"])).seconds < 600
    japan(feeds=feed)
    assert log_path().read_bytes().startswith(first + b"{")


def test_policies_switch_a_layer_off_and_move_its_cap():
    feed = news((EVE, "Japan", "injuries", -30))
    for off in ("no-injuries", "no-matchday", "none", {"matchday": {"on": False}}):
        assert japan(feeds=feed, policies=off).p_away == japan().p_away
    tight = japan(feeds=feed, policies={"matchday": {"caps": {"injuries": 10}}})
    assert tight.p_away == japan(feeds=news((EVE, "Japan", "injuries", -10))).p_away
    with pytest.raises(fb.FormbookError, match='"injury" is not a key'):
        japan(policies={"matchday": {"caps": {"injury": 10}}})


def test_news_reaches_the_groups_and_knockouts_that_are_not_yet_paired():
    def spain(*span):
        feed = news((span[0], "Spain", "injuries", -300, span[1]))
        fb.add(feed, pool=NATIONS, observed_at="2026-06-01")
        caps = dict.fromkeys(("injuries", "in_all", "with_live_form"), 300)
        return cup(policies={"matchday": {"caps": caps}})

    usual = cup().team("Spain")
    early, late = spain(EVE, "2026-06-27"), spain("2026-07-19", "2026-07-19")
    assert early.team("Spain")["p_finish_1st_group"] < usual["p_finish_1st_group"] - 0.1
    assert late.team("Spain")["p_reach_final"] == usual["p_reach_final"]
    assert late.team("Spain")["p_champion"] < 0.7 * usual["p_champion"]
    assert late.matchday.select("team", "opponent", "applied").rows() == [("Spain", None, -300)]


def test_news_reaches_a_league():
    usual = league()
    day, team = usual.matches.select("date", "home").row(0)
    hurt = league(feeds=news((day, team, "injuries", -25, "2027-06-30")))
    assert hurt.matches["p_home_win"][0] < usual.matches["p_home_win"][0]
    assert hurt.team(team)["expected_points"] < usual.team(team)["expected_points"] - 0.3


def test_feeds_obey_both_clocks(saved):
    absent = saved("absent.json", injuries([("Japan", "A. Back", EVE)]))
    fb.add(absent, pool=NATIONS, observed_at=f"{EVE}T00:01")
    assert japan().matchday is None
    fb.add(absent, pool=NATIONS, observed_at="2026-06-13T23:59")
    fb.add(saved("absent.json", injuries([])), pool=NATIONS)
    assert japan().matchday["known_at"].to_list() == [datetime(2026, 6, 13, 23, 59, tzinfo=UTC)]

    played = fixture(1, f"{EVE}T20:00:00+00:00", "Netherlands", "Japan", (2, 2), (1, 3))
    later = [saved("m.json", envelope("fixtures", [played])), news((EVE, "Iran", "stats", 5))]
    fb.add(later, pool=NATIONS, observed_at="2026-06-01")
    hindsight = saved("c.csv", "date,team,layer,points\n2026-06-19,Brazil,injuries,-9\n")
    assert set(cup(feeds=hindsight).matchday["source"]) == {"api-football/injuries #1"}
    assert {"Japan", "Iran"} <= set(cup(as_of="2026-06-17").matchday["team"])


def test_one_bad_feed_is_reported_and_the_others_work(saved):
    bad = [saved("a.json", envelope("injuries", [], {"plan": "No"})), saved("b.json", '{"get":')]
    bad.append(saved("cut.json", ""))
    with writing() as database:  # as an earlier release could have stored it
        draft = ChangeSet(database, NATIONS, FEEDS)
        draft.add(
            [as_record(Feed("old", None, {"teams": 1}, "old.json"))], ObservationClock(LONG_AGO)
        )
        draft.write()
    good = saved("c.json", injuries([("Japan", "A. Back?", EVE), ("Atlantis", "B", EVE)]))
    game = japan(feeds=[*bad, good])
    assert game.matchday["applied"].to_list() == [-2]
    assert all(
        any(word in note for note in game.notes)
        for word in ("out. a.json", "b.json", "cut.json", "retract 1", "Atlantis")
    )
    with pytest.raises(fb.FormbookError, match='row 1: unknown team "Japn"'):
        japan(feeds=news((EVE, "Japn", "injuries", -5)))
    assert "Nothing in" in japan(feeds=news(("2026-05-14", "Japan", "injuries", -5))).notes[-1]


def test_heat_is_read_at_kick_off_and_replaces_the_usual_climate(saved):
    def game(felt, **options):
        feed = saved("miami.json", weather(*MIAMI, felt))
        return fb.match("Scotland", "Brazil", as_of=MIAMI[2], feeds=feed, **options)

    assert game(lambda hour: 40 if hour < 17 else 15).matchday is None
    hot = game(lambda hour: 26 if hour >= 18 else 15)
    assert hot.matchday.filter(team="Scotland")["raw"].item() < 0
    assert game(lambda hour: 26, policies="heat").p_home == pytest.approx(hot.p_home)


def test_statistics_that_the_model_has_read_count_for_nothing():
    row = {"date": "2026-06-13", "home_team": "Japan", "away_team": "Oman"}
    row |= {"home_score": 1, "away_score": 0, "home_xg": 3.0, "away_xg": 0.5}
    options = {"results": pl.DataFrame([row]), "feeds": news((row["date"], "Japan", "stats", 6))}
    assert japan(**options).matchday["applied"].to_list() == [0]
    assert japan(**options, model="elo").matchday["applied"].to_list() == [6]


def test_an_evening_match_keeps_its_news_once_the_afternoon_is_played():
    early = {"date": "2027-01-11", "home_team": "Qatar", "away_team": "Thailand"}
    results = pl.DataFrame([early | {"home_score": 1, "away_score": 0}])
    feed = news(("2027-01-11", "Japan", "line-ups", -10))
    made = fb.forecast("asian-cup-2027", results, feeds=feed, sims=1000).matchday
    assert made.select("opponent", "applied").rows() == [("Indonesia", -10)]


def test_live_form_is_the_elo_won_in_the_tournament_for_a_model_that_does_not_learn(saved):
    class Even(Refitted):
        learns_form = False

        def fit(self, results):
            return None

        def forecast(self, fit, fixtures):
            return Rates.certain(np.zeros((fixtures.height, 2)))

    groups = '[groups]\nA = ["Aa", "Bb", "Cc", "Dd"]'
    group = saved("cup.toml", f'title = "Cup"\nstart = 2020-06-01\n{groups}')
    scores = "2020-05-01,Aa,Dd,3,0\n2020-05-01,Bb,Cc,1,1\n2020-06-02,Aa,Bb,1,0"
    results = saved("results.csv", f"date,home_team,away_team,home_score,away_score\n{scores}")

    def run(day="2020-06-03", **options):
        return fb.forecast(group, results, as_of=day, sims=2000, **{"model": Even()} | options)

    eve, now = run("2020-06-01"), run()
    won = now.team("Aa")["elo"] - eve.team("Aa")["elo"]
    applied = dict(now.matchday.select("team", "applied").rows())
    assert applied == pytest.approx({"Aa": won, "Bb": -won}, abs=0.05)
    assert won > 5
    assert now.team("Aa")["p_champion"] > run(policies="no-live-form").team("Aa")["p_champion"]
    assert eve.matchday is run(model="elo").matchday is None
    typed = run(feeds=news(("2020-06-02", "Aa", "live-form", 60))).matchday
    assert set(typed.filter(team="Aa")["applied"]) == {45}
    game = fb.match("Aa", "Cc", results, competition=group, as_of="2020-06-03", model=Even())
    assert game.matchday["applied"].to_list() == [applied["Aa"]]
    audit = fb.audit(
        group, results, as_of="2020-06-03", model=Even(), only=["live-form"], sims=2000
    )
    assert audit.ablation.select("feature", "applies").rows() == [("live-form", True)]
