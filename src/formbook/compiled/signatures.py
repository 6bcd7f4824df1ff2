"""A kernel's arguments as C sees them.

A signature describes a number as "float64" and an array as "int16 2 packed" or "int16 2 strided",
with its count of axes. A tuple is its class, or "" for a plain one, followed by its items. An
array is passed as its address and its shape, and then its strides unless it is packed.
"""

import ctypes
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

Signature = Sequence[Any]


def flatten(arguments: tuple[Any, ...], values: list[Any]) -> Signature:
    """Add the arguments to `values` as addresses and numbers, and return their signature."""
    signature: list[Any] = [_class_name(type(arguments))]
    for each in arguments:
        if isinstance(each, np.ndarray):
            packed = each.flags.c_contiguous
            values += each.ctypes.data, *each.shape, *(() if packed else each.strides)
            signature.append(_array(each.dtype, each.ndim, packed))
        elif isinstance(each, tuple):
            signature.append(flatten(each, values))
        else:
            values.append(each)
            signature.append(_number(each.__class__))
    return tuple(signature)


def c_types(signature: Signature) -> Iterator[Any]:
    """The type of each value that `flatten` gives."""
    for each in signature[1:]:
        if not isinstance(each, str):
            yield from c_types(each)
        elif " " in each:
            _, axes, layout = each.split()
            yield ctypes.c_void_p
            yield from [ctypes.c_ssize_t] * int(axes) * (1 if layout == "packed" else 2)
        else:
            yield np.ctypeslib.as_ctypes_type(np.dtype(each))


@cache
def _class_name(kind: type) -> str:
    return "" if kind is tuple else f"{kind.__module__}:{kind.__name__}"


@cache
def _array(dtype: np.dtype[Any], axes: int, packed: bool) -> str:
    return f"{dtype.name} {axes} {'packed' if packed else 'strided'}"


@cache
def _number(kind: type) -> str:
    return np.dtype(kind).name
