"""The command that looks for leaks."""

from pathlib import Path
from typing import Any

from typer import Exit

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid


@o.takes(
    "pool",
    "as_of",
    "model",
    *o.FILES,
    results=o.argument("[FILE]...", "Results files or folders.", list[Path], None),
)
def canaries(json: o.Json = False, **options: Any) -> None:
    """Check that a forecast cannot see the future. Exits 1 if it can."""
    found = formbook.canaries(**options)
    rows = [
        [c.name, "quiet" if c.quiet else "LEAK", "tripped" if c.control_tripped else "DID NOT TRIP"]
        for c in found.canaries
    ]
    emit(found, json, lambda _: grid([f"As of {found.as_of}", "Canary", "Control"], rows, range(3)))
    raise Exit(0 if found.passed else 1)
