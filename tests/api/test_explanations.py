import json
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from seasons import season_rows

import formbook as fb
from formbook.methods.additions.described_styles import described_styles

CHANGES = ("home_change", "draw_change", "away_change")


def explained(*args, **options):
    """Each step's row, once the steps are seen to add up to the forecast made without them."""
    plain, game = (fb.match(*args, explain=explain, **options) for explain in (False, True))
    assert "explanation" not in plain.to_dict()
    total = game.explanation.select(CHANGES).sum().row(0)
    assert total == pytest.approx((plain.p_home, plain.p_draw, plain.p_away), abs=1e-12)
    return {row["step"]: row for row in game.to_dict()["explanation"]}


def test_the_venue_goes_to_the_host_on_either_side():
    steps = explained("Palestine", "Saudi Arabia", as_of="2027-01-07")
    assert list(steps) == ["even match", "strengths", "venue", "uncertainty"]
    assert steps["even match"]["p_home"] == steps["even match"]["p_away"]
    assert steps["strengths"]["away_change"] > 0
    assert steps["venue"]["away_change"] > 0.03


def test_neutral_ground_and_a_model_without_doubt_move_nothing():
    steps = explained("Japan", "Oman", neutral=True, model="elo")
    assert steps["venue"]["home_change"] == steps["uncertainty"]["home_change"] == 0
    assert steps["strengths"]["home_change"] > 0.2


def test_adjustments_and_odds_have_steps_of_their_own():
    steps = explained(
        "Wisla Krakow", "Cracovia", competition="ekstraklasa-2026-27", policies="derby"
    )
    assert steps["derby"]["home_change"] != 0
    assert explained("Japan", "Oman", odds=(9, 4, 1.4))["odds"]["home_change"] < -0.1


def test_a_matchs_own_odds_are_blended_in_on_request_and_labelled(printed):
    def priced(*options):
        return json.loads(printed("match", "Japan", "Oman", "--json", "--odds", *options))

    book = ("2.4", "3.2", "3.2", "--margin", "proportional")
    none, half, whole = (priced(*book, "--own-odds", w) for w in ("0", ".5", "1"))
    assert [whole[f"p_{side}"] for side in ("home", "draw", "away")] == pytest.approx(
        [0.4, 0.3, 0.3], abs=1e-4
    )
    assert whole["p_home"] < half["p_home"] < none["p_home"]
    assert none["p_home"] == pytest.approx(fb.match("Japan", "Oman").p_home)
    assert any(note.startswith("Blended: 50%") for note in half["notes"])
    for faulty in ({"odds": (0.4, 0.3, 0.3)}, {"odds": (2.4, 3.2, 3.2), "own_odds": 50}):
        with pytest.raises(fb.FormbookError, match="odds"):
            fb.match("Japan", "Oman", **faulty)


def test_an_ensemble_adds_up_to_its_mixture(tmp_path):
    path = tmp_path / "both.toml"
    path.write_text('model = "ensemble"\nmembers = ["dynamic", "elo"]\nweights = [0.3, 0.7]\n')
    steps = explained("Club Aa", "Club Bb", season_rows(), model=path)
    assert steps["venue"]["home_change"] > 0


def test_styles_stand_beside_the_waterfall_and_follow_the_teams():
    forth, back = (
        fb.match(*sides, explain=True, as_of="2027-01-07").to_dict()["styles"]
        for sides in (("Oman", "Saudi Arabia"), ("Saudi Arabia", "Oman"))
    )
    grid = pl.read_csv(Path(__file__).parents[2] / "experiments/artefacts/styles-default.csv")
    (cell,) = grid.filter(home_style=back["home_style"], away_style=back["away_style"]).to_dicts()
    assert back["home_offset"] == forth["away_offset"] == round(cell["home_offset"], 4)
    assert forth["home_change"] == pytest.approx(back["away_change"], abs=1e-8)
    assert forth["home_change"] != 0
    assert "styles" not in explained("Oman", "Saudi Arabia")
    assert fb.match("Oman", "Saudi Arabia").styles is None
    assert fb.match("Spain", "France", explain=True, as_of="2026-06-12").styles
    assert described_styles("men-international", date(2026, 6, 9)) is None
