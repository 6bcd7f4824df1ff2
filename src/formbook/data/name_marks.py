"""What web pages and brackets put around a team's name: seeds, flags, footnotes and markup."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from formbook.data.spellings import fold

_PICTURE = "\U0001f1e6-\U0001f1ff\U0001f3c6\U0001f3f4\U000e0020-\U000e007f\u26bd\u2b50\ufe0f"
_MARKUP = re.compile(rf"</?[a-zA-Z][^<>]*>|\[\w\]|\[\[|\]\]|[*\u2020\u2021{_PICTURE}]")
_SEED = r"[(\[]#?\d{1,3}[)\]]"
_FLAG = r"(?!i[iv]\b)(?:[a-z]{2}|eng|sct|wls|nir)"  # as FBref's tables are copied
_STANDING = r"\((?:[HANCQE]|(?i:hosts?|holders?|home|away))\)"
_BEFORE = re.compile(rf"^(?:{_SEED} ?|(?:#|No\. ?)?\d\d?[.)]? |{_FLAG} (?=[A-Z]))")
_AFTER = re.compile(rf"(?: ?{_SEED}| ?{_STANDING}|(?<=[a-z]) {_FLAG})+$")


@lru_cache(maxsize=2**15)
def unmarked(name: str) -> str:
    """`Japan (H)`, `(1) Japan`, `Japan*` and `<b>Japan</b>` as `Japan`."""
    text = " ".join(_MARKUP.sub("", html.unescape(name)).split())
    if not text.islower():
        text = _AFTER.sub("", _BEFORE.sub("", text))
    return text or name


def is_numbered(name: str) -> bool:
    """Whether it ends as `Ash (2)` does, which may be a seed or a club's second side."""
    return name.endswith(")") and name.rpartition("(")[2][:-1].isdecimal()


def variants(names: Iterable[str]) -> list[list[str]]:
    """The sets of names that differ only in their marks, where one at least has some."""
    groups = defaultdict(list)
    for name in sorted(names):
        groups[fold(unmarked(name))].append(name)
    return [group for group in groups.values() if any(unmarked(name) != name for name in group)]


def are_several(names: list[str], matches: pl.DataFrame) -> bool:
    """Whether the marks tell a club's sides apart: they meet, or play on the same day."""
    sides = pl.col("home_team", "away_team")
    if matches.select(pl.all_horizontal(sides.is_in(names)).any()).item():
        return True
    games = matches.select("date", sides).drop_nulls().unpivot(index="date", value_name="team")
    theirs = games.filter(pl.col("team").is_in(names))["date"]
    return theirs.is_duplicated().any() and not games["date", "team"].is_duplicated().any()
