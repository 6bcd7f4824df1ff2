"""A Kalman filter for each athlete, fed by finishing places.

The state is a level, form, a streak, and a trait for each discipline and group of disciplines.
A place is read as the performance that it takes to reach that place in that field.
"""

import math
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats, Integers
from formbook.compiled import kernel
from formbook.races.dynamic.field import CURVE_POINTS, exceeds, to_cutoffs
from formbook.races.dynamic.parameters import Parameters

LEVEL, FORM, STREAK, TRAITS = range(4)
RANKED, UNRANKED, SLOW = range(3)
_YEAR = 365.25
_TEAM_NOISE = 0.3  # of a team's place as evidence, beyond its members' own luck
# These two were chosen on the seasons to 2021/22.
_RUNNER_UP_SD = 0.7  # of the best performance that a winner had to beat
_USUAL_UPSET = 0.6  # the mean square of a race's surprises, over their variances


class Skills(NamedTuple):
    mean: Floats  # (athlete, component)
    covariance: Floats
    days: Floats  # (athlete, 2): the first race and the latest; NaN before the first
    trait_sd: Floats  # by component; 0 for those that are not traits


class Starts(NamedTuple):
    """Rows of whole races, in date order."""

    bounds: Integers  # where each race begins, and the last one ends
    day: Floats  # by race
    loading: Floats  # by race: how much each component counts
    athlete: Integers
    head_start: Floats  # 0 where there is none
    team: Integers  # team-mates share a number, and are neighbours


class Finishes(NamedTuple):
    outcome: Integers
    rank: Floats  # ties share the mean of their ranks
    time: Floats  # minus the time, in standard deviations of the race; NaN if not known
    course_time: Floats


class Estimates(NamedTuple):
    """For each row, what was believed before its race."""

    parts: Floats  # (row, 4): level, form, streak and the sum of the traits that count
    variance: Floats
    lasting: Floats  # the covariance of skill with level and form, over their deviation
    away: Floats  # days since the last race; NaN at a debut
    career: Floats  # days since the first

    @classmethod
    def empty(cls, rows: int) -> "Estimates":
        return cls(np.zeros((rows, 4)), *np.zeros((4, rows)))


class _Room(NamedTuple):
    """What the filter works in."""

    by_starter: Floats  # (5, the largest field)
    by_component: Floats
    curve: Floats


def estimate(skills: Skills, starts: Starts, race: int, p: Parameters, out: Estimates) -> None:
    """Move a race's athletes on to its day, and write down what is expected of them."""
    _estimate(skills, starts, race, p, np.empty(len(skills.trait_sd)), out)


def filter_races(
    skills: Skills, starts: Starts, finishes: Finishes, table: Floats, p: Parameters, out: Estimates
) -> Floats:
    """Estimate and absorb each race. Returns each row's performance less its expected one."""
    surprise, largest = np.zeros(len(starts.athlete)), np.diff(starts.bounds).max(initial=0)
    room = _Room(np.empty((5, largest)), np.empty(len(skills.trait_sd)), np.empty(CURVE_POINTS))
    _filter(skills, starts, finishes, table, p, room, out, surprise)
    return surprise


@kernel
def _estimate(
    skills: Skills, starts: Starts, race: int, p: Parameters, room: Floats, out: Estimates
) -> None:
    rows = range(starts.bounds[race], starts.bounds[race + 1])
    day, loading = starts.day[race], starts.loading[race]
    total, known = 0.0, 0
    for row in rows:
        i = starts.athlete[row]
        out.away[row] = day - skills.days[i, 1]
        if not math.isnan(out.away[row]):
            _age(skills, i, day, p, room)
            known += 1
            for k in range(len(loading)):
                total += loading[k] * skills.mean[i, k]
    for row in rows:
        i = starts.athlete[row]
        if math.isnan(out.away[row]):
            _debut(skills, i, day, total / known - p.debut_gap if known else 0.0, p)
        covariance, lasting = skills.covariance[i], 0.0
        for k in range(len(loading)):
            out.parts[row, min(k, TRAITS)] += loading[k] * skills.mean[i, k]
            lasting += loading[k] * (covariance[k, LEVEL] + covariance[k, FORM])
            if loading[k]:
                for j in range(len(loading)):
                    out.variance[row] += loading[k] * loading[j] * covariance[k, j]
        base = covariance[LEVEL, LEVEL] + covariance[FORM, FORM] + 2 * covariance[LEVEL, FORM]
        out.lasting[row] = lasting / math.sqrt(base)
        out.career[row] = day - skills.days[i, 0]


