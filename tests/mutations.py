"""Damage done at random to a document or a text, for fuzzing."""

import copy
import json
import math
import re
from datetime import UTC, date, datetime, time

VALUES = [
    *(0, 1, -1, 2, 3, 7, 100, 2**31, 2**63 - 1, 10**30, 10**400),
    *(0.0, 0.5, -0.5, 1e-300, 1e300, math.inf, -math.inf, math.nan, True, False, None),
    *("", " ", "x", "0", "\0", "a\nb", "²", "٣", "İ", "😀", "(", "[", "{}", "*", "^a$", "x" * 300),
    *(".", "~nobody-at-all/x.csv", "x.toml", "99:99", "W1", "L1", "9Z", "0A", "1" * 30, "tier 0"),
    *("0001-01-01T00:00:00+00:00", "9999-12-31T23:59:59+00:00", "2027-01-07T12:00", "\ud800"),
    *(date.min, date.max, date(1900, 1, 1), date(2199, 12, 31), time(12)),
    datetime(2027, 1, 7, 12, tzinfo=UTC),
    *([], [[]], [0], [""], [1, 2], ["x", "x"], [{}], {}, {"x": 1}, {"": {}}),
]
WORDS = [
    *("", " ", "0", "1", "-1", "999", "1000", "1e308", "1e999", "nan", "inf", "0.5", "9" * 25),
    *("9" * 400, "²", "٣", "\uff11-\uff12", "İ", "\u017f", "😀", "\0", "\x85", "\u200b", "x" * 300),
    *('"', '""', "'", ",", ";", "\t", "|", "\n", "\r", "#", "=", "(", ")", "[", "{", "*", "^a$"),
    *("0001-01-01", "1800-01-01", "2199-12-31", "9999-12-31", "2027-02-30", "1 Jan", "99999"),
    *("NA", "TRUE", "DNF", "aet", "awarded", "postponed", "(4-4 pens)", "999-0", "1:1:1:1"),
    *("<div>", "</div>", "<![x", "<!--", "&#99999999999;", "Mixed", "Relay", "Pursuit"),
]


def _places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _places(node[key])


def document(sample, random):
    """A copy with a value or two dropped, repeated, renamed, replaced or taken from elsewhere."""
    sample = copy.deepcopy(sample)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        if not (places := list(_places(sample))):
            break
        parent, key = random.choice(places)
        alike = [node[k] for node, k in places if type(node[k]) is type(parent[key])]
        odd = [value for value in VALUES if type(value) is type(parent[key])] or VALUES
        value = copy.deepcopy(random.choice(random.choice([VALUES, odd, odd, alike])))
        match random.randrange(8):
            case 0:
                del parent[key]
            case 1 if isinstance(parent, list):
                parent.insert(key, copy.deepcopy(parent[key]))
            case 1 if isinstance(value, str):
                parent[value] = parent.pop(key)
            case _:
                parent[key] = value
    return sample


def text(sample, random):
    """A copy with a word, a line or a column changed, or with its end cut off."""
    for _ in range(random.choice([1, 1, 2, 3])):
        pieces = re.split(random.choice([r"([,\n<>])", r"([,\n<>])", r"(\W)"]), sample)
        at, word = random.randrange(len(pieces)), random.choice(WORDS)
        lines = sample.split("\n")
        match random.randrange(10):
            case 0:
                pieces = pieces[:at]
            case 1:
                pieces.insert(at, word)
            case 2:
                pieces[at] = random.choice(pieces)
            case 3:
                pieces = ["\n".join(lines[:1] + random.choices(lines, k=random.randrange(9)))]
            case 4:
                column = random.randrange(lines[0].count(",") + 1)
                rows = (line.split(",") for line in lines[1:] if line)
                changed = (",".join([*row[:column], word, *row[column + 1 :]]) for row in rows)
                pieces = ["\n".join([lines[0], *changed])]
            case _:
                pieces[at - at % 2] = word
        sample = "".join(pieces)
    return sample


def as_json(value):
    return json.dumps(value, default=str)


def as_toml(table):
    return "".join(f"{_literal(key)} = {_literal(value)}\n" for key, value in table.items())


def _literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(as_toml({key: value[key]})[:-1] for key in value) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, float | date | time):
        return str(value)
    return json.dumps(value, ensure_ascii=False)
