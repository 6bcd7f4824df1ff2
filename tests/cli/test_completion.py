"""Shell completion offers what `formbook list` shows, and files, without the heavy imports."""

import os
import subprocess
import sys

import pytest

import formbook as fb


def _asking(line):
    """What bash's script puts in the environment when Tab is pressed after this line."""
    words = f"formbook {line}".split(" ")
    asked = {"COMP_WORDS": "\n".join(words), "COMP_CWORD": str(len(words) - 1)}
    return asked | {"_FORMBOOK_COMPLETE": "complete_bash"}


@pytest.fixture
def offered(printed, monkeypatch):
    def complete(line):
        for name, value in _asking(line).items():
            monkeypatch.setenv(name, value)
        return set(printed().split())

    return complete


def test_the_names_are_those_that_are_listed(offered):
    listed = fb.list()
    undrawn = {"womens-world-cup-2027"}  # it serves only as a base for a user's file
    assert offered("forecast ") == {*listed.competitions["name"], *listed.leagues} - undrawn
    assert offered("add --pool ") == {*listed.pools["pool"]}
    assert offered("backtest --model ") == {*listed.models, *listed.race_models}
    assert offered("price --sport ice") == {"ice-hockey"}
    assert offered("pub") == {"publish"}
    assert offered("match --min") == {"--minute"}


def test_files_are_offered_beside_names_or_left_to_the_shell(offered, tmp_path):
    (tmp_path / "euro-qualifiers.toml").touch()
    assert offered("publish serie-a euro-") == {"euro-2024", "euro-qualifiers.toml"}
    assert offered("forecast euro-q") == offered("forecast data/") == set()


@pytest.mark.parametrize("line", ["forecast asian-cup-2027 --model d", "forecast a"])
def test_nothing_heavy_is_imported(line):
    command = [sys.executable, "-X", "importtime", "-m", "formbook"]
    done = subprocess.run(command, env=os.environ | _asking(line), capture_output=True, text=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert done.stdout.strip() and "typer" in imported
    assert not imported & {"polars", "numpy"}
