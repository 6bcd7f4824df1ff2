"""The compiled pass over history: a Kalman filter whose observations are goals and odds.

All matches of a date are forecast, then absorbed in turn. Time passes for a team only when it
plays, which is exact because teams drift independently.
"""

import math

from formbook.arrays import Flags, Floats, Integers
from formbook.compiled import kernel
from formbook.goals.dynamic import belief, travel
from formbook.goals.dynamic.adaptation import catch_up, follow, teach
from formbook.goals.dynamic.belief import DRIFT, ENTRY, VARIANCE, Effects, StrengthState
from formbook.goals.dynamic.covariance import Pending, between, cell, flush, learn, mirror
from formbook.goals.dynamic.effects import Terms
from formbook.goals.dynamic.evidence import Observations
from formbook.goals.dynamic.observation import Moments, Update, after, joined, weigh, weigh_odds
from formbook.goals.dynamic.parameters import Parameters
from formbook.goals.fixtures import Fixtures

_COMPANY_RATE = 0.04
_PAR_RATE = 0.001
_MISPRICING_RATE = 0.15

_strength_on = kernel(belief.strength_on)
_effect_on = kernel(belief.effect_on)
_debut = kernel(belief.debut)
_placing = kernel(belief.placing)
_meeting = kernel(belief.meeting)
_remoteness = kernel(travel.remoteness)


@kernel
def run(
    p: Parameters,
    f: Fixtures,
    readings: Observations,
    d: Terms,
    s: StrengthState,
    e: Effects,
    q: Pending,
    rows: tuple[int, int],
    known: int,
    forecasts: Floats,
) -> int:
    """Absorb a run of rows into `s` and `e`, and put each one's `Moments` in `forecasts`.

    Teams must be numbered in order of appearance. The first `known` have played before, and the
    new count is returned.
    """
    start, end = rows
    while start < end:
        stop, veterans = _end_of_day(f.day, start), known
        s.founded[0] = min(s.founded[0], f.day[start])
        for match in range(start, stop):
            _advance(p, f, d, s, e, match)
        for match in range(start, stop):
            home, away = f.home[match], f.away[match]
            known = max(known, home + 1, away + 1)
            _admit(p, s, home, away, veterans, f.day[match])
            _admit(p, s, away, home, veterans, f.day[match])
            shares = _shares(s, q, home, away)
            forecast = _moments(p, f, d, s, e, match, shares[0] + shares[1], d.rated)
            for k in range(4):
                forecasts[match, k] = forecast[k]
        for match in range(start, stop):
            home, away = f.home[match], f.away[match]
            shares = _shares(s, q, home, away)
            doubt = d.scale[match] ** 2 * (shares[0] + shares[1])
            prior = _moments(p, f, d, s, e, match, doubt, d.learnt)
            priced = _weigh_odds(p, prior, readings, e, d.odds_slot[match], f.day[match], match)
            played = weigh(p, after(prior, priced), readings, match)
            evidence = joined(prior, priced, played)
            _note_company(s, home, away)
            _update_strengths(f, d, s, q, match, known, evidence)
            # Odds follow the teams' changes themselves, so a priced match teaches no setting.
            division = -1 if priced.gap_shrink > 0 else d.division[match]
            _adapt(s, e, d.adapting, division, (home, away), shares, evidence)
            _update_effects(p, d, e, match, evidence, priced.gap_shrink > 0)
            if priced.gap_shrink > 0:  # the market is less sure than its odds make the filter
                s.mean[home] += p.odds_reaction * played.gap_push
                s.mean[away] -= p.odds_reaction * played.gap_push
        start = stop
    flush(s.covariance, q)
    mirror(s.covariance, q)
    return known


@kernel
def _weigh_odds(
    p: Parameters,
    prior: Moments,
    readings: Observations,
    e: Effects,
    slot: int,
    day: float,
    match: int,
) -> Update:
    """What a match's odds say, if it has any. They also teach the bias of their own total."""
    home, away = readings.market[match, 0], readings.market[match, 1]
    if math.isnan(home):
        return Update(0.0, 0.0, 0.0, 0.0)
    bias, doubt = _effect_on(e, slot, day)
    evidence = weigh_odds(p, prior, home, away, bias, doubt)
    e.mean[slot], e.clock[slot] = bias + doubt * evidence.total_push, day
    e.variance[slot] = doubt * (1 - doubt * evidence.total_shrink)
    return evidence


@kernel
def _end_of_day(days: Floats, start: int) -> int:
    stop = start + 1
    while stop < len(days) and days[stop] == days[start]:
        stop += 1
    return stop


@kernel
def _advance(
    p: Parameters, f: Fixtures, d: Terms, s: StrengthState, e: Effects, match: int
) -> None:
    """Bring the two teams, and the effects on their match, up to its day."""
    day = f.day[match]
    for team in (f.home[match], f.away[match]):
        if s.clock[team] < day:
            s.mean[team], gained = _strength_on(p, s, team, day)
            s.covariance.cells[cell(s.covariance, team, team)] += gained
            s.response[team, VARIANCE, DRIFT] += gained
            s.clock[team] = day
    for term in range(len(d.in_gap)):
        slot = d.slot[match, term]
        e.mean[slot], e.variance[slot] = _effect_on(e, slot, day)
        e.clock[slot] = day


