"""The commands that keep a model honest: experiment, record and scorecard."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import formbook
from formbook.cli import lab_views
from formbook.cli import options as o
from formbook.cli.render import emit, save, say


def experiment(
    spec: Annotated[
        Path, Argument(metavar="SPEC.toml", help="The candidate, baseline, window and gates.")
    ],
    log: Annotated[
        Path | None, Option(metavar="FILE", help="By default, decisions.jsonl beside the spec.")
    ] = None,
    json: o.Json = False,
) -> None:
    """Test whether an idea helps, and log the verdict either way."""
    emit(formbook.experiment(spec, log=log), json, lambda found: lab_views.verdict(found.to_dict()))


def record(
    competition: o.Competition,
    results: o.Results = None,
    model: o.Model = "dynamic",
    season: o.Season = None,
    division: o.Division = None,
    stage: o.Stage = None,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    json: o.Json = False,
) -> None:
    """Keep today's forecasts of the coming matches. `scorecard` scores them later."""
    reading = o.reading(columns, dates, new_team)
    kept = formbook.record(
        competition,
        results or (),
        model=model,
        season=season,
        division=division,
        stage=stage,
        **reading,
    )
    summary = (
        f"Kept {kept.forecasts.height:,} forecasts of {kept.title} by {kept.model}. "
        "`formbook scorecard` counts them for matches from tomorrow (UTC) on."
    )
    emit(kept, json, lambda _: say(summary))


def scorecard(
    competition: o.Competition,
    results: o.Results = None,
    as_of: o.AsOf = None,
    model: o.Model = "dynamic",
    convention: o.Convention = "recorded",
    season: o.Season = None,
    division: o.Division = None,
    stage: o.Stage = None,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """Score a competition's pre-match forecasts, beside Elo."""
    card = formbook.scorecard(
        competition,
        results or (),
        as_of=as_of,
        model=model,
        convention=convention,
        season=season,
        division=division,
        stage=stage,
        **o.reading(columns, dates, new_team),
    )
    save(card, out)
    emit(card, json, lambda card: lab_views.scorecard(card.to_dict()))
