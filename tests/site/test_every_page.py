"""Every kind of page, in each browser and at each size. `visit` fails on errors and requests."""

import re
from pathlib import PurePosixPath

import pytest
from axe_playwright_python.sync_playwright import Axe
from sites import SIZES

CUP, ODD, LEAGUE, GAMES = "asian-cup-2027", "odd", "valley-2023-24", "biathlon-worlds-2027"
PAGES = [
    "index.html",
    *(f"{CUP}/{name}.html" for name in ("index", "what-if", "teams/japan", "data")),
    f"{CUP}/matches/japan-v-qatar.html",
    *(f"{ODD}/{name}.html" for name in ("index", "matches", "evidence", "a-z", "teams/script*")),
    *(f"{LEAGUE}/{name}.html" for name in ("index", "ratings", "teams/dent", "matches/ashby*")),
    *(f"scotland/{name}.html" for name in ("index", "teams")),
    *(f"{GAMES}/{name}.html" for name in ("index", "events", "events/single-mixed-relay")),
    *(f"{GAMES}/{name}.html" for name in ("athletes/*perrot", "nations/norway")),
]
FULLEST = ("index.html", "what-if.html")  # these have every colour, and are audited in both schemes

# axe is slow, so a long list keeps only its ends, and only the findings cross to Python.
SERIOUS = """async () => {
    const lists = ":is(tbody, .matches, .index, .links, #fixtures, .bracket ol)";
    const middles = `${lists} > :nth-child(n + 5):nth-last-child(n + 3)`;
    document.querySelectorAll(middles).forEach((each) => each.remove());
    return (await axe.run({preload: false, resultTypes: ["violations"]})).violations
        .filter((each) => ["serious", "critical"].includes(each.impact))
        .map((each) => [each.id, each.nodes[0].html]);
}"""
UNFOLDED = """() => {
    document.querySelectorAll("details").forEach((each) => each.open = true);
    return document.querySelector("main").innerText;
}"""
FAULTS = """() => {
    const width = document.documentElement.clientWidth;
    const clipped = (box) => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 1
        && ["hidden", "clip"].includes(getComputedStyle(box).overflowX);
    const astray = (text) => {
        const {left, right} = text.getBoundingClientRect();
        return !text.closest(".scroll") && (left < -1 || right > width + 1);
    };
    const collides = (text) => {
        const own = text.getBoundingClientRect();
        const beside = text.parentNode.querySelectorAll(`text[y="${text.getAttribute("y")}"]`);
        return own.width && [...beside].map((each) => each.getBoundingClientRect()).some(
            (other) => other.width && own.left < other.left && other.left < own.right);
    };
    const cut = [
        ...[...document.body.querySelectorAll(":not(svg, svg *)")].filter(clipped),
        ...[...document.querySelectorAll("text")].filter(
            (text) => astray(text) || collides(text) || text.textContent.includes("…")),
    ];
    const sideways = document.documentElement.scrollWidth > width;
    return [...cut.map((each) => `cut off: ${each.textContent}`), ...sideways ? ["scrolls"] : []];
}"""


def kind(path):
    """The folder of a page that is one of many, and otherwise its name."""
    return PurePosixPath(path).parts[:2][-1]


def found(site, pattern):
    return min(site.glob(pattern))


def test_every_kind_of_page_is_listed(site):
    published = {kind(page.relative_to(site).as_posix()) for page in site.rglob("*.html")}
    assert published == {kind(page) for page in PAGES}


def opened(page, site, path):
    page.goto(found(site, path).as_uri())
    assert page.locator("h1").is_visible(), path
    return page.evaluate(UNFOLDED)


def test_every_page_fits_in_firefox(visit, site):
    page = visit("index.html", "firefox")
    for path in PAGES:
        opened(page, site, path)
        for size, viewport in SIZES.items():
            page.set_viewport_size(viewport)
            assert page.evaluate(FAULTS) == [], (path, size)


def test_every_page_fits_is_accessible_and_reads_without_javascript(visit, site):
    page, bare = (visit("index.html", size="phone", java_script_enabled=on) for on in (True, False))
    axe = Axe().axe_script
    for path in PAGES:
        figures, without = (
            set(re.findall(r"[\d.]+%", opened(p, site, path))) for p in (page, bare)
        )
        # The what-if page's script works its figures out afresh.
        assert without if kind(path) == "what-if.html" else without >= figures, path
        assert bare.evaluate(FAULTS) == [], path
        for size in ("desktop", "phone"):
            page.set_viewport_size(SIZES[size])
            assert page.evaluate(FAULTS) == [], (path, size)
        page.add_script_tag(content=axe)
        for scheme in ("dark", "light")[: 1 + (kind(path) in FULLEST)]:
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(SERIOUS) == [], (path, scheme)


@pytest.mark.parametrize("folder", ["", CUP, LEAGUE, GAMES])
def test_a_front_page_is_light_with_all_that_it_loads(site, folder):
    page = site / folder / "index.html"
    loads = r'<(?:link rel="stylesheet" href|(?:script|img)[^>]* src)="([^"]+)"'
    loaded = [page.parent / name for name in re.findall(loads, page.read_text("utf-8"))]
    assert loaded
    assert sum(path.stat().st_size for path in (page, *loaded)) < 150_000
