"""The tournament side of `formbook.forecast`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np

from formbook.api import supposing
from formbook.api.meetings import forecast_meetings
from formbook.api.runs import Run
from formbook.api.tournament_forecast import TournamentForecast, report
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
from formbook.pools import staleness
from formbook.pools.fitting import Fit, fit
from formbook.pools.history import Request, load
from formbook.pools.provenance import Provenance


def forecast_tournament(
    cup: Tournament,
    request: Request,
    orders: Sequence[Sequence[str]],
    run: Run,
    given: Sequence[str] = (),
) -> TournamentForecast:
    history = load(cup.spec.pool, request, cup, orders)
    progress = history.progress[0]
    cup = progress.tournament
    if cup.groups and progress.facts.orders:
        Tables(progress, run.seed)  # refuses an order that the scores contradict
    scenario = Scenario(progress, read_conditions(given, cup.teams, history.pool))

    fitted = fit(history, run.model, cup.start)
    supposing.require_one_model(given, fitted)
    elo = fitted if fitted.model.name == "elo" else fit(history, "elo")
    scores = partial(run.scores, shootout_slope=cup.spec.shootout_slope)
    resumes = max(cup.start, (fitted.results_to or date.min) + timedelta(1))

    def beliefs(part: Fit) -> tuple[Strengths, Floats]:
        model = with_tiers(part.model, cup.spec.tiers, resumes)
        strengths = _strengths(cup, model, scores(part.model), resumes)
        groups = progress.meetings()[: len(cup.matches)]
        group_rates = np.nan_to_num(forecast_meetings(part, groups, cup.label, resumes, model).mean)
        return strengths, group_rates

    posterior = scenario.learn(*beliefs(fitted)) if given else None

    def simulate(part: Fit, run: Run) -> Tally:
        strengths, group_rates = beliefs(part)
        if posterior:
            strengths, group_rates = scenario.revised(strengths, group_rates, posterior)
        facts = scenario.progress.facts
        simulation = Simulation(cup, facts, strengths, group_rates, scenario.outcomes)
        known = _locked(scenario.progress), facts.winners, scenario.outcomes
        inputs = (cup.spec.model_dump(), known, strengths.scores, group_rates)
        return run.cached(Tally, simulation.run, *inputs, strengths.log_rates, strengths.errors)

    tally = run.shared(fitted, simulate)

    format_hash = cache.digest(cup.spec.model_dump(exclude={"played", "notes"}))
    made = Provenance.of(history, fitted, scores(fitted.model))
    made = replace(made, format_hash=format_hash, seed=run.seed)
    stale = [] if progress.finished else staleness.gaps(history, fitted)
    notes = [*staleness.overdue(history, progress), *stale, *history.notes, *fitted.notes]
    ratings = elo.model.ratings(resumes)
    return report(
        scenario, posterior, tally, fitted, scores, ratings, resumes, history.today, notes, made
    )


def _strengths(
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
