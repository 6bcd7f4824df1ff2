"""The folder of files that ship with Formbook."""

import re
import tomllib
from pathlib import Path
from typing import Any

CATALOG = Path(__file__).parents[1] / "catalog"


def shipped_toml(name: str) -> dict[str, Any]:
    """Our own files are spared the checks, and the time, of `read_toml`."""
    return tomllib.loads((CATALOG / f"{name}.toml").read_text(encoding="utf-8"))


def catalog_name(typed: object) -> str:
    """`World Cup 2026` as `world-cup-2026`."""
    return re.sub(r"[\s_]+", "-", str(typed).lower().strip())
