"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from formbook.data.writing import reserve
from formbook.errors import FormbookError

Competition = Annotated[
    str, Argument(help="A name from `formbook list`, a TOML file, or a league's results file.")
]
Files = Annotated[list[Path], Argument(metavar="FILE...", help="Results files or folders.")]
Results = Annotated[
    list[Path] | None,
    Option("--results", metavar="FILE", help="Results for this run only. May be repeated."),
]
Pool = Annotated[str | None, Option(metavar="NAME", help="The teams that are rated together.")]
AsOf = Annotated[
    str | None, Option(metavar="DATE", help="See only what was known before this day.")
]
Model = Annotated[
    str,
    Option(
        metavar="NAME", help="A model that `formbook list` shows, a model file, or file.py:Name."
    ),
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same answer.")]
Orders = Annotated[
    list[str] | None,
    Option("--order", metavar="A,B", help="The real order of teams that scores leave level."),
]
Dispersion = Annotated[
    float | None, Option(metavar="K", help="Negative binomial goals of this shape; 0 for Poisson.")
]
Noise = Annotated[
    float | None, Option(metavar="SHAPE", help="Gamma noise on scoring rates; 0 for none.")
]
Margin = Annotated[
    str | None,
    Option(metavar="METHOD", help="Remove the odds' margin by shin, power or proportional."),
]
Convention = Annotated[
    str, Option(metavar="WHEN", help="Score knockouts as recorded, at 90-minutes or extra-time.")
]
Rho = Annotated[float | None, Option(metavar="R", help="The Dixon-Coles correction; 0 for none.")]
Columns = Annotated[
    list[str] | None,
    Option("--columns", metavar="NAME=HEADER,...", help="Your headers, as in home_team=Hosts."),
]
Dates = Annotated[
    Literal["day-first", "month-first"] | None, Option(help="How to read 07/01/2027.")
]
NewTeams = Annotated[
    list[str] | None,
    Option("--new-team", metavar="NAME", help="A real newcomer, not a misspelling."),
]
MoreFiles = Annotated[
    list[Path] | None, Argument(metavar="[FILE]...", help="More results, as with --results.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of text files, such as cp1250.")]
Division = Annotated[str | None, Option(metavar="NAME", help="Which of a file's leagues.")]
Stage = Annotated[
    str | None, Option(metavar="NAME", help="Which part of a season, as in Apertura.")
]
Season = Annotated[str | None, Option(metavar="2026/27", help="By default, a league's latest.")]
Meetings = Annotated[
    int | None,
    Option(metavar="N", help="How often each pair meets; 0 for only the listed matches."),
]
Withdrawn = Annotated[
    list[str] | None,
    Option(metavar="CLUB[=HOW]", help="A club that left a league: expunge, forfeit or stand."),
]
Discipline = Annotated[str | None, Option(metavar="NAME", help="The kind of race, such as Slalom.")]
Policies = Annotated[
    list[str] | None,
    Option(
        metavar="NAME|FILE",
        help="Leagues: relocation, derby, motivation. Tournaments: host, travel, rest, altitude, "
        "heat, form, squad. News: matchday, injuries, weather, line-ups, statistics, live-form. "
        "Also no-NAME, all, none, or a TOML or CSV file.",
    ),
]
Feeds = Annotated[
    list[Path] | None,
    Option("--feed", metavar="FILE", help="Matchday news: a table, or a provider's reply."),
]
Simulation = Annotated[
    str | None,
    Option(metavar="KIND", help="For a league: drift (the default), static or chronological."),
]
Sims = Annotated[
    int | None,
    Option(metavar="N", help="Times to play it: 100,000; races 20,000; chronological 10,000."),
]
RaceSims = Annotated[int, Option(metavar="N", help="Times to run it.")]
RaceDay = Annotated[str | None, Option("--date", metavar="DATE", help="The race's day.")]
RaceModel = Annotated[str, Option(metavar="NAME", help="A race model that `formbook list` shows.")]
Roster = Annotated[
    Path | None, Option(metavar="FILE", help="For races: the whole field, by nation.")
]
Squad = Annotated[
    Path | None, Option(metavar="FILE", help="For races: the squads of some nations.")
]
Without = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="For races: an athlete who will not start. May be repeated."),
]
ModelFile = Annotated[
    Path, Option(metavar="FILE.toml", help="Use it later with --model FILE.toml.")
]
Threads = Annotated[int | None, Option(metavar="N", help="Cores to use. By default, all.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.")
]
Json = Annotated[bool, Option("--json", help="Print JSON alone.")]


def _reserved(out: Path | None) -> Path | None:
    reserve(out)
    return out


Out = Annotated[
    Path | None,
    Option(metavar="FILE.csv", callback=_reserved, help="Also write the rows to this file."),
]


def reading(columns: list[str] | None, dates: str | None, new: list[str] | None) -> dict[str, Any]:
    """The keyword arguments that say how files are read."""
    pairs = [pair.partition("=") for given in columns or () for pair in given.split(",")]
    for name, _, header in pairs:
        if not header.strip():
            raise FormbookError(f'--columns "{name}" names no header. Write {name}=HEADER.')
    mapping = {name.strip(): header.strip() for name, _, header in pairs}
    return {"columns": mapping or None, "dates": dates, "new_teams": new or ()}


def withdrawals(given: list[str] | None) -> dict[str, str] | None:
    pairs = (club.rsplit("=", 1) if "=" in club[1:] else (club, "expunge") for club in given or ())
    return {club.strip(): how.strip().lower() for club, how in pairs} or None


def orders(given: list[str] | None) -> list[list[str]]:
    return [order.split(",") for order in given or ()]
