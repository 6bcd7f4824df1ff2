from itertools import combinations, product

import numpy as np
import pytest
from cups import GOALS, chances_of, cup, knockout, progress_of, results, strengths
from scipy import stats

from formbook.competitions import catalog
from formbook.errors import FormbookError

SIMS = 200_000
GRID = np.arange(13)


def chances(made, rated, rows=(), sims=SIMS):
    progress = progress_of(made, results(*rows) if rows else None)
    assert not progress.misfits
    simulation = rated.simulation(progress)
    tally = simulation.run(sims, seed=3, threads=2)
    return chances_of(simulation, tally)


def near(exact):
    return pytest.approx(exact, abs=4 * 0.5 / SIMS**0.5)


def grid(home_log_rate, away_log_rate, share=1):
    sides = (
        stats.poisson.pmf(GRID, share * np.exp(rate)) for rate in (home_log_rate, away_log_rate)
    )
    return np.outer(*sides)


def beats(gap, extra_time=True, slope=0.0):
    chance = 1 / (1 + np.exp(-slope * 2 * gap))
    for share in (1 / 3, 1) if extra_time else (1,):
        cells = grid(0.2 + gap, 0.2 - gap, share)
        chance = np.tril(cells, -1).sum() + np.trace(cells) * chance
    return chance


def test_a_group_of_three_and_a_final_match_exact_probabilities():
    rating, home = [0.3, 0.0, -0.1], 0.15
    made = cup(
        groups={"A": list("XYZ")},
        hosts=["Z"],
        group_stage={"tiebreaks": ["points", *GOALS]},
        rounds=[knockout(("1A", "2A"))],
    )
    rating_here = np.add(rating, [0, 0, home])
    pairs = [(0, 1), (0, 2), (1, 2)]
    goals = np.indices((9,) * 6).reshape(3, 2, -1)
    weight, key = np.ones(goals.shape[2]), np.zeros((3, goals.shape[2]))
    for (a, b), (x, y) in zip(pairs, goals, strict=True):
        gap = rating_here[a] - rating_here[b]
        weight *= grid(0.2 + gap, 0.2 - gap)[x, y]
        for team, ours, theirs in ((a, x, y), (b, y, x)):
            key[team] += (
                1e4 * (3 * (ours > theirs) + (ours == theirs)) + 100 * (ours - theirs) + ours
            )
    first, title = np.zeros(3), np.zeros(3)
    for lots in [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]:
        order = np.argsort(-(key + np.array(lots)[:, None] / 10), axis=0)
        for a, b in product(range(3), repeat=2):
            chance = weight[(order[0] == a) & (order[1] == b)].sum() / 6
            wins = beats(rating_here[a] - rating_here[b], slope=0.8)
            first[a] += chance
            title[[a, b]] += chance * wins, chance * (1 - wins)

    found = chances(made, strengths(rating, home, shootout_slope=0.8))
    assert found["finish_1st_group"] == near(first)
    assert found["champion"] == near(title)


@pytest.mark.parametrize("extra_time", [True, False])
def test_byes_extra_time_and_third_place(extra_time):
    rounds = [
        knockout(("A", "bye"), ("B", "C"), name="Semi-final", extra_time=extra_time),
        knockout(("W1", "W2"), first=3, extra_time=extra_time),
        knockout(("L2", "L3"), name="Third place", first=4),
    ]
    found = chances(cup(teams=list("ABC"), rounds=rounds), strengths([0, 0.4, 0]))
    b = beats(0.4, extra_time)
    assert found["reach_sf"].tolist() == [1, 1, 1]
    assert found["reach_final"] == near([1, b, 1 - b])
    assert found["champion"] == near([b * (1 - b) + (1 - b) / 2, b * b, (1 - b) / 2])
    assert found["third_place"].sum() == pytest.approx(1)


