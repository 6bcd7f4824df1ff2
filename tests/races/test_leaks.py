"""The canaries are quiet on every race model, and catch one that leaks."""

import numpy as np
import pytest
from races import seasons

import formbook as fb
from formbook.evaluation import race_backtest
from formbook.registry import RACE_MODELS

RESULTS = seasons.results(6, 12)

LEAKY = """
import numpy as np

PLACES = {}  # outlives each copy of the model

class Remembers:
    name, configuration = "remembers", {}

    def absorb(self, results):
        PLACES.update({(d, a): p for d, a, p in results.select("date", "athlete", "place").rows()})

    def chances(self, start_list, stream, sims):
        places = [PLACES.get(key) or 99 for key in start_list.select("date", "athlete").rows()]
        return (np.array(places)[:, None] <= [1, 3, 5, 10, 30]) * 1.0
"""


class Peeks:
    """Reads the places if a start list has them."""

    name, configuration = "peeks", {"model": "peeks"}

    def absorb(self, results):
        self.last = dict(results.select("athlete", "place").rows())

    def chances(self, start_list, stream, sims):
        known = start_list.get_column("place", default=None)
        places = map(self.last.get, start_list["athlete"]) if known is None else known
        return (np.array([place or 99 for place in places])[:, None] <= [1, 3, 5, 10, 30]) * 1.0


def leaking(*results, **options):
    return [c.name for c in fb.canaries(*results, **options).canaries if not c.quiet]


@pytest.mark.parametrize("model", RACE_MODELS)
def test_nothing_leaks_and_every_control_trips(model, home):
    assert fb.canaries(RESULTS, model=model).passed
    assert not home.exists()


def test_a_stored_pool_is_tested_and_left_as_it_was():
    fb.add(RESULTS, pool="club-races")
    before = fb.stored("club-races", history=True).to_frame()
    assert fb.canaries(pool="club-races").passed
    assert fb.stored("club-races", history=True).to_frame().equals(before)


@pytest.mark.parametrize(
    ("options", "says"), [({}, "Give files"), ({"pool": "biathlon"}, "three days")]
)
def test_canaries_need_results(options, says):
    with pytest.raises(fb.FormbookError, match=says):
        fb.canaries(**options)


def test_a_model_that_keeps_results_between_runs_is_caught(tmp_path):
    (file := tmp_path / "leaky.py").write_text(LEAKY)
    assert "walk-forward" in leaking(RESULTS, model=f"{file}:Remembers")


def test_a_start_list_that_shows_its_result_is_caught(monkeypatch):
    assert leaking(RESULTS, model=Peeks()) == []
    monkeypatch.setattr(race_backtest, "OUTCOME", ("status", "time"))
    assert leaking(RESULTS, model=Peeks()) == ["walk-forward"]


def test_what_is_no_race_model_is_refused():
    with pytest.raises(fb.FormbookError, match="not a race model: it lacks name"):
        fb.canaries(RESULTS, model="collections:Counter")
