"""Charts on result objects, which are those of a published site."""

from collections.abc import Iterable
from datetime import date
from types import ModuleType
from typing import TYPE_CHECKING

from formbook.api.plain import plain
from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.site.charts.svg import Chart

Drawn = Iterable["Chart | None"]


class Charted:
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