@pytest.mark.parametrize("away_goals", [True, False])
@pytest.mark.parametrize("first_leg", [None, ("A", "B", 2, 1), ("B", "A", 2, 1)])
def test_two_legs_match_exact_probabilities(away_goals, first_leg):
    host = first_leg[0] if first_leg else "A"
    gap = 0.1 if host == "A" else -0.1
    x1, y1, x2, y2, x3, y3 = np.ix_(*[GRID] * 4, GRID[:7], GRID[:7])
    opening = grid(0.2 + gap + 0.2, 0.2 - gap - 0.2)[x1, y1]
    if first_leg:
        opening = 1.0 * (x1 == 2) * (y1 == 1)
    back = 0.2 + gap - 0.2, 0.2 - gap + 0.2
    weight = opening * grid(*back)[x2, y2] * grid(*back, share=1 / 3)[x3, y3]
    normal = 100 * (x1 + x2 - y1 - y2) + away_goals * (x2 - y1)
    verdict = np.where(normal != 0, normal, 100 * (x3 - y3) + away_goals * x3)
    exact = (weight * (1 + np.sign(verdict)) / 2).sum()

    made = cup(teams=["A", "B"], rounds=[knockout(("A", "B"), legs=2, away_goals=away_goals)])
    found = chances(made, strengths([0.1, 0], home=0.2), [first_leg] if first_leg else ())
    assert found["champion"]["AB".index(host)] == near(exact)


def test_uncertainty_reaches_every_path_and_the_interval_recovers_it():
    made = cup(teams=["A", "B"], rounds=[knockout(("A", "B"))])
    errors = np.array([[0.25], [0], [0.25], [0]])
    simulation = strengths([0.5, 0], errors=errors).simulation(progress_of(made))
    tally = simulation.run(2 * SIMS, seed=1, threads=2)
    z, weights = np.polynomial.hermite_e.hermegauss(21)
    exact = np.average([beats(0.5 + 0.25 * point) for point in z], weights=weights)
    assert tally.chances[-1, 0] == near(exact)
    assert abs(exact - beats(0.5)) > 0.015
    bounds = [beats(0.5 + 0.25 * stats.norm.ppf(q)) for q in (0.05, 0.95)]
    assert tally.intervals(-1)[:, 0] == pytest.approx(bounds, abs=0.015)


