from importlib.resources import files

import pytest
from goals.leagues import league

from formbook.errors import FormbookError
from formbook.goals.registry import MODELS, configure, create

ELO = """model = "elo"
[parameters]
k = 30
home_points = 80
slope = 0.7
level = 0.2
[scores]
rho = -0.05
"""


@pytest.mark.parametrize("name", MODELS)
def test_a_history_chooses_the_parameters_unless_a_kind_is_given(name):
    clubs, nations = (create(name, kind=kind).configuration for kind in ("clubs", "nations"))
    assert create(name, league()).configuration == clubs != nations
    assert create(name, league(), kind="nations").configuration == nations
    assert configure(clubs).configuration == clubs


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("kind", "last"), [("nations", "2017-12-"), ("clubs", "2019-06-")])
def test_shipped_parameters_were_tuned_before_their_test_window(name, kind, last):
    shipped = files("formbook") / "catalog" / "models" / f"{name}-{kind}.toml"
    assert f"last = {last}" in shipped.read_text()


def test_a_file_stands_in_for_a_name(tmp_path):
    (tmp_path / "mine.toml").write_text(ELO, encoding="utf-8-sig")
    model = create(str(tmp_path / "mine.toml"))
    assert (model.name, model.parameters.k, model.scores.rho) == ("elo", 30, -0.05)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k = 30", "k = -1", "k is -1; it must be from 2 to 150"),
        ("k = 30", 'k = "big"', "must be a finite number"),
        ("k = 30", "k = nan", "must be a finite number"),
        ("k = 30", "", "lacks k"),
        ("slope", "slop", 'Did you mean "slope"'),
        ("[scores]", "[score]", 'Did you mean "scores"'),
        ("-0.05", "-5", "rho is -5"),
        ('"elo"', '["elo"]', 'model = "dynamic" or'),
        ("k = 30", "k 30", "not valid TOML"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, old, new, message):
    (tmp_path / "mine.toml").write_text(ELO.replace(old, new))
    with pytest.raises(FormbookError, match=rf"mine\.toml.*{message}"):
        create(tmp_path / "mine.toml")


def test_unknown_names_are_refused(tmp_path):
    with pytest.raises(FormbookError, match='Did you mean "dynamic"'):
        create("dinamic")
    with pytest.raises(FormbookError, match="nations or clubs"):
        create("elo", kind="teams")
    with pytest.raises(FormbookError, match="no such file"):
        create(tmp_path / "missing.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('summer = "full"', 'summer = "hot"', "must be one of none, reset"),
        ('"xg", ', '"corners", ', "must be some of"),
        ("[fit]", "[[openings]]\npersistence = 0.5\n[fit]", "needs a date"),
        ("[fit]", "[[openings]]\ndate = 2026-07-01\nretained = 60\n[fit]", "from 0 to 1"),
    ],
)
def test_faulty_options_are_refused(tmp_path, old, new, message):
    shipped = files("formbook") / "catalog" / "models" / "dynamic-clubs.toml"
    (tmp_path / "mine.toml").write_text(shipped.read_text().replace(old, new))
    with pytest.raises(FormbookError, match=message):
        create(tmp_path / "mine.toml")
