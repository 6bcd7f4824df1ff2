"""Checks on a user's own match model."""

from typing import Any

import numpy as np

from formbook.errors import FormbookError
from formbook.goals.model import Model
from formbook.goals.scores import Rates

MEMBERS = (
    *("name", "scores", "configuration"),
    *("absorb", "rates", "errors", "ratings", "state", "restore"),
)


def lacking(candidate: object) -> list[str]:
    """The parts of `Model` that an object does not have."""
    return [member for member in MEMBERS if member not in dir(candidate)]


def require_model(candidate: Any, label: str) -> Model:
    if missing := lacking(candidate):
        raise FormbookError(
            f"{label} is not a match model: it lacks {', '.join(missing)}. Subclass Refitted, "
            "from formbook.goals.refitted, and run `formbook check-model`."
        )
    return candidate


def malformed(rates: Any, matches: int, what: str) -> str | None:
    """What is wrong with a forecast of so many matches, if anything."""
    if not isinstance(rates, Rates):
        return f"{what} gave a {type(rates).__name__}. Wrap log rates as Rates.certain(array)."
    shapes, wanted = tuple(map(np.shape, rates)), ((matches, 2), (matches, 2, 2))
    if shapes != wanted:
        return f"{what} gave the shapes {shapes} for {matches} matches, and not {wanted}."
    if not np.isfinite(rates.flat()).all():
        return f"{what} gave NaN or infinity. A team with no goals needs a rate above 0."
    if np.linalg.eigvalsh(rates.covariance).min(initial=0) < -1e-9:
        return f"{what} gave a covariance with a negative variance."
    return None
