import json
import os
import subprocess
import sys

import polars as pl
import pytest
from seasons import season_rows


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_help_imports_nothing_heavy():
    done = python(
        "import atexit, sys; from formbook.cli import main; sys.argv[1:] = ['--help'];"
        "atexit.register(lambda: print({'numba', 'polars', 'numpy'} & set(sys.modules))); main()"
    )
    assert "forecast" in done.stdout
    assert done.stdout.endswith("set()\n")


def test_the_first_run_says_that_it_compiles_and_the_second_does_not(tmp_path):
    code = "from formbook.streams import Stream; Stream('a').uniform(2, 2)"
    first, second = (python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert (first.stderr.count("Compiling"), second.stderr) == (1, "")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("forecast asian-cup-2027 --sims 20000", "90% interval"),
        (
            "forecast asian-cup-2027 --sims 2000 --team oman --dispersion 5 --noise 12",
            "Likeliest opp",
        ),
        ("forecast world-cup-2026 --as-of 2026-07-05 --sims 2000 --model elo", "as of 2026-07-05"),
        ("forecast euro-2024 --sims 50", "51 matches played"),
        ("match Japan Iran --neutral", "Venue: Neutral ground"),
        ("table euro-2024", "Champions: Spain"),
        ("table asian-cup-2027 --as-of 2027-01-09", "No result yet for Saudi Arabia v Palestine"),
        ("match Japan Iran --explain", "Even match"),
        ("forecast world-cup-2026 --as-of 2026-06-24 --sims 2000 --team Mexico", "What they need"),
        ("movers world-cup-2026 --from 2026-07-19 --sims 500", "Champion, %"),
        ("trend world-cup-2026 --from 2026-07-19 --sims 500 --team Spain", "Go through"),
        ("ratings", "Argentina"),
        ("list", "world-cup-2010"),
    ],
)
def test_each_command_prints_text_or_json_alone(run, words, expected):
    code, text, _ = run(*words.split())
    assert code == 0
    assert expected in text
    assert isinstance(json.loads(run(*words.split(), "--json")[1]), dict)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("match Japn Iran", 'Did you mean "Japan"?'),
        ("match Japan JPN", "cannot play itself"),
        ("forecast asain-cup-2027", 'Did you mean "asian-cup-2027"?'),
        ("forecast asian-cup", 'Did you mean "asian-cup-2027"?'),
        ("forecast mine.toml", "no such file"),
        ("forecast asian-cup-2027 --results nothing.csv", "nothing.csv: no such file"),
        ("forecast asian-cup-2027 --as-of tomorrow", "not a date"),
        ("forecast asian-cup-2027 --sims 0", "--sims is 0"),
        ("forecast asian-cup-2027 --model elp", 'Did you mean "elo"?'),
        ("forecast asian-cup-2027 --rho 3", "from -1 to 1"),
        ("forecast asian-cup-2027 --sims 50 --event final", "--event is for championships"),
        ("forecast biathlon-worlds-2027 --sims 50 --team Norway", "--team is for tournaments"),
        ("forecast biathlon-worlds-2027 --withdrawn Norway", "--withdrawn is for leagues"),
        ("ratings --pool men-internatonal", 'Did you mean "men-international"?'),
        ("forecast biathlon-worlds-2027 --rho 0", "--rho is for matches"),
        ("ratings --discipline Sprint", "--discipline is for races"),
        ("new", "Name 2 to 512 teams"),
    ],
)
def test_a_mistake_exits_2_with_one_message(run, words, message):
    code, out, err = run(*words.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_races_given_as_a_league_are_pointed_to_their_commands(run, tmp_path):
    (tmp_path / "a.csv").write_text("date,race,discipline,athlete,place\n2020-01-01,R,Luge,Ann,1\n")
    code, _, err = run("forecast", "a.csv")
    assert (code, "`formbook race`" in err) == (2, True)


def test_out_is_never_written_over_a_policy_file(run, tmp_path):
    (tmp_path / "mine.toml").write_text(text := "[matchday.caps]\ninjuries = 20\n")
    words = "forecast asian-cup-2027 --sims 50 --policies mine.toml --out mine.toml"
    code, _, err = run(*words.split())
    assert (code, (tmp_path / "mine.toml").read_text()) == (2, text)
    assert "one of the input files" in err


def test_out_is_never_written_over_a_file_in_an_input_folder(run, tmp_path):
    (tmp_path / "old").mkdir()
    text = "date,home_team,away_team,home_score,away_score\n2020-01-01,Ashby,Brill,1,0\n"
    (tmp_path / "old/a.csv").write_text(text)
    code, _, err = run("backtest", "old", "--from", "2020-01-01", "--out", "old/a.csv")
    assert (code, (tmp_path / "old/a.csv").read_text()) == (2, text)
    assert "one of the input files" in err


def test_a_supposed_match_is_named_and_is_no_longer_next(run):
    words = "forecast", "asian-cup-2027", "--sims", 500, "--if", "palestine beat Saudi Arabia"
    table, coming = run(*words)[1].split("Next matches")
    assert "Palestine beat Saudi Arabia" in table
    assert "Palestine" not in coming


def test_from_a_team_list_to_a_table_and_a_backtest(run, tmp_path):
    (tmp_path / "teams.txt").write_text("=1+1\n[red]Reds\n\nGreens\nBlues\n")
    assert run("new", "teams.txt", "--start", "2024-05-01", "--out", "office.toml")[0] == 0
    (tmp_path / "scores.csv").write_text(
        "date,home_team,away_team,home_score,away_score\n"
        "2024-05-01,=1+1,Blues,3,0\n2024-05-01,[red]Reds,Greens,1,0\n2024-05-08,Blues,Greens,1,1\n"
    )
    assert "[red]Reds" in run("table", "office.toml", "--results", "scores.csv")[1]
    run("forecast", "office.toml", "--results", "scores.csv", "--out", "chances.csv")
    assert "'=1+1" in pl.read_csv("chances.csv")["team"]

    words = (
        "backtest",
        "scores.csv",
        "--from",
        "2024-05-01",
        "--model",
        "dynamic",
        "--model",
        "elo",
    )
    assert "Difference from dynamic" in run(*words, "--out", "rows.csv")[1]
    written = pl.read_csv("rows.csv")
    assert written.columns == [
        "date",
        "home_team",
        "away_team",
        "p_home",
        "p_draw",
        "p_away",
        "model",
    ]
    assert written.height == 6
    assert run(*words, "--out", "scores.csv")[0] == 2


@pytest.mark.parametrize("command", ["forecast", "table"])
def test_a_leagues_unconfirmed_rules_are_printed(run, tmp_path, command):
    season_rows().head(12).write_csv("played.csv")
    rules = 'title = "Ours"\n[league]\nunconfirmed = ["Two go down.", "No play-off."]'
    (tmp_path / "ours.toml").write_text(rules)
    expected = {"Unconfirmed: Two go down.", "Unconfirmed: No play-off."}
    words = (command, "ours.toml", "played.csv")
    assert expected <= set(run(*words)[1].splitlines())
    assert expected <= set(json.loads(run(*words, "--json")[1])["caveats"])


def test_a_forecast_names_no_group_or_interval_that_it_lacks(run):
    run("new", "Japan", "Iran", "Qatar", "Oman", "--groups", "0", "--out", "cup.toml")
    printed = run("forecast", "cup.toml", "--sims", "50")[1]
    assert "Title" in printed
    assert "Group" not in printed
    assert "interval" not in printed


def test_ratings_say_when_a_disciplines_results_are_old(run):
    printed = run("ratings", "--pool", "alpine", "--discipline", "Downhill")[1]
    assert "Downhill, M (1 recent race)" in printed
    assert "Downhill, W" not in printed
    assert "M (last result 20" in run("ratings", "--pool", "alpine", "--discipline", "Combined")[1]
