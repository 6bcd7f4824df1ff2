"""The tables and conventions that a backtest can add."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from goals.leagues import OPENING_DAY, league, table
from scipy.stats import binomtest, skellam

import formbook as fb
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.breakdowns import calibration
from formbook.evaluation.conventions import horizon
from formbook.evaluation.tails import exact_score_loss, tails
from formbook.evaluation.tuning_years import tuned_until
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.methods.ensemble import Component

PLAIN = ["date", "home_team", "away_team", "home_score", "away_score"]
CHANCES = ["p_home", "p_draw", "p_away"]
LEAGUE = league(10, 40).select(PLAIN)
START = OPENING_DAY + timedelta(140)
CUP = """
title = "Cup"
pool = "friends"
start = 2021-06-01
end = 2021-06-20
teams = ["Team 09", "Team 08", "Team 01", "Team 00"]
[[rounds]]
name = "Semi-final"
[[rounds]]
name = "Final"
"""


def elo(results=LEAGUE, start=START, **options):
    return fb.backtest(results, start, models="elo", **options)


def truthful(log_rates, scores, stated=None):
    """A backtest of matches with known rates, by a model that may state other ones."""
    matches = table(*((0, "A", "B", *score) for score in scores.tolist()))
    rates = Rates.certain(log_rates if stated is None else stated)
    part = Component(np.ones(len(scores)), rates, ScoreDistribution())
    return Backtest(matches, {"m": part.scores.outcomes(rates)}, {}, {"m": [part]})


def test_nothing_is_added_unless_it_is_asked_for():
    keys = ["from", "to", "matches", "awarded", "summary", "comparisons", "models"]
    assert list(elo().to_dict()) == keys
    asked = elo(folds=2, calibration=True, tails=True)
    assert asked.to_frame().equals(elo().to_frame())
    assert {*json.loads(json.dumps(asked.to_dict()))} - {*keys} == {"folds", "calibration", "tails"}


def test_folds_count_back_from_the_last_day_and_skip_empty_ones():
    last = LEAGUE["date"].max()
    age = (last - pl.col("date")).dt.total_days()
    tested = elo(LEAGUE.filter(~age.is_between(28, 55)), None, folds=3, fold_days=28)
    folds = tested.tables["folds"]
    assert folds.select("fold", "matches", "to").rows() == [
        (1, 20, last - timedelta(56)),
        (3, 20, last),
    ]
    assert folds["rps"].to_list() == pytest.approx(tested.scores("elo").reshape(2, 20).mean(1))
    assert "fold 2" in tested.notes[0]


@pytest.mark.parametrize("model", ["elo", "ensemble"])
def test_a_frozen_fold_sees_the_folds_before_it_and_nothing_of_itself(model):
    def last_fold(days_rewritten):
        late = pl.col("date") > LEAGUE["date"].max() - timedelta(days_rewritten)
        results = LEAGUE.with_columns(pl.col("home_score") + 3 * late)
        tested = fb.backtest(results, models=model, folds=2, fold_days=28, frozen=True)
        return tested.chances[model][20:]

    assert np.array_equal(last_fold(0), last_fold(28))
    assert not np.allclose(last_fold(0), last_fold(29))


def test_calibration_bins_have_wilsons_interval():
    matches = table(*((0, "A", "B", int(k < 7), 0) for k in range(20)))
    bins = calibration(Backtest(matches, {"m": np.tile([0.42, 0.58, 0], (20, 1))}, {}))
    row, wilson = bins.row(0, named=True), binomtest(7, 20).proportion_ci(method="wilson")
    assert bins["bin_from"].to_list() == pytest.approx([0.4, 0.5, 0])
    assert [row[k] for k in ("predicted", "observed", "low", "high")] == pytest.approx(
        [0.42, 0.35, *wilson]
    )


def test_the_tail_check_clears_true_rates_and_catches_stretched_ones():
    rng = np.random.default_rng(0)
    rates = 0.2 + np.outer(rng.normal(0, 0.7, 4000), [1, -1])
    scores = rng.poisson(np.exp(rates))
    honest = tails(truthful(rates, scores))
    widest = np.sort(np.exp(rates[np.argsort(-np.abs(rates[:, 0] - 0.2))[:400]]))
    assert honest["expected"][0] == pytest.approx(skellam.sf(2, widest[:, 1], widest[:, 0]).sum())
    assert honest["observed"].to_list() == pytest.approx(honest["expected"].to_list(), abs=20)
    assert tails(truthful(rates, scores, 1.3 * rates))["high"].head(3).max() < 1


def test_an_exact_score_costs_its_poisson_log_chance():
    tested = truthful(np.log([[2.0, 0.5]]), np.array([[3, 1]]))
    assert exact_score_loss(tested, "m") == pytest.approx(2.5 - np.log(8 / 6 * 0.5))


def test_extra_time_shares_out_the_draw_at_a_third_of_the_rates():
    def outcomes(home, away):
        margin = skellam(home, away)
        return np.array([margin.sf(0), margin.pmf(0), margin.cdf(-1)])

    ninety, shares = outcomes(1.8, 0.9), pl.DataFrame({"extra_time_share": [1 / 3, 0, None]})
    carried = horizon("extra-time", np.tile(ninety, (3, 1)), shares)
    assert carried[0] == pytest.approx(ninety * [1, 0, 1] + ninety[1] * outcomes(0.6, 0.3), 1e-4)
    assert np.array_equal(carried[1:], [ninety, ninety])


@pytest.mark.parametrize("convention", ["recorded", "90-minutes", "extra-time"])
def test_a_matchs_own_extra_time_never_informs_its_forecast(tmp_path, convention):
    (cup := tmp_path / "cup.toml").write_text(CUP)

    def run(played_on):
        ties = [(1, "09", "00", False), (1, "08", "01", False), (9, "09", "08", played_on)]
        rows = [(date(2021, 6, d), f"Team {a}", f"Team {b}", 2, 1, aet) for d, a, b, aet in ties]
        cup_rows = pl.DataFrame(rows, [*PLAIN, "extra_time"], orient="row")
        results = pl.concat([LEAGUE, cup_rows], how="diagonal_relaxed")
        return elo(results, None, holdouts=cup, convention=convention)

    short, long = run(False), run(True)
    assert long.matches["stage"].to_list() == ["Semi-final", "Semi-final", "Final"]
    assert np.array_equal(short.chances["elo"], long.chances["elo"])
    assert (long.scores("elo")[2] != short.scores("elo")[2]) == (convention == "90-minutes")
    assert (long.chances["elo"][2, 1] < 0.2) == (convention == "extra-time")


def test_a_rival_is_found_a_day_off_and_the_other_way_round():
    own = elo().to_frame().gather_every(3)
    turned = own.select(
        pl.col("date") + timedelta(1),
        home_team=pl.col("away_team").str.to_lowercase(),
        away_team="home_team",
        **{a: 100 * pl.col(b) for a, b in zip(CHANCES, CHANCES[::-1], strict=True)},
        source=pl.lit("mirror"),
    )
    prices = {f"{name[2:]}_odds": 0.95 / pl.col(name) for name in CHANCES}
    book = own.head(5).select(*PLAIN[:3], **prices, model=pl.lit("book"))
    absent = own.with_columns(date=date(1999, 1, 1), home_team=pl.lit("Taem"))
    tested = elo(rivals=[turned, book, absent], margin="proportional")
    found = tested.tables["rivals"]
    assert found.select("rival", "matches").rows() == [("mirror", own.height), ("book", 5)]
    assert found["rival_rps"][0] == pytest.approx(tested.scores("elo")[::3].mean())
    assert found["difference"].abs().max() < 1e-12
    assert tested.notes == [
        "No forecast of any tested match by: elo.",
        "Rivals name teams that are not in the results: Taem.",
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0.5,0.3,0.4", "row 2: the three chances must sum to 1"),
        ("0.5,,0.5", "row 2: fill in the empty cell"),
        ("0.5,high,0.2", 'row 2: p_draw "high" is not a chance'),
        (",,", "holds no forecasts"),
        ("0.6,0,0.4", "holds no forecasts"),
    ],
)
def test_a_faulty_rival_is_refused_by_row(tmp_path, row, message):
    file = tmp_path / "tips.csv"
    file.write_text(f"date,home,away,p_home,p_draw,p_away\n2021-01-02,A,B,{row}\n")
    with pytest.raises(fb.FormbookError, match=message):
        elo(rivals=file)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": None}, "Give the first day"),
        ({"folds": 0}, "--folds is 0"),
        ({"convention": "golden goal"}, "Unknown convention"),
        ({"holdouts": "world-cups"}, "hold no match of world-cup-2010"),
        ({"holdouts": "premier-league"}, "is a league"),
    ],
)
def test_a_faulty_option_is_refused(options, message):
    with pytest.raises(fb.FormbookError, match=message):
        elo(**options)


def test_a_users_own_tuning_extends_the_tuning_years(tmp_path):
    (tmp_path / "tuned.toml").write_text("[fit]\nlast = 2023-05-01\n")
    (tmp_path / "mine.toml").write_text('extends = "tuned.toml"\n')
    assert tuned_until(["elo"], "nations").year == 2017
    assert tuned_until([tmp_path / "mine.toml"], "nations") == date(2023, 5, 1)


@pytest.mark.parametrize(
    ("convention", "column"), [("90-minutes", "rps_90"), ("recorded", "rps_after_extra_time")]
)
def test_world_cups_give_the_published_scores_of_the_published_forecasts(
    shared, convention, column
):
    folder = shared / "data" / "international"
    forecasts = pl.read_csv(folder / "forecasts" / "benchmark_forecasts.csv")
    tested = elo(
        folder / "results.csv",
        None,
        holdouts="world-cups",
        convention=convention,
        rivals=forecasts.with_columns(source=pl.concat_str("source", "event")),
    )
    assert tested.tables["holdouts"].select("matches", "in_tuning_years").rows() == [
        *[(64, True)] * 2,
        *[(64, False)] * 2,
        (104, False),
    ]
    truth = pl.read_csv(folder / "forecasts" / "benchmark_scores.csv").filter(matches="all")
    both = truth.with_columns(rival=pl.concat_str("source", "event")).join(
        tested.tables["rivals"], "rival"
    )
    assert both.height == truth.height > 10
    assert both["n"].equals(both["matches_right"])
    assert (both["rival_rps"] - both[column]).abs().max() < 6e-5
