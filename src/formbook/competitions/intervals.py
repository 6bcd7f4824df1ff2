"""How far a chance would move if the ratings were known, estimated from simulated paths.

Across draws of the ratings, a chance p is taken to be Φ((Φ⁻¹(p) + √r x) / √(1 - r)) for a standard
normal x. The share r is estimated in two steps:

1. Most of it follows from the team's own edge: its rating error less that of its rivals. By
   Stein's lemma, the covariance of a hit with the standardised edge is φ(Φ⁻¹(p)) √r. Every hit
   informs this.
2. The rest shows in how much more often two paths agree within a draw than between draws. Only
   repeated hits inform this, and a long shot has almost none.

Each step shrinks a team's estimate toward what all the teams show, as far as its noise requires.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats

COVERAGE = 0.9

FEWEST_HITS = 10
"""With fewer hits or misses, the chance itself is not known to within a third."""

# Standard deviations between teams, relative to the typical value, from nested simulations.
_SLOPE_SPREAD, _REST_SPREAD = 0.15, 0.2
# Before any pairs are seen: the rest as a share of the edge's part, and its standard deviation.
_REST, _REST_DOUBT = 0.2, 0.5

_NORMAL = NormalDist()
_cdf, _quantile = (np.vectorize(f, otypes=[float]) for f in (_NORMAL.cdf, _NORMAL.inv_cdf))
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


class Evidence(NamedTuple):
    """What the paths show of one event, by team."""

    chance: Floats
    edge_variance: Floats
    covariance: Floats  # of a hit with the edge
    variance: Floats  # of the chance between draws: unbiased, and so at times negative


def intervals(seen: Evidence, paths: int, pairs: int) -> Floats:
    """Low and high, as (2, teams), or NaN. `pairs` counts ordered pairs of paths in one draw."""
    bounds = np.full((2, len(seen.chance)), np.nan)
    rarer = np.minimum(seen.chance, 1 - seen.chance)
    known = (np.round(rarer * paths) >= FEWEST_HITS) & (seen.edge_variance > 0)
    seen = Evidence(*(values[known] for values in seen))
    z = _quantile(seen.chance)
    own = _edge_share(seen, z, paths)
    if own is not None:
        r = np.minimum(own + _other_share(seen, z, own, paths, pairs), 0.9)
        tails = _NORMAL.inv_cdf(0.5 + COVERAGE / 2) * np.array([[-1], [1]])
        low, high = _cdf((z + tails * np.sqrt(r)) / np.sqrt(1 - r))
        bounds[:, known] = np.minimum(low, seen.chance), np.maximum(high, seen.chance)
    return bounds


def _edge_share(seen: Evidence, z: Floats, paths: int) -> Floats | None:
    """Step 1. None if the paths are too few to show that the ratings matter at all."""
    p = seen.chance
    sd = np.sqrt(seen.edge_variance)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    root, noise = seen.covariance / sd / density, p * (1 - p) / paths / density**2
    # A correlation grows with the edge's spread as b / √(1 + b²), and b is about 1.5 sd.
    shape = sd / np.sqrt(1 + 2 * sd**2)
    weights = shape / noise
    if (weights * root).sum() <= 3 * np.sqrt((weights * shape).sum()):
        return None
    typical = shape * (weights * root).sum() / (weights * shape).sum()
    return np.minimum(_shrink(root, noise, typical, _SLOPE_SPREAD * typical) ** 2, 0.9)


def _other_share(seen: Evidence, z: Floats, own: Floats, paths: int, pairs: int) -> Floats:
    """Step 2: one Newton step from the variance that the edge explains, by Plackett's integral."""
    explained = own / 2 * (_WEIGHTS[:, None] * _slope(z, own * (_NODES[:, None] + 1) / 2)).sum(0)
    luck, slope = seen.chance * (1 - seen.chance), _slope(z, own)
    noise = 2 * (luck**2 + explained) * (1 + pairs / paths * explained / luck) ** 2
    rest, noise = (seen.variance - explained) / slope, noise / max(pairs, 1e-9) / slope**2
    spread = _REST_SPREAD * own.mean()
    weights = own / (noise + spread**2)
    share = ((weights * rest).sum() + _REST / _REST_DOUBT**2) / (
        (weights * own).sum() + 1 / _REST_DOUBT**2
    )
    return np.maximum(_shrink(rest, noise, share * own, spread), 0)


def _slope(z: Floats, r: Floats) -> Floats:
    """The derivative in r of the chance's variance: the bivariate normal density at (z, z)."""
    return np.asarray(np.exp(-(z**2) / (1 + r)) / (2 * np.pi * np.sqrt(1 - r**2)))


def _shrink(estimate: Floats, noise: Floats, typical: Floats, spread: Floats | float) -> Floats:
    return np.asarray(typical + (estimate - typical) * spread**2 / (spread**2 + noise))
