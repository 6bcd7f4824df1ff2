"""Write docs/reference from the commands' help, the docstrings and the TOML schemas.

Run it with `make reference`.
"""

import ast
import dataclasses
import datetime as dt
import inspect
import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import typer
from pydantic import BaseModel

import formbook
from formbook.cli import application
from formbook.competitions.format import Format
from formbook.competitions.leagues.format import League
from formbook.evaluation.backtest import Backtest
from formbook.evaluation.experiments.spec import Spec
from formbook.evaluation.pool_backtests import PoolBacktests
from formbook.evaluation.race_backtest import RaceBacktest
from formbook.evaluation.tuning import Tuned
from formbook.goals.dynamic.options import Options
from formbook.goals.dynamic.parameters import Parameters
from formbook.goals.scores import ScoreDistribution
from formbook.goals.sport_scores import SportScores
from formbook.methods.assembly import EnsembleTable, InputsTable, OffsetTable, StylesTable
from formbook.methods.refitted.bayes import BayesParameters
from formbook.methods.refitted.boosted import BoostedParameters
from formbook.methods.refitted.regression import RegressionParameters
from formbook.pools.identity import PoolIdentity
from formbook.pools.policy_format import PolicyFile
from formbook.results import Charted, Result

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by `make reference` from the source. Do not edit. -->"

FILES = {  # each kind of TOML file, and its tables that no other table leads to
    "Competitions": [Format],
    "Leagues": [League],
    "Adjustments": [PolicyFile],
    "Experiments": [Spec],
    "Pools": [PoolIdentity],
    "Models": [
        *(Parameters, Options, RegressionParameters, BayesParameters, BoostedParameters),
        *(ScoreDistribution, SportScores, EnsembleTable, OffsetTable, StylesTable, InputsTable),
    ],
}
TYPE_NAMES = {
    str: "text",
    int: "whole number",
    float: "number",
    bool: "true or false",
    dt.date: "date",
    Any: "anything",
}
REQUIRED = object()


