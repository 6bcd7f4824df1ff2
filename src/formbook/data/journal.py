"""Append-only files that hold one JSON object a line."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from formbook.data.readers.files import read_bytes
from formbook.data.readers.json_text import parse_json
from formbook.errors import FormbookError

Shape = Mapping[str, type]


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


def entries(path: Path, shape: Shape) -> list[dict[str, Any]]:
    """Every entry, oldest first. Each must have the shape's keys, with values of their types."""
    found = []
    for number, line in enumerate(read_bytes(str(path)).splitlines() if path.exists() else (), 1):
        if not line.strip():
            continue
        try:
            entry = parse_json(path.name, line.decode("utf-8-sig"))
        except ValueError:
            entry = None
        if not has_shape(entry, {"at": str, **shape}):
            raise FormbookError(f"{path}, line {number}: the entry is damaged. Restore that line.")
        found.append(entry)
    return found


def has_shape(entry: object, shape: Shape) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(k), t) for k, t in shape.items())
