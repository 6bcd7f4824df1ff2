"""The league side of `formbook.forecast` and `formbook.table`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.api import adjusting, supposing
from formbook.api import season_forecast as report
from formbook.api.arguments import several, within
from formbook.api.matchday import Desk
from formbook.api.runs import Run
from formbook.api.season_forecast import SeasonForecast
from formbook.api.workings import Beliefs, Workings
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.conditions import read_conditions
from formbook.competitions.leagues.chronological import Chronological
from formbook.competitions.leagues.scoring import Drawn, Scoring, place_conditions
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.simulation import SeasonSimulation, SeasonTally, fewest_points
from formbook.competitions.leagues.table import SeasonTable
from formbook.competitions.strengths import Strengths
from formbook.data import cache
from formbook.data.readers import Source
from formbook.data.readers.tables import season_label
from formbook.errors import FormbookError
from formbook.goals.model import Drifting, Model
from formbook.pools import staleness
from formbook.pools.fitting import Fit, fit
from formbook.pools.history import Request
from formbook.pools.policies import choose
from formbook.pools.provenance import Provenance
from formbook.pools.seasons import SeasonRequest, open_season

SIMULATIONS = ("drift", "static", "chronological")


def season_inputs(
    competition: Source,
    choice: LeagueChoice,
    request: Request,
    orders: Sequence[Sequence[str]],
    options: Mapping[str, Any],
) -> tuple[Request, SeasonRequest]:
    """Check the options, and put a league's own results file ahead of any others."""
    given = {name: value for name, value in options.items() if value is not None}
    if "season" in given:
        given["season"] = season_label(str(given["season"]))
        if choice.spec and not re.fullmatch(r"\d{4}(/\d\d)?", given["season"]):
            raise FormbookError(f'--season "{given["season"]}": write it as 2026/27, or as 2026.')
    if "meetings" in given:
        within(given["meetings"], 1, 4, "--meetings")
    if choice.spec is None:
        request = replace(request, results=[competition, *several(request.results)])
    return request, SeasonRequest(orders=orders, **given)


def only_for_leagues(options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if value is not None:
            raise FormbookError(f"--{name} is for leagues. A tournament's file says all of that.")


def forecast_season(
    choice: LeagueChoice,
    request: Request,
    asked: SeasonRequest,
    run: Run,
    simulation: str | None,
    choices: adjusting.Choices = None,
    given: Sequence[str] = (),
) -> Workings[SeasonForecast, Season]:
    if simulation not in (None, *SIMULATIONS):
        raise FormbookError(f'--simulation "{simulation}": choose {" or ".join(SIMULATIONS)}.')
    if given and simulation == "chronological":
        raise FormbookError("--if cannot go with --simulation chronological. Use drift or static.")
    history, season, caveats = open_season(choice, request, asked)
    conditions = place_conditions(season, read_conditions(given, season.teams, history.pool))
    table = SeasonTable(season, run.seed)
    fitted = fit(history, run.model)
    supposing.require_one_model(given, fitted)
    drifting = all(isinstance(part.model, Drifting) for _, part in fitted.components)
    simulation = simulation or ("drift" if drifting else "static")

    implied = ["motivation"] if simulation == "chronological" else []
    policies = choose(
        [*implied, *adjusting.listed(choices)], history.pool, history.names, request.dates
    )
    desk = Desk(history, request, fitted, policies)
    coming, labels = season.coming(), {"tournament": season.division, "season": season.label}

    def forecast_by(model: Model) -> tuple[Adjusted, Adjusted]:
        """The remaining matches, without motivation and with it."""
        standing = adjusting.remaining(season, model, policies)
        return standing, adjusting.motivated(standing, season, policies, run.scores(model))

    models = [part.model for part in (fitted, *fitted.members)]
    forecasts = {id(model): forecast_by(model) for model in models}

    def drawn(model: Model) -> Drawn:
        rates, drift = forecasts[id(model)][1].rates, simulation == "drift"
        return Drawn(season, model, rates, run.scores(model), drift, conditions)

    supposed = drawn(fitted.model) if conditions else None

    def simulator(part: Fit) -> tuple[SeasonSimulation, tuple[object, ...]]:
        """With all that its tally depends on."""
        model, scores = part.model, run.scores(part.model)
        standing, _ = forecasts[id(model)]
        scoring: Scoring
        if simulation == "chronological":
            scoring = Chronological(season, model, standing.rates, scores, policies.motivation)
        else:
            scoring = supposed or drawn(model)
        strengths = Strengths.of(model, scores, season.teams, season.last_day, **labels)
        state = [season.rules, season.orders, season.adjustments, table.rows, season.later, coming]
        inputs = (*scoring.inputs, season.sides, season.scores, strengths.log_rates, state)
        return SeasonSimulation(season, table, scoring, strengths, coming), inputs

    def simulate(part: Fit, run: Run) -> SeasonTally:
        player, inputs = simulator(part)
        return run.cached(SeasonTally, player.run, *inputs)

    def matches(part: Fit) -> pl.DataFrame:
        rates = (supposed or forecasts[id(part.model)][1]).rates
        return report.matches(season, rates, run.scores(part.model))

    tally, fewest = run.shared(fitted, simulate), fewest_points(season)

    stale = staleness.behind(history, season) or (
        [] if season.finished else staleness.gaps(history, fitted)
    )
    made = adjusting.recorded(Provenance.of(history, fitted, run.scores(fitted.model)), policies)
    dated = ((season.matches[season.remaining[row]].date, c) for row, c in conditions.items())
    listed = supposing.listed(dated, supposed.chances if supposed else ())
    made = supposing.recorded(made, listed)
    certain = [row for row, k in enumerate(season.remaining) if season.is_certain(k)]
    forecast = SeasonForecast(
        season.title,
        report.teams(season, table, tally, fewest),
        report.zones(season, tally, fewest),
        fitted.mixed(matches),
        report.stakes(season, coming, tally),
        adjustments(season),
        season.rules.play_off.prize if season.rules.play_off else None,
        simulation,
        run.sims,
        season.played,
        season.total - season.played,
        [
            *stale,
            *history.notes,
            *season.notes,
            *fitted.notes,
            *staleness.thin(fitted, season),
            *policies.idle(),
        ],
        caveats,
        replace(made, format_hash=cache.digest(season.rules.model_dump()), seed=run.seed),
        forecasts[id(fitted.model)][1].to_frame(certain) if policies.on else None,
        listed,
    )
    return Workings(
        desk.close(forecast, forecasts[id(fitted.model)][1], certain),
        season,
        history,
        fitted,
        run,
        lambda part: Beliefs(part.model, forecasts[id(part.model)][1], run.scores(part.model)),
        lambda part, run: simulator(part)[0].sample(run.sims, run.seed, run.threads or 1),
    )


def adjustments(season: Season) -> pl.DataFrame:
    schema = {"team": pl.String, "points": pl.Int64, "date": pl.Date, "note": pl.String}
    return pl.DataFrame([change.model_dump() for change in season.adjustments], schema=schema)
