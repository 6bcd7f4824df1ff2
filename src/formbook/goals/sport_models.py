"""The dynamic model, or Elo, for a sport other than football."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from formbook.errors import FormbookError
from formbook.goals.dynamic import Dynamic
from formbook.goals.dynamic.parameters import Parameters
from formbook.goals.elo import Elo
from formbook.goals.kinds import first_to
from formbook.goals.model import Model
from formbook.goals.registry import create
from formbook.goals.sport_scores import SportScores
from formbook.goals.sports import MatchSport

FEWEST = 15  # results that a distribution can be fitted to
_LATEST, _PASSES = 3000, 3
_COUNTS_BELOW = 4  # a side's mean score
_NEVER = 1e-4  # the chance of no draw, at which all are taken to be played off
# By assumption, the share of sports in which so many level games stand as draws.
_STANDING = {0.0: 0.3, 0.1: 0.25, 0.4: 0.1, 1.0: 0.35}
_GAPS = (1 / 27, 1 / 9, 1 / 3, 1, 3)  # multiples of the usual variance between teams
_USUAL_LUCK, _GAP_DOUBT = 0.3, 1.2  # the link's scale at which 1 is expected; a deviation in logs
_BETWEEN_TEAMS = (
    *("founder_variance", "newcomer_variance", "summer_variance"),
    *("strength_drift", "form_variance"),
)
_OVERTIME_SHARE = 0.08
_USUAL_SETS = 3
_A_FEW = 3  # draws, beyond which their own count is trusted

# These bend football's scores, or rest on its shots and its map.
_PLAIN = dict.fromkeys(
    ("weak_drift", "mismatch", "saturation", "level_standing", "home_standing", "border_travel"),
    0.0,
) | {"founder_variance": 0.06, "newcomer_variance": 0.03}


def for_sport(model: Model, sport: MatchSport, played: pl.DataFrame) -> Model:
    """Football's blank model as a sport's. One that is already a sport's stays as it is."""
    if isinstance(model.scores, SportScores):
        return model
    if isinstance(model, Elo):
        return replace(
            model, scores=for_sport(create("dynamic", kind="clubs"), sport, played).scores
        )
    if not isinstance(model, Dynamic):
        sport.require_football(f"The model {model.name}")
        return model
    parameters: Parameters = model.parameters._replace(**_PLAIN | dict(sport.parameters))
    evidence = tuple(kind for kind in model.options.evidence if kind == "odds")
    model = replace(
        model,
        parameters=parameters,
        options=replace(model.options, evidence=evidence),
    )
    if sport.scores:
        return replace(model, scores=SportScores(**{k: float(x) for k, x in sport.scores.items()}))
    if sport.score == "sets":
        return replace(model, scores=_sets(played))
    played = played.drop_nulls("date").sort("date").tail(_LATEST)
    model = _with_gaps(replace(model, scores=_fitted(model, played)), played)
    return replace(model, scores=_fitted(model, played))


def _sets(played: pl.DataFrame) -> SportScores:
    sets = first_to(played, fewest=1) if played.height else _USUAL_SETS
    if not sets:
        raise FormbookError(
            f"{played['source'][-1]}: these are not scores in sets, where every winner has the "
            "same number, of 2 to 4. Give the sets won, or name another sport."
        )
    return SportScores(typical=round(0.65 * sets, 2), first_to=float(sets))


def _with_gaps(model: Dynamic, played: pl.DataFrame) -> Dynamic:
    """Teams differ far more in netball than in baseball, beside the luck of one game."""
    margins = (played["home_score"] - played["away_score"]).to_numpy()
    plain = replace(model, options=replace(model.options, evidence=()))

    def scaled(model: Dynamic, times: float) -> Dynamic:
        gaps = {name: times * getattr(model.parameters, name) for name in _BETWEEN_TEAMS}
        return replace(model, parameters=model.parameters._replace(**gaps))

    # The more of a score is luck, the less teams are expected to differ beside it.
    likely, fits = 1.5 * math.log(_USUAL_LUCK / model.scores.link.scale), []
    for times in _GAPS:
        prior = -(((math.log(times) - likely) / _GAP_DOUBT) ** 2) / 2
        errors = margins - scaled(plain, times).absorb(played)[1].expected_goals() @ [1, -1]
        fits.append(prior - len(errors) / 2 * math.log(np.mean(errors**2) + 0.1))
    return scaled(model, float(f"{math.exp(_mean(np.log(_GAPS), np.array(fits))):.2g}"))


