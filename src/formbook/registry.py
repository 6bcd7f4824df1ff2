"""Models by name, of matches and of races: the built-in ones, a user's own, and model files."""

import re
import sys
from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from formbook.data.output_files import note_input
from formbook.errors import FormbookError, MissingExtra, did_you_mean

Built = TypeVar("Built")

# Each model's module, its class, and for matches the class of its parameters.
MATCH_MODELS = {
    "dynamic": ("goals.dynamic.model", "Dynamic", "Parameters"),
    "elo": ("goals.elo", "Elo", "EloParameters"),
    "dixon-coles": ("methods.refitted.dixon_coles", "DixonColes", "RegressionParameters"),
    "hierarchical": ("methods.refitted.dixon_coles", "Hierarchical", "RegressionParameters"),
    "bayes": ("methods.refitted.bayes", "Bayes", "BayesParameters"),
    "boosted": ("methods.refitted.boosted", "Boosted", "BoostedParameters"),
}
GOALS_ALONE = "dynamic-goals"
MATCH_NAMES = (*MATCH_MODELS, GOALS_ALONE, "ensemble")  # `assembly` makes the last
RACE_MODELS = {
    "dynamic": ("races.dynamic.model", "Dynamic"),
    "gam": ("methods.gam.model", "Gam"),
    "points": ("methods.points.model", "PointsModel"),
}

_REFERENCE = re.compile(r"(?P<where>.+\.py|[\w.]+):(?P<name>[^\W\d]\w*)")


def classes(entry: tuple[str, ...]) -> list[Any]:
    """Those of a built-in model, which is imported only now."""
    module = import_module(f"formbook.{entry[0]}")
    return [getattr(module, name) for name in entry[1:]]


def from_file(
    choice: str | Path, configure: Callable[[dict[str, Any]], Built], names: Collection[str]
) -> Built:
    """The model of a file. A choice that is no file is taken for a slip for one of `names`."""
    # The readers bring Polars, which shell completion cannot wait for.
    from formbook.data.readers.files import is_file
    from formbook.data.toml_files import read_toml

    path = Path(choice)
    if path.suffix.lower() != ".toml" and not is_file(path):
        raise FormbookError(
            f'Unknown model "{choice}".{did_you_mean(str(choice), names)} '
            f"Use {', '.join(names)}, a model file, or your own as file.py:Name."
        )
    keys = read_toml(path)
    try:
        return configure(keys)
    except MissingExtra:
        raise
    except FormbookError as error:
        mend = f"`formbook tune FILE --out {path.name}` writes it anew."
        raise FormbookError(f"{path}: {error} {mend}") from None


def to_toml(keys: Mapping[str, Any], origin: str) -> str:
    """A model file, whose path serves wherever a model's name does. TOML has no None."""
    import tomli_w

    def given(table: Mapping[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in table.items() if value is not None}
        return {key: given(v) if isinstance(v, Mapping) else v for key, v in kept.items()}

    return f"# {origin}\n{tomli_w.dumps(given(keys))}"


def is_reference(choice: str) -> bool:
    """Whether it names a user's own code, as `package.module:name` or `file.py:name`."""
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


def _run(path: Path) -> ModuleType:
    spec = spec_from_file_location(f"formbook_user_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise FormbookError(f"{path}: no such file.")
    note_input(path)
    module = sys.modules[spec.name] = module_from_spec(spec)  # dataclasses look their module up
    spec.loader.exec_module(module)
    return module
