"""The public functions that judge a competition's forecasts: audit, record and scorecard."""

from collections.abc import Sequence
from typing import Any

from formbook.data.readers import Source
from formbook.evaluation import conventions, scorecards
from formbook.evaluation.audits import audit as audits
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.spec import ForecastSpec


def audit(
    competition: Source,
    results: Source | Sequence[Source] = (),
    *,
    event: str | None = None,
    only: str | Sequence[str] = (),
    sims: int = 25_000,
    scheduler: str | None = None,
    **options: Any,
) -> audits.Audit:
    """Play a forecast again without each feature or layer, and with each constant moved.

    Args:
        competition, results: As for `forecast`.
        event: The chance to watch. By default, the title.
        only: Vary only the features, layers and settings so named.
        sims: How many times to play each scenario. All meet the same random numbers.
        scheduler: A Dask scheduler whose workers play the scenarios.
        options: Those of `table`, and `model`, `threads`, `dispersion`, `noise`, `rho`,
            `policies` and `feeds`, as for `forecast`.

    Returns:
        An `Audit`, with `ablation`, `travel`, `sensitivity` and `teams`.

    Example:
        >>> fb.audit("asian-cup-2027", only="rho", sims=1000).event
        'champion'
    """
    spec = ForecastSpec.of(competition, results, options | {"sims": sims}, audits.OPTIONS)
    return audits.audit(spec, event, [only] if isinstance(only, str) else only, scheduler)


def record(
    competition: Source, results: Source | Sequence[Source] = (), **options: Any
) -> scorecards.Recorded:
    """Keep today's forecasts of a competition's coming matches, for `scorecard` to judge.

    Args:
        competition, results: As for `forecast`.
        options: `model`, `policies`, `feeds`, `season`, `division`, `stage`, `pool`, `meetings`,
            `withdrawn`, `columns`, `dates`, `encoding` and `new_teams`, as for `forecast`.

    Returns:
        A `Recorded`. Its `forecasts` include the adjustments and any team news.

    Example:
        >>> fb.record("asian-cup-2027").forecasts.height
        36
    """
    return scorecards.record(
        Pipeline(ForecastSpec.of(competition, results, options, scorecards.OPTIONS))
    )


def scorecard(
    competition: Source,
    results: Source | Sequence[Source] = (),
    *,
    convention: str = conventions.RECORDED,
    **options: Any,
) -> scorecards.Scorecard:
    """Score a competition's played matches by stage, beside Elo.

    Each forecast is the last that `record` kept before the match's day. Failing that, it is
    reconstructed from the results and the news of earlier days.

    Args:
        competition, results: As for `forecast`.
        convention: Score knockouts as "recorded", at "90-minutes" or after "extra-time".
        options: Those of `record`, and `as_of`.

    Returns:
        A `Scorecard`, with its scores in `stages`.

    Example:
        >>> fb.scorecard("world-cup-2026").to_frame().height
        104
    """
    conventions.check(convention)
    spec = ForecastSpec.of(competition, results, options, (*scorecards.OPTIONS, "as_of"))
    return scorecards.scorecard(Pipeline(spec, pre_match=True), convention)
