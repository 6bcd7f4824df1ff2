"""JSON documents of races, flattened to one record an athlete."""

from collections.abc import Iterator
from typing import Any

from formbook.data.readers.races.ergast import ergast_records, is_ergast
from formbook.data.readers.races.headers import is_results
from formbook.data.readers.races.ibu import is_ibu, race_records
from formbook.data.readers.sheet import Header
from formbook.data.readers.sources import Record

_OF_THE_RACE = ("time", "status", "place")  # an athlete's fields have these names too
_ATHLETE = ("athlete", "competitor", "driver", "person", "player", "rider", "runner", "skier")


def athlete_records(document: Any) -> list[Record]:
    """The results in a document. A list of flat records, such as a start list, is as it is."""
    if is_ergast(document):
        return ergast_records(document)
    if is_ibu(document):
        return race_records(document)
    return list(_results(document, {})) or [_fields(record) for record in document]


def _results(node: Any, above: Record) -> Iterator[Record]:
    """The innermost lists of results. They inherit the date, race and class that are above."""
    if isinstance(node, dict):
        fields = {k: v for k, v in _fields(node).items() if k.casefold() not in _OF_THE_RACE}
        if "name" in fields:
            fields["class" if "race" in above else "race"] = fields.pop("name")
        for child in node.values():
            yield from (
                _results(child, {**above, **fields}) if isinstance(child, dict | list) else ()
            )
    elif inner := [
        row for child in node if isinstance(child, dict) for row in _results(child, above)
    ]:
        yield from inner
    else:
        rows = [_fields(child) for child in node if isinstance(child, dict)]
        if is_results(Header({title: None for row in rows for title in row})):
            yield from ({**above, **row} for row in rows)


def _fields(node: Record) -> dict[str, Any]:
    """An object's plain fields, with those of its athlete."""
    own = {key: value for key, value in node.items() if not isinstance(value, dict | list)}
    inner = (v for key, v in node.items() if key.casefold() in _ATHLETE and isinstance(v, dict))
    return {k: v for athlete in inner for k, v in _fields(athlete).items()} | own
