"""Teams' playing styles as they were known before a day: a user's labels, or clusters."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data import cache
from formbook.data.readers import Source, cells
from formbook.data.timeline import Timeline, read_team_rows

STYLE_COLUMNS = (
    *("possession", "shots", "passes", "long_balls_completed", "crosses_completed"),
    *("tackles", "interceptions", "clearances", "fouls"),
)
_NO_LABEL = "insufficient-data"
_STARTS = 10


@dataclass(frozen=True, eq=False)
class GivenLabels:
    origin: ClassVar[str] = "supplied"

    styles: Timeline

    @property
    def digest(self) -> str:
        return self.styles.digest

    @property
    def last_day(self) -> date:
        return max(self.styles.rows["date"], default=date.min)

    def before(self, day: date | None) -> Self:
        return replace(self, styles=self.styles.before(day))

    def table(self) -> pl.DataFrame:
        """`team` and `style`."""
        latest = self.styles.rows.unique("team", keep="last", maintain_order=True)
        return latest.select("team", style="value").filter(pl.col("style") != _NO_LABEL)


@dataclass(frozen=True, eq=False)
class ClusteredLabels:
    """k-means on the teams' standardised mean match statistics."""

    origin: ClassVar[str] = "model-labelled"

    statistics: pl.DataFrame  # team, date, and a column for each statistic
    clusters: int
    min_rows: int  # a team with fewer has no label

    @classmethod
    def read(cls, source: Source, columns: list[str], clusters: int, min_rows: int) -> Self:
        rows = read_team_rows(source, dict.fromkeys(columns, (cells.number, pl.Float64())))
        return cls(rows.drop_nulls().sort(rows.columns), clusters, min_rows)

    @cached_property
    def digest(self) -> str:
        return cache.digest(self.statistics.write_csv(), self.clusters, self.min_rows)

    @property
    def last_day(self) -> date:
        return max(self.statistics["date"], default=date.min)

    def before(self, day: date | None) -> Self:
        return replace(self, statistics=self.statistics.filter(pl.col("date") < (day or date.max)))

    def table(self) -> pl.DataFrame:
        """`team` and `style`, which is named for the statistic on which its cluster stands out."""
        enough = self.statistics.drop("date").filter(pl.len().over("team") >= self.min_rows)
        teams = enough.group_by("team", maintain_order=True).mean()
        figures = teams.drop("team")
        if figures.n_unique() < self.clusters:
            return pl.DataFrame(schema={"team": pl.String, "style": pl.String})
        points = figures.to_numpy()
        points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-9)
        centres = _centres(points, self.clusters)
        names = pl.Series(
            f"{number}: {'high' if centre[k] > 0 else 'low'} {figures.columns[k]}"
            for number, centre in enumerate(centres, 1)
            for k in [int(np.abs(centre).argmax())]
        )
        nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        return teams.select("team", style=names.gather(nearest))


def _centres(points: Floats, clusters: int) -> Floats:
    from scipy.cluster.vq import kmeans

    rng = np.random.default_rng(0)
    starts = (rng.choice(points, clusters, replace=False) for _ in range(_STARTS))
    centres, _ = min((kmeans(points, start) for start in starts), key=lambda found: found[1])
    return centres[np.argsort(-centres[:, 0])]


Labels = GivenLabels | ClusteredLabels
