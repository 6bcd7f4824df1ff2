from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook.adjustments.matchday.line_ups import SHIPPED, changes, coefficients
from formbook.data.feeds import line_ups
from formbook.data.feeds.table import read_table

DAY = "2026-06-14"  # Netherlands v Japan
EARLIER = ("2026-03-31", "2026-05-31", "2026-06-07")
USUAL = ["Ko Abe", "Baba", "Chiba", "Doi", "Endo", "Fujii", "Goto", "Hara", "Ito", "Kato", "Mori"]
ROTATED = [*USUAL[:8], "Noda", "Sato", "Ueda"]


def elevens(today, earlier=EARLIER, **later):
    by_day = dict.fromkeys(earlier, USUAL) | {DAY: today} | later
    rows = [(day, "Japan", name) for day, names in by_day.items() for name in names]
    return pl.DataFrame(rows, ["date", "team", "player"], orient="row")


def japan(feeds=()):
    return fb.match("Netherlands", "Japan", competition="world-cup-2026", as_of=DAY, feeds=feeds)


def measures(table):
    *_, last = changes(line_ups.elevens(read_table(table), "test"))
    return last.measures


def test_an_eleven_replaces_the_other_news_of_who_plays():
    typed = pl.DataFrame(
        {"date": DAY, "team": "Japan", "layer": ["injuries", "line-ups"], "points": -15}
    )
    game = japan([typed, elevens(ROTATED, **{"2026-06-20": ROTATED})])
    shift = game.fixture_adjustments.filter(adjustment="line-ups")["away_shift"][0]
    assert shift == pytest.approx(-3 * SHIPPED[0], abs=0.001)
    injuries, line_up = game.matchday.to_dicts()
    assert (injuries["raw"], injuries["applied"]) == (-15, 0)
    assert line_up["players"].startswith("without Ito, without Kato, without Mori, with Noda")
    assert japan(elevens(USUAL)).p_away == pytest.approx(japan().p_away)


@pytest.mark.parametrize("earlier", [EARLIER[1:], ("2025-03-20", "2025-03-25", "2025-06-05")])
def test_too_few_or_too_old_line_ups_change_nothing(earlier):
    game = japan(elevens(ROTATED, earlier))
    assert game.matchday is None
    assert any("usual eleven of Japan is not known" in note for note in game.notes)


def test_a_stored_table_counts_as_a_given_one():
    days = [date.today() - timedelta(7 * weeks) for weeks in range(4)]
    recent = elevens(ROTATED).with_columns(pl.col("date").replace([DAY, *EARLIER], days))
    given = fb.match("Japan", "Brazil", feeds=recent)
    fb.add(recent, pool="men-international")
    assert fb.match("Japan", "Brazil").p_home == given.p_home
    assert given.matchday["applied"][0] < -20


def test_short_names_and_slips_are_the_same_players():
    assert measures(elevens(["Abe", "BABA", "Chiba", "Doi", "Endo", "Fuji", *USUAL[6:]])) == (0, 0)


def test_values_count_in_any_unit_and_substitutes_do_not():
    def valued(unit, newcomer):
        value = pl.col("player").replace_strict({"Noda": newcomer, "Mori": 4}, default=1) * unit
        table = elevens([*USUAL[:10], "Noda"]).with_columns(value=value, started=True)
        return measures(table.vstack(table[-1].with_columns(player=pl.lit("Sub"), started=False)))

    assert valued(1, 4) == pytest.approx((-1, 0))
    assert valued(1, 1)[1] < 0 < valued(1, 9)[1]
    assert valued(10**6, 9) == pytest.approx(valued(1, 9))


@pytest.mark.parametrize("today", [USUAL[1:], [*USUAL, "Noda"], [*USUAL[1:], "Mori"]])
def test_a_line_up_that_is_not_eleven_is_refused(today):
    with pytest.raises(fb.FormbookError, match=r"row 34: Japan on 2026-06-14 has 1[012] in the"):
        read_table(elevens(today))


def test_the_coefficients_go_from_the_shipped_ones_to_the_true_ones():
    random, true = np.random.default_rng(1), np.array([0.08, -0.02])
    gaps, expected = random.normal(0, 1.5, (100_000, 2)), np.full((100_000, 2), 1.3)
    goals = random.poisson(expected * np.exp(np.outer(gaps @ true, [1, -1])))
    assert coefficients(gaps, expected, goals) == pytest.approx(true, abs=0.005)
    assert coefficients(gaps[:10], expected[:10], goals[:10]) == pytest.approx(SHIPPED, abs=0.005)
