"""Earlier races as training rows, and the fits made from them as forecasts call for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from pydantic import TypeAdapter

from formbook.arrays import Floats
from formbook.methods.gam.form import COMMON, Race
from formbook.methods.gam.splines import Inputs

Fit = TypeVar("Fit")

_ANY = "*"
_GROWTH = 1.25  # of the training races, that calls for a new fit within a season


class Lesson(NamedTuple):
    race: Race
    inputs: Inputs  # as they were before the race
    places: Floats
    setting: tuple[float, ...] = ()  # what the corrections look at
    complete: bool = True  # whether non-finishers are listed


@dataclass
class Training(Generic[Fit]):
    """A race is forecast from those of its discipline and category.

    Where they are too few, the category is ignored, and then the discipline.
    """

    learn: Callable[[Sequence[Lesson]], Fit]
    kind: type[Fit]
    enough: int  # races
    seasons: int = 10  # before the latest
    lessons: list[Lesson] = field(default_factory=list)
    _fits: dict[tuple[str, str], tuple[int, int, Fit]] = field(default_factory=dict)

    def fit_for(self, discipline: str, category: str) -> Fit:
        latest = self.lessons[-1].race.season if self.lessons else 0
        window = [each for each in self.lessons if each.race.season >= latest - self.seasons]
        for key in ((discipline, category), (discipline, _ANY), (_ANY, _ANY)):
            lessons = [
                each
                for each in window
                if key[0] in (_ANY, each.race.discipline) and key[1] in (_ANY, each.race.category)
            ]
            season, races, _ = self._fits.get(key, (0, 0, None))
            if max(len(lessons), races) >= self.enough:
                break
        # A resumed model has fits without their races, and keeps them until it has nearly as many.
        due = races * (_GROWTH if season == latest else 1 / _GROWTH)
        if key not in self._fits or len(lessons) > due:
            if key[0] == _ANY:
                lessons = [e._replace(inputs={n: e.inputs[n] for n in COMMON}) for e in lessons]
            self._fits[key] = latest, len(lessons), self.learn(lessons)
        return self._fits[key][2]

    def state(self) -> Any:
        """Every fit that a later race could call for, as JSON values."""
        kinds = dict.fromkeys(each.race[1:3] for each in self.lessons)
        for discipline, category in kinds:
            self.fit_for(discipline, category)
            self.fit_for(discipline, _ANY)
        self.fit_for(_ANY, _ANY)
        adapter = TypeAdapter(self.kind)
        return [(*k, s, n, adapter.dump_python(fit)) for k, (s, n, fit) in self._fits.items()]

    def resume(self, state: Any) -> None:
        adapter = TypeAdapter(self.kind)
        self._fits = {(d, c): (s, n, adapter.validate_python(fit)) for d, c, s, n, fit in state}


def stacked(lessons: Sequence[Lesson]) -> tuple[Inputs, Floats]:
    """The inputs and the places, with a row for each starter."""
    if not lessons:
        return {}, np.zeros(0)
    names = lessons[0].inputs
    inputs = {name: np.concatenate([each.inputs[name] for each in lessons]) for name in names}
    return inputs, np.concatenate([each.places for each in lessons])
