"""A tournament ready to be played: a checked format, with its fixtures and its bracket."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import polars as pl

from formbook.competitions import tiebreaks
from formbook.competitions.bracket import Bracket
from formbook.competitions.format import MAX_TEAMS, Flaw, Format, result_table
from formbook.competitions.schedule import group_matches
from formbook.errors import FormbookError, did_you_mean


class Tournament:
    """Teams are numbered group by group, then the direct entrants."""

    def __init__(self, name: str, spec: Format) -> None:
        self.name, self.spec = name, spec
        self.group_of = {team: group for group, teams in spec.groups.items() for team in teams}
        self.teams = (*(team for teams in spec.groups.values() for team in teams), *spec.entrants)
        self.index = {team: number for number, team in enumerate(self.teams)}
        self.groups = [[self.index[team] for team in teams] for teams in spec.groups.values()]
        try:
            self._check_teams()
            _check_rules(spec.group_stage.tiebreaks, tiebreaks.WITHIN_GROUPS, "group_stage")
            if spec.best:
                _check_rules(spec.best.tiebreaks, tiebreaks.ACROSS_GROUPS, "best")
            self.matches = group_matches(spec)
            self.bracket = Bracket(spec)
            self.start, self.end = self._dates()
        except Flaw as flaw:
            raise FormbookError(f"{self.file}, {flaw}") from None

    def __repr__(self) -> str:
        return f"<Tournament {self.name}: {len(self.teams)} teams from {self.start}>"

    @property
    def file(self) -> str:
        return f"{self.name}.toml"

    @property
    def label(self) -> str:
        """What results files call its matches, which also tells a model their importance."""
        return self.spec.tournament or self.spec.title

    def answers_to(self, label: str) -> bool:
        """Whether a row's label names this competition, in this edition or without a year."""
        words = _words(label)
        names = (self.name, self.spec.title, self.label)
        return any(
            words in (own, [w for w in own if not w.isdigit()]) for own in map(_words, names)
        )

    def results(self) -> pl.DataFrame:
        """What the format itself says has been played, as a canonical table."""
        return result_table(self.spec.played.results, self.label, f"{self.file}, played.results")

    def renamed(self, rename: Callable[[str], str]) -> "Tournament":
        """The same tournament with its teams spelled as their pool spells them."""
        names = {team: new for team in self.teams if (new := rename(team)) != team}
        if not names:
            return self

        def respell(value: Any, key: str = "") -> Any:
            if isinstance(value, dict):
                keyed = names if key in ("fifa_points", "cards") else {}
                return {keyed.get(k, k): respell(v, k) for k, v in value.items()}
            if isinstance(value, tuple):
                return tuple(map(respell, value))
            return names.get(value, value) if isinstance(value, str) and key != "venue" else value

        return Tournament(self.name, Format.model_validate(respell(self.spec.model_dump())))

    def _check_teams(self) -> None:
        spec = self.spec
        if not 2 <= len(self.teams) <= MAX_TEAMS:
            raise Flaw(
                "groups",
                f"there are {len(self.teams)} teams; list 2 to {MAX_TEAMS} in [groups] or `teams`.",
            )
        team, times = Counter(self.teams).most_common(1)[0]
        if times > 1:
            raise Flaw("groups", f'"{team}" is listed {times} times. List each team once.')
        results = spec.played.results
        mentions = {
            "hosts": spec.hosts,
            "new_teams": spec.new_teams,
            "tiers": [team for tier in spec.tiers for team in tier],
            "seeding": spec.seeding,
            "fifa_points": spec.fifa_points,
            "venues": [venue.home_of for venue in spec.venues.values() if venue.home_of],
            "played.cards": spec.played.cards,
            "played.orders": [team for order in spec.played.orders for team in order],
            "played.results": [team for result in results for team in (result.home, result.away)],
        }
        for place, teams in mentions.items():
            for team in teams:
                if team not in self.index:
                    mend = did_you_mean(team, self.teams) or " Add it to a group, or remove it."
                    raise Flaw(place, f'"{team}" is not one of the teams.{mend}')
        for position, result in enumerate(results, 1):
            if result.shootout_winner not in (None, result.home, result.away):
                raise Flaw(f"played.results #{position}", "the shootout_winner did not play in it.")

    def _dates(self) -> tuple[date, date]:
        settings = [match.setting for match in self.matches]
        settings += [leg for _, pairing in self.bracket.pairings for leg in pairing.legs]
        days = [setting.date for setting in settings if setting.date]
        opening = self.matches or self.bracket.stages[0].pairings
        dated = any(setting.date for setting in settings[: len(opening)])
        start = self.spec.start or (min(days) if dated else None)
        if start is None:
            raise Flaw(
                "start", "give the first day, as in start = 2027-01-07, or date the fixtures."
            )
        end = self.spec.end or (max(days) if len(days) == len(settings) else None)
        end = end or max([start + timedelta(365), *days])
        if outside := [day for day in (*days, end) if not start <= day <= end]:
            raise Flaw("start", f"{outside[0]} is not between {start} and {end}. Mend one of them.")
        return start, end


def _words(label: str) -> list[str]:
    return sorted(re.findall(r"[^\W_]+", label.casefold()))


def _check_rules(rules: tuple[str, ...], allowed: tuple[str, ...], section: str) -> None:
    if problem := tiebreaks.fault(rules, allowed):
        raise Flaw(f"{section}.tiebreaks", problem)
