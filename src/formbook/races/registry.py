"""Whatever `--model` takes, made into a race model for one sport."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from formbook.data.sports import Sport
from formbook.errors import FormbookError
from formbook.races.model import RaceModel
from formbook.registry import RACE_MODELS, classes, from_file, is_reference, load

ModelChoice = str | Path | RaceModel

_MEMBERS = ("name", "configuration", "absorb", "chances")


def create(choice: ModelChoice, sport: Sport) -> RaceModel:
    """A model that has absorbed nothing, with the sport's settings unless a file has others."""
    if isinstance(choice, str) and choice in RACE_MODELS:
        return cast(RaceModel, classes(RACE_MODELS[choice])[0](sport))
    if isinstance(choice, str | Path) and not is_reference(str(choice)):
        return from_file(choice, partial(_configure, sport), RACE_MODELS)
    model = load(str(choice)) if isinstance(choice, str | Path) else choice
    if missing := [member for member in _MEMBERS if member not in dir(model)]:
        raise FormbookError(
            f"{type(model).__name__} is not a race model: it lacks {', '.join(missing)}."
        )
    return cast(RaceModel, model)


def _configure(sport: Sport, keys: Mapping[str, Any]) -> RaceModel:
    """A file is laid out as a match model's, or has one table headed as in a sport's file."""
    name, settings = keys.get("model"), keys.get("parameters")
    if isinstance(tables := keys.get("models"), dict) and len(tables) == 1:
        ((name, settings),) = tables.items()
    if name not in tuple(RACE_MODELS) or not isinstance(settings, dict):
        raise FormbookError(
            f"needs one table of settings for {' or '.join(RACE_MODELS)}, headed like "
            "[models.dynamic]."
        )
    models = {str(name): {**sport.models.get(str(name), {}), **settings}}
    return create(str(name), replace(sport, models=models))
