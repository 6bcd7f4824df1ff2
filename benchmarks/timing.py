"""What the benchmarks share: the best of several runs, of a call or of a whole command."""

import subprocess
import sys
import timeit


def best(call, repeat=5):
    call()
    return min(timeit.repeat(call, number=1, repeat=repeat))


def python(*words):
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


def command(*words):
    python("-m", "formbook", *words)


def bare_import():
    python("-c", "import numba, polars")


def report(label, value, unit, target=""):
    print(f"{label:<58} {value:>8.2f} {unit:<16} {target}")
