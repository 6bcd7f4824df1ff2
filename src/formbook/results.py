"""What every result can do: become JSON or a frame, show itself in a notebook, and draw charts."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, is_dataclass
from datetime import date
from html import escape
from types import ModuleType
from typing import TYPE_CHECKING, Any, overload

import polars as pl

from formbook.errors import FormbookError
from formbook.notes import Note, for_python

if TYPE_CHECKING:
    import pandas as pd

    from formbook.site.charts.svg import Chart

Drawn = Iterable["Chart | None"]

DIGITS = 9
"""Far past any meaning, yet short of the rounding that differs between routes to one fit."""


@overload
def plain(value: Mapping[str, Any]) -> dict[str, Any]: ...
@overload
def plain(value: object) -> Any: ...
def plain(value: object) -> Any:
    if isinstance(value, pl.DataFrame):
        return plain(value.to_dicts())
    if is_dataclass(value) and not isinstance(value, type):
        return plain(asdict(value))
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Note):
        return str(value)
    if isinstance(value, float):
        return None if value != value else round(float(value), DIGITS) + 0.0
    return value.isoformat() if isinstance(value, date) else value


class Result:
    """The answer to a command. In a notebook, it shows as its notes and its main table.

    Attributes, where they apply:
        title: What it is about.
        notes: What a reader must know of the data, with any staleness first. Each is a string. One
            that suggests a remedy also has its `text` and its `remedy` apart.
        caveats: The rules that were assumed or are unconfirmed.
        provenance: The data, model, seed and version behind it.
    """

    def __repr__(self) -> str:
        return "\n".join([*self._preface(), str(self.to_frame())])

    def to_frame(self) -> pl.DataFrame:
        """The main table, as `--out` writes it."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Everything, as `--json` prints it."""
        return plain(vars(self))

    def to_pandas(self) -> "pd.DataFrame":
        """The main table as a pandas frame."""
        return self.to_frame().to_pandas()

    def _repr_html_(self) -> str:
        with pl.Config(tbl_rows=64, float_precision=3, tbl_hide_column_data_types=True):
            table = self.to_frame()._repr_html_()
        return "".join(f"<p>{escape(line)}</p>" for line in self._preface()) + table

    def _preface(self) -> list[str]:
        return for_python(filter(None, [getattr(self, "title", ""), *getattr(self, "notes", ())]))


class Charted(Result):
    """A result with charts, which are those of a published site."""

    def _draw(self, subjects: ModuleType) -> Drawn:
        raise NotImplementedError

    def charts(self, credit: str = "Formbook") -> dict[str, "Chart"]:
        """Each chart by name. One shows in a notebook, and has `.svg()` and `.save(path)`."""
        from formbook.site.charts import subjects

        made = plain(self.provenance)  # type: ignore[attr-defined]
        latest = made[-1] if isinstance(made, list) else made
        return subjects.stamped(self._draw(subjects), latest, date.today(), credit)

    def chart(self, name: str | None = None, credit: str = "Formbook") -> "Chart":
        """The chart of that name, or the first."""
        charts = self.charts(credit)
        if chart := charts.get(name or next(iter(charts), "")):
            return chart
        choices = f"Choose from {', '.join(charts)}." if charts else "There is nothing to draw."
        raise FormbookError(f'This result has no chart "{name}". {choices}' if name else choices)
