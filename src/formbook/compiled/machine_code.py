"""Kernels' machine code: kept on disk, and loaded with LLVM alone."""

import ctypes
import json
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from formbook.compiled.signatures import Signature, c_types
from formbook.data.home import home
from formbook.data.output_files import replacing
from formbook.errors import log

ENTRY = "formbook_kernel"

_HERE = Path(__file__).parent

_lock = threading.Lock()
_requests: dict[str, Future[bytes]] = {}
_engines: list[llvm.ExecutionEngine] = []  # each owns the memory of one kernel


def load(name: str, digest: str, signature: Signature) -> Callable[..., int]:
    """A C function. `digest` stands for all that is compiled into it."""
    code = request(name, digest, signature).result()
    with _lock:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), this_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *c_types(signature))
    return prototype(engine.get_function_address(ENTRY))


def request(name: str, digest: str, signature: Signature) -> Future[bytes]:
    """The code that is kept, or else the promise of it. A damaged file counts as none."""
    key = json.dumps([digest, signature]).encode() + _toolchain()
    file = f"{name.replace(':', '.')}-{blake2b(key, digest_size=8).hexdigest()}.kernel"
    with _lock:
        if file not in _requests:
            _requests[file] = code = Future[bytes]()
            if kept := _read(file):
                code.set_result(kept)
            else:
                from formbook.compiled import workers

                _say("Compiling for this machine. Each kind of command does this once.")
                workers.submit(workers.Job(name, signature, partial(_write, file), code))
        return _requests[file]


def this_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*_processor(), opt=2, jit=True)


@cache
def _processor() -> tuple[str, str]:
    features = ""
    with suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_host_cpu_name(), features


@cache
def _toolchain() -> bytes:
    machine = repr((llvmlite.__version__, llvm.get_process_triple(), _processor()))
    return machine.encode() + (_HERE / "compiler.py").read_bytes()


def _folders() -> Iterator[Path]:
    """Where code is kept, in order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    else:
        yield _HERE / "__pycache__"
        from platformdirs import user_cache_path

        yield user_cache_path("formbook", appauthor=False) / "kernels"
    yield home() / "cache" / "kernels"


def _read(file: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError):
            checksum, _, code = (folder / file).read_bytes().partition(b"\n")
            if checksum == _checksum(file, code):
                return code
    return None


def _write(file: str, code: bytes) -> None:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / file).unlink(missing_ok=True)  # its permissions may be what is wrong with it
            with replacing(folder / file) as draft:
                draft.write(_checksum(file, code) + b"\n" + code)
            return
    _say(
        "Compiled code cannot be kept, so every run is slow. Set FORMBOOK_HOME to a folder that "
        "you can write to."
    )


def _checksum(file: str, code: bytes) -> bytes:
    return blake2b(file.encode() + code, digest_size=16).hexdigest().encode()


@cache
def _say(once: str) -> None:
    log.warning(once)
