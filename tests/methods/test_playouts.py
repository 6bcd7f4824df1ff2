from itertools import permutations, product

import numpy as np
import pytest

from formbook.methods.leagues.motivation import Policy, Term
from formbook.methods.leagues.playouts import MatchStakes, RunIn, cuts_of, weigh
from formbook.streams import Stream


def exact(run_in, chances, match, side, path):
    """Leverage and swing, from every outcome of the other matches and every draw of lots."""
    win, draw, loss = run_in.awards
    gains = [(win, loss), (draw, draw), (loss, win)]
    others = [k for k in np.flatnonzero(run_in.waits[:, path] >= 0) if k != match]
    odds = np.diff(chances[..., path], prepend=0, append=1)
    club, clubs = run_in.sides[match, side], len(run_in.points)
    places = np.zeros((2, clubs))
    for (row, forced), *outcomes in product(
        enumerate((2 * side, 2 - 2 * side)), *[range(3)] * len(others)
    ):
        points = run_in.points[:, path].copy()
        for k, outcome in zip([match, *others], [forced, *outcomes], strict=True):
            points[run_in.sides[k]] += gains[outcome]
        ahead, level = (points > points[club]).sum(), (points == points[club]).sum()
        places[row, ahead : ahead + level] += odds[others, outcomes].prod() / level
    gain = places[0] - places[1]
    zones = np.add.reduceat(gain, [0, *run_in.cuts])
    return np.abs(zones).sum() / 2, gain.cumsum()[run_in.cuts - 1].max()


@pytest.mark.parametrize("seed", range(6))
def test_play_outs_agree_with_enumeration_on_each_path(seed):
    rng, pairs = np.random.default_rng(seed), np.array(list(permutations(range(5), 2)))
    waits = rng.integers(-1, 2, (5, 3)).astype(np.int16)
    waits[0] = 0
    run_in = RunIn(
        pairs[rng.choice(len(pairs), 5, replace=False)],
        waits,
        rng.integers(0, 7, (5, 3)).astype(np.int16),
        np.array([(3, 1, 0), (3, 2, 1)][seed % 2], np.int16),
        cuts_of([(1, 1), (1, 2), (5, 5)], 5),
    )
    chances = np.sort(rng.random((5, 2, 3), np.float32), axis=1)
    stakes = weigh(run_in, chances, 9, 20_000, Stream(str(seed)))
    for (row, match), side, path in product(enumerate(run_in.in_hand), range(2), range(3)):
        found = stakes.leverage[row, side, path], stakes.swing[row, side, path]
        wanted = exact(run_in, chances, match, side, path) if waits[match, path] == 0 else (0, 0)
        assert found == pytest.approx(wanted, abs=0.015)


def test_a_last_day_decider_puts_everything_at_stake_and_a_dead_match_nothing():
    points = np.array([[10], [9], [4], [0]], np.int16)
    sides, waits = np.array([[0, 1], [2, 3]]), np.zeros((2, 1), np.int16)
    run_in = RunIn(sides, waits, points, np.array([3, 1, 0], np.int16), np.array([1, 3], np.int16))
    chances = np.tile(np.float32([[0.4], [0.7]]), (2, 1, 1))
    stakes = weigh(run_in, chances, 1, 500, Stream("0"))
    assert stakes.leverage[..., 0].tolist() == stakes.swing[..., 0].tolist() == [[1, 1], [0, 0]]
    assert not weigh(run_in, chances, 0, 500, Stream("0")).swing.any()


def test_the_shift_and_its_covariance_follow_the_formula():
    policy = Policy(Term(3, 0.2, (0.0, 0.2), (1, 3)), Term(2, 0.5, (0.1, 0.3), (1, 1)))
    left, leverage, swing = np.array([[2, 3], [0.15, 0.05], [0.4, 0.3]])[:, None, :, None]
    # s = 0.25 and 0.75; u = 0.8 and, beyond its gate, 0.
    mean, variance = 0.15 * 0.5 + 0.2 * 0.8, 0.0075 * 0.5**2 + 0.01 * 0.8**2
    shift = policy.moments(MatchStakes(left, leverage, swing))
    assert shift.flat()[0] == pytest.approx([mean, -mean, variance, -variance, variance])
    assert policy.settled.draw(20_000, Stream("0")).mean() == pytest.approx(0.15, abs=0.002)
