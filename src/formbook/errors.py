"""The one exception that a user's mistake raises."""

from collections.abc import Iterable


class FormbookError(ValueError):
    """A mistake in the input. The message names the place and says how to mend it."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, offering the nearest choice; empty if none is near."""
    from rapidfuzz import fuzz, process, utils

    nearest = process.extractOne(
        word, sorted(choices), scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=60
    )
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
