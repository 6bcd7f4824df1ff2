"""File names for teams, matches and events, whatever their real names hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

_LONGEST = 60
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index|")  # by Windows, or by the site


def slugs(names: Iterable[str]) -> dict[str, str]:
    """Lower-case letters, digits and hyphens. Names that would share them gain a checksum."""
    plain = {name: _plain(name) for name in names}
    uses = Counter(plain.values())
    return {
        name: f"{text}-{crc32(name.encode(errors='replace')):08x}".lstrip("-")
        if uses[text] > 1 or _RESERVED.fullmatch(text)
        else text
        for name, text in plain.items()
    }


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters.replace("'", "")))[:_LONGEST].rstrip("-")
