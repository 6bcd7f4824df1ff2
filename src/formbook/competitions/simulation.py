"""Playing what is left of a competition many times."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import starmap

import numpy as np

from formbook.arrays import Counts, Floats, Indices, Shorts
from formbook.competitions.batches import SEEDS, Batch, Sample, run_batches
from formbook.competitions.counts import Outcome, Tallier, Tally
from formbook.competitions.paths import Paths
from formbook.competitions.placings import Placing, sifted
from formbook.competitions.progress import Progress
from formbook.competitions.scoring import Scoring
from formbook.competitions.stakes import outcomes_of, watched_matches
from formbook.competitions.strengths import Ratings, Strengths


class Simulation:
    """`scoring` plays the tables' matches, and `strengths` the knockouts.

    `shifts` has, for any round by its key, [leg, tie, side, team, 2]: what that team, drawn on
    that side, adds to its own log rate and to its opponent's. Only the paths on which the
    `placings` hold are counted. `watched` are the matches whose outcomes are kept.
    """

    def __init__(
        self,
        progress: Progress,
        scoring: Scoring,
        strengths: Strengths,
        shifts: Mapping[str, Floats] | None = None,
        placings: Sequence[Placing] = (),
        extra_time_share: float | None = None,
        watched: Sequence[int] | None = None,
    ) -> None:
        self.progress, self._scoring, self._strengths = progress, scoring, strengths
        felt = {key: shift for key, shift in (shifts or {}).items() if shift.any()}
        self._factors = {
            key: np.exp(each).astype(np.float32, order="C") for key, each in felt.items()
        }
        self._placings = placings
        self._share = extra_time_share or progress.competition.spec.extra_time_share
        self.watched = watched_matches(progress) if watched is None else list(watched)

    @cached_property
    def tallier(self) -> Tallier:
        return Tallier(self.progress, self.watched)

    @property
    def inputs(self) -> tuple[object, ...]:
        """All that the paths depend on, for the cache."""
        shifts = list(self._factors), *self._factors.values()
        ratings = self._strengths.log_rates, self._share, *shifts
        given = [match.given for match in self.progress.given]
        return *self._scoring.inputs, *ratings, given, self._placings, self.watched

    def run(self, sims: int, seed: int, threads: int, seeds: int = SEEDS) -> Tally:
        def tally(batch: Batch) -> Tally:
            counts = (self.tallier.tally(each, batch.run, seeds) for each in self.outcomes(batch))
            return reduce(Tally.add, counts)

        return run_batches(tally, sims, seed, threads, seeds, self._scoring.widest)

    def sample(self, sims: int, seed: int, threads: int, seeds: int = SEEDS) -> Sample:
        """Each path's slots, then the outcomes of the watched matches, then the teams' points."""

        def keep(batch: Batch) -> Sample:
            outcomes = self.outcomes(batch)
            return Sample(
                [np.vstack([o.slots, o.results, o.points])[:, : o.paths] for o in outcomes]
            )

        return run_batches(keep, sims, seed, threads, seeds, self._scoring.widest)

    def outcomes(self, batch: Batch) -> Iterator[Outcome]:
        return starmap(self._outcome, sifted(batch, self._placings, self.play))

    def play(self, batch: Batch) -> Paths:
        progress, (drawn, form) = self.progress, self._scoring.play(batch)
        goals: Shorts = drawn
        if len(drawn) < len(progress.scores):
            goals = np.empty((len(progress.scores), 2, batch.width), np.int16)
            goals[progress.locked] = progress.scores[progress.locked]
            goals[progress.unlocked] = drawn
        ratings = Ratings(self._strengths, form, self._factors, self._share)
        paths = Paths(progress, batch.stream, goals, ratings, batch.width)
        for stage in progress.competition.stages:
            paths.play(stage)
        return paths

    def _outcome(self, paths: Paths, kept: Indices, passed: Counts) -> Outcome:
        totals = [paths.standings[each.key].points for each in self.progress.competition.divisions]
        assert paths.ratings
        arrays = [
            paths.slots,
            outcomes_of(self.progress, self.watched, paths),
            reduce(np.add, totals) if totals else paths.slots[:0],
            (np.arange(paths.width) % paths.ratings.form.attack.shape[1]).astype(np.int16)[None],
        ]
        if len(kept) and kept[-1] >= len(kept):
            arrays = [array.take(kept, axis=1) for array in arrays]
        paths.release()
        slots, results, points, worlds = arrays
        return Outcome(slots, results, points, worlds, len(kept), paths.ratings.form, passed)
