"""Compiling the parts of a kernel."""

from typing import cast

from numba.extending import register_jitable

from formbook.compiled import Function


def routine(function: Function) -> Function:
    """Let kernels call a function, which stays plain Python for everyone else.

    It gets no Python wrapper and no cache of its own, so it compiles much faster than a kernel.
    """
    return cast(Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))
