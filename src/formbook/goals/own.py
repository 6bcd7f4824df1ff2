"""A user's own model, named as `package.module:name` or `file.py:name`."""

import re
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from formbook.data.output_files import note_input
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.model import Model
from formbook.goals.scores import Rates

MEMBERS = (
    *("name", "scores", "configuration"),
    *("absorb", "rates", "errors", "ratings", "state", "restore"),
)
_REFERENCE = re.compile(r"(?P<where>.+\.py|[\w.]+):(?P<name>[^\W\d]\w*)")


def is_reference(choice: str) -> bool:
    return _REFERENCE.fullmatch(choice) is not None


def load(reference: str, folder: Path = Path()) -> Any:
    """The object of that name, or what it returns if it is a class or a function."""
    where, _, name = reference.rpartition(":")
    try:
        module = _run(folder / where) if where.endswith(".py") else import_module(where)
        if not hasattr(module, name):
            raise FormbookError(f'{where} defines no "{name}".{did_you_mean(name, dir(module))}')
        found = getattr(module, name)
        is_maker = isinstance(found, type) or (callable(found) and not hasattr(found, "absorb"))
        return found() if is_maker else found
    except FormbookError:
        raise
    except Exception as error:  # The user's code may raise anything.
        mend = "Mend that first."
        if isinstance(error, ModuleNotFoundError):
            mend = "Install it, or name a file, as in mine.py:Mine."
        problem = f"{type(error).__name__}: {str(error).rstrip('.')}"
        raise FormbookError(f"{reference} could not be loaded ({problem}). {mend}") from error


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


def _run(path: Path) -> ModuleType:
    spec = spec_from_file_location(f"formbook_user_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise FormbookError(f"{path}: no such file.")
    note_input(path)
    module = sys.modules[spec.name] = module_from_spec(spec)  # dataclasses look their module up
    spec.loader.exec_module(module)
    return module
