"""The options that say how to read a user's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from formbook.data.readers import DateOrder, Source
from formbook.pools.history import Request, alone


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`formbook.forecast` describes them."""

    columns: Mapping[str, str] | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    new_teams: Sequence[str] = ()

    def request(self, results: Source | Sequence[Source], as_of: date | None = None) -> Request:
        return Request(results, as_of, self.columns, self.dates, self.new_teams, (), self.encoding)

    def matches(self, results: Source | Sequence[Source]) -> pl.DataFrame:
        """The matches of these files alone, as a model takes them."""
        return alone(self.request(results))
