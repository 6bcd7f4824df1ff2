"""What the engine plays a competition with: each model's rates, their errors and its scores."""

import zlib
from base64 import b64encode
from dataclasses import asdict

import numpy as np

from formbook.arrays import Floats
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.prediction import Prediction
from formbook.goals.scores import ScoreDistribution
from formbook.goals.sport_scores import ON_THE_DAY, SportScores
from formbook.site.figures import Json

_STEPS = 2**15 - 1


def models_data(pipeline: Pipeline) -> list[Json]:
    """One for each member of an ensemble."""
    members = zip(pipeline.weights, pipeline.members, strict=True)
    return [{"weight": weight, **_model(member)} for weight, member in members]


def _model(member: Prediction) -> Json:
    competition, count = member.progress.competition, len(member.progress.table_matches)
    factor, periods = member.errors
    shifts = member.adjuster.knockouts(member.adjusted)
    return {
        "law": _law(member.scores),
        "rates": _packed(np.nan_to_num(member.adjusted.rates.mean[:count])),
        "periods": periods[:count].tolist(),
        "errors": _packed(factor),
        "pairings": _packed(member.strengths.log_rates),
        "shifts": [
            _packed(shift) if (shift := shifts.get(stage.key, np.zeros(0))).any() else None
            for stage in competition.stages
        ],
    }


def _law(scores: ScoreDistribution) -> Json:
    """Football is the sport in which nothing happens at the close, and a draw stands."""
    sport = scores if isinstance(scores, SportScores) else SportScores(**asdict(scores))
    return {
        "multipliers": np.column_stack(sport.multipliers).tolist(),
        "overdispersion": 1 / sport.dispersion if sport.dispersion else 0,
        "rho": sport.rho,
        "shootoutSlope": sport.shootout_slope,
        "spread": sport.spread or 0,
        "correlation": sport.correlation,
        "beforeClose": sport.before_close,
        "equalise": sport.equalise,
        "emptyNet": [sport.empty_net, sport.empty_net_at_two],
        "settled": sport.settled,
        "overtimeScore": round(sport.overtime_score),
        "overtimeMargin": round(sport.overtime_margin),
        "firstTo": round(sport.first_to or 0),
        "onTheDay": ON_THE_DAY,
    }


def _packed(values: Floats) -> Json:
    """As deflated 16-bit steps, since a large cup has half a million numbers."""
    step = float(np.abs(values).max(initial=0)) / _STEPS or 1.0
    steps = np.rint(values / step).astype("<i2")
    packed = b64encode(zlib.compress(steps.tobytes(), 1)).decode()
    return {"shape": values.shape, "step": step, "bytes": packed}
