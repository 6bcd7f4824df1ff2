"""Match models by name, and the parameter files that configure them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.shipped import CATALOG
from formbook.errors import FormbookError
from formbook.goals.dynamic import Dynamic
from formbook.goals.kinds import KINDS, kind_of
from formbook.goals.model import Model
from formbook.goals.settings import read_options, read_parameters, read_scoring, refuse_unknown
from formbook.registry import GOALS_ALONE, MATCH_MODELS, MATCH_NAMES, classes, from_file

_SHIPPED = CATALOG / "models"

MODELS = ("dynamic", "elo")  # those that `tune` fits and snapshots hold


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
    if model in MATCH_MODELS:
        kind = kind or ("nations" if history is None else kind_of(history))
        model = _SHIPPED / f"{model}-{kind}.toml"
    return from_file(model, configure, MATCH_NAMES)


def configure(configuration: Mapping[str, Any]) -> Model:
    """The inverse of `Model.configuration`, with every value checked."""
    refuse_unknown(
        configuration, ["model", "parameters", "scores", "fit", "options", "openings"], "the file"
    )
    name = configuration.get("model")
    if name not in tuple(MATCH_MODELS):
        choices = " or ".join(f'model = "{choice}"' for choice in MATCH_MODELS)
        raise FormbookError(f"the first line must be {choices}, or extends = a model.")
    builder, parameters = classes(MATCH_MODELS[str(name)])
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


def is_resumable(model: Model) -> bool:
    """Whether a saved fit may stand in for the model, which is never so for a user's code."""
    return model.name in MODELS and type(model) is classes(MATCH_MODELS[model.name])[0]
