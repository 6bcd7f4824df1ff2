"""A tournament's results, with what their fixtures say of them and their rows leave out."""

from typing import Any

import polars as pl

from formbook.competitions.progress import Progress
from formbook.data.matches import Row, opposite


def with_venues(matches: pl.DataFrame, progress: Progress) -> pl.DataFrame:
    """Give each result its fixture's importance and venue, unless a provider has stated one."""
    changed = []
    for meeting in progress.meetings() if progress.facts.completed else ():
        if meeting.result is None:
            continue
        row = {**meeting.result, "tournament": progress.tournament.label}
        if row["typed"] or row["neutral"] is None:
            host = meeting.host
            if host == row["away_team"] and not meeting.setting.first_at_home:
                row = _turned(row)
            row["neutral"] = host is None
            row["city"] = meeting.setting.city or row["city"]
            row["country"] = meeting.setting.land or row["country"]
        if meeting.stage is None or not meeting.stage.rules.extra_time:
            row["extra_time"] = False
        elif row["shootout_winner"]:
            row["extra_time"] = True
        changed.append(row)
    if not changed:
        return matches
    indexed = matches.with_row_index("row")
    rows = pl.DataFrame(changed, schema=indexed.schema)
    return pl.concat([indexed.join(rows, "row", how="anti"), rows]).sort("row").drop("row")


def _turned(row: Row) -> dict[str, Any]:
    return {name: row.get(opposite(name) or name, value) for name, value in row.items()}
