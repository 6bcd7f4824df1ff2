import pytest
from cups import cup, knockout, progress_of, results
from hypothesis import given
from hypothesis import strategies as st

import formbook as fb
from formbook.competitions import catalog
from formbook.competitions.schedule import round_robin

ASIAN_CUP = (catalog.FOLDER / "asian-cup-2027.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[groups]", "[groups", r"not valid TOML.*line \d+"),
        ("hosts =", "host =", 'unknown key "host". Did you mean "hosts"'),
        ('title = "AFC Asian Cup 2027"', "", "title: this key is missing"),
        ("count = 4", 'count = "four"', "best.count: found 'four'"),
        ('hosts = ["Saudi Arabia"]', 'hosts = ["Saudi Arbia"]', 'hosts: .*mean "Saudi Arabia"'),
        ('"Kuwait", "Oman"', '"Kuwait", "Japan"', '"Japan" is listed 2 times'),
        ('"goal_difference",\n', '"goal_diff",\n', 'tiebreaks: .*mean "goal_difference"'),
        ('"Kuwait", away = "Oman"', '"Kuwait", away = "Iran"', "fixtures #2: .*of one group"),
        ('"Kuwait", away = "Oman"', '"Kuwait", away = "Palestine"', "Kuwait v Oman is listed 0"),
        ('venue = "Kingdom Arena"', 'venue = "Kingdom Arna"', 'mean "Kingdom Arena"'),
        ('away = "2C"', 'away = "2A"', 'match 37: "2A" already plays in match 37'),
        ('away = "2C"', 'away = "2G"', 'match 37: unknown slot "2G"'),
        ('away = "2C"', 'away = "3C"', '"3C" is also ranked by'),
        ('home = "W37"', 'home = "W49"', "match 45: .*earlier round"),
        ('home = "W37"', 'home = "L37"', '"W37" has no match to play'),
        ("match = 38,", "match = 37,", "two ties have this number"),
        ('ABCE = "CABE"\n', "", "add the row for ABCE"),
        ('ABCE = "CABE"', 'ABCE = "ACBE"', 'best.table.ABCE: group A cannot fill "3CDE"'),
        ('ABCE = "CABE"', 'ABCE = "CABD"', "best.table.ABCE: .*those of its key"),
        ("end = 2027-02-05", "end = 2027-01-20", "2027-01-22 is not between"),
    ],
)
def test_a_broken_format_names_the_place_and_the_mend(tmp_path, old, new, message):
    assert old in ASIAN_CUP
    path = tmp_path / "mine.toml"
    path.write_text(ASIAN_CUP.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(fb.FormbookError, match=f"^mine.toml.*{message}"):
        catalog.find(path)


@given(st.data())
def test_losing_any_line_is_an_error_or_harmless(tmp_path_factory, data):
    lines = ASIAN_CUP.splitlines()
    del lines[data.draw(st.integers(0, len(lines) - 1))]
    path = tmp_path_factory.getbasetemp() / "mine.toml"
    path.write_text("\n".join(lines), encoding="utf-8")
    try:
        made = catalog.find(path)
    except fb.FormbookError as error:
        assert str(error).startswith("mine.toml")
    else:
        assert len(progress_of(made).matches) + sum(len(r.pairings) for r in made.knockouts) == 51


@given(st.integers(2, 12), st.integers(1, 4))
def test_round_robins_are_whole_and_alternate_the_hosts(size, meetings):
    teams = [str(k) for k in range(size)]
    pairs = list(round_robin(teams, meetings))
    assert len(pairs) == meetings * size * (size - 1) // 2
    assert all(abs(pairs.count((a, b)) - pairs.count((b, a))) <= meetings % 2 for a, b in pairs)


def test_a_host_is_at_home_only_in_its_own_country():
    hosted = {
        (match.setting.host(match.home, match.away), match.setting.country)
        for match in progress_of(catalog.find("world-cup-2026")).table_matches
    }
    assert {pair for pair in hosted if pair[0]} == {
        (h, h) for h in ("Canada", "Mexico", "United States")
    }
    final = catalog.find("world-cup-2026").road[-1].pairings[0].legs[0]
    assert final.host("Mexico", "Spain") is None
    assert final.host("Mexico", "United States") == "United States"


def test_a_rematch_goes_to_the_knockout_and_a_friendly_to_neither():
    made = cup(groups={"A": ["P", "Q"]}, rounds=[knockout(("1A", "2A"))])
    rows = results(("P", "Q", 5, 0, {"tournament": "Friendly"}), ("Q", "P", 1, 0), ("Q", "P", 0, 2))
    progress = progress_of(made, rows)
    assert [(m.home, m.score) for m in progress.matches] == [("P", "0-1"), ("Q", "0-2")]
    assert progress.winner(progress.matches[1]) == "P"


def test_a_shootout_belongs_to_the_second_leg():
    made = cup(teams=["P", "Q"], rounds=[knockout(("P", "Q"), legs=2)])
    second = ("Q", "P", 1, 0, {"shootout_winner": "Q"})
    (misfit,) = progress_of(made, results(second)).misfits
    assert misfit.claimed
    assert "row 2: Q 1-0 P has a shoot-out winner, but is the first leg" in misfit.message
    played = progress_of(made, results(("P", "Q", 1, 0), second))
    assert played.winner(played.matches[1]) == "Q"
