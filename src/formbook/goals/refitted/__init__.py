"""Match models that are fitted afresh at a stated interval."""

from formbook.goals.refitted.schedule import Refitted
from formbook.goals.scores import Rates

__all__ = ["Rates", "Refitted"]
