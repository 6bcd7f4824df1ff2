"""The forecasts that a user chose to keep. The time of each is the true one, and none is edited."""

from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data import journal
from formbook.data.home import home
from formbook.data.readers.forecasts import CHANCES
from formbook.errors import FormbookError

_KEPT = {"recorded_at": pl.String} | dict.fromkeys(CHANCES, pl.Float64)


def path() -> Path:
    return home() / "forecasts.jsonl"


def keep(competition: str, model: str, forecasts: list[Any], provenance: dict[str, Any]) -> None:
    entry = {"competition": competition, "model": model, "forecasts": forecasts}
    journal.append(path(), entry | {"provenance": provenance})


def before_matches(competition: str, model: str, played: pl.DataFrame) -> pl.DataFrame:
    """The matches with the last forecast kept before each one's day began in UTC, or nulls."""
    try:
        kept = _by_fixture(competition, model)
        rows = [
            _latest(kept.get((fixture, *sorted((first, second))), []), day, first)
            for fixture, day, first, second in played.select(
                "fixture", "date", "home_team", "away_team"
            ).iter_rows()
        ]
    except (KeyError, TypeError, ValueError):
        raise FormbookError(f"{path()}: a kept forecast is damaged. Restore the file.") from None
    return played.hstack(pl.DataFrame(rows, schema=_KEPT, orient="row"))


def _by_fixture(competition: str, model: str) -> dict[tuple[str, ...], list[dict[str, Any]]]:
    kept: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for entry in journal.entries(path(), {"competition": str, "model": str, "forecasts": list}):
        if (entry["competition"], entry["model"]) == (competition, model):
            for row in entry["forecasts"]:
                key = (row["fixture"], *sorted((row["home_team"], row["away_team"])))
                kept.setdefault(key, []).append(row | {"at": entry["at"]})
    return kept


def _latest(forecasts: list[dict[str, Any]], day: date, first: str) -> tuple[Any, ...]:
    for row in reversed(forecasts):
        if date.fromisoformat(row["at"][:10]) < day:
            chances = [float(row[name]) for name in CHANCES]
            return row["at"], *(chances if row["home_team"] == first else chances[::-1])
    return (None,) * len(_KEPT)
