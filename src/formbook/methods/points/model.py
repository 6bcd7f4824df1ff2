"""The `points` model: each athlete draws points from a normal fitted to their recent races."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.sports import Sport
from formbook.methods.gam.form import POINTS, Race, Summary, places_in, weighted_mean
from formbook.methods.gam.learner import Learner
from formbook.methods.gam.selection import chosen_fit
from formbook.methods.gam.splines import Additive, Inputs
from formbook.methods.gam.training import Lesson, Training, stacked
from formbook.methods.points.hybrid import Hybrid, LegModel
from formbook.methods.points.settings import PointsSettings
from formbook.races.model import Outlook
from formbook.races.simulation import simulate
from formbook.races.teams.legs import complete_teams, legs_of
from formbook.streams import Stream

_LEAST_SD = 5.0
_UNIT = 10.0  # points in a unit of performance, which the simulation holds within 32 of zero
_LEG_RACES = 5  # some 75 teams


class PointsInputs(NamedTuple):
    """What a start list's distributions are built from."""

    points: Floats  # (athlete, race), NaN where a race is missing
    ages: Floats  # in days
    expected: Floats  # by the points model, which stands in for the missing races
    variance: float  # of that model's errors

    def outlook(self, s: PointsSettings) -> Outlook:
        missing = np.isnan(self.points)
        weights = np.exp(-s.decay * self.ages)
        # The races are in order of age. With none, the stand-ins weigh as if a year old.
        races, rows = (~missing).sum(axis=1), np.arange(len(missing))
        median = (weights[rows, (races - 1) // 2] + weights[rows, races // 2]) / 2
        median = np.nan_to_num(median, nan=np.exp(-s.decay * 365))
        weights = np.where(missing, s.fill * median[:, None], weights)
        points = np.where(missing, self.expected[:, None], self.points)
        mean = weighted_mean(points, weights)
        squares = np.square(points - mean[:, None]) + missing * max(self.variance, _LEAST_SD**2)
        sd = np.maximum(np.sqrt(weighted_mean(squares, weights)), _LEAST_SD)
        spread = np.clip(s.sd_scale * sd, s.sd_min, s.sd_max)
        return Outlook(mean / _UNIT, spread / _UNIT, np.ones(len(mean)), np.zeros(len(mean)))


class PointsModel(Learner):
    name = "points"

    def __init__(self, sport: Sport) -> None:
        s = PointsSettings.check(dict(sport.models.get(self.name, {})), "models.points")
        super().__init__(sport, s, s.races)
        self.settings = s
        self._races = Training(self._learn, Additive, s.enough, s.seasons)
        self._legs = Training(LegModel.learn, LegModel, _LEG_RACES, 2 * s.seasons)
        self.trainings = {"races": self._races, "legs": self._legs}

    def summary(self, days: Floats, points: Floats) -> Summary:
        """Dated so that the races keep their total weight against later ones."""
        decay = max(self.settings.decay, 1e-9)
        weights = np.exp(decay * (days - days[0]))
        mean = np.average(points, weights=weights)
        sd = np.sqrt(np.average(np.square(points - mean), weights=weights))
        return Summary(days[0] + np.log(weights.mean()) / decay, mean, sd)

    def study(self, rows: pl.DataFrame) -> None:
        race = Race.of(rows)
        self._races.lessons.append(Lesson(race, self._inputs(race), places_in(rows)))

    def study_teams(self, members: pl.DataFrame) -> None:
        """Where the order is not known and the legs are alike, every member teaches every leg."""
        if (members := complete_teams(members, self.sport)).is_empty():
            return
        legs = legs_of(members, self.sport)
        ordered = members["leg"].n_unique() > 1
        if not ordered and len({leg["discipline"][0] for leg in legs}) > 1:
            return
        for number, leg in enumerate(legs):
            alike = [other for other in legs if other["sex"][0] == leg["sex"][0]]
            rows = leg if ordered else pl.concat(alike)
            lesson = Lesson(*self._leg(rows, number, len(legs)), places_in(rows))
            self._legs.lessons.append(lesson)

    def evidence(self, start_list: pl.DataFrame) -> PointsInputs:
        race = Race.of(start_list)
        model = self._races.fit_for(race.discipline, race.category)
        expected = np.clip(model.linear(self._inputs(race)), 0, 100)
        return PointsInputs(*self.form.recent(race), expected, model.scale)

    def outlook(self, start_list: pl.DataFrame) -> Outlook:
        return self.evidence(start_list).outlook(self.settings)

    def chances(self, start_list: pl.DataFrame, stream: Stream, sims: int) -> Floats:
        return simulate(self.outlook(start_list), start_list["p_start"].to_numpy(), stream, sims)

    def scoring(self, legs: list[pl.DataFrame]) -> Hybrid:
        each = [self._leg(leg, number, len(legs)) for number, leg in enumerate(legs)]
        models = [self._legs.fit_for(race.discipline, race.category) for race, _ in each]
        return Hybrid(legs, models, [inputs for _, inputs in each], self.settings)

    def _inputs(self, race: Race, others: Sequence[str] | None = None) -> Inputs:
        points, ages = self.form.recent(race)
        recent = weighted_mean(points, np.exp(-self.settings.decay * ages))
        return {POINTS: recent, **self.form.shares(race, others)}

    def _leg(self, rows: pl.DataFrame, number: int, legs: int) -> tuple[Race, Inputs]:
        """The first leg and the last are raced in a pack, so every group's rating is offered."""
        race, event = Race.of(rows), self.sport.discipline(rows["event"][0]).name
        inputs = self._inputs(race, self.form.groups if number in (0, legs - 1) else ())
        return race._replace(discipline=f"{event}, leg {number + 1} of {legs}"), inputs

    def _learn(self, lessons: Sequence[Lesson]) -> Additive:
        s, (inputs, _) = self.settings, stacked(lessons)
        won = (self.form.points(each.race.discipline, each.places) for each in lessons)
        points = np.concatenate([[], *won])
        fitted = chosen_fit(inputs, points, s.knots, positive=s.positive, binomial=False)
        return fitted or Additive(0.0, {})
