"""How every kernel is compiled: once, cached on disk, and free of the interpreter lock."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function. There is no fast-math, so every processor gives the same bits."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@cache
def _announce() -> None:
    logging.getLogger("formbook").warning("Compiling for this machine. This happens only once.")


class _Announcer(event.Listener):  # type: ignore[misc]
    """Numba raises its compile event only when the disk cache has missed."""

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("formbook."):
            _announce()

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
