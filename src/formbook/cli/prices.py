"""The command that prices a list of fixtures, and how its answer looks in a terminal."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import formbook
from formbook.cli import options as o
from formbook.cli.render import Column, Row, columns, emit, say
from formbook.cli.views import basis

if TYPE_CHECKING:
    from formbook.forecasts.price_table import Prices

_SHOWN = 200  # rows


@o.takes(
    *("pool", "results", "as_of", "model", *o.SCORES, "margin", *o.FILES),
    fixtures=o.argument(
        "FILE", "A list with two teams in each row, or a home_rate and an away_rate.", Path
    ),
    tip=o.option(
        "--tip 4-3-2",
        "Add the best tip for a game with these points for the exact score, the goal difference "
        "and the result. A fourth number is for a draw tipped with another score.",
    ),
    skip_unknown=o.flag("--skip-unknown", "Leave the rows of unknown teams unpriced."),
)
def price(out: o.Out = None, json: o.Json = False, **options: Any) -> None:
    """Forecast every match in a fixture list."""
    emit(formbook.price(**options), json, _show, out)


def _show(made: Prices) -> None:
    model = made.provenance.configuration.get("model")
    say("From the rates given." if model == "given rates" else basis(made.provenance))
    say()
    table, fixtures = made.prices.head(_SHOWN), made.fixtures.head(_SHOWN)
    titles = {"date": "Date", "home_team": "Home", "away_team": "Away"}
    named: list[Column] = [(title, key) for key, title in titles.items() if fixtures[key].count()]
    shown: list[Column] = [("1 %", "p_home:%"), ("X %", "p_draw:%"), ("2 %", "p_away:%")]
    ours = [name for name, kind in table.schema.items() if kind.is_float()]  # a file's are text
    if "market_p_home" in ours:
        shown.append(("Market %", _market))
    of_football = [("Over 2.5", "p_over_2_5:%"), ("Both", "p_both_score:%")]
    shown += [
        (
            "Score" if "fair_total" in ours else "Goals",
            lambda row: _joined(row, "expected_goals_", ".1f"),
        ),
        *([("Total", "fair_total:.2f")] if "fair_total" in ours else of_football),
        ("Line", "fair_handicap:+z.2f"),
    ]
    if "tip_points" in ours:
        shown.append(("Tip", lambda row: _joined(row, "tip_", "d")))
        shown.append(("Points", "tip_points:.2f"))
    columns(table.with_columns(fixtures).to_dicts(), *named, *shown, left=range(len(named)))
    more = made.prices.height - table.height
    say()
    say(f"{f'And {more:,} more rows. ' * bool(more)}--out FILE.csv has every market.", dim=True)


def _market(row: Row) -> str:
    chances = [row[f"market_p_{outcome}"] for outcome in ("home", "draw", "away")]
    return "" if None in chances else " ".join(f"{100 * chance:2.0f}" for chance in chances)


def _joined(row: Row, prefix: str, style: str) -> str:
    values = [row[prefix + side] for side in ("home", "away")]
    return "" if None in values else "-".join(format(value, style) for value in values)
