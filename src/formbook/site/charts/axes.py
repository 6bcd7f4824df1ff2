"""Scales with round ticks."""

import math
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from formbook.site.figures import MINUS, day, month

Wording = Callable[[float], str]


class Scale(NamedTuple):
    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float], most: int = 5) -> "Scale":
        """At most about `most` round steps that cover the values."""
        low, high = min(values := list(values)), max(values)
        rough = ((high - low) or abs(high) or 1) / most
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * k for k in (1, 2, 5, 10) if unit * k >= rough * (1 - 1e-9))
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls([round(k * step, 12) for k in range(first, max(last, first + 1) + 1)])

    def __call__(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def per_cent(tick: float) -> str:
    return f"{100 * tick:g}%"


def number(tick: float) -> str:
    return f"{tick:g}".replace("-", MINUS)


def date_ticks(first: date, last: date) -> list[tuple[date, str]]:
    """New years over a long span, else a few evenly spaced days."""
    span = (last - first).days
    if span > 2 * 365:
        years = range(first.year + 1, last.year + 1, span // (5 * 365) + 1)
        return [(date(year, 1, 1), str(year)) for year in years]
    days = sorted({date.fromordinal(first.toordinal() + round(span * k / 2)) for k in range(3)})
    return [(d, month(d) if span > 330 else day(d.isoformat(), year=False)) for d in days]
