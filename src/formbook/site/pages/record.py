"""What the evidence page shows of a track record, whether of matches or of races."""

from collections.abc import Sequence
from typing import NamedTuple

from formbook.site.charts.svg import Chart
from formbook.site.pages.layout import Section
from formbook.site.verdicts import Favourites

REBUILT = "Forecasts rebuilt afterwards, from earlier results alone"


class Record(NamedTuple):
    favourites: Favourites | None
    verdict: Sequence[str]  # three sentences: favourites, Elo and bookmakers
    facts: Sequence[str]
    picture: Chart | None
    shown: Sequence[Section]
    folded: Sequence[Section]
