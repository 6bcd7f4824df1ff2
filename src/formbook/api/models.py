"""The public functions that fit a model's priors, and check a user's own model."""

from collections.abc import Sequence
from typing import Any

from formbook.api.signatures import takes
from formbook.data.readers import Source
from formbook.evaluation import conformance
from formbook.evaluation.priors import Priors, PriorsSpec, fit_priors
from formbook.pools.fitting import ModelChoice
from formbook.pools.history import ReadOptions


@takes(PriorsSpec)
def priors(spec: PriorsSpec) -> Priors:
    """Fit a season's opening priors from squad values and retained minutes.

    Args:
        results: Files or frames of the division's earlier seasons.
        cutoff: A day before the season begins.
        squads: A table of season, team, value and retained. By default, the pool's stored values.
        pool: Whose names and stored values to use.
        model: The dynamic model, or a file of it. Its openings of other dates are kept, so that
            one file can serve several seasons.
        out: The model file to write.
        columns, dates, encoding, new_teams: As for `forecast`.

    Returns:
        The `Priors`, whose `model` has them.

    Example:
        >>> from glob import glob
        >>> seasons, values = sorted(glob("*/E0.csv")), "squad-values.csv"
        >>> fitted = fb.priors(seasons, "2024-08-01", squads=values, pool="england")
        >>> fitted.model.name
        'dynamic'
    """
    return fit_priors(spec)


def check_model(
    model: ModelChoice, results: Source | Sequence[Source], **options: Any
) -> conformance.ModelCheck:
    """Try a match model against each promise of the `Model` protocol.

    Args:
        model: Your model, its place as "file.py:Name", or a model file.
        results: Files or frames, of which the last 2,000 results are used.
        options: `columns`, `dates`, `encoding` and `new_teams`, as for `forecast`.

    Returns:
        A `ModelCheck`, with its `faults`.

    Example:
        >>> fb.check_model("elo", "E0.csv").passed
        True
    """
    return conformance.check_model(model, ReadOptions(**options).matches(results))
