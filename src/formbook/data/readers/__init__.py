"""Files, frames and typed scores, read into canonical tables."""

from formbook.data.readers.dates import DateOrder
from formbook.data.readers.matches.results import read_matches
from formbook.data.readers.matches.scores import read_scores
from formbook.data.readers.sheet import Header, Sheet
from formbook.data.readers.sources import Source, read_sheet

__all__ = ["DateOrder", "Header", "Sheet", "Source", "read_matches", "read_scores", "read_sheet"]
