"""Match models by name, and the parameter files that configure them."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.readers.files import is_file
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.additions.offsets import WithOffsets
from formbook.goals.additions.styles import WithStyles
from formbook.goals.bounds import bounds
from formbook.goals.dynamic import Dynamic
from formbook.goals.elo import Elo, EloParameters
from formbook.goals.ensemble import Ensemble
from formbook.goals.kinds import KINDS, kind_of
from formbook.goals.model import Model
from formbook.goals.options import CHOICES, EVIDENCE, OPENING_RANGES, Opening, Options
from formbook.goals.parameters import Parameters
from formbook.goals.refitted.bayes import Bayes, BayesParameters
from formbook.goals.refitted.boosted import Boosted, BoostedParameters
from formbook.goals.refitted.dixon_coles import DixonColes, DixonColesParameters
from formbook.goals.refitted.hierarchical import Hierarchical, HierarchicalParameters
from formbook.goals.scores import ScoreDistribution

_BUILDERS: dict[str, tuple[Any, type]] = {
    "dynamic": (Dynamic, Parameters),
    "elo": (Elo, EloParameters),
    "dixon-coles": (DixonColes, DixonColesParameters),
    "hierarchical": (Hierarchical, HierarchicalParameters),
    "bayes": (Bayes, BayesParameters),
    "boosted": (Boosted, BoostedParameters),
}
_SHIPPED = Path(__file__).parents[1] / "catalog" / "models"

MODELS = ("dynamic", "elo")  # those that `tune` fits and snapshots hold
GOALS_ALONE = "dynamic-goals"
NAMES = (*_BUILDERS, GOALS_ALONE, "ensemble")  # `assembly` makes the last


def create(
    model: str | Path, history: pl.DataFrame | None = None, *, kind: str | None = None
) -> Model:
    """A model that has absorbed nothing, from its name or from a file that `tune` wrote.

    A name takes the shipped parameters for `kind`, or for the kind that `history` looks like.
    """
    if kind is not None and kind not in KINDS:
        raise FormbookError(f'Unknown kind "{kind}". Use {" or ".join(KINDS)}.')
    if model == GOALS_ALONE:
        return with_options(create("dynamic", history, kind=kind), evidence=[])
    if model in _BUILDERS:
        kind = kind or ("nations" if history is None else kind_of(history))
        return _load(_SHIPPED / f"{model}-{kind}.toml")
    path = Path(model)
    if path.suffix.lower() == ".toml" or is_file(path):
        return _load(path)
    raise FormbookError(
        f'Unknown model "{model}".{did_you_mean(str(model), NAMES)} '
        f"Use {', '.join(NAMES)}, a model file, or your own as file.py:Name."
    )


def configure(configuration: Mapping[str, Any]) -> Model:
    """The inverse of `Model.configuration`, with every value checked."""
    _refuse_unknown(
        configuration, ["model", "parameters", "scores", "fit", "options", "openings"], "the file"
    )
    name = configuration.get("model")
    if name not in tuple(_BUILDERS):
        choices = " or ".join(f'model = "{choice}"' for choice in _BUILDERS)
        raise FormbookError(f"the first line must be {choices}, or extends = a model.")
    builder, parameters = _BUILDERS[name]
    ranges = bounds(parameters)
    values = _numbers(configuration, "parameters", list(ranges))
    for key, (low, high) in ranges.items():
        if key not in values:
            raise FormbookError(f"[parameters] lacks {key}.")
        _check_range(key, values[key], low, high)
    scores = _numbers(configuration, "scores", [field.name for field in fields(ScoreDistribution)])
    model: Model = builder(parameters(**values), ScoreDistribution(**scores))
    if isinstance(model, Dynamic):
        return replace(model, options=_options(configuration))
    if configuration.keys() & {"options", "openings"}:
        raise FormbookError(f"{name} takes no options and no openings.")
    return model


def with_options(model: Model, **options: Any) -> Model:
    """A blank model with some of its options changed, if it has options."""
    if isinstance(model, WithOffsets | WithStyles):
        return replace(model, base=with_options(model.base, **options))
    if isinstance(model, Ensemble):
        return replace(model, members=tuple(with_options(m, **options) for m in model.members))
    if type(model) is not Dynamic:
        return model
    configuration = model.configuration
    return configure(configuration | {"options": configuration["options"] | options})


def to_toml(configuration: Mapping[str, Any], command: str) -> str:
    """A parameter file, whose path serves wherever a model's name does."""
    tables = dict(configuration)
    lines = [f"# Written by `formbook {command}`.", f'model = "{tables.pop("model")}"']
    for name, content in tables.items():
        many = isinstance(content, list)
        for table in content if many else [content]:
            lines += ["", f"[[{name}]]" if many else f"[{name}]"]
            lines += [f"{k} = {_literal(k, v)}" for k, v in table.items() if v is not None]
    return "\n".join(lines) + "\n"


