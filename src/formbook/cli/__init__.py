"""The `formbook` command. Each subcommand parses, calls the API and renders.

Nothing heavy is imported until a subcommand runs, so `--help` is instant.
"""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Annotated

import typer

import formbook
from formbook.cli.process import interruptible, settle_encodings
from formbook.data.output_files import guarded
from formbook.errors import FormbookError

_COMMANDS = {
    "forecast": "forecasts:forecast",
    "match": "forecasts:match",
    "price": "prices:price",
    "race": "races:race",
    "lineup": "races:lineup",
    "table": "forecasts:table",
    "ratings": "forecasts:ratings",
    "movers": "trends:movers",
    "trend": "trends:trend",
    "publish": "site:publish",
    "list": "listing:catalog",
    "new": "listing:new",
    "add": "store:add",
    "update": "store:update",
    "stored": "store:stored",
    "correct": "store:correct",
    "retract": "store:retract",
    "alias": "store:alias",
    "backtest": "backtests:backtest",
    "experiment": "lab:experiment",
    "audit": "audit:audit",
    "record": "lab:record",
    "scorecard": "lab:scorecard",
    "tune": "backtests:tune",
    "priors": "backtests:priors",
    "canaries": "lab:canaries",
    "check-model": "lab:check_model",
    "snapshot": "backtests:snapshot",
}


def application(wanted: str = "") -> typer.Typer:
    """The command, with only the `wanted` subcommand if that is one. They are slow to set up."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        app.command(name)(resolve_name(f"formbook.cli.{_COMMANDS[name]}"))
    return app


def _version(asked: bool) -> None:
    if asked:
        print(f"formbook {formbook.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Honest probabilities for matches, tournaments, leagues and races.

    Try: formbook forecast asian-cup-2027
    """


def _worth_saying() -> Callable[[logging.LogRecord], bool]:
    """Nothing twice, and not Dask's traceback for each connection that closes."""
    said = set[str]()

    def check(record: logging.LogRecord) -> bool:
        fresh = record.getMessage() not in said
        said.add(record.getMessage())
        return fresh and not record.name.startswith("distributed")

    return check


def main() -> None:
    # Imports make many objects that live to the end: searching them for cycles is wasted.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # or its idle threads spin for 0.1 s
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every package's metadata
    logging.basicConfig(format="%(message)s")
    logging.root.handlers[0].filters[:] = [_worth_saying()]
    logging.getLogger("formbook").setLevel(logging.INFO)
    try:
        settle_encodings()
        with interruptible(), guarded():
            application(*sys.argv[1:2])(prog_name="formbook")
    except FormbookError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"Error: {place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(2)
