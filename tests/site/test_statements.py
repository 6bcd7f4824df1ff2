"""What the pages say in states and formats where a usual sentence would be untrue."""

import pickle
import re
from datetime import date, timedelta
from itertools import product

import polars as pl
import pytest
from sites import said

import formbook as fb
from formbook.site.figures import percent
from formbook.site.pages.headline import race
from formbook.site.slugs import slugs

FOUR = ["Japan", "Iran", "Qatar", "Iraq"]
QUICK = {"sims": 400, "audit": False}
CUP = f'title = "Cup"\npool = "men-international"\nstart = 2026-09-01\nteams = {FOUR}\n'


def results(*rows):
    names = ["date", "home_team", "away_team", "home_score", "away_score"]
    return pl.DataFrame(rows, names, orient="row")


def test_a_two_legged_tie_is_not_taken_for_one_match(tmp_path):
    fb.new(FOUR, out=(cup := tmp_path / "cup.toml"), groups=0, legs=2, start="2026-09-01")
    first = results(("2026-09-01", "Japan", "Iraq", 0, 2))
    fb.publish(cup, tmp_path, first, **QUICK)
    through = fb.forecast(cup, first, sims=400).team("Iraq")["p_reach_final"]
    page = said(tmp_path / "cup/matches/iraq-v-japan.html")
    assert f"The first leg ended Japan 0\N{EN DASH}2 Iraq. Iraq {percent(through)}" in page
    assert "The first leg ended" in said(tmp_path / "index.html")
    assert "If through" in page
    assert "defeat" not in page


def test_rounds_that_are_not_drawn_yet_have_no_bracket(tmp_path):
    rounds = '[[rounds]]\nname = "Semi-final"\n[[rounds]]\nname = "Final"\n'
    (cup := tmp_path / "cup.toml").write_text(CUP + rounds)
    fb.publish(cup, tmp_path, **QUICK)
    assert "The bracket" not in said(tmp_path / "index.html")
    played = results(("2026-09-01", "Japan", "Iraq", 2, 1)).with_columns(extra_time=True)
    fb.publish(cup, tmp_path, played, **QUICK)
    assert "Semi-final 1 Sep Japan ✓ 2 Iraq 1" in said(tmp_path / "index.html")
    page = said(tmp_path / "cup/matches/japan-v-iraq.html")
    assert "a draw in 90 minutes" in page
    assert "includes extra time" in page
    assert "outlined" not in page
    iraq = said(tmp_path / "cup/teams/iraq.html")
    assert re.search(r"Iraq are out. They lost 2\W+1 to Japan in the semi-final.", iraq)


def test_a_title_that_goes_to_lots_names_no_champion(tmp_path):
    fb.new(FOUR[:3], out=(cup := tmp_path / "cup.toml"), groups=1, advance=1, start="2026-09-01")
    draws = ((f"2026-09-0{k + 1}", FOUR[k], FOUR[(k + 1) % 3], 0, 0) for k in range(3))
    fb.publish(cup, tmp_path, results(*draws), **QUICK)
    assert "are the champions" not in said(tmp_path / "index.html")


def test_teams_on_one_figure_are_named_together():
    chances = {"A": 0.402, "B": 0.398, "C": 0.2}
    assert race(chances, "it") == ("A and B each have a 40% chance of it", "C are next, on 20%.")
    alone = "A are favourites, with better than a 99% chance of it"
    assert race({"A": 0.999, "B": 0.001}, "it") == (alone, "")


def test_a_leagues_ticks_hold_whatever_happens(site, inputs):
    season = fb.forecast(inputs["league"], sims=100)
    names = season.teams["team"].to_list()
    left = [
        (names.index(h), names.index(a)) for h, a in season.matches.select("home", "away").rows()
    ]
    ends = []
    for outcomes in product(((3, 0), (0, 3), (1, 1)), repeat=len(left)):
        ends.append(points := season.teams["points"].to_list())
        for (home, away), (gain, other) in zip(left, outcomes, strict=True):
            points[home] += gain
            points[away] += other
    rows = re.findall(r"<tr>(.*?)</tr>", (site / "valley-2023-24/index.html").read_text("utf-8"))
    marked = 0
    for row in rows[: len(names)]:
        k = names.index(re.search(r'html">(.*?)</a>', row)[1])
        best = min(1 + sum(p > end[k] for p in end) for end in ends)
        worst = max(sum(p >= end[k] for p in end) for end in ends)
        cells = re.findall(r'<td class="chance.*?</td>', row)
        for cell, (first, last) in zip(cells, season.zones["first", "last"].rows(), strict=True):
            assert '"yes"' not in cell or first <= best <= worst <= last
            assert '"no"' not in cell or worst < first or last < best
            marked += "<span" in cell
    assert marked


