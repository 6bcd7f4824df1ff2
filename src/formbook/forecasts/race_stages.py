"""A championship's events as stages: each is held, to come, or left out."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import polars as pl

from formbook.competitions.race_format import MAX_STARTERS, Qualification, RaceSection
from formbook.competitions.stages.race import is_among
from formbook.data.nations import nation_code
from formbook.data.races import INDIVIDUAL, STARTED, UNNAMED
from formbook.errors import FormbookError
from formbook.pools.race_history import RaceHistory
from formbook.races import squads
from formbook.races.entrants import Entrants, forecasts_teams, line_ups
from formbook.races.model import RaceModel
from formbook.races.simulation import DEEPEST
from formbook.races.stages import Race

ONE_FIELD = "List one field with --roster"
NO_RESULT = "it is past, and its result was not given"

_ENTRY = ("nation", "available", "named", "personal")
_PLACE = ("venue", "country")
_DISTANT = timedelta(days=7)
_MOVED = timedelta(days=3)  # how far outside its dates a race may have been held
_FORTNIGHT = timedelta(days=21)  # a longer programme is a season, with many races of a kind
_ORDER_KNOWN = 10  # placed athletes, below which a typed result cannot set a pursuit's field


@dataclass(eq=False)
class RaceStage:
    """One event. Once prepared, it has a result, or entrants, or a reason to be left out."""

    event: RaceSection
    history: RaceHistory
    model: RaceModel
    squads: pl.DataFrame
    result: pl.DataFrame | None = None
    entrants: Entrants | None = None
    race: Race | None = None  # if it was held, or the model simulates
    left_out: str | None = None
    note: str | None = None

    def __post_init__(self) -> None:
        sport, held = self.history.sport, self.history.attendance.held["discipline"]
        # Results that name no discipline are of the one that the file names.
        unnamed = not sport.disciplines and set(held.to_list()) == {UNNAMED}
        self.discipline = sport.discipline(UNNAMED if unnamed else self.event.event)
        usual = MAX_STARTERS if self.event.points else sport.quota
        self.quota = self.event.quota or usual
        self.is_distant = bool(self.event.points) and (
            self.event.date > self.history.next_day + _DISTANT and not self.event.defending
        )
        self.field = self.event.field or self.discipline.field
        usually = Qualification(**self.discipline.qualify or {"medallists": True})
        self.qualify = (self.event.qualify or usually) if self.field else None
        known = map(self.history.directory.candidates, self.event.defending)
        champions = tuple(athlete.name for found in known for athlete in found)
        self.event = self.event.model_copy(update={"defending": champions})

    @property
    def is_seeded(self) -> bool:
        """Whether standings have a say in who starts."""
        return bool(self.event.extra or (self.qualify and self.qualify.standings))

    def races_near(self, first: date, last: date) -> list[pl.DataFrame]:
        """The races of its kind that may be this one, in a programme of those dates."""
        day, sex = self.event.date, self.event.sex
        start, end = (first, last) if last - first <= _FORTNIGHT else (day, day)
        if (start := min(start, day - timedelta(1))) > (self.history.results_to or date.min):
            return []
        return self.history.results.filter(
            pl.col("discipline") == self.discipline.name,
            pl.col("category").fill_null(sex) == sex,
            pl.col("date").is_between(start, end + _MOVED),
        ).partition_by("race_id")

    def races_that_day(self) -> list[pl.DataFrame]:
        """Those of its day and sex whose title is of its kind, or names no discipline at all."""
        sport, sex, kind = self.history.sport, self.event.sex, self.discipline.kind
        if self.event.date > (self.history.results_to or date.min):
            return []
        rows = self.history.results.filter(
            pl.col("date") == self.event.date,
            pl.col("category").fill_null(sex) == sex,
            bool(self.discipline.legs) != INDIVIDUAL,
        )

        def fits(title: str) -> bool:
            if found := sport.find(title):
                return bool(kind) and found.kind == kind
            return bool(sport.disciplines) or UNNAMED in (title, self.event.event)

        return [race for race in rows.partition_by("race_id") if fits(race["discipline"][0])]

    def enter(self, earlier: list["RaceStage"]) -> None:
        last = self.history.attendance.last_held(self.discipline.name, self.event.sex)
        parent = next((stage for stage in earlier[::-1] if self._follows(stage)), None)
        if self.event.follows and (self.discipline.legs or not parent or parent.left_out):
            raise FormbookError(
                f'{self.event.title} cannot follow "{self.event.follows}". Both must be '
                "individual races of one pool, and the first must be held or still to come."
            )
        if self.result is not None:
            self.race = Race(self.event, _placed(self.result))
        elif self.event.points and self.event.date < self.history.next_day:
            self.left_out = NO_RESULT
        elif last and last >= self.event.date + timedelta(bool(self.event.follows)):  # on one day
            self.left_out = "the ratings already know later races, and its result was not given"
        elif self.discipline not in self.history.sport.disciplines and last is None:
            self.left_out = "no history"
        elif self.discipline.legs:
            self._enter_teams()
        elif not parent and (twin := next(filter(self._is_like, earlier), None)) and twin.race:
            self.entrants = twin.entrants
            self.race = replace(twin.race, rules=self.event, depth=DEEPEST)
        else:
            self._enter_athletes(parent)
        if self.race and self.race.field and not self.race.parent:
            self._qualify_from(earlier, self.race)

    def _qualify_from(self, stages: list["RaceStage"], race: Race) -> None:
        own = (s for s in stages if s.event.pool == self.event.pool and not s.discipline.legs)
        race.earlier = tuple(s.race for s in own if s.race and s.event.sex == self.event.sex)
        race.qualify, race.scale = self.qualify, self.history.sport.points
        for earlier in race.earlier if self.qualify and self.qualify.days else ():
            earlier.depth = max(earlier.depth, len(earlier.rules.points or race.scale))

    def _enter_athletes(self, parent: "RaceStage | None") -> None:
        event, name, limit = self.event, self.discipline.name, self.field
        quota: int | None = self.quota
        follows, needed = None, min(_ORDER_KNOWN, limit or _ORDER_KNOWN)
        if parent and parent.result is not None and parent.result["place"].count() >= needed:
            rows, quota, limit = self._qualified(parent.result), None, None
        elif parent and parent.race and parent.entrants:
            # Level start places tell the model that it is a pursuit. The simulation adds the order.
            rows = parent.entrants.start_list.with_columns(
                date=event.date,
                discipline=pl.lit(name),
                start_place=1 if event.head_start else None,
            )
            follows, limit = parent.race, limit or rows.height
            follows.depth = max(follows.depth, limit)
        else:
            known = (self.squads, self.history.attendance, self.history.sport)
            rows = squads.candidates(*known, event, name, event.sex, self.quota)
            if self.is_distant:
                rows = rows.with_columns(pl.lit(None, pl.String).alias(c) for c in _PLACE)
            if limit and rows.height:
                available = pl.col("available")
                rows = rows.with_columns(p_start=available * (limit / available.sum()).clip(0, 1))
            if parent and parent.result is not None:
                self.note = (
                    f"The {parent.event.title} has under {needed} places, so the "
                    f"{event.title} is forecast without its start order. Give the whole result."
                )
        if rows.is_empty():
            self.left_out = "no athletes"
            return
        self.history.check_field(rows, event.title, ONE_FIELD)
        self.entrants = Entrants(self.model, self.history.sport, rows)
        if outlook := self.entrants.outlook:
            table = rows.select(*_ENTRY, members=pl.concat_list("athlete"))
            lay_offs = self.history.sport.lay_offs
            self.race = Race(event, table, outlook, quota, limit, follows, lay_offs=lay_offs)

    def _is_like(self, other: "RaceStage") -> bool:
        """Distant races for points share one outlook, in which the venue plays no part."""
        mine, theirs = (
            (stage.history.name, stage.discipline, stage.event.sex, stage.quota, stage.field)
            for stage in (self, other)
        )
        if mine != theirs or not (self.is_distant and other.is_distant) or other.event.follows:
            return False
        return bool(other.entrants and not other.entrants.start_list["start_place"].count())

    def _follows(self, other: "RaceStage") -> bool:
        event = self.event
        if other.event.pool != event.pool or other.discipline.legs:
            return False
        if event.follows:
            return is_among(other.event, [event.follows])
        return other.event.sex == event.sex and other.discipline.name in self.discipline.follows

    def _qualified(self, result: pl.DataFrame) -> pl.DataFrame:
        """A pursuit's real start list, less those since taken out of the squads."""
        rows = result.filter(INDIVIDUAL, pl.col("place") <= (self.field or result.height))
        rows = rows.with_columns(
            start_place="place", gap=pl.col("time") - pl.col("time").min(), bib=None
        )
        if not self.event.head_start:
            rows = rows.with_columns(start_place=None, gap=None)
        out = self.squads.filter(pl.col("p_start") == 0)["athlete"]
        rows = rows.filter(~pl.col("athlete").is_in(out.implode())).sort("nation", "athlete")
        start_list = squads.at_event(rows, self.event, self.discipline.name)
        return start_list.with_columns(p_start=1.0, available=1.0, named=True, personal=False)

    def _enter_teams(self) -> None:
        model, sport = self.model, self.history.sport
        if not forecasts_teams(model):
            self.left_out = f"the model {model.name} does not forecast teams"
            return
        neutral = [nation_code(nation) for nation in self.event.neutral]
        eligible = self.squads.filter(~pl.col("nation").is_in(neutral, nulls_equal=True))
        legs = squads.by_leg(eligible, self.history.attendance, sport, self.event, self.quota)
        if any(leg.is_empty() for leg in legs) or (rows := line_ups(model, sport, legs)).is_empty():
            self.left_out = "no nation has enough athletes"
            return
        self.history.check_field(rows, self.event.title, ONE_FIELD)
        self.entrants = Entrants(model, sport, rows)
        if self.entrants.outlook:
            table = self.entrants.names.with_columns(available=1.0, named=True, personal=False)
            self.race = Race(self.event, table, self.entrants.outlook)


