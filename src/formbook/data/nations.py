"""Nations by Olympic code, which is how race files are compared."""

from functools import cache

from formbook.data.shipped import shipped_toml
from formbook.data.spellings import fold


@cache
def _spellings() -> dict[str, list[str]]:
    return shipped_toml("nations")


@cache
def _codes() -> dict[str, str]:
    return {fold(name): code for code, names in _spellings().items() for name in (code, *names)}


def nation_code(text: str) -> str:
    """`Norway` and `nor` as `NOR`. Anything else, such as a club, stays as it is."""
    return _codes().get(fold(text), text)


def nation_name(code: str) -> str:
    return _spellings().get(code, [code])[0]
