"""Where one match is played: as a coming fixture has it, or as the user says."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from formbook.competitions.format import EXTRA_TIME_SHARE
from formbook.competitions.progress import Meeting
from formbook.competitions.schedule import Setting
from formbook.competitions.tournament import Tournament
from formbook.pools.history import History


class Staging(NamedTuple):
    meeting: Meeting
    cup: Tournament | None
    words: str  # what was assumed

    @property
    def extra_time_share(self) -> float:
        stage = self.meeting.stage
        if stage and not stage.rules.extra_time:
            return 0
        return self.cup.spec.extra_time_share if self.cup else EXTRA_TIME_SHARE


def staged(history: History, home: str, away: str, neutral: bool | None, named: bool) -> Staging:
    """With `named`, only the history's first competition is searched for a fixture."""
    cup, fixture = _fixture(history, home, away, only_first=named)
    hosts = frozenset(cup.spec.hosts if cup else [home])
    setting = Setting(None, None, None, None, None, None, False, hosts)
    if fixture:
        setting = replace(
            fixture.setting,
            country=fixture.setting.land,
            first_at_home=False,
            hosts=frozenset([fixture.host or ""]),
        )
    if neutral is not None and setting.host(home, away) != (None if neutral else home):
        fixture = None
        setting = Setting(setting.date, None, None, None, None, None, not neutral, frozenset())
    tie = (fixture.number, fixture.stage, fixture.leg) if fixture else (0, None, 0)
    meeting = Meeting(*tie, home, away, setting, None)
    return Staging(meeting, cup, _describe(meeting, cup, fixture))


def _fixture(
    history: History, home: str, away: str, only_first: bool
) -> tuple[Tournament | None, Meeting | None]:
    """The next unplayed match between the two, in the competition named or in any that is on."""
    coming = [
        (progress.tournament, meeting)
        for progress in history.progress[: 1 if only_first else None]
        if only_first or progress.tournament.end >= history.today
        for meeting in progress.meetings()
        if not meeting.result and {meeting.home, meeting.away} == {home, away}
    ]
    nothing = (history.progress[0].tournament if only_first else None, None)
    return min(coming, key=lambda found: found[1].day or date.max) if coming else nothing


def _describe(meeting: Meeting, cup: Tournament | None, fixture: Meeting | None) -> str:
    words = f"{meeting.host} at home" if meeting.host else "Neutral ground"
    if ground := ", ".join(filter(None, (meeting.setting.venue, meeting.setting.city))):
        words += f": {ground}"
    if cup:
        match = f", match {fixture.number}" if fixture else ""
        when = f", {fixture.day}" if fixture and fixture.day else ""
        words += f" ({cup.spec.title}{match}{when})"
    return words
