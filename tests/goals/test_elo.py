import polars as pl
import pytest
from goals.leagues import OPENING_DAY, table

from formbook.goals.elo import Elo, EloParameters
from formbook.goals.scores import ScoreDistribution

PUBLISHED = Elo(EloParameters(k=40, home_points=100, slope=0.8, level=0.2), ScoreDistribution())


@pytest.mark.parametrize(
    ("score", "tournament", "neutral", "won"),
    [
        ((1, 0), "FIFA World Cup qualification", True, 20),
        ((2, 0), "Friendly", True, 15),
        ((0, 3), "Gulf Cup", True, -26.25),
        ((5, 0), "Copa América", True, 55),
        ((1, 1), "UEFA Nations League", False, -5.6026),
    ],
)
def test_points_change_hands_as_worked_out_on_paper(score, tournament, neutral, won):
    match = table((0, "A", "B", *score), tournament=pl.lit(tournament), neutral=neutral)
    ratings = PUBLISHED.absorb(match)[0].ratings(OPENING_DAY).sort("team")
    assert ratings["rating"].to_list() == pytest.approx([1500 + won, 1500 - won], abs=1e-4)


def test_a_lead_in_points_becomes_log_rates_without_error():
    rates = PUBLISHED.rates(table((0, "A", "B")))
    assert rates.mean[0] == pytest.approx([0.4, 0.0])
    assert not rates.covariance.any()
    assert PUBLISHED.errors(["A", "B"], OPENING_DAY).shape == (4, 0)
