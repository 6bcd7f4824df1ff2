import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from seasons import season_rows

import formbook as fb
from formbook.errors import FormbookError
from formbook.methods.leagues.relocation import share_lost
from formbook.methods.leagues.spells import read_spells

ROWS = season_rows(clubs=6)
AS_OF = ROWS["date"][21]
HOME, AWAY = ROWS.select("home_team", "away_team").row(21)
SPELL = f'team = "{HOME}"\nfirst = {AS_OF}\nlast = {AS_OF}\n'


@pytest.fixture
def file(tmp_path):
    def write(text, name="policies.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def play(*policies, home=HOME, away=AWAY, **more):
    return fb.match(home, away, ROWS, as_of=AS_OF, policies=policies, **more)


@pytest.mark.parametrize(("km", "lost"), [(0, 0), (20, 0), (40, 0.5), (60, 0.75)])
def test_home_advantage_halves_every_20_km(km, lost):
    assert share_lost(km, 20, 20) == lost


def test_a_relocated_match_lies_between_home_and_neutral_ground(file):
    moved = play(file(f"[[relocation.spells]]\n{SPELL}km = 40"))
    home, level = play().rates, play(neutral=True).rates
    assert np.abs(home.mean - level.mean).max() > 0.01
    assert moved.rates.mean == pytest.approx((home.mean + level.mean) / 2)
    assert moved.rates.covariance == pytest.approx((home.covariance + 3 * level.covariance) / 4)
    assert "50% less" in moved.to_dict()["fixture_adjustments"][0]["reason"]


@pytest.mark.parametrize(
    "keys",
    [
        f"{SPELL}km = 20",
        f"{SPELL}km = 60\ndoubtful = true",
        f"{SPELL}km = 60\nexempt = true",
        f"{SPELL}km = 60\nexcept_on = [{AS_OF}]",
        f"{SPELL.replace(HOME, AWAY)}km = 60",
        f'team = "{HOME}"\nfirst = 2020-01-01\nlast = 2020-06-01\nkm = 60',
    ],
)
def test_an_excluded_match_is_unchanged(file, keys):
    game = play(file(f"[[relocation.spells]]\n{keys}"))
    assert (game.rates.flat() == play().rates.flat()).all()
    assert game.fixture_adjustments.is_empty()


def test_spells_come_from_a_spreadsheet_too(file):
    typed = play(file(f"[[relocation.spells]]\n{SPELL}km = 42.5"))
    sheet = file(f"Club;From;To;km\n{HOME.upper()};{AS_OF};{AS_OF};42,5\n", "spells.csv")
    assert play(sheet).to_dict() == typed.to_dict()
    assert play(file('[relocation]\nfile = "spells.csv"')).to_dict() == typed.to_dict()


def test_excepted_days_are_read_as_a_spreadsheet_writes_them(file):
    head = "team,first,last,km,except\nA,2020-01-01,2021-01-01,40,"
    (spell,) = read_spells(file(head + "17.10.2020 2020-11-01", "spells.csv"))
    assert spell.except_on == (date(2020, 10, 17), date(2020, 11, 1))
    with pytest.raises(FormbookError, match="not a clear list"):
        read_spells(file(head + "01/02/2020", "spells.csv"))


def test_a_derby_lowers_both_rates_whoever_hosts(file):
    derby = file(f'[[derby.pairs]]\nclubs = ["{AWAY.lower()}", "{HOME}"]')
    for sides in ({}, {"home": AWAY, "away": HOME}):
        ratio = np.divide(play(derby, **sides).expected_goals, play(**sides).expected_goals)
        assert ratio == pytest.approx([0.8187, 0.8187], abs=1e-4)
    assert play(derby, "no-derby").to_dict() == play().to_dict()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[[relocation.spells]]\n{SPELL}km = 40\n" * 2, "#2: .* another spell"),
        (f"[[relocation.spells]]\n{SPELL}km = -1", "spells #1.km"),
        ('[derby]\npairs = [{clubs = ["Club Az", "Club Bb"]}]', 'unknown team "Club Az"'),
        ('[derby]\npairs = [{clubs = ["Club Bb", "club bb"]}]', "two different clubs"),
        ("[motivation.settled]\ngrid = [0.1]\nweights = [1, 2]", "one weight for each"),
        ("[motivation.urgency]\nscale = 0", "urgency.scale"),
        ("[motivaton]", 'Did you mean "motivation"'),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(file, text, message):
    with pytest.raises(FormbookError, match=message):
        play(file(text))


def test_other_mistakes_are_named(file):
    with pytest.raises(FormbookError, match='Did you mean "derby"'):
        play("derbi")
    with pytest.raises(FormbookError, match="row 2: km is empty"):
        play(file(f"team,first,last,km\n{HOME},{AS_OF},{AS_OF},\n", "spells.csv"))
    with pytest.raises(FormbookError, match="is for leagues"):
        fb.forecast("asian-cup-2027", policies="derby")
    assert "--competition LEAGUE" in play("motivation").notes[-1]


def test_a_season_and_a_match_show_the_same_motivation(file, tmp_path):
    ROWS.write_csv(tmp_path / "league.csv")
    strong = file("[motivation.settled]\ngate = 3\nscale = 1\ngrid = [0.5, 1.5]")
    off, on = (fb.forecast(ROWS, as_of=AS_OF, sims=2000, policies=p) for p in ("none", strong))
    assert "fixture_adjustments" not in off.to_dict()
    assert "policies" not in off.provenance.configuration
    assert on.provenance.configuration["policies"]["motivation"]["settled"]["grid"] == (0.5, 1.5)
    assert on.provenance.data_hash == off.provenance.data_hash
    assert not on.teams.equals(off.teams), "the cache must tell the two apart"
    assert on.fixture_adjustments["date"].to_list() == [AS_OF] * 3
    later = pl.col("date") > AS_OF
    assert_frame_equal(on.matches.filter(later), off.matches.filter(later))
    json.dumps(on.to_dict(), allow_nan=False)

    game = fb.match(HOME, AWAY, competition=tmp_path / "league.csv", as_of=AS_OF, policies=strong)
    assert game.fixture_adjustments.equals(on.fixture_adjustments.filter(home=HOME))
    assert game.p_home == pytest.approx(on.matches.filter(home=HOME, away=AWAY)["p_home_win"][0])


def test_the_shipped_polish_policies_match_the_known_spells(shared):
    league = shared / "data/leagues/football-data/POL.csv"
    shipped, listed = (
        fb.forecast(league, as_of=date(2020, 10, 1), sims=5, policies=policies).fixture_adjustments
        for policies in (["all"], ["all", shared / "rules/leagues/relocated-homes.csv"])
    )
    assert shipped.equals(listed)
    hosts = shipped.group_by("adjustment").agg(pl.col("home").unique().sort())
    assert dict(hosts.rows())["relocation"] == ["Rakow", "Warta Poznan"]
    derbies = {
        frozenset(pair) for pair in shipped.filter(adjustment="derby")["home", "away"].rows()
    }
    assert sorted(map(sorted, derbies)) == [
        ["Cracovia", "Wisla"],
        ["Gornik Zabrze", "Piast Gliwice"],
        ["Lech Poznan", "Legia"],
    ]
