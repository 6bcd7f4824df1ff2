"""The keys of a race in a competition's TOML file."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field

from formbook.data.races import UNNAMED
from formbook.data.sections import Name, Section

MAX_STARTERS = 1000

Starters = Annotated[int, Field(ge=1, le=MAX_STARTERS)]
Points = Annotated[int, Field(ge=0, le=1000)]
_BOUNDED = Field(max_length=MAX_STARTERS)
_WHOSE = {"M": "Men's ", "W": "Women's ", "Mixed": ""}


class Qualification(Section):
    """Who fills a race's `field`, in this order. Any places left go to the best rated."""

    medallists: bool = False
    """Those of the earlier individual races, other than races for points."""
    standings: Annotated[int, Field(ge=0, le=MAX_STARTERS)] = 0
    """So many leaders of the first ranking by points that counts the race, as it stands on that
    day. With no such ranking, they are those of the standings given, or else the best rated.
    """
    days: Annotated[int, Field(ge=0, le=366)] = 0
    """Then those with the most points from the races of up to so many days before."""


class RaceDefaults(Section):
    """Keys that a file may give at its top, for all its races."""

    pool: str | None = None
    """Whose ratings to use. Without a pool, they are fitted to `--results` alone."""
    venue: str | None = None
    """For races: where they are held."""
    country: str | None = None
    """For races: the host country."""
    quota: Starters | None = None
    """For races: the starters of each nation. By default the sport's quota, or no limit in a race
    for points.
    """
    points: Annotated[tuple[Points, ...], _BOUNDED] = ()
    """For races: the points for each place. By default, the sport's."""
    bonus: Points = 0
    """For races: the most points that an athlete can score besides. They are not simulated, and
    only keep `can_win` and `needs` true.
    """
    qualify: Qualification | None = None
    """For races with a `field`: who fills it. By default the sport's rule, or the medallists."""
    extra: Starters | None = None
    """For races: a nation has one more starter if its next athlete is this high in the standings.
    They are found as for `qualify`.
    """
    neutral: Annotated[tuple[Name, ...], _BOUNDED] = ()
    """For races: nations whose athletes start only as individuals, and form no team."""


class RaceSection(RaceDefaults):
    """A race."""

    type: Literal["race"] = "race"
    """The kind of stage."""
    date: dt.date
    """Its day."""
    sex: Literal["M", "W", "Mixed"] = "Mixed"
    """Who takes part. Leave it out if the results have only one sex."""
    event: Name = UNNAMED
    """The discipline. Leave it out if the results have only one."""
    scale: Name | None = None
    """The name of one of the sport's other tables of points."""
    name: Name | None = None
    """Its title. By default, one such as "Men's Downhill"."""
    elevation: float | None = None
    """The height of the course in metres, for models that use it."""
    hill_size: float | None = None
    """The size of a jumping hill, for models that use it."""
    period: Annotated[int, Field(ge=1, le=5)] | None = None
    """The part of the season, for the model `gam`."""
    defending: Annotated[tuple[Name, ...], _BOUNDED] = ()
    """Champions who start in addition to their nations' quotas."""
    field: Starters | None = None
    """The number of starters in all, who are chosen by `qualify`."""
    follows: Name | None = None
    """The title of an earlier race, whose first `field` finishers start this one."""
    head_start: bool = True
    """They start in that order, as in a pursuit. If false they start level, as in a final."""

    @property
    def title(self) -> str:
        return self.name or _WHOSE[self.sex] + self.event
