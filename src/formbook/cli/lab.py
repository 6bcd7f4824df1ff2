"""The commands that keep a model honest: experiment, record and scorecard."""

from pathlib import Path
from typing import Annotated, Any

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


@o.takes("results", "model", *o.LEAGUE, *o.FILES, *o.NEWS)
def record(
    competition: o.Competition,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Keep today's forecasts of the coming matches. `scorecard` scores them later."""
    kept = formbook.record(
        competition,
        **options,
    )
    summary = (
        f"Kept {kept.forecasts.height:,} forecasts of {kept.title} by {kept.model}. "
        "`formbook scorecard` counts them for matches from tomorrow (UTC) on."
    )
    emit(kept, json, lambda _: say(summary))


@o.takes("results", "as_of", "model", "convention", *o.LEAGUE, *o.FILES, *o.NEWS)
def scorecard(
    competition: o.Competition,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Score a competition's pre-match forecasts, beside Elo."""
    card = formbook.scorecard(
        competition,
        **options,
    )
    save(card, out)
    emit(card, json, lambda card: lab_views.scorecard(card.to_dict()))
