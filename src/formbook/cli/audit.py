"""The `audit` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import formbook
from formbook.cli import options as o
from formbook.cli.options import option
from formbook.cli.render import emit, grid, heading, percent, say

if TYPE_CHECKING:
    import polars as pl

    from formbook.evaluation.audits.audit import Audit

_SHOWN = 8
_MOVE = ("Most moved", "By", "Noise")


@o.takes(
    "more_results",
    "results",
    "as_of",
    "model",
    "seed",
    "threads",
    "scheduler",
    *o.NEWS,
    "order",
    *o.LEAGUE,
    *o.SCORES,
    *o.FILES,
    event=option(
        "--event NAME",
        "The chance to watch, such as reach_final or relegation. By default, the title.",
    ),
    only=option(
        "--only NAME,...", "Vary only these features or settings, as in rho,altitude.", list[str]
    ),
    sims=option("--sims N", "The number of simulations for each scenario.", int, 25_000),
)
def audit(
    competition: o.Competition, out: o.Out = None, json: o.Json = False, **options: Any
) -> None:
    """Show how much each feature and setting moves a forecast."""
    emit(formbook.audit(competition, **options), json, _show, out)


def _show(audited: Audit) -> None:
    made = audited.provenance
    say(f"{audited.title}: audit of p_{audited.event}", bold=True)
    say(f"Results to {made.results_to}. {audited.sims:,} simulations a scenario, seed {made.seed}.")
    if audited.ablation.height:
        _ablation(audited.ablation)
    if audited.travel.height:
        heading("Travel: the largest changes")
        moved = audited.travel.sort(abs(audited.travel["change"]), descending=True).head(_SHOWN)
        grid(
            ["Team", "Known km", "Without", "With", "Change", "Noise"],
            (
                [team, km and f"{km:,.0f}", percent(off), percent(on), *_points(change, error)]
                for team, km, on, off, change, error in moved.rows()
                if on or off
            ),
        )
    if audited.sensitivity.height:
        _sensitivity(audited)
    say()
    say("Chances are in per cent. Noise is the standard error of a change.", dim=True)
    say("* marks a change that is too large to be noise.", dim=True)


def _ablation(table: pl.DataFrame) -> None:
    def scores(row: dict[str, Any]) -> list[str]:
        if not row["matches"]:
            return [""] * 3
        interval = f"{row['log_loss_low']:+.4f} to {row['log_loss_high']:+.4f}"
        return [f"{row['matches']:,}", f"{row['log_loss_change']:+.4f}", interval]

    heading("Ablation")
    grid(
        ["Feature", "", *_MOVE, "Matches", "Log loss", "95% interval"],
        (
            [row["feature"], row["action"], *_move(row), *scores(row)]
            for row in table.filter("applies").to_dicts()
        ),
        left=(0, 1, 2),
    )
    _idle(table, "feature")


def _sensitivity(audited: Audit) -> None:
    applied = audited.sensitivity.filter("applies")
    heading(f"Sensitivity: {applied.height} scenarios")
    grid(
        ["Scenario", *_MOVE, "Top places unchanged"],
        (
            [row["scenario"] + " (on)" * row["switched_on"], *_move(row), row["same_order_to"]]
            for row in applied.to_dicts()
        ),
        left=(0, 1),
    )
    _idle(audited.sensitivity, "setting")
    heading("Ranges over the scenarios")
    grid(
        ["Team", "Chance", "Lowest", "Highest", "Rank", "Best", "Worst"],
        (
            [team, *map(percent, row[:3]), *row[3:6]]
            for team, *row in audited.teams.filter(audited.teams["p_max"] > 0).head(_SHOWN).rows()
        ),
    )
    if (stable := audited.stable_to) is not None:
        words = {0: "The favourite is not", 1: "The favourite is"}
        lead = words.get(stable, f"The order of the first {stable} is")
        say(f"{lead} the same in every scenario.")


def _idle(table: pl.DataFrame, column: str) -> None:
    for (reason,), rows in table.filter(applies=False).group_by("why_not", maintain_order=True):
        names = dict.fromkeys(rows[column])
        if len(names) > _SHOWN:
            names = dict.fromkeys(name.partition(".")[0] for name in names)
        say(f"Not counted: {', '.join(names)}. {reason}", dim=True)


def _move(row: dict[str, Any]) -> list[str]:
    change, noise = _points(row["change"], row["change_se"])
    return [row["most_moved"], change + ("*" if row["beyond_noise"] else " "), noise]


def _points(change: float, error: float) -> tuple[str, str]:
    return f"{100 * change:+z.2f}", f"{100 * error:.2f}"
