"""A list of teams: a table with a `team` column, or bare names with commas or lines between."""

import csv
import os

from formbook.data.readers.files import decode, read_bytes
from formbook.data.readers.limits import TOO_LONG
from formbook.data.readers.sheet import WrongFile
from formbook.data.readers.sources import read_sheet
from formbook.errors import FormbookError

_TITLES = ("team", "teams", "club", "name")


def read_teams(path: str | os.PathLike[str], encoding: str | None = None) -> list[str]:
    try:
        sheet = read_sheet(
            path, lambda header: header.find(*_TITLES) is not None, "", encoding=encoding
        )
    except WrongFile:
        name = os.fspath(path)
        text = decode(name, read_bytes(name), encoding)
        lines = text.replace(";", ",").replace("\t", ",").splitlines()
        try:
            return [cell.strip() for row in csv.reader(lines) for cell in row if cell.strip()]
        except csv.Error:
            raise FormbookError(f"{name}: a name {TOO_LONG}") from None
    return sheet.text(str(sheet.header.find(*_TITLES))).drop_nulls().to_list()
