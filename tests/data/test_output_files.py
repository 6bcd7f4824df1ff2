"""No output replaces a store, a log or an input."""

import shutil
from pathlib import Path

import pytest
from seasons import season_rows

import formbook as fb
from formbook.data import journal

SPEC = 'question = "?"\nresults = "{}"\nbaseline = "elo"\ncandidate = "dynamic"\n'
SPEC += "[window]\nend = 2024-12-01\n[gates]\npaired = {{}}\n"
COMMANDS = [
    "ratings --results league.csv --out",
    "stored --pool mine --out",
    "backtest league.csv --from 2024-09-01 --out",
    "tune league.csv --out",
    "priors league.csv --cutoff 2025-08-01 --pool mine --out",
    "snapshot league.csv --pool mine --out",
    "new Ashby Brill --out",
    "experiment idea.toml --log",
    "publish league.csv --out",
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "cache" not in path.parts)
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def refused(run, home, tmp_path):
    """Checks that a command stops and changes no file, in a folder with two homes."""
    season_rows().write_csv("league.csv")
    Path("idea.toml").write_text(SPEC.format("league.csv"))
    fb.add("league.csv", pool="mine")
    journal.append(home / "forecasts.jsonl", {"model": "elo"})
    shutil.copytree(home, "other")

    def check(words, reason):
        before = contents(tmp_path)
        code, _, err = run(*words.split())
        assert (code, contents(tmp_path)) == (2, before), words
        assert reason in err

    return check


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_writes_over_a_store(refused, home, command):
    Path("soft.npz").symlink_to(home / "store.sqlite")
    Path("hard.csv").hardlink_to(home / "store.sqlite")
    Path("dangling").symlink_to(home / "store.sqlite-wal")
    Path("door").symlink_to(home)
    named = ["other/../home/store.sqlite", "door/store.sqlite-journal", "other/store.sqlite"]
    logs = ["home/forecasts.jsonl", "door/matchday.jsonl", "other/matchday.jsonl"]
    for target in ("soft.npz", "hard.csv", "dangling", *named, *logs):
        refused(f"{command} {target}", "part of a Formbook store")


def test_no_output_replaces_a_log_of_any_name(refused):
    journal.append(Path("mine.log"), {"event": "decided"})
    refused("ratings --pool mine --out mine.log", "one of Formbook's logs")


def test_no_output_replaces_an_input_however_it_is_named(refused):
    Path("twin.csv").hardlink_to("league.csv")
    Path("model.toml").write_text('extends = "elo"\n')
    Path("child.toml").write_text('extends = "model.toml"\n')
    Path("own.py").write_text("class Own: ...\n")
    Path("artefacts").mkdir()
    Path("second.toml").write_text(SPEC.format("artefacts/second.csv"))
    for copy in ("artefacts/second.csv", "rows.json", "more.csv"):
        shutil.copy("league.csv", copy)
    for words in (
        "table league.csv --out twin.csv",
        "tune league.csv --model model.toml --out model.toml",
        "ratings --results league.csv --model child.toml --out model.toml",
        "ratings --results league.csv --model own.py:Own --out own.py",
        "backtest --pool a=league.csv --pool b=more.csv --from 2024-09-01 --out more.csv",
        "snapshot rows.json --pool mine --out rows.npz",
        "experiment second.toml",
    ):
        refused(words, "one of the input files")


@pytest.mark.usefixtures("refused")
def test_python_functions_are_guarded_too(home, tmp_path):
    Path("chart.svg").symlink_to(home / "store.sqlite")
    chart, before = fb.match("Japan", "Iran").chart(), contents(tmp_path)
    with pytest.raises(fb.FormbookError, match="store"):
        chart.save("chart.svg")
    with pytest.raises(fb.FormbookError, match="input"):
        fb.tune("league.csv", out="league.csv")
    assert contents(tmp_path) == before


@pytest.mark.usefixtures("refused")
def test_a_file_read_by_an_earlier_command_can_be_written(printed):
    shutil.copy("league.csv", "old.csv")
    printed("table", "old.csv")
    printed("ratings", "--pool", "mine", "--out", "old.csv")
    assert "rating" in Path("old.csv").read_text()


def test_a_publish_spares_a_store_or_an_input_in_its_folder(refused, printed):
    words = "publish league.csv --out site --folder mine --no-audit --sims 200"
    printed(*words.split())
    shutil.copy("league.csv", "site/mine/data.html")
    refused(words.replace("league.csv", "site/mine/data.html"), "one of the input files")
    shutil.copytree("other", "site/mine/home")
    refused(words, "part of a Formbook store")
