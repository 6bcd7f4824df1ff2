"""The tournament side of `formbook.forecast`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.api import adjusting, supposing
from formbook.api.matchday import Desk, open_ties
from formbook.api.runs import Run
from formbook.api.tournament_forecast import TournamentForecast, report
from formbook.api.workings import Beliefs, Workings
from formbook.competitions.conditions import read_conditions
from formbook.competitions.facts import of
from formbook.competitions.progress import Progress
from formbook.competitions.scenario import Scenario
from formbook.competitions.simulation import Simulation
from formbook.competitions.strengths import Strengths
from formbook.competitions.table import Tables
from formbook.competitions.tally import Tally
from formbook.competitions.tiers import with_tiers
from formbook.competitions.tournament import Tournament
from formbook.data import cache
from formbook.goals.model import Forecaster
from formbook.goals.scores import Floats, ScoreDistribution
from formbook.pools import staleness, surroundings
from formbook.pools.fitting import Fit, fit
from formbook.pools.history import Request, load
from formbook.pools.policies import FOR_TOURNAMENTS, choose
from formbook.pools.provenance import Provenance


def forecast_tournament(
    cup: Tournament,
    request: Request,
    orders: Sequence[Sequence[str]],
    run: Run,
    given: Sequence[str] = (),
    choices: adjusting.Choices = None,
) -> Workings[TournamentForecast, Progress]:
    history = load(cup.spec.pool, request, cup, orders)
    progress = history.progress[0]
    cup = progress.tournament
    if cup.groups and progress.facts.orders:
        Tables(progress, run.seed)  # refuses an order that the scores contradict
    scenario = Scenario(progress, read_conditions(given, cup.teams, history.pool))
    listed = adjusting.listed(choices)
    policies = choose(listed, history.pool, history.names, request.dates, FOR_TOURNAMENTS)

    fitted = fit(history, run.model, cup.start)
    supposing.require_one_model(given, fitted)
    elo = fitted if fitted.model.name == "elo" else fit(history, "elo")
    scores = partial(run.scores, shootout_slope=cup.spec.shootout_slope)
    resumes = max(cup.start, (fitted.results_to or date.min) + timedelta(1))

    desk = Desk(history, request, fitted, policies, cup)
    adjuster = adjusting.Adjuster(history, policies, cup.label, resumes, cup, scenario.meetings)
    parts = (fitted, *fitted.members)
    models = {id(part): with_tiers(part.model, cup.spec.tiers, resumes) for part in parts}
    stacks = {id(p): adjuster.stack(p, scenario.meetings, models[id(p)]) for p in parts}

    def stack(part: Fit) -> Adjusted:
        return stacks[id(part)]

    def beliefs(part: Fit) -> tuple[Strengths, Floats]:
        strengths = strengths_of(cup, models[id(part)], scores(part.model), resumes)
        return strengths, np.nan_to_num(stack(part).rates.mean[: len(cup.matches)])

    posterior = scenario.learn(*beliefs(fitted), stack(fitted).change) if given else None

    def simulator(part: Fit) -> tuple[Simulation, tuple[object, ...]]:
        """With all that its tally depends on."""
        strengths, group_rates = beliefs(part)
        if posterior:
            strengths, group_rates = scenario.revised(strengths, group_rates, posterior)
        facts, shifts = scenario.progress.facts, adjuster.knockouts(stack(part))
        simulation = Simulation(cup, facts, strengths, group_rates, scenario.outcomes, shifts)
        known = _locked(scenario.progress), facts.winners, scenario.outcomes
        inputs = (cup.spec.model_dump(), known, strengths.scores, group_rates, *shifts.values())
        return simulation, (*inputs, strengths.log_rates, strengths.errors)

    def simulate(part: Fit, run: Run) -> Tally:
        simulation, inputs = simulator(part)
        return run.cached(Tally, simulation.run, *inputs)

    tally = run.shared(fitted, simulate)

    format_hash = cache.digest(cup.spec.model_dump(exclude={"played", "notes"}))
    made = adjuster.recorded(Provenance.of(history, fitted, scores(fitted.model)))
    made = replace(made, format_hash=format_hash, seed=run.seed)
    stale = [] if progress.finished else staleness.gaps(history, fitted)
    notes = [*staleness.overdue(history, progress), *stale, *history.notes, *fitted.notes]
    notes += adjuster.notes(stack(fitted), knockouts=bool(cup.bracket.stages))
    ratings = elo.model.ratings(resumes)
    forecast = report(
        scenario, posterior, tally, fitted, scores, ratings, stack, history.today, notes, made
    )
    coming = [row for row, meeting in enumerate(scenario.meetings) if not meeting.result]
    applied = stack(fitted).to_frame(coming) if adjuster.active else None
    if values := adjuster.squad_values or surroundings.squad_values(history, [], resumes):
        millions = (
            pl.col("team").replace_strict(values, default=None, return_dtype=pl.Float64) / 1e6
        )
        forecast = replace(forecast, teams=forecast.teams.with_columns(squad_value_eur_m=millions))
    if not cup.spec.fifa_points:
        points = surroundings.fifa_points(history, forecast.teams["team"], resumes)
        forecast = replace(forecast, teams=forecast.teams.with_columns(fifa_pts=points))
    possible = open_ties(cup, forecast.teams, scenario.meetings, resumes)
    return Workings(
        desk.close(replace(forecast, fixture_adjustments=applied), stack(fitted), coming, possible),
        progress,
        history,
        fitted,
        run,
        lambda part: Beliefs(models[id(part)], stack(part), scores(part.model)),
        lambda part, run: simulator(part)[0].sample(run.sims, run.seed, run.threads or 1),
    )


def strengths_of(
    cup: Tournament, model: Forecaster, scores: ScoreDistribution, resumes: date
) -> Strengths:
    """The ratings in the middle of what is left to play, in the country that stages the most."""
    knockouts = [leg for _, pairing in cup.bracket.pairings for leg in pairing.legs]
    settings = [*(match.setting for match in cup.matches), *knockouts]
    days = sorted(setting.date for setting in settings if setting.date and setting.date >= resumes)
    middle = days[len(days) // 2] if days else resumes
    ((country, _),) = Counter(setting.land for setting in knockouts or settings).most_common(1)
    return Strengths.of(model, scores, cup.teams, middle, tournament=cup.label, country=country)


def _locked(progress: Progress) -> list[object]:
    """All that a simulation takes from the results."""
    figures = ("score", "cards", "yellow", "red")
    rows = [
        (m.number, m.leg, m.result["shootout_winner"], [of(m.result, side, f) for f in figures])
        for m in progress.meetings()
        if m.result
        for side in (m.home, m.away)
    ]
    return [rows, progress.facts.pairings, progress.facts.orders]
