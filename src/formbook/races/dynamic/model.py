"""The dynamic model: its state, and the passes that move it on."""

from collections.abc import Iterable
from datetime import date
from itertools import compress, pairwise
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from formbook.arrays import Floats, Integers
from formbook.data.cache import Arrays
from formbook.data.races import INDIVIDUAL, STARTED
from formbook.data.sports import Sport
from formbook.errors import FormbookError
from formbook.goals.settings import read_parameters
from formbook.races.dynamic import features
from formbook.races.dynamic.field import survival
from formbook.races.dynamic.parameters import Parameters
from formbook.races.dynamic.regression import Coefficients, Placing, finish_chance, learn_finishing
from formbook.races.dynamic.rows import Rows
from formbook.races.dynamic.skills import (
    LEVEL,
    RANKED,
    TRAITS,
    Estimates,
    Skills,
    Starts,
    estimate,
    filter_races,
)
from formbook.races.model import Outlook, Shape
from formbook.races.simulation import simulate
from formbook.streams import Stream
from formbook.work import progress

MAX_DISCIPLINES = 40
MAX_CELLS = 40_000_000  # of the athletes' covariances: 320 MB
_STINT = 100_000  # rows, in whole days, whose features are held at once
_LEAD = list(features.SHIFTS).index("head_start")
_LEAD_WORTH = 0.7  # as fitted in biathlon. Any sport starts from it, and learns from its own gaps


