"""The TOML format of a competition: its keys, their types and their limits."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from formbook.competitions.race_format import RaceDefaults, RaceSection
from formbook.competitions.tiebreaks import Weights
from formbook.data.matches import SCHEMA, conform
from formbook.data.sections import Name, Section
from formbook.errors import FormbookError

MAX_TEAMS = 512
MAX_GROUP = 64
MAX_GROUP_MATCHES = 5000
MAX_MATCHES = 20_000  # in all of a competition's tables
MAX_ROUNDS = 32
MAX_STAGES = 128
EXTRA_TIME_SHARE = 1 / 3
_SHORT_FORMS = {"groups", "group_stage", "best", "rounds", "events"}

LISTED = 0
"""As a number of meetings: a table has the matches that are listed, and no others."""

Small = Annotated[int, Field(ge=0, le=100)]
Score = Annotated[int, Field(ge=0, le=999)]
Whole = Annotated[int, Field(gt=-(2**31), lt=2**31)]
Clock = Annotated[str, Field(pattern=r"^\d\d:\d\d$")]
Grounds = Literal["neutral", "home", "higher", "lower"]
Roof = Literal["open", "canopy", "retractable", "closed"]
Position = Annotated[int, Field(ge=1, le=MAX_GROUP)]
Carry = Literal["whole", "half_up", "half_down"]
Withdrawal = Literal["expunge", "forfeit", "stand"]
Slots = Annotated[tuple[Name, ...], Field(max_length=MAX_TEAMS)]
StageNames = Annotated[tuple[Name, ...], Field(max_length=MAX_STAGES)]


class Points(Section):
    """The points that a match earns in a table."""

    win: Small = 3
    """For a win."""
    draw: Small = 1
    """For a draw."""
    loss: Small = 0
    """For a loss."""
    overtime_win: Small | None = None
    """For a win after overtime or a shoot-out, if that differs."""
    overtime_loss: Small | None = None
    """For a loss after overtime or a shoot-out, if that differs."""
    close_loss: Small = 0
    """A bonus for losing by `within` or fewer."""
    within: Small = 7
    """The widest losing margin that earns the bonus."""

    @classmethod
    def parse(cls, text: str, *, draws: bool) -> Self:
        """From "3-1-0", "2-1-0", "3-2-1-0" or "4-2-0, 1 within 7"."""
        found = re.fullmatch(r"(\d\d?(?:-\d\d?){1,3})(?:[ ,+]+(\d) within (\d\d?))?", text.strip())
        worth = [*map(int, found[1].split("-"))] if found else []
        if not found or worth != sorted(worth, reverse=True) or worth[0] == worth[-1]:
            raise FormbookError(
                f'--points "{text}": write those for a win, a draw and a loss, as in 3-1-0. With '
                "overtime, write 2-1-0 or 3-2-1-0. A losing bonus follows, as in "
                '"4-2-0, 1 within 7".'
            )
        middle = {3: ["draw" if draws else "overtime_loss"], 4: ["overtime_win", "overtime_loss"]}
        keys = dict(zip(["win", *middle.get(len(worth), []), "loss"], worth, strict=True))
        bonus = {"close_loss": int(found[2]), "within": int(found[3])} if found[2] else {}
        return cls(**{"draw": (worth[0] + worth[-1]) // 2} | keys | bonus)

    def __str__(self) -> str:
        worth = {
            "a win": self.win,
            "a win in overtime": self.overtime_win,
            "a draw": self.draw if self.overtime_loss is None else None,
            "a loss in overtime": self.overtime_loss,
            f"losing by {self.within} or fewer": self.close_loss,
        }
        first, *rest = (f"{points} for {what}" for what, points in worth.items() if points)
        first = first.replace(" for", " point" + "s" * (self.win > 1) + " for", 1)
        return " and ".join(filter(None, (", ".join([first, *rest[:-1]]), *rest[-1:])))

    @property
    def weights(self) -> Weights:
        more = 0 if self.overtime_win is None else self.overtime_win - self.win
        solace = 0 if self.overtime_loss is None else self.overtime_loss - self.loss
        return Weights(
            *(self.win, self.draw, self.loss),
            overtime_win=more,
            overtime_loss=solace,
            close_loss=self.close_loss,
            within=self.within,
        )

    @property
    def span(self) -> tuple[int, int]:
        """Bounds on what one match can bring."""
        worth = [self.win, self.draw, self.loss, self.overtime_win, self.overtime_loss]
        given = [each for each in worth if each is not None]
        return min(given), max(*given, max(self.loss, self.overtime_loss or 0) + self.close_loss)


class CardPoints(Section):
    """What cards count for in the `cards` tiebreak."""

    yellow: Small = 1
    """For a yellow card."""
    red: Small = 3
    """For a red card."""


class Place(Section):
    """Where a team or a ground is."""

    lat: Annotated[float, Field(ge=-90, le=90)] | None = None
    """Degrees north."""
    lon: Annotated[float, Field(ge=-180, le=180)] | None = None
    """Degrees east."""
    altitude_m: Annotated[int, Field(ge=-500, le=6000)] | None = None
    """Metres above sea level."""


class Venue(Place):
    """A ground. The travel, altitude and heat adjustments read its position and climate."""

    city: str | None = None
    """Its city."""
    country: str | None = None
    """Its country. A host nation is at home only in its own country."""
    home_of: str | None = None
    """The only team that has home advantage here."""
    roof: Roof | None = None
    """A roof that can close cancels the heat adjustment."""
    temperature_c: Annotated[float, Field(ge=-50, le=50)] | None = None
    """The usual daily mean at that time of year. By default, a rough estimate."""

    @model_validator(mode="after")
    def _both_degrees(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("give both lat and lon, or neither.")
        return self


class Fixture(Section):
    """A match in a table."""

    home: Name
    """The side named first."""
    away: Name
    """The side named second."""
    match: Whole | None = None
    """Its number."""
    date: dt.date | None = None
    """Its day."""
    time: Clock | None = None
    """Its kick-off, such as "20:45"."""
    venue: str | None = None
    """Its ground. If the file has `[venues]`, it must be listed there."""
    round: str | None = None
    """The name of its round."""
    provisional: bool = False
    """The date and time were announced, but may still move."""
    estimated: bool = False
    """The date is a guess."""
    inferred: bool = False
    """No source lists this match."""


class GroupStage(Section):
    """The rules of the groups."""

    points: Points = Points()
    """What a match earns. Other sports than football have their own default."""
    meetings: Annotated[int, Field(ge=1, le=4)] = 1
    """How often each pair of teams meets."""
    grounds: Literal["neutral", "home"] | None = None
    """With "home", the side named first is at home. By default, one meeting is on neutral ground
    and more are at home.
    """
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored", "lots")
    """The rules that order the table, beginning with "points"."""
    card_points: CardPoints = CardPoints()
    """What cards count for."""
    fixtures: tuple[Fixture, ...] = ()
    """Every match. By default, a round robin in which the last round of a group of four is first v
    second and third v fourth, as listed.
    """


class Best(Section):
    """The best of the teams that finished in the same place, such as the best thirds."""

    place: Annotated[int, Field(ge=1, le=MAX_GROUP)] = 3
    """The group place that is compared."""
    count: Annotated[int, Field(ge=1, le=MAX_TEAMS)]
    """How many go through."""
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored", "lots")
    """The rules that order them. Head-to-head and shoot-out rules are not allowed."""
    equalise: bool = True
    """If groups differ in size, leave out matches against the extra last-placed teams."""
    against: tuple[str, ...] = ()
    """The opponents of these teams in a published allocation table, such as ["1A", "1B"]."""
    table: dict[str, str] = Field(default={})
    """The allocation table, with a row for every set of groups that can qualify. `ABCD = "CDAB"`
    means that if the teams of A, B, C and D qualify, the first of `against` meets that of C, the
    second that of D, and so on. The slots are then written like `3CDE`. Without a table they are
    `T1`, `T2` and so on, in order of merit.
    """


class Tie(Fixture):
    """A knockout tie. Each side is a team or a slot, such as `1A` or `W37`."""

    match: Whole
    """Its number, which later slots such as `W37` refer to."""
    return_date: dt.date | None = None
    """The day of the second leg."""
    return_venue: str | None = None
    """The ground of the second leg."""


class Round(Section):
    """A knockout round. Rounds are listed in the order in which they are played."""

    name: Name
    """Its name. "Round of 16", "Quarter-final" and "Semi-final" become `r16`, `qf` and `sf` in the
    names of columns.
    """
    ties: Annotated[tuple[Tie, ...], Field(max_length=MAX_TEAMS)] = ()
    """Who meets whom. Without any, the last round's winners are drawn at random. A side such as
    "15-16" or "W1/W2" is drawn from those slots.
    """
    enter: Slots = ()
    """Teams, slots or whole tiers (as "tier 1") that join a drawn round."""
    date: dt.date | None = None
    """The day of the ties that have none of their own."""
    return_date: dt.date | None = None
    """The same, for second legs."""
    provisional: bool = False
    """These dates may still move."""
    legs: Literal[1, 2] = 1
    """With two legs, the side named first hosts the first."""
    grounds: Grounds | None = None
    """With "higher" or "lower", the side of that tier or place hosts; over two legs, the higher
    side hosts the second. By default, one leg is on neutral ground and two are at home.
    """
    extra_time: bool = True
    """If false, a level tie goes straight to a shoot-out."""
    away_goals: bool = False
    """Away goals settle a level aggregate, and count in extra time too."""
    placing: bool = False
    """The round does not lead to the title, like a match for fifth place. This is always so for a
    round named "Third place".
    """
    best_of: Literal[1, 3, 5, 7, 9] = 1
    """The most games in a series. Each game has a winner."""
    pattern: Annotated[str, Field(pattern=r"^[12]+$")] | None = None
    """The side that hosts each game of a series, such as "1122121". By default, they alternate."""
    pots: tuple[Slots, Slots] | None = None
    """The two pots of a seeded draw. The side from the first pot hosts the first leg."""
    apart: bool = False
    """The draw does not pair two teams from one group."""
    reseed: bool = False
    """The best team left meets the worst, and so on."""
    seeded_by: Name | None = None
    """The table that `apart`, `reseed` and `grounds = "higher"` use. By default, the last."""

    @property
    def games(self) -> int:
        return max(self.legs, self.best_of)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.legs > 1 and self.best_of > 1:
            raise ValueError("give legs or best_of, not both.")
        if self.pattern and len(self.pattern) != self.games:
            raise ValueError(f"the pattern needs a 1 or a 2 for each of the {self.games} games.")
        if self.pots and (self.ties or self.enter):
            raise ValueError("pots stand in for ties and enter. Give one or the other.")
        return self


class KnockoutSection(Round):
    """A knockout round, written as a stage."""

    type: Literal["knockout"] = "knockout"
    """The kind of stage."""
    if_level: bool = False
    """The two places are played off only if they are level on points."""


class TableSection(GroupStage):
    """A stage with one table or several groups."""

    type: Literal["table"] = "table"
    """The kind of stage."""
    name: Name
    """Its name, which slots such as "League:6" refer to."""
    teams: Slots = ()
    """The teams or slots of a single table. With no `groups` either, all the teams play."""
    groups: dict[Name, Slots] = Field(default={})
    """The teams or slots of each group."""
    pots: tuple[Slots, ...] = ()
    """The groups are drawn, with as many teams from each pot. Leave each group empty until the real
    draw is known.
    """
    meetings: Annotated[int, Field(ge=LISTED, le=4)] = 1
    """How often each pair of teams meets. With 0, only the listed matches are played."""
    matches: Annotated[int, Field(ge=1, le=200)] | None = None
    """Each team plays this many matches from a given list, which may cross groups. The list is
    `fixtures`, or the rows of your results.
    """
    pattern: tuple[tuple[Position, ...], ...] = ()
    """With one meeting: for each place in a group, the places that it hosts."""
    hosts: tuple[Name, ...] | None = None
    """The teams with home advantage, if they differ from the competition's."""
    carry: Literal["among"] | Carry | dict[Name, Carry] | None = None
    """How the earlier record counts: whole, with the points halved and rounded up or down, or only
    "among" the teams that are now in one group. A table gives one rule for each group.
    """
    of: StageNames = ()
    """The tables that are carried. By default, the last."""
    head_to_head_when_complete: bool = False
    """Head-to-head rules wait until the level teams have played all their meetings."""
    withdrawn: dict[Name, Literal["forfeit", "stand"]] = Field(default={})
    """Teams that left. With "forfeit" they lose their remaining matches, and with "stand" those are
    not played.
    """
    forfeit_score: Annotated[int, Field(ge=1, le=20)] = 3
    """The goals awarded against a team that forfeits."""
    tournament: str | None = None
    """Its label in results files, if that differs from the competition's."""
    start: dt.date | None = None
    """Its first day."""
    end: dt.date | None = None
    """Its last day."""

    @property
    def listed(self) -> bool:
        """Whether its matches are a given list, and not round robins."""
        return self.meetings == LISTED or self.matches is not None


