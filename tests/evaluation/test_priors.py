from datetime import date

import numpy as np
import polars as pl
import pytest
from goals.leagues import pyramid
from numpy.testing import assert_allclose

import formbook
from formbook.errors import FormbookError
from formbook.evaluation.priors import Regressions, ridge
from formbook.goals.registry import create

CUTOFF = date(2024, 7, 1)
MATCHES = pyramid(5)
SQUADS = (
    MATCHES.filter(tournament="First")
    .select("season", team="home_team")
    .unique(maintain_order=True)
    .with_columns(number=pl.col("team").str.tail(2).cast(int))
    .select("season", "team", value=(19 - pl.col("number") / 4).exp().round(), retained=0.6)
)
PLAIN = ["date", "home_team", "away_team", "home_score", "away_score", "tournament", "season"]


def fitted(squads=SQUADS, matches=MATCHES, cutoff=CUTOFF, **options):
    return formbook.priors(matches.select(PLAIN), cutoff, squads=squads, **options)


def test_ridge_is_least_squares_with_a_row_of_penalty_for_each_input():
    rng = np.random.default_rng(0)
    inputs, target = rng.normal(3, [1, 10], (12, 2)), rng.normal(size=12)
    z = np.column_stack([np.ones(12), (inputs - inputs.mean(0)) / inputs.std(0)])
    slopes = np.linalg.lstsq(np.vstack([z, np.eye(3)[1:]]), [*target, 0, 0], rcond=None)[0]
    assert_allclose(ridge(inputs, target).predict(inputs), z @ slopes)


def test_continuity_gives_each_club_its_own_persistence():
    worth, attack, defence, retained = np.random.default_rng(0).random((4, 4000))
    clubs = pl.DataFrame(
        {"worth": worth, "attack": attack, "defence": defence, "retained": retained}
    ).with_columns(
        later_attack=0.1 * worth + 0.8 * attack,
        later_defence=0.2 * worth + (0.6 + 0.4 * (retained - retained.mean())) * defence,
    )
    expected = (0.8 + 0.6 + 0.4 * (retained - retained.mean())) / 2
    assert_allclose(Regressions(clubs).persistence(clubs), expected, atol=1e-3)


def test_a_richer_squad_opens_higher_and_the_file_holds_the_model(tmp_path):
    coming = (pl.col("season") == "2024/25") & (pl.col("team") == "Club 03")
    richer = SQUADS.with_columns(pl.col("value") * (1 + 4 * coming))
    priors = fitted(richer, out=tmp_path / "priors.toml")
    assert create(tmp_path / "priors.toml").configuration == priors.to_dict()
    promoted = priors.to_frame().filter(pl.col("persistence").is_null())
    assert promoted.select("team", "retained").rows() == [("Club 07", 0.6)]
    assert promoted["attack"][0] + promoted["defence"][0] < 0

    def rating(model):
        closed = model.absorb(MATCHES.filter(pl.col("date") < CUTOFF))[0]
        return closed.ratings(date(2024, 8, 1)).filter(team="Club 03")["rating"][0]

    assert rating(priors.model) > rating(fitted().model) + 0.02


def test_stored_values_give_the_priors_of_their_file():
    values = SQUADS.drop("retained")
    formbook.add(values, pool="pyramid", backfill=True)
    assert fitted(None, pool="pyramid").to_dict() == fitted(values).to_dict()


def test_nothing_from_the_cutoff_on_is_seen():
    later = MATCHES.with_columns(pl.col("home_score") + 3 * (pl.col("date") >= CUTOFF))
    assert fitted(matches=later).to_dict() == fitted().to_dict()


@pytest.mark.parametrize("season", ["2022/23", "2024/25"])
@pytest.mark.parametrize("fault", ["missing", "late", "no share"])
def test_incomplete_coverage_is_refused(season, fault):
    row = (pl.col("season") == season) & (pl.col("team") == "Club 02")
    valued = pl.date(pl.col("season").str.head(4).cast(int), 6 + 3 * row, 1)
    squads = {
        "missing": SQUADS.filter(~row),
        "late": SQUADS.with_columns(date=valued),
        "no share": SQUADS.with_columns(pl.when(~row).then(pl.col("retained"))),
    }
    with pytest.raises(FormbookError, match=rf"{season[:4]} has no .* for Club 02"):
        fitted(squads[fault])


def test_other_gaps_are_refused():
    played = MATCHES.filter(pl.col("date") < CUTOFF)
    with pytest.raises(FormbookError, match="for 7 clubs, and the division had 8"):
        fitted(SQUADS[:-1], played)
    with pytest.raises(FormbookError, match="must fall before the season"):
        fitted(cutoff=date(2024, 10, 1))
    with pytest.raises(FormbookError, match="at least 16"):
        fitted(SQUADS.filter(pl.col("season") >= "2023"))
