from itertools import combinations, groupby, permutations

import numpy as np
import pytest
from cups import GOALS, HEAD_TO_HEAD, cup, knockout, progress_of, results

from formbook import FormbookError
from formbook.competitions.paths import Paths
from formbook.competitions.real_tables import RealTables
from formbook.streams import Stream

FIFA_2026 = ["points", *HEAD_TO_HEAD, "reapply_head_to_head", *GOALS]
FIFA_2022 = ["points", *GOALS, *HEAD_TO_HEAD]
CAF = ["points", *HEAD_TO_HEAD, "reapply_head_to_head_to_pairs", *GOALS]
ODD = ["points", "wins", "head_to_head_away_goals", "away_wins", "goals_conceded", "away_goals"]


def figure(rule, team, matches):
    total = 0
    for home, away, x, y in matches:
        if team in (home, away):
            ours, theirs = (x, y) if team == home else (y, x)
            total += {
                "points": 3 * (ours > theirs) + (ours == theirs),
                "goal_difference": ours - theirs,
                "goals_scored": ours,
                "goals_conceded": -theirs,
                "wins": ours > theirs,
                "away_goals": ours * (team == away),
                "away_wins": ours > theirs and team == away,
            }[rule]
    return total


def reference(teams, rules, matches):
    """The regulations, read literally and recursively. Teams come in order of seeding."""
    if len(teams) == 1 or not rules:
        return list(teams)
    mutual = rules[0].startswith("head_to_head_")
    run = list(next(groupby(rules, lambda rule: rule.startswith("head_to_head_")))[1])
    run = run if mutual else rules[:1]
    rest = rules[len(run) :]
    repeat = rest[0] if rest and rest[0].startswith("reapply") else None
    counted = [m for m in matches if not mutual or {m[0], m[1]} <= set(teams)]

    def key(team):
        return [-figure(rule.removeprefix("head_to_head_"), team, counted) for rule in run]

    order = []
    for _, level in groupby(sorted(teams, key=key), key):
        level = list(level)
        again = repeat and len(level) < len(teams) and (len(level) == 2 or "pairs" not in repeat)
        order += reference(level, rules if again else rest[bool(repeat) :], matches)
    return order


def slots(progress, goals):
    paths = Paths(progress, Stream("test"), goals.astype(np.int16), width=goals.shape[2])
    for stage in progress.competition.tables:
        paths.play(stage)
    return paths.slots


def members(progress):
    return next(iter(progress.tables.values())).groups.values()


@pytest.mark.parametrize("rules", [FIFA_2026, FIFA_2022, CAF, ODD])
@pytest.mark.parametrize(("sizes", "meetings"), [((4, 4), 1), ((3, 6, 5), 1), ((4, 2), 2)])
def test_agrees_with_a_plain_reference_on_tie_heavy_groups(rules, sizes, meetings):
    groups = {
        name: [f"{name}-{k}" for k in range(n)] for name, n in zip("ABC", sizes, strict=False)
    }
    stage = {"tiebreaks": [*rules, "seeding"], "meetings": meetings}
    made = cup(groups=groups, group_stage=stage, seeding=[t for g in groups.values() for t in g])
    progress = progress_of(made)
    goals = np.random.default_rng(5).choice([0, 0, 1, 1, 2], (len(progress.sides), 2, 600))
    order = slots(progress, goals)[list(made.tables[0].places)]
    for path in range(goals.shape[2]):
        matches = np.column_stack([progress.sides, goals[..., path]]).tolist()
        expected = [
            team for group in members(progress) for team in reference(group, rules, matches)
        ]
        assert order[:, path].tolist() == expected


def test_best_thirds_agree_with_sorting_and_ignore_surplus_last_places():
    groups = {g: [f"{g}-{k}" for k in range(n)] for g, n in zip("ABCD", (4, 5, 4, 5), strict=True)}
    seeding = [team for group in groups.values() for team in group]
    rules = ["points", *GOALS, "seeding"]
    ties = [("1A", "T1"), ("1B", "T2"), ("1C", "T3"), ("1D", "bye")]
    made = cup(
        groups=groups,
        seeding=seeding,
        group_stage={"tiebreaks": rules},
        best={"place": 2, "count": 3, "tiebreaks": rules},
        rounds=[
            knockout(*ties, name="Play-off"),
            knockout(("W1", "W2"), ("W3", "W4"), name="Semi-final", first=5),
            knockout(("W5", "W6"), first=7),
        ],
    )
    progress = progress_of(made)
    goals = np.random.default_rng(1).integers(0, 2, (len(progress.sides), 2, 300))
    best = slots(progress, goals)[list(made.tables[1].best)]
    for path in range(300):
        matches = np.column_stack([progress.sides, goals[..., path]]).tolist()
        orders = [reference(group, rules[:-1], matches) for group in members(progress)]
        fifths = {team for order in orders for team in order[4:]}
        counted = [match for match in matches if not fifths & set(match[:2])]
        expected = reference([order[1] for order in orders], rules[:-1], counted)[:3]
        assert best[:, path].tolist() == expected


def table(rules, rows, orders=(), seed=0, **keys):
    teams = list(dict.fromkeys(team for row in rows for team in row[:2]))
    made = cup(groups={"A": teams}, group_stage={"tiebreaks": rules}, **keys)
    progress = progress_of(made, results(*rows), orders)
    assert not progress.misfits
    return [(row["team"], row["decided_by"]) for row in RealTables(progress, seed).main]


