"""The command that checks a user's own model."""

from typing import Annotated

from typer import Argument, Exit

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid


def check_model(
    model: Annotated[str, Argument(help="file.py:Name, package.module:Name, or a model file.")],
    files: o.Files,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    json: o.Json = False,
) -> None:
    """Say what a match model of your own gets wrong. Exits 1 if anything."""
    found = formbook.check_model(model, files, **o.reading(columns, dates, new_team))
    rows = [[check, fault or "ok"] for check, fault in found.findings]
    emit(found, json, lambda _: grid(["Check", "Result"], rows, range(2)))
    raise Exit(0 if found.passed else 1)
