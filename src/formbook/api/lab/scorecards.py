"""`formbook.record` and `formbook.scorecard`: keeping forecasts, and scoring them afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from os import PathLike
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from formbook.api.arguments import Day, day
from formbook.api.charting import Charted, Drawn
from formbook.api.lab.fixture_lists import FixtureList, open_fixtures
from formbook.api.plain import plain
from formbook.arrays import Floats
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.forecasts import CHANCES
from formbook.errors import FormbookError
from formbook.evaluation import conventions, records
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.breakdowns import breakdown, calibration
from formbook.goals.ensemble import Component, Ensemble, mixed_outcomes
from formbook.pools import staleness
from formbook.pools.fitting import Fit, ModelChoice, fit
from formbook.pools.history import Request
from formbook.pools.provenance import Provenance

AT_THE_TIME, RECONSTRUCTED = "at the time", "reconstructed"


@dataclass(frozen=True)
class Recorded:
    title: str
    model: str
    forecasts: pl.DataFrame
    notes: list[str]

    def to_frame(self) -> pl.DataFrame:
        return self.forecasts

    def to_dict(self) -> dict[str, Any]:
        return plain(vars(self))


@dataclass(frozen=True, repr=False)
class Scorecard(Charted):
    title: str
    convention: str
    backtest: Backtest  # Elo comes first, so that differences are from it
    notes: list[str]
    provenance: Provenance

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.notes, str(self.stages)])

    @property
    def stages(self) -> pl.DataFrame:
        """Each stage's scores, and then those of all the matches."""
        labels = (pl.col("stage"), pl.repeat("All", pl.len()).alias("stage"))
        return pl.concat((breakdown(self.backtest, by) for by in labels), how="vertical_relaxed")

    def _draw(self, subjects: ModuleType) -> Drawn:
        bins = calibration(self.backtest, pooled=True).filter(model=[*self.backtest.chances][-1])
        return [subjects.calibration(bins.to_dicts(), self.backtest.matches.height)]

    def to_frame(self) -> pl.DataFrame:
        """One row a match: its forecast, when that was made, and its RPS beside Elo's."""
        tested, model = self.backtest, [*self.backtest.chances][-1]
        sides = ("home_team", "away_team", "home_score", "away_score")
        return tested.matches.select("date", "stage", *sides, "made", "recorded_at").with_columns(
            **dict(zip(CHANCES, tested.chances[model].T, strict=True)),
            rps=tested.scores(model),
            elo_rps=tested.scores("elo"),
        )

    def to_dict(self) -> dict[str, Any]:
        matches = self.backtest.matches
        report = {
            "title": self.title,
            "notes": self.notes,
            "convention": self.convention,
            "to": matches["date"][-1],
            "matches": matches.height,
            "at_the_time": matches.filter(made=AT_THE_TIME).height,
            "stages": self.stages,
            "origins": breakdown(self.backtest, pl.col("made")),
            "forecasts": self.to_frame(),
            "provenance": self.provenance,
        }
        return plain(report)


def record(
    competition: str | PathLike[str] | Source,
    results: Source | Sequence[Source] = (),
    *,
    model: ModelChoice = "dynamic",
    season: str | None = None,
    division: str | None = None,
    stage: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> Recorded:
    """Keep today's forecasts of a competition's coming matches, for `scorecard` to judge."""
    request = Request(results, None, columns, dates, new_teams)
    listed = open_fixtures(competition, request, season, division, stage)
    if listed.coming.is_empty():
        raise FormbookError(f"{listed.title} has no match to come. `formbook scorecard` scores it.")
    fitted = fit(listed.history, model)
    chances = sum(
        weight * member.model.scores.outcomes(listed.rates(member))
        for weight, member in fitted.components
    )
    forecasts = listed.coming.hstack(pl.DataFrame(np.asarray(chances), list(CHANCES)))
    made = plain(Provenance.of(listed.history, fitted, fitted.model.scores))
    records.keep(listed.key, fitted.model.name, plain(forecasts), made)
    notes = [*staleness.gaps(listed.history, fitted), *listed.history.notes, *fitted.notes]
    return Recorded(listed.title, fitted.model.name, forecasts, notes)


def scorecard(
    competition: str | PathLike[str] | Source,
    results: Source | Sequence[Source] = (),
    *,
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    convention: str = conventions.RECORDED,
    season: str | None = None,
    division: str | None = None,
    stage: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> Scorecard:
    """Score a competition's played matches by stage, beside Elo.

    Each forecast is the last that `record` kept before the match's day. Failing that, it is
    reconstructed from the results of earlier days.
    """
    conventions.check(convention)
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams)
    return judge(open_fixtures(competition, request, season, division, stage), model, convention)


def judge(
    listed: FixtureList, model: ModelChoice, convention: str = conventions.RECORDED
) -> Scorecard:
    if listed.played.is_empty():
        raise FormbookError(
            f"{listed.title} has no results yet. `formbook record` keeps its forecasts until then."
        )
    first: date = listed.played["date"][0]
    elo, fitted = (fit(listed.history, choice, first) for choice in ("elo", model))
    played = records.before_matches(listed.key, fitted.model.name, listed.played)
    kept = played.select(CHANCES).to_numpy()
    chances = {"elo": _reconstructed(listed, elo)}
    chances[fitted.model.name] = np.where(np.isnan(kept), _reconstructed(listed, fitted), kept)
    made = pl.when(pl.col("recorded_at").is_null()).then(pl.lit(RECONSTRUCTED))
    played = played.drop(CHANCES).with_columns(made=made.otherwise(pl.lit(AT_THE_TIME)))

    known = ~np.isnan(np.hstack([*chances.values()]).sum(axis=1))
    mend = f"Run `formbook update {listed.history.pool}`, or pass the history with --results."
    if not known.any():
        raise FormbookError(f"The shipped ratings keep no forecasts of {listed.title}. {mend}")
    tested = Backtest(played, chances, {}).take(known)
    if not known.all():
        tested = replace(tested, notes=[f"{(~known).sum()} matches have no forecast. {mend}"])
    tested = conventions.scored_by(convention, tested)
    stale = staleness.gaps(listed.history, fitted) if listed.coming.height else []
    notes = [*stale, *tested.notes, *listed.history.notes, *fitted.notes]
    provenance = Provenance.of(listed.history, fitted, fitted.model.scores)
    return Scorecard(listed.title, convention, tested, notes, provenance)


def _reconstructed(listed: FixtureList, fitted: Fit) -> Floats:
    """The pre-match chances of the played matches; NaN where a snapshot has kept none."""
    rows, days = listed.played["row"].to_numpy(), listed.played["date"]
    model = fitted.model
    weights = model.weights_on(days).T if isinstance(model, Ensemble) else np.ones((1, len(rows)))
    parts = [
        Component(weight, member.forecasts.take(rows), member.model.scores)
        for weight, (_, member) in zip(weights, fitted.components, strict=True)
    ]
    known = ~np.isnan(np.sum([part.rates.mean[:, 0] for part in parts], axis=0))
    chances = np.full((len(rows), 3), np.nan)
    chances[known] = mixed_outcomes([part.take(known) for part in parts])
    return chances
