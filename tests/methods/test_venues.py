import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from cups import START, cup, knockout, progress_of, results, strengths
from hypothesis import given
from hypothesis import strategies as st

import formbook as fb
from formbook.adjustments.points import conversion
from formbook.competitions import catalog
from formbook.competitions.itinerary import fixture_table, possible_sides
from formbook.data.names import Names
from formbook.errors import FormbookError
from formbook.goals.scores import Rates
from formbook.methods.venues.circumstances import RecentForm, beyond_rating
from formbook.methods.venues.effects import MEASURES, VenueEffect
from formbook.pools.policies import FOR_TOURNAMENTS, choose

EVE = {"as_of": "2026-06-11"}
SHIPPED = choose([], None, Names([], None), scope=FOR_TOURNAMENTS)
STRONG = {name: {"points": -40} for name in MEASURES}

# Two venues on the equator, ten degrees apart. The final is at the first, and high up.
CUP = """
title = "Cup"
pool = "men-international"
teams = ["Japan", "Iran", "Bolivia", "Peru"]
[venues]
Near = { lat = 0, lon = 0, altitude_m = 3000 }
Far = { lat = 0, lon = 10, altitude_m = 0 }
[[rounds]]
name = "Semi-finals"
ties = [
  { match = 1, home = "Japan", away = "Iran", date = 2026-08-01, venue = "Near" },
  { match = 2, home = "Bolivia", away = "Peru", date = 2026-08-04, venue = "Far" },
]
[[rounds]]
name = "Final"
ties = [{ match = 3, home = "W1", away = "W2", date = 2026-08-07, venue = "Near" }]
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="cup.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def points(home, away, name, **constants):
    game = fb.match(home, away, competition="world-cup-2026", policies={name: constants}, **EVE)
    return game.fixture_adjustments["home_shift"].sum() / conversion("nations").per_point


def test_every_effect_ships_with_its_constants_and_is_off():
    assert list(SHIPPED.effects) == list(MEASURES)
    assert not SHIPPED.on


def test_each_effect_is_as_large_as_its_definition_says():
    assert points("South Africa", "Mexico", "host", points=50) == pytest.approx(-50)
    # The Azteca is at 2,245 m. Mexico are used to 2,200 m, and the Czechs are set at sea level.
    homes = {"altitude": {"points": -100, "free_m": 245}, "homes": {"Czechia": {"altitude_m": 0}}}
    game = fb.match("Mexico", "Czechia", competition="world-cup-2026", policies=homes, **EVE)
    assert game.fixture_adjustments["reason"][0] == "Czech Republic 2.0 km up, -200.0 points"
    # The Czechs come from Atlanta (2,170 km), and Mexico from Guadalajara (460 km).
    assert points("Mexico", "Czechia", "travel", points=-10) == pytest.approx(17.1, abs=0.3)
    assert points("Mexico", "Czechia", "travel", points=-10, within_days=5) == 0


def test_a_roof_keeps_the_heat_out():
    made = fb.forecast("world-cup-2026", sims=5, policies={"heat": {"points": -5}}, **EVE)
    hit = made.matches.join(made.fixture_adjustments, ["home", "away"])["venue"].to_list()
    assert "Hard Rock Stadium" in hit
    assert not {"NRG Stadium", "AT&T Stadium", "Mercedes-Benz Stadium"} & set(hit)
    climates = dict(made.matches["venue", "climate"].rows())
    assert (climates["NRG Stadium"], climates["Lumen Field"]) == ("very_hot", "mild")
    assert climates["Estadio Azteca"] == "high_altitude_mild"


FIGURES = st.none() | st.floats(-3000, 3000)
SIDE = st.fixed_dictionaries(
    dict.fromkeys(("hosting", "travel_km", "rest_days", "climb_m", "warmer_c"), FIGURES)
    | dict.fromkeys(("form", "squad"), FIGURES)
)


@given(SIDE, SIDE, st.sampled_from(list(MEASURES)))
def test_swapping_sides_mirrors_any_shift(one, other, name):
    rows = [
        {f"{side}_{key}": value for side, own in sides.items() for key, value in own.items()}
        for sides in ({"home": one, "away": other}, {"home": other, "away": one})
    ]
    fixtures = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.Float64)).with_columns(
        home_team=pl.lit("A"), away_team=pl.lit("B"), roof=pl.lit("open"), temperature_c=30.0
    )
    effect = VenueEffect(name, SHIPPED.effects[name], conversion("nations"))
    forth, back = effect.shift(fixtures, None).mean
    assert np.isfinite(forth).all()
    assert forth.tolist() == back[::-1].tolist()


@pytest.mark.parametrize("sides", [("Colombia", "DR Congo"), ("Scotland", "Brazil")])
def test_swapping_sides_on_neutral_ground_mirrors_the_forecast(sides):
    asked = {"competition": "world-cup-2026", "policies": STRONG, "explain": True}
    forth, back = (fb.match(*each, as_of="2026-06-21", **asked) for each in (sides, sides[::-1]))
    assert forth.host is None
    assert forth.fixture_adjustments.height >= 3
    assert forth.grid == pytest.approx(back.grid.T, abs=1e-9)
    assert forth.explanation["step"].to_list()[4:] == list(MEASURES)
    assert forth.explanation["home_change"].sum() == pytest.approx(forth.p_home, abs=1e-12)


def test_the_table_of_matches_agrees_with_match():
    made = fb.forecast("world-cup-2026", sims=5, policies=STRONG, as_of="2026-06-21")
    json.dumps(made.to_dict(), allow_nan=False)
    row = made.matches.filter(home="Czech Republic", away="Mexico").row(0, named=True)
    game = fb.match("Czechia", "Mexico", policies=STRONG, as_of="2026-06-21")
    assert row["p_home_win"] == pytest.approx(game.p_home)
    assert row["home_travel_penalty"] == pytest.approx(0.04 * row["home_travel_km"])
    lead = row["effective_elo_home"] - row["elo_home"] - row["effective_elo_away"] + row["elo_away"]
    shift = game.fixture_adjustments["home_shift"].sum()
    assert lead * conversion("nations").per_point == pytest.approx(shift)


def test_seat_and_team_give_the_journeys_that_were_really_made():
    real = catalog.find("world-cup-2026")
    schedule = progress_of(real, real.results()).matches
    ties = [meeting for meeting in schedule if meeting.knockout]
    made = fixture_table(ties, schedule, real.spec.hosts, None, real.start)
    possible = possible_sides(real, schedule[:72], real.start)
    assert len(ties) == 32
    # Results may list a tie's sides either way round, so either seat may hold the journey.
    for tie, row in enumerate(made.iter_rows(named=True)):
        for side in ("home", "away"):
            seats = possible.row(48 * tie + real.index[row[f"{side}_team"]], named=True)
            journeys = [
                (seats[f"{s}_travel_km"], seats[f"{s}_rest_days"]) for s in ("home", "away")
            ]
            assert (row[f"{side}_travel_km"], row[f"{side}_rest_days"]) in journeys


def test_a_simulated_final_is_adjusted_as_the_real_one_would_be(file):
    path, keys = file(CUP), {"travel": {"points": -100}, "rest": {"points": -30}, "altitude": {}}
    before = fb.forecast(path, sims=100_000, policies=keys)
    plain = fb.forecast(path, sims=100_000)
    through = {}
    for first in ("Japan", "Iran"):
        for second in ("Bolivia", "Peru"):
            semis = pl.DataFrame(
                {
                    "date": ["2026-08-01", "2026-08-04"],
                    "home_team": ["Japan", "Bolivia"],
                    "away_team": ["Iran", "Peru"],
                    "home_score": [first == "Japan", second == "Bolivia"],
                    "away_score": [first != "Japan", second != "Bolivia"],
                }
            ).with_columns(pl.col("^.*score$").cast(int))
            final = fb.match(first, second, semis, competition=path, policies=keys)
            reasons = dict(final.fixture_adjustments["adjustment", "reason"].rows())
            assert reasons["travel"] == f"{second} 1.1 thousand km, -111.2 points"
            assert reasons["rest"] == f"{second} 3 days short, -90.0 points"
            through[first, second] = final.through
    reach = dict(before.teams["team", "p_reach_final"].rows())
    expected = sum(reach[a] * reach[b] * chance for (a, b), chance in through.items())
    won, unadjusted = (
        sum(made.team(team)["p_champion"] for team in ("Japan", "Iran")) for made in (before, plain)
    )
    assert won == pytest.approx(expected, abs=0.015)
    assert won > unadjusted + 0.1


def test_a_shift_follows_its_seat_when_the_higher_side_is_put_first():
    made = cup(teams=["A", "B"], tiers=[["B"], ["A"]], rounds=[knockout("AB", grounds="higher")])
    shifts = np.zeros((1, 1, 2, 2, 2))
    shifts[0, 0, 0, 0] = 2, -2  # for A, in the first seat
    simulation = strengths([0, 0]).simulation(progress_of(made), shifts={"final": shifts})
    assert simulation.run(1000, 0, 1).chances[simulation.tallier.events.index("champion"), 0] > 0.98


def test_rest_is_known_through_a_draw_and_between_legs():
    days = [START + timedelta(k) for k in (0, 4, 7)]
    rounds = [
        {"name": "One", "date": days[0]},
        {"name": "Two", "date": days[1], "enter": ["E", "F"]},
    ]
    final = {
        "match": 9,
        "home": "W3",
        "away": "W4",
        "date": days[2],
        "return_date": days[2] + timedelta(2),
    }
    made = cup(teams=[*"ABCDEF"], rounds=[*rounds, {"name": "Final", "legs": 2, "ties": [final]}])
    rest = possible_sides(made, [], START)["away_rest_days"].to_list()
    assert rest == [None] * 12 + [4, 4, 4, 4, None, None] * 2 + [3] * 6 + [2] * 6


def test_form_fades_and_sees_only_earlier_days():
    played = results(("A", "B", 2, 0), ("C", "A", 9, 0))
    form = RecentForm.of(played, Rates.certain(np.zeros((2, 2))), half_life_days=1)
    days = pl.Series([START + timedelta(k) for k in range(3)])
    assert form.on(pl.Series(["A"] * 3), days).to_list() == [None, 1, (1 - 3) / 2]


def test_squad_value_counts_only_beyond_the_rating():
    ratings = {f"T{k}": k / 10 for k in range(9)}
    values = {team: 2 ** (20 + 5 * rating) for team, rating in ratings.items()}
    assert list(beyond_rating(values, ratings).values()) == pytest.approx([0] * 9, abs=1e-9)
    assert beyond_rating(values | {"T4": 2 * values["T4"]}, ratings)["T4"] == pytest.approx(8 / 9)
    assert beyond_rating(dict(list(values.items())[:7]), ratings) == {}


def test_squad_values_come_from_a_file_and_obey_the_clock(file):
    teams = catalog.find("world-cup-2026").teams[:10]
    rows = [f"{date(2026, 6, 12)},{team},{(k + 1) * 10**7}" for k, team in enumerate(teams)]
    file("\n".join(["date,team,value", *rows]), "values.csv")
    keys = file('[squad]\nfile = "values.csv"', "mine.toml")
    early, late = (
        fb.forecast("world-cup-2026", sims=5, policies=keys, as_of=day)
        for day in ("2026-06-12", "2026-06-13")
    )
    assert early.fixture_adjustments.is_empty()
    assert "squad effect is on, but idle" in early.notes[-1]
    assert late.team(teams[2])["squad_value_eur_m"] == 30
    assert late.fixture_adjustments.height > 5
    played = late.matches.drop_nulls("locked_score")
    assert played["effective_elo_home"].equals(played["elo_home"])


def test_stored_squad_values_are_shown_and_move_nothing():
    before = fb.forecast("world-cup-2026", sims=50, as_of="2026-06-11").teams
    values = pl.DataFrame({"date": ["2026-06-01"], "team": ["Korea Republic"], "value_m": [142.5]})
    fb.add(values, pool="men-international", backfill=True)
    after = fb.forecast("world-cup-2026", sims=50, as_of="2026-06-11").teams
    assert after.select("team", "squad_value_eur_m").drop_nulls().rows() == [("South Korea", 142.5)]
    assert after.drop("squad_value_eur_m").equals(before.drop("squad_value_eur_m"))


def test_stored_fifa_points_are_shown_from_their_date():
    rows = {"date": ["2026-09-01", "2026-11-01"], "team": ["Japan"] * 2, "points": [1650, 1660]}
    fb.add(pl.DataFrame(rows), pool="men-international", backfill=True)
    cup = fb.forecast("asian-cup-2027", sims=50, as_of="2026-10-01")
    assert cup.teams.select("team", "fifa_pts").drop_nulls().rows() == [("Japan", 1650)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("travle", 'Did you mean "travel"'),
        ({"heat": {"points": 1e6}}, "heat.points"),
        ({"rest": {"full_day": 4}}, 'Did you mean "full_days"'),
        ({"homes": {"Bolivvia": {"lat": 0}}}, 'Did you mean "Bolivia"'),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(FormbookError, match=message):
        fb.match("Bolivia", "Peru", policies=keys)


def test_half_a_place_is_refused(file):
    with pytest.raises(FormbookError, match=r"venues\.Far: give both lat and lon"):
        fb.forecast(file(CUP.replace("lon = 10, ", "")))
