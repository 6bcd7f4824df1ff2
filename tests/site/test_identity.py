"""A competition replaces its own folder, and never another's."""

import json
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from seasons import season_rows

import formbook as fb

QUICK = {"sims": 200, "audit": False}
CLUBS = ["Ashby", "Brill", "Cowes", "Dover", "Epsom", "Frome"]
OTHERS = ["Goole", "Hythe", "Ilkley", "Jarrow", "Kendal", "Leek"]


def league(path, played=9, names=CLUBS, **options):
    Path(path).parent.mkdir(exist_ok=True)
    season_rows(clubs=6, names=names, **options).head(played).write_csv(path)
    return path


def cup(path, teams=CLUBS[:4], **options):
    Path(path).parent.mkdir(exist_ok=True)
    return fb.new(teams, out=path, **{"start": "2025-08-01", "title": "Cup"} | options)


def forecasts():
    return {path.parts[1]: path.read_bytes() for path in Path().glob("site/*/*/predictions.json")}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("path", "changes"),
    [
        ("south/results.csv", {"names": OTHERS}),
        ("south/results.csv", {"names": CLUBS[:3] + OTHERS[:3]}),
        ("women/Résults.csv", {"seed": 5}),
        ("north/results.csv", {"seed": 5, "start": date(2024, 11, 2)}),
    ],
)
def test_another_league_with_the_same_name_is_refused(path, changes):
    fb.publish(league("north/results.csv"), "site", **QUICK)
    before = forecasts()
    with pytest.raises(fb.FormbookError, match=r"different competition.*--folder NAME"):
        fb.publish(league(path, **changes), "site", **QUICK)
    assert forecasts() == before


def test_the_same_league_replaces_its_folder_as_its_file_changes():
    fb.publish(league("north/results.csv"), "site", **QUICK)
    path = league("moved/Results.csv", 15, ["Ashby Town", *CLUBS[1:]])
    corrected = pl.col("home_score") + (pl.int_range(pl.len()) == 0)
    pl.read_csv(path).with_columns(corrected).write_csv(path)
    fb.publish(path, "site", **QUICK)
    (forecast,) = forecasts().values()
    assert sum(team["played"] for team in json.loads(forecast)["team_predictions"]) == 30
    fb.publish(path, "site", as_of="2024-08-12", **QUICK)
    assert len(forecasts()) == 1


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"teams": CLUBS[2:]}, "other entrants"),
        ({"title": "Women's Cup"}, "another title"),
        ({"start": "2026-08-01"}, "other dates"),
    ],
)
def test_cups_that_have_not_begun_are_told_apart(changes, reason):
    history = league("data/results.csv")
    fb.publish(cup("a/cup.toml"), "site", history, **QUICK)
    fb.publish(cup("b/cup.toml", CLUBS[3::-1], start="2025-08-08"), "site", history, **QUICK)
    with pytest.raises(fb.FormbookError, match=reason):
        fb.publish(cup("c/cup.toml", **changes), "site", history, **QUICK)


def test_the_options_that_a_refusal_names_settle_it(run, printed):
    north, south = league("north/results.csv"), league("south/results.csv", names=OTHERS)
    words = ["publish", "--out", "site", "--sims", 200, "--no-audit"]
    code, _, err = run(*words, north, south)
    assert (code, forecasts()) == (2, {})
    assert "--folder NAME" in err
    printed(*words, north, south, "--folder", "North", "--folder", "South")
    assert run(*words, south, "--folder", "north")[0] == 2
    assert [b"Goole" in forecasts()[name] for name in ("north", "south")] == [False, True]
    printed(*words, south, "--folder", "north", "--replace")
    assert b"Goole" in forecasts()["north"]
