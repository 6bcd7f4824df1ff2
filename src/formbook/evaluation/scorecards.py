"""Record a competition's forecasts, and score them afterwards."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.data import journal
from formbook.data.home import home
from formbook.data.readers.forecasts import CHANCES
from formbook.errors import FormbookError
from formbook.evaluation import conventions
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.breakdowns import breakdown, calibration
from formbook.evaluation.stages import STAGES, stage_of
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.spec import FILES, LEAGUE
from formbook.goals.scores import Rates
from formbook.goals.sports import FOOTBALL, match_sport
from formbook.methods.ensemble import Component, Ensemble, mixed_outcomes
from formbook.notes import RESULTS, Note, Remedy, command, for_python
from formbook.pools import staleness
from formbook.pools.fitting import Fit, fit
from formbook.pools.provenance import Provenance
from formbook.results import Charted, Drawn, Result, plain

OPTIONS = (*FILES, *LEAGUE, "pool", "model", "policies", "feeds")
"""Those of a forecast that `record` takes. `scorecard` also takes `as_of`."""

AT_THE_TIME, RECONSTRUCTED = "at the time", "reconstructed"

_FIXTURE = pl.Schema(
    {"fixture": pl.String(), "date": pl.Date(), "home_team": pl.String(), "away_team": pl.String()}
)
_PLAYED = pl.Schema({"row": pl.UInt32(), "position": pl.Int64(), "fixture": pl.String(), **STAGES})
_KEPT = {"recorded_at": pl.String} | dict.fromkeys(CHANCES, pl.Float64)


@dataclass(frozen=True)
class Recorded(Result):
    """The forecasts that `record` has kept.

    Attributes:
        model: The name of the model that made them.
        forecasts: One row for each coming match.

    Example:
        >>> fb.record("asian-cup-2027").model
        'dynamic'
    """

    title: str
    model: str
    forecasts: pl.DataFrame
    notes: list[str]

    def to_frame(self) -> pl.DataFrame:
        return self.forecasts


@dataclass(frozen=True, repr=False)
class Scorecard(Charted):
    """A competition's pre-match forecasts, scored by stage beside Elo's.

    Attributes:
        convention: How matches with extra time were scored, as for `--convention`.
        backtest: Each match's forecasts. Elo's come first, so that differences are from it.

    Example:
        >>> "rps" in fb.scorecard("world-cup-2026").stages
        True
    """

    title: str
    convention: str
    backtest: Backtest
    notes: list[str]
    provenance: Provenance

    def __repr__(self) -> str:
        return "\n".join([self.title, *for_python(self.notes), str(self.stages)])

    @property
    def stages(self) -> pl.DataFrame:
        """Each stage's scores, and then those of all the matches."""
        labels = (pl.col("stage"), pl.repeat("All", pl.len()).alias("stage"))
        return pl.concat((breakdown(self.backtest, by) for by in labels), how="vertical_relaxed")

    def _draw(self, subjects: ModuleType) -> Drawn:
        bins = calibration(self.backtest, pooled=True).filter(model=[*self.backtest.chances][-1])
        sport = match_sport(self.provenance.sport or FOOTBALL)
        return [subjects.calibration(bins.to_dicts(), self.backtest.matches.height, sport)]

    def to_frame(self) -> pl.DataFrame:
        """One row for each match: its forecast, when that was made, and its RPS beside Elo's."""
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


def record(pipeline: Pipeline) -> Recorded:
    """Keep the chances of the coming matches, with every adjustment and matchday layer."""
    title = pipeline.competition.spec.title
    matches = pipeline.progress.matches
    name = pipeline.fit.model.name
    if not (coming := [k for k, match in enumerate(matches) if match.open]):
        raise FormbookError(f"{title} has no match to come. `formbook scorecard` scores it.")
    chances = sum(
        weight * member.scores.outcomes(member.rates.take(coming))
        for weight, member in zip(pipeline.weights, pipeline.members, strict=True)
    )
    names = _fixture_names(pipeline.progress)
    fixtures = [(names[k], matches[k].day, matches[k].home, matches[k].away) for k in coming]
    forecasts = pl.DataFrame(fixtures, _FIXTURE, orient="row").hstack(
        pl.DataFrame(np.asarray(chances), list(CHANCES))
    )
    entry = {"competition": _key(pipeline), "model": name, "forecasts": forecasts}
    journal.append(_log(), plain(entry | {"provenance": pipeline.provenance}))
    history = pipeline.history
    return Recorded(
        title,
        name,
        forecasts,
        [*staleness.gaps(history, pipeline.fit), *history.notes, *pipeline.fit.notes],
    )


