"""The commands that fit and judge models: backtest, tune, priors and snapshot."""

from __future__ import annotations

from collections.abc import Iterable
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import formbook
from formbook.cli import lab_views, race_views
from formbook.cli import options as o
from formbook.cli.render import emit, grid, heading, save, say
from formbook.data.home import expanded
from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.evaluation.pool_backtests import PoolBacktests

_METRICS = {"rps": "RPS", "log_loss": "Log loss", "brier": "Brier", "modal_hits": "Modal hits"}


@o.takes("margin", "convention", *o.FILES, "threads", "scheduler")
def backtest(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE...", help="Results files or folders.")
    ] = None,
    pool: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Test pools apart. May be repeated, and FILE may hold *."),
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="The first day to test.")
    ] = None,
    end: Annotated[str | None, Option("--to", metavar="DATE", help="The last one.")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help="May be repeated. By default, dynamic.")
    ] = None,
    tournament: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Score only this one. May be repeated.")
    ] = None,
    bookmakers: Annotated[
        bool, Option("--bookmakers", help="Score the odds too, and only matches that have them.")
    ] = False,
    own_odds: Annotated[
        float | None,
        Option(metavar="SHARE", help="Also score each model blended with each match's own odds."),
    ] = None,
    folds: Annotated[
        int | None, Option(metavar="N", help="Score by fold, counted back from --to. Try 8.")
    ] = None,
    fold_days: Annotated[int, Option(metavar="N", help="The length of a fold.")] = 90,
    holdout: Annotated[
        list[str] | None,
        Option(metavar="COMPETITION", help="Score by tournament. world-cups is 2010 to 2026."),
    ] = None,
    frozen: Annotated[
        bool, Option("--frozen", help="Learn nothing while a fold or a hold-out runs.")
    ] = False,
    calibration: Annotated[
        bool, Option("--calibration", help="Set the chances against how often they came true.")
    ] = False,
    tails: Annotated[bool, Option("--tails", help="Check heavy defeats in mismatches.")] = False,
    rival: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Others' chances or odds. May be repeated.")
    ] = None,
    teams: Annotated[bool, Option("--teams", help="Of races, test the team events.")] = False,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Score models on past matches or races. Each is forecast from earlier days only."""
    if bool(files) == bool(pool):
        raise FormbookError("Give results files, or else name each one's pool: --pool NAME=FILE.")
    pools = _pools(pool or ())
    tested: Any = formbook.backtest(
        files or pools,
        start,
        end,
        models=model or ["dynamic"],
        tournaments=tournament or (),
        bookmakers=bookmakers,
        own_odds=own_odds,
        folds=folds,
        fold_days=fold_days,
        holdouts=holdout or (),
        frozen=frozen,
        calibration=calibration,
        tails=tails,
        rivals=rival or (),
        teams=teams,
        **options,
    )
    save(tested, out)
    emit(tested, json, _show_pools if pools else _show)


def _pools(pairs: Iterable[str]) -> dict[str, list[Path]]:
    """A shell leaves a pattern after NAME= as it is."""
    pools: dict[str, list[Path]] = {}
    for pair in pairs:
        name, _, pattern = (part.strip() for part in pair.partition("="))
        if not name or not pattern:
            raise FormbookError(f'--pool "{pair}": write NAME=FILE, as in england=E0.csv.')
        path = expanded(pattern)
        found = [] if path.exists() else sorted(map(Path, glob(str(path))))  # noqa: PTH207
        pools.setdefault(name, []).extend(found or [path])
    return pools


@o.takes("model", *o.FILES, "threads", "scheduler")
def tune(
    files: o.Files,
    out: o.ModelFile,
    until: Annotated[str | None, Option(metavar="DATE", help="Use only earlier results.")] = None,
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="Score from this day on.")
    ] = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Fit a model's hyperparameters to your own results."""
    tuned: Any = formbook.tune(files, start=start, until=until, out=out, **options)
    if not hasattr(tuned, "rps_before"):
        emit(tuned, json, lambda _: say(f"Wrote {out}. {tuned} Backtest on later ones."))
        return
    summary = (
        f"Wrote {out}. On the {tuned.matches:,} matches tuned to, {tuned.first} to {tuned.last}, "
        f"RPS went from {tuned.rps_before:.4f} to {tuned.rps_after:.4f}. Backtest on later ones."
    )
    emit(tuned, json, lambda _: say(summary))


@o.takes("pool", "model", *o.FILES)
def priors(
    files: o.Files,
    cutoff: Annotated[str, Option(metavar="DATE", help="A day before the season begins.")],
    out: o.ModelFile,
    squads: Annotated[
        Path | None,
        Option(metavar="FILE", help="Season, team, value and retained. By default, the pool's."),
    ] = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Fit a season's opening priors. They rest on squad values and retained minutes."""
    fitted = formbook.priors(files, cutoff, squads=squads, out=out, **options)
    summary = (
        f"Wrote {out}, with {fitted.to_frame().height} openings. Backtest with and without it."
    )
    emit(fitted, json, lambda _: say(summary))


def snapshot(
    files: o.Files,
    pool: Annotated[
        str, Option(metavar="NAME", help="The pool that the files are the history of.")
    ],
    out: Annotated[Path, Option(metavar="FILE.npz", help="The file to write.")],
    checkpoint: Annotated[
        list[str] | None, Option(metavar="DATE", help="Also keep the ratings as of this day.")
    ] = None,
    roster: Annotated[
        list[str] | None, Option(metavar="DATE=FILE", help="Athletes who were active on a day.")
    ] = None,
    odds: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Odds to set beside its track record.")
    ] = None,
    recent: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Later results that are only a selection.")
    ] = None,
    coverage: Annotated[
        str | None, Option(metavar="TEXT", help="What the --recent results include.")
    ] = None,
) -> None:
    """Build the fitted ratings that the package ships."""
    rosters = {day: file for day, _, file in (pair.partition("=") for pair in roster or ())}
    formbook.snapshot(
        files,
        pool=pool,
        out=out,
        checkpoints=checkpoint or (),
        rosters=rosters,
        odds=odds or (),
        recent=recent or (),
        coverage=coverage,
    )
    say(f"Wrote {out}.")


def _show_pools(tested: PoolBacktests) -> None:
    for name, each in tested.pools.items():
        heading(name)
        _show(each)


def _show(tested: Any) -> None:
    if hasattr(tested, "starters"):
        race_views.backtest(tested)
        return
    facts = tested.to_dict()
    say(f"{facts['matches']:,} matches, {facts['from']} to {facts['to']}", bold=True)
    grid(
        ["Model", *_METRICS.values()],
        ([row["model"], *(f"{row[name]:.4f}" for name in _METRICS)] for row in facts["summary"]),
    )
    if differences := facts["comparisons"]:
        heading(f"Less {differences[0]['baseline']}, match by match")
        grid(
            ["Model", "Score", "Difference", "95% from", "to"],
            (
                [row["model"], _METRICS[row["metric"]]]
                + [
                    row[k] if row[k] is None else f"{row[k]:+.4f}"
                    for k in ("difference", "low", "high")
                ]
                for row in differences
            ),
            left=(0, 1),
        )
    lab_views.tables(facts)
    say()
    say("Lower is better, except for modal hits.", dim=True)
