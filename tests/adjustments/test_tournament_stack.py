import numpy as np
import pytest

import formbook as fb
from formbook.adjustments.points import conversion
from formbook.goals.registry import create


def test_points_move_rates_as_they_move_the_elo_model():
    elo = create("elo", kind="nations")
    expected = elo._convert(np.array([70.0])).mean - elo._convert(np.array([0.0])).mean
    shift = conversion("nations").shift("any", np.array([[100.0, 30.0]]), {})
    assert shift.mean == pytest.approx(expected)


def test_a_real_pairing_is_adjusted_alike_in_match_table_and_simulation():
    asked = {"as_of": "2026-07-19"}
    plain = fb.forecast("world-cup-2026", sims=20_000, **asked)
    final = plain.matches.filter(round="final").row(0, named=True)
    asked["policies"] = {"rest": {"points": -200, "full_days": 9}}  # one side had a day less
    cup = fb.forecast("world-cup-2026", sims=20_000, **asked)
    game = fb.match(final["home"], final["away"], competition="world-cup-2026", **asked)
    listed = cup.matches.filter(round="final")["p_away_win"][0]
    assert listed == pytest.approx(game.p_away)
    assert listed < final["p_away_win"] - 0.1
    assert cup.team(final["home"])["p_champion"] == pytest.approx(game.through, abs=0.015)
    assert cup.fixture_adjustments.equals(game.fixture_adjustments)
    assert "fixture_adjustments" not in plain.to_dict()