def _literal(key: str, value: Any) -> str:
    return str(value) if key in ("date", "first", "last") else json.dumps(value, ensure_ascii=False)


def is_resumable(model: Model) -> bool:
    """Whether a saved fit may stand in for the model, which is never so for a user's code."""
    return model.name in MODELS and type(model) is _BUILDERS[model.name][0]


def parameter_type(name: str) -> type:
    """The named tuple that holds a model's hyperparameters."""
    return _BUILDERS[name][1]


def _load(path: Path) -> Model:
    keys = read_toml(path)
    try:
        return configure(keys)
    except FormbookError as error:
        mend = f"`formbook tune FILE --out {path.name}` writes it anew."
        raise FormbookError(f"{path}: {error} {mend}") from None


def _options(configuration: Mapping[str, Any]) -> Options:
    table = _table(configuration, "options", [*CHOICES, "evidence"])
    for key, choices in CHOICES.items():
        if table.get(key, choices[0]) not in choices:
            raise FormbookError(f"{key} is {table[key]!r}; it must be one of {', '.join(choices)}.")
    evidence, openings = table.get("evidence", [*EVIDENCE]), configuration.get("openings", [])
    if not isinstance(evidence, list) or any(kind not in EVIDENCE for kind in evidence):
        raise FormbookError(f"evidence is {evidence!r}; it must be some of {list(EVIDENCE)}.")
    if not isinstance(openings, list) or not all(isinstance(each, Mapping) for each in openings):
        raise FormbookError("each opening must be a table, headed [[openings]].")
    if openings and table.get("summer", "none") == "none":
        raise FormbookError('[[openings]] need a summer other than "none".')
    chosen = {key: table[key] for key in CHOICES if key in table}
    return Options(**chosen, evidence=tuple(evidence), openings=tuple(map(_opening, openings)))


def _opening(table: Mapping[str, Any]) -> Opening:
    rest = dict(table)
    try:
        known, team = date.fromisoformat(str(rest.pop("date", ""))), rest.pop("team", None)
    except ValueError:
        raise FormbookError("each opening needs a date, as in date = 2026-07-01.") from None
    values = _numbers({"openings": rest}, "openings", list(OPENING_RANGES))
    for key, value in values.items():
        _check_range(key, value, *OPENING_RANGES[key])
    return Opening(known, team and str(team), **values)


def _check_range(key: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise FormbookError(f"{key} is {value:g}; it must be from {low:g} to {high:g}.")


def _table(configuration: Mapping[str, Any], section: str, keys: list[str]) -> Mapping[str, Any]:
    table = configuration.get(section, {})
    if not isinstance(table, Mapping):
        raise FormbookError(f"{section} must be a table, headed [{section}].")
    _refuse_unknown(table, keys, f"[{section}]")
    return table


def _numbers(configuration: Mapping[str, Any], section: str, keys: list[str]) -> dict[str, float]:
    table = _table(configuration, section, keys)
    given = {key: value for key, value in table.items() if value is not None}
    for key, value in given.items():
        if type(value) not in (int, float) or not abs(value) < 1e9:
            raise FormbookError(f"{key} is {value!r}; it must be a finite number.")
    return {key: float(value) for key, value in given.items()}


def _refuse_unknown(table: Mapping[str, Any], keys: list[str], where: str) -> None:
    for key in table:
        if key not in keys:
            raise FormbookError(f'{where} has an unknown key "{key}".{did_you_mean(key, keys)}')
