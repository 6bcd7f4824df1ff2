"""Honest probabilities for matches and tournaments, from a file of results.

Names are imported on first use, so that `import formbook` and `formbook --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.api.auditing import audit
    from formbook.api.canaries import canaries
    from formbook.api.checking import check_model
    from formbook.api.evaluating import backtest, tune
    from formbook.api.experimenting import experiment
    from formbook.api.forecasting import forecast
    from formbook.api.lineups import lineup
    from formbook.api.listing import list
    from formbook.api.matching import match
    from formbook.api.priors import priors
    from formbook.api.publishing import publish
    from formbook.api.racing import race
    from formbook.api.rating import ratings
    from formbook.api.scorecards import record, scorecard
    from formbook.api.snapshots import snapshot
    from formbook.api.starting import new
    from formbook.api.storing import add, alias, correct, retract, stored, update
    from formbook.api.tabling import table
    from formbook.api.trends import movers, trend

__version__ = "0.1.0"

_MODULES = {
    "add": "storing",
    "alias": "storing",
    "audit": "auditing",
    "backtest": "evaluating",
    "check_model": "checking",
    "correct": "storing",
    "canaries": "canaries",
    "experiment": "experimenting",
    "forecast": "forecasting",
    "lineup": "lineups",
    "list": "listing",
    "match": "matching",
    "movers": "trends",
    "new": "starting",
    "priors": "priors",
    "publish": "publishing",
    "race": "racing",
    "ratings": "rating",
    "record": "scorecards",
    "retract": "storing",
    "scorecard": "scorecards",
    "snapshot": "snapshots",
    "stored": "storing",
    "table": "tabling",
    "trend": "trends",
    "tune": "evaluating",
    "update": "storing",
}

__all__ = [
    "FormbookError",
    "add",
    "alias",
    "audit",
    "backtest",
    "canaries",
    "check_model",
    "correct",
    "experiment",
    "forecast",
    "lineup",
    "list",
    "match",
    "movers",
    "new",
    "priors",
    "publish",
    "race",
    "ratings",
    "record",
    "retract",
    "scorecard",
    "snapshot",
    "stored",
    "table",
    "trend",
    "tune",
    "update",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'formbook' has no attribute {name!r}")
    return getattr(import_module(f"formbook.api.{_MODULES[name]}"), name)


def __dir__() -> Any:
    return __all__