class RankingSection(Best):
    """A stage that plays no matches, and puts teams in order by their earlier records."""

    type: Literal["ranking"] = "ranking"
    """The kind of stage."""
    name: Name
    """Its name."""
    teams: Slots = ()
    """The slots to rank, such as ["3*"]. By default, everyone."""
    of: StageNames = ()
    """The tables or races to add up, such as ["Apertura", "Clausura"] or ["Men's *"]."""
    count: Annotated[int, Field(ge=0, le=MAX_TEAMS)] = 0
    """How many go through. For races, how many of each athlete's best results count."""
    mirror: Name | None = None
    """An earlier ranking, whose best team meets the last of this one's best."""
    by: Literal["medals", "points"] = "medals"
    """For races: rank nations by medals, or athletes by points."""


StageSection = Annotated[
    TableSection | KnockoutSection | RankingSection | RaceSection, Field(discriminator="type")
]


class Adjustment(Section):
    """Points awarded or deducted. They never change a rating."""

    team: Name
    """The team."""
    points: Annotated[int, Field(ge=-999, le=999)]
    """Below zero for a deduction."""
    date: dt.date | None = None
    """It counts from the next day. With no date, it counts only in the completed table."""
    note: str | None = None
    """The reason."""


class Result(Section):
    """A result that is kept in the file itself."""

    date: dt.date
    """Its day."""
    home: Name
    """The side named first."""
    away: Name
    """The side named second."""
    score: tuple[Score, Score] | None = None
    """The goals, such as [2, 1]. Without a score, it only shows who was paired."""
    extra_time: bool | None = None
    """The match went to extra time."""
    shootout_winner: str | None = None
    """The team that won the shoot-out."""
    awarded: bool = False
    """The score counts in tables, but not in ratings."""


