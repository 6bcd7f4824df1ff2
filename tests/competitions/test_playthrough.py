"""Formats played to their end on random results, with a forecast at each step on the way."""

import json
from collections import Counter
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from seasons import season_rows

import formbook as fb

TEAMS = [f"Club {letter}{letter.lower()}" for letter in "ABCDEFGH"]
HALVES = {"East": TEAMS[:4], "West": TEAMS[4:]}
LEAGUE = {"type": "table", "name": "League", "teams": TEAMS}
GROUPS = {"type": "table", "name": "Groups", "groups": HALVES, "tiebreaks": ["points", "seeding"]}


def tie(number, home, away):
    return {"match": number, "home": home, "away": away}


def knockout(name, **keys):
    return {"type": "knockout", "name": name, **keys}


def table(name, **keys):
    return {"type": "table", "name": name, **keys}


FORMATS = {
    "series": (
        {"top": ["1-2"]},
        LEAGUE,
        knockout("Wild card", ties=[tie(40, "3", "6"), tie(41, "4", "5")], grounds="higher"),
        knockout("Semi-final", enter=["1-2"], reseed=True, best_of=3, grounds="higher"),
        knockout("Final", best_of=5, pattern="11221", grounds="higher"),
    ),
    "split": (
        {"title": ["1"], "down": ["7-8"]},
        LEAGUE,
        table("Split", groups={"Top": ["1-4"], "Foot": ["5-8"]}, carry="half_up", meetings=2),
    ),
    "main round": (
        {"medal": ["Final:W*", "Final:L*", "Third place:W*"]},
        GROUPS,
        table("Main round", teams=["1-2*"], carry="among"),
        knockout("Third place", ties=[tie(60, "3", "4")]),
        knockout("Final", ties=[tie(61, "1", "2")]),
    ),
    "aggregate": (
        {"apertura": ["Liguilla:W*"], "down": ["Aggregate:8"]},
        table("Apertura", teams=TEAMS),
        knockout("Liguilla", legs=2, enter=["1-2"]),
        table("Clausura", teams=TEAMS),
        {"type": "ranking", "name": "Aggregate", "of": ["Apertura", "Clausura"]},
    ),
    "by lot": (
        {"seeded": ["1-2"]},
        LEAGUE,
        knockout("Play-off", legs=2, ties=[tie(40, "5-6", "3-4"), tie(41, "5-6", "3-4")]),
        knockout("Semi-final", legs=2, ties=[tie(42, "W40", "1-2"), tie(43, "W41", "1-2")]),
        knockout("Final"),
    ),
    "knockout first": (
        {"qualified": ["1-2"]},
        knockout("Preliminary", legs=2, ties=[tie(k, *TEAMS[2 * k : 2 * k + 2]) for k in range(4)]),
        table("Final round", teams=["W*"], meetings=2),
    ),
    "divisions": (
        {"top_flight": ["First:1-2", "Second:1", "W*"]},
        table("First", teams=TEAMS[:4], meetings=2),
        table("Second", teams=TEAMS[4:], meetings=2),
        knockout("Play-off", legs=2, ties=[tie(30, "Second:2", "First:3")]),
    ),
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def write(folder, name):
    prizes, *stages = FORMATS[name]
    keys = {"title": "Cup", "seeding": TEAMS, "prizes": prizes, "stages": stages}
    keys |= {"teams": TEAMS} if stages[0]["type"] == "knockout" else {}
    path = folder / "cup.toml"
    path.write_text("start = 2025-03-01\n" + "\n".join(f"{k} = {toml(v)}" for k, v in keys.items()))
    return path


def next_matches(made):
    """The next game of each pair, or else a pairing that a draw may give."""
    coming = made.matches.filter(pl.col("locked_score").is_null()).select("home", "away").rows()
    drawn = made.opponents.filter(pl.col("p_meet") < 1)
    for key in made.rounds:
        coming = coming or drawn.filter(round=key).select("team", "opponent").rows()[:1]
    return list({frozenset(pair): pair for pair in reversed(coming)}.values())[::-1]


@pytest.mark.parametrize("name", FORMATS)
def test_what_a_forecast_proves_comes_true(tmp_path, name):
    path = write(tmp_path, name)
    rows, rng = season_rows(names=TEAMS), np.random.default_rng(1)
    forecasts, day, met = [], date(2025, 3, 1), Counter()
    while True:
        forecasts.append(made := fb.forecast(path, rows, sims=400, model="elo"))
        assert fb.table(path, rows).champion in (None, *made.teams.filter(p_champion=1)["team"])
        assert not [note for note in made.notes if "fits no fixture" in note]
        if not (coming := next_matches(made)):
            break
        for home, away in coming[:14]:
            day += timedelta(1)
            met[pair := frozenset((home, away))] += 1  # so that no two legs cancel out
            scores = rng.integers(3) + rng.permutation([0, met[pair]])
            rows = pl.concat(
                [
                    rows,
                    pl.DataFrame([(day, home, away, *scores.tolist())], rows.schema, orient="row"),
                ]
            )
    assert len(forecasts) > 2
    end = {row["team"]: row for row in made.teams.to_dicts()}
    for prize, winners in fb.table(path, rows).prizes.items():
        assert {team for team in TEAMS if end[team][f"p_{prize}"] == 1} == set(winners)
        for each in forecasts:
            assert each.teams[f"p_{prize}"].sum() == pytest.approx(made.teams[f"p_{prize}"].sum())
    for each in forecasts:
        for row in each.teams.to_dicts():
            proved = each.settled[row["team"]]
            assert [row[key] for key in proved] == [end[row["team"]][key] for key in proved]


def test_divisions_are_found_under_their_own_labels_and_a_cup_is_not(tmp_path):
    path = write(tmp_path, "divisions")
    start = date(2025, 3, 1)
    first, second = (season_rows(names=names, start=start) for names in HALVES.values())
    cup_tie = first.tail(1).with_columns(date=date(2025, 3, 2), tournament=pl.lit("League Cup"))
    labelled = [
        rows.head(6).with_columns(tournament=pl.lit(label))
        for rows, label in ((first, "D1"), (second, "D2"))
    ]
    made = fb.forecast(path, pl.concat([*labelled, cup_tie]), sims=400)
    assert (made.completed, made.remaining) == (12, 12)
    assert made.teams["played"].to_list() == [3] * 8
    assert (made.teams["expected_points"] > made.teams["points"]).all()
    assert any("labelled D1 or D2" in note for note in made.notes)


@pytest.mark.parametrize("name", ["divisions", "knockout first", "split"])
def test_a_format_in_stages_passes_the_sites_checks(tmp_path, name):
    path, site = write(tmp_path, name), tmp_path / "site"
    fb.publish(path, results=season_rows(names=TEAMS), out=site, sims=200, as_of="2025-03-01")
    page = (site / "cup" / "index.html").read_text(encoding="utf-8")
    assert all(team in page for team in TEAMS)
    assert "None" not in page
