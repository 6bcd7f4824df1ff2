"""Checks on the arguments that several functions share."""

from dataclasses import replace
from datetime import date, datetime

from formbook.data.readers.dates import FIRST_YEAR, LAST_YEAR, OUT_OF_YEARS
from formbook.data.readers.sources import several as several
from formbook.errors import FormbookError
from formbook.goals.scores import ScoreDistribution

Day = date | str


def day(value: Day | None, option: str) -> date | None:
    if value is None:
        return None
    try:
        found = value if isinstance(value, date) else date.fromisoformat(value.strip())
    except ValueError:
        raise FormbookError(f'{option} "{value}" is not a date. Write it as 2027-01-07.') from None
    if not FIRST_YEAR <= found.year <= LAST_YEAR:
        raise FormbookError(f"{option} {value} {OUT_OF_YEARS}")
    return found.date() if isinstance(found, datetime) else found


def within(value: int, low: int, high: int, option: str) -> int:
    if not low <= value <= high or value != int(value):
        raise FormbookError(f"{option} is {value:,}; give a whole number from {low} to {high:,}.")
    return int(value)


def overridden(scores: ScoreDistribution, **settings: float | None) -> ScoreDistribution:
    """A model's score distribution with the user's settings. A shape of 0 switches one off."""
    given = {name: value for name, value in settings.items() if value is not None}
    off = {name: None for name in ("dispersion", "noise") if given.get(name) == 0}
    return replace(scores, **(given | off))  # type: ignore[arg-type]
