"""The markets of many matches at once, as a table with a row for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.goals.markets import TOTALS, Count, TipRule, both_score, mixed_grids
from formbook.goals.scores import Rates, ScoreDistribution, like_rates
from formbook.goals.sport_scores import SportScores

OUTCOMES = ("home", "draw", "away")
_MAIN_TOTAL = 2.5


class Part(NamedTuple):
    """One model's forecast of the matches. An ensemble has several."""

    weight: float
    rates: Rates
    scores: ScoreDistribution


class Lines(NamedTuple):
    """Each match's own lines, with NaN where it has none."""

    handicap: Floats | None = None
    total: Floats | None = None


def market_table(parts: Sequence[Part], lines: Lines, rule: TipRule | None) -> pl.DataFrame:
    """Chances, fair odds, expected goals and any tips, as `Prices` lists them."""
    goals = np.sum([part.weight * part.rates.expected_goals() for part in parts], axis=0)
    columns: dict[str, Floats] = {}
    _, rates, first = parts[0]
    for rows in like_rates(rates):
        grids = mixed_grids([(w, scores.grids(each.take(rows))) for w, each, scores in parts])
        own = Lines(*(None if each is None else each[rows] for each in lines))
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            for name, values in _markets(grids, goals[rows], own, rule, first).items():
                if name not in columns:
                    columns[name] = np.empty(len(goals), values.dtype)
                columns[name][rows] = values
    if isinstance(first, SportScores) and first.has_overtime:
        names = (f"p_{outcome}_in_regulation" for outcome in OUTCOMES)
        columns |= dict(zip(names, first.in_regulation(rates).T, strict=True))
    floats = pl.selectors.float()
    return pl.DataFrame(columns).with_columns(pl.when(floats.is_finite()).then(floats))


def _markets(
    grids: Floats, goals: Floats, lines: Lines, rule: TipRule | None, scores: ScoreDistribution
) -> dict[str, Floats]:
    margins, totals = Count.margins(grids), Count.totals(grids)
    result = dict(zip(OUTCOMES, margins.split(0), strict=True))
    even = margins.even_lines()
    win, _, lose = margins.against(even)
    columns = {
        **{f"p_{name}": chance for name, chance in result.items()},
        **{f"fair_odds_{name}": 1 / chance for name, chance in result.items()},
        "expected_goals_home": goals[:, 0],
        "expected_goals_away": goals[:, 1],
        **(_even_total(totals) if isinstance(scores, SportScores) else _goals(grids, totals)),
        "fair_handicap": 0.0 - even,
        "fair_handicap_odds_home": 1 + lose / win,
        "fair_handicap_odds_away": 1 + win / lose,
    }
    if lines.handicap is not None:
        columns |= _bet("handicap", ("home", "away"), margins, -lines.handicap)
    if lines.total is not None:
        columns |= _bet("total", ("over", "under"), totals, lines.total)
    if rule:
        tips = zip(("tip_home", "tip_away", "tip_points"), rule.best(grids, margins), strict=True)
        columns |= dict(tips)
    return columns


def _goals(grids: Floats, totals: Count) -> dict[str, Floats]:
    (over, _, under), both = totals.split(_MAIN_TOTAL), both_score(grids)
    return {
        **{f"p_over_{int(line)}_5": totals.split(line)[0] for line in TOTALS},
        "fair_odds_over_2_5": 1 / over,
        "fair_odds_under_2_5": 1 / under,
        "p_both_score": both,
        "fair_odds_both_score": 1 / both,
    }


def _even_total(totals: Count) -> dict[str, Floats]:
    over, _, under = totals.against(even := totals.even_lines())
    return {
        "fair_total": even,
        "fair_total_odds_over": 1 + under / over,
        "fair_total_odds_under": 1 + over / under,
    }


def _bet(name: str, sides: tuple[str, str], count: Count, lines: Floats) -> dict[str, Floats]:
    win, push, lose = np.where(np.isnan(lines), np.nan, count.against(np.nan_to_num(lines)))
    return {
        f"p_{name}_{sides[0]}": win,
        f"p_{name}_push": push,
        f"p_{name}_{sides[1]}": lose,
        f"fair_odds_{name}_{sides[0]}": 1 + lose / win,
        f"fair_odds_{name}_{sides[1]}": 1 + win / lose,
    }
