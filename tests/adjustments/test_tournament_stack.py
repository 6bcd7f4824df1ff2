from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook.adjustments.points import conversion
from formbook.api.fixtures import adjusting
from formbook.goals.registry import create
from formbook.pools.policies import Policies


@dataclass
class Boost:
    team: str
    points: float

    def shift(self, fixtures, rates):
        ours = fixtures.select(pl.col("home_team", "away_team") == self.team).to_numpy()
        reasons = dict.fromkeys(np.flatnonzero(ours.any(axis=1)).tolist(), "a test")
        return conversion("nations").shift("boost", self.points * ours, reasons)


def test_points_move_rates_as_they_move_the_elo_model():
    elo = create("elo", kind="nations")
    expected = elo._convert(np.array([70.0])).mean - elo._convert(np.array([0.0])).mean
    shift = conversion("nations").shift("any", np.array([[100.0, 30.0]]), {})
    assert shift.mean == pytest.approx(expected)


def test_a_real_pairing_is_adjusted_alike_in_match_table_and_simulation(monkeypatch):
    asked = {"as_of": "2026-07-19"}
    plain = fb.forecast("world-cup-2026", sims=20_000, **asked)
    final = plain.matches.filter(round="final").row(0, named=True)
    monkeypatch.setattr(Policies, "standing", lambda *_: [Boost(final["away"], 200)])
    monkeypatch.setattr(adjusting.Adjuster, "active", True)
    cup = fb.forecast("world-cup-2026", sims=20_000, **asked)
    game = fb.match(final["home"], final["away"], competition="world-cup-2026", **asked)
    listed = cup.matches.filter(round="final")["p_away_win"][0]
    assert listed == pytest.approx(game.p_away)
    assert listed > final["p_away_win"] + 0.15
    assert cup.team(final["home"])["p_champion"] == pytest.approx(game.through, abs=0.015)
    assert cup.fixture_adjustments.equals(game.fixture_adjustments)
    assert "fixture_adjustments" not in plain.to_dict()
