"""A track record in a lay reader's sentences. They say as plainly when we are behind."""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from formbook.evaluation.breakdowns import Z
from formbook.site.charts.svg import Chart
from formbook.site.figures import Json, listed, percent
from formbook.site.pages.layout import Section

REBUILT = "Forecasts rebuilt afterwards, from earlier results alone"
NO_ODDS = (
    "We have no bookmakers' odds for these {}, so we cannot say how we compare with them; "
    "they are usually hard to beat."
)

_NEAR, _A_LITTLE = 0.02, 0.04  # gaps between what was said and what happened


class Favourites(NamedTuple):
    """How many there were, their mean chance, and the share of them that came true."""

    number: int
    said: float
    won: float

    @classmethod
    def of(cls, bands: Iterable[tuple[int, float, float]]) -> "Favourites | None":
        """From bands of (count, mean chance, share that happened), those better than even."""
        kept = [band for band in bands if band[1] > 0.5]
        if not (number := sum(count for count, _, _ in kept)):
            return None
        said = sum(count * chance for count, chance, _ in kept)
        won = sum(count * share for count, _, share in kept)
        return cls(number, said / number, won / number)

    @property
    def how_often(self) -> str:
        gap = self.won - self.said
        if abs(gap) <= max(Z * sqrt(self.said * (1 - self.said) / self.number), _NEAR):
            return "about as often as"
        return f"{'a little ' * (abs(gap) < _A_LITTLE)}{'more' if gap > 0 else 'less'} often than"

    @property
    def sentence(self) -> str:
        return (
            f"When we made a side more likely than not to win, we gave it {percent(self.said)} on "
            f"average, and it won {round(self.won * self.number):,} times in {self.number:,}, "
            f"or {self.won:.0%}."
        )


class Gap(NamedTuple):
    """Our mean error and a rival's on one sample, and the interval of theirs less ours."""

    sample: str
    ours: float
    theirs: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, rows: Sequence[Json], rival: str) -> "Gap | None":
        """From the first sample of a breakdown that has the rival. Its first row is ours."""
        for row in rows:
            ours = next(each for each in rows if each["sample"] == row["sample"])
            if row["model"] == rival and row is not ours:
                return cls(row["sample"], ours["rps"], row["rps"], row["low"], row["high"])
        return None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and self.low * self.high > 0

    @property
    def is_ahead(self) -> bool:
        return self.theirs > self.ours

    @property
    def size(self) -> str:
        """Their error beside ours."""
        share = abs(self.theirs / self.ours - 1)
        return f"{percent(share, int(share < 0.0995))} {'larger' if self.is_ahead else 'smaller'}"


class Record(NamedTuple):
    """What the evidence page shows of a track record, whether of matches or of races."""

    favourites: Favourites | None
    verdict: Sequence[str]  # three sentences: favourites, Elo and bookmakers
    facts: Sequence[str]
    picture: Chart | None
    shown: Sequence[Section]
    folded: Sequence[Section]


def against(rival: str, gap: Gap, where: str = "") -> str:
    """`where` opens the sentence, if the sample needs naming."""
    we = f"{where}, we" if where else "We"
    misses = f"their errors were {gap.size} than ours"
    if not gap.is_clear:
        return f"{we} could not be told apart from {rival}: {misses}, which luck could explain."
    return f"{we} did {'better' if gap.is_ahead else 'worse'} than {rival}: {misses}."


def against_in_each(rival: str, gaps: Sequence[Gap]) -> str:
    """One sentence for several sports."""
    if len(gaps) == 1:
        return against(rival, gaps[0])
    verdicts: dict[str, list[str]] = {}
    for gap in gaps:
        verdict = ("better" if gap.is_ahead else "worse") if gap.is_clear else "about as well"
        verdicts.setdefault(verdict, []).append(gap.sample)
    parts = [f"{verdict} in {listed(sports)}" for verdict, sports in verdicts.items()]
    return f"Beside {rival}, we did {'; '.join(parts)}."
