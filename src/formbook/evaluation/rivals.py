"""Outside forecasts, each set against the models on the matches that it covers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from formbook.data.matches import ODDS
from formbook.data.readers.forecasts import CHANCES
from formbook.evaluation.alignment import align
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.conventions import horizon
from formbook.evaluation.metrics import paired_difference
from formbook.goals import odds

_SCHEMA = {"rival": pl.String, "matches": pl.Int64, "rival_rps": pl.Float64, "model": pl.String}
_SCHEMA |= dict.fromkeys(("rps", "difference", "low", "high"), pl.Float64)
_RIVAL = "\0rival"  # a label that no model has


def against(
    tested: Backtest, files: Sequence[pl.DataFrame], convention: str, margin: str
) -> pl.DataFrame:
    """Each model's RPS less each rival's. A rival with none of the matches has no rows."""
    rows = []
    for rival, forecasts in _forecasters(files, margin):
        if (shared := beside(tested, forecasts, _RIVAL, convention)) is None:
            continue
        theirs = shared.scores(_RIVAL)
        for model in tested.chances:
            ours = shared.scores(model)
            figures = (theirs.mean(), model, ours.mean(), *paired_difference(ours, theirs))
            rows.append((rival, len(theirs), *figures))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def beside(
    tested: Backtest, forecasts: pl.DataFrame, name: str, convention: str
) -> Backtest | None:
    """The matches that have one of these forecasts, with those as one more model."""
    found = align(tested.matches, forecasts)
    if found.is_empty():
        return None
    shared, chances = tested.take(found["row"].to_numpy()), found.select(CHANCES).to_numpy()
    chances = np.where(found["turned"].to_numpy()[:, None], chances[:, ::-1], chances)
    theirs = horizon(convention, chances, shared.matches)
    return replace(shared, chances={**shared.chances, name: theirs})


def as_chances(table: pl.DataFrame, margin: str) -> pl.DataFrame:
    """A table with chances for its odds, if it has odds, less the rows whose prices are absurd."""
    if ODDS[0] not in table.columns:
        return table
    chances = pl.DataFrame(odds.chances(odds.prices(table), margin), list(CHANCES), orient="row")
    return table.hstack(chances).drop_nans(CHANCES)


def _forecasters(files: Sequence[pl.DataFrame], margin: str) -> Iterator[tuple[str, pl.DataFrame]]:
    for file in files:
        table = as_chances(file, margin)
        for (name,), forecasts in table.group_by("forecaster", maintain_order=True):
            yield str(name), forecasts
