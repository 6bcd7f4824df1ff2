"""File names for teams, matches and events, whatever their real names hold."""

import re
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

from formbook.data.spellings import fold

_LONGEST = 60
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index|")  # by Windows, or by the site


def slugs(names: Iterable[str]) -> dict[str, str]:
    """Lower-case letters, digits and hyphens. A name that they may confuse gains a checksum."""
    plain = {name: _plain(name) for name in names}
    uses = Counter(plain.values())
    return {
        name: f"{text}-{crc32(name.encode(errors='replace')):08x}".lstrip("-")
        if uses[text] > 1 or _RESERVED.fullmatch(text) or _loses_letters(name)
        else text
        for name, text in plain.items()
    }


def _loses_letters(name: str) -> bool:
    """Another publish may then bring a different name with the same remainder."""
    letters = "".join(filter(str.isalnum, fold(name)))
    return not letters.isascii() or len(name) > _LONGEST


def _plain(name: str) -> str:
    parts = (re.sub("[^a-z0-9]", "", fold(part)) for part in re.split(r"[\s&/_.-]", name))
    return "-".join(filter(None, parts))[:_LONGEST].rstrip("-")
