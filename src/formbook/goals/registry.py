"""Match models by name, and the parameter files that configure them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.readers.files import is_file
from formbook.data.shipped import CATALOG
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.dynamic import Dynamic
from formbook.goals.kinds import KINDS, kind_of
from formbook.goals.model import Model
from formbook.goals.settings import read_options, read_parameters, read_scoring, refuse_unknown

# Each model's module, its class and that of its parameters. It is imported when asked for.
_BUILDERS = {
    "dynamic": ("goals.dynamic.model", "Dynamic", "Parameters"),
    "elo": ("goals.elo", "Elo", "EloParameters"),
    "dixon-coles": ("methods.refitted.dixon_coles", "DixonColes", "RegressionParameters"),
    "hierarchical": ("methods.refitted.hierarchical", "Hierarchical", "RegressionParameters"),
    "bayes": ("methods.refitted.bayes", "Bayes", "BayesParameters"),
    "boosted": ("methods.refitted.boosted", "Boosted", "BoostedParameters"),
}
_SHIPPED = CATALOG / "models"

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
    refuse_unknown(
        configuration, ["model", "parameters", "scores", "fit", "options", "openings"], "the file"
    )
    name = configuration.get("model")
    if name not in tuple(_BUILDERS):
        choices = " or ".join(f'model = "{choice}"' for choice in _BUILDERS)
        raise FormbookError(f"the first line must be {choices}, or extends = a model.")
    builder, parameters = _classes(str(name))
    model: Model = builder(read_parameters(configuration, parameters), read_scoring(configuration))
    if isinstance(model, Dynamic):
        return replace(model, options=read_options(configuration))
    if configuration.keys() & {"options", "openings"}:
        raise FormbookError(f"{name} takes no options and no openings.")
    return model


def with_options(model: Model, **options: Any) -> Model:
    """A blank model with some of its options changed, if it has options."""
    if type(model) is Dynamic:
        configuration = model.configuration
        return configure(configuration | {"options": configuration["options"] | options})
    from formbook.methods.additions.offsets import WithOffsets
    from formbook.methods.additions.styles import WithStyles
    from formbook.methods.ensemble import Ensemble

    if isinstance(model, WithOffsets | WithStyles):
        return replace(model, base=with_options(model.base, **options))
    if isinstance(model, Ensemble):
        return replace(model, members=tuple(with_options(m, **options) for m in model.members))
    return model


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
    return model.name in MODELS and type(model) is _classes(model.name)[0]


def parameter_type(name: str) -> type:
    """The named tuple that holds a model's hyperparameters."""
    return _classes(name)[1]


def _classes(name: str) -> tuple[Any, type]:
    path, model, parameters = _BUILDERS[name]
    module = import_module(f"formbook.{path}")
    return getattr(module, model), getattr(module, parameters)


def _load(path: Path) -> Model:
    keys = read_toml(path)
    try:
        return configure(keys)
    except FormbookError as error:
        mend = f"`formbook tune FILE --out {path.name}` writes it anew."
        raise FormbookError(f"{path}: {error} {mend}") from None
