import os
import subprocess
import sys

PART = """
from formbook.compiled import kernel

@kernel
def part(x):
    return x + {}
"""
WHOLE = """
import sys
from formbook.compiled import kernel
from parts import part

@kernel
def whole(x):
    return 2 * part(x)

print(whole(1), "scipy.linalg" in sys.modules)
"""


def run(folder, added, **environment):
    """The kernel's answer, whether SciPy was loaded, and whether anything was compiled."""
    (folder / "parts.py").write_text(PART.format(added), encoding="utf-8")
    (folder / "whole.py").write_text(WHOLE, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-B", folder / "whole.py"],
        env=os.environ | {"NUMBA_CACHE_DIR": ""} | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return *done.stdout.split(), "Compiling" in done.stderr


def test_a_change_to_a_part_in_another_file_is_compiled(tmp_path):
    assert [run(tmp_path, added)[0] for added in (1, 20)] == ["4", "42"]


def test_with_nowhere_else_to_write_compiled_code_is_kept_in_the_home(tmp_path):
    # A file in a folder's place stops even root, as permissions would not.
    (blocked := tmp_path / "__pycache__").touch()
    places = {"HOME": blocked, "XDG_CACHE_HOME": blocked, "FORMBOOK_HOME": tmp_path / "home"}
    first, second = (run(tmp_path, 1, **{k: str(v) for k, v in places.items()}) for _ in range(2))
    assert first[2]
    assert second == ("4", "False", False)