def table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ((" ".join(cell.split()).replace("|", r"\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def contents(names: Iterable[str]) -> str:
    return ", ".join(f"[{name}](#{name.lower().replace('.', '')})" for name in names)


def commands() -> Iterator[str]:
    root = typer.main.get_command(application())
    context = typer.Context(root)
    names = root.list_commands(context)
    yield "# Commands"
    yield (
        "`formbook COMMAND --help` says the same as this page, and `formbook --install-completion` "
        "lets your shell complete commands and options. A mistake in the input ends a command with "
        "exit status 2. With `--json`, notes go to stderr."
    )
    yield contents(names)
    for name in names:
        command = root.get_command(context, name)
        yield f"## {name}"
        arguments = (usage(each) for each in command.params if each.param_type_name == "argument")
        yield f"`formbook {' '.join([name, *arguments])}`"
        yield inspect.cleandoc(command.help)
        ordered = sorted(command.params, key=lambda each: each.param_type_name)
        yield table(
            ["Option", "Meaning"], ([f"`{usage(each)}`", meaning(each)] for each in ordered)
        )


def usage(parameter: Any) -> str:
    """How it is typed. Typer's own wording of this changes between its versions."""
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return (value if parameter.required else f"[{value}]") + "..." * (parameter.nargs != 1)
    flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def meaning(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.help
    if parameter.required:
        return f"{parameter.help} Required."
    if parameter.default is None or parameter.is_flag:
        return parameter.help
    return f"{parameter.help} By default, {parameter.default}."


def python() -> Iterator[str]:
    functions = {
        name: getattr(formbook, name) for name in formbook.__all__ if name != "FormbookError"
    }
    returned = (inspect.signature(each).return_annotation for each in functions.values())
    kinds = {kind for kind in returned if inspect.isclass(kind) and issubclass(kind, Result)}
    kinds |= {Backtest, PoolBacktests, RaceBacktest, Tuned}  # their functions import them late
    results = [Result, Charted, *sorted(kinds, key=lambda kind: kind.__name__)]
    yield "# Python"
    yield (
        "Begin with `import formbook as fb`. Functions take paths, or Polars or pandas frames. A "
        "mistake in the input raises `fb.FormbookError`."
    )
    yield f"Functions: {contents(f'fb.{name}' for name in functions)}"
    yield f"Results: {contents(kind.__name__ for kind in results)}"
    for name, function in functions.items():
        yield f"## fb.{name}"
        yield f"`fb.{name}{call(function)}`"
        yield from docstring(function)
    for kind in results:
        yield f"## {kind.__name__}"
        yield from docstring(kind)
        if rows := methods(kind):
            yield table(["Method or property", "Meaning"], rows.items())


def call(function: Any) -> str:
    """A signature without its types."""
    given = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return str(inspect.Signature(bare))


def docstring(documented: Any) -> Iterator[str]:
    """A docstring in Google's style, as Markdown."""
    summary, *sections = re.split(r"\n\n([A-Z][\w, ]+):\n", inspect.getdoc(documented))
    yield summary
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        body = re.sub(r"(?m)^    ", "", indented)
        if title == "Example":
            yield f"```text\n{body}\n```"
        elif title == "Returns":
            yield f"**Returns:** {body}"
        else:
            entries = (entry.partition(":") for entry in re.split(r"\n(?=\w)", body))
            rows = ([re.sub(r"\w+", r"`\g<0>`", names), text] for names, _, text in entries)
            yield table(["Parameter" if title == "Args" else "Attribute", "Meaning"], rows)


def methods(kind: type) -> dict[str, str]:
    """The public methods and properties with a docstring, less those that all results have."""
    shared = {Result, Charted} - {kind}
    found = {}
    for base in reversed([base for base in kind.__mro__[:-1] if base not in shared]):
        for name, member in vars(base).items():
            is_property = isinstance(member, property | cached_property)
            if name[0] != "_" and (is_property or inspect.isfunction(member)) and member.__doc__:
                found[f"`{name}{'' if is_property else call(member)}`"] = member.__doc__
    return found


def toml() -> Iterator[str]:
    yield "# TOML files"
    yield (
        "These are the keys of every kind of TOML file. Where a key holds a table of its own, its "
        "type links to that table's keys. [Your own competition](../competitions.md) has examples."
    )
    yield contents(FILES)
    shown = set()
    for title, roots in FILES.items():
        yield f"## {title}"
        waiting = list(roots)
        for section in waiting:  # which grows as the keys lead to further tables
            if section in shown:
                continue
            shown.add(section)
            rows = [
                [f"`{key}`", type_name(kind, waiting), default_text(default), text]
                for key, kind, default, text in keys(section)
            ]
            yield f"### {section.__name__}"
            yield inspect.getdoc(section)
            yield table(["Key", "Type", "Default", "Meaning"], rows)


def keys(section: Any) -> Iterator[tuple[str, Any, object, str]]:
    """Each key of a pydantic model, a dataclass or a named tuple: type, default and meaning."""
    if issubclass(section, BaseModel):
        defaults = {
            key: REQUIRED if field.is_required() else field.get_default(call_default_factory=True)
            for key, field in section.model_fields.items()
        }
    elif dataclasses.is_dataclass(section):
        defaults = {
            field.name: getattr(section, field.name, REQUIRED)
            for field in dataclasses.fields(section)
        }
    else:  # a model's parameters, whose values come from the file that it extends
        defaults = dict.fromkeys(section._fields)
    types, meanings = get_type_hints(section), attribute_docstrings(section)
    for key in sorted(defaults, key=lambda key: defaults[key] is not REQUIRED):
        if key not in meanings:
            raise SystemExit(f"{section.__name__}.{key} needs a docstring under its declaration.")
        yield key, types[key], defaults[key], meanings[key]


def attribute_docstrings(section: type) -> dict[str, str]:
    """The strings under a class's fields. Python drops them, so they cost no time at start-up."""
    found = {}
    for base in reversed(section.__mro__):
        if base.__module__.startswith("formbook."):
            for field, below in pairwise(ast.parse(inspect.getsource(base)).body[0].body):
                if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
                    found[field.target.id] = below.value.value
    return found


def type_name(kind: Any, sections: list[type]) -> str:
    """A type in words. Any table that it holds is added to `sections`."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return type_name(parts[0], sections)
    if origin is Literal:
        return " or ".join(f"`{json.dumps(value)}`" for value in parts)
    if origin in (Union, UnionType):
        return " or ".join(type_name(part, sections) for part in parts if part is not NoneType)
    if origin is dict:
        return f"table of {type_name(parts[1], sections)}"
    if origin in (tuple, list):
        shape = "pair" if len(parts) == 2 and parts[1] is not ... else "list"
        return f"{shape} of {type_name(parts[0], sections)}"
    if kind in TYPE_NAMES:
        return TYPE_NAMES[kind]
    if issubclass(kind, BaseModel) and not kind.model_fields:
        return "`{}`"
    sections.append(kind)
    return contents([kind.__name__])


def default_text(default: object) -> str:
    if default is REQUIRED:
        return "required"
    if default is None or default in ((), [], {}) or isinstance(default, BaseModel):
        return ""
    if isinstance(default, float):
        return f"`{default:.4g}`"
    return f"`{default if isinstance(default, dt.date) else json.dumps(default)}`"


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (commands, python, toml)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
