"""Race models by name."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from formbook.data.sports import Sport
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean
from formbook.races.model import RaceModel

# Each is built from a sport, whose `models` table holds its settings, and imported when asked for.
MODELS = {
    "dynamic": "formbook.races.dynamic:Dynamic",
    "gam": "formbook.methods.gam.model:Gam",
    "points": "formbook.methods.points.model:PointsModel",
}


ModelChoice = str | Path | RaceModel


def create(model: ModelChoice, sport: Sport) -> RaceModel:
    """A model that has absorbed nothing, from its name or from a file of its settings.

    One of the user's own is returned as it is.
    """
    if not isinstance(model, str | Path):
        return model
    if Path(model).suffix.lower() == ".toml":
        return _from_file(Path(model), sport)
    model = str(model)
    if model not in MODELS:
        raise FormbookError(
            f'Unknown race model "{model}".{did_you_mean(model, MODELS)} Use {", ".join(MODELS)}.'
        )
    module, _, name = MODELS[model].partition(":")
    build: Callable[[Sport], RaceModel] = getattr(import_module(module), name)
    return build(sport)


def _from_file(path: Path, sport: Sport) -> RaceModel:
    """The file has one table of settings, headed as in a sport's file."""
    tables = read_toml(path).get("models")
    if not isinstance(tables, dict) or [type(table) for table in tables.values()] != [dict]:
        raise FormbookError(f"{path}: needs one table of settings, headed like [models.dynamic].")
    ((name, settings),) = tables.items()
    try:
        return create(
            name, replace(sport, models={name: {**sport.models.get(name, {}), **settings}})
        )
    except FormbookError as error:
        raise FormbookError(f"{path}: {error}") from None
