"""The league side of `formbook.forecast`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from formbook.api.fixtures import adjusting
from formbook.api.fixtures.matchday import Desk
from formbook.api.opening import Opened
from formbook.api.seasons import forecast as report
from formbook.api.seasons.forecast import SeasonForecast
from formbook.api.simulations import supposing
from formbook.api.simulations.runs import Run
from formbook.api.simulations.workings import Beliefs, Workings
from formbook.competitions.conditions import Condition, read_conditions
from formbook.competitions.leagues.chronological import Chronological
from formbook.competitions.leagues.scoring import Drawn, Scoring, place_conditions
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.simulation import SeasonSimulation, SeasonTally, fewest_points
from formbook.competitions.leagues.table import SeasonTable
from formbook.competitions.strengths import Strengths
from formbook.data import cache
from formbook.errors import FormbookError
from formbook.goals.model import Drifting, Forecaster
from formbook.goals.scores import ScoreDistribution
from formbook.pools import staleness
from formbook.pools.fitting import Fit, fit
from formbook.pools.history import History, Request
from formbook.pools.policies import Policies, choose
from formbook.pools.provenance import Provenance

SIMULATIONS = ("drift", "static", "chronological")


def forecast_season(
    opened: Opened,
    request: Request,
    run: Run,
    choices: adjusting.Choices = None,
    given: Sequence[str] = (),
    simulation: str | None = None,
) -> Workings[SeasonForecast, Season]:
    if simulation not in (None, *SIMULATIONS):
        raise FormbookError(f'--simulation "{simulation}": choose {" or ".join(SIMULATIONS)}.')
    if given and simulation == "chronological":
        raise FormbookError("--if cannot go with --simulation chronological. Use drift or static.")
    history, season, caveats = opened
    assert season
    if season.doubt:
        raise FormbookError(f"{season.title}: {season.doubt}")
    conditions = place_conditions(season, read_conditions(given, season.teams, history.pool))
    table = SeasonTable(season, run.seed)

    fitted = fit(history, run.model)
    supposing.require_one_model(given, fitted)
    drifting = all(isinstance(part.model, Drifting) for _, part in fitted.components)
    simulation = simulation or ("drift" if drifting else "static")
    implied = ["motivation"] if simulation == "chronological" else []
    listed = [*implied, *adjusting.listed(choices)]
    policies = choose(listed, history.pool, history.names, request.dates)

    desk = Desk(history, request, fitted, policies)
    outlook = _Outlook(season, table, policies, conditions, simulation, fitted, run)
    tally, fewest = run.tally(fitted, SeasonTally, outlook.simulator), fewest_points(season)

    _, stack, scores = outlook.beliefs(fitted)
    supposed = outlook.conditions()
    made = adjusting.recorded(Provenance.of(history, fitted, scores), policies)
    made = replace(made, format_hash=cache.digest(season.rules.model_dump()), seed=run.seed)
    certain = [row for row, k in enumerate(season.remaining) if season.is_certain(k)]
    forecast = SeasonForecast(
        season.title,
        report.teams(season, table, tally, fewest),
        report.zones(season, tally, fewest),
        fitted.mixed(outlook.matches),
        report.stakes(season, outlook.coming, tally),
        report.adjustments(season),
        season.rules.play_off.prize if season.rules.play_off else None,
        simulation,
        run.sims,
        season.played,
        season.total - season.played,
        [*_notes(history, season, fitted), *policies.idle()],
        caveats,
        supposing.recorded(made, supposed),
        stack.to_frame(certain) if policies.on else None,
        supposed,
    )
    forecast = desk.close(forecast, stack, certain)
    return Workings(forecast, season, history, fitted, run, outlook.beliefs, outlook.simulator)


class _Outlook:
    """What each model believes of a season's remaining matches, and the simulation of them."""

    def __init__(
        self,
        season: Season,
        table: SeasonTable,
        policies: Policies,
        conditions: Mapping[int, Condition],
        simulation: str,
        fitted: Fit,
        run: Run,
    ) -> None:
        self._season, self._table, self._policies = season, table, policies
        self._conditions, self._simulation = conditions, simulation
        self.coming = season.coming()
        self._unmotivated, self._beliefs = {}, {}
        for part in (fitted, *fitted.members):
            scores = run.scores(part.model)
            standing = adjusting.remaining(season, part.model, policies)
            stack = adjusting.motivated(standing, season, policies, scores)
            self._unmotivated[id(part)] = standing
            self._beliefs[id(part)] = Beliefs(part.model, stack, scores)
        self._supposed = self._drawn(fitted) if conditions else None

    def beliefs(self, part: Fit) -> Beliefs:
        return self._beliefs[id(part)]

    def simulator(self, part: Fit) -> tuple[SeasonSimulation, tuple[object, ...]]:
        season, table, scores = self._season, self._table, self.beliefs(part).scores
        scoring: Scoring
        if self._simulation == "chronological":
            rates = self._unmotivated[id(part)].rates
            scoring = Chronological(season, part.model, rates, scores, self._policies.motivation)
        else:
            scoring = self._supposed or self._drawn(part)
        strengths = final_strengths(season, part.model, scores)
        state = [season.rules, season.orders, season.adjustments, table.rows, season.later]
        inputs = (*scoring.inputs, season.sides, season.scores, strengths.log_rates, state)
        simulation = SeasonSimulation(season, table, scoring, strengths, self.coming)
        return simulation, (*inputs, self.coming)

    def matches(self, part: Fit) -> pl.DataFrame:
        _, stack, scores = self.beliefs(part)
        return report.matches(self._season, (self._supposed or stack).rates, scores)

    def conditions(self) -> pl.DataFrame | None:
        season, placed = self._season, self._conditions.items()
        dated = ((season.matches[season.remaining[row]].date, each) for row, each in placed)
        return supposing.listed(dated, self._supposed.chances if self._supposed else ())

    def _drawn(self, part: Fit) -> Drawn:
        (_, stack, scores), drift = self.beliefs(part), self._simulation == "drift"
        return Drawn(self._season, part.model, stack.rates, scores, drift, self._conditions)


def final_strengths(season: Season, model: Forecaster, scores: ScoreDistribution) -> Strengths:
    """The ratings on the last day, for the matches that only the table will decide on."""
    labels = {"tournament": season.division, "season": season.label}
    return Strengths.of(model, scores, season.teams, season.last_day, **labels)


def _notes(history: History, season: Season, fitted: Fit) -> list[str]:
    stale = staleness.behind(history, season)
    if not stale and not season.finished:
        stale = staleness.gaps(history, fitted)
    return [*stale, *history.notes, *season.notes, *fitted.notes, *staleness.thin(fitted, season)]
