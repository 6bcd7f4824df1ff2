"""A bounded cache of arrays on disk, addressed by what they were computed from.

An entry is an .npz file, read without pickle and checked by its CRC. Nothing here ever fails: a
damaged entry is a miss, and one that cannot be written is simply not kept.
"""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from formbook.data.home import home
from formbook.data.output_files import DRAFT, replacing

Arrays = dict[str, NDArray[Any]]

MAX_BYTES = 256 * 2**20


def digest(*parts: object) -> str:
    """A hash of arrays and of anything that JSON can write."""
    summary = blake2b(digest_size=16)
    for part in parts:
        if isinstance(part, np.ndarray):
            summary.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        else:
            summary.update(json.dumps(part, default=str).encode())
    return summary.hexdigest()


@cache
def code() -> str:
    """A hash of Formbook's own source, so that an upgrade never meets a stale entry."""
    summary = blake2b(digest_size=8)
    for folder, _, files in sorted(os.walk(Path(__file__).parents[1])):
        for name in sorted(name for name in files if name.endswith(".py")):
            with open(f"{folder}/{name}", "rb", 0) as file:  # noqa: PTH123 (Path takes twice as long)
                summary.update(file.read())
    return summary.hexdigest()


def key(*parts: object) -> str:
    return digest(code(), np.__version__, sys.byteorder, *parts)


def keys(prefix: str) -> set[str]:
    return {path.stem for path in _folder().glob(f"{prefix}*.npz")}


def load(name: str) -> Arrays | None:
    path = _folder() / f"{name}.npz"
    try:
        with ZipFile(path) as entry:  # np.load stops at an array's stated end, before the CRC
            arrays = {
                part.removesuffix(".npy"): np.load(BytesIO(entry.read(part)), allow_pickle=False)
                for part in entry.namelist()
            }
        listed = arrays.pop("contents").tolist()
    except Exception:  # Damage to a zip file surfaces as any of a dozen types.
        return None
    with suppress(OSError):
        os.utime(path)
    return arrays if listed == [name, *arrays] else None


def save(name: str, arrays: Mapping[str, NDArray[Any]]) -> None:
    if sum(array.nbytes for array in arrays.values()) > MAX_BYTES / 2:
        return
    with suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
        with replacing(_folder() / f"{name}.npz") as file:
            np.savez(file, allow_pickle=False, contents=np.array([name, *arrays]), **arrays)
        _trim()


def _folder() -> Path:
    return home() / "cache"


def _trim() -> None:
    """Drop the least recently used entries. Files of other kinds are not ours."""
    ours = [path for path in _folder().iterdir() if path.suffix in (".npz", DRAFT)]
    total = 0
    for status, path in sorted(((p.stat(), p) for p in ours), key=lambda e: -e[0].st_mtime_ns):
        total += status.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
