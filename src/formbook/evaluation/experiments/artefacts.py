"""The files that a passed gate earns. Each lasts only as long as the latest verdict allows."""

import json
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data.export import write_csv
from formbook.evaluation.experiments.spec import Spec
from formbook.goals.assembly import anchored

_FOLDER = Path("artefacts")


def write(spec: Spec, digest: str, *, adopted: bool, effects: pl.DataFrame | None) -> list[str]:
    """A model file if the candidate was adopted, and a table of effects that no model reads."""
    folder = spec.path.parent / _FOLDER
    model, table = folder / f"{spec.name}.toml", folder / f"{spec.name}.csv"
    for path in (model, table):
        path.unlink(missing_ok=True)
    if adopted or effects is not None:
        folder.mkdir(exist_ok=True)
    if adopted:
        keys = anchored(spec.head.candidate, Path(".."))
        lines = [f"# Adopted by `formbook experiment`, spec {digest}.", *_pairs(keys)]
        model.write_text("\n".join(lines) + "\n", encoding="utf-8")
    if effects is not None:
        write_csv(effects, table)
    return [(_FOLDER / path.name).as_posix() for path in (model, table) if path.exists()]


def _pairs(table: dict[str, Any]) -> list[str]:
    bare = {key: key if key.isascii() and key.isidentifier() else _toml(key) for key in table}
    return [f"{bare[key]} = {_toml(value)}" for key, value in table.items()]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False)
