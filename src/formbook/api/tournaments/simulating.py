"""The tournament side of `formbook.forecast`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.api.fixtures import adjusting
from formbook.api.fixtures.matchday import Desk, open_ties
from formbook.api.fixtures.meetings import resumes
from formbook.api.simulations import supposing
from formbook.api.simulations.runs import Run
from formbook.api.simulations.workings import Beliefs, Workings
from formbook.api.tournaments.forecast import TournamentForecast, report
from formbook.arrays import Floats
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
from formbook.goals.scores import ScoreDistribution
from formbook.pools import staleness, surroundings
from formbook.pools.fitting import Fit, fit
from formbook.pools.history import History, Request
from formbook.pools.policies import FOR_TOURNAMENTS, choose
from formbook.pools.provenance import Provenance


def forecast_tournament(
    history: History,
    request: Request,
    run: Run,
    choices: adjusting.Choices = None,
    given: Sequence[str] = (),
) -> Workings[TournamentForecast, Progress]:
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
    on = resumes(cup, fitted)

    desk = Desk(history, request, fitted, policies, cup)
    adjuster = adjusting.Adjuster(history, policies, cup.label, on, cup, scenario.meetings)
    outlook = _Outlook(scenario, adjuster, fitted, run)
    tally = run.tally(fitted, Tally, outlook.simulator)

    _, stack, scores = outlook.beliefs(fitted)
    format_hash = cache.digest(cup.spec.model_dump(exclude={"played", "notes"}))
    made = adjuster.recorded(Provenance.of(history, fitted, scores))
    made = replace(made, format_hash=format_hash, seed=run.seed)
    stale = [] if progress.finished else staleness.gaps(history, fitted)
    notes = [*staleness.overdue(history, progress), *stale, *history.notes, *fitted.notes]
    notes += adjuster.notes(stack, knockouts=bool(cup.bracket.stages))
    posterior, ratings = outlook.posterior, elo.model.ratings(on)
    forecast = report(
        scenario, posterior, tally, fitted, outlook.beliefs, ratings, history.today, notes, made
    )

    coming = [row for row, meeting in enumerate(scenario.meetings) if not meeting.result]
    forecast = replace(
        forecast,
        teams=_with_yardsticks(forecast.teams, cup, adjuster),
        fixture_adjustments=stack.to_frame(coming) if adjuster.active else None,
    )
    possible = open_ties(cup, forecast.teams, scenario.meetings, on)
    forecast = desk.close(forecast, stack, coming, possible)
    return Workings(forecast, progress, history, fitted, run, outlook.beliefs, outlook.simulator)


class _Outlook:
    """What each model believes of a tournament, and the simulation that follows from it."""

    def __init__(
        self, scenario: Scenario, adjuster: adjusting.Adjuster, fitted: Fit, run: Run
    ) -> None:
        self._scenario, self._adjuster = scenario, adjuster
        self._cup = cup = scenario.progress.tournament
        self._beliefs = {}
        for part in (fitted, *fitted.members):
            model = with_tiers(part.model, cup.spec.tiers, adjuster.on)
            stack = adjuster.stack(part, scenario.meetings, model)
            scores = run.scores(part.model, shootout_slope=cup.spec.shootout_slope)
            self._beliefs[id(part)] = Beliefs(model, stack, scores)
        change = self.beliefs(fitted).adjusted.change
        self.posterior = scenario.learn(*self._prior(fitted), change) if scenario.given else None

    def beliefs(self, part: Fit) -> Beliefs:
        return self._beliefs[id(part)]

    def simulator(self, part: Fit) -> tuple[Simulation, tuple[object, ...]]:
        cup, scenario, facts = self._cup, self._scenario, self._scenario.progress.facts
        strengths, rates = self._prior(part)
        if self.posterior:
            strengths, rates = scenario.revised(strengths, rates, self.posterior)
        shifts = self._adjuster.knockouts(self.beliefs(part).adjusted)
        simulation = Simulation(cup, facts, strengths, rates, scenario.outcomes, shifts)
        known = _locked(scenario.progress), facts.winners, scenario.outcomes
        inputs = (cup.spec.model_dump(), known, strengths.scores, rates, *shifts.values())
        return simulation, (*inputs, strengths.log_rates, strengths.errors)

    def _prior(self, part: Fit) -> tuple[Strengths, Floats]:
        """Before any condition is learned from."""
        cup, (model, stack, scores) = self._cup, self.beliefs(part)
        return strengths_of(cup, model, scores, self._adjuster.on), group_rates(cup, stack)


def group_rates(cup: Tournament, stack: Adjusted) -> Floats:
    return np.nan_to_num(stack.rates.mean[: len(cup.matches)])


def strengths_of(
    cup: Tournament, model: Forecaster, scores: ScoreDistribution, on: date
) -> Strengths:
    """The ratings in the middle of what is left to play, in the country that stages the most."""
    knockouts = [leg for _, pairing in cup.bracket.pairings for leg in pairing.legs]
    settings = [*(match.setting for match in cup.matches), *knockouts]
    days = sorted(setting.date for setting in settings if setting.date and setting.date >= on)
    middle = days[len(days) // 2] if days else on
    ((country, _),) = Counter(setting.land for setting in knockouts or settings).most_common(1)
    return Strengths.of(model, scores, cup.teams, middle, tournament=cup.label, country=country)


def _with_yardsticks(
    teams: pl.DataFrame, cup: Tournament, adjuster: adjusting.Adjuster
) -> pl.DataFrame:
    """Squad values and FIFA points, to show beside the chances."""
    history, on = adjuster.history, adjuster.on
    if values := adjuster.squad_values or surroundings.squad_values(history, [], on):
        euros = pl.col("team").replace_strict(values, default=None, return_dtype=pl.Float64)
        teams = teams.with_columns(squad_value_eur_m=euros / 1e6)
    if cup.spec.fifa_points:
        return teams
    return teams.with_columns(fifa_pts=surroundings.fifa_points(history, teams["team"], on))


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
