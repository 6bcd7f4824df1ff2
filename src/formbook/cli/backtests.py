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
from formbook.cli.options import REQUIRED, flag, option
from formbook.cli.render import emit, heading, say
from formbook.data.home import expanded
from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.evaluation.pool_backtests import PoolBacktests


@o.takes(
    "margin",
    "convention",
    *o.FILES,
    "threads",
    "scheduler",
    start=option("--from DATE", "The first day to test."),
    end=option("--to DATE", "The last day to test. By default, that of the last result."),
    models=option(
        "--model NAME",
        "A model to test. The others are compared with the first. By default, dynamic.",
        list[str],
    ),
    tournaments=option(
        "--tournament LABEL",
        "Score only this competition. The models still learn from all the files.",
        list[str],
    ),
    bookmakers=flag("--bookmakers", "Score the odds too, and only matches that have them."),
    own_odds=option(
        "--own-odds SHARE", "Also score each model blended with each match's own odds.", float
    ),
    folds=option("--folds N", "Also score this many periods, counted back from --to.", int),
    fold_days=option("--fold-days N", "The length of each period.", int, 90),
    holdouts=option(
        "--holdout COMPETITION",
        "Score this tournament: a shipped one, a TOML file, or world-cups for 2010 to 2026.",
        list[str],
    ),
    frozen=flag(
        "--frozen", "Forecast each period or tournament from the results before its first day."
    ),
    calibration=flag("--calibration", "Compare the chances with how often they came true."),
    tails=flag(
        "--tails", "Compare heavy defeats and upsets in mismatches with the forecasts of them."
    ),
    rivals=option("--rival FILE", "Compare with someone else's chances or odds.", list[Path]),
    teams=flag("--teams", "For races: test the team events."),
)
def backtest(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE", help="Results files or folders.")
    ] = None,
    pool: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Test several pools separately. FILE may contain *."),
    ] = None,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Score models on past matches or races.

    Each one is forecast from the results of earlier days only.
    """
    if bool(files) == bool(pool):
        raise FormbookError("Give results files, or else name each one's pool: --pool NAME=FILE.")
    tested: Any = formbook.backtest(files or _pools(pool or ()), **options)
    emit(tested, json, _show_pools if pool else _show, out)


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


@o.takes(
    "model",
    *o.FILES,
    "threads",
    "scheduler",
    until=option("--until DATE", "Use only the results before this day."),
    start=option(
        "--from DATE", "Score from this day on. By default, the last twenty years are scored."
    ),
)
def tune(files: o.Files, out: o.ModelFile, json: o.Json = False, **options: Any) -> None:
    """Fit a model's settings to your own results."""
    tuned = formbook.tune(files, out=out, **options)
    emit(tuned, json, lambda _: say(f"Wrote {out}. {tuned.title} Backtest on later ones."))


@o.takes(
    "pool",
    "model",
    *o.READING,
    cutoff=option("--cutoff DATE", "A day before the season begins.", default=REQUIRED),
    squads=option(
        "--squads FILE",
        "A table of season, team and value, and optionally retained (the share of last season's "
        "minutes still at the club). By default, the pool's stored values.",
        Path,
    ),
)
def priors(files: o.Files, out: o.ModelFile, json: o.Json = False, **options: Any) -> None:
    """Fit a season's opening ratings from squad values.

    No result from the cutoff on is read. No such priors ship, so backtest yours.
    """
    fitted = formbook.priors(files, out=out, **options)
    summary = (
        f"Wrote {out}, with {fitted.to_frame().height} openings. Backtest with and without it."
    )
    emit(fitted, json, lambda _: say(summary))


def _rosters(pairs: list[str]) -> dict[str, str]:
    return {day: file for day, _, file in (pair.partition("=") for pair in pairs)}


@o.takes(
    pool=option("--pool NAME", "The pool that the files are the history of.", default=REQUIRED),
    checkpoints=option("--checkpoint DATE", "Also keep the ratings as of this day.", list[str]),
    rosters=option(
        "--roster DATE=FILE", "Athletes who were active on a day.", list[str], convert=_rosters
    ),
    odds=option("--odds FILE", "Odds to compare the model's track record with.", list[Path]),
    recent=option("--recent FILE", "Later results that are only a selection.", list[Path]),
    coverage=option("--coverage TEXT", "What the --recent results include."),
)
def snapshot(
    files: o.Files,
    out: Annotated[Path, Option(metavar="FILE.npz", help="The file to write.")],
    **options: Any,
) -> None:
    """Build the fitted ratings that the package ships."""
    formbook.snapshot(files, out=out, **options)
    say(f"Wrote {out}.")


def _show_pools(tested: PoolBacktests) -> None:
    for name, each in tested.pools.items():
        heading(name)
        _show(each)


def _show(tested: Any) -> None:
    facts = tested.to_dict()
    (race_views if "races" in facts else lab_views).backtest(facts)
