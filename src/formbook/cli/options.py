"""How a command declares its options, and those that several commands share.

A command's signature has the options that it uses itself. It `takes` the rest, under the names
that its Python function has for them.
"""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_origin

from typer import Argument, Option

from formbook.cli import completion
from formbook.data.output_files import reserve
from formbook.errors import FormbookError

REQUIRED = Parameter.empty

# By an option's flag or an argument's name, in whichever command it is.
_COMPLETIONS: dict[str, Callable[..., list[str]]] = {
    **dict.fromkeys(("--competition", "--feeds", "COMPETITION"), completion.competitions),
    **dict.fromkeys(("--pool", "POOL"), completion.pools),
    "--model": completion.models,
    "--sport": completion.sports,
}


class Declared(NamedTuple):
    annotation: object
    default: object
    convert: Callable[[Any], Any] | None = None  # to what the Python function takes


def option(
    usage: str,
    help: str,
    kind: Any = str,
    default: object = None,
    convert: Callable[[Any], Any] | None = None,
) -> Declared:
    """`usage` is the flag and the name of its value, as in "--as-of DATE"."""
    flag, _, value = usage.partition(" ")
    repeated = " May be repeated." if get_origin(kind) is list else ""
    parser = Option(
        flag, metavar=value or None, help=help + repeated, autocompletion=_COMPLETIONS.get(flag)
    )
    return Declared(Annotated[kind | None, parser], default, convert)


def flag(usage: str, help: str, default: bool | None = False) -> Declared:
    return option(usage, help, bool, default)


def argument(name: str, help: str, kind: Any = str, default: object = REQUIRED) -> Declared:
    parser = Argument(metavar=name, help=help, autocompletion=_COMPLETIONS.get(name))
    return Declared(Annotated[kind | None, parser], default)


def _reserved(out: Path | None) -> Path | None:
    reserve(out)
    return out


Competition = Annotated[
    str,
    Argument(
        metavar="COMPETITION",
        help="A name from `formbook list`, a TOML file, or a league's results file.",
        autocompletion=completion.competitions,
    ),
]
Files = Annotated[list[Path], Argument(metavar="FILE", help="Results files or folders.")]
ModelFile = Annotated[
    Path, Option(metavar="FILE.toml", help="The model file to write. Use it later with --model.")
]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]
Out = Annotated[
    Path | None,
    Option(metavar="FILE.csv", callback=_reserved, help="Also save the main table as CSV."),
]
OutOrChart = Annotated[
    Path | None,
    Option(metavar="FILE", callback=_reserved, help="Write the chart (.svg) or the rows (.csv)."),
]


def _columns(given: list[str]) -> dict[str, str]:
    pairs = [pair.partition("=") for text in given for pair in text.split(",")]
    for name, _, header in pairs:
        if not header.strip():
            raise FormbookError(f'--columns "{name}" names no header. Write {name}=HEADER.')
    return {name.strip(): header.strip() for name, _, header in pairs}


def _withdrawals(given: list[str]) -> dict[str, str]:
    pairs = (club.rsplit("=", 1) if "=" in club[1:] else (club, "expunge") for club in given)
    return {club.strip(): how.strip().lower() for club, how in pairs}


def orders(given: list[str]) -> list[list[str]]:
    return [order.split(",") for order in given]


