"""Read any file or frame as a `Sheet` of text. `matches` and `races` turn sheets into tables."""

from formbook.data.readers.dates import DateOrder
from formbook.data.readers.sheet import Header, Sheet
from formbook.data.readers.sources import Source, read_sheet

__all__ = ["DateOrder", "Header", "Sheet", "Source", "read_sheet"]
