"""The steps of a forecast: load the competition, fit, adjust, simulate, and report."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from formbook.competitions.batches import PATHS, Sample
from formbook.competitions.competition import has_run_in
from formbook.competitions.conditions import read_conditions
from formbook.competitions.counts import Tallier, Tally
from formbook.competitions.endings import Endings
from formbook.competitions.placings import rarity
from formbook.competitions.real_tables import RealTables
from formbook.competitions.simulation import Simulation
from formbook.competitions.tiers import with_tiers
from formbook.competitions.what_if import suppose
from formbook.data import cache
from formbook.errors import FormbookError
from formbook.forecasts.adjuster import Adjuster, policies_for
from formbook.forecasts.loading import load_competition
from formbook.forecasts.matchday import MatchdayNews
from formbook.forecasts.prediction import Prediction
from formbook.forecasts.runs import Run
from formbook.forecasts.spec import ForecastSpec
from formbook.goals.model import Drifting
from formbook.pools import staleness
from formbook.pools.club_leagues import less_certain
from formbook.pools.fitting import Fit, fit
from formbook.pools.policies import listed
from formbook.pools.provenance import Provenance
from formbook.work.parallel import workers


class Pipeline:
    """Making one loads and fits. The simulation runs when `tally` or `sample` is first asked for.

    Pre-match forecasts are kept for a tournament's played matches, and on request for a league's.
    """

    rarity: list[str]  # once there is a tally, any note that it rests on fewer paths

    def __init__(self, spec: ForecastSpec, pre_match: bool = False) -> None:
        self.spec, self.run = spec, spec.run
        self.loaded = loaded = load_competition(spec)
        self.history, self.competition = history, competition = loaded.history, loaded.competition
        conditions, self.placings = read_conditions(spec.conditions, competition, history.pool)
        self.progress = suppose(loaded.progress, conditions, loaded.history.today)
        implied = ["motivation"] * (spec.simulation == "chronological")
        policies = policies_for(
            [*implied, *listed(spec.policies)], history, competition, spec.dates
        )

        kept_from = competition.start if pre_match or not competition.season else date.max
        self.fit = fit(history, spec.model, kept_from)
        self.kind = self._kind()
        self.news = MatchdayNews(history, spec.request, self.fit, policies, competition)
        on = max(loaded.progress.resumes, (self.fit.results_to or date.min) + timedelta(1))
        self._adjust(Adjuster(history, policies, on, self.progress))

    def varied(self, adjuster: Adjuster, run: Run, kind: str) -> "Pipeline":
        """The same competition and fit, adjusted and played another way."""
        other = copy(self)
        for name in ("simulations", "weights", "tally"):
            vars(other).pop(name, None)
        other.run, other.kind = run, kind
        other._adjust(adjuster)
        return other

    def _adjust(self, adjuster: Adjuster) -> None:
        self.adjuster = adjuster
        self.whole = self._prediction(self.fit)
        self.members = [self._prediction(member) for member in self.fit.members] or [self.whole]

    @cached_property
    def tables(self) -> RealTables:
        return RealTables(self.loaded.progress, self.run.seed)

    @cached_property
    def endings(self) -> Endings | None:
        return Endings.of(self.progress)

    @cached_property
    def simulations(self) -> list[Simulation]:
        if self.loaded.doubt:
            raise FormbookError(f"{self.competition.spec.title}: {self.loaded.doubt}")
        return [member.simulation() for member in self.members]

    @property
    def tallier(self) -> Tallier:
        return self.simulations[0].tallier

    @cached_property
    def weights(self) -> list[float]:
        """Of an ensemble's members. A what-if favours those that found it likelier."""
        weights = np.array([weight for weight, _ in self.fit.components])
        if self.fit.members and self.progress.given:
            weights *= [np.prod(member.posterior.chances) for member in self.members]
        if self.fit.members and self.placings:
            trials = (each.run(PATHS, self.run.seed - 1, 1, 1).passed for each in self.simulations)
            weights *= [(passed[-1] + 0.5) / passed[0] for passed in trials]
        return (weights / weights.sum()).tolist()

    @cached_property
    def tally(self) -> Tally:
        """Each member's share is played only if no tally is kept for its very inputs."""

        def play(member: int, run: Run) -> Tally:
            simulation = self.simulations[member]
            key = cache.key(run.sims, run.seed, run.seeds, self.progress.facts, *simulation.inputs)
            if kept := cache.load(f"simulation-{key}"):
                return Tally(**kept)
            tally = simulation.run(run.sims, run.seed, run.threads, run.seeds)
            cache.save(f"simulation-{key}", vars(tally))
            return tally

        with workers(self.spec.scheduler):
            tally = self.run.shared(self.weights, play)
        self.rarity = rarity(self.placings, tally.passed, int(tally.paths.sum()), self.run.sims)
        return tally

    def sample(self, most: int, watched: Sequence[int] | None = None) -> Sample:
        """The very paths that the forecast counts, or the first of them."""
        simulations = (
            self.simulations if watched is None else [m.simulation(watched) for m in self.members]
        )
        return replace(self.run, sims=min(self.run.sims, most)).shared(
            self.weights,
            lambda k, run: simulations[k].sample(run.sims, run.seed, run.threads, run.seeds),
        )

    @property
    def notes(self) -> list[str]:
        """Staleness comes first."""
        history, progress, competition = self.history, self.loaded.progress, self.competition
        late = staleness.overdue(history, progress)
        current = progress.finished or (competition.is_long and (late or progress.tables_finished))
        return [
            *late,
            *([] if current else staleness.gaps(history, self.fit)),
            *history.notes,
            *(self.tables.notes if competition.season else ()),
            *self.fit.notes,
            *([] if progress.finished else less_certain(history, self.fit, competition.teams)),
            *staleness.thin(self.fit, progress),
            *self.adjuster.notes(self.whole.adjusted, knockouts=bool(competition.knockouts)),
        ]

    @property
    def provenance(self) -> Provenance:
        made = self.adjuster.recorded(Provenance.of(self.history, self.fit, self.whole.scores))
        rules = self.competition.spec.model_dump(exclude={"played", "notes", "adjustments"})
        given = [*(str(match.given) for match in self.progress.given), *map(str, self.placings)]
        configuration = made.configuration | ({"given": given} if given else {})
        return replace(
            made, configuration=configuration, format_hash=cache.digest(rules), seed=self.run.seed
        )

    def _kind(self) -> str:
        asked = self.spec.simulation
        still = [p for _, p in self.fit.components if not isinstance(p.model, Drifting)]
        if asked == "chronological" and not has_run_in(self.competition):
            raise FormbookError(
                "--simulation chronological is for one table with zones, split or not."
            )
        if still and asked in ("drift", "chronological"):
            lack = "has no drift" if asked == "drift" else "cannot learn inside a path"
            raise FormbookError(f"The model {still[0].model.name} {lack}. Use --simulation static.")
        drifts = self.competition.is_long and not still and not self.competition.spec.tiers
        return asked or ("drift" if drifts else "static")

    def _prediction(self, part: Fit) -> Prediction:
        spec = self.competition.spec
        model = with_tiers(part.model, spec.tiers, self.adjuster.on)
        scores = self.run.scores(part.model, shootout_slope=spec.shootout_slope)
        return Prediction(self.adjuster, part, model, scores, self.kind, self.placings)
