"""Race models by name."""

from collections.abc import Callable
from importlib import import_module

from formbook.data.sports import Sport
from formbook.errors import FormbookError, did_you_mean
from formbook.races.model import RaceModel

# Each is built from a sport, whose `models` table holds its settings, and imported when asked for.
MODELS = {
    "dynamic": "formbook.races.dynamic:Dynamic",
}


def create(model: str | RaceModel, sport: Sport) -> RaceModel:
    """A model that has absorbed nothing. One of the user's own is returned as it is."""
    if not isinstance(model, str):
        return model
    if model not in MODELS:
        raise FormbookError(
            f'Unknown race model "{model}".{did_you_mean(model, MODELS)} Use {", ".join(MODELS)}.'
        )
    module, _, name = MODELS[model].partition(":")
    build: Callable[[Sport], RaceModel] = getattr(import_module(module), name)
    return build(sport)
