"""Cups whose pairs are drawn at random."""

import json

import numpy as np
import polars as pl
import pytest
from cups import cup, progress_of, results, strengths

import formbook as fb

ROUNDS = [
    {"name": "First round", "grounds": "lower"},
    {"name": "Semi-final", "enter": ["tier 1"], "grounds": "lower"},
    {"name": "Final"},
]
CUP = {"tiers": [["A", "B"], ["C", "D"], ["E", "F"]], "rounds": ROUNDS}


def play(rated, *rows):
    made = cup(**CUP)
    progress = progress_of(made, results(*rows) if rows else None)
    assert not progress.misfits
    simulation = rated.simulation(progress)
    tally = simulation.run(100_000, 0, 2)
    met = (tally.meetings + tally.meetings.swapaxes(1, 2)) / 100_000
    return dict(zip(simulation.tallier.events, tally.chances, strict=True)), met, progress


def test_every_pairing_is_equally_likely_and_late_entrants_skip_a_round():
    chances, met, _ = play(strengths(np.zeros(6)))
    assert chances["champion"] == pytest.approx([1 / 4] * 2 + [1 / 8] * 4, abs=0.006)
    assert met[0, 2:, 2:] == pytest.approx((1 - np.eye(4)) / 3, abs=0.006)
    assert met[1, 0] == pytest.approx([0, 1 / 3, *[1 / 6] * 4], abs=0.006)


def test_the_lower_tier_hosts():
    chances, _, _ = play(strengths(np.zeros(6), home=3))
    assert chances["reach_sf"][2:] == pytest.approx([1 / 6, 1 / 6, 5 / 6, 5 / 6], abs=0.006)


def test_real_draws_and_results_are_fixed_and_the_rest_is_drawn():
    chances, met, progress = play(strengths(np.zeros(6)), ("F", "C", 1, 0))
    assert (met[0, 3, 4], chances["reach_sf"][5], chances["reach_sf"][2]) == (1, 1, 0)
    assert progress.winner(progress.matches[0]) == "F"
    rows = [("F", "C", 1, 0), ("E", "D", 0, 2), ("F", "B", None, None)]
    assert play(strengths(np.zeros(6)), *rows)[1][1, 0, 3] == 1
    early = progress_of(cup(**CUP), results(("A", "C", 1, 0, {"tournament": "Cup"})))
    assert "do not pair them" in early.misfits[0].message


def test_an_odd_draw_is_refused():
    with pytest.raises(fb.FormbookError, match='round "First round": its draw has 3 teams'):
        cup(teams=list("ABC"), rounds=ROUNDS[::2])


def test_clubs_below_the_rated_tiers_are_weaker_tier_by_tier(shared, tmp_path):
    files = [shared / "data/leagues/football-data/2526" / name for name in ("E0.csv", "E1.csv")]
    top, second = (sorted(set(pl.read_csv(path)["HomeTeam"]))[:16] for path in files)
    tiers = [top, second, *([f"{name} {k}" for k in range(16)] for name in ("Town", "Village"))]
    rounds = "".join(f'[[rounds]]\nname = "Round of {2**k}"\n' for k in range(6, 0, -1))
    path = tmp_path / "cup.toml"
    path.write_text(f'title = "Cup"\nstart = 2026-06-01\ntiers = {json.dumps(tiers)}\n{rounds}')
    teams = fb.forecast(path, files, as_of="2026-06-01", sims=20_000).teams
    through = [teams.filter(pl.col("team").is_in(tier))["p_reach_r32"].mean() for tier in tiers]
    assert (np.diff(through) < -0.03).all()


def test_drawn_ties_are_numbered_after_every_group_match():
    rounds = [{"name": "Final", "enter": ["1A", "2A"]}]
    made = cup(groups={"A": list("XYZ")}, group_stage={"meetings": 2}, rounds=rounds)
    ties = made.knockouts[0].pairings
    assert [each.number for each in (*progress_of(made).matches, *ties)] == list(range(1, 8))
