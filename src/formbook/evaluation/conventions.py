"""When a knockout match is scored: after 90 minutes, or after extra time.

Both read the columns of `stages.STAGES`. A shoot-out is always a draw.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.errors import FormbookError
from formbook.evaluation.backtest import Backtest
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.notes import Note, Remedy, option

RECORDED, NINETY_MINUTES, EXTRA_TIME = CONVENTIONS = ("recorded", "90-minutes", "extra-time")

_PLAYED_ON = pl.any_horizontal("played_on", "extra_time").fill_null(False)
# Extra time follows a level aggregate there, so the score after 90 minutes cannot be inferred.
_SECOND_LEG = pl.col("second_leg").fill_null(False) | (
    _PLAYED_ON
    & pl.col("shootout_winner").is_not_null()
    & (pl.col("home_score") != pl.col("away_score"))
)


def check(convention: str) -> str:
    if convention not in CONVENTIONS:
        raise FormbookError(f'Unknown convention "{convention}". Use {", ".join(CONVENTIONS)}.')
    return convention


def scored_by(convention: str, tested: Backtest) -> Backtest:
    """A backtest of 90-minute forecasts against recorded scores, put on one footing."""
    if convention == RECORDED:
        return tested
    notes, kept = list(tested.notes), ~tested.where(_SECOND_LEG)
    if not kept.all():
        tested = tested.take(kept)
        notes.append(f"Left out {(~kept).sum():,} second legs, as extra time hangs on the first.")
    matches = tested.matches
    if convention == NINETY_MINUTES:
        scores = pl.col("home_score", "away_score")
        level = pl.when(~_PLAYED_ON).then(scores).otherwise(pl.min_horizontal(scores))
        return replace(tested, matches=matches.with_columns(level), notes=notes)
    if unforeseen := tested.where(_PLAYED_ON & pl.col("competition").is_null()).sum():
        text = (
            f"{unforeseen:,} matches had extra time in a competition whose format is not known, "
            "and keep their 90-minute forecasts."
        )
        holdout = option("--holdout FILE.toml", "holdouts")
        notes.append(Note(text, Remedy("{} gives a format.", holdout)))
    chances = {name: horizon(convention, p, matches) for name, p in tested.chances.items()}
    return replace(tested, chances=chances, notes=notes)


def horizon(convention: str, chances: Floats, matches: pl.DataFrame) -> Floats:
    """Anyone's 90-minute chances, carried to the moment at which the convention scores.

    Where the format would play on, the draw is shared out by Poisson goals at the rates that the
    chances imply. Whether the match did go to extra time plays no part.
    """
    if convention != EXTRA_TIME:
        return chances
    from formbook.goals.implied import log_rates

    share = matches["extra_time_share"].fill_null(0).to_numpy()
    rows = np.flatnonzero(share)
    rates = log_rates(np.ascontiguousarray(chances[rows]), 0.0) + np.log(share[rows, None])
    solved = ~np.isnan(rates[:, 0])  # no rates give a draw that is all but impossible
    rows, carried = rows[solved], chances.copy()
    carried[rows, 1] = 0
    carried[rows] += chances[rows, 1:2] * ScoreDistribution().outcomes(Rates.certain(rates[solved]))
    return carried
