"""Run an audit's variations: the fits that they need, their simulations and their scores."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from formbook.data import cache
from formbook.data.matches import PLAYED
from formbook.errors import FormbookError
from formbook.evaluation.audits import counting, findings
from formbook.evaluation.audits.counting import Hits, Share
from formbook.evaluation.audits.findings import TrialResult
from formbook.evaluation.audits.subject import Scenario, Subject
from formbook.evaluation.audits.variations import Change, Variation
from formbook.evaluation.metrics import outcomes_of
from formbook.goals.registry import configure
from formbook.goals.scores import Rates
from formbook.methods.venues import pool_inputs
from formbook.pools.fitting import Fit, fit
from formbook.pools.history import History
from formbook.work import progress
from formbook.work.parallel import each, threaded

SCORED_DAYS = timedelta(1461)


class Trials:
    """Changes that make the same simulation are played once."""

    def __init__(self, subject: Subject, event: str) -> None:
        self._subject, self._event, self._history = subject, event, subject.pipeline.history
        self._fits: dict[str, Fit] = {}
        self._shares: dict[str, list[Share]] = {}
        self._prepared: dict[str, tuple[str, list[Scenario]]] = {}
        self.can_refit = pool_inputs.is_whole(self._history)

    def run(self, variations: Sequence[Variation]) -> tuple[Hits, list[TrialResult]]:
        """The forecast's own hits, and the outcome of each variation."""
        self._refit([change for v in variations for change in (v.change, v.control)])
        # Each refit rates every pairing anew. The first also makes what they all share.
        refits = [variation for variation in variations if variation.change.refit]
        for some in (refits[:1], refits[1:]):
            list(threaded(self._obstacle, some, self._subject.run.threads))
        with progress.stage("Preparing scenarios") as stage:
            reasons = list(stage.count(map(self._obstacle, variations), len(variations)))
        live = [v for v, reason in zip(variations, reasons, strict=True) if not reason]
        changes = [Change(), *(change for v in live for change in (v.change, _base(v)))]
        keys = list(dict.fromkeys(self._prepare(change)[0] for change in changes))
        shares, threads = [self._shares[k] for k in keys], self._subject.run.threads
        played = each(partial(counting.play, threads=1), shares, "Auditing", threads=threads)
        counted = dict(zip(keys, played, strict=True))

        def hits(change: Change) -> Hits:
            return counted[self._prepare(change)[0]]

        def outcome(variation: Variation, reason: str | None) -> TrialResult:
            if reason:
                return TrialResult(variation, hits(Change()), why_not=reason)
            base, varied = hits(_base(variation)), hits(variation.change)
            if np.array_equal(base.counts, varied.counts):
                return TrialResult(variation, base, why_not="No simulation came out differently.")
            return TrialResult(variation, base, varied)

        return hits(Change()), list(map(outcome, variations, reasons))

    def scores(self, variation: Variation) -> dict[str, Any]:
        """Of pre-match forecasts: a layer's in this competition, a feature's in the whole pool."""
        changes = variation.change, _base(variation)
        if self._subject.pipeline.fit.members or repr(changes[0]) not in self._prepared:
            return {}
        if variation.change.policies:
            played = self._subject.played()
            rates = [self._prepare(c)[1][0].stack.rates.take(list(played)) for c in changes]
            results = np.array(list(played.values()), np.intp)
        else:
            rates, results = self._recent(changes)
        known = np.flatnonzero(np.isfinite(rates[0].mean + rates[1].mean).all(axis=1))
        varied, usual = (
            self._subject.scores(self._fit(change), change).outcomes(one.take(known))
            for change, one in zip(changes, rates, strict=True)
        )
        return findings.scored(varied, usual, results[known])

    def _recent(self, changes: Sequence[Change]) -> tuple[list[Rates], Any]:
        since = max(self._subject.pipeline.fit.results_to or date.min, date(5, 1, 1)) - SCORED_DAYS
        recent = self._history.matches.with_row_index("row").filter(PLAYED, pl.col("date") > since)
        forecasts = (self._fit(c).forecasts.take(recent["row"].to_numpy()) for c in changes)
        rates = [
            Rates(mean, change.doubt**2 * covariance)
            for change, (mean, covariance) in zip(changes, forecasts, strict=True)
        ]
        return rates, outcomes_of(recent)

    def _obstacle(self, variation: Variation) -> str | None:
        """Why a variation cannot be tried, or could change nothing."""
        if variation.change.refit and not self.can_refit:
            return f"It needs a refit to all results: run `formbook update {self._history.pool}`."
        idle = f"It needs {variation.needs}." if variation.needs else None
        if variation.layer == "matchday" and not self._subject.policies(Change()).matchday:
            return idle
        try:
            changes = variation.change, variation.control, Change()
            varied, control, base = (self._prepare(change)[0] for change in changes)
        except FormbookError as error:
            return f"It cannot be tried. {error}"
        if varied not in (control, base):
            return None
        readies = (self._prepare(change)[1][0] for change in changes)
        fed = variation.layer == "matchday" or any(r.has_data_for(variation.layer) for r in readies)
        return idle if idle and not fed else "No coming match depends on it."

    def _prepare(self, change: Change) -> tuple[str, list[Scenario]]:
        if repr(change) not in self._prepared:
            weights, parts = zip(*self._fit(change).components, strict=True)
            runs = self._subject.run.shares(weights)
            readies = [self._subject.ready(parts[k], change, self._event) for k, _ in runs]
            key = cache.digest(*(figure for ready in readies for figure in ready.inputs))
            pairs = zip(readies, runs, strict=True)
            self._shares[key] = [
                Share(ready.tally, run.sims, run.seed) for ready, (_, run) in pairs
            ]
            self._prepared[repr(change)] = key, readies
        return self._prepared[repr(change)]

    def _fit(self, change: Change) -> Fit:
        if change.model and change.model not in self._fits:
            self._fits[change.model] = fit(self._history, change.model)
        if change.refit:
            return self._fits[_fit_key(change)]
        return self._fits[change.model] if change.model else self._subject.pipeline.fit

    def _refit(self, changes: Sequence[Change]) -> None:
        """Without the shipped ratings, so that a feature and its control see the same results."""
        wanted = {_fit_key(c): c for c in changes if c.refit and self.can_refit}
        if wanted:
            bare = replace(self._history, pool=None, progress=[])
            refit, threads = partial(_refitted, bare), self._subject.run.threads
            fits = each(refit, list(wanted.values()), "Refitting", threads=threads)
            self._fits |= zip(wanted, fits, strict=True)


def _base(variation: Variation) -> Change:
    """What a variation is measured from."""
    return variation.control if variation.control.refit else Change()


def _fit_key(change: Change) -> str:
    return cache.digest(change.refit, change.home == 0)


def _refitted(history: History, change: Change) -> Fit:
    if change.home == 0:
        history = replace(history, matches=history.matches.with_columns(neutral=True))
    fitted = fit(history, configure(change.refit or {}))
    return replace(fitted, learned=fitted.learned.clear())  # a copy of the history, for each refit
