"""The files that a passed gate earns. Each lasts only as long as the latest verdict allows."""

from datetime import date
from pathlib import Path

from formbook.data.export import write_csv
from formbook.data.output_files import reserve, write_file
from formbook.evaluation.experiments.spec import Spec
from formbook.methods.additions.described_styles import to_json
from formbook.methods.additions.styles import StyleGrid
from formbook.methods.assembly import anchored
from formbook.registry import to_toml

_FOLDER = Path("artefacts")


def paths_of(spec: Spec) -> list[Path]:
    """The model file, the table of effects and their grid."""
    return [spec.path.parent / _FOLDER / f"{spec.name}.{end}" for end in ("toml", "csv", "json")]


def write(
    spec: Spec, digest: str, *, adopted: bool, effects: tuple[StyleGrid, date] | None
) -> list[str]:
    """A model file if the candidate was adopted, and effects, fitted to a day, that none reads."""
    paths = model, table, grid = paths_of(spec)
    reserve(*paths)
    for path in paths:
        path.unlink(missing_ok=True)
    if adopted or effects is not None:
        model.parent.mkdir(exist_ok=True)
    if adopted:
        keys = anchored(spec.candidate, Path(".."))
        text = to_toml(keys, f"Adopted by `formbook experiment`, spec {digest}.")
        write_file(model, text.encode())
    if effects is not None:
        write_csv(effects[0].to_frame(), table)
        write_file(grid, to_json(*effects).encode())
    return [(_FOLDER / path.name).as_posix() for path in paths if path.exists()]