def _mean(values: np.ndarray, log_weights: np.ndarray) -> float:
    return float(np.average(values, weights=np.exp(log_weights - log_weights.max())))


def _fitted(model: Dynamic, played: pl.DataFrame) -> SportScores:
    """Spread and correlation are those of the errors of forecasts, less the ratings' own doubt."""
    if played.height < FEWEST:
        raise FormbookError(
            f"The sport is not football, and it takes {FEWEST} earlier results to learn how its "
            f"scores vary, where there are {played.height}. Give more, or name it with --sport."
        )
    seen = played.select("home_score", "away_score").to_numpy().astype(np.float64)
    typical, roots = max(float(seen.mean()), 0.1), np.sqrt(seen + 0.25)
    errors, doubt = roots - roots.mean(axis=0), np.zeros((2, 2))
    plain = replace(model, options=replace(model.options, evidence=()))
    for _ in range(_PASSES):
        scores = SportScores(typical=typical)
        if typical >= _COUNTS_BELOW:
            scores = _with_spread(scores, 4 * errors.T @ errors / len(errors), doubt)
        rates = replace(plain, scores=scores).absorb(played)[1]
        expected = rates.expected_goals()
        errors = roots - np.sqrt(np.maximum(expected + 0.25 - (scores.spread or 1) / 4, 0))
        errors -= errors.mean()
        doubt = np.einsum("nij,ni,nj->ij", rates.covariance, *[np.sqrt(expected)] * 2) / len(errors)

    scores = _with_endings(scores, played, float(scores.outcomes(rates)[:, 1].sum()))
    rounded = {key: float(f"{x:.3g}") for key, x in vars(scores).items() if isinstance(x, float)}
    return replace(scores, **rounded | {"shootout_slope": round(0.5 / scores.link.scale, 2)})


def _with_endings(scores: SportScores, played: pl.DataFrame, due: float) -> SportScores:
    """Fewer draws than are `due` show overtime, and more show that sides play for one."""
    from scipy.special import xlogy

    is_level = played["home_score"] == played["away_score"]
    level, overtime = int(is_level.sum()), int((played["extra_time"] & ~is_level).sum())
    if level > due + math.sqrt(due):  # twice as many games as are due to be level are won by one
        return replace(scores, equalise=min((level - due) / (2 * due + 20), 0.5))
    shares = np.array([*_STANDING])
    standing = _mean(shares, np.log([*_STANDING.values()]) + xlogy(level, shares) - shares * due)
    if standing > 0.5 and (level or not overtime):
        return scores
    never = not level and (overtime or math.exp(-due) < _NEVER)
    margin = math.sqrt(2 * scores.typical / scores.link.precision)
    return replace(
        scores,
        settled=1.0 if never else 1 - ((level + 0.3) / (due + 0.3) if level > _A_FEW else standing),
        overtime_score=float(int(_OVERTIME_SHARE * scores.typical)),
        overtime_margin=float(max(int(margin / 2), 1)),
    )


def _with_spread(scores: SportScores, covariance: np.ndarray, doubt: np.ndarray) -> SportScores:
    """At least half of the errors are put down to luck, however little the ratings yet know."""
    total, margin = (
        max(w @ (covariance - doubt) @ w, w @ covariance @ w / 2, 0.1)
        for w in (np.array([1, 1]), np.array([1, -1]))
    )
    correlation = float(np.clip((total - margin) / (total + margin), -0.8, 0.8))
    return replace(scores, spread=min(float(total + margin) / 4, 50), correlation=correlation)
