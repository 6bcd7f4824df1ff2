"""The command that looks for leaks."""

from typer import Exit

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid


def canaries(
    files: o.Files,
    as_of: o.AsOf = None,
    model: o.Model = "dynamic",
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    json: o.Json = False,
) -> None:
    """Check that a forecast cannot see the future. Exits 1 if it can."""
    found = formbook.canaries(
        files, as_of=as_of, model=model, **o.reading(columns, dates, new_team)
    )
    rows = [
        [c.name, "quiet" if c.quiet else "LEAK", "tripped" if c.control_tripped else "DID NOT TRIP"]
        for c in found.canaries
    ]
    emit(found, json, lambda _: grid([f"As of {found.as_of}", "Canary", "Control"], rows, range(3)))
    raise Exit(0 if found.passed else 1)
