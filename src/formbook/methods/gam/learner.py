"""The base of `gam` and `points`: one pass that records form and collects training rows."""

import json
from abc import ABC, abstractmethod
from datetime import date
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import Field, TypeAdapter

from formbook.arrays import Floats
from formbook.data.cache import Arrays
from formbook.data.races import STARTED
from formbook.data.sections import Section
from formbook.data.sports import Sport
from formbook.methods.gam.form import AthleteForm, Race, Records, Summary, places_in
from formbook.methods.gam.training import Training


class Settings(Section):
    k: Annotated[float, Field(gt=0, le=5)] = 1.0  # multiplies Elo's K
    weights: dict[str, Annotated[float, Field(ge=0, le=2)]] = Field({})  # of K, by discipline
    relays: bool = True  # whether team results move their members' ratings
    seasons: Annotated[int, Field(ge=1, le=100)] = 10  # trained on, before the latest
    enough: Annotated[int, Field(ge=1, le=10_000)] = 30  # races, for a fit of their own
    knots: Annotated[int, Field(ge=2, le=20)] = 5
    positive: bool = True  # whether inputs with a negative slope are dropped


class Learner(ABC):
    name: str
    trainings: dict[str, Training[Any]]

    def __init__(self, sport: Sport, settings: Settings, depth: int) -> None:
        self.sport, self._settings = sport, settings
        self.form = AthleteForm(sport, depth, settings.k, settings.weights)

    @property
    def configuration(self) -> dict[str, Any]:
        return {"model": self.name, "sport": self.sport.name, **self._settings.model_dump()}

    def absorb(self, results: pl.DataFrame) -> None:
        for rows in results.filter(STARTED).partition_by("race_id"):
            if rows["team"].null_count() == rows.height:
                self.study(rows)
                self.form.absorb(Race.of(rows), places_in(rows))
            elif (members := rows.drop_nulls("team")).height:
                self.study_teams(members)
                if self._settings.relays:
                    self.form.absorb_teams(members)

    @abstractmethod
    def study(self, rows: pl.DataFrame) -> None:
        """Keep an individual race for training, before it changes anyone's form."""

    @abstractmethod
    def study_teams(self, members: pl.DataFrame) -> None: ...

    @abstractmethod
    def summary(self, days: Floats, points: Floats) -> Summary:
        """Of one athlete's latest races, newest first."""

    def ratings(self, start_list: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(self.form.ratings(Race.of(start_list))).fill_nan(None)

    def forget(self, before: date) -> None:
        """Drop the athletes unseen since a day, and the others' single results."""
        self.form.forget(before)
        self.form.condense(self.summary)

    def state(self) -> Arrays:
        """Form and fits, without the training rows."""
        fits = {name: training.state() for name, training in self.trainings.items()}
        texts = {
            "form": TypeAdapter(Records).dump_json(self.form.records),
            "fits": json.dumps(fits).encode(),
        }
        return {name: np.frombuffer(text, np.uint8) for name, text in texts.items()}

    def resume(self, state: Arrays) -> None:
        self.form.records = TypeAdapter(Records).validate_json(state["form"].tobytes())
        for name, fits in json.loads(state["fits"].tobytes()).items():
            self.trainings[name].resume(fits)
