"""The chart of how other forecasters did beside us."""

from collections.abc import Mapping

from formbook.site.charts import plots
from formbook.site.charts.plots import Caption, Estimate
from formbook.site.charts.svg import Chart
from formbook.site.figures import signed
from formbook.site.verdicts import Gap


def errors(gaps: Mapping[str, Gap], contests: str) -> Chart | None:
    """A row for each rival, by its label, and one for us at zero."""
    if not gaps:
        return None
    rows = [Estimate("Our forecasts", 0, "")]
    for label, gap in gaps.items():
        more = gap.theirs / gap.ours - 1
        low, high = (None if end is None else end / gap.ours for end in (gap.low, gap.high))
        rows.append(Estimate(label, more, f"{signed(100 * more, 1)}%", low, high))
    note = (
        f"How much larger each rival's errors were than ours, on the same {contests}. "
        "Further left is better. A bar that crosses zero is a gap that luck could explain."
    )
    return plots.estimates(
        Caption("rivals", "Who misses by least?", note),
        sorted(rows, key=lambda row: row.value),
        lambda tick: f"{plots.number(round(100 * tick, 6))}%",
        bars=False,
    )
