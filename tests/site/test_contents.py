import csv
import html
import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sites import AWKWARD

import formbook as fb
from formbook.site import track_record
from formbook.site.figures import percent
from formbook.site.privacy import without_folders
from formbook.site.slugs import slugs


def read(path):
    return path.read_text(encoding="utf-8")


def test_every_link_leads_to_a_file_of_the_site(site):
    for page in site.rglob("*.html"):
        for address in re.findall(r' (?:href|src)="([^"#]+)[^"]*"', read(page)):
            target = (page.parent / unquote(html.unescape(address))).resolve()
            assert address == "data:," or (target.is_file() and site in target.parents), page


def test_every_json_file_meets_its_schema_which_can_also_refuse(site):
    files = list(site.glob("*/data/*.json"))
    assert len({file.name for file in files}) == 11
    for file in files:
        schema = json.loads(read(file.parent / "schemas" / f"{file.stem}.schema.json"))
        jsonschema.validate(json.loads(read(file)), schema)
        assert not jsonschema.Draft202012Validator(schema).is_valid({})


def test_the_data_is_the_forecast_and_the_match_pages_agree_with_match(site):
    published = json.loads(read(site / "asian-cup-2027/data/predictions.json"))
    assert published == fb.forecast("asian-cup-2027", as_of="2027-01-02", sims=2000).to_dict()
    game = fb.match("Japan", "Qatar", as_of="2027-01-02", explain=True)
    for name, chart in game.charts().items():
        assert read(site / f"asian-cup-2027/charts/japan-v-qatar-{name}.svg") == chart.svg()


def test_what_has_no_data_is_left_out(site):
    cup, odd = site / "asian-cup-2027", site / "odd"
    for name in ("predictions_live", "live_delta", "matchday_intelligence"):
        assert (odd / f"data/{name}.json").exists()
        assert not (cup / f"data/{name}.json").exists()
    for heading, page in (("What changed", "index"), ("This competition so far", "evidence")):
        assert heading in read(odd / f"{page}.html")
        assert heading not in read(cup / f"{page}.html")
    assert "Bookmakers" in read(cup / "evidence.html")
    assert "Bookmakers" not in read(odd / "evidence.html")


@pytest.mark.parametrize("name", ["alpine", "biathlon", "nordic"])
def test_a_championship_shows_the_record_of_its_own_model_alone(name):
    made = fb.forecast(f"{name}-worlds-2027", sims=5).to_dict()["provenances"]
    assert list(track_record.of_sports(made)) == [each["pool"] for each in made]
    for other in ({"cutoff": "2025-01-01"}, {"configuration": {"model": "gam"}}):
        assert track_record.of_sports([each | other for each in made]) == {}


def test_the_opening_forecast_and_the_trend_know_only_earlier_days(site, inputs):
    cup, results, _ = inputs["cup"]
    opening = fb.forecast(cup, results, as_of="2020-06-01", sims=5000)
    for move in json.loads(read(site / "odd/data/live_delta.json"))["rows"]:
        assert move["p_from"] == pytest.approx(opening.team(move["team"])[f"p_{move['event']}"])


def test_only_what_is_proved_is_shown_as_certain(site):
    for page in site.rglob("*.html"):
        assert not re.search(r"<(td|dd|span)[^>]*>(100|0)(\.0)?%", read(page)), page
    rows = re.findall(r"<tr[^>]*>(<th scope=.row.*?)</tr>", read(site / "odd/index.html"))[:6]
    marks = {
        html.unescape(re.search(r'html">(.*?)</a>', row)[1]): re.findall(r'label="(yes|no)"', row)
        for row in rows
    }
    assert [marks[name] for name in AWKWARD[:3]] == [["yes"] * 2, ["no", "yes"], ["no"] * 4]
    # Group B has 1, 1 and 3 points, and only the last two have a match left.
    assert [marks[name] for name in AWKWARD[3:]] == [["no"], [], ["yes"]]


@given(st.floats(0, 1), st.integers(0, 2))
def test_no_chance_rounds_to_certainty(chance, digits):
    assert 0 < float(percent(chance, digits).strip("<>%")) < 100


def test_names_stay_text_in_files_sheets_and_charts(site):
    paths = [path.relative_to(site).as_posix() for path in site.rglob("*")]
    assert [path for path in paths if not re.fullmatch(r"[a-z0-9_./-]+", path)] == []
    assert len(list(site.glob("odd/teams/*"))) == len(AWKWARD)
    for sheet in site.glob("odd/**/*.csv"):
        cells = [cell for row in csv.reader(read(sheet).splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith("=")]
    assert "'=1+1" in read(site / "odd/data/chances.csv")
    for chart in site.glob("odd/charts/*.svg"):
        assert not [tag for tag in ElementTree.parse(chart).iter() if "script" in tag.tag]


@given(st.lists(st.text(max_size=6) | st.sampled_from(["a b", "A-B", "nul", "é", "e"])))
def test_every_name_has_a_plain_file_name_of_its_own(names):
    found = slugs(names)
    assert len(set(found.values())) == len(set(names))
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]*", slug) for slug in found.values())


def test_the_publishers_folders_are_not_published(site):
    assert "news.csv" in read(site / "odd/data/matchday_intelligence.json")
    assert not [p for p in site.rglob("*.*") if b"private folder" in p.read_bytes()]
    notes = [r"C:\My Files\a.csv, row 2: 2026/27", "Read (~/x y/b.xlsx) and data/c.toml; AC/DC"]
    assert without_folders({"notes": notes})["notes"] == [
        "a.csv, row 2: 2026/27",
        "Read (b.xlsx) and c.toml; AC/DC",
    ]


def test_result_objects_draw_themselves(inputs, tmp_path):
    season = fb.forecast(inputs["league"], sims=100)
    assert list(season.charts()) == ["positions", "points"]
    saved = season.chart("points", credit="The Post").save(tmp_path / "points.svg")
    assert "The Post" in "".join(ElementTree.parse(saved).getroot().itertext())
    assert season.chart()._repr_svg_().startswith("<svg")
    with pytest.raises(fb.FormbookError, match="Choose from positions, points"):
        season.chart("bracket")
