"""Each canary is quiet on the product, and trips when its own clock is broken."""

from datetime import date, timedelta

import polars as pl
import pytest

import formbook as fb
from formbook.data.store import views
from formbook.goals.elo import Elo
from formbook.pools import history
from formbook.registry import MATCH_NAMES

RESULTS = pl.DataFrame(
    {
        "date": [date(2024, 8, 3) + timedelta(7 * (k // 2)) for k in range(8)],
        "home_team": ["North", "East", "North", "South", "West", "South", "South", "West"],
        "away_team": ["South", "West", "East", "West", "North", "East", "North", "East"],
        "home_score": [1, 0, 2, 2, 1, 3, 0, 4],
        "away_score": [0, 0, 1, 2, 3, 1, 2, 0],
    }
)


def leaking(**keys):
    found = fb.canaries(RESULTS, **keys).canaries
    assert all(canary.control_tripped for canary in found)
    return [canary.name for canary in found if not canary.quiet]


@pytest.mark.parametrize("model", MATCH_NAMES)
def test_nothing_leaks_and_every_control_trips(model, home):
    assert leaking(model=model) == []
    assert not home.exists()


def test_a_store_that_ignores_when_rows_were_observed_is_caught(monkeypatch):
    known_by = views.known_by

    def careless(versions, kind, as_of):
        epoch = pl.lit(0).cast(versions.schema["observed_at"])
        return known_by(versions.with_columns(observed_at=epoch), kind, as_of)

    monkeypatch.setattr(views, "known_by", careless)
    assert leaking() == ["observed time", "corrections"]


def test_a_cutoff_that_includes_its_own_day_is_caught(monkeypatch):
    known_by, request = views.known_by, history.Request

    def inclusive(versions, kind, as_of):
        a_day_later = versions.with_columns(pl.col("observed_at") + timedelta(1))
        return known_by(a_day_later, kind, as_of)

    monkeypatch.setattr(views, "known_by", inclusive)
    monkeypatch.setattr(
        "formbook.pools.history.Request",
        lambda rows, day, **rest: request(rows, day and day + timedelta(1), **rest),
    )
    assert leaking() == ["valid time"]


def test_a_model_that_forecasts_with_hindsight_is_caught(monkeypatch):
    absorb = Elo.absorb
    monkeypatch.setattr(
        Elo, "absorb", lambda m, rows: ((new := absorb(m, rows)[0]), new.rates(rows))
    )
    assert leaking(model="elo") == ["walk-forward"]


def test_a_return_match_with_the_same_score_is_no_duplicate():
    days = [date(2024, 9, 7), date(2024, 9, 10), date(2024, 9, 14)]
    legs = RESULTS[[1, 1, 2]].with_columns(
        date=pl.Series(days),
        home_team=pl.Series(["East", "West", "North"]),
        away_team=pl.Series(["West", "East", "East"]),
    )
    assert fb.canaries(pl.concat([RESULTS, legs]), model="elo").passed
