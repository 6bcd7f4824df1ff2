"""What a team is told that it needs, the bracket, and the labels on what is not real."""

import re

import polars as pl
import pytest
from sites import said

import formbook as fb
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.spec import ForecastSpec
from formbook.site.bracket import bracket
from formbook.site.figures import points_moved
from formbook.site.match_cards import result_for
from formbook.site.names import Names
from formbook.site.pages.needs import sentence


def made(competition, day):
    pipeline = Pipeline(ForecastSpec(competition, as_of=day, sims=2000))
    forecast = report(pipeline)
    return forecast, bracket(pipeline, forecast)


def pairs(round_):
    ties = (tie for tie in round_["ties"] if tie["fixed"])
    return {frozenset(side["team"] for side in tie["sides"]) for tie in ties}


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("ttt ttt ttt", "A are through, whatever happens against B."),
        ("ttt ttt ooo", "A win or a draw against B takes A through, and a defeat puts them out."),
        (
            "tto too ooo",
            "A win against B takes A through unless D beat C, a draw takes them through only if "
            "C beat D, and a defeat puts them out.",
        ),
        (
            "tt? ooo ooo",
            "A win against B gives A an 83% chance of going through, and a draw or a defeat puts "
            "them out.",
        ),
    ],
)
def test_a_need_is_one_sentence(verdicts, expected):
    meanings = {"t": ("through", 1), "o": ("out", 0), "?": ("depends", 0.5)}
    rows = [
        dict(zip(("verdict", "p_advance"), meanings[letter], strict=True))
        | {"own": own, "other": other, "p_outcomes": 1 / 9}
        for own, letters in zip(("win", "draw", "loss"), verdicts.split(), strict=True)
        for other, letter in zip(("C beat D", "C draw with D", "D beat C"), letters, strict=True)
    ]
    assert sentence(rows, "A", "B") == expected


def test_a_tie_is_fixed_as_soon_as_its_two_groups_are_over():
    forecast, rounds = made("world-cup-2026", "2026-06-26")
    real = fb.table("world-cup-2026").knockout.filter(round="Round of 32")
    runners_up = frozenset(real.filter(match=73).select("home", "away").row(0))  # of A and B
    assert runners_up in pairs(rounds[0])
    assert pairs(rounds[0]) < set(map(frozenset, real.select("home", "away").rows()))
    for each, key, onward in zip(rounds, forecast.rounds, [*forecast.rounds][1:], strict=False):
        sides = [(tie["fixed"], side) for tie in each["ties"] for side in tie["sides"]]
        assert len({side["team"] for _, side in sides}) == len(sides)
        for fixed, side in sides:
            assert side["p"] == forecast.team(side["team"])[f"p_reach_{onward if fixed else key}"]


def test_the_champions_league_has_a_bracket_before_its_draws_and_the_real_one_after():
    _, rounds = made("champions-league-2025-26", "2025-12-01")
    assert [len(each["ties"]) for each in rounds] == [8, 8, 4, 2, 1]
    assert not any(map(pairs, rounds))
    assert len({side["team"] for r in rounds for tie in r["ties"] for side in tie["sides"]}) == 24
    _, rounds = made("champions-league-2025-26", "2026-04-10")
    real = fb.table("champions-league-2025-26").knockout
    for each in rounds[:3]:
        met = real.filter(round=each["title"]).select("home", "away").rows()
        assert pairs(each) == set(map(frozenset, met))


def test_inferred_fixtures_have_no_dates_and_earlier_chances_are_called_rebuilt(site, inputs):
    left = fb.forecast(inputs["league"], sims=100).matches
    home = left["home"][0]
    page = said(site / f"valley-2023-24/teams/{home.lower()}.html")
    to_play = page.partition("Still to play")[2].partition("The road ahead")[0]
    own = left.filter((pl.col("home") == home) | (pl.col("away") == home))
    assert to_play.count("Date not known inferred fixture") == own.height
    assert "Next match" not in page
    assert "rebuilt afterwards" in page.partition("Results The")[2]
    assert "rebuilt afterwards" in (site / "odd/charts/trend-champion.svg").read_text("utf-8")


def test_the_points_that_make_sure_do_so_whatever_the_rivals_get(site, inputs):
    season = fb.forecast(inputs["league"], sims=100)
    games = pl.concat([season.matches["home"], season.matches["away"]]).to_list()
    points = dict(season.teams.select("team", "points").rows())
    aims = {"the title": 1, "avoiding relegation": season.zones["first"][-1] - 1}
    claims = 0
    for team in points:
        page = said(site / f"valley-2023-24/teams/{team.lower()}.html")
        found = re.search(r"(?:Another (\d*)|Winning).{,50} would make sure of (.*?)\.", page)
        if found and found[2] in aims:
            more = 3 * games.count(team) if found[1] is None else int(found[1] or 1)
            total, claims = points[team] + more, claims + 1
            rivals = [t for t in points if t != team and points[t] + 3 * games.count(t) >= total]
            assert len(rivals) < aims[found[2]]
    assert claims


def test_a_match_ticks_what_each_result_proves(site):
    """The last match is between teams on 3 points and 1. The other has finished on 1."""
    (page,) = (path for path in site.glob("odd/matches/*") if "at stake" in said(path))
    rows = re.findall(r"<tr>(.*?)</tr>", page.read_text("utf-8"))
    marks = [re.findall(r'label="(yes|no)"', row) for row in rows if "Winning the group" in row]
    assert sorted(marks) == [["yes", "no", "no"], ["yes", "yes", "no"]]


@pytest.mark.parametrize(
    ("team", "score", "on_penalties", "expected"),
    [
        ("A", "2-1", None, "beat B 2-1"),
        ("B", "2-1", None, "lost 2-1 to A"),
        ("B", "0-3", None, "beat A 3-0"),
        ("B", "1-1", None, "drew 1-1 with A"),
        ("A", "1-1", "B", "lost to B in a shoot-out"),
    ],
)
def test_a_result_is_told_from_one_teams_side(team, score, on_penalties, expected):
    match = {"home": "A", "away": "B", "locked_score": score, "shootout_winner": on_penalties}
    assert re.sub(r"(?<=\d)\D+(?=\d)", "-", result_for(team, match, Names())) == expected


def test_a_change_is_the_difference_of_the_figures_beside_it():
    assert points_moved(0.764, 0.656) == pytest.approx(-0.10)
    assert points_moved(0.002, 0.009) == 0
