"""A chance is marked as certain only if no results can undo it, and nearly always if so."""

from itertools import product

import numpy as np
from cups import cup, progress_of, results

import formbook as fb
from formbook.competitions.proofs import open_places
from formbook.competitions.real_tables import RealTables


def test_the_places_that_points_leave_open_are_those_of_every_outcome():
    made, random = cup(groups={"G": list("ABCDEF")}), np.random.default_rng(1)
    matches = progress_of(made).matches
    for left in [3, 4, 5, 6] * 3:
        scores = random.poisson(1.2, (len(matches) - left, 2)).tolist()
        rows = [(m.home, m.away, *score) for m, score in zip(matches, scores, strict=False)]
        progress = progress_of(made, results(*rows))
        table = next(iter(progress.tables.values()))
        points = RealTables(progress, 0).points(table.stage)
        ends = np.tile(points, (3**left, 1))
        for end, gains in zip(ends, product([(3, 0), (1, 1), (0, 3)], repeat=left), strict=True):
            np.add.at(end, table.sides[-left:], gains)
        best = 1 + (ends[:, :, None] > ends[:, None]).sum(axis=1).min(axis=0)
        worst = (ends[:, :, None] >= ends[:, None]).sum(axis=1).max(axis=0)
        place = np.arange(1, 7)[:, None]
        found = open_places(table, points, np.ones((6, 6), np.bool_))
        assert (found == ((best <= place) & (place <= worst))).all()


def test_the_world_cups_last_round_is_proved_by_head_to_head_and_by_the_thirds():
    end = fb.forecast("world-cup-2026", as_of="2026-06-28", sims=100).teams
    through = dict(end.select("team", "p_advance_groups").iter_rows())
    for day in ("2026-06-24", "2026-06-26", "2026-06-27"):
        made = fb.forecast("world-cup-2026", as_of=day, sims=20_000)
        proved = {team for team, keys in made.settled.items() if "p_advance_groups" in keys}
        assert all(made.team(team)["p_advance_groups"] == through[team] for team in proved)
        for (team,), rows in made.needs.group_by("team"):
            assert (team in proved) == (set(rows["verdict"]) in ({"through"}, {"out"})), team
        assert "p_finish_1st_group" in made.settled["Mexico"]  # who had beaten their only rival
    thirds = made.teams.filter(p_finish_3rd_group=1, p_advance_groups=1)["team"]
    assert proved & set(thirds)
