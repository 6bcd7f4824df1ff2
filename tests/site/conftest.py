import os
import shutil

import pytest
from sites import write_cup, write_league

import formbook as fb


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private folder")
    return {"cup": write_cup(folder), "league": write_league(folder)}


@pytest.fixture(scope="session")
def site(tmp_path_factory, inputs):
    """One folder with a cup and a league under way, the Asian Cup and a championship."""
    out = tmp_path_factory.mktemp("site")
    cup, results, news = inputs["cup"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMBOOK_HOME", str(tmp_path_factory.mktemp("home")))
        fb.publish(cup, out, results, as_of="2020-06-07", feeds=news, sims=5000)
        fb.publish(inputs["league"], out, sims=20_000, audit=False)
        fb.publish("biathlon-worlds-2027", out, sims=200)
        fb.publish("asian-cup-2027", out, as_of="2027-01-02")
    return out


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, site):
    """Opens a page from its file. Any error, dialogue or request for more than a file fails."""
    faults, contexts = [], []

    def open_page(path, **settings):
        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("requestfailed", faults.append)
        local = (site.as_uri(), "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
        page.goto((site / path).as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
