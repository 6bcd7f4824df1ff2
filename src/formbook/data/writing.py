"""The one way to write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFT = ".part"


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
