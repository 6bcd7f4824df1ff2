"""The pages of athletes, nations, events and titles."""

import json
import re

import polars as pl
import pytest
from sites import said

import formbook as fb
from formbook.site.figures import percent

SEASON = """
title = "Series"
points = [10, 6, 3]
stages = [
    { type = "race", date = 2026-03-01, sex = "W", event = "Run", venue = "Hill" },
    { type = "race", date = 2026-03-08, sex = "W", event = "Run", venue = "Dale" },
    { type = "race", date = 2026-03-15, sex = "W", event = "Run", venue = "Moor" },
    { type = "ranking", name = "Overall", by = "points" },
]
"""
RUNNERS = {"Ann Ax": "NOR", "<b>Bea</b> By": "SWE", "Cat Cz": "NOR", "Di Dø": None}


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    """With one race left, Ann has 20 points, Bea 12, Cat 6 and Di none."""
    folder = tmp_path_factory.mktemp("season")
    (folder / "series.toml").write_text(SEASON)
    results = pl.DataFrame(
        {"date": day, "sex": "W", "discipline": "Run"}
        | {"place": place, "athlete": who, "nation": nation}
        for day in ("2026-02-01", "2026-03-01", "2026-03-08")
        for place, (who, nation) in enumerate(RUNNERS.items(), 1)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMBOOK_HOME", str(folder / "home"))
        fb.publish(folder / "series.toml", folder / "site", results, as_of="2026-03-09", sims=400)
    return folder / "site/series"


def test_a_season_says_what_its_leader_needs_and_who_is_out(season):
    needs = "Ann Ax leads with 20 points, and 3 more would make sure of the title."
    assert f"{needs} Ann Ax and <b>Bea</b> By can still win." in said(season / "index.html")
    assert needs in said(season / "standings/overall.html")
    cat = said(season / "athletes/cat-cz.html")
    assert "Cat Cz is 3rd in the Overall with 6 points, and cannot win it." in cat
    assert "Recent results" in cat
    assert "1 Feb 2026 3" in cat
    assert "Ann Ax is their best hope" in said(season / "nations/norway.html")
    assert not [page for page in season.rglob("*.html") if "<b>Bea" in page.read_text("utf-8")]


def test_a_chance_from_before_a_race_is_called_rebuilt(season):
    assert "Rebuilt afterwards" in said(season / "events/womens-run-8-mar-2026.html")


def test_every_athlete_and_nation_has_a_page_that_agrees_with_the_forecast(site):
    folder = site / "biathlon-worlds-2027"
    games = json.loads((folder / "data/predictions.json").read_bytes())
    rows = [row for event in games["events"] for row in event.get("athlete_predictions", ())]
    pages = [*folder.glob("athletes/*")]
    assert len(pages) >= len({row["athlete"] for row in rows})
    assert max(page.stat().st_size for page in pages) < 15_000
    first = rows[0]
    event = (folder / "events/mens-sprint-10-km.html").read_text("utf-8")
    page = said(folder / re.search(r"athletes/[^\"]*", event)[0])
    assert f"12 Feb 2027 {percent(first['p_start'])} {percent(first['p_win'])}" in page
    medals = sum(row["p_podium"] for row in rows if row["athlete"] == first["athlete"])
    assert f"Expected individual medals {medals:.1f}" in page
    nation = games["medal_table"][0]
    assert f"can expect {nation['total']:.1f} medals" in said(
        folder / f"nations/{nation['name'].lower()}.html"
    )
    assert first["athlete"].split()[0] in (folder / "a-z.html").read_text("utf-8")


def test_a_championship_gives_its_doubts_on_its_front_page(site):
    page = said(site / "biathlon-worlds-2027/index.html")
    assert "Otepää, Estonia" in page
    for doubt in ("Squads are not announced", "third-party calendars"):
        assert doubt in page.partition("What to bear in mind")[2]
