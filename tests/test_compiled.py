import importlib
import json
import os
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

from formbook.compiled import USUAL, Kernel, machine_code
from formbook.errors import FormbookError

KERNELS = """
from typing import NamedTuple

import numpy as np

from formbook.compiled import kernel

class Scale(NamedTuple):
    factor: float
    shift: tuple
    wanted: bool

@kernel
def scaled(values, scale, out) -> int:
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            out[i, j] = values[i, j] * scale.factor + scale.shift[0] * scale.wanted
    return len(values) + scale.shift[1]

@kernel
def pair(values) -> int:
    first, second = values
    return first + second

@kernel
def allocates(out, size):
    room = np.ones(size)
    for i in range(size):
        out[i] = room[int(out[i])]
"""
PART = """
from formbook.compiled import kernel

@kernel
def part(x):
    return x + {}
"""
WHOLE = """
from formbook.compiled import kernel
from parts import part

@kernel
def whole(x) -> int:
    return 2 * part(x)
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "own_kernels.py").write_text(KERNELS, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("own_kernels")


@pytest.mark.parametrize("view", [lambda a: a, lambda a: a[::-1, 1::2].T])
def test_a_kernel_sees_arrays_and_tuples_as_python_does(own, view):
    values = view(np.arange(-12, 12, dtype=np.int16).reshape(4, 6))
    out = np.zeros(values.shape, np.float32)
    scale = own.Scale(0.5, (np.float32(0.25), 2**40), True)
    assert own.scaled(values, scale, out) == len(values) + 2**40
    assert (out == values * 0.5 + 0.25).all()


def test_an_error_in_a_kernel_is_raised(own):
    assert own.pair(np.array([2, 3])) == 5
    with pytest.raises(ValueError, match="own_kernels:pair"):
        own.pair(np.array([2, 3, 4]))


def test_a_kernel_that_makes_an_array_is_refused(own):
    with pytest.raises(FormbookError, match="Does it make an array"):
        own.allocates(np.zeros(3), 3)


def run(folder, added, **environment):
    """The kernel's answer, whether Numba was imported, and whether anything was compiled."""
    (folder / "parts.py").write_text(PART.format(added), encoding="utf-8")
    (folder / "whole.py").write_text(WHOLE, encoding="utf-8")
    code = "import sys, whole; print(whole.whole(1), 'numba' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    return *done.stdout.split(), "Compiling" in done.stderr


def test_code_is_kept_in_the_home_at_need_and_compiled_again_when_a_part_changes(tmp_path):
    # A file in a folder's place stops even root, as permissions would not.
    (blocked := tmp_path / "blocked").touch()
    places = {"NUMBA_CACHE_DIR": blocked, "FORMBOOK_HOME": tmp_path / "home"}
    assert run(tmp_path, 1, **places) == ("4", "False", True)
    assert run(tmp_path, 1, **places) == ("4", "False", False)
    assert run(tmp_path, 20, **places) == ("42", "False", True)


def test_code_that_cannot_be_kept_still_runs(tmp_path):
    (blocked := tmp_path / "blocked").touch()
    assert run(tmp_path, 1, NUMBA_CACHE_DIR=blocked, FORMBOOK_HOME=blocked)[0] == "4"


def _flipped(content):
    return content[:200] + bytes([content[200] ^ 1]) + content[201:]


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda _: b"", lambda b: bytes(len(b)), _flipped]
)
def test_damaged_code_is_compiled_again_and_kept(own, tmp_path, monkeypatch, damage):
    def call_as_a_new_process_would():
        machine_code._requests.clear()
        return Kernel(own.pair.function)(np.array([2, 3]))

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
    call_as_a_new_process_would()
    (kept,) = Path(tmp_path, "kept").iterdir()
    kept.write_bytes(damaged := damage(kept.read_bytes()))
    assert call_as_a_new_process_would() == 5
    assert kept.read_bytes() != damaged
    os.utime(kept, (0, 0))
    assert (call_as_a_new_process_would(), kept.stat().st_mtime) == (5, 0)


def test_the_list_of_usual_kernels_fits_the_source():
    """If not, run `make kernels`."""
    listed = [row for rows in json.loads(USUAL.read_bytes()).values() for row in rows]
    assert listed
    for name, (_, *arguments) in listed:
        assert resolve_name(name).function.__code__.co_argcount == len(arguments)
