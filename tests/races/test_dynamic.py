from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from races.seasons import START, linked, name, results, skills, start_list

import formbook as fb
from formbook.data.sports import Sport
from formbook.evaluation.metrics import paired_difference
from formbook.races.dynamic import Dynamic
from formbook.races.dynamic.rows import Rows
from formbook.races.model import Outlook
from formbook.races.simulation import simulate
from formbook.streams import Stream


def fitted(history):
    model = Dynamic(Sport())
    model.absorb(history)
    return model


@pytest.mark.parametrize("spread", [0.4, 3.0])
def test_an_unseen_sport_is_forecast_nearly_as_well_as_by_its_true_skills(spread):
    test = fb.backtest(results(50, 20, spread=spread), START + timedelta(120))
    truth = Outlook(skills(20, spread), np.ones(20), np.full(20, 0.92), np.zeros(20))
    ideal = simulate(truth, np.ones(20), Stream("truth"), 50_000)
    number = {name(i): i for i in range(20)}
    ideal = ideal[[number[athlete] for athlete in test.starters["spelled"]]]
    assert test.scores("dynamic").mean() < 1.06 * np.square(ideal - test.outcomes).mean()


def test_a_forecast_does_not_depend_on_its_own_or_later_results():
    rows, day = results(14), START + timedelta(44)
    later = pl.col("date") >= day
    shuffled = pl.col("athlete", "nation").reverse().over("race")
    other = pl.concat([rows.filter(~later), rows.filter(later).with_columns(shuffled)])
    one, two = (fb.backtest(table, day).to_frame() for table in (rows, other))
    assert one.filter(date=day).equals(two.filter(date=day))
    assert not one.equals(two)


@pytest.mark.parametrize("option", [{"bookmakers": True}, {"tournaments": "World Cup"}])
def test_a_backtest_of_races_refuses_the_options_of_matches(option):
    with pytest.raises(fb.FormbookError, match="A backtest of races takes"):
        fb.backtest(results(6), START, **option)


def test_the_backtest_has_a_row_for_every_starter_as_spelled():
    rows = results(6).with_columns(pl.col("athlete").str.to_uppercase())
    absent = rows.tail(1).with_columns(
        athlete=pl.lit("Stayed Home"), place=None, status=pl.lit("DNS")
    )
    frame = fb.backtest(pl.concat([rows, absent], how="vertical_relaxed"), START).to_frame()
    assert (
        ",".join(frame.columns) == "date,race,athlete,p_win,p_podium,p_top5,p_top10,p_top30,model"
    )
    assert sorted(frame["athlete"]) == sorted(rows["athlete"])


def test_absorbing_in_parts_across_a_saved_state_changes_nothing():
    history = linked(results(12))
    first = fitted(history.filter(pl.col("race_id") < 1))
    resumed = Dynamic(Sport())
    resumed.resume(first.state())
    resumed.absorb(history.filter(pl.col("race_id") >= 1))
    field = start_list(history, [name(i) for i in range(8)])
    assert resumed.outlook(field).mean == pytest.approx(fitted(history).outlook(field).mean)


def test_races_that_list_only_finishers_leave_the_rate_of_finishing_alone():
    rows = results(30, out=0.4, disciplines=["Short"])
    trimmed = rows.filter((pl.col("date") < START + timedelta(40)) | pl.col("place").is_not_null())
    history = linked(trimmed)
    field = start_list(history, [name(i) for i in range(36)], finishers_only=False)
    assert fitted(history).outlook(field).finish.mean() == pytest.approx(0.6, abs=0.12)


def test_a_discipline_without_data_borrows_and_widens():
    history = linked(results(30, disciplines=["Short"]))
    model, names = fitted(history), [name(i) for i in range(36)]
    known, new = (
        model.ratings(start_list(history, names, discipline=pl.lit(d))) for d in ("Short", "Odd")
    )
    assert np.corrcoef(new["rating"], skills(36))[0, 1] > 0.85
    assert (new["sd"] > known["sd"]).all()


def test_a_pursuit_rewards_the_head_start():
    sprints = results(24, 30, spread=0.3, disciplines=["Sprint"])
    pursuits = sprints.with_columns(
        pl.col("date") + timedelta(1), discipline=pl.lit("Chase pursuit")
    )
    test = fb.backtest(pl.concat([sprints, pursuits]), START + timedelta(60))
    chasing = (test.starters["discipline"] != "Sprint").to_numpy()
    assert test.scores("dynamic")[chasing].mean() < 0.6 * test.scores("dynamic")[~chasing].mean()


def test_rows_of_one_race_count_as_one_draw():
    races = np.array([0.1, 0.4, -0.2, 0.3])
    clustered = paired_difference(np.repeat(races, 9), np.zeros(36), np.repeat(range(4), 9))
    assert clustered == pytest.approx(paired_difference(races, np.zeros(4)))


@pytest.mark.parametrize("out", [0.15, 0.5])
@pytest.mark.parametrize("races", [1, 2, 6])
def test_a_few_races_give_their_own_rate_of_finishing(races, out):
    history = linked(results(races, 60, out=out, disciplines=["Short"]))
    finish = fitted(history).outlook(start_list(history, [name(i) for i in range(60)])).finish
    assert finish.mean() == pytest.approx(history["place"].count() / history.height, abs=0.03)


def test_a_long_history_absorbed_in_stints_gives_the_same_state():
    history = linked(results(260, 400))  # more rows than one stint holds
    at_once = fitted(history.clear())
    at_once.learn(Rows(history))
    whole = at_once.state()
    for key, array in fitted(history).state().items():
        if array.dtype.kind == "f":
            np.testing.assert_allclose(array, whole[key], atol=1e-9, err_msg=key)


def test_a_long_history_is_fitted_once_until_a_result_changes(monkeypatch):
    absorbed, absorb = [], Dynamic.absorb
    monkeypatch.setattr(Dynamic, "absorb", lambda *both: absorbed.append(absorb(*both)))
    rows, field = results(50, 100), pl.DataFrame({"athlete": [name(i) for i in range(6)]})
    changed = rows.with_columns(pl.col("athlete", "nation").reverse().over("race"))
    first, again, other = (
        fb.race(field, table, discipline="Sprint", sims=2000).to_frame()
        for table in (rows, rows, changed)
    )
    assert len(absorbed) == 2
    assert first.equals(again)
    assert not first.equals(other)
