"""A second try at odds for nations, whose prices flatten out in mismatches."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from formbook import registry
from formbook.data.matches import ODDS
from formbook.methods.assembly import assemble

SHORTEST_PRICE = 1.25


def candidate():
    """Odds are read only where neither side is a heavy favourite, and are trusted less."""
    first = registry.load("evidence.py:nations_odds", Path(__file__).parent)
    settings = {"parameters": {"odds_variance": 0.01}, "options": {"evidence": ["odds"]}}
    even = pl.when(pl.min_horizontal(ODDS) >= SHORTEST_PRICE).then(pl.col(ODDS))
    return replace(
        first,
        base=assemble({"extends": "dynamic", **settings}, kind="nations"),
        amend=lambda results: first.amend(results).with_columns(even),
    )