class Played(Section):
    """What has happened so far. Stored results and `--results` take precedence."""

    results: tuple[Result, ...] = ()
    """The matches played."""
    cards: dict[str, Small] = Field(default={})
    """Each team's card points over the whole group stage."""
    orders: tuple[tuple[Name, ...], ...] = ()
    """The real order of teams that the scores leave level."""


class Format(RaceDefaults):
    """A tournament, a championship or any list of stages.

    `based_on = "NAME"` at the top starts from a shipped format, and changes only the keys and the
    named stages that the file gives.
    """

    title: Name
    """The name that is shown."""
    sport: Name | None = None
    """The sport of its matches, as for `--sport`."""
    tournament: str | None = None
    """Its label in results files, which also sets how much its matches matter. By default, the
    title.
    """
    labels: tuple[Name, ...] = ()
    """Other labels that results files give it."""
    calendar: Name | None = None
    """A shipped calendar, which supplies the first table's teams, fixtures and results."""
    time_zone: Name | None = None
    """The zone of its kick-off times, such as "Europe/Paris"."""
    start: dt.date | None = None
    """Results from this day on can be its matches. By default, the day of the first fixture."""
    end: dt.date | None = None
    """By default, the last match's day if all have one, or else a year after the start."""
    hosts: tuple[Name, ...] = ()
    """Teams with home advantage. Two hosts cancel out."""
    teams: tuple[Name, ...] = ()
    """Teams that are in no group."""
    tiers: tuple[Annotated[tuple[Name, ...], Field(min_length=1)], ...] = ()
    """The clubs of a cup, top tier first. A club with fewer than ten results, or none for two
    years, is rated as the middle club of its tier.
    """
    new_teams: tuple[Name, ...] = ()
    """Teams that have no results yet. Any other unknown name is refused as a misspelling."""
    seeding: tuple[Name, ...] = ()
    """Teams, best first, for the `seeding` tiebreak."""
    notes: tuple[str, ...] = ()
    """Caveats to print under each forecast."""
    extra_time_share: Annotated[float, Field(gt=0, le=1)] = EXTRA_TIME_SHARE
    """The scoring rates of extra time, as a share of those of 90 minutes."""
    shootout_slope: Annotated[float, Field(ge=0, le=10)] | None = None
    """How much the better side is favoured in a shoot-out. 0 is a coin toss. By default, the
    model's value.
    """
    groups: dict[Name, Annotated[tuple[Name, ...], Field(min_length=2, max_length=MAX_GROUP)]] = (
        Field(default={})
    )
    """The teams of each group. Groups may differ in size."""
    group_stage: GroupStage = GroupStage()
    """The rules of the groups."""
    best: Best | None = None
    """The best thirds, or the like."""
    rounds: Annotated[tuple[Round, ...], Field(max_length=MAX_ROUNDS)] = ()
    """The knockout rounds. Without any, the winner of a single group is the champion."""
    stages: Annotated[tuple[StageSection, ...], Field(max_length=MAX_STAGES)] = ()
    """The general form, in place of `groups`, `group_stage`, `best`, `rounds` and `events`."""
    events: Annotated[tuple[RaceSection, ...], Field(max_length=MAX_STAGES)] = ()
    """The races of a championship."""
    unscheduled: tuple[Name, ...] = ()
    """Races whose programme is not known yet."""
    caveats: tuple[str, ...] = ()
    """The same as `notes`."""
    prizes: Annotated[dict[Name, Slots], Field(max_length=2 * MAX_GROUP)] = Field(default={})
    """The slots that win each prize. Each prize gets a column `p_NAME`."""
    adjustments: tuple[Adjustment, ...] = ()
    """Points awarded or deducted."""
    venues: dict[str, Venue] = Field(default={})
    """The grounds, by name."""
    fifa_points: dict[str, float] = Field(default={})
    """Each team's points for the `fifa_ranking` tiebreak. By default, those of the last ranking
    stored before the start.
    """
    played: Played = Played()
    """What has happened so far."""

    @property
    def entrants(self) -> tuple[str, ...]:
        """The teams that are in no group."""
        grouped = {team for teams in self.groups.values() for team in teams}
        tiered = (team for tier in self.tiers for team in tier if team not in grouped)
        return self.teams or tuple(tiered)

    def of_sport(self, name: str, points: Points) -> Self:
        """The same format, with a sport's points in each table that states none."""

        def filled(section: Any) -> Any:
            bare = isinstance(section, GroupStage) and "points" not in section.model_fields_set
            return section.model_copy(update={"points": points}) if bare else section

        tables = {"stages": tuple(map(filled, self.stages))} if self.stages else {}
        return self.model_copy(
            update={"sport": name} | (tables or {"group_stage": filled(self.group_stage)})
        )

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.stages and _SHORT_FORMS & self.model_fields_set:
            raise ValueError(
                "[[stages]] stand in for [groups], [group_stage], [best], [[rounds]] and events. "
                "Write those as stages too."
            )
        return self


def result_table(results: Sequence[Result], tournament: str | None, source: str) -> pl.DataFrame:
    rows = [
        {
            "date": result.date,
            "home_team": result.home,
            "away_team": result.away,
            "home_score": result.score[0] if result.score else None,
            "away_score": result.score[1] if result.score else None,
            "status": "awarded" if result.awarded else None,
            "tournament": tournament,
            "extra_time": result.extra_time,
            "shootout_winner": result.shootout_winner,
            "source": f"{source} #{position}",
            "typed": False,
        }
        for position, result in enumerate(results, 1)
    ]
    return conform(pl.DataFrame(rows, infer_schema_length=None)) if rows else SCHEMA.to_frame()


class Flaw(Exception):
    """A format that is well typed but cannot be played. The caller adds the file's name."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(f"{place}: {message}")