@kernel
def _admit(
    p: Parameters, s: StrengthState, team: int, opponent: int, veterans: int, day: float
) -> None:
    """Give a team its first rating, unless it has one."""
    if s.clock[team] < math.inf:
        return
    shift, variance = _debut(p, s, day)
    s.covariance.cells[cell(s.covariance, team, team)] = variance
    s.response[team, VARIANCE, ENTRY] = variance
    if opponent < veterans:
        s.company[team] = s.company[opponent]
        s.mean[team] = _placing(p, s.mean[opponent], s.company[opponent]) + shift
    else:
        s.company[team] = s.mean[team] = s.par[0] + shift
    s.clock[team] = day


@kernel
def _moments(
    p: Parameters,
    f: Fixtures,
    d: Terms,
    s: StrengthState,
    e: Effects,
    match: int,
    gap_variance: float,
    uncertain: Flags,
) -> Moments:
    """Sum a match's terms, adding the variance of the `uncertain` ones to the strengths' own."""
    home, away = s.mean[f.home[match]], s.mean[f.away[match]]
    gap, total = _meeting(p, s, home, away, d.scale[match], f.at_home[match])
    total_variance = 0.0
    for term in range(len(d.in_gap)):
        slot, loading = d.slot[match, term], d.loading[match, term]
        variance = loading * loading * e.variance[slot] * uncertain[term]
        if d.in_gap[term]:
            gap += loading * e.mean[slot]
            gap_variance += variance
        else:
            total += loading * e.mean[slot]
            total_variance += variance
    return Moments(gap + d.offset[match], total, gap_variance, total_variance)


@kernel
def _note_company(s: StrengthState, home: int, away: int) -> None:
    s.company[home] += _COMPANY_RATE * (s.mean[away] - s.company[home])
    s.company[away] += _COMPANY_RATE * (s.mean[home] - s.company[away])
    s.par[0] += _PAR_RATE * ((s.mean[home] + s.mean[away]) / 2 - s.par[0])


@kernel
def _shares(s: StrengthState, q: Pending, home: int, away: int) -> tuple[float, float]:
    """Each side's covariance with its lead over the other. They sum to the lead's variance."""
    c = s.covariance
    shared = between(c, q, home, away)
    return between(c, q, home, home) - shared, between(c, q, away, away) - shared


@kernel
def _adapt(
    s: StrengthState,
    e: Effects,
    slots: Integers,
    division: int,
    sides: tuple[int, int],
    shares: tuple[float, float],
    seen: Update,
) -> None:
    home, away = s.response[sides[0]], s.response[sides[1]]
    if division >= 0:
        teach(e, slots, division, home, away, seen)
    follow(home, away, shares, seen)
    if division >= 0:
        s.mean[sides[0]] += catch_up(e, slots, division, home)
        s.mean[sides[1]] += catch_up(e, slots, division, away)


@kernel
def _update_strengths(
    f: Fixtures, d: Terms, s: StrengthState, q: Pending, match: int, known: int, evidence: Update
) -> None:
    """A match across a border moves both countries' clubs, but leaves the two uncorrelated."""
    home, away, scale = f.home[match], f.away[match], d.scale[match]
    push, root = scale * evidence.gap_push, scale * math.sqrt(evidence.gap_shrink)
    if d.abroad[match] and between(s.covariance, q, home, away) == 0:
        learn(s.covariance, q, s.mean, (home, home), known, (push, root))
        learn(s.covariance, q, s.mean, (away, away), known, (-push, root))
    else:
        learn(s.covariance, q, s.mean, (home, away), known, (push, root))


@kernel
def _update_effects(
    p: Parameters, d: Terms, e: Effects, match: int, evidence: Update, priced: bool
) -> None:
    """Odds pin a rating to the market's, whose own error no further odds can reveal."""
    for term in range(len(d.in_gap)):
        slot, in_gap = d.slot[match, term], d.in_gap[term]
        if not d.learnt[term]:
            e.variance[slot] += _MISPRICING_RATE * (priced * p.mispricing - e.variance[slot])
            continue
        c = d.loading[match, term] * e.variance[slot]
        e.mean[slot] += c * (evidence.gap_push if in_gap else evidence.total_push)
        e.variance[slot] -= c * c * (evidence.gap_shrink if in_gap else evidence.total_shrink)


@kernel
def journeys(circles: Floats, f: Fixtures, journey: Floats) -> None:
    """Fill in `travel.journeys` for each match as of its day, and widen the circles in place."""
    start = 0
    while start < len(f.day):
        stop = _end_of_day(f.day, start)
        for match in range(start, stop):
            home, away, host = f.home[match], f.away[match], f.host[match]
            if f.at_home[match]:
                journey[match] = _between(circles, away, home)
            elif host >= 0 and host != home and host != away:
                journey[match] = _between(circles, away, host) - _between(circles, home, host)
        for match in range(start, stop):
            home, away = f.home[match], f.away[match]
            circles[home, away] = circles[away, home] = math.sqrt(circles[home, away] ** 2 + 1)
            for team in (home, away):
                circles[team, team] = math.sqrt(circles[team, team] ** 2 + travel.OWN_WEIGHT)
        start = stop


@kernel
def _between(circles: Floats, first: int, second: int) -> float:
    shared = first_size = second_size = 0.0
    for team in range(len(circles)):
        shared += circles[first, team] * circles[second, team]
        first_size += circles[first, team] ** 2
        second_size += circles[second, team] ** 2
    return float(_remoteness(shared, first_size, second_size))
