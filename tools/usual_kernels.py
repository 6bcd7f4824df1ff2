"""Write down the kernels that each kind of forecast calls, so that a first run can compile ahead.

A stale list costs time on a first run, and changes no result.
"""

import gc
import json
import os
import tempfile

import formbook as fb
from formbook.compiled import USUAL, Kernel

COMPETITIONS = {"matches": "asian-cup-2027", "races": "biathlon-worlds-2027"}


def kernels() -> list[Kernel]:
    """The largest first, so that no core is left alone with one at the end."""
    found = [each for each in gc.get_objects() if isinstance(each, Kernel)]
    return sorted(found, key=lambda kernel: (-size(kernel), kernel.name))


def size(kernel: Kernel) -> int:
    return len(kernel.function.__code__.co_code) + sum(map(size, kernel.parts.values()))


def called_by(competition: str) -> list[str]:
    for kernel in kernels():
        kernel.loaded.clear()
    with tempfile.TemporaryDirectory() as os.environ["FORMBOOK_HOME"]:
        fb.forecast(competition, sims=5_000)
    return [json.dumps([k.name, signature]) for k in kernels() for signature in k.loaded]


def main() -> None:
    USUAL.write_text(json.dumps(dict.fromkeys(COMPETITIONS, ())), encoding="utf-8")
    lists = [
        f'"{kind}": [\n' + ",\n".join(called_by(name)) + "\n]"
        for kind, name in COMPETITIONS.items()
    ]
    USUAL.write_text("{" + ",\n".join(lists) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
