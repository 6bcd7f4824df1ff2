"""The canonical match table, which every reader writes and everything else reads."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from formbook.data.columns import shaped

Row = Mapping[str, Any]

SIDES = ("home", "away")
ODDS = ("home_odds", "draw_odds", "away_odds")
LABELS = ("tournament", "season", "stage", "group", "round")
MOST_GOALS = 40  # of one side in football, where 31-0 and 36-0 have happened
_FEW = 1000  # rows, which Python goes through sooner than Polars starts

# Null always means "not known".
SCHEMA = pl.Schema(
    {
        "date": pl.Date(),
        "home_team": pl.String(),
        "away_team": pl.String(),
        "home_score": pl.Int16(),  # with extra time, without a shoot-out
        "away_score": pl.Int16(),
        "status": pl.String(),  # played, awarded, scheduled, postponed or void
        "tournament": pl.String(),  # "Friendly", "AFC Asian Cup", or a division such as "E0"
        "season": pl.String(),
        "stage": pl.String(),  # a part of a season: "Regular Season", "Apertura", "Semi-finals"
        "group": pl.String(),  # one of a stage's tables: "A", "Eastern Conference"
        "round": pl.String(),
        "sex": pl.String(),  # "men" or "women", where a column says so
        "age_group": pl.String(),  # likewise "senior", "under-21", "veterans" ...
        "neutral": pl.Boolean(),
        "city": pl.String(),
        "country": pl.String(),
        "extra_time": pl.Boolean(),
        "shootout_winner": pl.String(),
        "home_yellow": pl.Int16(),
        "away_yellow": pl.Int16(),
        "home_red": pl.Int16(),
        "away_red": pl.Int16(),
        "home_cards": pl.Int16(),  # card points by the competition's own scale; fewer is better
        "away_cards": pl.Int16(),
        "home_shots": pl.Int16(),
        "away_shots": pl.Int16(),
        "home_shots_on_target": pl.Int16(),
        "away_shots_on_target": pl.Int16(),
        "home_xg": pl.Float64(),
        "away_xg": pl.Float64(),
        "xg_provider": pl.String(),
        "home_odds": pl.Float64(),  # decimal; closing prices where the source has them
        "draw_odds": pl.Float64(),
        "away_odds": pl.Float64(),
        "source": pl.String(),  # with `line`, the place that a message names
        "line": pl.Int32(),
        "typed": pl.Boolean(),  # a person's own rows, checked strictly, not a provider's history
    }
)

HAS_RESULT = pl.col("status").is_in(["played", "awarded"])
"""Rows that count in tables."""

PLAYED = pl.col("status") == "played"
"""Rows that count in ratings."""


def conform(table: pl.DataFrame) -> pl.DataFrame:
    """Give a table exactly the canonical columns. A missing status follows from the score."""
    unscored = pl.when(pl.col("home_score").is_null()).then(pl.lit("scheduled"))
    status = pl.col("status").fill_null(unscored.otherwise(pl.lit("played")))
    return shaped(table, SCHEMA).with_columns(status)


def as_fixtures(matches: pl.DataFrame) -> pl.DataFrame:
    """Matches as they were scheduled, with nothing of how they went."""
    setting = (*LABELS, "neutral", "city", "country")
    return conform(matches.select("date", "home_team", "away_team", *setting))


def teams_of(table: pl.DataFrame) -> set[str]:
    home, away = table["home_team"], table["away_team"]
    if table.height > _FEW:
        home, away = home.unique(), away.unique()
    return {*home.to_list(), *away.to_list()}


def linked_teams(rows: pl.DataFrame) -> list[set[str]]:
    """The sets of teams that are linked by matches, in the order of their first rows."""
    circle: dict[str, set[str]] = {}
    left, size = rows["home_team", "away_team"], _FEW
    while left.height:
        for pair in left.head(size).unique(maintain_order=True).iter_rows():
            smaller, larger = sorted((circle.setdefault(team, {team}) for team in pair), key=len)
            if smaller is not larger:
                larger |= smaller
                circle |= dict.fromkeys(smaller, larger)
        if left.height <= size:
            break
        # Most of a long history is soon within known sets, and can link nothing more.
        sets = {team: id(teams) for team, teams in circle.items()}
        home, away = (pl.col(side).replace_strict(sets, default=None) for side in left.columns)
        left, size = left.slice(size).filter((home != away).fill_null(True)), 4 * size
    return list({id(teams): teams for teams in circle.values()}.values())


def place(row: Row) -> str:
    """Where a row came from, as messages name it: `today.csv, row 14`."""
    return f"{row['source']}, row {row['line']}" if row["line"] else str(row["source"])


def opposite(column: str) -> str | None:
    """The column that holds the same figure for the other side."""
    side, _, rest = column.partition("_")
    return {"home": f"away_{rest}", "away": f"home_{rest}"}.get(side)
