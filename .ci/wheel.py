"""Build the wheel from the sdist, install it in a new environment, and use it there.

The commands run away from the checkout, with no extras, in a locale that is not UTF-8.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
STRICT = {
    "LC_ALL": "C",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONWARNDEFAULTENCODING": "1",
}


def check(folder: Path) -> None:
    usual = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

    def run(*command: str | Path, **more: str) -> bytes:
        done = subprocess.run(command, cwd=folder, env=usual | more, capture_output=True)
        said = done.stderr.decode(errors="replace")
        assert done.returncode == 0, said
        assert not re.search(r"formbook\S*: EncodingWarning", said), said
        return done.stdout

    run(sys.executable, "-m", "build", "--quiet", "--no-isolation", "--outdir", folder, CHECKOUT)
    (wheel,) = folder.glob("*.whl")
    assert wheel.stat().st_size < 15_000_000, f"{wheel.name} has grown past 15 MB."
    venv.create(folder / "env")
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "pip", "--python", "env", "install", "-q", "--no-compile", wheel)
    imported = run(scripts / "python", "-c", "import formbook; print(formbook.__file__)")
    assert Path(os.fsdecode(imported.strip())).is_relative_to(folder), imported

    def formbook(*arguments: str) -> bytes:
        return run(scripts / "formbook", *arguments, FORMBOOK_HOME="home", **STRICT)

    cup = json.loads(formbook("forecast", "asian-cup-2027", "--sims", "1000", "--json"))
    assert len(cup["team_predictions"]) == 24
    assert b"Legia" in formbook("forecast", "ekstraklasa-2026-27", "--sims", "1000")
    assert b"Arsenal" in formbook("forecast", "champions-league-2026-27", "--sims", "1000")
    assert b"Sprint" in formbook("forecast", "biathlon-worlds-2027", "--sims", "1000")
    assert "Curaçao".encode() in formbook("match", "Curaçao", "Japan")
    formbook("publish", "asian-cup-2027", "--sims", "1000", "--out", "site")
    assert b"Decision log" in (folder / "site/asian-cup-2027/evidence.html").read_bytes()
    # These libraries are imported only on use, so nothing above would miss them.
    run(scripts / "python", "-c", "import fastexcel, lxml.html, packaging.requirements, tomli_w")
    print(f"{wheel.name} works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary).resolve())
