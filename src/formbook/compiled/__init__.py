"""Kernels: functions that Numba compiles once, and that run as machine code from then on.

Numba takes longer to import than most forecasts take to run. So it compiles in processes of its
own, and a command only loads what they made.
"""

import json
from collections.abc import Callable, Iterator
from functools import cached_property, update_wrapper
from hashlib import blake2b
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

from formbook.compiled.signatures import Signature, flatten

Function = TypeVar("Function", bound=Callable[..., Any])

USUAL = Path(__file__).with_name("usual.json")
"""The kernels that each kind of forecast calls, with their signatures. `make kernels` writes it."""


def kernel(function: Function) -> Function:
    """Compile a function. There is no fast-math, so every processor gives the same bits.

    Python and other kernels may both call it, and it runs free of the interpreter lock. It takes
    arrays, numbers and tuples of them, and makes no array of its own. To Python it returns
    nothing, or a whole number that is not negative.
    """
    return cast(Function, Kernel(function))


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function, self.name = function, f"{function.__module__}:{function.__name__}"
        self.loaded: dict[Signature, Callable[..., int]] = {}

    def __call__(self, *arguments: Any) -> int:
        values: list[Any] = []
        signature = flatten(arguments, values)
        if signature not in self.loaded:
            from formbook.compiled import machine_code

            self.loaded[signature] = machine_code.load(self.name, self.digest, signature)
        if (result := self.loaded[signature](*values)) < 0:
            raise ValueError(f"The kernel {self.name} raised an error.")
        return result

    @property
    def parts(self) -> dict[str, "Kernel"]:
        """The kernels that it calls."""
        return {name: each for name, each in self._globals.items() if isinstance(each, Kernel)}

    @cached_property
    def digest(self) -> str:
        return blake2b(b"".join(sorted(set(self._ingredients()))), digest_size=8).hexdigest()

    @property
    def _globals(self) -> dict[str, Any]:
        names = self.function.__code__.co_names
        return {name: self.function.__globals__.get(name) for name in names}

    def _ingredients(self) -> Iterator[bytes]:
        """The files and constants that end up in the machine code, from whichever module."""
        yield Path(self.function.__code__.co_filename).read_bytes()
        for name, value in self._globals.items():
            if isinstance(value, Kernel):
                yield from value._ingredients()
            elif isinstance(value, int | float):
                yield f"{name}={value}".encode()


def prepare(kind: str) -> None:
    """On a first run, start to compile all that this kind of forecast will need, on every core."""
    from formbook.compiled import machine_code

    if kind not in _prepared:
        _prepared.add(kind)
        for name, signature in json.loads(USUAL.read_bytes())[kind]:
            machine_code.request(name, resolve_name(name).digest, signature)


_prepared = set[str]()
