"""The compiled pass over history: a Kalman filter whose observations are goals."""

from typing import NamedTuple

import numpy as np

from formbook.compiled import kernel
from formbook.goals import belief
from formbook.goals.belief import Effects, Strengths
from formbook.goals.effects import Design
from formbook.goals.fixtures import Fixtures, Goals
from formbook.goals.parameters import Parameters
from formbook.goals.scores import Floats

_DEFERRED = 8
_COMPANY_RATE = 0.05

strength_on = kernel(belief.strength_on)
effect_on = kernel(belief.effect_on)
debut_strength = kernel(belief.debut_strength)
saturate = kernel(belief.saturate)


@kernel
def run(p, f, g, d, s, e, known, out):
    pending = np.zeros((_DEFERRED, len(s.mean)))
    column = np.zeros(len(s.mean))
    held = 0
    start = 0
    while start < len(f.day):
        day = f.day[start]
        stop = start
        before = known
        while stop < len(f.day) and f.day[stop] == day:
            for team in (f.home[stop], f.away[stop]):
                if team < before:
                    s.mean[team], gained = strength_on(p, s, team, day)
                    s.covariance[team, team] += gained
                    s.clock[team] = day
            for slot in d.slot[stop]:
                e.mean[slot], e.variance[slot] = effect_on(e, slot, day)
                e.clock[slot] = day
            stop += 1
        for m in range(start, stop):
            for team, other in ((f.home[m], f.away[m]), (f.away[m], f.home[m])):
                if team >= known:
                    known = team + 1
                if s.clock[team] > day:
                    s.clock[team] = day
                    if other < before:
                        s.mean[team] = debut_strength(p, s.mean[other], s.company[other])
                        s.company[team] = s.company[other]
            i, j = f.home[m], f.away[m]
            out[m, 0] = d.scale[m] * (s.mean[i] - s.mean[j])
            out[m, 2] = s.covariance[i, i] + s.covariance[j, j] - 2 * s.covariance[max(i, j), min(i, j)]
            for k in range(held):
                out[m, 2] -= (pending[k, i] - pending[k, j]) ** 2
            for k in range(len(d.in_gap)):
                axis = 0 if d.in_gap[k] else 1
                out[m, axis] += d.loading[m, k] * e.mean[d.slot[m, k]]
                if d.rated[k]:
                    out[m, 2 + axis] += e.variance[d.slot[m, k]]
        for m in range(start, stop):
            i, j = f.home[m], f.away[m]
            for t in range(known):
                column[t] = s.covariance[max(i, t), min(i, t)] - s.covariance[max(j, t), min(j, t)]
            for k in range(held):
                w = pending[k, i] - pending[k, j]
                for t in range(known):
                    column[t] -= w * pending[k, t]
            gap = d.scale[m] * (s.mean[i] - s.mean[j])
            vg = d.scale[m] ** 2 * (column[i] - column[j])
            total = vt = 0.0
            for k in range(len(d.in_gap)):
                x, slot = d.loading[m, k], d.slot[m, k]
                if d.in_gap[k]:
                    gap += x * e.mean[slot]
                    vg += x * x * e.variance[slot]
                else:
                    total += x * e.mean[slot]
                    vt += x * x * e.variance[slot]
            gap, slope = saturate(p, gap)
            a = vt + vg * slope * slope + p.noise
            b = vt - vg * slope * slope
            u = v = 0.0
            w = d.weight[m]
            for _ in range(30):
                lh = w * g.exposure[m] * np.exp(total + gap + a * u + b * v)
                la = w * g.exposure[m] * np.exp(total - gap + b * u + a * v)
                det = (a + 1 / lh) * (a + 1 / la) - b * b
                hh, aa, ha = (a + 1 / la) / det, (a + 1 / lh) / det, -b / det
                rh, ra = (w * g.home[m] - lh - u) / lh, (w * g.away[m] - la - v) / la
                du, dv = hh * rh + ha * ra, ha * rh + aa * ra
                size = max(abs(a * du + b * dv), abs(b * du + a * dv))
                u += du / max(size, 1.0)
                v += dv / max(size, 1.0)
                if size < 1e-7:
                    break
            push, shrink = slope * (u - v), slope * slope * (hh + aa - 2 * ha)
            s.company[i] += _COMPANY_RATE * (s.mean[j] - s.company[i])
            s.company[j] += _COMPANY_RATE * (s.mean[i] - s.company[j])
            for t in range(known):
                s.mean[t] += d.scale[m] * push * column[t]
                pending[held, t] = d.scale[m] * np.sqrt(shrink) * column[t]
            for k in range(len(d.in_gap)):
                slot = d.slot[m, k]
                x = d.loading[m, k] * e.variance[slot]
                e.mean[slot] += x * (push if d.in_gap[k] else u + v)
                e.variance[slot] -= x * x * (shrink if d.in_gap[k] else hh + aa + 2 * ha)
            held += 1
            if held == _DEFERRED:
                flush(s.covariance, pending, known)
                held = 0
        start = stop
    pending[held:] = 0
    flush(s.covariance, pending, known)


@kernel
def flush(covariance, pending, known):
    for i in range(known):
        a, b, c, d, e, f, g, h = pending[:, i]
        row = covariance[i]
        for j in range(i + 1):
            row[j] -= (a * pending[0, j] + b * pending[1, j] + c * pending[2, j] + d * pending[3, j]) + (e * pending[4, j] + f * pending[5, j] + g * pending[6, j] + h * pending[7, j])