@kernel
def _filter(
    skills: Skills,
    starts: Starts,
    finishes: Finishes,
    table: Floats,
    p: Parameters,
    room: _Room,
    out: Estimates,
    surprise: Floats,
) -> None:
    for race in range(len(starts.day)):
        _estimate(skills, starts, race, p, room.by_component, out)
        first, end = starts.bounds[race], starts.bounds[race + 1]
        rows, count = room.by_starter, end - first
        mean, spread, members = rows[0, :count], rows[1, :count], rows[2, :count]
        for row in range(first, end):
            mean[row - first] = _sum(out.parts[row])
            spread[row - first] = math.sqrt(1 + out.variance[row])
        _as_teams(starts.team[first:end], mean, spread, members)
        _add_head_starts(mean, starts.head_start[first:end], p.carry)
        result = Finishes(
            finishes.outcome[first:end],
            finishes.rank[first:end],
            finishes.time[first:end],
            finishes.course_time[first:end],
        )
        weight = _read_result(result, mean, spread, table, p, room, surprise[first:end])
        for row in range(first, end):
            if weight[row - first] > 1e-3:
                size, noise = members[row - first], p.noise**2
                if size > 1:  # all that the team's place leaves open about the others is noise
                    noise = (size * spread[row - first]) ** 2 - out.variance[row]
                    noise += (size * _TEAM_NOISE) ** 2
                noise /= weight[row - first]
                i, loading = starts.athlete[row], starts.loading[race]
                _observe(skills, i, loading, size * surprise[row], noise, room.by_component)


@kernel
def _as_teams(teams: Integers, mean: Floats, spread: Floats, members: Floats) -> None:
    """Give each member the team's mean performance, that mean's spread, and the team's size."""
    first = 0
    while first < len(teams):
        size, total, squares = 0, 0.0, 0.0
        while first + size < len(teams) and teams[first + size] == teams[first]:
            total += mean[first + size]
            squares += spread[first + size] ** 2
            size += 1
        for i in range(first, first + size):
            members[i], mean[i], spread[i] = size, total / size, math.sqrt(squares) / size
        first += size