_SHARED = {
    "more_results": argument("FILE", "More results, as with --results.", list[Path], None),
    "results": option(
        "--results FILE", "A results file to use for this run, without storing it.", list[Path]
    ),
    "as_of": option(
        "--as-of DATE", "Use only what was known before this day began, as in 2026-06-11."
    ),
    "model": option(
        "--model NAME",
        "A model from `formbook list`, a model file, or file.py:Name. By default, dynamic.",
    ),
    "sims": option(
        "--sims N",
        "The number of simulations. By default 100,000, or 10,000 for a chronological season, "
        "20,000 for a championship of races and 4,000 for a long season of races.",
        int,
    ),
    "seed": option("--seed N", "The random seed. The same seed gives the same answer.", int),
    "seeds": option(
        "--seeds N", "Split the simulations into this many independent runs. By default, 5.", int
    ),
    "threads": option("--threads N", "The number of cores to use. By default, all.", int),
    "scheduler": option("--scheduler ADDRESS", "Do the work on this Dask scheduler's workers."),
    "simulation": option(
        "--simulation KIND",
        "How a league is simulated. With drift (the default) strengths wander during the season, "
        "with static they stay as they are, and with chronological each simulated season learns "
        "from its own results, day by day.",
    ),
    "policies": option(
        "--policies NAME|FILE",
        "Switch adjustments on. For leagues: relocation, derby, motivation. For tournaments: "
        "host, travel, rest, altitude, heat, form, squad. For team news, which is on once "
        "supplied: matchday, injuries, weather, line-ups, statistics, live-form. It also takes "
        "no-NAME, all, none, a TOML file of settings or a CSV file of relocations. Later choices "
        "win.",
        list[str],
    ),
    "feeds": option(
        "--feed FILE", "Team news for this run: a table, or a provider's saved reply.", list[Path]
    ),
    "market": option(
        "--market FILE",
        "Move the ratings towards these odds of matches, or of a prize such as the title.",
        list[Path],
    ),
    "market_weight": option(
        "--market-weight SHARE",
        "How far to move towards --market, from 0 to 1. By default, 0.5.",
        float,
    ),
    "order": option(
        "--order A,B",
        "The real order of teams that the scores leave level, best first.",
        list[str],
        convert=orders,
    ),
    "season": option("--season 2026/27", "The season of a league. By default, the latest."),
    "division": option("--division NAME", "The league to use, if the files hold several."),
    "stage": option(
        "--stage NAME", "The part of a season to use, such as Apertura, or all to add the parts up."
    ),
    "pool": option("--pool NAME", "Whose ratings to use, such as europe or women-international."),
    "meetings": option(
        "--meetings N", "How often each pair of clubs meets. 0 plays only the listed matches.", int
    ),
    "withdrawn": option(
        "--withdrawn CLUB[=HOW]",
        "A club that left the league. HOW is expunge (its results are removed), forfeit (it "
        "loses the rest) or stand (its results stay, and the rest are not played).",
        list[str],
        convert=_withdrawals,
    ),
    "points": option(
        "--points 3-1-0",
        "Points for a win, a draw and a loss. With overtime, write 2-1-0 or 3-2-1-0. For a "
        'losing bonus, write "4-2-0, 1 within 7".',
    ),
    "sport": option(
        "--sport NAME",
        "football, ice-hockey, basketball, sets or other. By default, the pool's sport, or the "
        "one that the scores show.",
    ),
    "roster": option("--roster FILE", "For races: a list of everyone who may start.", Path),
    "squad": option("--squad FILE", "For races: the squads of some nations.", Path),
    "without": option("--without NAME", "For races: an athlete who will not start.", list[str]),
    "dispersion": option(
        "--dispersion K",
        "Make goals negative binomial, with variance mean + mean^2 / K. 0 is Poisson.",
        float,
    ),
    "noise": option(
        "--noise SHAPE",
        "Multiply each scoring rate by Gamma noise of this shape. 0 is none.",
        float,
    ),
    "rho": option(
        "--rho R", "The Dixon-Coles correction. Below 0, it makes 0-0 and 1-1 likelier.", float
    ),
    "margin": option(
        "--margin METHOD", "How the bookmaker's margin is removed: shin, power or proportional."
    ),
    "convention": option(
        "--convention WHEN",
        "How to score a match that had extra time: recorded (the default) takes the file's "
        "score, 90-minutes counts a draw, and extra-time forecasts extra time too.",
    ),
    "discipline": option("--discipline NAME", "The kind of race, such as Slalom."),
    "columns": option(
        "--columns NAME=HEADER,...",
        "Name your file's headers, as in home_team=Hosts,score=Result.",
        list[str],
        convert=_columns,
    ),
    "dates": option(
        "--dates day-first|month-first",
        "How to read a date such as 07/01/2027, if the file leaves that open.",
        Literal["day-first", "month-first"],
    ),
    "encoding": option("--encoding NAME", "The encoding of your text files, such as cp1250."),
    "new_teams": option("--new-team NAME", "Accept this unknown name as a new team.", list[str]),
}

READING = ("columns", "dates", "encoding", "new_teams")
FILES = (*READING, "sport")
LEAGUE = ("season", "division", "stage", "pool", "meetings", "withdrawn", "points")
SCORES = ("dispersion", "noise", "rho")
NEWS = ("policies", "feeds")
MARKET = ("market", "market_weight")
FIELD = ("roster", "squad", "without")
RUN = ("results", "as_of", "model", "sims", "seed", "seeds", "threads", "simulation", "order")


def takes(*shared: str, **own: Declared) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command its own options and the shared ones so named, ahead of its --out and --json.

    Those that have a value reach it in `**options`.
    """
    taken = own | {name: _SHARED[name] for name in shared}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        def run(**values: Any) -> None:
            for name, declared in taken.items():
                if (value := values.pop(name)) is not None:
                    values[name] = declared.convert(value) if declared.convert else value
            if more := values.pop("more_results", None):
                values["results"] = [*more, *values.get("results", ())]
            command(**values)

        *used, _ = signature(command, eval_str=True).parameters.values()
        kind = Parameter.KEYWORD_ONLY
        passed = (
            Parameter(name, kind, default=each.default, annotation=each.annotation)
            for name, each in taken.items()
        )
        every = sorted([*used, *passed], key=lambda each: each.name in ("out", "json"))
        vars(run)["__signature__"] = Signature([each.replace(kind=kind) for each in every])
        run.__annotations__ = {each.name: each.annotation for each in every}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate
