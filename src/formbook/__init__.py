"""Honest probabilities for matches and tournaments, from a file of results.

Names are imported on first use, so that `import formbook` and `formbook --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.api.backtest import backtest, tune
    from formbook.api.canaries import canaries
    from formbook.api.evidence import audit, record, scorecard
    from formbook.api.experiment import experiment
    from formbook.api.forecasts import forecast, movers, trend
    from formbook.api.listing import list
    from formbook.api.match import match
    from formbook.api.models import check_model, priors
    from formbook.api.new import new
    from formbook.api.races import lineup, race
    from formbook.api.ratings import ratings
    from formbook.api.site import publish
    from formbook.api.snapshots import snapshot
    from formbook.api.store import add, alias, correct, retract, stored, update
    from formbook.api.table import table

__version__ = "0.1.0"

_MODULES = {
    "add": "store",
    "alias": "store",
    "audit": "evidence",
    "backtest": "backtest",
    "check_model": "models",
    "correct": "store",
    "canaries": "canaries",
    "experiment": "experiment",
    "forecast": "forecasts",
    "lineup": "races",
    "list": "listing",
    "match": "match",
    "movers": "forecasts",
    "new": "new",
    "priors": "models",
    "publish": "site",
    "race": "races",
    "ratings": "ratings",
    "record": "evidence",
    "retract": "store",
    "scorecard": "evidence",
    "snapshot": "snapshots",
    "stored": "store",
    "table": "table",
    "trend": "forecasts",
    "tune": "backtest",
    "update": "store",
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
