import os
import shutil
from functools import cache

import pytest
from sites import SIZES, write_cup, write_league

import formbook as fb

PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private folder")
    return {"cup": write_cup(folder), "league": write_league(folder)}


@pytest.fixture(scope="session")
def site(tmp_path_factory, inputs):
    """One folder with a cup and a league under way, the Asian Cup, a championship, a pool."""
    out = tmp_path_factory.mktemp("site")
    cup, results, news = inputs["cup"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMBOOK_HOME", str(tmp_path_factory.mktemp("home")))
        fb.publish(cup, out, results, as_of="2020-06-07", feeds=news, sims=5000)
        fb.publish(inputs["league"], out, sims=5000, audit=False)
        fb.publish("scotland", out)
        fb.publish("biathlon-worlds-2027", out, sims=200)
        fb.publish("asian-cup-2027", out, as_of="2027-01-02", sims=2000)
    return out


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on the PATH")
    return found


@pytest.fixture(scope="session")
def node():
    return program("node", "nodejs")


@pytest.fixture(scope="session")
def browsers():
    """Starts a browser by its name, the first time that it is asked for."""
    from playwright.sync_api import sync_playwright

    @cache
    def started(name):
        # This channel drives an ordinary Firefox, over WebDriver BiDi.
        channel = "moz-firefox" if name == "firefox" else None
        return playwright[name].launch(executable_path=program(*PROGRAMS[name]), channel=channel)

    with sync_playwright() as playwright:
        yield started


@pytest.fixture(params=PROGRAMS)
def engine(request):
    """A test that takes this runs in each browser."""
    return request.param


@pytest.fixture(params=SIZES)
def size(request):
    """A test that takes this runs at each size."""
    return request.param


@pytest.fixture
def visit(browsers, request):
    """Opens a page: a path within `site`, a full path, or the address of a local server's.

    Any error, dialogue or outside request fails the test. `settings` are those of a Playwright
    context. Firefox ignores `color_scheme` and `java_script_enabled`.
    """
    faults, contexts = [], []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")

    def address(path):
        if isinstance(path, str) and not path.startswith(local):
            name, mark, fragment = path.partition("#")
            return (request.getfixturevalue("site") / name).as_uri() + mark + fragment
        return path if isinstance(path, str) else path.as_uri()

    def open_page(path, engine="chromium", size="desktop", **settings):
        contexts.append(browsers(engine).new_context(**{"viewport": SIZES[size]} | settings))
        page = contexts[-1].new_page()
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
        page.goto(address(path))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
