"""The `race` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import formbook
from formbook.cli import options as o
from formbook.cli import race_views
from formbook.cli.render import emit, save
from formbook.errors import FormbookError


def race(
    start_list: Annotated[
        Path, Option(metavar="FILE", help="A table with an athlete column, or a saved FIS page.")
    ],
    discipline: o.Discipline = None,
    pool: o.Pool = None,
    results: o.Results = None,
    date: o.RaceDay = None,
    venue: Annotated[str | None, Option(metavar="NAME", help="Where it is held.")] = None,
    versus: Annotated[
        list[str] | None, Option(metavar="A,B", help="Two starters, head to head.")
    ] = None,
    as_of: o.AsOf = None,
    model: o.RaceModel = "dynamic",
    sims: o.RaceSims = 100_000,
    seed: o.Seed = 0,
    columns: o.Columns = None,
    dates: o.Dates = None,
    encoding: o.Encoding = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """Every starter's chances in one race, with head-to-heads."""
    if odd := [pair for pair in versus or () if pair.count(",") != 1]:
        raise FormbookError(f'--versus "{odd[0]}": name two starters, with a comma between them.')
    forecast = formbook.race(
        start_list,
        results or (),
        discipline=discipline,
        pool=pool,
        date=date,
        venue=venue,
        as_of=as_of,
        model=model,
        sims=sims,
        seed=seed,
        versus=o.orders(versus),
        columns=o.reading(columns, dates, None)["columns"],
        dates=dates,
        encoding=encoding,
    )
    save(forecast, out)
    emit(forecast, json, race_views.race)
