"""Read a user's TOML file, with limits on its size and depth."""

import re
import tomllib
from datetime import date
from pathlib import Path
from typing import Any

from formbook.data.readers.dates import FIRST_YEAR, LAST_YEAR, OUT_OF_YEARS
from formbook.data.readers.files import read_bytes
from formbook.data.readers.limits import MAX_TEXT, TOO_LONG
from formbook.errors import FormbookError, excerpt

MAX_BYTES = 2_000_000
MAX_DEPTH = 20

# The parser's memory grows with the square of the parts of a.dotted.key, so it never sees these.
_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_PART}[ \t]*+){{{MAX_DEPTH}}}")
_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep. Check the brackets and the dots in keys."


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = read_bytes(str(path), MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FormbookError(f"{path.name} is not UTF-8, as TOML must be. Save it so.") from None
    if _DEEP_KEY.search(text):
        raise FormbookError(f"{path.name} {_TOO_DEEP}")
    try:
        keys = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except RecursionError:
        raise FormbookError(f"{path.name} {_TOO_DEEP}") from None
    except ValueError as error:
        raise FormbookError(
            f"{path.name} is not valid TOML: {excerpt(str(error), 200)}. "
            "Check the quotes, commas and brackets."
        ) from None
    _check(keys, path.name, ())
    return keys


def place_of(keys: tuple[str | int, ...]) -> str:
    """`rounds #2.name`, with a leading comma; nothing for the top of a file."""
    place = "".join(f" #{k + 1}" if isinstance(k, int) else f".{excerpt(k)}" for k in keys)
    return f", {place[1:]}" if place else ""


def _check(value: Any, file: str, keys: tuple[str | int, ...]) -> None:
    if len(keys) > MAX_DEPTH:
        raise FormbookError(f"{file} {_TOO_DEEP}")
    if isinstance(value, dict):
        for key, inner in value.items():
            _check(key, file, keys)
            _check(inner, file, (*keys, key))
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            _check(inner, file, (*keys, position))
    elif fault := _fault(value):
        raise FormbookError(f"{file}{place_of(keys)}: {fault}")


def _fault(value: Any) -> str | None:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        return f'"{excerpt(value)}" {TOO_LONG}'
    if isinstance(value, str) and "\0" in value:
        return f"{excerpt(value)!r} holds a null character. Remove it."
    if isinstance(value, int) and abs(value) >= 2**31:
        return "this number is too large. Correct it."
    if isinstance(value, date) and not FIRST_YEAR <= value.year <= LAST_YEAR:
        return f"{value} {OUT_OF_YEARS}"
    return None
