"""The program that turns kernels into machine code. It alone imports Numba.

It reads a kernel's name, its signature and where to import it from. It answers with an object
file, or with the text of an error.
"""

import gc
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.extending import register_jitable
from numpy.lib.stride_tricks import as_strided

from formbook.compiled import Kernel
from formbook.compiled.machine_code import ENTRY, this_machine
from formbook.compiled.signatures import Signature

_RUNTIME = ("NRT_", "numba_")  # how the names of the functions in Numba's own library begin

_PLAIN = """
def entry({parameters}):
    {statement}
"""
_GUARDED = """
def entry({parameters}):
    try:
        {statement}
    except Exception:
        return -1
"""


def compile_kernel(kernel: Kernel, signature: Signature) -> bytes:
    """Only a kernel that can raise an error is guarded, since a guard is slow to compile."""
    entry = _Entry()
    call = f"kernel{entry.rebuilt(signature)}"
    counts = kernel.function.__annotations__.get("return") is int
    statement = f"return {call}" if counts else f"{call}; return 0"
    names = entry.names | {"kernel": _jitable(kernel)}
    compile_ = numba.cfunc(numba.int64(*entry.types.values()), error_model="numpy")
    for source in (_PLAIN, _GUARDED):
        exec(source.format(parameters=", ".join(entry.types), statement=statement), names)
        module = _optimised(compile_(names["entry"]))
        needed = [each.name for each in module.functions if each.name.startswith(_RUNTIME)]
        if not needed:
            return this_machine().emit_object(module)
    raise ValueError(f"It needs Numba's runtime ({needed[0]}). Does it make an array?")


class _Entry:
    """The parameters of a C function, which puts a kernel's arguments together from them."""

    def __init__(self) -> None:
        self.types: dict[str, Any] = {}
        self.names: dict[str, Any] = {"carray": numba.carray, "as_strided": as_strided}

    def rebuilt(self, signature: Signature | str) -> str:
        """The expression for one argument. Its parameters are added on the way."""
        if not isinstance(signature, str):
            kind, items = signature[0], signature[1:]
            inner = "".join(f"{self.rebuilt(each)}, " for each in items)
            if not kind:
                return f"({inner})"
            self.names[name := f"class_{len(self.names)}"] = resolve_name(kind)
            return f"{name}({inner})"
        dtype, *form = signature.split()
        number = numba.from_dtype(np.dtype(dtype))
        if not form:
            return self._parameter(number)
        axes, layout = int(form[0]), form[1]
        address, shape = self._parameter(numba.types.CPointer(number)), self._sizes(axes)
        array = f"carray({address}, {shape})"
        return array if layout == "packed" else f"as_strided({array}, {shape}, {self._sizes(axes)})"

    def _sizes(self, axes: int) -> str:
        return "(" + "".join(f"{self._parameter(numba.intp)}, " for _ in range(axes)) + ")"

    def _parameter(self, kind: Any) -> str:
        self.types[name := f"value_{len(self.types)}"] = kind
        return name


@cache
def _jitable(kernel: Kernel) -> Callable[..., Any]:
    """A copy of its function that Numba can call, and that calls such copies of its parts."""
    function, parts = kernel.function, {name: _jitable(each) for name, each in kernel.parts.items()}
    copy = FunctionType(function.__code__, function.__globals__ | parts)
    return register_jitable(error_model="numpy")(copy)


def _optimised(compiled: Any) -> llvm.ModuleRef:
    """Optimise the whole kernel at once.

    Python owns all its arrays, so when everything is inlined, the counting of references falls
    away, and with it the need for Numba's runtime.
    """
    # In the text, since `add_function_attribute` marks the result instead before llvmlite 0.48.
    text = compiled.inspect_llvm().replace(" noinline", " alwaysinline")
    module = llvm.parse_assembly(re.sub(r"(?m)^(define .*) \{$", r"\1 alwaysinline {", text))
    for function in module.functions:
        if function.name == compiled.native_name:
            function.name = ENTRY
        elif not function.is_declaration:
            function.linkage = "internal"
    machine = this_machine()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    return module


def main() -> None:
    while True:
        name, signature, sys.path[:] = pickle.load(sys.stdin.buffer)
        try:
            answer: bytes | str = compile_kernel(resolve_name(name), signature)
        except Exception as error:  # of any kind that Numba raises
            answer = str(error)
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    gc.disable()
    main()
