from itertools import product

import numpy as np
import pytest
from cups import GOALS, HEAD_TO_HEAD, cup, knockout, progress_of, results

import formbook as fb
from formbook.competitions.needs import OUTCOMES, last_rounds, places
from formbook.competitions.paths import Paths
from formbook.streams import Stream

EVERY_SCORE = np.array([*product([0, 1, 2, 3, 4, 7, 30], repeat=4)], np.int16).T.reshape(2, 2, -1)


def before_the_last_round(rules, scores):
    """The last round is A v B and C v D."""
    final = knockout(("1G", "2G"))
    made = cup(
        groups={"G": list("ABCD")}, group_stage={"tiebreaks": ["points", *rules]}, rounds=[final]
    )
    matches = progress_of(made).matches
    rows = [(m.home, m.away, *score) for m, score in zip(matches, scores, strict=False)]
    return progress_of(made, results(*rows))


@pytest.mark.parametrize(
    "rules",
    [
        [*GOALS, *HEAD_TO_HEAD],
        [*HEAD_TO_HEAD, "reapply_head_to_head", *GOALS],
        [*HEAD_TO_HEAD, "reapply_head_to_head_to_pairs", "wins", *GOALS],
    ],
)
def test_no_score_contradicts_a_proof_and_few_proofs_are_missed(rules):
    rng, exact = np.random.default_rng(0), []
    outcomes = 1 - np.sign(EVERY_SCORE[:, 0] - EVERY_SCORE[:, 1])
    for _ in range(30):
        progress = before_the_last_round(rules, rng.poisson(1, (4, 2)).tolist())
        rounds = list(last_rounds(progress))
        goals = np.repeat(progress.scores, EVERY_SCORE.shape[2], axis=2)
        goals[4:] = EVERY_SCORE
        table = Paths(progress, Stream("lots"), goals, width=goals.shape[2]).table(
            rounds[0].table.stage
        )
        place = 1 + table.ranking.settle(table.rules, table.figure)
        for pair in OUTCOMES:
            seen, proof = place[:, (pair == outcomes.T).all(axis=1)], places(progress, rounds, pair)
            assert (proof.best <= seen.min(axis=1)).all()
            assert (proof.worst >= seen.max(axis=1)).all()
            exact.append((proof.best == seen.min(axis=1)) & (proof.worst == seen.max(axis=1)))
    assert np.mean(exact) > 0.95


def test_the_last_round_of_a_real_group():
    day = {"as_of": "2026-06-24", "sims": 20_000}
    forecast = fb.forecast("world-cup-2026", **day)
    needs = forecast.needs
    assert set(needs.filter(team="Mexico")["verdict"]) == {"through"}
    assert set(needs.filter(verdict="through")["p_advance"].drop_nulls()) == {1}
    assert set(needs.filter(verdict="out")["p_advance"].drop_nulls()) == {0}
    assert "other groups" in needs.filter(best_place=3, worst_place=3)["depends_on"]
    own = needs.filter(team="South Korea")
    total = (own["p_advance"] * own["p_outcomes"]).sum()
    assert total == pytest.approx(forecast.team("South Korea")["p_advance_groups"])

    for given in ("Mexico beat Czechia", "Mexico 1-0 Czechia"):
        left = fb.forecast("world-cup-2026", given=given, **day).needs.filter(team="South Korea")
        assert (left.height, left["p_outcomes"].sum()) == (3, pytest.approx(1))


def test_no_simulated_path_contradicts_the_fate_of_a_third():
    proved = set()
    for day in ("2026-06-20", "2026-06-26", "2026-06-27"):
        needs = fb.forecast("world-cup-2026", as_of=day, sims=20_000).needs.drop_nulls("p_advance")
        assert set(needs.filter(verdict="through")["p_advance"]) <= {1}
        assert set(needs.filter(verdict="out")["p_advance"]) <= {0}
        proved |= set(needs.filter(best_place=3, worst_place=3)["verdict"])
    assert proved == {"through", "out", "depends"}


def test_a_third_is_measured_against_the_finished_groups(shared):
    """Four of six go through. The thirds so far had 4 points, 3, 3 and 2, and group E's had 3."""
    history = shared / "data/international/results.csv"
    needs = fb.forecast("euro-2024", history, as_of="2024-06-26", model="elo", sims=1000).needs
    assert set(needs.filter(team="Slovakia", own="draw")["verdict"]) == {"through"}
    assert set(needs.filter(team="Georgia", own="win")["verdict"]) == {"through"}
    assert set(needs.filter(team="Georgia", own="draw")["verdict"]) == {"out"}
