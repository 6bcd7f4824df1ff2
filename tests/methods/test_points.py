import tomllib

import numpy as np
import pytest
from races import seasons

import formbook
from formbook.methods.points.model import PointsInputs
from formbook.methods.points.settings import PointsSettings

NAN = np.nan


def test_distributions_follow_the_decay_the_fills_and_the_bounds():
    points = np.array([[90, 50], [60, NAN], [NAN, NAN], [100, 0], [30, 30]], float)
    ages = np.where(np.isnan(points), NAN, [0, np.log(3) / 0.002])
    outlook = PointsInputs(points, ages, np.full(5, 20.0), 100.0).outlook(PointsSettings())
    # Weights are 3 to 1 by age, and 4 to 1 against a fill with a variance of 100.
    assert 10 * outlook.mean == pytest.approx([80, 52, 20, 75, 30])
    sds = [0.77 * 300**0.5, 0.77 * (256 + 20) ** 0.5, 7.7, 16, 4]
    assert 10 * outlook.spread == pytest.approx(sds)


def test_calibration_widens_a_lottery_and_its_file_is_a_model(tmp_path):
    results, out = seasons.results(24, 16, spread=0, disciplines=("Short",)), tmp_path / "own.toml"
    found = formbook.tune(results, model="points", out=out)
    settings = tomllib.loads(out.read_text())["parameters"]
    assert settings["sd_min"] == 12
    assert found.fit["individual"]["after"] < found.fit["individual"]["before"]
    forecast = formbook.race([seasons.name(0), seasons.name(1)], results, model=out, sims=10)
    assert forecast.provenance.configuration["sd_min"] == 12


def test_calibration_refuses_a_short_history():
    with pytest.raises(formbook.FormbookError, match="at least 10 races"):
        formbook.tune(seasons.results(4), model="points")
