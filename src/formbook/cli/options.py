"""Options that several commands share. Each is declared here once, and a command `takes` it."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from typer import Argument, Option

from formbook.data.writing import reserve
from formbook.errors import FormbookError

Competition = Annotated[
    str, Argument(help="A name from `formbook list`, a TOML file, or a league's results file.")
]
Files = Annotated[list[Path], Argument(metavar="FILE...", help="Results files or folders.")]
MoreFiles = Annotated[
    list[Path] | None, Argument(metavar="[FILE]...", help="More results, as with --results.")
]
RaceDay = Annotated[str | None, Option("--date", metavar="DATE", help="The race's day.")]
ModelFile = Annotated[
    Path, Option(metavar="FILE.toml", help="Use it later with --model FILE.toml.")
]
Json = Annotated[bool, Option("--json", help="Print JSON alone.")]


def _reserved(out: Path | None) -> Path | None:
    reserve(out)
    return out


Out = Annotated[
    Path | None,
    Option(metavar="FILE.csv", callback=_reserved, help="Also write the rows to this file."),
]


class _Shared(NamedTuple):
    annotation: object
    convert: Callable[[Any], Any] | None = None  # to what the Python function takes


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
    "results": _Shared(
        Annotated[
            list[Path] | None,
            Option("--results", metavar="FILE", help="Results for this run only. May be repeated."),
        ]
    ),
    "as_of": _Shared(
        Annotated[
            str | None, Option(metavar="DATE", help="See only what was known before this day.")
        ]
    ),
    "model": _Shared(
        Annotated[
            str | None,
            Option(
                metavar="NAME",
                help="One from `formbook list` (default: dynamic), a model file, or file.py:Name.",
            ),
        ]
    ),
    "sims": _Shared(
        Annotated[
            int | None,
            Option(
                metavar="N",
                help="Times to play it: 100,000; championships 20,000; chronological 10,000.",
            ),
        ]
    ),
    "seed": _Shared(
        Annotated[int | None, Option(metavar="N", help="The same seed gives the same answer.")]
    ),
    "seeds": _Shared(
        Annotated[
            int | None, Option(metavar="N", help="Independent runs that share the simulations: 5.")
        ]
    ),
    "threads": _Shared(
        Annotated[int | None, Option(metavar="N", help="Cores to use. By default, all.")]
    ),
    "scheduler": _Shared(
        Annotated[
            str | None,
            Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers."),
        ]
    ),
    "simulation": _Shared(
        Annotated[
            str | None,
            Option(
                metavar="KIND", help="For a league: drift (the default), static or chronological."
            ),
        ]
    ),
    "policies": _Shared(
        Annotated[
            list[str] | None,
            Option(
                metavar="NAME|FILE",
                help="Leagues: relocation, derby, motivation. Tournaments: host, travel, rest, "
                "altitude, heat, form, squad. News: matchday, injuries, weather, line-ups, "
                "statistics, live-form. Also no-NAME, all, none, or a TOML or CSV file.",
            ),
        ]
    ),
    "feeds": _Shared(
        Annotated[
            list[Path] | None,
            Option("--feed", metavar="FILE", help="Matchday news: a table, or a provider's reply."),
        ]
    ),
    "order": _Shared(
        Annotated[
            list[str] | None,
            Option(
                "--order", metavar="A,B", help="The real order of teams that scores leave level."
            ),
        ],
        orders,
    ),
    "season": _Shared(
        Annotated[str | None, Option(metavar="2026/27", help="By default, a league's latest.")]
    ),
    "division": _Shared(
        Annotated[str | None, Option(metavar="NAME", help="Which of a file's leagues.")]
    ),
    "stage": _Shared(
        Annotated[
            str | None, Option(metavar="NAME", help="Which part of a season, as in Apertura.")
        ]
    ),
    "pool": _Shared(
        Annotated[str | None, Option(metavar="NAME", help="The teams that are rated together.")]
    ),
    "meetings": _Shared(
        Annotated[
            int | None,
            Option(metavar="N", help="How often each pair meets; 0 for only the listed matches."),
        ]
    ),
    "withdrawn": _Shared(
        Annotated[
            list[str] | None,
            Option(
                metavar="CLUB[=HOW]", help="A club that left a league: expunge, forfeit or stand."
            ),
        ],
        _withdrawals,
    ),
    "roster": _Shared(
        Annotated[
            Path | None, Option(metavar="FILE", help="For races: the whole field, by nation.")
        ]
    ),
    "squad": _Shared(
        Annotated[
            Path | None, Option(metavar="FILE", help="For races: the squads of some nations.")
        ]
    ),
    "without": _Shared(
        Annotated[
            list[str] | None,
            Option(
                metavar="NAME", help="For races: an athlete who will not start. May be repeated."
            ),
        ]
    ),
    "dispersion": _Shared(
        Annotated[
            float | None,
            Option(metavar="K", help="Negative binomial goals of this shape; 0 for Poisson."),
        ]
    ),
    "noise": _Shared(
        Annotated[
            float | None, Option(metavar="SHAPE", help="Gamma noise on scoring rates; 0 for none.")
        ]
    ),
    "rho": _Shared(
        Annotated[float | None, Option(metavar="R", help="The Dixon-Coles correction; 0 for none.")]
    ),
    "margin": _Shared(
        Annotated[
            str | None,
            Option(
                metavar="METHOD", help="Remove the odds' margin by shin, power or proportional."
            ),
        ]
    ),
    "convention": _Shared(
        Annotated[
            str | None,
            Option(
                metavar="WHEN",
                help="Score knockouts as recorded (the default), at 90-minutes or extra-time.",
            ),
        ]
    ),
    "discipline": _Shared(
        Annotated[str | None, Option(metavar="NAME", help="The kind of race, such as Slalom.")]
    ),
    "columns": _Shared(
        Annotated[
            list[str] | None,
            Option(
                "--columns", metavar="NAME=HEADER,...", help="Your headers, as in home_team=Hosts."
            ),
        ],
        _columns,
    ),
    "dates": _Shared(
        Annotated[
            Literal["day-first", "month-first"] | None, Option(help="How to read 07/01/2027.")
        ]
    ),
    "encoding": _Shared(
        Annotated[str | None, Option(metavar="NAME", help="Of text files, such as cp1250.")]
    ),
    "new_teams": _Shared(
        Annotated[
            list[str] | None,
            Option("--new-team", metavar="NAME", help="A real newcomer, not a misspelling."),
        ]
    ),
}

FILES = ("columns", "dates", "encoding", "new_teams")
LEAGUE = ("season", "division", "stage", "pool", "meetings", "withdrawn")
SCORES = ("dispersion", "noise", "rho")
NEWS = ("policies", "feeds")
FIELD = ("roster", "squad", "without")


def takes(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options, ahead of its --out and --json.

    Those that the user gives reach it in `**options`, as its Python function takes them.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        def run(**values: Any) -> None:
            for name in names:
                if (value := values.pop(name)) is not None:
                    values[name] = convert(value) if (convert := _SHARED[name].convert) else value
            command(**values)

        *own, _ = signature(command, eval_str=True).parameters.values()
        kind = Parameter.KEYWORD_ONLY
        shared = [Parameter(n, kind, default=None, annotation=_SHARED[n].annotation) for n in names]
        every = sorted([*own, *shared], key=lambda each: each.name in ("out", "json"))
        vars(run)["__signature__"] = Signature([each.replace(kind=kind) for each in every])
        run.__annotations__ = {each.name: each.annotation for each in every}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate
