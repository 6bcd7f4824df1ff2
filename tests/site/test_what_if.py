"""The what-if page, as a reader uses it."""

import pytest
from sites import AWKWARD

import formbook as fb

CUP, LEAGUE = "asian-cup-2027/what-if.html", "valley-2023-24/what-if.html"
FIGURES = """(table) => [...table.tBodies[0].rows].map((row) => [
    row.querySelector(".who").textContent,
    [...row.cells].slice(1).map((cell) => cell.firstChild.textContent),
])"""
PLACES = """() => ["#answer", "#fixtures > :last-child"].map(
    (part) => document.querySelector(part).getBoundingClientRect().top
)"""


def settled(page):
    page.wait_for_selector("#answer[aria-busy=false]")
    return page


def choice(page, match, name):
    return page.locator(f'.fixture[data-id="{match}"]').get_by_role("button", name=name)


def table(page, title):
    """By team, in the order shown."""
    return dict(settled(page).get_by_role("table", name=title).evaluate(FIGURES))


@pytest.mark.parametrize(("engine", "size"), [("chromium", "phone"), ("firefox", "desktop")])
def test_a_group_picked_whole_shows_its_table_and_comes_back_from_the_address(visit, engine, size):
    earlier = "qatar_thailand=0-2&japan_indonesia=a&thailand_japan=1-1&indonesia_qatar=d"
    page = settled(visit(f"{CUP}#{earlier}&thailand_indonesia=h", engine, size))
    last = choice(page, "japan_qatar", "Qatar")
    last.focus()
    before = page.evaluate(PLACES)
    page.keyboard.press("Enter")
    group = table(page, "Group F")
    assert page.evaluate(PLACES) == before
    assert last.evaluate("button => button === document.activeElement && button.ariaPressed")
    assert [figures[2] for figures in group.values()] == ["7", "4", "4", "1"]
    assert group["Thailand"][3:] == ["✓", "✓"]
    assert group["Japan"][3:] == ["\N{EN DASH}"] * 2
    shown = page.get_by_role("table", name="Group F").bounding_box()
    frame = page.locator("#tables").bounding_box()
    assert 0 <= frame["y"] <= shown["y"] + 1 <= frame["y"] + frame["height"] - shown["height"]
    assert page.get_by_role("status").filter(has_text="6 picks").count() == 1

    page.reload()
    assert table(page, "Group F") == group
    page.get_by_role("button", name="Clear all picks").click()
    assert {figures[2] for figures in table(page, "Group F").values()} == {"0"}
    assert page.evaluate("location.hash") == ""


def test_a_typed_score_fixes_the_ties_and_their_winners_fill_the_bracket(visit):
    page = settled(visit("odd/what-if.html"))
    assert page.locator(".fixture").count() == 1
    page.get_by_label("Exact scores").check()
    for box, goals in zip(page.locator(".fixture input").all(), "20", strict=True):
        box.fill(goals)
    settled(page).get_by_role("tab", name="Bracket").click()
    hostile = page.locator("#bracket").get_by_role("button", name=AWKWARD[0])
    hostile.click()
    settled(page).locator("#bracket [role=group]:not(:has(.won)) button").first.click()
    assert settled(page).locator("#bracket [role=group]").count() == 3
    hostile.last.click()
    assert settled(page).locator(".champion").inner_text().strip() == AWKWARD[0]

    page.locator(".fixture input").first.fill("")
    assert "3 more will count once" in settled(page).locator("#summary").inner_text()


def test_a_league_agrees_with_the_command_and_says_which_picks_were_overtaken(visit, inputs):
    played = fb.table(inputs["league"]).rows["played"].sum()
    home, away, *score = inputs["league"].read_text().splitlines()[-1].split(",")[1:]
    page = settled(visit(f"{LEAGUE}#{home.lower()}_{away.lower()}=9-9&atlantis_dent=h"))
    notices = page.locator("#notices").inner_text()
    assert f"{home} {score[0]}\N{EN DASH}{score[1]} {away}, not as picked" in notices
    assert "1 pick of nothing" in notices

    fixture = page.locator(".fixture").first
    home, away = fixture.get_attribute("aria-label").split(" v ")
    fixture.get_by_role("button", name=away).click()
    shown = table(page, "Regular season")
    assert sum(int(figures[0]) for figures in shown.values()) == played + 2
    expected = fb.forecast(inputs["league"], given=f"{away} beat {home}", sims=20_000)
    for team, figures in shown.items():
        assert int(figures[3]) == pytest.approx(expected.team(team)["expected_points"], abs=0.6)


def test_without_javascript_it_shows_the_forecast(visit):
    page = visit(CUP, java_script_enabled=False)
    assert page.get_by_role("row").filter(has_text="%").count() == 24
    assert not page.locator("#what-if").is_visible()
