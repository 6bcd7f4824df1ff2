"""The fixture policies of one run: applying them, and saying what they did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from itertools import permutations
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from formbook.adjustments.points import conversion
from formbook.adjustments.shifts import Adjusted
from formbook.arrays import Floats
from formbook.competitions.competition import Competition, has_run_in
from formbook.competitions.itinerary import fixture_table, possible_sides
from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.competitions.stages.knockout import Knockout
from formbook.data import cache
from formbook.data.matches import conform, teams_of
from formbook.data.readers import DateOrder
from formbook.goals.model import Forecaster
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.notes import Note, Remedy, command
from formbook.pools import team_figures
from formbook.pools.fitting import Fit
from formbook.pools.history import History
from formbook.pools.policies import FOR_LEAGUES, FOR_TOURNAMENTS, NAMES, Choices, Policies, choose
from formbook.pools.provenance import Provenance
from formbook.streams import Stream

if TYPE_CHECKING:
    from formbook.adjustments.market.moves import Moves
    from formbook.methods.venues.circumstances import Circumstances
    from formbook.methods.venues.effects import VenueEffect

Kept = TypeVar("Kept")

_SWAP = [1, 0, 4, 3, 2]


def policies_for(
    choices: Choices, history: History, competition: Competition, dates: DateOrder | None
) -> Policies:
    """Clubs over a season take a league's policies. Any other takes the venue effects."""
    of_league = competition.season or (competition.is_long and history.kind == "clubs")
    return choose(
        choices, history.pool, history.names, dates, FOR_LEAGUES if of_league else FOR_TOURNAMENTS
    )


