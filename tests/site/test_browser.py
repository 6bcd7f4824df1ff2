import struct
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from sites import AWKWARD

from formbook.competitions.match import DOUBTS
from formbook.site.charts import subjects
from formbook.site.match_cards import when

CUP, LEAGUE = "asian-cup-2027", "valley-2023-24"
OUTSIDE = """() => [...document.querySelectorAll("text")].filter((text) => {
    const [own, image] = [text, text.closest("body > svg")].map((e) => e.getBoundingClientRect());
    return own.left < image.left || own.right > image.right || own.bottom > image.bottom;
}).map((text) => text.textContent)"""


def column(page, table, key):
    """By team, the figures of one column, in the order shown."""
    read = """(table, key) => {
        const at = table.querySelector(`[data-key="${key}"]`).cellIndex;
        const pair = (row) => [row.cells[0].innerText, +row.cells[at].dataset.value];
        return [...table.tBodies[0].rows].map(pair);
    }"""
    return dict(page.locator(f"#{table}-table table").evaluate(read, key))


def test_no_words_fall_outside_a_saved_chart(visit, site):
    rows = [
        {"team": name, "p_win": 0.3} for name in ("北海道札幌" * 8, "ЖЕЛЕЗНОДОРОЖНИК " * 3, "A")
    ]
    wide = replace(
        subjects.winners(rows, "北海道札幌" * 12), stamp="THE MORNING POST " * 9 + "2027"
    )
    assert "2027</text>" in wide.svg()
    grid = subjects.scores({"home": "Athletic " * 12, "away": "Rovers " * 20, "grid": [[1.0]]})
    charts = [
        wide.svg(),
        grid.svg(),
        *(each.read_text("utf-8") for each in site.glob("odd/charts/*.svg")),
    ]
    page = visit("index.html")
    page.set_content("".join(charts))
    assert page.evaluate(OUTSIDE) == []


def test_a_heading_sorts_its_column_both_ways(visit):
    page = visit(f"{CUP}/index.html")
    before = column(page, "chances", "p_finish_1st_group")
    for descending in (True, False):
        page.get_by_role("button", name="Win group").click()
        shown = column(page, "chances", "p_finish_1st_group")
        assert list(shown.values()) == sorted(before.values(), reverse=descending)
        assert shown == before
    page.get_by_role("button", name="Team").click()
    assert list(column(page, "chances", "p_champion")) == sorted(before)


def test_tables_read_without_javascript(visit):
    page = visit(f"{CUP}/index.html", java_script_enabled=False)
    rows = page.locator("#chances-table tbody tr")
    assert rows.count() == 24
    assert rows.first.inner_text().count("%") == 6


def test_a_chart_downloads_and_embeds_with_its_date_and_credit(visit, site):
    page = visit("odd/index.html")
    figure, saved = page.locator("figure", has_text="Who will win"), {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            figure.get_by_text(kind, exact=True).click()
        saved[kind] = download.value.path().read_bytes()
    on_disk = ElementTree.parse(site / "odd/charts/favourites.svg").getroot()
    words = list(ElementTree.fromstring(saved["SVG"]).itertext())
    assert words == list(on_disk.itertext())
    assert "Formbook" in words[-1]
    assert "Results to 5 Jun 2020" in words[-1]
    assert struct.unpack(">8s8xI", saved["PNG"][:20]) == (b"\x89PNG\r\n\x1a\n", 1280)

    figure.get_by_role("button", name="Embed").click()
    page.set_content(figure.locator("textarea").input_value())
    assert page.locator("img").evaluate("image => image.naturalWidth") == 640


def test_awkward_names_stay_text_and_lead_to_their_pages(visit):
    page = visit("odd/index.html")
    assert set(column(page, "chances", "p_champion")) == set(AWKWARD)
    for name in AWKWARD:
        page.locator("#chances-table").get_by_role("link", name=name, exact=True).click()
        page.wait_for_url("**/teams/*")
        assert page.locator("h1").inner_text() == name
        page.go_back()


def test_the_search_ignores_accents_loads_when_asked_and_works_by_keyboard(visit, engine):
    page = visit(f"{CUP}/teams/iran.html", engine)
    assert page.locator("script[src*=search-index]").count() == 0
    box = page.get_by_role("combobox")
    box.fill("JÁP")
    page.get_by_role("option").first.wait_for()
    assert page.get_by_role("option").first.locator("span").inner_text() == "Japan"
    box.fill("qatar jap")
    box.press("ArrowDown")
    box.press("Enter")
    page.wait_for_url("**/matches/japan-v-qatar.html")


def test_the_list_of_competitions_searches_them_all(visit):
    page = visit("index.html")
    page.get_by_role("combobox").fill("frome")
    page.get_by_role("option").first.click()
    page.wait_for_url(f"**/{LEAGUE}/teams/frome.html")


def test_without_javascript_the_search_is_a_list_from_a_to_z(visit):
    page = visit(f"{CUP}/index.html", java_script_enabled=False)
    page.get_by_role("search").get_by_role("link").click()
    names = page.locator(".index a").all_inner_texts()
    assert (len(names), names) == (24, sorted(names))


def test_a_tables_headings_stay_in_sight(visit, size):
    page = visit(f"{CUP}/index.html", size=size)
    page.locator("#chances-table [data-fits=true]").wait_for()
    page.locator("#chances-table tbody tr").nth(12).evaluate("row => row.scrollIntoView()")
    assert page.locator("#chances-table thead th").first.bounding_box()["y"] == pytest.approx(
        0, abs=1
    )


def test_a_kick_off_is_in_the_readers_zone_or_else_says_whose(visit, site, tmp_path):
    match = dict.fromkeys(DOUBTS, False) | {"date": "2027-06-05", "time": "21:00"}
    script = (site / CUP / "assets/site.js").read_text("utf-8")
    words = when(match | {"time_zone": "Europe/Paris"})
    (path := tmp_path / "a.html").write_text(f"<body>{words}<script>{script}</script>", "utf-8-sig")
    assert (
        visit(path, java_script_enabled=False).inner_text("time") == "Sat 5 Jun, 21:00 Paris time"
    )
    assert visit(path, timezone_id="Asia/Tokyo").inner_text("time") == "Sun 6 Jun, 04:00 GMT+9"
