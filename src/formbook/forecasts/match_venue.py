"""Where one match is played: as a coming fixture has it, or as the user says."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from formbook.competitions.format import EXTRA_TIME_SHARE
from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.competitions.schedule import Setting
from formbook.data.clubs import EUROPE, whole_of
from formbook.data.tiers import is_continental
from formbook.pools.league_labels import ACROSS_BORDERS, crosses_border


class MatchVenue(NamedTuple):
    match: Match
    progress: Progress | None
    position: int | None  # of its fixture among the competition's matches
    words: str  # what was assumed

    @property
    def extra_time_share(self) -> float:
        if self.match.knockout and not self.match.knockout.rules.extra_time:
            return 0
        return (
            self.progress.competition.spec.extra_time_share if self.progress else EXTRA_TIME_SHARE
        )


def venue_of(
    home: str,
    away: str,
    neutral: bool | None,
    searched: Sequence[Progress],
    named: bool,
    pool: str | None,
) -> MatchVenue:
    """The next fixture of the two in the competitions `searched`. If `named`, there is only one."""
    coming = [
        (progress, position, match)
        for progress in searched
        for position, match in enumerate(progress.matches)
        if match.open and {match.home, match.away} == {home, away}
        if match.home == home
        or not progress.competition.season  # in a league, the host comes first
    ]
    nothing = (searched[0] if named else None, None, None)
    # Of two legs, the first-named side is not the visitor.
    coming.sort(key=lambda found: (found[2].host == away, found[2].day or date.max))
    progress, position, fixture = coming[0] if coming else nothing
    competition = progress.competition if progress else None
    at_a_cup = competition and not competition.is_long
    setting = Setting(
        hosts=frozenset(competition.spec.hosts if competition and at_a_cup else [home])
    )
    if fixture:
        hosts = frozenset([fixture.host or ""])
        setting = replace(
            fixture.setting, country=fixture.setting.land, first_at_home=False, hosts=hosts
        )
    if neutral is not None and setting.host(home, away) != (None if neutral else home):
        position, fixture, setting = None, None, Setting(setting.date, first_at_home=not neutral)
    match = fixture or Match(home, away, setting, label=competition.label if competition else None)
    match = match._replace(home=home, away=away, setting=setting)
    words = _describe(match, progress, fixture)
    if whole_of(pool) == EUROPE and not is_continental(match.label) and crosses_border(home, away):
        match, words = match._replace(label=ACROSS_BORDERS), f"{words}, priced as a UEFA match"
    return MatchVenue(match, progress, position, words)


def _describe(match: Match, progress: Progress | None, fixture: Match | None) -> str:
    words = f"{match.host} at home" if match.host else "Neutral ground"
    if ground := ", ".join(filter(None, (match.setting.venue, match.setting.city))):
        words += f": {ground}"
    if progress and (fixture or not progress.competition.season):
        number = f", match {fixture.number}" if fixture and not progress.competition.season else ""
        when = ""
        if fixture and fixture.day:
            doubt = "about " if fixture.estimated else "provisionally " * fixture.provisional
            when = f", {doubt}{fixture.day}"
        words += f" ({progress.competition.spec.title}{number}{when})"
    return words
