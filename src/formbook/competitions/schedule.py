"""When and where matches are played, and who is at home in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from formbook.competitions.format import MAX_GROUP_MATCHES, Fixture, Flaw, Format, Grounds, Roof
from formbook.errors import did_you_mean


@dataclass(frozen=True)
class Setting:
    """Everything about a match but its teams."""

    date: date | None
    time: str | None
    venue: str | None
    city: str | None
    country: str | None
    altitude_m: int | None
    first_at_home: bool
    hosts: frozenset[str]
    lat: float | None = None
    lon: float | None = None
    roof: Roof | None = None
    temperature_c: float | None = None

    @property
    def land(self) -> str | None:
        """The country as a model reads it: the venue's, or else the only host."""
        only = next(iter(self.hosts)) if len(self.hosts) == 1 and not self.first_at_home else None
        return self.country or only

    def host(self, first: str, second: str) -> str | None:
        """The side with home advantage. Two hosts cancel out."""
        at_home = {first} if self.first_at_home else self.hosts & {first, second}
        return next(iter(at_home)) if len(at_home) == 1 else None


@dataclass(frozen=True)
class GroupMatch:
    number: int
    group: str
    home: str
    away: str
    setting: Setting


def setting(spec: Format, fixture: Fixture, grounds: Grounds, place: str) -> Setting:
    venue = spec.venues.get(fixture.venue or "")
    if fixture.venue and spec.venues and venue is None:
        mend = did_you_mean(fixture.venue, spec.venues) or " Add it there."
        raise Flaw(place, f'"{fixture.venue}" is not under [venues].{mend}')
    hosts = frozenset(spec.hosts)
    if venue and venue.home_of:
        hosts = frozenset([venue.home_of])
    elif venue and venue.country and hosts <= {other.country for other in spec.venues.values()}:
        hosts = frozenset([venue.country])
    where = (venue.city, venue.country, venue.altitude_m) if venue else (None, None, None)
    ground = venue.model_dump(include={"lat", "lon", "roof", "temperature_c"}) if venue else {}
    return Setting(
        fixture.date, fixture.time, fixture.venue, *where, grounds != "neutral", hosts, **ground
    )


def group_matches(spec: Format) -> tuple[GroupMatch, ...]:
    """The listed fixtures, checked to be whole round robins, or else such round robins."""
    stage = spec.group_stage
    if (total := spec.group_match_count) > MAX_GROUP_MATCHES:
        raise Flaw("groups", f"they make {total:,} matches; the limit is {MAX_GROUP_MATCHES:,}.")
    group_of = {team: name for name, teams in spec.groups.items() for team in teams}
    grounds = stage.grounds or ("neutral" if stage.meetings == 1 else "home")
    fixtures = stage.fixtures or [
        Fixture(home=home, away=away)
        for teams in spec.groups.values()
        for home, away in round_robin(teams, stage.meetings)
    ]
    matches = []
    for position, fixture in enumerate(fixtures, 1):
        place = f"group_stage.fixtures #{position}"
        for team in (fixture.home, fixture.away):
            if team not in group_of:
                raise Flaw(place, f'"{team}" is in no group.{did_you_mean(team, group_of)}')
        if fixture.home == fixture.away or group_of[fixture.home] != group_of[fixture.away]:
            raise Flaw(place, f"{fixture.home} v {fixture.away} is not two teams of one group.")
        number, group = fixture.match or position, group_of[fixture.home]
        where = setting(spec, fixture, grounds, place)
        matches.append(GroupMatch(number, group, fixture.home, fixture.away, where))

    met = Counter(frozenset((match.home, match.away)) for match in matches)
    for teams in spec.groups.values():
        for a, b in combinations(teams, 2):
            if (times := met[frozenset((a, b))]) != stage.meetings:
                raise Flaw(
                    "group_stage.fixtures",
                    f"{a} v {b} is listed {times} times, but meetings = {stage.meetings}. "
                    "List every match, or leave the fixtures out.",
                )
    return tuple(matches)


def round_robin(teams: Sequence[str], meetings: int) -> Iterator[tuple[str, str]]:
    """The circle method. In a group of four the last round is 1 v 2 and 3 v 4."""
    wheel: list[str | None] = [*teams, *[None] * (len(teams) % 2)]
    for meeting in range(meetings):
        for turn in range(len(wheel) - 1):
            for k in range(len(wheel) // 2):
                a, b = wheel[k], wheel[-1 - k]
                if a and b:
                    yield (b, a) if ((k or turn) + meeting) % 2 else (a, b)
            wheel.insert(1, wheel.pop())