def eight_team_cup(sd):
    """A knockout, and its exact title chances under each of many draws of the ratings."""
    rating, teams = np.array([0.55, -0.25, 0.1, 0, 0.35, -0.15, 0.2, -0.3]), list("ABCDEFGH")
    rounds = [
        knockout(*zip(teams[::2], teams[1::2], strict=True), name="Quarter-final"),
        knockout(("W1", "W2"), ("W3", "W4"), name="Semi-final", first=5),
        knockout(("W5", "W6"), first=7),
    ]
    rated = strengths(rating, errors=np.vstack([np.diag(sd)] * 2))
    drawn = rating + sd * np.random.default_rng(0).normal(size=(20_000, 8))
    gaps = np.linspace(-2, 2, 81)
    wins = np.interp(drawn[:, :, None] - drawn[:, None], gaps, [beats(gap) for gap in gaps])
    alive, seat = np.ones_like(drawn), np.arange(8)
    for size in (1, 2, 4):
        meet = (seat[:, None] // size) ^ (seat // size) == 1
        alive = alive * np.einsum("dij,ij,dj->di", wins, meet, alive)
    return rated.simulation(progress_of(cup(teams=teams, rounds=rounds))), alive


@pytest.mark.parametrize(("sims", "factor"), [(10_000, 2), (100_000, 1.3)])
def test_title_intervals_have_their_true_widths_for_favourites_and_long_shots(sims, factor):
    simulation, exact = eight_team_cup(np.array([0.08, 0.15, 0.1, 0.2, 0.08, 0.1, 0.12, 0.15]))
    assert exact.mean(axis=0).min() < 0.01
    widths = np.diff(np.quantile(exact, [0.05, 0.95], axis=0), axis=0)
    found = [np.diff(simulation.run(sims, seed, 1).intervals(-1), axis=0) for seed in range(8)]
    ratios = np.log(found / widths)
    assert np.abs(ratios).max() < np.log(factor)
    assert abs(ratios.mean()) < 0.1


def test_an_interval_is_missing_where_hits_are_few_or_the_model_states_no_doubt():
    tally = eight_team_cup(np.full(8, 0.12))[0].run(1_000, 0, 1)
    few = tally.hits[:, -1].sum(axis=0) < 10
    assert 0 < few.sum() < 8
    assert np.isnan(tally.intervals(-1)).tolist() == [few.tolist()] * 2
    assert np.isnan(eight_team_cup(np.zeros(8))[0].run(10_000, 0, 1).intervals(-1)).all()


def world_cup():
    errors = np.tril(np.fromfunction(lambda i, j: (7 * i + 3 * j) % 11 - 5, (96, 96))) / 256
    rated = strengths(np.arange(48) * 17 % 48 / 64, 0.125, errors, rho=-0.0625, shootout_slope=0.25)
    return rated.simulation(progress_of(catalog.find("world-cup-2026")))


def test_the_standard_error_is_the_spread_between_seeds():
    simulation = world_cup()
    tallies = [simulation.run(20_000, seed, 2) for seed in range(12)]
    spread = np.var([tally.chances for tally in tallies], axis=0, ddof=1).sum()
    stated = np.mean([(tally.standard_errors() ** 2).sum() for tally in tallies])
    assert spread / stated == pytest.approx(1, abs=0.15)


def test_a_seeded_world_cup_is_the_same_on_any_number_of_threads():
    simulation = world_cup()
    first, *others = (simulation.run(50_001, seed=2026, threads=n) for n in (1, 2, 5))
    totals = dict(zip(simulation.tallier.events, first.hits.sum(axis=(0, 2)), strict=True))
    assert totals["reach_r32"] == 32 * totals["champion"] == 32 * 50_001
    for other in others:
        np.testing.assert_equal(vars(other), vars(first))


def test_played_matches_are_locked_in_mid_round():
    rounds = [knockout(("A", "B"), ("C", "D"), name="Semi-final"), knockout(("W1", "W2"), first=3)]
    rows = [("B", "A", 1, 1, {"shootout_winner": "B"})]
    found = chances(cup(teams=list("ABCD"), rounds=rounds), strengths([1, 0, 0, 0]), rows)
    assert found["reach_final"][:2].tolist() == [0, 1]
    assert found["champion"] == near([0, 0.5, 0.25, 0.25])


def test_level_teams_share_a_place_until_a_real_pairing_tells():
    rounds = [knockout(("2A", "X"), name="Play-off"), knockout(("1A", "W1"), first=2)]
    stage = {"tiebreaks": ["points", "cards", "fifa_ranking"]}
    made = cup(
        groups={"A": ["P", "Q"]},
        teams=["X"],
        rounds=rounds,
        group_stage=stage,
        fifa_points={"P": 2, "Q": 1},
    )
    drawn, rated = ("P", "Q", 0, 0), strengths([0, 0, 0])
    same_cards = stats.skellam.pmf(0, 2, 2)
    assert chances(made, rated, [drawn])["finish_1st_group"][0] == near((1 + same_cards) / 2)
    for pairing in [("X", "P", None, None), ("X", "P", 0, 1)]:
        assert chances(made, rated, [drawn, pairing])["finish_1st_group"].tolist() == [0, 1, 0]


def test_the_last_round_shootout_is_simulated_with_the_slope():
    made = cup(
        groups={"A": ["P", "Q"]}, group_stage={"tiebreaks": ["points", "last_round_shootout"]}
    )
    found = chances(made, strengths([0.3, 0], shootout_slope=2))
    assert found["champion"][0] == near(beats(0.3, extra_time=False, slope=2))


@pytest.mark.parametrize(("equalise", "through"), [(True, [1, 0]), (False, [0, 1])])
def test_a_win_over_a_surplus_last_place_counts_only_without_equalising(equalise, through):
    made = cup(
        groups={"A": ["a", "b", "c"], "B": ["w", "x", "y", "z"]},
        best={"place": 2, "count": 1, "equalise": equalise},
        rounds=[
            knockout(("1A", "T1"), ("1B", "bye"), name="Semi-final"),
            knockout(("W1", "W2"), first=11),
        ],
    )
    # The runner-up b has 3 points and +1. The runner-up x has 6, but 3 and +0 without z.
    pairs = [*combinations("abc", 2), *combinations("wxyz", 2)]
    rows = [(*pair, 2 if pair == ("b", "c") else 1, 0) for pair in pairs]
    assert chances(made, strengths(np.zeros(7)), rows, 100)["reach_sf"][[1, 4]].tolist() == through


def test_a_placing_round_under_any_name_is_off_the_road_to_the_title():
    def made(**rules):
        rounds = [
            knockout(("A", "B"), ("C", "D"), name="Semi-final"),
            knockout(("L1", "L2"), name="Plate", first=3, **rules),
            knockout(("W1", "W2"), first=4),
        ]
        return cup(teams=list("ABCD"), rounds=rounds)

    rows = [("A", "B", 1, 0), ("C", "D", 1, 0), ("B", "D", 1, 0)]
    found = chances(made(placing=True), strengths(np.zeros(4)), rows)
    assert found["champion"] == near([0.5, 0, 0.5, 0])
    assert [event for event in found if "reach" in event] == ["reach_sf", "reach_final"]
    with pytest.raises(FormbookError, match="placing"):
        made()
