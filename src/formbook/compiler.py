"""Numba's side of `compiled.kernel`: machine code is made once and kept on disk."""

import logging
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from typing import Any

import numba
from numba.core import caching, config
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from formbook.data.home import home
from formbook.errors import FormbookError

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def entry(function: Callable[..., Any], digest: str) -> Any:
    """A function for Python to call. `digest` stands for all that is compiled into it."""
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = _open_cache(function, digest)
    return dispatcher


def part(function: Callable[..., Any]) -> Any:
    """The type of a function for kernels to call. With no wrapper, it compiles much faster."""
    register_jitable(**_OPTIONS)(function)
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(function)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        super().__init__(function)
        self._digest = digest

    def _use_file_of(self, signature: Any, context: Any) -> None:
        """A file named by all that went into it.

        Numba numbers its files, so two processes that compile at once can swap their code. Nor
        would it see a change to a part that lives in another module.
        """
        key = repr((self._digest, str(signature), context.codegen().magic_tuple()))
        name = f"{self._impl.filename_base}-{blake2b(key.encode(), digest_size=6).hexdigest()}"
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, name, self._digest)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own method first imports its whole compiler and SciPy, which a hit never uses."""
        rtsys.initialize(context)
        self._use_file_of(signature, context)  # a miss is saved there too, under the same lock
        with self._guard_against_spurious_io_errors():
            if (found := self._load_overload(signature, context)) is not None:
                return found
        _announce()
        return None


def _open_cache(function: Callable[..., Any], digest: str) -> _Cache:
    """Beside the source or in the user's cache folder; if both are read-only, in our home."""
    chosen = config.CACHE_DIR
    for folder in (chosen, str(home() / "cache" / "kernels")):
        config.CACHE_DIR = folder
        try:
            return _Cache(function, digest)
        except RuntimeError:  # Numba found nowhere to write
            continue
        finally:
            config.CACHE_DIR = chosen
    raise FormbookError(
        f"Compiled code cannot be kept in {home()}. Set FORMBOOK_HOME to a folder you can write to."
    )


@cache
def _announce() -> None:
    logging.getLogger("formbook").warning(
        "Compiling for this machine. Each kind of command does this once."
    )
