"""The commands that test a model: experiment, record, scorecard, check-model and canaries."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

import formbook
from formbook.cli import lab_views
from formbook.cli import options as o
from formbook.cli.options import argument, option
from formbook.cli.render import emit, grid, say


@o.takes(
    spec=argument("SPEC.toml", "The candidate, baseline, window and gates.", Path),
    log=option(
        "--log FILE",
        "The log to add the verdict to. By default, decisions.jsonl beside the spec.",
        Path,
    ),
)
def experiment(json: o.Json = False, **options: Any) -> None:
    """Test whether an idea helps, and log the verdict either way."""
    emit(formbook.experiment(**options), json, lambda found: lab_views.verdict(found.to_dict()))


@o.takes("results", "model", *o.LEAGUE, *o.FILES, *o.NEWS)
def record(competition: o.Competition, json: o.Json = False, **options: Any) -> None:
    """Save today's forecasts, for `scorecard` to score later."""
    kept = formbook.record(competition, **options)
    summary = (
        f"Recorded {kept.forecasts.height:,} match forecasts of {kept.title}, model {kept.model}. "
        "`formbook scorecard` counts them for matches from tomorrow (UTC) on."
    )
    emit(kept, json, lambda _: say(summary))


@o.takes("results", "as_of", "model", "convention", *o.LEAGUE, *o.FILES, *o.NEWS)
def scorecard(
    competition: o.Competition, out: o.Out = None, json: o.Json = False, **options: Any
) -> None:
    """Score a competition's pre-match forecasts, beside Elo."""
    card = formbook.scorecard(competition, **options)
    emit(card, json, lambda card: lab_views.scorecard(card.to_dict()), out)


@o.takes(*o.READING)
def check_model(
    model: Annotated[
        str, Argument(metavar="MODEL", help="file.py:Name, package.module:Name, or a model file.")
    ],
    files: o.Files,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Check a match model of your own.

    It is tried on the last 2,000 results. The exit status is 1 if any check fails.
    """
    found = formbook.check_model(model, files, **options)
    rows = [[check, fault or "ok"] for check, fault in found.findings]
    emit(found, json, lambda _: grid(["Check", "Result"], rows, range(2)))
    raise Exit(0 if found.passed else 1)


@o.takes(
    "pool",
    "as_of",
    "model",
    *o.FILES,
    results=o.argument("FILE", "Results files or folders.", list[Path], None),
)
def canaries(json: o.Json = False, **options: Any) -> None:
    """Check that a forecast cannot see the future.

    Each canary makes a change that the forecast must ignore, such as a result stored too late. Its
    control makes the same change in time, which must move the forecast. The checks use a scratch
    store, and the exit status is 1 if any fails.
    """
    found = formbook.canaries(**options)
    rows = [
        [c.name, "quiet" if c.quiet else "LEAK", "tripped" if c.control_tripped else "DID NOT TRIP"]
        for c in found.canaries
    ]
    emit(found, json, lambda _: grid([f"As of {found.as_of}", "Canary", "Control"], rows, range(3)))
    raise Exit(0 if found.passed else 1)
