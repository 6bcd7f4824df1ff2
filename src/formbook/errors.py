"""The exception for a user's mistake, the log for warnings, and phrases that messages share."""

import logging
import sys
from collections.abc import Iterable, Sequence
from importlib.util import find_spec

log = logging.getLogger("formbook")


class FormbookError(ValueError):
    """A mistake in the input. The message names the place and says how to mend it."""


class MissingExtra(FormbookError):
    """An optional library is not installed. Nothing is wrong with the input."""


def nearest(word: str, choices: Iterable[str], least_percent: int = 60) -> str | None:
    """The choice that is spelled most like a word, if any is so much alike."""
    from rapidfuzz import fuzz, process, utils

    found = process.extractOne(
        word,
        sorted(choices),
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=least_percent,
    )
    return found[0] if found else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, offering the nearest choice; empty if none is near."""
    choice = nearest(word, choices)
    return f' Did you mean "{choice}"?' if choice else ""


def excerpt(text: str, limit: int = 60) -> str:
    """Text cut to a length that a message can quote."""
    return text if len(text) <= limit else text[:limit] + "..."


def some_of(items: Sequence[object], limit: int = 5) -> str:
    """The first few items, and how many follow."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + more


def require(library: str, extra: str, feature: str) -> None:
    """Stop unless a library is installed that only this feature needs."""
    if find_spec(library) is None:
        raise MissingExtra(f"{feature} needs {library}. Install it with: {_installer(extra)}")


def _installer(extra: str) -> str:
    """A command that adds an extra to this environment, from any folder.

    It names the extra's libraries, since Formbook itself is not on PyPI.
    """
    from importlib.metadata import requires

    from packaging.requirements import Requirement

    libraries = " ".join(
        f'"{each.name}{each.specifier}"'
        for each in map(Requirement, requires("formbook") or ())
        if each.marker and each.marker.evaluate({"extra": extra})
    )
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if find_spec("pip") is None:  # as in the environments that uv makes
        return f"uv pip install --python {python} {libraries}"
    return f"{python} -m pip install {libraries}"