def test_a_finished_season_is_final_and_so_is_missing_its_play_off(tmp_path):
    ties = 'ties = [{ match = 1, home = "2", away = "3" }]'
    rules = f'[league.play_off]\nprize = "up"\n[[league.play_off.rounds]]\nname = "Final"\n{ties}'
    (league := tmp_path / "l.toml").write_text(f'title = "L"\n[league]\nmeetings = 1\n{rules}')
    pairs = [pair for pair in product("ABCD", repeat=2) if pair[0] < pair[1]]
    played = results(*((f"2024-09-0{k + 1}", *pair, 1, 0) for k, pair in enumerate(pairs)))
    fb.publish(league, tmp_path, played, **QUICK)
    page = said(tmp_path / "index.html")
    assert "A finished top" in page
    assert "Final table" in page
    assert len(re.findall(r"\d%", page.partition("Final table")[2].partition("CSV")[0])) == 2


def test_a_championship_that_is_over_expects_nothing(tmp_path):
    (calendar := tmp_path / "games.csv").write_text("date,sex,event\n2026-04-01,M,Slalom\n")
    entries = {"athlete": ["A Ax", "B By", "C Cz"], "nation": ["NOR", "SWE", "FIN"]}
    race = pl.DataFrame(entries | {"place": [1, 1, 3]}).with_columns(
        date=date(2026, 4, 1), sex=pl.lit("M"), event=pl.lit("Slalom")
    )
    fb.publish(calendar, tmp_path, race, **QUICK)
    page = said(tmp_path / "index.html")
    assert "Norway and Sweden won the most golds They won 1 each." in page
    assert "%" not in page
    assert "expect" not in page.lower()


def test_every_difference_in_the_evidence_has_one_meaning(site):
    sheets = [*site.glob("*/data/scorecard.csv"), *site.glob("*/data/record.csv")]
    assert len({sheet.name for sheet in sheets}) == 2
    for sheet in sheets:
        for model, *rivals in (
            part.to_dicts() for part in pl.read_csv(sheet).partition_by("Sample")
        ):
            assert model["Forecaster"] == "Our model"
            for rival in rivals:
                gap = rival["Error"] - model["Error"]
                assert rival["Gap to us"] == pytest.approx(gap, abs=2e-5)


def test_a_scorecard_from_the_tuning_years_says_so(site, inputs, tmp_path):
    early = pl.read_csv(inputs["league"]).head(10)
    fb.publish(early.with_columns(pl.col("date").str.replace("2020", "2010")), tmp_path, **QUICK)
    assert "no fair test" in said(next(tmp_path.glob("*/evidence.html")))
    assert "no fair test" not in said(site / "valley-2023-24/evidence.html")


def test_an_option_goes_to_the_competitions_that_it_suits(inputs, tmp_path):
    fb.new(FOUR, out=(cup := tmp_path / "cup.toml"), groups=0)
    pl.read_csv(inputs["league"]).head(8).write_csv(league := tmp_path / "valley.csv")
    fb.publish([cup, league], tmp_path, simulation="static", **QUICK)
    assert '"simulation":"static"' in next(tmp_path.glob("v*/data/predictions.json")).read_text()
    with pytest.raises(fb.FormbookError, match="--simulation is for leagues"):
        fb.publish(cup, tmp_path, simulation="static")


def test_competitions_in_another_alphabet_do_not_share_a_folder():
    north, south = (slugs([name])[name] for name in ("北 2023/24", "南 2023/24"))
    assert north != south
    assert slugs(["Wisła Płock"]) == {"Wisła Płock": "wisla-plock"}


def test_supposed_results_are_no_evidence(tmp_path):
    soon = date.today() + timedelta(30)
    fb.new(FOUR, out=(cup := tmp_path / "cup.toml"), groups=0, start=soon)
    fb.publish(cup, tmp_path, results((soon, "Japan", "Iraq", 1, 0)), **QUICK)
    assert "so far" not in said(tmp_path / "cup/evidence.html")
    assert "A scenario" in (tmp_path / "cup/charts/favourites.svg").read_text("utf-8")


def test_each_reader_has_a_remedy_in_their_own_words(tmp_path):
    fb.new(FOUR, out=(cup := tmp_path / "cup.toml"), groups=0, start="2026-12-01")
    made = fb.forecast(cup, sims=100)
    note = next(note for note in made.notes if "none of its results" in note)
    assert note == f"{note.text} Give them with --results, or mend its `start`."
    assert pickle.loads(pickle.dumps(note)).text == note.text
    assert {type(note) for note in made.to_dict()["notes"]} == {str}
    assert "Give them with `results=`" in repr(made)
    assert '`fb.update("men-international")`' in repr(made)
    fb.publish(cup, tmp_path, **QUICK)
    page = said(tmp_path / "cup/index.html")
    assert "Cup began on 1 Dec 2026, but none of its results is known." in page
    assert "--results" not in page
    assert "formbook update" not in page


def test_a_season_whose_results_have_stopped_says_so_at_the_top_of_each_page(site):
    for name in ("index", "teams/dent"):
        page = (site / f"valley-2023-24/{name}.html").read_text("utf-8")
        assert "have no result" in page.partition("<main>")[2].partition("<section>")[0]
    assert "overdue" not in (site / "asian-cup-2027/index.html").read_text("utf-8")
