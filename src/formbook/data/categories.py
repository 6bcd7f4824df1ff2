"""Recognise women's, youth and non-football competitions and teams by their names."""

import re
from functools import lru_cache

MEN, WOMEN, SENIOR = "men", "women", "senior"
_HEADING_WORDS = 12

_SEXES = {
    WOMEN: r"wom[ae]n\w*|ladies|girls?|female|frauen\w*|damen|f[eé]minin\w*|femenin\w*|femenil"
    r"|femminile|vrouwen|dames|kvinn\w+|kvinde\w*|damallsvenskan|toppserien|kobiet|kad[iı]nlar"  # noqa: RUF001
    r"|n?wsl\d?|uwcl|wwc|wfc|wafcon|liga f|w.league|shebelieves|(?<=\()[wf](?=\))"
    r"|(?<!group )(?<!division )(?<= )w$",
    MEN: r"men|mens|male|herren|m[aä]nner|masculin\w*|maschile",
}
_CODES = {
    WOMEN: r"[fwk]|weiblich|femmes?|mujer(?:es)?|donne",
    MEN: r"m|man|boys?|männlich|hommes?|hombres?|uomini",
}
_AGE = re.compile(r"\b(?:u|under|sub|onder)[ -]?(0?[6-9]|1\d|2[0-3])s?\b", re.IGNORECASE)
_SUFFIX = re.compile(
    r"(?:\s+\(?(?:u-?\d\d|w|women|ladies|wfc|frauen|femenino|féminines?)\)?)+$", re.IGNORECASE
)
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
    return " ".join([WOMEN] * _says(_SEXES[WOMEN], label) + parts) or None


def stated_category(label: str | None) -> str | None:
    """As `category_of`, but "men" for a label that says so. None means that it says nothing."""
    return category_of(label) or (MEN if _says(_SEXES[MEN], label) else None)


def split_category(category: str | None) -> tuple[str, str]:
    """A category's sex and age group, such as "men" and "senior" for None."""
    rest = (category or "").removeprefix(WOMEN).removeprefix(MEN).strip()
    return WOMEN if (category or "").startswith(WOMEN) else MEN, rest or SENIOR


def sex_of(text: str, *, coded: bool = False) -> str | None:
    """The sex that a cell names. If `coded`, one letter will do."""
    for sex, words in _SEXES.items():
        if _says(words, text) or (coded and re.fullmatch(_CODES[sex], text, re.IGNORECASE)):
            return sex
    return None


def sex_in_heading(text: str) -> str | None:
    """The one sex that a title, a subheading or a folder names. A sentence may only mention one."""
    named = [sex for sex, words in _SEXES.items() if _says(words, text.removesuffix(" W"))]  # wins
    return named[0] if len(named) == 1 and len(text.split()) <= _HEADING_WORDS else None


def sex_of_folder(source: str | None) -> str | None:
    """What the two folders above a file say, as in `women/2026/results.csv`."""
    folders = re.split(r"[/\\]", source or "")[-3:-1]
    short = (name for name in reversed(folders) if len(re.findall(r"[^\W_]{2,}", name)) <= 3)
    return None if "://" in (source or "") else next(filter(None, map(sex_in_heading, short)), None)


def age_group_of(text: str) -> str | None:
    """The age group that a cell names."""
    group = split_category(category_of(text))[1]
    if group != SENIOR or _says("seniors?|adults?|open|first.team", text):
        return group
    return "youth" if re.fullmatch("juniors?|academy", text, re.IGNORECASE) else None


def category_in_name(team: str) -> str | None:
    """The category that ends a name such as `Japan U23` or `Arsenal Women`."""
    return category_of(found[0]) if (found := _SUFFIX.search(team)) else None


def without_category(team: str) -> str:
    """`Japan U23` and `Japan Women` as `Japan`."""
    return _SUFFIX.sub("", team)


def _says(words: str, label: str | None) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", (label or "").replace("_", " "), re.IGNORECASE))
