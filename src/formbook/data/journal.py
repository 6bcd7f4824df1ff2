"""Append-only files that hold one JSON object a line."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from formbook.errors import FormbookError


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def append(path: Path, *added: Mapping[str, Any]) -> None:
    """Add entries under the true time, in one write, so that two writers never interleave."""
    timed = ({"at": now().isoformat(), **entry} for entry in added)
    lines = "".join(json.dumps(e, ensure_ascii=False, allow_nan=False) + "\n" for e in timed)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab+", buffering=0) as file:
        file.seek(max(file.tell() - 1, 0))
        unfinished = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * unfinished + lines.encode())
        os.fsync(file.fileno())


def entries(path: Path, keys: Iterable[str]) -> list[dict[str, Any]]:
    """Every entry, oldest first. Each must have these keys."""
    found, needed = [], {"at", *keys}
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else (), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
        except ValueError:
            entry = None
        if not isinstance(entry, dict) or not needed <= entry.keys():
            raise FormbookError(f"{path}, line {number}: the entry is damaged. Restore that line.")
        found.append(entry)
    return found