@dataclass(frozen=True)
class Adjuster:
    """The forecasts of known matches with the policies laid on, for `match` and for simulations."""

    history: History
    policies: Policies
    on: date  # when a match with no date, or overdue, is played
    progress: Progress | None = None
    # Adjusters that differ only in their policies may share what those do not change.
    kept: dict[object, Any] = field(default_factory=dict)
    market: "Moves | None" = None  # for the whole schedule

    def __post_init__(self) -> None:
        for name in sorted(self.policies.on & set(NAMES)):
            self.history.sport.require_football(f"The policy {name}")

    @property
    def competition(self) -> Competition | None:
        return self.progress.competition if self.progress else None

    @property
    def schedule(self) -> Sequence[Match]:
        return self.progress.matches if self.progress else ()

    @property
    def active(self) -> bool:
        return bool(self.policies.on)

    @cached_property
    def effects(self) -> list["VenueEffect"]:
        on = [name for name in self.policies.effects if name in self.policies.on]
        if not on:
            return []
        from formbook.methods.venues.effects import VenueEffect

        rate = conversion(self.history.kind)
        return [VenueEffect(name, self.policies.effects[name], rate) for name in on]

    @cached_property
    def squad_values(self) -> dict[str, float]:
        if "squad" not in self.policies.on:
            return {}
        return team_figures.squad_values(self.history, self.policies.squad_files, self.on)

    def once(self, make: Callable[[], Kept], *key: object) -> Kept:
        if key not in self.kept:
            self.kept.setdefault(key, make())  # another thread may have been quicker
        return self.kept[key]

    def _described(self, table: Callable[[], pl.DataFrame], *key: object) -> pl.DataFrame:
        on, homes = self.policies.on, repr(self.policies.homes)
        form = "form" in on and self.policies.effects["form"]["half_life_days"]
        key = *key, homes, form, *self.squad_values.items()
        return self.once(lambda: self._circumstances.describe(table()), *key)

    @cached_property
    def _circumstances(self) -> "Circumstances":
        from formbook.methods.venues import pool_inputs
        from formbook.methods.venues.circumstances import Circumstances

        def yardstick() -> Fit:
            return self.once(lambda: pool_inputs.yardstick(self.history), "yardstick")

        history, policies, values = self.history, self.policies, self.squad_values
        half_life = policies.effects["form"]["half_life_days"]
        since = min(self.on, self.competition.start) if self.competition else self.on
        return Circumstances(
            pool_inputs.homes(history, policies.homes),
            pool_inputs.recent_form(history, yardstick(), half_life, since)
            if "form" in policies.on
            else None,
            pool_inputs.squad_surplus(yardstick(), values, self.on) if values else {},
        )

    @property
    def _possible(self) -> pl.DataFrame:
        assert self.competition
        return self._described(
            partial(possible_sides, self.competition, self.schedule, self.on), "ties"
        )

    def stack(
        self, fit: Fit, matches: Sequence[Match], model: Forecaster | None = None
    ) -> Adjusted:
        """Every adjustment that needs no table. A played match keeps its pre-match forecast."""
        competition, news = self.competition, self.policies.matchday
        hosts, season = (competition.spec.hosts, competition.season) if competition else ((), None)
        which = "all" if matches is self.schedule else tuple((m.key, m.home) for m in matches)
        bare = self.once(
            partial(fixture_table, matches, self.schedule, hosts, season, self.on), which
        )
        described = self.effects or (news and news.reads_weather)
        fixtures = self._described(lambda: bare, which) if described else bare
        parent = self.once(
            partial(_rates, fit, model or fit.model, matches, bare), id(fit), id(model), which
        )
        stack = Adjusted(fixtures, parent).then(*self.policies.standing(fit.model), *self.effects)
        stack = self.policies.with_news(stack, [match.day for match in matches])
        if self.market and self.progress:
            coming = np.array([not match.result for match in matches], np.bool_)
            moved = self.market.shift(self.progress.sides, coming)
            stack = stack._replace(shifts=(*stack.shifts, moved))
        return stack

    def motivated(
        self, known: Adjusted, scores: ScoreDistribution, asked: int | None = None
    ) -> Adjusted:
        """Add the motivation that today's table gives. No seed changes a match's forecast."""
        policy, progress, stream = self.policies.motivation, self.progress, Stream("motivation")
        if policy and progress and has_run_in(progress.competition):
            from formbook.methods.leagues.motivation import Motivation
            from formbook.methods.leagues.timetable import Timetable

            timetable = Timetable(progress)
            if left := timetable.today(stream, asked):
                return known.then(Motivation(policy, left, scores, stream, timetable.positions))
        return known

    def knockouts(self, known: Adjusted) -> dict[str, Floats]:
        """The `shifts` of a `Simulation`, given the stack of the whole schedule.

        A real pairing gets all that its stack has. Any other gets the venue effects of its path,
        each side's news on its day, and a market's moves.
        """
        competition, shifts, news = self.competition, dict[str, Floats](), self.policies.matchday
        if not (competition and competition.knockouts and (self.active or news or self.market)):
            return shifts
        rounds, teams = competition.knockouts, competition.teams
        shapes = [(stage.rules.games, len(stage.pairings), len(teams), 2) for stage in rounds]
        ends = np.cumsum(np.prod(shapes, axis=1)) // 2
        gains = np.zeros((ends[-1], 2))
        for effect in self.effects:
            gains += effect.conversion.per_point * effect.points(self._possible)
        for stage, shape, part in zip(rounds, shapes, np.split(gains, ends[:-1]), strict=True):
            shifts[stage.key] = np.multiply.outer(part.reshape(shape).swapaxes(2, 3), [1, -1])
            if news:
                shifts[stage.key] += news.in_ties(teams, _days(stage, self.on))[:, :, None]
            if self.market:
                shifts[stage.key] += self.market.in_ties
        for match, change in zip(self.schedule, np.nan_to_num(known.change), strict=True):
            for team, own in zip((match.home, match.away), change, strict=True):
                if match.knockout:  # a team plays one tie in a round, whichever that is
                    shifts[match.knockout.key][match.leg, :, :, competition.index[team]] = own, 0
        return shifts

    def notes(self, known: Adjusted, knockouts: bool = False) -> list[str]:
        """What the policies that are on lack, for these fixtures and perhaps the `knockouts`."""
        notes, on = self.policies.idle(), self.policies.on
        if not self.effects:
            return notes
        from formbook.methods.venues import pool_inputs
        from formbook.methods.venues.effects import MEASURES

        for effect in self.effects:
            tables = [known.fixtures, *([self._possible] if knockouts else [])]
            if not any(effect.can_act(table) for table in tables):
                needs = MEASURES[effect.name].needs
                mend = Remedy(f"It needs {needs}.")
                notes.append(Note(f"The {effect.name} effect is on, but idle.", mend))
        if on & {"altitude", "heat"}:
            everyone = self.competition if knockouts else None
            teams = everyone.teams if everyone else teams_of(known.fixtures)
            notes += self._circumstances.gaps(teams, "altitude" in on)
        if "form" in on and not pool_inputs.is_whole(self.history):
            text = "Form counts only the results at hand, not those inside the shipped ratings."
            update = command("update", self.history.pool)
            notes.append(Note(text, Remedy("{} fetches the rest.", update)))
        return notes

    def recorded(self, made: Provenance) -> Provenance:
        if self.policies.on:
            made = replace(
                made, configuration={**made.configuration, "policies": self.policies.settings()}
            )
        if self.squad_values:
            made.configuration["policies"]["squad"]["data_hash"] = cache.digest(self.squad_values)
        return made


def _days(stage: Knockout, on: date) -> list[list[date]]:
    """By leg and tie."""
    legs = zip(*(pairing.legs for pairing in stage.pairings), strict=True)
    return [[max(setting.date or on, on) for setting in leg] for leg in legs]


def _rates(fit: Fit, model: Forecaster, matches: Sequence[Match], fixtures: pl.DataFrame) -> Rates:
    """In the order in which the matches list their sides. A model takes the host first."""
    flat, turned = np.full((len(matches), 5), np.nan), np.zeros(len(matches), np.bool_)
    if coming := [k for k, match in enumerate(matches) if not match.result]:
        turn = pl.col("host").eq_missing(pl.col("away_team"))
        sides = {
            a: pl.when(turn).then(b).otherwise(a)
            for a, b in permutations(("home_team", "away_team"))
        }
        turned[coming] = fixtures[coming].select(turn).to_series()
        flat[coming] = model.rates(
            conform(fixtures[coming].with_columns(**sides, round=None))
        ).flat()
    rows = {k: match.result["row"] for k, match in enumerate(matches) if match.result}
    if played := [k for k, row in rows.items() if row is not None]:
        theirs = [rows[k] for k in played]
        flat[played] = fit.forecasts.take(theirs).flat()
        turned[played] = fit.home_teams.gather(theirs) != fixtures["home_team"].gather(played)
    return Rates.from_flat(np.where(turned[:, None], flat[:, _SWAP], flat))
