"""The form of a speed case: one call, which is made both as a command and in Python."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import typer
from inputs import made
from yardsticks import Yardstick

import formbook as fb
from formbook.cli import application

_OPTIONS = {"start": "from", "end": "to", "models": "model", "given": "if"}
_COMMANDS = typer.main.get_command(application()).commands
_SEEDS = count(1)


class Call:
    """A public function and its arguments. Each use has a new seed, so no simulation is reused."""

    def __init__(self, function, /, *arguments, **options):
        self.function, self._arguments, self._options = function, arguments, options

    def prepared(self):
        options = {
            name: [*map(made, value)] if isinstance(value, list) else made(value)
            for name, value in self._options.items()
        }
        command = _COMMANDS.get(self.function)
        if command and any(parameter.name == "seed" for parameter in command.params):
            options["seed"] = next(_SEEDS)
        return [*map(made, self._arguments)], options

    def __call__(self):
        arguments, options = self.prepared()
        return getattr(fb, self.function)(*arguments, **options)

    def words(self):
        arguments, options = self.prepared()
        words = [self.function.replace("_", "-"), *arguments]
        for name, values in options.items():
            flag = "--" + _OPTIONS.get(name, name).replace("_", "-")
            for value in values if isinstance(values, list) else [values]:
                words += [flag] if value is True else [flag, str(value)]
        return words


class Aim(NamedTuple):
    """The most time that a case may take, as a multiple of a yardstick's."""

    yardstick: Yardstick
    at_most: float | None = None
    of: str = "call"  # or "cold" or "warm", for the command


class Case(NamedTuple):
    name: str
    call: Callable  # a `Call`, or any other task, which has no command
    aim: Aim | None = None
    megabytes: int | None = None  # the most memory that it may take
    after: Call | None = None  # what the home holds beforehand
    cold: bool = False  # it has no warm run: nothing is cached, or it cannot be done twice
    python: bool = True  # False spares a long case its run as a Python call
    compiles: bool = False  # the cold run starts without machine code
    refused: bool = False  # it is past a limit, and must exit with 2
