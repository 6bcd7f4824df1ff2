from dataclasses import replace
from datetime import date
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from races import seasons
from scipy.stats import ttest_ind

import formbook
from formbook import FormbookError
from formbook.data.sports import Sport, sport_named
from formbook.methods.gam.corrections import Corrections, setting_of, welch
from formbook.methods.gam.form import OVERALL, OWN, POINTS, AthleteForm, Race
from formbook.methods.gam.model import Gam
from formbook.methods.gam.normalisation import expected_within, normalise
from formbook.methods.gam.ratings import AthleteElo
from formbook.methods.gam.training import Lesson, Training
from formbook.streams import Stream

PLACES = np.array([1.0, 3, 5, 10, 30])


def race(athletes, discipline="Slalom", season=2024):
    return Race(list(athletes), discipline, "W", 0, season)


def test_elo_reproduces_the_published_ratings_given_their_k(shared):
    table = pl.read_csv(shared / "data/winter/published/elo_nordic_combined_women.csv.gz")
    table = table.filter(pl.col("Event") != "Offseason").cast({"ID": pl.String})
    rows, elo, checked = dict(table["Season"].value_counts().rows()), AthleteElo(), 0
    for (season, _), held in table.sort("Season", "Race").group_by(
        "Season", "Race", maintain_order=True
    ):
        athletes, k = held["ID"].to_list(), min(max(rows.values()) / rows[season], 5)
        before = np.nan_to_num(elo.before(athletes, season), nan=1300)
        elo.rate(athletes, held["Place"].to_numpy(), season, k)
        assert before == pytest.approx(held["Pelo"].to_numpy(), abs=1e-9)
        assert elo.before(athletes, season) == pytest.approx(held["Elo"].to_numpy(), abs=1e-9)
        checked += held.height
    assert checked == 1769


def test_k_comes_from_finished_seasons_alone():
    elo, seen = AthleteElo(), {}
    for season, races in {2020: 6, 2021: 2, 2022: 30, 2023: 1, 2024: 2}.items():
        for _ in range(races):
            seen.setdefault(season, set()).add(k := elo.k("W", season))
            elo.rate(["a", "b"], np.array([1, 2]), season, k, "W")
    assert seen == {2020: {1}, 2021: {1}, 2022: {3}, 2023: {1}, 2024: {5}}


def test_inputs_are_shares_of_the_best_with_the_quartile_for_newcomers():
    model = Gam(replace(sport_named("alpine"), models={}))
    model.form.absorb(race("abcdef"), np.array([1, 2, 3, 4, 5, np.nan]))
    inputs = model.inputs(race("abcdef"))
    assert inputs[OWN] * 1302 == pytest.approx([1302, 1301, 1300, 1299, 1298, 1299])
    assert inputs["+technical"] == pytest.approx(inputs[OVERALL])
    model.form.absorb(race("ab"), np.array([3.0, 1]))
    expected = [(5 * 60 + 4 * 100) / 9, (5 * 100 + 4 * 80) / 9, 0]
    assert model.inputs(race("abz"))[POINTS] == pytest.approx(expected)


def test_team_members_take_the_place_with_k_over_the_size():
    form = AthleteForm(sport_named("cross-country"), 5)
    rows = {"athlete": list("abcd"), "team": list("XXYY"), "place": [1, 1, 2, 2]}
    facts = {"discipline": "Team sprint free", "sex": "W", "date": date(2024, 1, 1), "season": 2024}
    form.absorb_teams(pl.DataFrame(rows | facts))
    assert set(form.records.elo) == {OVERALL, "+sprint", "+free"}
    assert form.records.elo["+sprint"].ratings == {
        "a": 1300.5,
        "b": 1300.5,
        "c": 1299.5,
        "d": 1299.5,
    }


def test_training_keeps_ten_seasons_and_pools_what_is_scarce():
    training = Training(lambda lessons: [each.race.season for each in lessons], list, enough=3)
    inputs = dict.fromkeys((POINTS, OVERALL, OWN), np.zeros(1))
    held = [race("a", "Slalom", season) for season in range(2010, 2025)] + [race("a", "Combined")]
    training.lessons = [Lesson(each, inputs, np.ones(1)) for each in held]
    assert training.fit_for("Slalom", "W") == list(range(2014, 2025))
    assert training.fit_for("Combined", "W") == [*range(2014, 2025), 2024]


def test_rows_under_the_least_share_are_not_trained_on():
    history = seasons.linked(seasons.results(30, disciplines=("Short",)))
    lowest = {}
    for share in (0, 0.75):
        model = Gam(Sport(models={"gam": {"k": 5, "least_share": share}}))
        model.absorb(history)
        curves = model.trainings["races"].fit_for("Short", "W").thresholds[3].curves
        lowest[share] = min(c.knots[0] for name, c in curves.items() if name != POINTS)
    assert lowest[0] < 0.75 <= lowest[0.75]


def test_welch_agrees_with_scipy_and_needs_three_a_side():
    a, b = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 9))

    def moments(x):
        return np.array([len(x), x.mean(), x.var(ddof=1)])

    assert welch(moments(a), moments(b[:5])) == pytest.approx(
        ttest_ind(a, b[:5], equal_var=False)[1]
    )
    assert welch(moments(a), moments(b[:2] + 100)) == 1


