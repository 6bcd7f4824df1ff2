"""Short ways to write match tables in tests, and to read them back."""

import re
from datetime import date

import polars as pl

from formbook.data.matches import conform

_LINE = re.compile(r"(\S+) (.+?) (?:(\d+)-(\d+)|v) (.+)")


def matches(*lines, typed=False, source="file.csv", **columns):
    """A canonical table from lines like `2026-03-01 Japan 2-1 Qatar` or `undated Japan v Qatar`."""
    days, homes, home_scores, away_scores, aways = zip(
        *(_LINE.fullmatch(line).groups() for line in lines), strict=True
    )
    table = {
        "date": [None if day == "undated" else date.fromisoformat(day) for day in days],
        "home_team": homes,
        "away_team": aways,
        "home_score": home_scores,
        "away_score": away_scores,
        "line": range(2, len(lines) + 2),
    }
    return conform(pl.DataFrame(table | columns | {"typed": typed, "source": source}))


def frame(*lines, **columns):
    """The same lines as a user's own data frame."""
    plain = ["date", "home_team", "away_team", "home_score", "away_score"]
    return matches(*lines, **columns).select(*plain, *columns)


def lines(table):
    return [
        f"{row['date'] or 'undated'} {row['home_team']} "
        + ("v" if row["home_score"] is None else f"{row['home_score']}-{row['away_score']}")
        + f" {row['away_team']}"
        for row in table.iter_rows(named=True)
    ]
