"""What a result says about its own data: a finding, and the remedy in each reader's words."""

import json
from collections.abc import Iterable
from typing import NamedTuple


class Step(NamedTuple):
    """A command or an option, as it is typed in a shell and in Python."""

    shell: str
    python: str


def command(name: str, *arguments: object, **options: object) -> Step:
    flags = (f"--{key} {value}" for key, value in options.items())
    given = [json.dumps(each, ensure_ascii=False) for each in arguments]
    given += [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in options.items()]
    call = f"({', '.join(given)})" if given else ""
    return Step(
        f"`{' '.join(['formbook', name, *map(str, arguments), *flags])}`", f"`fb.{name}{call}`"
    )


def option(usage: str, keyword: str = "") -> Step:
    """`usage` is like "--as-of DATE". Python's keyword is the flag's name, unless it is given."""
    keyword = keyword or usage.split()[0].removeprefix("--").replace("-", "_")
    return Step(usage, f"`{keyword}=`")


RESULTS = option("--results")


class Remedy:
    """A sentence that says what to do, with a `{}` for each of its steps."""

    def __init__(self, sentence: str, *steps: Step) -> None:
        self.shell = sentence.format(*(step.shell for step in steps)) if steps else sentence
        self.python = sentence.format(*(step.python for step in steps)) if steps else sentence

    def __str__(self) -> str:
        return self.shell


class Note(str):
    """A finding with a remedy. As a string it is both, in the words of the command line.

    A note that has no remedy is a plain string.
    """

    text: str
    remedy: Remedy

    def __new__(cls, text: str, remedy: Remedy) -> "Note":
        note = super().__new__(cls, f"{text} {remedy}")
        note.text, note.remedy = text, remedy
        return note

    def __reduce__(self) -> tuple[type["Note"], tuple[str, Remedy]]:
        return Note, (self.text, self.remedy)


def assumption(what: str, usage: str) -> Note:
    """What was taken for granted, and the option that changes it."""
    return Note(f"Assumed: {what}.", Remedy("{} changes that.", option(usage)))


def for_python(notes: Iterable[str]) -> list[str]:
    """With remedies that name functions and keywords."""
    return [f"{n.text} {n.remedy.python}" if isinstance(n, Note) else n for n in notes]


def findings(notes: Iterable[str]) -> list[str]:
    """Without the remedies, which a site's readers cannot apply."""
    return [note.text if isinstance(note, Note) else note for note in notes]