def _placed(result: pl.DataFrame) -> pl.DataFrame:
    """A held race's athletes or teams, in order."""
    rows = result.filter(STARTED)
    table = rows.select("athlete", "nation", pl.concat_list("athlete").alias("members"), "place")
    if rows["team"].count():
        table = rows.group_by("team", maintain_order=True).agg(
            pl.col("nation").first(), pl.col("athlete").alias("members"), pl.col("place").min()
        )
    return table.sort("place", nulls_last=True, maintain_order=True)


def prepare(stages: list[RaceStage]) -> list[RaceStage]:
    """Stages in date order, each paired with the nearest race of its kind or else entered."""
    first, last = stages[0].event.date, stages[-1].event.date
    pairs = [(stage, race) for stage in stages for race in stage.races_near(first, last)]
    pairs += [(stage, race) for stage in stages for race in stage.races_that_day()]
    taken = set()
    for stage, race in sorted(pairs, key=lambda pair: abs(pair[1]["date"][0] - pair[0].event.date)):
        if stage.result is None and (key := (stage.event.pool, race["race_id"][0])) not in taken:
            stage.result = race
            taken.add(key)
    # Of two events on one day, a pursuit comes second.
    stages = sorted(
        stages, key=lambda s: (s.event.date, bool(s.event.follows or s.discipline.follows))
    )
    for number, stage in enumerate(stages):
        stage.enter(stages[:number])
    return stages
