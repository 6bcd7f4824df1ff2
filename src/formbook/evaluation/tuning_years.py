"""How far the matches run that a model's settings were chosen on."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from formbook.data.shipped import CATALOG
from formbook.data.toml_files import read_toml

_SHIPPED = CATALOG / "models"


def tuned_until(choices: Iterable[object], kind: str) -> date:
    """The latest `[fit]` of the shipped parameters, and of any model files and what they name.

    A model file counts for no less than the shipped ones, since tuning starts from those.
    """
    files = [*_SHIPPED.glob(f"*-{kind}.toml"), *choices]
    return max(_last_day(file, Path()) for file in files)


def _last_day(choice: Any, folder: Path) -> date:
    if isinstance(choice, str | Path) and str(choice).lower().endswith(".toml"):
        path = folder / choice
        return _last_day(read_toml(path), path.parent)
    if not isinstance(choice, dict):
        return date.min
    fit = choice.get("fit")
    last = fit.get("last") if isinstance(fit, dict) else None
    named = [choice.get("extends"), *choice.get("members", ())]
    return max(last if type(last) is date else date.min, *(_last_day(n, folder) for n in named))