def test_euro_2016_group_e_tells_head_to_head_from_goal_difference():
    rows = [
        ("Ireland", "Sweden", 1, 1),
        ("Belgium", "Italy", 0, 2),
        ("Italy", "Sweden", 1, 0),
        ("Belgium", "Ireland", 3, 0),
        ("Italy", "Ireland", 0, 1),
        ("Sweden", "Belgium", 0, 1),
    ]
    assert table(FIFA_2026, rows)[:3] == [
        ("Italy", "head_to_head_points"),
        ("Belgium", "head_to_head_points"),
        ("Ireland", "points"),
    ]
    assert table(FIFA_2022, rows)[:2] == [("Belgium", "goals_scored"), ("Italy", "goals_scored")]


def test_head_to_head_is_reapplied_before_goal_difference():
    rows = [("A", "B", 2, 1), ("B", "C", 2, 1), ("C", "A", 1, 0)]
    rows += [("A", "D", 1, 0), ("B", "D", 1, 0), ("C", "D", 9, 0)]
    again = "head_to_head_points_reapplied"
    assert table(FIFA_2026, rows)[:3] == [
        ("B", "head_to_head_goals_scored"),
        ("C", again),
        ("A", again),
    ]
    rows[3], rows[5] = ("A", "D", 9, 0), ("C", "D", 1, 0)
    assert [team for team, _ in table(FIFA_2026, rows)] == ["B", "C", "A", "D"]
    assert table(["points", *HEAD_TO_HEAD, *GOALS], rows)[1] == ("A", "goal_difference")


def twins(last=None, extra=None):
    """A and B have the same record, and draw with each other in the last round."""
    pairs = [("A", "D"), ("B", "C"), ("A", "C"), ("B", "D")]
    rows = [(a, b, 1, 0, extra or {}) for a, b in pairs]
    return [*rows, ("A", "B", 1, 1, {**(extra or {}), **(last or {})}), ("C", "D", 2, 0)]


def twins_table(rules, rows, orders=(), seed=0, **keys):
    made = cup(groups={"A": list("ABCD")}, group_stage={"tiebreaks": [*FIFA_2026, *rules]}, **keys)
    tables = RealTables(progress_of(made, results(*rows), orders), seed)
    return tables.main[0]["team"], tables.main[0]["decided_by"], tables.notes


def test_last_round_shootout_decides_only_a_pair_that_met_last():
    rules = ["last_round_shootout", "cards"]
    rows = twins({"shootout_winner": "B"})
    assert twins_table(rules, rows) == ("B", "last_round_shootout", [])
    assert "nothing is supplied for last_round_shootout" in twins_table(rules, twins())[2][0]

    assert twins_table(rules, [rows[4], *rows[:4], rows[5]])[1] == "lots"


def test_cards_count_when_supplied_and_are_passed_over_when_not():
    rules, ranking = ["cards", "fifa_ranking"], {"A": 1500, "B": 1400}
    booked = twins({"home_red": 1}, {"home_yellow": 1, "away_yellow": 2})
    assert twins_table(rules, booked, fifa_points=ranking) == ("B", "cards", [])
    team, rule, notes = twins_table(rules, twins(), fifa_points=ranking)
    assert (team, rule) == ("A", "fifa_ranking")
    assert "nothing is supplied for cards" in notes[0]


@pytest.mark.parametrize(("red", "first"), [(1, "A"), (4, "B")])
def test_cards_are_worth_what_the_format_says(red, first):
    stage = {"tiebreaks": [*FIFA_2026, "cards"], "card_points": {"yellow": 1, "red": red}}
    made = cup(groups={"A": list("ABCD")}, group_stage=stage)
    rows = twins({"home_red": 1, "away_yellow": 3}, {"home_yellow": 0, "away_yellow": 0})
    assert RealTables(progress_of(made, results(*rows)), 0).main[0]["team"] == first


def test_lots_follow_the_seed():
    winners = [twins_table([], twins(), seed=seed)[:2] for seed in range(12)]
    assert set(winners) == {("A", "lots"), ("B", "lots")}
    assert winners == [twins_table([], twins(), seed=seed)[:2] for seed in range(12)]


@pytest.mark.parametrize("order", list(permutations("AB")))
def test_a_supplied_order_or_a_real_pairing_overrides_the_stand_ins(order):
    assert twins_table(["cards"], twins(), [order]) == (order[0], "supplied_order", [])
    rounds = [knockout(("2A", "3A"), name="Play-off"), knockout(("1A", "W1"), first=2)]
    rows = [*twins(), ("C", order[1], 0, 1)]
    assert twins_table(["cards"], rows, rounds=rounds) == (order[0], "real_pairing", [])


def test_an_order_cannot_overrule_the_scores():
    with pytest.raises(FormbookError, match="cannot put C above A"):
        twins_table([], twins(), [("C", "A")])


def test_no_lots_are_drawn_while_matches_remain():
    made = cup(groups={"A": list("ABCD")})
    rows = RealTables(progress_of(made, results(("C", "D", 0, 2))), 0).main
    assert [(row["team"], row["played"], row["decided_by"]) for row in rows] == [
        ("D", 1, "points"),
        ("A", 0, "level"),
        ("B", 0, "level"),
        ("C", 1, "goal_difference"),
    ]


def test_points_per_result_are_the_formats():
    made = cup(groups={"A": list("ABC")}, group_stage={"points": {"win": 2, "loss": 1, "draw": 0}})
    rows = results(*((a, b, 1, 0) for a, b in combinations("ABC", 2)))
    assert [row["points"] for row in RealTables(progress_of(made, rows), 0).main] == [4, 3, 2]
