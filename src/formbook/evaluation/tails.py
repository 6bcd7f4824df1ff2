"""Score whole score distributions: exact scores, and heavy defeats in mismatches."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Floats, Integers
from formbook.data.matches import PLAYED
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.breakdowns import Z
from formbook.methods.ensemble import Component

Mask = NDArray[np.bool_]

MISMATCH_SHARE = 0.1
# Events, by the goals of the favourite and of the outsider.
EVENTS: dict[str, Callable[[Integers, Integers], Mask]] = {
    "wins by 3 or more": lambda ours, theirs: ours - theirs >= 3,
    "wins by 5 or more": lambda ours, theirs: ours - theirs >= 5,
    "wins by 7 or more": lambda ours, theirs: ours - theirs >= 7,
    "concedes": lambda ours, theirs: (theirs > 0) & (ours >= 0),
    "fails to win": lambda ours, theirs: ours <= theirs,
}
_LEAST_CHANCE = 1e-9  # a grid cuts off about this much


def mismatches(tested: Backtest) -> tuple[Mask, Mask]:
    """The tenth with the widest gap in the first model's rates, and where home is favoured."""
    parts = next(iter(tested.parts.values()))
    gap = np.sum([part.weight * (part.rates.mean @ [1, -1]) for part in parts], axis=0)
    return np.abs(gap) >= np.quantile(np.abs(gap), 1 - MISMATCH_SHARE), gap > 0


def tails(tested: Backtest) -> pl.DataFrame:
    """How often the favourite in a mismatch did each thing, over how often that was expected."""
    chosen, at_home = mismatches(tested)
    chosen &= tested.where(PLAYED)
    tested, at_home, rows = tested.take(chosen), at_home[chosen], []
    home, away = tested.matches.select("home_score", "away_score").to_numpy().T
    for model, parts in tested.parts.items():
        chances = np.zeros((len(EVENTS), len(home)))
        for batch, grids in _weighted_grids(parts):
            goals = np.arange(grids.shape[1])
            grids = np.where(at_home[batch, None, None], grids, grids.transpose(0, 2, 1))
            cells = np.array([event(goals[:, None], goals) for event in EVENTS.values()])
            chances[:, batch] += np.einsum("eij,nij->en", cells, grids)
        for (name, event), p in zip(EVENTS.items(), chances, strict=True):
            seen = int(np.where(at_home, event(home, away), event(away, home)).sum())
            expected = max(float(p.sum()), _LEAST_CHANCE)
            margin = Z * float(p @ np.abs(1 - p)) ** 0.5  # the count's spread if the model is right
            ratios = (max(count, 0) / expected for count in (seen, seen - margin, seen + margin))
            rows.append((model, name, len(home), expected, seen, *ratios))
    names = ["model", "favourite", "matches", "expected", "observed", "ratio", "low", "high"]
    return pl.DataFrame(rows, schema=names, orient="row")


def exact_score_loss(tested: Backtest, model: str) -> Floats:
    """Minus the log of the chance given to each match's score."""
    score = tested.matches.select("home_score", "away_score").to_numpy()
    chances = np.zeros(len(score))
    for batch, grids in _weighted_grids(tested.parts[model]):
        home, away = np.minimum(score[batch], grids.shape[1] - 1).T
        chances[batch] += grids[np.arange(len(batch)), home, away]
    return -np.log(np.maximum(chances, _LEAST_CHANCE))


def _weighted_grids(parts: Sequence[Component]) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    for part in parts:
        for batch, grids in part.scores.batches(part.rates):
            yield batch, part.weight[batch, None, None] * grids
