"""Match models by name, and the parameter files that configure them."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl

from formbook.errors import FormbookError, did_you_mean
from formbook.goals.bounds import bounds
from formbook.goals.dynamic import Dynamic
from formbook.goals.elo import Elo, EloParameters
from formbook.goals.kinds import KINDS, kind_of
from formbook.goals.model import Model
from formbook.goals.parameters import Parameters
from formbook.goals.scores import ScoreDistribution

_BUILDERS: dict[str, tuple[Any, type]] = {
    "dynamic": (Dynamic, Parameters),
    "elo": (Elo, EloParameters),
}
_SHIPPED = Path(__file__).parents[1] / "catalog" / "models"

MODELS = tuple(_BUILDERS)


def create(
    model: str | Path, history: pl.DataFrame | None = None, *, kind: str | None = None
) -> Model:
    """A model that has absorbed nothing, from its name or from a file that `tune` wrote.

    A name takes the shipped parameters for `kind`, or for the kind that `history` looks like.
    """
    if kind is not None and kind not in KINDS:
        raise FormbookError(f'Unknown kind "{kind}". Use {" or ".join(KINDS)}.')
    if model in MODELS:
        kind = kind or ("nations" if history is None else kind_of(history))
        return _load(_SHIPPED / f"{model}-{kind}.toml")
    path = Path(model)
    if path.suffix.lower() == ".toml" or path.is_file():
        return _load(path)
    raise FormbookError(
        f'Unknown model "{model}".{did_you_mean(str(model), MODELS)} '
        f"Use {', '.join(MODELS)} or a file written by `formbook tune`."
    )


def configure(configuration: Mapping[str, Any]) -> Model:
    """The inverse of `Model.configuration`, with every value checked."""
    _refuse_unknown(configuration, ["model", "parameters", "scores", "fit"], "the file")
    name = configuration.get("model")
    if name not in MODELS:
        choices = " or ".join(f'model = "{choice}"' for choice in MODELS)
        raise FormbookError(f"the first line must be {choices}.")
    builder, parameters = _BUILDERS[name]
    ranges = bounds(parameters)
    values = _numbers(configuration, "parameters", list(ranges))
    for key, (low, high) in ranges.items():
        if key not in values:
            raise FormbookError(f"[parameters] lacks {key}.")
        if not low <= values[key] <= high:
            raise FormbookError(f"{key} is {values[key]:g}; it must be from {low:g} to {high:g}.")
    scores = _numbers(configuration, "scores", [field.name for field in fields(ScoreDistribution)])
    model: Model = builder(parameters(**values), ScoreDistribution(**scores))
    return model


def parameter_type(name: str) -> type:
    """The named tuple that holds a model's hyperparameters."""
    return _BUILDERS[name][1]


def _load(path: Path) -> Model:
    try:
        return configure(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        problem = f"{error.strerror}."
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        problem = f"not a TOML file: {error}."
    except FormbookError as error:
        problem = str(error)
    raise FormbookError(f"{path}: {problem} `formbook tune FILE --out {path.name}` writes it anew.")


def _numbers(configuration: Mapping[str, Any], section: str, keys: list[str]) -> dict[str, float]:
    table = configuration.get(section, {})
    if not isinstance(table, Mapping):
        raise FormbookError(f"{section} must be a table, headed [{section}].")
    _refuse_unknown(table, keys, f"[{section}]")
    given = {key: value for key, value in table.items() if value is not None}
    for key, value in given.items():
        if type(value) not in (int, float) or not abs(value) < 1e9:
            raise FormbookError(f"{key} is {value!r}; it must be a finite number.")
    return {key: float(value) for key, value in given.items()}


def _refuse_unknown(table: Mapping[str, Any], keys: list[str], where: str) -> None:
    for key in table:
        if key not in keys:
            raise FormbookError(f'{where} has an unknown key "{key}".{did_you_mean(key, keys)}')