class Dynamic:
    name = "dynamic"

    def __init__(self, sport: Sport, parameters: Parameters | None = None) -> None:
        self.sport = sport
        settings = Parameters()._asdict() | {**sport.models.get(self.name, {})}
        self.parameters = p = parameters or read_parameters({"parameters": settings}, Parameters)
        self._shape = Shape(p.skew, p.tail)
        self._table = survival(self._shape)
        self._athletes: dict[str, int] = {}
        self._disciplines: dict[str, int] = {}
        self._traits: dict[str, int] = {}
        self._skills = _unseen(0, np.zeros(TRAITS))
        self._memories = features.memories()
        scale = np.array([*features.SHIFTS.values(), *features.STRETCHES.values()])
        self._placing = Coefficients.unlearned(p.effect_sd * scale, p.departure_sd * scale)
        self._placing.values[0, _LEAD] = _LEAD_WORTH
        scale = np.array(list(features.FINISHING.values()))
        self._finishing = Coefficients.unlearned(0.2 * scale, 0.3 * scale)

    @property
    def configuration(self) -> dict[str, Any]:
        return {"model": self.name, "sport": self.sport.name, **self.parameters._asdict()}

    def absorb(self, results: pl.DataFrame) -> None:
        size = pl.len().over("race_id", "team")
        whole = size == size.max().over("race_id")
        starters = results.filter(STARTED).filter(INDIVIDUAL | whole)
        cuts = starters["date"].search_sorted(starters["date"][::_STINT], side="left")
        with progress.stage("Rating") as stage:
            for first, end in pairwise([*cuts.unique().sort(), starters.height]):
                stage.text = f"Rating: {first:,} of {starters.height:,} results"
                self.learn(Rows(starters[first:end]))

    def learn(self, rows: Rows) -> Floats:
        """Absorb races. Returns each individual row's log loss, from before its own race."""
        alone = rows.frame["team"].is_null().to_numpy()
        before, surprise = self._filter(rows)
        if alone.all():
            return self._regress(rows, before, surprise)
        if not alone.any():
            return np.zeros(0)
        own = Estimates(*(values[alone] for values in before))
        return self._regress(Rows(rows.frame.filter(alone)), own, surprise[alone])

    def _filter(self, rows: Rows) -> tuple[Estimates, Floats]:
        """Move the skills on. A team's place is evidence of the mean of its members."""
        kinds = rows.frame.filter(INDIVIDUAL)["discipline"].unique(maintain_order=True)
        _enter(self._disciplines, kinds)
        if len(self._disciplines) > MAX_DISCIPLINES:
            raise FormbookError(
                f"These results have {len(self._disciplines)} disciplines, and the limit is "
                f"{MAX_DISCIPLINES}. Name the kind of race there, and each race under race."
            )
        athletes = _enter(self._athletes, rows.frame["athlete"])
        loading = self._loading(self._traits, rows)
        self._skills = self._widened(self._skills, len(self._athletes), self._traits)
        before = Estimates.empty(len(athletes))
        starts = _starts(rows, loading, athletes)
        surprise = filter_races(
            self._skills, starts, rows.finishes, self._table, self.parameters, before
        )
        return before, surprise

    def _regress(self, rows: Rows, before: Estimates, surprise: Floats) -> Floats:
        disciplines = _enter(self._disciplines, rows.disciplines)
        complete = 1 - rows.column("finishers_only")
        lessons = features.lessons(rows, before, surprise, complete)
        evidence, finishing = features.features(rows, before, self._memories, lessons)
        ranked, losses = rows.finishes.outcome == RANKED, np.zeros(len(surprise))
        placing = Placing(self._table)
        with threadpool_limits(1, "blas"):  # on matrices this small, threads only wait
            for discipline, (first, end) in zip(disciplines, pairwise(rows.bounds), strict=True):
                if complete[first]:
                    seen = finishing[first:end], ranked[first:end] * 1.0
                    losses[first:end] = learn_finishing(self._finishing, discipline, *seen)
                if len(placed := first + np.flatnonzero(ranked[first:end])) > 1:
                    race, ranks = evidence.take(placed), rows.finishes.rank[placed]
                    losses[placed] += placing.learn(self._placing, discipline, race, ranks)
        return losses

    def align(self, results: pl.DataFrame) -> None:
        """Put on one scale the `series` of these results, which have been absorbed."""
        from formbook.races.dynamic.alignment import shifts  # SciPy is slow to import

        mean, who = self._skills.mean, _enter(self._athletes, results["athlete"])
        trait = TRAITS + _enter(self._traits, results["discipline"])
        found = shifts(results.with_columns(skill=mean[who, LEVEL] + mean[who, trait]))
        mean[_enter(self._athletes, found["athlete"]), LEVEL] += found["shift"].to_numpy()

    def outlook(self, start_list: pl.DataFrame) -> Outlook:
        discipline = self._disciplines.get(start_list["discipline"][0], len(self._disciplines))
        # A few favourites are part of a usual field: no safer from falls, and none of them last.
        size = list(features.FINISHING).index("log_size")
        usual = self._finishing.usual(discipline, size)
        least, middling = features.FIELD * np.exp([usual[0], sum(usual) / 2])
        rows = Rows(start_list, middling if start_list.height < least else 0)
        before = self._estimates(rows)
        evidence, finishing = features.features(rows, before, self._memories)
        coefficients = self._placing.of(discipline)
        mean, spread = evidence.weighed(coefficients)
        finishing[:, size] = finishing[:, size].clip(*usual)
        finish = finish_chance(finishing, self._finishing.of(discipline))
        return Outlook(
            mean - np.average(mean, weights=rows.weight),
            spread,
            np.maximum(finish, rows.column("finishers_only")),
            np.clip(before.lasting / evidence.spread, 0, 1),
            self._shape,
            coefficients[_LEAD],
            self.sport.team_sd,
        )

    def chances(self, start_list: pl.DataFrame, stream: Stream, sims: int) -> Floats:
        return simulate(self.outlook(start_list), start_list["p_start"].to_numpy(), stream, sims)

    def ratings(self, start_list: pl.DataFrame) -> pl.DataFrame:
        """Skill over the list's mean, in units of one race's noise."""
        rows = Rows(start_list)
        before = self._estimates(rows)
        skill = rows.centred(before.parts.sum(axis=1))
        return pl.DataFrame({"rating": skill, "sd": np.sqrt(before.variance)})

    def forget(self, day: date) -> None:
        """Drop all that was last touched before a day."""
        since = (day - date(1970, 1, 1)).days
        kept = self._skills.days[:, 1] >= since
        self._athletes = {name: i for i, name in enumerate(compress(self._athletes, kept))}
        mean, covariance, days, trait_sd = self._skills
        self._skills = Skills(mean[kept], covariance[kept], days[kept], trait_sd)
        for memory in self._memories.values():
            memory.forget(since)

    def state(self) -> Arrays:
        state: Arrays = {name: np.array(list(index), str) for name, index in self._indexes()}
        state |= self._skills._asdict()
        for name, holder, fields in self._holders():
            state |= {f"{name}.{field}": getattr(holder, field) for field in fields}
        return state

    def resume(self, state: Arrays) -> None:
        for name, index in self._indexes():
            _enter(index, state[name].tolist())
        self._skills = Skills(*(state[name].copy() for name in Skills._fields))
        for name, holder, fields in self._holders():
            for field in fields:
                setattr(holder, field, state[f"{name}.{field}"].copy())

    def _indexes(self) -> list[tuple[str, dict[str, int]]]:
        return [
            ("athletes", self._athletes),
            ("kinds", self._disciplines),
            ("traits", self._traits),
        ]

    def _holders(self) -> list[tuple[str, object, tuple[str, ...]]]:
        return [
            ("placing", self._placing, ("values", "evidence")),
            ("ranking", self._finishing, ("values", "evidence")),
            *((name, memory, ("keys", "sums")) for name, memory in self._memories.items()),
        ]

    def _estimates(self, rows: Rows) -> Estimates:
        """The filter's view of a start list, worked out on a copy of its athletes' skills."""
        size, traits = rows.frame.height, dict(self._traits)
        slots = np.array([self._athletes.get(name, -1) for name in rows.frame["athlete"].to_list()])
        skills = _unseen(size, self._skills.trait_sd)
        for copy, original in zip(skills[:3], self._skills, strict=False):
            copy[slots >= 0] = original[slots[slots >= 0]]
        starts = _starts(rows, self._loading(traits, rows), np.arange(size))
        before = Estimates.empty(size)
        estimate(self._widened(skills, size, traits), starts, 0, self.parameters, before)
        return before

    def _loading(self, traits: dict[str, int], rows: Rows) -> Floats:
        """For each race, the components that count in it. New traits are entered."""
        names = np.array(rows.disciplines)
        legs = {name: self.sport.discipline(name).legs or (name,) for name in names.tolist()}
        counted = [
            (name, [leg, *(f"+{group}" for group in self.sport.discipline(leg).groups)])
            for name, own in legs.items()
            for leg in own
        ]
        columns = [(name, TRAITS + _enter(traits, own)) for name, own in counted]
        loading = np.zeros((len(names), TRAITS + len(traits)))
        loading[:, :TRAITS] = 1
        for name, own in columns:
            loading[np.ix_(names == name, own)] += 1 / len(legs[name])
        return loading

    def _widened(self, skills: Skills, athletes: int, traits: dict[str, int]) -> Skills:
        """Skills with room for new athletes and new traits."""
        size, width = skills.mean.shape
        if (size, width) == (athletes, TRAITS + len(traits)):
            return skills
        if athletes * (TRAITS + len(traits)) ** 2 > MAX_CELLS:
            raise FormbookError(
                f"{athletes:,} athletes in {len(self._disciplines)} disciplines are too many to "
                "rate together. Leave out early seasons, or split the disciplines into pools."
            )
        p = self.parameters
        trait_sd = [p.group_sd if trait[0] == "+" else p.discipline_sd for trait in traits]
        wide = _unseen(athletes, np.array([0.0] * TRAITS + trait_sd))
        wide.mean[:size, :width], wide.days[:size] = skills.mean, skills.days
        wide.covariance[:size] = np.diag(wide.trait_sd**2)
        wide.covariance[:size, :width, :width] = skills.covariance
        return wide


def _unseen(athletes: int, trait_sd: Floats) -> Skills:
    width = len(trait_sd)
    mean, covariance = np.zeros((athletes, width)), np.zeros((athletes, width, width))
    return Skills(mean, covariance, np.full((athletes, 2), np.nan), trait_sd)


def _starts(rows: Rows, loading: Floats, athletes: Integers) -> Starts:
    days = rows.day[rows.bounds[:-1]]
    return Starts(rows.bounds, days, loading, athletes, np.nan_to_num(rows.head_start), rows.team)


def _enter(index: dict[str, int], names: Iterable[str]) -> Integers:
    """Each name's number. New names take the next ones."""
    return np.array([index.setdefault(name, len(index)) for name in names], np.int64)
