"""A match's chances minute by minute, from its goals and red cards."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from formbook.data.match_state import (
    BREAKS,
    FULL_TIME,
    KICK_OFF,
    OVER,
    Clock,
    MatchState,
    no_extra_time,
    which_period,
)
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.matches.events import OWN_GOAL, RED_CARD, Event, read_events
from formbook.errors import FormbookError
from formbook.forecasts.live_match import LiveForecast, Sides, clock_of
from formbook.forecasts.match_result import MatchForecast
from formbook.notes import Note, Remedy, option

_COLUMNS: dict[str, Any] = {"minute": pl.String, "event": pl.String}
_COLUMNS |= dict.fromkeys(("home_score", "away_score", "home_red", "away_red"), pl.Int64)
_COLUMNS |= dict.fromkeys(("p_home", "p_draw", "p_away", "p_home_through"), pl.Float64)


def follow(
    game: MatchForecast,
    source: Source,
    minute: float | str | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> LiveForecast:
    """The match as it stood at a minute, or else at its end, with all that went before."""
    game.scores.require_football("A match in progress")
    teams, made, notes = (game.home, game.away), game.provenance, list(game.notes)
    events, day = read_events(source, Sides(game).find, teams, made.cutoff, dates, encoding)
    events = _in_order(game, events)
    if minute is None:
        end = Clock(120, OVER) if events and events[-1].clock.in_extra_time else FULL_TIME
        mend = Remedy("If it is still being played, give {}.", option("--minute"))
        notes.append(Note("The events are taken to be the whole match.", mend))
    else:
        end = clock_of(game, minute)
    if any(event.kind == OWN_GOAL and not event.score for event in events):
        notes.append("An own goal is added to the score of the team that is named with it.")
    if day and made.results_to and day <= made.results_to:
        mend = Remedy("For those of its eve, give {}.", option(f"--as-of {day}"))
        notes.append(Note(f"The ratings know results from after this match of {day}.", mend))
    return replace(_played_to(game, events, end), notes=notes, date=day or game.date)


def replay(game: MatchForecast, events: Sequence[Event]) -> LiveForecast:
    """A match that is over. Level after 90 minutes, it has any extra time that its rules give."""
    events = _in_order(game, events)
    lead = sum(1 - 2 * e.side for e in events if e.kind != RED_CARD and not e.clock.in_extra_time)
    goes_on = game.extra_time and lead + game.first_leg_lead == 0
    return _played_to(game, events, Clock(120, OVER) if goes_on else FULL_TIME)


def _played_to(game: MatchForecast, events: Sequence[Event], end: Clock) -> LiveForecast:
    teams = game.home, game.away
    is_decider = game.may_be_decider and (game.settles_tie or end.in_extra_time)
    rows, state = [], MatchState(KICK_OFF)
    for clock in _clocks([event.clock for event in events], end):
        now = [event for event in events if event.clock == clock]
        state = state._replace(clock=clock)
        for event in now:
            state = _after(state, event, teams)
        if clock == (91, 0) and not now and state.score[0] + game.first_leg_lead != state.score[1]:
            raise FormbookError(f"--minute {end}: the events leave no need for extra time.")
        priced = LiveForecast.of(game, state)
        words = ", ".join(f"{event.kind} {teams[event.side]}" for event in now) or None
        chances = priced.p_home, priced.p_draw, priced.p_away
        through = priced.through if is_decider else None
        rows.append((str(clock), words, *state.score, *state.red, *chances, through))
    timeline = pl.DataFrame(rows, _COLUMNS, orient="row")
    timeline = timeline.drop("p_home_through") if through is None else timeline
    return replace(priced, timeline=timeline)


def _in_order(game: MatchForecast, events: Sequence[Event]) -> list[Event]:
    """A bare 93 is in stoppage time or in extra time, where the rest leaves no doubt."""
    goals = [e.side for e in events if e.kind != RED_CARD and not e.clock.in_extra_time]
    level = goals.count(0) + game.first_leg_lead == goals.count(1)
    goes_on = any(event.clock.in_extra_time and not event.doubtful for event in events)
    settled = []
    for event in events:
        clock, stoppage = event.clock, event.doubtful and event.clock.as_stoppage
        if stoppage and (game.extra_time is False or not (level or goes_on or game.extra_time)):
            clock = stoppage
        elif stoppage and not (level and goes_on):
            raise FormbookError(f"{event.place}: {which_period(clock)}")
        if clock.in_extra_time and game.extra_time is False:
            raise FormbookError(f"{event.place}: {no_extra_time(clock)}")
        if clock.in_extra_time and not level:
            raise FormbookError(
                f"{event.place}: minute {clock} is in extra time, but the 90 minutes did not end "
                "level. Mend the events, or for a second leg give --competition."
            )
        settled.append(event._replace(clock=clock))
    return sorted(settled, key=lambda event: (event.clock, sum(event.score or ())))


def _clocks(of_events: Sequence[Clock], end: Clock) -> Iterator[Clock]:
    """Each minute up to the end, with as many added ones as are known to have been played."""
    known = [clock for clock in (*of_events, end) if clock.added != OVER]
    for minute in range(int(end.minute) + 1):
        last = max((clock.added for clock in known if clock.minute == minute), default=0)
        added = [*range(last + 1), *[OVER] * (minute in BREAKS)]
        yield from (clock for each in added if (clock := Clock(minute, each)) < end)
    yield end


def _after(state: MatchState, event: Event, teams: tuple[str, str]) -> MatchState:
    card = event.kind == RED_CARD
    home, away = state.red if card else state.score
    more = home + 1 - event.side, away + event.side
    state = state._replace(red=more) if card else state._replace(score=more)
    if fault := state.fault(*teams):
        raise FormbookError(f"{event.place}: {fault}")
    if event.score and not card and event.score != state.score:
        raise FormbookError(
            "{}: the score is given as {}-{}, but the goals so far make it {}-{}. Mend one.".format(
                event.place, *event.score, *state.score
            )
        )
    return state
