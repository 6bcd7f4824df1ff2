"""Honest probabilities for matches and tournaments, from a file of results.

Names are imported on first use, so that `import formbook` and `formbook --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.api.backtest import backtest as backtest
    from formbook.api.backtest import tune as tune
    from formbook.api.canaries import canaries as canaries
    from formbook.api.evidence import audit as audit
    from formbook.api.evidence import record as record
    from formbook.api.evidence import scorecard as scorecard
    from formbook.api.experiment import experiment as experiment
    from formbook.api.forecasts import forecast as forecast
    from formbook.api.forecasts import movers as movers
    from formbook.api.forecasts import trend as trend
    from formbook.api.listing import list as list
    from formbook.api.match import match as match
    from formbook.api.models import check_model as check_model
    from formbook.api.models import priors as priors
    from formbook.api.new import new as new
    from formbook.api.prices import fit as fit
    from formbook.api.prices import from_rates as from_rates
    from formbook.api.prices import load_fit as load_fit
    from formbook.api.prices import price as price
    from formbook.api.races import lineup as lineup
    from formbook.api.races import race as race
    from formbook.api.ratings import ratings as ratings
    from formbook.api.site import publish as publish
    from formbook.api.snapshots import snapshot as snapshot
    from formbook.api.store import add as add
    from formbook.api.store import alias as alias
    from formbook.api.store import correct as correct
    from formbook.api.store import retract as retract
    from formbook.api.store import stored as stored
    from formbook.api.store import update as update
    from formbook.api.table import table as table

__version__ = "0.2.0"

_FUNCTIONS = {
    "backtest": ["backtest", "tune"],
    "canaries": ["canaries"],
    "evidence": ["audit", "record", "scorecard"],
    "experiment": ["experiment"],
    "forecasts": ["forecast", "movers", "trend"],
    "listing": ["list"],
    "match": ["match"],
    "models": ["check_model", "priors"],
    "new": ["new"],
    "prices": ["fit", "from_rates", "load_fit", "price"],
    "races": ["lineup", "race"],
    "ratings": ["ratings"],
    "site": ["publish"],
    "snapshots": ["snapshot"],
    "store": ["add", "alias", "correct", "retract", "stored", "update"],
    "table": ["table"],
}
_MODULES = {name: module for module, names in _FUNCTIONS.items() for name in names}

__all__ = ["FormbookError", *sorted(_MODULES)]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'formbook' has no attribute {name!r}")
    return getattr(import_module(f"formbook.api.{_MODULES[name]}"), name)


def __dir__() -> Any:
    return __all__
