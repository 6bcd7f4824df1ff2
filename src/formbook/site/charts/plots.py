"""The kinds of plot. None of them knows what it is about."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from formbook.site.charts import svg
from formbook.site.charts.svg import INK, SOFT, Chart, box, dot, label, line, room, tag, text
from formbook.site.figures import MINUS, day, month, percent, share, signed

Wording = Callable[[float], str]
_ROW = 24
_AXIS = 22
_SAID = 8  # rows that a summary reads out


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


class Caption(NamedTuple):
    name: str
    title: str
    note: str


class Estimate(NamedTuple):
    label: str
    value: float
    shown: str
    low: float | None = None
    high: float | None = None


class Point(NamedTuple):
    day: date
    value: float
    margin: float = 0


def estimates(caption: Caption, rows: Sequence[Estimate], wording: Wording, *, bars: bool) -> Chart:
    """A row each: a bar from zero or a dot, with any interval."""
    ends = [v for row in rows for v in (row.value, row.low, row.high) if v is not None]
    x, bottom = Scale.over([*ends, *[0.0] * bars], 4), _ROW * len(rows)
    labels, marks = [row.label for row in rows], _uprights(x, bottom, wording)
    right = room([row.shown for row in rows]) + 4
    for k, row in enumerate(rows):
        y = _ROW * (k + 0.5)
        marks.append(label(row.label, 0, y, "end", dx=-8))
        marks.append(text(row.shown, 1, y, "end", dx=right, font_weight=600))
        if bars:
            marks.append(box(x(0), x(row.value), y - 7, 14, svg.HEAT))
        if row.low is not None and row.high is not None:
            low, high = x(row.low), x(row.high)
            marks.append(
                line(low, y, high, y, INK) if bars else box(low, high, y - 4, 8, svg.HEAT, rx=4)
            )
        if not bars:
            marks.append(dot(x(row.value), y, INK))
    summary = ", ".join(f"{row.label} {row.shown}" for row in rows[:_SAID])
    return Chart(*caption, summary, marks, bottom + _AXIS, room(labels), right)


def lines(
    caption: Caption,
    series: Mapping[str, Sequence[Point]],
    wording: Wording,
    *,
    floor: float | None = None,
) -> Chart:
    """Each series is named at its end. Margins are drawn as a band."""
    points = [point for each in series.values() for point in each]
    ends = [p.value + side * p.margin for p in points for side in (-1, 1)]
    scale, tall = Scale.over([*ends, *([] if floor is None else [floor])]), 230
    first, last = min(p.day for p in points), max(p.day for p in points)

    def x(day: date) -> float:
        return (day - first).days / max((last - first).days, 1)

    def y(value: float) -> float:
        return tall - (tall - 8) * scale(value)

    def outline(corners: Sequence[tuple[date, float]]) -> str:
        return " ".join(f"{1000 * x(day):.0f},{y(value):.1f}" for day, value in corners)

    marks, shapes = _levels(scale, y, wording), []
    marks += [
        text(name, x(day), tall + 14, "middle", SOFT) for day, name in date_ticks(first, last)
    ]
    labels = list(series)
    gap = 24 if room(labels) < svg.LETTER * max(map(svg.breadth, labels)) else 14  # for two lines
    heights = _apart([y(each[-1].value) for each in series.values()], tall, gap)
    for each, colour, name, height in zip(
        series.values(), svg.SERIES, labels, heights, strict=False
    ):
        if any(point.margin for point in each):
            edges = [[(p.day, p.value + side * p.margin) for p in each[::side]] for side in (1, -1)]
            shapes.append(
                tag("polygon", points=outline([*edges[0], *edges[1]]), fill=svg.HEAT, opacity=0.3)
            )
        stroke = {"stroke": colour, "stroke_width": 2, "vector_effect": "non-scaling-stroke"}
        course = outline([(p.day, p.value) for p in each])
        shapes.append(
            tag("polyline", points=course, fill="none", stroke_linejoin="round", **stroke)
        )
        marks.append(dot(x(each[-1].day), y(each[-1].value), colour))
        marks.append(label(name, 1, height, fill=colour, dx=8, font_weight=600))
    stretched = {
        "viewBox": f"0 0 1000 {tall}",
        "preserveAspectRatio": "none",
        "overflow": "visible",
    }
    marks.append(tag("svg", *shapes, width="100%", height=tall, **stretched))
    summary = f"{', '.join(series)}, from {first} to {last}"
    return Chart(*caption, summary, marks, tall + _AXIS, 40, max(room(labels), 30))


def _uprights(x: Scale, bottom: int, wording: Wording) -> list[Markup]:
    """A phone keeps the labels that fit the narrowest plot, zero among them."""
    widest = svg.LETTER * (max(len(wording(tick)) for tick in x.ticks) + 1)
    every = math.ceil(widest * (len(x.ticks) - 1) / svg.LEAST_PLOT)
    zero, marks = x.ticks.index(0) if 0 in x.ticks else 0, []
    for k, tick in enumerate(x.ticks):
        sparse = {"class": "minor" if (k - zero) % every else None}
        marks.append(line(x(tick), 0, x(tick), bottom))
        marks.append(text(wording(tick), x(tick), bottom + 12, "middle", SOFT, **sparse))
    return marks


def _levels(scale: Scale, y: Callable[[float], float], wording: Wording) -> list[Markup]:
    return [
        mark
        for tick in scale.ticks
        for mark in (
            line(0, y(tick), 1, y(tick)),
            text(wording(tick), 0, y(tick), "end", SOFT, dx=-6),
        )
    ]


def _apart(heights: Sequence[float], lowest: float, gap: float) -> list[float]:
    """The nearest heights at which labels do not overlap."""
    order, placed = sorted(range(len(heights)), key=heights.__getitem__), list(heights)
    for above, below in pairwise(order):
        placed[below] = max(placed[below], placed[above] + gap)
    for rank, k in enumerate(reversed(order)):
        placed[k] = min(placed[k], lowest - rank * gap)
    return placed


def heat_map(
    caption: Caption,
    rows: Mapping[str, Sequence[float]],
    columns: Sequence[str],
    axes: tuple[str, str],
    *,
    height: int = _ROW,
    ringed: tuple[int, int] | None = None,
) -> Chart:
    """Chances in a grid. Those under a half per cent are left blank. `axes` is (across, down)."""
    wide, top, labels = 1 / len(columns), 38, list(rows)
    cells = [(p, r, c) for r, row in enumerate(rows.values()) for c, p in enumerate(row)]
    most, at_row, at_column = max(cells)
    marks = [text(axes[0], 0.5, 6, "middle", SOFT)]
    marks += [text(name, wide * (c + 0.5), 26, "middle", SOFT) for c, name in enumerate(columns)]
    for r, name in enumerate(labels):
        marks.append(line(0, top + height * r, 1, top + height * r))
        marks.append(label(name, 0, top + height * (r + 0.5), "end", dx=-8))
    for p, r, c in cells:
        edges = wide * c, wide * (c + 1), top + height * r, height
        if p >= 0.005:
            marks.append(box(*edges, svg.HEAT, opacity=round((p / most) ** 0.8, 2)))
        if p >= 0.005 or (r, c) == ringed:
            marks.append(text(share(p), wide * (c + 0.5), edges[2] + height / 2, "middle"))
    if ringed:
        r, c = ringed
        marks.append(
            box(
                wide * c,
                wide * (c + 1),
                top + height * r,
                height,
                "none",
                stroke=INK,
                stroke_width=2,
            )
        )
    tall, left = top + height * len(rows), room(labels)
    if axes[1]:
        turn = f"translate({-left - 6} {(top + tall) / 2}) rotate(-90)"
        marks.append(tag("text", axes[1], transform=turn, text_anchor="middle", fill=SOFT))
        left += 20
    summary = f"Likeliest: {labels[at_row]} and {columns[at_column]}, {percent(most)}"
    return Chart(*caption, summary, marks, tall + 2, left, 1, left + 26 * len(columns))


def split_bar(caption: Caption, parts: Sequence[tuple[str, float]]) -> Chart:
    """Home, draw and away, as shares of one bar. A part with no label is left out."""
    marks, start = [], 0.0
    places = ((0, None), (0.5, "middle"), (1, "end"))
    for (name, p), colour, (x, anchor) in zip(
        parts, (svg.HOME, svg.DRAW, svg.AWAY), places, strict=True
    ):
        if not name:
            continue
        marks.append(box(start, start + p, 54, 18, colour, stroke=svg.PAPER, stroke_width=2))
        marks.append(label(name, x, 8, anchor, INK, font_weight=600))
        ink = SOFT if colour == svg.DRAW else colour
        marks.append(text(percent(p), x, 38, anchor, ink, font_size=28, font_weight=700))
        start += p
    summary = ", ".join(f"{name} {percent(p)}" for name, p in parts if name)
    return Chart(*caption, summary, marks, 74, narrowest=2 * room(name for name, _ in parts))


def waterfall(caption: Caption, steps: Sequence[tuple[str, float]]) -> Chart:
    """From a first chance, through the chance after each step, to the last of them."""
    rows = [(steps[0][0], 0.0, steps[0][1], svg.DRAW, percent(steps[0][1], 1))]
    for (_, before), (name, after) in pairwise(steps):
        colour = svg.HOME if after >= before else svg.AWAY
        rows.append((name, before, after, colour, signed(100 * (after - before), 1)))
    rows.append(("Forecast", 0.0, steps[-1][1], svg.HEAT, percent(steps[-1][1], 1)))
    x, step = Scale.over([0, *(p for _, p in steps)], 4), 30
    marks = _uprights(x, bottom := step * len(rows), per_cent)
    for k, (name, start, end, colour, shown) in enumerate(rows):
        y = step * (k + 0.5)
        marks.append(label(name, 0, y, "end", dx=-8))
        marks.append(box(x(start), x(end), y - 9, 18, colour))
        marks.append(text(shown, 1, y, "end", dx=52, font_weight=600))
        if k < len(rows) - 1:
            marks.append(line(x(end), y - 9, x(end), y + step + 9, SOFT))
    summary = ", ".join(f"{name} {shown}" for name, *_, shown in rows)
    return Chart(*caption, summary, marks, bottom + _AXIS, room([row[0] for row in rows]), 52)


def reliability(caption: Caption, bins: Sequence[tuple[float, float, float, float]]) -> Chart:
    """Points of (forecast, observed, low, high), beside the line on which the two agree."""
    scale, tall = Scale([0, 0.2, 0.4, 0.6, 0.8, 1]), 290

    def y(value: float) -> float:
        return tall - (tall - 8) * value

    marks = _levels(scale, y, per_cent)
    marks += [text(per_cent(tick), tick, tall + 14, "middle", SOFT) for tick in scale.ticks]
    marks.append(line(0, y(0), 1, y(1), SOFT, stroke_dasharray="4 4"))
    for forecast, observed, low, high in bins:
        marks.append(line(forecast, y(low), forecast, y(high), svg.HOME, stroke_width=1.5))
        marks.append(dot(forecast, y(observed), svg.HOME, 4))
    marks.append(text("The chance that we gave", 0.5, tall + 32, "middle", SOFT))
    summary = ", ".join(f"{percent(b[1])} happened at {percent(b[0])}" for b in bins)
    return Chart(*caption, summary, marks, tall + 40, 42, 18)
