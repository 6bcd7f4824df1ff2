import pytest

import formbook as fb

POOL = {"pool": "men-international"}
WORLD_CUP = {**POOL, "tournament": "FIFA World Cup"}


@pytest.mark.parametrize(
    ("score", "day", "message"),
    [
        ("Spain 1-0 Italy", "2026-06-20", "Italy is not in it"),
        ("Spain 1-1 Argentina", "2026-07-19", "level, with no winner"),
    ],
)
def test_a_row_that_would_stop_a_forecast_is_not_stored(score, day, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.add(score, date=day, **WORLD_CUP)
    assert fb.stored(**POOL).to_frame().is_empty()


def test_a_stored_result_reaches_the_table():
    fb.add("Argentina 2-0 Spain", date="2026-07-19", **POOL)
    assert fb.table("world-cup-2026").champion == "Argentina"


def test_changing_the_distant_past_says_what_it_needs(caplog):
    fb.add("Argentina 3-3 France", date="2022-12-18", **POOL)
    assert not caplog.text
    fb.add("Japan 9-0 Brazil", date="2025-03-03", **POOL)
    assert "formbook update men-international" in caplog.text