def scorecard(pipeline: Pipeline, convention: str = conventions.RECORDED) -> Scorecard:
    title, history, fitted = pipeline.competition.spec.title, pipeline.history, pipeline.fit
    if (played := played_rows(pipeline)).is_empty():
        raise FormbookError(
            f"{title} has no results yet. `formbook record` keeps its forecasts until then."
        )
    rows, elo = played["row"].to_numpy(), fit(history, "elo", played["date"][0])
    chances = {"elo": _mixed(elo, played, [elo.forecasts.take(rows)])}
    adjusted = [
        member.adjusted.rates.take(played["position"].to_numpy()) for member in pipeline.members
    ]
    rebuilt = _mixed(fitted, played, adjusted)
    turned = (
        played["home_team"]
        != pl.Series(m.home for m in pipeline.progress.matches).gather(played["position"])
    ).to_numpy()
    rebuilt[turned] = rebuilt[turned, ::-1]
    played = _kept_before(_key(pipeline), fitted.model.name, played.drop("position"))
    kept = played.select(CHANCES).to_numpy()
    chances[fitted.model.name] = np.where(np.isnan(kept), rebuilt, kept)
    made = pl.when(pl.col("recorded_at").is_null()).then(pl.lit(RECONSTRUCTED))
    played = played.drop(CHANCES).with_columns(made=made.otherwise(pl.lit(AT_THE_TIME)))

    known = ~np.isnan(np.hstack([*chances.values()]).sum(axis=1))
    mend = Remedy("Run {}, or pass the history with {}.", command("update", history.pool), RESULTS)
    if not known.any():
        raise FormbookError(f"The shipped ratings keep no forecasts of {title}. {mend}")
    tested = Backtest(played, chances, {}).take(known)
    if not known.all():
        tested = replace(tested, notes=[Note(f"{(~known).sum()} matches have no forecast.", mend)])
    tested = conventions.scored_by(convention, tested)
    stale = (
        staleness.gaps(history, fitted) if any(m.open for m in pipeline.progress.matches) else []
    )
    notes = [*stale, *tested.notes, *history.notes, *fitted.notes]
    provenance = pipeline.adjuster.recorded(Provenance.of(history, fitted, fitted.model.scores))
    return Scorecard(title, convention, tested, notes, provenance)


def played_rows(pipeline: Pipeline) -> pl.DataFrame:
    """The competition's results in the history, with `position`, `fixture` and the `STAGES`."""
    names = _fixture_names(pipeline.progress)
    played = [
        {
            "row": m.result["row"],
            "position": k,
            "fixture": names[k],
            **stage_of(m, pipeline.competition),
        }
        for k, m in enumerate(pipeline.progress.matches)
        if m.result and m.score and m.result["row"] is not None
    ]
    rows = pipeline.history.matches.drop("stage").with_row_index("row")
    return rows.join(pl.DataFrame(played, _PLAYED), "row").sort("date", "row")


def _key(pipeline: Pipeline) -> str:
    return f"{pipeline.history.pool or ''}/{pipeline.competition.spec.title}"


def _fixture_names(progress: Progress) -> dict[int, str]:
    """By position, what tells one meeting of two teams from another, whatever its date."""
    if not progress.competition.spec.stages:
        return {k: f"{match.number}.{match.leg}" for k, match in enumerate(progress.matches)}

    def turn(item: tuple[int, Match]) -> tuple[bool, date]:
        return not item[1].result, item[1].day or date.max

    visits, names = Counter[tuple[str, str]](), {}
    for k, match in sorted(((k, m) for k, m in enumerate(progress.matches) if m.certain), key=turn):
        visits[match.home, match.away] += 1
        names[k] = f"visit {visits[match.home, match.away]} to {match.home}"
    return names


def _mixed(fitted: Fit, played: pl.DataFrame, rates: list[Rates]) -> Floats:
    """The chances that the members' rates give together; NaN where a snapshot has kept none."""
    model = fitted.model
    weights = (
        model.weights_on(played["date"]).T
        if isinstance(model, Ensemble)
        else np.ones((1, played.height))
    )
    parts = [
        Component(weight, own, member.model.scores)
        for weight, own, (_, member) in zip(weights, rates, fitted.components, strict=True)
    ]
    known = ~np.isnan(np.sum([part.rates.mean[:, 0] for part in parts], axis=0))
    chances = np.full((played.height, 3), np.nan)
    chances[known] = mixed_outcomes([part.take(known) for part in parts])
    return chances


def _log() -> Path:
    """Each entry has its true time, and none is edited."""
    return home() / "forecasts.jsonl"


def _kept_before(competition: str, model: str, played: pl.DataFrame) -> pl.DataFrame:
    """The matches with the last forecast kept before each one's day began in UTC, or nulls."""
    try:
        kept = _by_fixture(competition, model)
        rows = [
            _latest(kept.get((fixture, *sorted((first, second))), []), day, first)
            for fixture, day, first, second in played.select(
                "fixture", "date", "home_team", "away_team"
            ).iter_rows()
        ]
    except (KeyError, TypeError, ValueError):
        raise FormbookError(f"{_log()}: a kept forecast is damaged. Restore the file.") from None
    return played.hstack(pl.DataFrame(rows, schema=_KEPT, orient="row"))


def _by_fixture(competition: str, model: str) -> dict[tuple[str, ...], list[dict[str, Any]]]:
    kept: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for entry in journal.entries(_log(), {"competition": str, "model": str, "forecasts": list}):
        if (entry["competition"], entry["model"]) == (competition, model):
            for row in entry["forecasts"]:
                key = (row["fixture"], *sorted((row["home_team"], row["away_team"])))
                kept.setdefault(key, []).append(row | {"at": entry["at"]})
    return kept


def _latest(forecasts: list[dict[str, Any]], day: date, first: str) -> tuple[Any, ...]:
    for row in reversed(forecasts):
        if date.fromisoformat(row["at"][:10]) < day:
            chances = [float(row[name]) for name in CHANCES]
            return row["at"], *(chances if row["home_team"] == first else chances[::-1])
    return (None,) * len(_KEPT)
