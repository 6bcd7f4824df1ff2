"""How every kernel is compiled: once, cached on disk, and free of the interpreter lock."""

import logging
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function. There is no fast-math, so every processor gives the same bits."""
    return cast(Function, _Kernel(function))


class _Kernel:
    """Numba is slow to import, so a command that calls no kernel never loads it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)

    @cached_property
    def _compiled(self) -> Any:
        return _compiler()(self._function)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._compiled._numba_type_


@cache
def _compiler() -> Any:
    import numba
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        """Numba raises its compile event only when the disk cache has missed."""

        def on_start(self, compiling: Any) -> None:
            if compiling.data["dispatcher"].py_func.__module__.startswith("formbook."):
                _announce()

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return numba.njit(cache=True, nogil=True, error_model="numpy")


@cache
def _announce() -> None:
    logging.getLogger("formbook").warning("Compiling for this machine. This happens only once.")
