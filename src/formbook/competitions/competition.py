"""A competition ready to be played: its teams, its stages in order, and its prizes."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import polars as pl

from formbook.competitions import calendars, short_form
from formbook.competitions.events import ADVANCE, CHAMPION, Events, events_of, place_event, zones_of
from formbook.competitions.format import (
    MAX_MATCHES,
    MAX_TEAMS,
    Flaw,
    Format,
    KnockoutSection,
    RankingSection,
    TableSection,
    result_table,
)
from formbook.competitions.slots import Slots, looks_like_slot
from formbook.competitions.stages.allocation import allocation
from formbook.competitions.stages.knockout import Bracket, Knockout
from formbook.competitions.stages.race import programme
from formbook.competitions.stages.table import Table, ranking, table
from formbook.competitions.tiebreaks import REGULATION_WINS
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.sports import FOOTBALL

_A_SEASON = timedelta(90)


class Competition:
    """A league's `season` is its label, such as 2026/27. Other competitions have none.

    One of races has `races` and `race_rankings` for its stages, and no teams: its pools say who
    may start.
    """

    def __init__(self, name: str, spec: Format, season: str | None = None) -> None:
        self.name, self.spec, self.season = name, spec, season
        self.teams = _teams(spec)
        self.index = {team: number for number, team in enumerate(self.teams)}
        self.rankings = spec.fifa_points  # for the fifa_ranking tiebreak: more is better
        self.labels: list[str] = []  # others under which results files list its matches
        self.stages: list[Table | Knockout] = []
        try:
            self.races, self.race_rankings = programme(spec, short_form.sections(spec))
            slots = Slots(()) if self.races else self._build()
            self.size = slots.size
            self.prizes: Events = {
                prize: tuple(dict.fromkeys(slots.require(names, f"prizes.{prize}")))
                for prize, names in spec.prizes.items()
            }
            self.start, self.end = self._dates()
        except Flaw as flaw:
            raise FormbookError(f"{self.file}, {flaw}") from None
        self.standing = self._final_places(slots)
        self.zones = zones_of(self.prizes, self.standing if self.main and self.main.ordered else ())

    def __repr__(self) -> str:
        return f"<Competition {self.name}: {len(self.teams)} teams from {self.start}>"

    @property
    def tables(self) -> list[Table]:
        return [stage for stage in self.stages if isinstance(stage, Table)]

    @property
    def knockouts(self) -> list[Knockout]:
        return [stage for stage in self.stages if isinstance(stage, Knockout)]

    @property
    def is_football(self) -> bool:
        return self.spec.sport in (None, FOOTBALL)

    @cached_property
    def heeds_overtime(self) -> bool:
        """Whether its tables ask how a game ended, so that their scores must be marked."""
        return any(
            each.rules.points.weights.heeds_overtime
            or any(rule.endswith(REGULATION_WINS) for rule in each.rules.tiebreaks)
            for each in self.tables
        )

    @cached_property
    def main(self) -> Table | None:
        """The table of each team's final place and points: the first, or one that adds it up."""
        main = next(iter(self.tables), None)
        for stage in self.tables[1:]:
            adds_up = len(stage.carried) > 1 or not stage.ranking
            if main and main in stage.carried and adds_up and len(stage.places) == len(main.places):
                main = stage
        return main

    @cached_property
    def divisions(self) -> list[Table]:
        """The main table, and any that other teams play in beside it."""
        found, seen = [self.main] if self.main else [], set[int]()
        for stage in self.tables:
            if seen and seen.isdisjoint(stage.entering) and max(stage.entering) < len(self.teams):
                found.append(stage)
            seen.update(stage.entering)
        return found

    @cached_property
    def groups(self) -> Table | None:
        """The opening stage, if it is played in named groups."""
        first = self.stages[0]
        return first if isinstance(first, Table) and "" not in first.groups else None

    @cached_property
    def group_of(self) -> dict[str, str]:
        """Each team's opening group, or its division."""
        if len(self.divisions) > 1:
            entered = ((slot, stage.title) for stage in self.divisions for slot in stage.entering)
            return {self.teams[slot]: name for slot, name in entered if slot < len(self.teams)}
        groups = self.groups.rules.groups if self.groups else {}
        return {team: name for name, teams in groups.items() for team in teams}

    @cached_property
    def road(self) -> list[Table | Knockout]:
        """The stages that a team has to reach, on the way to the title."""
        return [
            stage
            for stage in self.stages
            if (
                not stage.placing
                if isinstance(stage, Knockout)
                else not (stage.ranking or stage.continues or max(stage.entering) < len(self.teams))
            )
        ]

    @cached_property
    def champion(self) -> int | None:
        """The champion's slot: a prize of that name, a final's winner, or the top of the table."""
        if len(named := self.prizes.get(CHAMPION, ())) == 1:
            return named[0]
        last = self.road[-1] if self.road and not self.season else self.main
        if isinstance(last, Knockout):
            is_final = last.key == "final" or not self.spec.stages
            return last.pairings[0].winner if is_final and len(last.pairings) == 1 else None
        return self.standing[0] if last and last is self.main and last.ordered else None

    @cached_property
    def events(self) -> Events:
        return events_of(self)

    @property
    def place_events(self) -> list[str]:
        """Those that are a place in the opening groups."""
        most = max(map(len, self.groups.groups.values())) if self.groups else 0
        return [place_event(position) for position in range(1, most + 1)]

    @property
    def headline(self) -> list[str]:
        """The events that movers and trends follow, the chief one first."""
        if self.season:
            return list(self.zones)
        usual = (CHAMPION, *(self.prizes or (ADVANCE, place_event(1))))
        return [event for event in dict.fromkeys(usual) if event in self.events]

    @property
    def stake_events(self) -> list[str]:
        return list(self.prizes) if self.season else self.headline[::-1]

    @property
    def is_long(self) -> bool:
        """Whether ratings drift while it is played, so that matches need dates."""
        return bool(self.season or (self.spec.stages and self.end - self.start > _A_SEASON))

    @property
    def file(self) -> str:
        return self.spec.title if self.season else f"{self.name}.toml"

    @property
    def label(self) -> str | None:
        """What results files call its matches, which also tells a model their importance."""
        return self.spec.tournament or (None if self.season else self.spec.title)

    def answers_to(self, label: str) -> bool:
        """Whether a row's label names this competition, in this edition or without a year."""
        words = _words(label)
        stages = (stage.rules.tournament for stage in self.tables if stage.rules.tournament)
        names = (self.name, self.spec.title, self.label or self.name, *stages, *self.labels)
        return any(
            words in (own, [w for w in own if not w.isdigit()])
            for own in map(_words, (*names, *self.spec.labels))
        )

    def require_matches(self, given: object) -> None:
        if self.races:
            raise FormbookError(
                f"{self.spec.title} is a championship of races. Use `formbook forecast {given}`."
            )

    def places_of(self, stage: Table) -> list[int]:
        """The slot of each of a table's rows, once any decider is played."""
        return list(self.standing if stage is self.main else stage.places)

    def results(self) -> pl.DataFrame:
        """What the format itself says has been played, as a canonical table."""
        own = result_table(self.spec.played.results, self.label, f"{self.file}, played.results")
        if not self.spec.calendar:
            return own
        return pl.concat([calendars.results(self.spec.calendar, self.label), own])

    def renamed(self, rename: Callable[[str], str]) -> "Competition":
        """The same competition with its teams spelled as their pool spells them."""
        names = {team: new for team in self.teams if (new := rename(team)) != team}
        if not names:
            return self

        def respell(value: Any, key: str = "") -> Any:
            if isinstance(value, dict):
                keyed = names if key in ("fifa_points", "cards", "withdrawn") else {}
                return {keyed.get(k, k): respell(v, k) for k, v in value.items()}
            if isinstance(value, tuple):
                return tuple(map(respell, value))
            return names.get(value, value) if isinstance(value, str) and key != "venue" else value

        keys = respell(self.spec.model_dump(exclude_unset=True))
        for stage, given in zip(self.spec.stages, keys.get("stages", ()), strict=True):
            given["type"] = stage.type
        return Competition(self.name, Format.model_validate(keys), self.season)

    def _build(self) -> Slots:
        self._check_teams()
        slots, number = Slots(self.teams), 1
        bracket = Bracket(self.spec, slots)
        for place, rules in short_form.sections(self.spec):
            stage: Table | Knockout
            if isinstance(rules, RankingSection):
                stage = ranking(rules, slots, self.tables, place)
            elif isinstance(rules, TableSection):
                stage = table(self.spec, rules, slots, self.tables, place)
                stage.first_match, number = number, number + stage.match_count
            else:
                assert isinstance(rules, KnockoutSection)
                stage = bracket.round(rules, self.stages, number)
                numbers = [*(tie.match for tie in rules.ties), stage.pairings[-1].number]
                number = max(*numbers, number - 1 if self.spec.stages else 0) + 1
            if any(other.key == stage.key for other in self.stages):
                raise Flaw(place, "two rounds or stages have the same name. Rename one.")
            self.stages.append(stage)
            if sum(each.match_count for each in self.tables) > MAX_MATCHES:
                raise Flaw(place, f"the tables have more than {MAX_MATCHES:,} matches in all.")
        if not self.stages:
            raise Flaw("rounds", f'"{self.teams[0]}" has no match to play. Add a stage or a round.')
        for stage in self.tables:
            if stage.ranking:
                groups, open_to = list(stage.carried[0].groups), bracket.open_to.get(stage.key, {})
                stage.allocation = allocation(groups, stage.ranking, open_to)
        if not self.spec.stages:
            entrants = {team: self.index[team] for team in self.spec.entrants}
            short_form.check_everyone_plays(self.stages, bracket.used, entrants)
        return slots

    def _final_places(self, slots: Slots) -> tuple[int, ...]:
        """The slot of each row of the main table, after any match that decides a level place."""
        if not self.main:
            return ()
        places = slots.places[self.main.key]
        groups = self.main.groups.items()
        return tuple(places[k + 1, name] for name, rows in groups for k in range(len(rows)))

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
            "adjustments": [adjustment.team for adjustment in spec.adjustments],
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
        if self.races:
            return self.races[0].date, self.races[-1].date
        listed: list[list[date | None]] = [
            [leg.date for tie in stage.pairings for leg in tie.legs]
            if isinstance(stage, Knockout)
            else [fixture.date for fixture in stage.rules.fixtures]
            or [stage.rules.start, stage.rules.end] * (stage.ranking is None)
            for stage in self.stages
        ]
        settings = [day for stage in listed for day in stage]
        days, dated = [day for day in settings if day], any(listed[0])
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


def _teams(spec: Format) -> tuple[str, ...]:
    """Group by group, or as the stages name them, and then the direct entrants."""
    named = [team for teams in spec.groups.values() for team in teams]
    for stage in spec.stages:
        if isinstance(stage, TableSection):
            lists = stage.pots or (*stage.groups.values(), stage.teams)
            names = [name for each in lists for name in each]
            own = [name for name in names if stage is spec.stages[0] or not looks_like_slot(name)]
            named += [name for name in own if name not in named]
    if spec.stages:
        return (*named, *(team for team in spec.entrants if team not in named))
    return (*named, *spec.entrants)


def has_run_in(competition: Competition) -> bool:
    """Whether its zones are decided in one table, or in one that is split once."""
    main, playing = competition.main, [stage for stage in competition.tables if not stage.ranking]
    if not (main and competition.zones) or main.ranking or main.rules.carry == "among":
        return False
    return playing == [*main.carried[:1], main] and (main.continues or not main.carried)
