"""Style match-ups: two log-rate offsets for each pair of playing styles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Flags, Floats, Integers
from formbook.data.matches import SIDES
from formbook.data.timeline import respelled
from formbook.goals.fixtures import goals
from formbook.goals.model import informed
from formbook.goals.refitted import as_bytes, from_bytes, periods
from formbook.goals.scores import Rates
from formbook.goals.walk import walk
from formbook.methods.additions.labels import Labels
from formbook.methods.additions.overlay import Overlay

_NEWTON_STEPS = 50


class StyleSettings(NamedTuple):
    training_since: date  # the one floor, for every fold and for a production fit
    sigma: float  # of each offset's normal prior
    min_matches: int  # a team with fewer results since the floor is left out
    refit_days: int


@dataclass(frozen=True, eq=False)
class StyleGrid:
    """The fitted offsets, indexed [home style, away style]."""

    labels: pl.DataFrame  # `team` and `style`, of the teams that count
    origin: str  # of the labels: supplied or model-labelled
    styles: tuple[str, ...]
    offsets: Floats  # (styles, styles, 2): on the home and the away log rate
    counts: Floats  # (styles, styles); a match on neutral ground is half each way round
    shrinkage: float  # the prior's mean share of an offset's precision; 1 is nothing learned
    surprises: Floats  # (goals - expected) / sqrt(expected), for each offset that has matches

    @classmethod
    def fit(cls, record: pl.DataFrame, labels: Labels, settings: StyleSettings) -> "StyleGrid":
        """The MAP offsets, given each match's goals and the baseline's expected goals."""
        table = labels.table()
        played = respelled(pl.concat([record["home_team"], record["away_team"]]), table["team"])
        enough = played.value_counts(name="n").filter(pl.col("n") >= settings.min_matches)
        table = table.filter(pl.col("team").is_in(enough.to_series().to_list()))
        styles = tuple(table["style"].unique().sort())
        home, away, labelled = _cells(record, table, styles)
        record = record.filter(labelled)
        turned = record["neutral"].fill_null(False).to_numpy()[:, None] / 2

        def total(figures: Floats) -> Floats:
            sums = np.zeros((len(styles), len(styles), 2))
            np.add.at(sums, (home, away), (1 - turned) * figures)
            np.add.at(sums, (away, home), turned * figures[:, ::-1])
            return sums

        scored, expected = (
            total(record.select(f"{side}_{name}" for side in SIDES).to_numpy())
            for name in ("score", "expected")
        )
        # Each offset d has its own equation: scored - expected exp(d) - d / sigma² = 0.
        offsets, prior = np.zeros(scored.shape), settings.sigma**-2
        for _ in range(_NEWTON_STEPS):
            fitted = expected * np.exp(offsets)
            offsets += np.minimum((scored - fitted - prior * offsets) / (fitted + prior), 1)
        shrinkage = float(np.mean(prior / (fitted + prior))) if styles else 1.0
        counts = total(np.ones((record.height, 2)))[..., 0]
        surprises = (scored - expected)[expected > 0] / np.sqrt(expected[expected > 0])
        return cls(table, labels.origin, styles, offsets, counts, shrinkage, surprises)

    @property
    def matches(self) -> int:
        return round(self.counts.sum())

    def shifts(self, fixtures: pl.DataFrame) -> Floats:
        """(n, 2), with nothing for a match in which either side has no label."""
        home, away, labelled = _cells(fixtures, self.labels, self.styles)
        turned = fixtures["neutral"].fill_null(False).to_numpy()[labelled, None] / 2
        shifts = np.zeros((fixtures.height, 2))
        shifts[labelled] = (1 - turned) * self.offsets[home, away]
        shifts[labelled] += turned * self.offsets[away, home, ::-1]
        return shifts

    def to_frame(self) -> pl.DataFrame:
        """One row a cell."""
        return pl.DataFrame(
            {
                "home_style": pl.Series(
                    [s for s in self.styles for _ in self.styles], dtype=pl.String
                ),
                "away_style": pl.Series(self.styles * len(self.styles), dtype=pl.String),
                "matches": self.counts.ravel(),
                "home_offset": self.offsets[..., 0].ravel(),
                "away_offset": self.offsets[..., 1].ravel(),
            }
        )


def _cells(
    matches: pl.DataFrame, labels: pl.DataFrame, styles: tuple[str, ...]
) -> tuple[Integers, Integers, Flags]:
    """The two sides' styles in the matches where both have one, and which matches those are."""
    codes = {team: styles.index(style) for team, style in labels.iter_rows()}
    home, away = (
        np.array([codes.get(t, -1) for t in respelled(matches[f"{s}_team"], labels["team"])], int)
        for s in SIDES
    )
    labelled = (home >= 0) & (away >= 0)
    return home[labelled], away[labelled], labelled


def _blank_record() -> pl.DataFrame:
    figures = [f"{side}_{name}" for name in ("score", "expected") for side in SIDES]
    columns = {"date": pl.Date, "home_team": pl.String, "away_team": pl.String}
    return pl.DataFrame(schema=columns | {"neutral": pl.Boolean} | dict.fromkeys(figures, float))


@dataclass(frozen=True, eq=False)
class WithStyles(Overlay):
    """It implements `Model`. The baseline is the base's own forecast before each match."""

    labels: Labels
    settings: StyleSettings
    record: pl.DataFrame = field(default_factory=_blank_record, repr=False)

    @property
    def name(self) -> str:
        return f"{self.base.name}+styles"

    @property
    def configuration(self) -> dict[str, Any]:
        styles = self.settings._asdict() | {
            "training_since": self.settings.training_since.isoformat(),
            "labels": self.labels.origin,
            "data_hash": self.labels.digest,
        }
        return self.base.configuration | {"styles": styles}

    def grid(self, cutoff: date | None = None) -> StyleGrid:
        """The fit to the results and labels from before a day, or to all of them."""
        earlier = self.record.filter(pl.col("date") < (cutoff or date.max))
        return StyleGrid.fit(earlier, self.labels.before(cutoff), self.settings)

    def knowing(self, pool: str | None, as_of: date | None) -> Self:
        base = informed(self.base, pool, as_of)
        return replace(self, base=base, labels=self.labels.before(as_of))

    def learn(self, results: pl.DataFrame) -> Self:
        return self._after(results, self.settings.training_since)[0]

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        model, rates = self._after(results, date.min)
        mean = rates.mean.copy()
        for refit, rows in periods(results["date"], self.settings.refit_days):
            if refit > self.settings.training_since:
                mean[rows] += model.grid(refit).shifts(results[rows])
        return model, Rates(mean, rates.covariance)

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        mean, covariance = self.base.rates(fixtures)
        first = fixtures.select(pl.col("date").min()).item()
        return Rates(mean + self.grid(first).shifts(fixtures), covariance)

    def state(self) -> dict[str, NDArray[Any]]:
        return self.base.state() | {"styles": as_bytes(self.record)}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        return replace(self, base=self.base.restore(state), record=from_bytes(state["styles"]))

    def _after(self, results: pl.DataFrame, since: date) -> tuple[Self, Rates]:
        base, rates = walk(self.base, results, since)
        expected = rates.expected_goals() * goals(results).exposure[:, None]
        rows = results.with_columns(home_expected=expected[:, 0], away_expected=expected[:, 1])
        rows = rows.filter(pl.col("date") >= self.settings.training_since)
        record = pl.concat([self.record, rows.select(self.record.columns).cast(self.record.schema)])
        return replace(self, base=base, record=record), rates
