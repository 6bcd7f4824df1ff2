"""Team strengths that drift, tracked with their joint covariance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Floats
from formbook.errors import FormbookError
from formbook.goals import error_factors
from formbook.goals.dynamic import belief, effects, evidence, kalman, travel
from formbook.goals.dynamic.belief import StrengthState
from formbook.goals.dynamic.blocks import Blocks
from formbook.goals.dynamic.divisions import Divisions
from formbook.goals.dynamic.options import Options
from formbook.goals.dynamic.parameters import Parameters
from formbook.goals.dynamic.working_state import WorkingState
from formbook.goals.fixtures import (
    YEAR,
    NameIndex,
    appearances,
    canonical_order,
    day_number,
    encode,
    number,
    rating_table,
)
from formbook.goals.model import describe
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.work import progress

MAX_TEAMS = 4000
_CELLS_A_STINT = 30 * 10**9
_ROWS_AT_ONCE = 8192  # whose working arrays then stay in the cache
_ACTIVE_DAYS = 4 * YEAR


def _nobody() -> StrengthState:
    none, blocks = np.zeros(0), Blocks.of(np.zeros(0, np.int64))
    return StrengthState(
        none, blocks, none, none, none, np.zeros((0, 3, 4)), np.zeros(1), np.full(1, np.inf)
    )


@dataclass(frozen=True, eq=False)
class Dynamic:
    """A Bayesian filter over results, described in docs/methods.md. It implements `Model`."""

    name: ClassVar[str] = "dynamic"

    parameters: Parameters
    scores: ScoreDistribution
    options: Options = field(default_factory=Options)
    index: NameIndex = field(default_factory=NameIndex, repr=False)
    strengths: StrengthState = field(default_factory=_nobody, repr=False)
    learned: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    divisions: Divisions = field(default_factory=Divisions.empty, repr=False)
    circles: Floats = field(default_factory=lambda: np.zeros((0, 0)), repr=False)
    record: Floats = field(default_factory=lambda: np.zeros((0, 2)), repr=False)
    gauges: Floats = field(default_factory=lambda: np.zeros((0, 3)), repr=False)

    @property
    def configuration(self) -> dict[str, Any]:
        return describe(self.name, self.parameters, self.scores) | self.options.tables()

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        p, order = self.parameters, canonical_order(results)
        results = results[order]
        f, index = encode(results, self.index)
        view, circles = self._working(index), self._circles(index)
        journey = np.zeros(results.height)
        seen, index, gauges = evidence.read(
            p, self.options, self.scores, results, index, self.gauges
        )
        if p.travel:
            kalman.journeys(circles, f, journey)
        design, known = view.design(f, journey), len(self.index.teams)
        view.join(f.home[~design.abroad], f.away[~design.abroad])
        forecasts, widest = np.empty((results.height, 4)), view.pending.updates.shape[1]
        with progress.stage("Rating") as stage:
            for rows in _stints(f.day, view.spells(f), widest):
                stage.text = f"Rating: {rows[0]:,} of {results.height:,} matches"
                beliefs = view.s, view.e, view.pending
                known = kalman.run(p, f, seen, design, *beliefs, rows, known, forecasts)
        model = replace(
            self,
            index=index,
            strengths=view.s,
            learned=effects.pack(p, index, view.e),
            divisions=view.divisions,
            circles=circles,
            record=appearances(f, self.record, len(index.teams)),
            gauges=gauges,
        )
        return model, self._rates(*forecasts[np.argsort(order)].T)

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        order = np.arange(fixtures.height)
        if fixtures["date"].n_unique() > 1:  # a table of all pairings is long, and has one date
            fixtures = fixtures[order := canonical_order(fixtures)]
        f, index = encode(fixtures, self.index)
        view, forecasts = self._working(index), np.empty((fixtures.height, 4))
        journey = travel.journeys(self._circles(index), f) if view.p.travel else 0 * f.at_home
        design = view.design(f, journey)
        for start, stop in view.spells(f):
            for first in range(start, stop, _ROWS_AT_ONCE):
                rows = slice(first, min(first + _ROWS_AT_ONCE, stop))
                forecasts[order[rows]] = view.moments(f, design, rows)
        return self._rates(*forecasts.T)

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        shared, own, pace = self._covariances(teams, [on])
        strength = error_factors.cholesky(shared + np.diag(own.ravel()))
        pace = np.diag(np.sqrt(pace.ravel()))
        return np.block([[strength, pace], [strength, -pace]])

    def errors_over(self, teams: Sequence[str], days: Sequence[date]) -> Floats:
        return error_factors.factor(*self._covariances(teams, days))

    def ratings(self, on: date) -> pl.DataFrame:
        """Log-rate ratings, with 0 for the mean of the teams that have played lately."""
        view, everyone, day = self._working(self.index), np.arange(len(self.record)), day_number(on)
        view.reach(everyone, day, together=False)
        strength, pace = view.means(everyone, day)
        own = view.covariances(everyone, np.array([day]))[0].ravel()
        variance = view.s.covariance.between(everyone, everyone) + own
        last_played = self.record[:, 1]
        active = last_played >= last_played.max(initial=-np.inf) - _ACTIVE_DAYS
        weights = active / max(active.sum(), 1)
        scale = self.scores.link.scale
        strength, pace = scale * (strength - weights @ strength), scale * (pace - weights @ pace)
        shared = view.s.covariance.times(weights) + own * weights
        return rating_table(
            self.index.teams,
            self.record,
            rating=strength,
            attack=strength + pace,
            defence=strength - pace,
            sd=scale * np.sqrt(variance - 2 * shared + weights @ shared),
        )

    def state(self) -> dict[str, NDArray[Any]]:
        names = {key: np.array(value, str) for key, value in self.index._asdict().items()}
        blocks, lower = self.strengths.covariance, np.tri(len(self.circles), dtype=bool)
        arrays = self.strengths._asdict() | self.divisions._asdict()
        arrays |= {"covariance": blocks.packed(), "block": blocks.block}
        arrays |= {"circles": self.circles[lower], "record": self.record, "gauges": self.gauges}
        return {**names, **arrays, **self.learned}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        def read(key: str) -> Any:
            if key == "covariance":
                return Blocks.unpacked(state["block"], state[key])
            return state[key].astype(np.float64)

        index = NameIndex(*(tuple(state[key].tolist()) for key in NameIndex._fields))
        circled = len(index.teams) if self.parameters.travel else 0
        circles = Blocks.unpacked(np.zeros(circled, np.int64), state["circles"])
        return replace(
            self,
            index=index,
            strengths=StrengthState(*map(read, StrengthState._fields)),
            learned={key: read(key) for key in effects.laws(self.parameters) if key in state},
            divisions=Divisions(*map(read, Divisions._fields)),
            gauges=read("gauges"),
            circles=circles.cells.reshape(circled, circled),
            record=read("record"),
        )

    def _working(self, index: NameIndex) -> WorkingState:
        """A copy of the beliefs, with an empty place for each debutant of the index."""
        if len(index.teams) > MAX_TEAMS:
            raise FormbookError(
                f"These matches have {len(index.teams):,} teams, and the dynamic model rates at "
                f"most {MAX_TEAMS:,} together. Split them into pools, or use the model elo."
            )
        s, new = self.strengths, (0, len(index.teams) - len(self.index.teams))
        strengths = StrengthState(
            mean=np.pad(s.mean, new),
            covariance=s.covariance.widened(len(index.teams)),
            company=np.pad(s.company, new),
            clock=np.pad(s.clock, new, constant_values=np.inf),
            renewal=np.pad(s.renewal, new, constant_values=np.inf),
            response=np.pad(s.response, (new, (0, 0), (0, 0))),
            par=s.par.copy(),
            founded=s.founded.copy(),
        )
        p, divisions = self.parameters, self.divisions.widened(index)
        others = effects.unpack(p, index, self.learned, self.scores.link.scale)
        return WorkingState(p, self.options, index, divisions, strengths, others)

    def _circles(self, index: NameIndex) -> Floats:
        """They are kept only where travel counts."""
        new = len(index.teams) - len(self.index.teams)
        return np.pad(self.circles, (0, new)) if self.parameters.travel else self.circles

    def _covariances(
        self, teams: Sequence[str], days: Sequence[date]
    ) -> tuple[Floats, Floats, Floats]:
        chosen, names = number(pl.Series(teams, dtype=pl.String), self.index.teams)
        view = self._working(self.index._replace(teams=names))
        on = np.array([*map(day_number, days)])
        view.reach(chosen, on[0], together=True)
        shared, (own, pace) = (
            view.s.covariance.between(chosen[:, None], chosen),
            view.covariances(chosen, on),
        )
        square = self.scores.link.scale**2
        return square * shared, square * own, square * pace

    def _rates(self, gap: Floats, total: Floats, gap_var: Floats, total_var: Floats) -> Rates:
        home, away, _, _ = belief.log_rates(self.parameters, gap, total)
        base, scale, *_ = self.scores.link
        own, shared = total_var + gap_var, total_var - gap_var
        covariance = np.column_stack([own, shared, shared, own]).reshape(-1, 2, 2)
        return Rates(base + scale * np.column_stack([home, away]), scale**2 * covariance)


def _stints(
    days: Floats, spells: Iterator[tuple[int, int]], teams: int
) -> Iterator[tuple[int, int]]:
    """Spells cut into whole days that take about a second, since Ctrl-C cannot stop a kernel."""
    step = _CELLS_A_STINT // max(teams, 1) ** 2
    for start, stop in spells:
        cuts = np.searchsorted(days, days[start + step : stop : step]).tolist()
        yield from pairwise(sorted({start, *cuts, stop}))
