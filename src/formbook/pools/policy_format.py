"""The TOML format of the fixture policies: its keys, their types and their limits."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from formbook.adjustments.matchday.caps import CAPS
from formbook.competitions.format import Place
from formbook.data.feeds.api_football import NewsPoints
from formbook.data.sections import Name, Section
from formbook.errors import FormbookError

MAX_GRID = 100
MAX_KM = 20_000

Km = Annotated[float, Field(ge=0, le=MAX_KM)]
Days = Annotated[float, Field(ge=1, le=3650)]
LogRate = Annotated[float, Field(ge=-2, le=2)]


@dataclass(frozen=True)
class Spell:
    """A club's time away from its own ground, with both days included."""

    source: str  # where it is listed
    team: str
    first: dt.date
    last: dt.date
    km: float
    doubtful: bool = False
    exempt: bool = False
    except_on: tuple[dt.date, ...] = ()

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise FormbookError(
                f"{self.source}: the spell ends on {self.last}, before it starts. Swap the dates."
            )

    def moves(self, host: str, day: dt.date) -> bool:
        excused = self.doubtful or self.exempt or day in self.except_on
        return host == self.team and self.first <= day <= self.last and not excused


class SpellKeys(Section):
    """A time during which a club played its home matches elsewhere."""

    team: Name
    """The club."""
    first: dt.date
    """The first day."""
    last: dt.date
    """The last day."""
    km: Km
    """The distance from its own ground."""
    doubtful: bool = False
    """The spell is unconfirmed, and is ignored."""
    exempt: bool = False
    """The club keeps its home advantage all the same."""
    except_on: tuple[dt.date, ...] = ()
    """Days on which it did play at its own ground."""


class RelocationKeys(Section):
    """A club that hosts away from its own ground loses some of its home advantage."""

    on: bool = True
    """If false, the settings are kept but not applied."""
    near_km: Km | None = None
    """Within this distance nothing is lost. The shipped value is 20."""
    halving_km: Annotated[float, Field(gt=0, le=MAX_KM)] | None = None
    """Each such distance beyond that halves the advantage. The shipped value is 20."""
    spells: tuple[SpellKeys, ...] = ()
    """The spells, in place of the nine Polish ones that ship."""
    file: Name | None = None
    """A CSV file of more spells, with `team`, `first`, `last` and `km`. It may also have `status`
    (confirmed or doubtful), `exempt` and `except_on`.
    """


class Rivalry(Section):
    """Two clubs whose matches are derbies."""

    clubs: tuple[Name, Name]
    """The two clubs."""
    shift: LogRate | None = None
    """Their own shift, if it differs."""


class DerbyKeys(Section):
    """Both sides score less in a derby."""

    on: bool = True
    """If false, the settings are kept but not applied."""
    shift: LogRate | None = None
    """The change in both log scoring rates. The shipped value is -0.2."""
    pairs: tuple[Rivalry, ...] = ()
    """The derbies, in place of the three Polish ones that ship."""


class TermKeys(Section):
    """One of the two effects of motivation."""

    gate: Annotated[int, Field(ge=0, le=999)] | None = None
    """It acts only on a club with at most this many matches left."""
    scale: Annotated[float, Field(gt=0, le=1)] | None = None
    """The change in a club's chances, between a win and a loss, at which a match matters fully."""
    grid: Annotated[tuple[LogRate, ...], Field(min_length=1, max_length=MAX_GRID)] = ()
    """The possible sizes of the effect, in log scoring rate."""
    weights: tuple[Annotated[float, Field(ge=0, le=1e9)], ...] = ()
    """How likely each size is. By default, they are equally likely."""

    @model_validator(mode="after")
    def _a_weight_each(self) -> Self:
        if self.weights and (len(self.weights) != len(self.grid) or not sum(self.weights)):
            raise ValueError("give one weight for each value in grid, not all of them 0.")
        return self


class MotivationKeys(Section):
    """Late in a season, a side with more to play for is stronger."""

    on: bool = True
    """If false, the settings are kept but not applied."""
    settled: TermKeys = TermKeys()
    """The loss to a club with nothing at stake."""
    urgency: TermKeys = TermKeys()
    """The gain to a club that needs a win."""


