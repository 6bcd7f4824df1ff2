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


def answered(page, words):
    """Wait for the first answer whose summary has these words."""
    page.locator("#summary").filter(has_text=words).wait_for()
    return page


def choice(page, match, name):
    return page.locator(f'.fixture[data-id="{match}"]').get_by_role("button", name=name)


def table(page, title):
    """By team, in the order shown."""
    return dict(page.get_by_role("table", name=title).evaluate(FIGURES))


@pytest.mark.parametrize(("engine", "size"), [("chromium", "phone"), ("firefox", "desktop")])
def test_a_group_picked_whole_shows_its_table_and_comes_back_from_the_address(visit, engine, size):
    earlier = "qatar_thailand=0-2&japan_indonesia=a&thailand_japan=1-1&indonesia_qatar=d"
    page = answered(visit(f"{CUP}#{earlier}&thailand_indonesia=h", engine, size), "5 picks")
    last = choice(page, "japan_qatar", "Qatar")
    last.focus()
    before = page.evaluate(PLACES)
    page.keyboard.press("Enter")
    group = table(answered(page, "6 picks"), "Group F")
    assert page.evaluate(PLACES) == before
    assert last.evaluate("button => button === document.activeElement && button.ariaPressed")
    assert [figures[2] for figures in group.values()] == ["7", "4", "4", "1"]
    assert page.locator(".fixture").count() == 6  # the link opened on its own group
    assert group["Thailand"][3:] == ["✓", "✓"]
    assert group["Japan"][3:] == ["\N{EN DASH}"] * 2
    shown = page.get_by_role("table", name="Group F").bounding_box()
    frame = page.locator("#tables").bounding_box()
    assert 0 <= frame["y"] <= shown["y"] + 1 <= frame["y"] + frame["height"] - shown["height"]

    page.reload()
    again = table(answered(page, "6 picks"), "Group F")
    assert {team: row[:3] for team, row in again.items()} == {t: r[:3] for t, r in group.items()}
    page.get_by_role("button", name="Clear all picks").click()
    cleared = table(answered(page, "without any picks"), "Group F")
    assert {figures[2] for figures in cleared.values()} == {"0"}
    assert page.evaluate("location.hash") == ""


def test_a_match_page_leads_to_its_pick_and_back(visit):
    page = visit("asian-cup-2027/matches/japan-v-qatar.html")
    page.get_by_role("link", name="What if they draw?").click()
    group = table(answered(page, "1 pick"), "Group F")
    assert group["Japan"][:3] == group["Qatar"][:3] == ["1", "0", "1"]
    choice(page, "thailand_japan", "Thailand").click()
    answered(page, "2 picks").go_back()
    assert page.locator("h1").inner_text() == "Japan v Qatar"
    page.go_forward()
    assert table(answered(page, "2 picks"), "Group F")["Thailand"][2] == "3"


def test_a_typed_score_fixes_the_ties_and_their_winners_fill_the_bracket(visit):
    page = answered(visit("odd/what-if.html"), "without any picks")
    assert page.locator(".fixture").count() == 1
    page.get_by_label("Exact scores").check()
    for box, goals in zip(page.locator(".fixture input").all(), "20", strict=True):
        box.fill(goals)
    answered(page, "1 pick").get_by_role("tab", name="Bracket").click()
    hostile = page.locator("#bracket").get_by_role("button", name=AWKWARD[0])
    hostile.click()
    answered(page, "2 picks").locator("#bracket [role=group]:not(:has(.won)) button").first.click()
    assert answered(page, "3 picks").locator("#bracket [role=group]").count() == 3
    hostile.last.click()
    assert answered(page, "4 picks").locator(".champion").inner_text().strip() == AWKWARD[0]

    page.locator(".fixture input").first.fill("")
    assert answered(page, "3 more will count once").locator("#bracket button").count() == 0


def test_a_league_agrees_with_the_command_and_says_which_picks_were_overtaken(visit, inputs):
    played = fb.table(inputs["league"]).rows["played"].sum()
    home, away, *score = inputs["league"].read_text().splitlines()[-1].split(",")[1:]
    page = visit(f"{LEAGUE}#{home.lower()}_{away.lower()}=9-9&atlantis_dent=h")
    notices = answered(page, "without any picks").locator("#notices").inner_text()
    assert f"{home} {score[0]}\N{EN DASH}{score[1]} {away}, not as picked" in notices
    assert "1 pick of nothing" in notices

    fixture = page.locator(".fixture").first
    home, away = fixture.get_attribute("aria-label").split(" v ")
    fixture.get_by_role("button", name=away).click()
    page.get_by_role("status").filter(has_text="1 pick").wait_for()  # read out once it is final
    shown = table(page, "Regular season")
    assert sum(int(figures[0]) for figures in shown.values()) == played + 2
    expected = fb.forecast(inputs["league"], given=f"{away} beat {home}", sims=20_000)
    for team, figures in shown.items():
        assert int(figures[3]) == pytest.approx(expected.team(team)["expected_points"], abs=0.6)


def test_without_javascript_it_shows_the_forecast(visit):
    page = visit(CUP, java_script_enabled=False)
    assert page.get_by_role("row").filter(has_text="%").count() == 24
    assert not page.locator("#what-if").is_visible()
