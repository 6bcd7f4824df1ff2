import pytest

import formbook as fb

EVE = {"as_of": "2027-01-07", "sims": 100_000}


def test_group_stakes_are_what_supposing_each_outcome_gives():
    stakes = fb.forecast("asian-cup-2027", **EVE).stakes.filter(home="Japan", away="Qatar")
    assert stakes.height == 6
    for verb, theirs, ours in (("lost to", "win", "loss"), ("drew with", "draw", "draw")):
        supposed = fb.forecast("asian-cup-2027", given=f"Japan {verb} Qatar", **EVE)
        assert supposed.stakes.filter(home="Japan", away="Qatar").is_empty()
        for row in stakes.to_dicts():
            chance = row[f"p_if_{ours if row['team'] == 'Japan' else theirs}"]
            assert supposed.team(row["team"])[f"p_{row['event']}"] == pytest.approx(
                chance, abs=0.02
            )


def test_knockout_stakes_are_what_supposing_the_winner_gives():
    day = {"as_of": "2026-07-09", "sims": 100_000}
    stakes = fb.forecast("world-cup-2026", **day).to_dict()["stakes"]
    assert len(stakes) == 8
    row = stakes[0]
    supposed = fb.forecast("world-cup-2026", given=f"{row['home']} beat {row['away']}", **day)
    assert supposed.team(row["home"])["p_champion"] == pytest.approx(row["p_if_win"], abs=0.01)
    assert (row["p_if_draw"], row["p_if_loss"]) == (None, 0)
