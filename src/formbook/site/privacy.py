"""Keeping the publisher's folders off a public site."""

import re
from typing import Any

from formbook.notes import Note

_FILE = r"(?=[^/\\,;]+\.(?:csv|tsv|txt|xlsx?|json|toml|html?|py)\b)"
_ROOTED = r"(?:[A-Za-z]:|~|\.{0,2})[/\\][^,;:\n]*?[/\\]"  # may hold spaces
_FOLDERS = re.compile(rf"(?<![^\s(\"'`])(?:{_ROOTED}|[^\s:]*[/\\]){_FILE}", re.IGNORECASE)
_MAY_NAME_FILES = ("notes", "caveats", "configuration", "source", "reason")


def without_folders(value: Any, *, inside: bool = False) -> Any:
    """Plain JSON values, with each path cut down to its file's name."""
    if isinstance(value, dict):
        return {
            key: without_folders(each, inside=inside or key in _MAY_NAME_FILES)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [without_folders(each, inside=inside) for each in value]
    if isinstance(value, Note):
        return Note(without_folders(value.text, inside=inside), value.remedy)
    return _FOLDERS.sub("", value) if inside and isinstance(value, str) else value
