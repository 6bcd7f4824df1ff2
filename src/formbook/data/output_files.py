"""Write files atomically, and never over a store, a log or an input."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from formbook.data.home import home
from formbook.errors import FormbookError

DRAFT = ".part"

AnyPath = str | os.PathLike[str]

_STORE, _LOGS = "store.sqlite", ("forecasts.jsonl", "matchday.jsonl")
_SQLITE_JOURNAL = re.compile("-(journal|wal|shm)$")
_STORE_START = re.compile(rb"SQLite format 3\0.{52}Form", re.DOTALL)  # with its application id
_LOG_START = b'{"at": "'

# For each call under way: the files that it reads (False) and writes (True), by device and inode.
_calls: dict[object, dict[tuple[int, int], bool]] = {}


@contextmanager
def guarded() -> Iterator[None]:
    """Within this block or decorated function, no file can be both an input and an output."""
    _calls[call := object()] = {}
    try:
        yield
    finally:
        del _calls[call]


def note_input(path: AnyPath) -> None:
    """Record that a file is being read, and stop if it was reserved as an output."""
    _claim(path, output=False)


def release(path: AnyPath) -> None:
    """Allow a file that has been read to be written again."""
    for files in list(_calls.values()):
        files.pop(_identity(path) or (0, 0), None)


def reserve(*paths: AnyPath | None) -> None:
    """Stop unless these files may be replaced. Call it early, to stop before any long work."""
    for path in filter(None, paths):
        refuse_store(path)
        if _start(path).startswith(_LOG_START):
            raise FormbookError(f"{path} is one of Formbook's logs. Choose another name.")
        _claim(path, output=True)


def refuse_store(path: AnyPath) -> None:
    """Stop if a path leads to any store, to its journal, or to a log that is kept with it."""
    for each in {Path(path), Path(os.path.realpath(path))}:
        database = _SQLITE_JOURNAL.sub("", str(each))
        name = Path(database).name.lower()
        in_a_home = name in _LOGS and (
            os.path.realpath(each.parent) == os.path.realpath(home())
            or _identity(each.parent / _STORE)
        )
        if name == _STORE or in_a_home or _STORE_START.match(_start(database)):
            raise FormbookError(f"{path} is part of a Formbook store. Write somewhere else.")


def write_file(path: AnyPath, content: bytes) -> None:
    """Write an output, through any symbolic link."""
    reserve(path)
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe cannot be replaced
            Path(path).write_bytes(content)
        else:
            with replacing(Path(os.path.realpath(path))) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise FormbookError(f"{path}: cannot be written ({error.strerror or error}).") from None


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """A draft that takes the target's place, and its permissions, once it is complete."""
    draft = target.with_name(f".{os.urandom(8).hex()}{DRAFT}")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # the target may be new, or its disk may keep no permissions
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _claim(path: AnyPath, *, output: bool) -> None:
    identity = _identity(path)
    for files in list(_calls.values()):
        if identity and files.setdefault(identity, output) != output:
            files[identity] = False  # so that the write fails even if a reader catches this
            raise FormbookError(f"{path} is one of the input files. Write somewhere else.")


def _identity(path: AnyPath) -> tuple[int, int] | None:
    """The same for every name of a regular file, and None for anything else."""
    with suppress(OSError):
        if Path(path).is_file():
            status = Path(path).stat()
            return status.st_dev, status.st_ino
    return None


def _start(path: AnyPath) -> bytes:
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(72)
    return b""
