"""The chart of a match's chances minute by minute."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from markupsafe import Markup

from formbook.data.match_state import BREAKS
from formbook.site.charts import svg
from formbook.site.charts.plots import Caption
from formbook.site.charts.svg import SOFT, Chart, box, breadth, dot, line, tag, text
from formbook.site.figures import DASH, Json, percent

_TOP, _FOOT, _LANE = 88, 298, 15  # pixels; the key and the events lie above the plot
_LANES, _SHORT_NAME = 3, 15
_KEYS = ((0, 22, None), (0.5, 22, "middle"), (1, 22, "end"))
_TICKS = ("0", "15", "30", "HT", "60", "75", "FT", "ET HT", "AET")
_SCORES = ("home_score", "away_score")
_COLOURS = {"home": svg.HOME, "draw": SOFT, "away": svg.AWAY}


def by_minute(caption: Caption, match: Json) -> Chart:
    """A line for each result. The axis runs to the end, however little has been played."""
    rows = match["timeline"]
    minutes = [row["minute"] for row in rows]
    minutes += _to_come(minutes, 120 if "FT" in minutes[:-1] else 90)
    x = {minute: k / (len(minutes) - 1) for k, minute in enumerate(minutes)}

    marks = []
    for level in (0, 0.25, 0.5, 0.75, 1):
        marks.append(line(0, _y(level), 1, _y(level)))
        marks.append(text(f"{level:.0%}", 0, _y(level), "end", SOFT, dx=-6))
    for tick in filter(x.__contains__, _TICKS):
        marks.append(text(tick, x[tick], _FOOT + 14, "middle", SOFT))
    marks += _events(rows, x)
    names = {"home": match["home"], "draw": "Draw", "away": match["away"]}
    # Extra time starts afresh, so the lines break there. Long names take a row each.
    restart = minutes.index("FT") + 1
    long = max(map(breadth, names.values())) > _SHORT_NAME
    keys = ((0, 6, None), (1, 6, "end"), (0, 22, None)) if long else _KEYS
    courses = []
    for (side, colour), (place, row_y, anchor) in zip(_COLOURS.items(), keys, strict=True):
        points = [(x[row["minute"]], _y(row[f"p_{side}"])) for row in rows]
        stroke = {"stroke": colour, "stroke_width": 2, "vector_effect": "non-scaling-stroke"}
        for period in filter(None, (points[:restart], points[restart:])):
            course = " ".join(f"{1000 * across:.0f},{height:.1f}" for across, height in period)
            courses.append(tag("polyline", points=course, fill="none", **stroke))
        chance = rows[-1][f"p_{side}"]
        key = names[side] + (f" {percent(chance)}" if 0 < chance < 1 else "")
        marks.append(text(key, place, row_y, anchor, colour, font_size=13, font_weight=700))
        marks.append(dot(*points[-1], colour))
    frame = {"viewBox": f"0 0 1000 {_FOOT}", "preserveAspectRatio": "none", "overflow": "visible"}
    marks.append(tag("svg", *courses, width="100%", height=_FOOT, **frame))

    told = "; ".join(f"{row['minute']} {row['event']}" for row in rows if row["event"])
    return Chart(*caption, told or "No goals", marks, _FOOT + 22, 40, 14)


def _y(chance: float) -> float:
    return _FOOT - (_FOOT - _TOP) * chance


def _to_come(played: Sequence[str], end: int) -> list[str]:
    whole = (name for m in range(end + 1) for name in (str(m), BREAKS.get(m)) if name)
    return [minute for minute in whole if minute not in played]


def _events(rows: Sequence[Json], x: dict[str, float]) -> Iterator[Markup]:
    """Each new score in its scorer's colour, and each red card. Neighbours take other lanes."""
    taken = [-1.0] * _LANES
    for before, row in pairwise(rows):
        for side in ("home", "away"):
            for figure in ("score", "red"):
                if row[f"{side}_{figure}"] == before[f"{side}_{figure}"]:
                    continue
                at, colour = x[row["minute"]], _COLOURS[side]
                if figure == "score" and all(row[k] > before[k] for k in _SCORES):
                    if side == "away":  # both scored in one minute, which has one label
                        continue
                    colour = SOFT
                free = (k for k, last in enumerate(taken) if at - last > 0.05)
                lane = next(free, taken.index(min(taken)))
                taken[lane], y = at, _TOP - 14 - _LANE * lane
                yield line(at, y + 8, at, _FOOT, colour, stroke_dasharray="2 3", opacity=0.6)
                if figure == "red":
                    yield box(at - 0.008, at + 0.008, y - 6, 12, svg.SERIES[-1], rx=1)
                else:
                    score = f"{row['home_score']}{DASH}{row['away_score']}"
                    yield text(score, at, y, "middle", colour, font_weight=600)