class EffectKeys(Section):
    """An adjustment in Elo points.

    A lead of 100 adds 0.178 to one side's log scoring rate, and takes it from the other's.
    """

    on: bool = True
    """If false, the settings are kept but not applied."""
    points: Annotated[float, Field(ge=-500, le=500)] | None = None
    """The Elo points for each unit. Below zero weakens the team."""


class TravelKeys(EffectKeys):
    """The unit is 1,000 km from a side's last match in the tournament."""

    within_days: Days | None = None
    """An older journey does not count. The shipped value is 10."""


class RestKeys(EffectKeys):
    """The unit is a day short of full rest."""

    full_days: Annotated[float, Field(ge=0, le=14)] | None = None
    """The days of full rest. The shipped value is 6."""


class AltitudeKeys(EffectKeys):
    """The unit is 1,000 m above the side's own home."""

    free_m: Annotated[float, Field(ge=0, le=6000)] | None = None
    """The metres that cost nothing. The shipped value is 500."""


class HeatKeys(EffectKeys):
    """The unit is 1 degree above both the side's own climate and a comfortable temperature."""

    comfort_c: Annotated[float, Field(ge=0, le=50)] | None = None
    """The comfortable temperature. The shipped value is 20."""


class FormKeys(EffectKeys):
    """The unit is a goal of difference beyond the model's forecasts, and at most 3 a match."""

    half_life_days: Days | None = None
    """The age at which a match counts half. The shipped value is 90."""


class SquadKeys(EffectKeys):
    """The unit is a doubling of squad value, beyond what the team's rating predicts."""

    file: Name | None = None
    """A table of `date`, `team` and `value` in euros, read beside any stored values. A value holds
    for 400 days, and at least eight teams need one.
    """


class MatchdayKeys(Section):
    """Team news, in Elo points."""

    on: bool = True
    """If false, no news is applied."""
    caps: dict[str, Annotated[float, Field(ge=0, le=1000)]] = Field(default_factory=dict)
    """The most that news may count: `injuries` (25), `extreme_injuries` (35), `weather` (15),
    `line_ups` (20), `statistics_a_match` (8), `statistics` (20), `in_all` (35) and `with_live_form`
    (45).
    """
    points: dict[str, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)
    """What API-Football's replies are worth: a player who is `missing` (-4) or `questionable` (-2),
    a `dropped_starter` (-2.5), and a `goal_of_chances` (4), which is a goal by which the xG margin
    beat the real one. Without xG, a `shot_on_target` is 0.3 goals.
    """

    @model_validator(mode="after")
    def _known_keys(self) -> Self:
        for given, known in ((self.caps, tuple(CAPS)), (self.points, NewsPoints._fields)):
            for key in sorted(given.keys() - known):
                raise ValueError(f'"{key}" is not a key here. Choose from {", ".join(known)}.')
        return self


class PolicyFile(Section):
    """Settings for `--policies FILE.toml`.

    Each section switches its adjustment on, and any key that is left out keeps its shipped value.
    """

    relocation: RelocationKeys | None = None
    """For leagues: a club that is away from its own ground."""
    derby: DerbyKeys | None = None
    """For leagues: fewer goals in derbies."""
    motivation: MotivationKeys | None = None
    """For leagues: what each side has to play for."""
    host: EffectKeys | None = None
    """For tournaments: a host at home, beyond ordinary home advantage. It ships at -9.2 points."""
    travel: TravelKeys | None = None
    """For tournaments: the journey from the last match. It ships at 0.9 points."""
    rest: RestKeys | None = None
    """For tournaments: short rest. It ships at 1.2 points."""
    altitude: AltitudeKeys | None = None
    """For tournaments and nations: the climb to the venue. It ships at -28.6 points."""
    heat: HeatKeys | None = None
    """For tournaments and nations: unaccustomed heat. It ships at -1.7 points."""
    form: FormKeys | None = None
    """For tournaments and nations: recent surprises. It ships at 2.5 points."""
    squad: SquadKeys | None = None
    """For tournaments and nations: squad value. It ships at 41.9 points."""
    matchday: MatchdayKeys | None = None
    """Team news."""
    homes: dict[Name, Place] = Field(default_factory=dict)
    """Where each team is at home. Rough positions of 260 national teams ship."""
