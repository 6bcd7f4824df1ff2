"""The command that checks a user's own model."""

from typing import Annotated, Any

from typer import Argument, Exit

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid


@o.takes(*o.FILES)
def check_model(
    model: Annotated[str, Argument(help="file.py:Name, package.module:Name, or a model file.")],
    files: o.Files,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Say what a match model of your own gets wrong. Exits 1 if anything."""
    found = formbook.check_model(model, files, **options)
    rows = [[check, fault or "ok"] for check, fault in found.findings]
    emit(found, json, lambda _: grid(["Check", "Result"], rows, range(2)))
    raise Exit(0 if found.passed else 1)
