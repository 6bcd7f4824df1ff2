"""Flags and printed names."""

from importlib.resources import files

from formbook.data.clubs import club_countries, countries
from formbook.data.shipped import shipped_toml
from formbook.data.spellings import listed_teams
from formbook.site.names import flag_of, names_of, race_names


def test_the_codes_are_those_of_the_time_zone_database():
    lines = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8").splitlines()
    iso = dict(line.replace("&", "and").split("\t")[::-1] for line in lines if line[0] != "#")
    codes = shipped_toml("flags")["codes"]
    assert len(shared := iso.keys() & codes.keys()) > 180
    assert {name: codes[name] for name in shared} == {name: iso[name] for name in shared}


def test_a_flag_is_the_right_one_or_none():
    assert [flag_of(code) for code in ("SUI", "SLO", "SVN", "GER", "Japan")] == [
        *["🇨🇭", "🇸🇮", "🇸🇮", "🇩🇪", "🇯🇵"]
    ]
    assert (
        flag_of("Scotland")
        == "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    )
    assert not any(map(flag_of, ("Northern Ireland", "TPE", "AIN", "Yugoslavia", "Rovers", None)))
    assert not race_names().flag("RUS")
    assert names_of("europe").flag("Bodo/Glimt") == "🇳🇴"
    assert not names_of("england").flags
    assert not names_of(None).flag("Georgia")
    bare = {code for club, code in club_countries().items() if not names_of("europe").flag(club)}
    assert [countries()[code].name for code in bare] == ["Northern Ireland"]


def test_each_printed_name_is_of_one_listed_team():
    for pool in ("europe", "men-international"):
        names, teams = names_of(pool), listed_teams(pool)
        assert names.printed.keys() <= teams
        assert len({names(team) for team in teams}) == len(teams)
    assert names_of("spain")("Ath Madrid") == "Atlético Madrid"


def test_a_note_has_the_printed_names_of_its_own_teams():
    note = "AEK, Leeds United and Leeds; Milan"
    printed = names_of("europe").in_text(note, ["AEK", "Leeds"])
    assert printed == "AEK Athens, Leeds United and Leeds United; Milan"
