"""Divisions in results that name none."""

import logging
from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from formbook.data.matches import linked_teams

log = logging.getLogger("formbook")

_OPENING, _FEWEST_CLUBS = timedelta(150), 6


def report_unlabelled_tiers(tables: Sequence[pl.DataFrame]) -> None:
    """Name two unlabelled leagues that begin side by side, and whose teams meet later."""
    sides = ("home_team", "away_team")
    bare = [t.select("date", *sides) for t in tables if not t["tournament"].count()]
    if not bare or (rows := pl.concat(bare).drop_nulls()).is_empty():
        return
    opening = rows.filter(pl.col("date") < pl.col("date").min() + _OPENING)
    leagues = [
        teams
        for teams in linked_teams(opening)
        if len(teams) >= _FEWEST_CLUBS and opening["home_team"].is_in(teams).sum() > 2 * len(teams)
    ]
    for whole in linked_teams(rows) if len(leagues) > 1 else ():
        if len(joined := [min(teams) for teams in leagues if teams <= whole]) > 1:
            log.warning(
                "%s and %s seem to begin in two divisions, but the results name none. Those are "
                "rated as equals, which flatters promoted clubs. Add a `division` or `Div` column.",
                *joined[:2],
            )
            return
