"""The checks of `check-model`: one for each requirement of the `Model` protocol."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from os import PathLike
from traceback import extract_tb
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.data.matches import PLAYED, as_fixtures, teams_of
from formbook.errors import FormbookError
from formbook.evaluation.canaries import walk_forward_canary
from formbook.goals.model import Model
from formbook.goals.own import lacking, malformed
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.goals.walk import walk
from formbook.pools.fitting import ModelChoice, blank
from formbook.registry import is_reference, load
from formbook.results import Result

_MATCHES, _DAYS_ASKED = 2000, 5
_STRANGER = "A team never seen"
_RATING_COLUMNS = ("team", "rating", "matches", "last_played")
_PLAUSIBLE = 1.75  # the factor by which mean goals may be out


class Finding(NamedTuple):
    check: str
    fault: str | None


@dataclass(frozen=True, repr=False)
class ModelCheck(Result):
    """What a model gets wrong.

    Attributes:
        findings: Each check's name, and the fault that it found or None.

    Example:
        >>> fb.check_model("elo", "E0.csv").faults
        {}
    """

    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def faults(self) -> dict[str, str]:
        return {check: fault for check, fault in self.findings if fault}

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.findings, dict.fromkeys(Finding._fields, pl.String), orient="row")

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "findings": self.to_frame().to_dicts()}


@dataclass(frozen=True)
class _Examined:
    """A blank model, some played matches, and the later ones that it is asked about."""

    blank: Model
    earlier: pl.DataFrame
    later: pl.DataFrame

    @cached_property
    def model(self) -> Model:
        return walk(self.blank, self.earlier, date.max)[0]

    @property
    def day(self) -> date:
        return self.later["date"][0]

    @property
    def fixtures(self) -> pl.DataFrame:
        return as_fixtures(self.later)


def check_model(model: ModelChoice, matches: pl.DataFrame) -> ModelCheck:
    """Try a model on the latest of these matches."""
    matches = matches.filter(PLAYED).drop_nulls("date").sort("date").tail(_MATCHES)
    days = matches["date"].unique().sort()
    if len(days) < 2 * _DAYS_ASKED:
        raise FormbookError(f"The checks need results on {2 * _DAYS_ASKED} days or more.")
    if isinstance(model, str) and is_reference(model):
        model = load(model)
    elif isinstance(model, str | PathLike):
        model = blank(model, matches)
    asked = pl.col("date") >= days[-_DAYS_ASKED]
    return ModelCheck(examine(model, matches.filter(~asked), matches.filter(asked)))


def examine(candidate: Any, earlier: pl.DataFrame, later: pl.DataFrame) -> list[Finding]:
    """Every check, unless the model fails one that the rest rely on."""
    if missing := lacking(candidate):
        mend = "Add them, or subclass Refitted, which needs only fit and forecast."
        return [Finding("members", f"It lacks {', '.join(missing)}. {mend}")]
    findings = [Finding("members", None)]
    for name, check in _CHECKS.items():
        findings.append(Finding(name, _fault(check, _Examined(candidate, earlier, later))))
        if findings[-1].fault and name in ("settings", "unchanged", "forecasts"):
            break
    return findings


def _fault(check: Callable[[_Examined], str | None], trial: _Examined) -> str | None:
    try:
        return check(trial)
    except FormbookError as error:
        return str(error)
    except Exception as error:  # The user's code may raise anything.
        frames = extract_tb(error.__traceback__)
        own = [f for f in frames if "site-packages" not in f.filename] or frames
        return f"It raised {error!r} in {own[-1].name} ({own[-1].filename}, line {own[-1].lineno})."


def _settings(t: _Examined) -> str | None:
    if not isinstance(t.blank.name, str) or not isinstance(t.blank.scores, ScoreDistribution):
        return "name must be text, and scores a ScoreDistribution."
    try:
        json.dumps({**t.blank.configuration}, allow_nan=False)
    except (TypeError, ValueError) as error:
        return f"configuration must be a dict of plain JSON values ({error})."
    return None


def _forecasts(t: _Examined) -> str | None:
    return malformed(t.model.rates(t.fixtures), t.later.height, "rates") or malformed(
        t.model.absorb(t.later)[1], t.later.height, "absorb"
    )


def _unchanged(t: _Examined) -> str | None:
    before = t.model.rates(t.fixtures)
    t.model.absorb(t.later)
    if _same(before, t.model.rates(t.fixtures)):
        return None
    return "Its rates moved after absorb. Return a new model, and seed any random numbers."


def _scale(t: _Examined) -> str | None:
    expected = t.model.rates(t.fixtures).expected_goals().mean()
    scored = t.earlier.select("home_score", "away_score").to_numpy().mean()
    if 1 / _PLAUSIBLE < expected / scored < _PLAUSIBLE:
        return None
    return f"It expects {expected:.2f} goals a side, and {scored:.2f} are scored. Give log rates."


def _leakage(t: _Examined) -> str | None:
    canary = walk_forward_canary(t.blank, pl.concat([t.earlier, t.later]), t.day)
    if not canary.quiet:
        return f"Its forecasts for {t.day} feel that day's results or later ones. Forecast first."
    return None if canary.control_tripped else "Its rates ignore the latest results it absorbed."


def _pieces(t: _Examined) -> str | None:
    model, forecasts = t.model, []
    for day in t.later.partition_by("date"):
        model, rates = model.absorb(day)
        forecasts.append(rates.flat())
    if _same(Rates.from_flat(np.vstack(forecasts)), t.model.absorb(t.later)[1]):
        return None
    return "Absorbing day by day gives other forecasts than absorbing all at once."


def _debutants(t: _Examined) -> str | None:
    fixtures = t.fixtures.with_columns(home_team=pl.lit(_STRANGER))
    return malformed(t.model.rates(fixtures), fixtures.height, "For a new team, rates")


def _neutral_ground(t: _Examined) -> str | None:
    level = t.fixtures.with_columns(neutral=True)
    turned = t.model.rates(level.with_columns(home_team="away_team", away_team="home_team"))
    if np.allclose(t.model.rates(level).mean, turned.mean[:, ::-1], atol=1e-6):
        return None
    return "On neutral ground it matters which side is listed first. Read the column neutral."


def _errors(t: _Examined) -> str | None:
    teams = [*sorted(teams_of(t.later)), _STRANGER]
    factor = np.asarray(t.model.errors(teams, t.day))
    if factor.ndim == 2 and len(factor) == 2 * len(teams) and np.isfinite(factor).all():
        return None
    return f"errors gave the shape {factor.shape}. It needs {2 * len(teams)} finite rows, 2 a team."


def _ratings(t: _Examined) -> str | None:
    table = t.model.ratings(t.day)
    if not isinstance(table, pl.DataFrame) or not {*_RATING_COLUMNS} <= {*table.columns}:
        return f"ratings must give a Polars frame with {', '.join(_RATING_COLUMNS)}."
    return None if table["rating"].is_sorted(descending=True) else "ratings must be best first."


def _state(t: _Examined) -> str | None:
    state = t.model.state()
    if any(not isinstance(a, np.ndarray) or a.dtype == object for a in state.values()):
        return "state must hold plain NumPy arrays, with no Python objects."
    if _same(t.blank.restore(state).rates(t.fixtures), t.model.rates(t.fixtures)):
        return None
    return "A restored state gives other rates than the model that saved it."


def _same(first: Any, second: Any) -> bool:
    pairs = zip(first, second, strict=True)
    return all(np.allclose(a, b, atol=1e-6, equal_nan=True) for a, b in pairs)


_CHECKS = {
    "settings": _settings,
    "forecasts": _forecasts,
    "unchanged": _unchanged,
    "scale": _scale,
    "leakage": _leakage,
    "pieces": _pieces,
    "debutants": _debutants,
    "neutral ground": _neutral_ground,
    "errors": _errors,
    "ratings": _ratings,
    "state": _state,
}