@pytest.mark.parametrize(
    ("usual", "special"),
    [
        ((0, np.nan, np.nan), (3, np.nan, np.nan)),
        ((0, 1299, np.nan), (0, 1300, np.nan)),
        ((0, np.nan, 130), (0, np.nan, 145)),
    ],
    ids=["period", "elevation", "hill"],
)
def test_only_a_significant_liking_for_a_condition_is_corrected(usual, special):
    lessons = [Lesson(race("ab"), {}, np.ones(2), s) for s in [usual] * 6 + [special] * 4]
    noise = np.tile([0.1, -0.1], 5)
    residuals = np.column_stack(
        [noise + 0.3 * (np.arange(10) >= 6), noise + 0.05 * (np.arange(10) >= 6)]
    )
    for shrinkage, shift in ((0, 0.3), (4, 0.15)):
        found = Corrections.learn(lessons, residuals.reshape(-1, 1), 0.05, shrinkage)
        moved = found.applied(np.full((2, 1), 0.4), ["a", "b"], special)
        assert moved.ravel() == pytest.approx([0.4 + shift, 0.4])


def test_the_periods_follow_the_winter():
    days = [
        date(2025, 11, 28),
        date(2025, 12, 30),
        date(2026, 1, 20),
        date(2026, 2, 8),
        date(2026, 3, 1),
    ]
    tables = (pl.DataFrame({"date": [d], "elevation": None, "hill_size": None}) for d in days)
    assert [setting_of(rows)[0] for rows in tables] == [0, 1, 2, 3, 4]


def test_the_sums_are_the_expected_numbers_within_each_threshold():
    p_start = np.array([1, 0.5, 0.2, 0, 0.9, 1])
    starts = np.array(list(product((0, 1), repeat=6)))
    chance = np.where(starts, p_start, 1 - p_start).prod(axis=1)
    expected = np.minimum(PLACES[:, None], starts.sum(axis=1)) @ chance
    assert expected_within(PLACES, p_start) == pytest.approx(expected)


@given(st.integers(0, 10**6), st.integers(1, 60), st.sampled_from([0.01, 1, 30]), st.booleans())
def test_normalised_chances_meet_sums_order_and_caps_together(seed, size, power, odds):
    random = np.random.default_rng(seed)
    raw = np.round(random.random((size, 5)) ** power, 2)
    p_start = random.choice([0, 0.01, 0.5, 1, 1], size)
    sums = expected_within(PLACES, p_start)
    chances = normalise(raw, p_start, sums, odds=odds)
    assert chances.sum(axis=0) == pytest.approx(sums, abs=1e-9)
    assert (np.diff(np.column_stack([np.zeros(size), chances, p_start])) >= 0).all()


def test_an_excess_over_the_cap_is_shared_in_proportion():
    raw = np.array([[0.9], [0.3], [0.2], [0.1]])
    chances = normalise(raw, np.ones(4), np.array([2.5]), odds=False)
    assert chances.ravel() == pytest.approx([1, 0.75, 0.5, 0.25])


def test_gam_comes_close_to_the_true_chances():
    model, history = (
        Gam(Sport()),
        seasons.linked(seasons.results(80, out=0, disciplines=("Short",))),
    )
    model.absorb(history)
    start_list = seasons.start_list(history, [seasons.name(i) for i in range(36)])
    draws = seasons.skills(36) + np.random.default_rng(0).normal(size=(20_000, 36))
    truth = ((-draws).argsort().argsort()[..., None] < PLACES).mean(axis=0)
    error = np.abs(model.chances(start_list, Stream(""), 1) - truth).mean()
    assert error < np.abs(PLACES / 36 - truth).mean() / 3


def test_a_wrong_setting_is_named():
    with pytest.raises(FormbookError, match=r'unknown key "knot"\. Did you mean "knots"'):
        Gam(Sport(models={"gam": {"knot": 4}}))


def test_ratings_show_elo_by_discipline_and_overall():
    rows = [("Slalom", "Ada Lind", 1), ("Slalom", "Bea Moe", 2), ("Slalom", "Cia Berg", 3)]
    rows += [("Downhill", "Cia Berg", 1), ("Downhill", "Dora Vik", 2)]
    results = pl.DataFrame(rows, ["discipline", "athlete", "place"], orient="row").with_columns(
        date=pl.date(2026, 1, 5 + (pl.col("discipline") == "Downhill").cast(int))
    )
    slalom = formbook.ratings(results=results, model="gam", discipline="Slalom").teams
    assert slalom["rating"].to_list() == slalom["technical"].to_list() == [1301, 1300, 1299, None]
    overall = formbook.ratings(results=results, model="points").teams
    assert overall["rating"].to_list() == pytest.approx([1301, 1300, 1299.501, 1299.499], abs=1e-3)


def test_a_list_of_venues_lets_gam_find_who_likes_altitude(tmp_path):
    climber, high = seasons.name(9), pl.col("date").rank("dense") % 2 == 0
    order = pl.when(high & (pl.col("athlete") == climber)).then(0).otherwise("place")
    results = seasons.results(40, 12, out=0, disciplines=("Short",)).with_columns(
        venue=pl.when(high).then(pl.lit("Höhe")).otherwise(pl.lit("Strand")), order=order
    )
    results = results.with_columns(place=pl.col("order").rank().over("date").cast(int))
    venues = seasons.typed(tmp_path, "City,Elevation\nHOHE,1700\nStrand,20")

    def p_win(elevation, *files):
        field = results.select(pl.col("athlete").unique().sort(), elevation=elevation)
        table = formbook.race(field, [results.drop("order"), *files], model="gam").athletes
        return table.filter(athlete=climber)["p_win"][0]

    assert p_win(1500, venues) > p_win(1500) == p_win(100) > p_win(100, venues)
    with pytest.raises(FormbookError, match="only adds elevations"):
        formbook.race([climber], venues)