@kernel
def _sum(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


@kernel
def _debut(skills: Skills, i: int, day: float, level: float, p: Parameters) -> None:
    skills.mean[i, LEVEL], skills.days[i, 0], skills.days[i, 1] = level, day, day
    covariance = skills.covariance[i]
    covariance[LEVEL, LEVEL] = p.debut_sd**2
    covariance[FORM, FORM], covariance[STREAK, STREAK] = p.form_sd**2, p.streak_sd**2
    for k in range(TRAITS, len(covariance)):
        covariance[k, k] = skills.trait_sd[k] ** 2


@kernel
def _age(skills: Skills, i: int, day: float, p: Parameters, kept: Floats) -> None:
    """The level wanders, and grows early in a career. All else fades towards zero."""
    days = max(day - skills.days[i, 1], 0.0)
    mean, covariance = skills.mean[i], skills.covariance[i]
    kept[:] = math.exp(-days / _YEAR / p.trait_years)
    kept[LEVEL] = math.exp(-days / _YEAR * p.reversion)
    kept[FORM], kept[STREAK] = math.exp(-days / p.form_days), math.exp(-days / p.streak_days)
    for k in range(len(mean)):
        mean[k] *= kept[k]
        for j in range(len(mean)):
            covariance[k, j] *= kept[k] * kept[j]
        sd = p.form_sd if k == FORM else p.streak_sd if k == STREAK else skills.trait_sd[k]
        covariance[k, k] += sd**2 * (1 - kept[k] ** 2)
    span = _YEAR * p.growth_years
    grown = math.exp((skills.days[i, 0] - skills.days[i, 1]) / span) * -math.expm1(-days / span)
    mean[LEVEL] += p.growth * grown
    covariance[LEVEL, LEVEL] += (
        p.drift**2 * days / _YEAR + p.young_drift**2 * p.growth_years * grown
    )
    skills.days[i, 1] += days


@kernel
def _add_head_starts(mean: Floats, head_start: Floats, carry: float) -> None:
    """A start better than skill would predict was paid for in the race that earned it."""
    centre, squares, pursuit = _sum(mean) / len(mean), 0.0, False
    for i in range(len(mean)):
        squares += (mean[i] - centre) ** 2
        pursuit |= head_start[i] != 0
    if pursuit:
        scale = math.sqrt(1 + squares / len(mean))
        for i in range(len(mean)):
            mean[i] += carry * (scale * head_start[i] - (mean[i] - centre))


@kernel
def _read_result(
    result: Finishes,
    mean: Floats,
    spread: Floats,
    table: Floats,
    p: Parameters,
    room: _Room,
    surprise: Floats,
) -> Floats:
    """Write each starter's surprise, and return the weight that it deserves."""
    size, ranked = len(mean), 0
    weight, performance = room.by_starter[3, :size], room.by_starter[4, :size]
    for i in range(size):
        weight[i] = 1
        ranked += result.outcome[i] == RANKED
    # If more are unranked than mishaps explain, the rest fell short of some cut.
    cut = -np.inf
    if ranked < size * (1 - p.mishaps):
        performance[0] = ranked / (1 - p.mishaps)
        to_cutoffs(table, mean, spread, weight, room.curve, performance[:1])
        cut = performance[0]
    for i in range(size):
        performance[i] = result.rank[i] - 0.5 if result.outcome[i] == RANKED else ranked
        if result.outcome[i] == UNRANKED:
            slow = (1 - p.mishaps) * (1 - exceeds(table, (cut - mean[i]) / spread[i]))
            weight[i] = slow / (slow + p.mishaps)
    to_cutoffs(table, mean, spread, weight, room.curve, performance)
    for i in range(size if size > 2 else 0):
        if result.outcome[i] == RANKED and result.rank[i] == 1:
            # A win has no ceiling: it shows only that the best of the others was beaten.
            weight[i], performance[i] = 0, 0.65
            to_cutoffs(table, mean, spread, weight, room.curve, performance[i : i + 1])
            width = math.sqrt(spread[i] ** 2 + _RUNNER_UP_SD**2)
            gap, worth = _beyond((mean[i] - performance[i]) / width)
            performance[i] = mean[i] + width * gap
            weight[i] = worth * (spread[i] / width) ** 2 if math.isnan(result.time[i]) else 1
    _blend(performance, result.time, p.time_weight)
    _blend(performance, result.course_time, p.course_weight)
    total, precision = 0.0, 1e-12
    for i in range(size):
        gap = performance[i] - mean[i]
        if result.outcome[i] != RANKED:
            below, worth = _beyond(gap / spread[i])  # known only to lie below the cut
            gap, weight[i] = -spread[i] * below, weight[i] * worth
        surprise[i] = gap if gap > 0 else -p.bad_day * math.log1p(-gap / p.bad_day)
        total += surprise[i] * weight[i] / spread[i] ** 2
        precision += weight[i] / spread[i] ** 2
    upset, count = 10 * _USUAL_UPSET, 10  # a prior, worth so many finishers
    for i in range(size):
        surprise[i] -= total / precision
        if result.outcome[i] == RANKED:
            upset, count = upset + (surprise[i] / spread[i]) ** 2, count + 1
    # A race that upsets the whole order, as wind or snow can, says less about anyone.
    for i in range(size):
        weight[i] *= (size > 1) * _USUAL_UPSET * count / upset
    return weight


@kernel
def _beyond(margin: float) -> tuple[float, float]:
    """A standard normal is known only to exceed -`margin`. The reading and weight that say so."""
    z = min(max(margin, -5.0), 5.0)
    mills = math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2)) * math.sqrt(2 / math.pi)
    return 1 / (mills + z), mills * (mills + z)


@kernel
def _blend(performance: Floats, timed: Floats, share: float) -> None:
    """Mix in times, once they have the mean and the deviation of the performances."""
    count, x, xx, y, yy = 0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(timed)):
        if not math.isnan(timed[i]):
            count, x, xx = count + 1, x + timed[i], xx + timed[i] ** 2
            y, yy = y + performance[i], yy + performance[i] ** 2
    if count < 8 or xx - x * x / count < 1e-6:
        return
    slope = math.sqrt(max(yy - y * y / count, 0.0) / (xx - x * x / count))
    for i in range(len(timed)):
        if not math.isnan(timed[i]):
            performance[i] += share * (y / count + slope * (timed[i] - x / count) - performance[i])


@kernel
def _observe(
    skills: Skills, i: int, loading: Floats, surprise: float, noise: float, gain: Floats
) -> None:
    mean, covariance = skills.mean[i], skills.covariance[i]
    gain[:], variance = 0, noise
    for k in range(len(mean)):
        if loading[k]:
            for j in range(len(mean)):
                gain[j] += covariance[k, j] * loading[k]
    for k in range(len(mean)):
        variance += loading[k] * gain[k]
    for k in range(len(mean)):
        mean[k] += gain[k] * surprise / variance
        for j in range(len(mean)):
            covariance[k, j] -= gain[k] * gain[j] / variance
