"""A command with its default settings loads none of the methods that are off by default."""

import subprocess
import sys
from pathlib import Path

import pytest

_RUN = """
import sys
from formbook.cli import main
try:
    main()
finally:
    print([name for name in sys.modules if name.startswith("formbook.methods")])
"""


@pytest.mark.parametrize(
    "command",
    [
        "forecast asian-cup-2027 --sims 1000",
        "forecast ekstraklasa-2026-27 --sims 1000",
        "match Japan Iran",
        "race --start-list start.csv --pool biathlon --discipline sprint",
    ],
)
def test_a_default_command_imports_no_other_method(command: str, tmp_path: Path) -> None:
    (tmp_path / "start.csv").write_text("name\nEric Perrot\nSturla Holm Laegreid\n")
    words = [sys.executable, "-c", _RUN, *command.split()]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == "[]"
