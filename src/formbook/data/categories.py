"""Whose competition a label names: women's, an age group's, or another sport's."""

import re
from functools import lru_cache

MEN = "men"

_SEXES = {
    "women": r"wom[ae]n\w*|ladies|girls?|female|frauen\w*|damen|f[eé]minin\w*|femenin\w*|femenil"
    r"|femminile|vrouwen|dames|kvinn\w+|kvinde\w*|damallsvenskan|toppserien|kobiet|kad[iı]nlar"  # noqa: RUF001
    r"|n?wsl\d?|uwcl|wwc|wafcon|liga f|w.league|shebelieves|(?<=\()[wf](?=\))|(?<= )w$",
    MEN: r"men|mens|male|herren|m[aä]nner|masculin\w*|maschile",
}
_AGE = re.compile(r"\b(?:u|under|sub|onder)[ -]?(0?[6-9]|1\d|2[0-3])s?\b", re.IGNORECASE)
_SUFFIX = re.compile(r"(?:\s+\(?(?:u-?\d\d|w|women|ladies)\)?)+$", re.IGNORECASE)
_OTHERS = {
    "youth": r"youth|juniors?(?= (?:league|cup|champ))|junioren|\w*jugend\w*|juvenil|primavera"
    r"|academy (?:league|cup)|boys(?= (?:league|cup|champ))",
    "reserves": r"reserves?|premier league 2$",
    "veterans": r"veterans?|over.?[3-6][05]s?",
    "futsal": r"futsal|five.a.side|5.a.side",
    "beach soccer": r"beach (?:soccer|football)",
    "esports": r"e.?sports?|e.?soccer|efootball",
}


@lru_cache(maxsize=2**14)
def category_of(label: str | None) -> str | None:
    """Such as "women", "under-21" or "women under-17". It is None for senior men's football."""
    parts = [name for name, words in _OTHERS.items() if _says(words, label)]
    if age := _AGE.search((label or "").replace("_", " ")):
        parts = [f"under-{int(age[1])}", *(part for part in parts if part != "youth")]
    return " ".join(["women"] * _says(_SEXES["women"], label) + parts) or None


def stated_category(label: str | None) -> str | None:
    """As `category_of`, but "men" for a label that says so. None means that it says nothing."""
    return category_of(label) or (MEN if _says(_SEXES[MEN], label) else None)


def without_category(team: str) -> str:
    """`Japan U23` and `Japan Women` as `Japan`."""
    return _SUFFIX.sub("", team)


def _says(words: str, label: str | None) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", (label or "").replace("_", " "), re.IGNORECASE))
