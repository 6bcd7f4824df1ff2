"""Any input gives a result or a FormbookError. FUZZ_ROUNDS=1000 makes a longer search."""

import json
import os
from contextlib import suppress

import pytest
from fuzzing import INPUTS

from formbook.errors import FormbookError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 5))


pytestmark = pytest.mark.usefixtures("samples")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", INPUTS)
def test_damaged_input_is_read_or_refused(kind):
    given = INPUTS[kind]
    assert given.give(given.written(given.sample))
    for seed in range(ROUNDS):
        content = given.damaged(f"{kind} {seed}")
        print(seed, ascii(content))  # shown on a failure
        with suppress(FormbookError):
            json.dumps(given.give(content), allow_nan=False)


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("model", "squads.csv", "~nobody-at-all/x.csv", "no such file"),
        ("model", '"dynamic"', f'"{"x" * 300}"', "Unknown model"),
        ("model", "squads.csv", r"\u0000", "null character"),
        ("groups", "2030-01-01", "9999-12-31", "end: 9999-12-31 is not in the years"),
        ("groups", '"match" = 2', f'"match" = {10**30}', "fixtures #2.match: .*too large"),
        ("stages", '["Split"]', '["League", "Split"]', '"League" would count twice'),
        ("openfootball", "Ayr", r"\ud800", "cut in half"),
        ("decisions", '"0f"', "[]", "line 1: the entry is damaged"),
        ("as of", "2025", "0001", "not in the years"),
    ],
)
def test_kinds_of_fault_that_are_rare_at_random_are_refused(kind, old, new, message):
    given = INPUTS[kind]
    with pytest.raises(FormbookError, match=message):
        given.give(given.written(given.sample).replace(old, new))


@pytest.mark.parametrize(
    ("kind", "old", "new", "left_out"),
    [
        ("weather", "-4.6", "-Infinity", True),
        ("injuries", "2025-12-01", "9999-12-31", True),
        ("injuries", "Al Orr", " Orr", False),
        ("fis", "</title>", "</title><![x]>", False),
    ],
)
def test_a_providers_oddity_does_not_stop_a_forecast(kind, old, new, left_out):
    given = INPUTS[kind]
    notes = given.give(given.written(given.sample).replace(old, new))["notes"]
    assert any("feed is left out" in note for note in notes) == left_out


def test_a_pasted_list_may_have_no_break_spaces():
    given = INPUTS["fixture lines"]
    assert given.give(given.sample.replace(" ", "\xa0")) == given.give(given.sample)
