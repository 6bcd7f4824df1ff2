"""What a user asks of one race, or of one team's line-up."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from formbook.data.readers import DateOrder, Source
from formbook.forecasts.arguments import Day, day, within
from formbook.pools.history import Request
from formbook.races.registry import ModelChoice

MAX_SIMS = 10_000_000


@dataclass(kw_only=True)
class EventSpec:
    """The options that `formbook.race` and `formbook.lineup` share."""

    pool: str | None = None
    date: Day | None = None
    as_of: Day | None = None
    model: ModelChoice = "dynamic"
    sims: int = 100_000
    seed: int = 0
    columns: Mapping[str, str] | None = None
    dates: DateOrder | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        self.sims = within(self.sims, 1, MAX_SIMS, "--sims")
        self.day = day(self.date, "--date")
        self.cutoff = day(self.as_of, "--as-of")

    def request_for(self, results: Source | Sequence[Source]) -> Request:
        return Request(results, self.cutoff, self.columns, self.dates, encoding=self.encoding)


@dataclass
class RaceSpec(EventSpec):
    start_list: Source | Sequence[str]
    results: Source | Sequence[Source] = ()
    _: KW_ONLY
    discipline: str | None = None
    venue: str | None = None
    versus: Sequence[Sequence[str]] = ()


@dataclass
class LineupSpec(EventSpec):
    nation: str
    event: str
    results: Source | Sequence[Source] = ()
    _: KW_ONLY
    sex: Literal["M", "W"] | None = None
    roster: Source | None = None
    squad: Source | None = None
    without: Sequence[str] = ()
