"""The lab's tables and verdicts in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from formbook.cli.render import grid, heading, say
from formbook.site.figures import counted

Row = Mapping[str, Any]

_INTERVAL = ("95% from", "to")


def tables(facts: Row) -> None:
    """Whichever tables a backtest was asked for."""
    if rows := facts.get("folds"):
        scores_by("fold", rows)
    if rows := facts.get("holdouts"):
        marked = [r | {"competition": r["competition"] + " *" * r["in_tuning_years"]} for r in rows]
        scores_by("competition", marked)
        if any(row["in_tuning_years"] for row in rows):
            say("* In the years that the settings were tuned on, so not held out.", dim=True)
    if rows := facts.get("calibration"):
        heading("Calibration")
        grid(
            ["Model", "Outcome", "Chance", "Matches", "Predicted", "Observed", *_INTERVAL],
            (
                [
                    r["model"],
                    r["outcome"],
                    f"{r['bin_from']:.1f}-{r['bin_from'] + 0.1:.1f}",
                    r["matches"],
                    *_figures(r, ".3f", "predicted", "observed", "low", "high"),
                ]
                for r in rows
            ),
            left=(0, 1),
        )
    if rows := facts.get("tails"):
        heading(f"The {rows[0]['matches']:,} widest mismatches")
        grid(
            ["Model", "The favourite", "Expected", "Observed", "Ratio", *_INTERVAL],
            (
                [r["model"], r["favourite"], f"{r['expected']:.1f}", r["observed"], *_ratio(r)]
                for r in rows
            ),
            left=(0, 1),
        )
    if rows := facts.get("rivals"):
        heading("Against rivals, each on its own matches")
        grid(
            ["Rival", "Matches", "RPS", "Model", "RPS", "Less rival", *_INTERVAL],
            (
                [
                    r["rival"],
                    r["matches"],
                    f"{r['rival_rps']:.4f}",
                    r["model"],
                    f"{r['rps']:.4f}",
                    *_difference(r),
                ]
                for r in rows
            ),
            left=(0, 3),
        )


def scores_by(label: str, rows: Sequence[Row]) -> None:
    heading(f"By {label}")
    titles = [
        label.title(),
        "First",
        "Last",
        "Matches",
        "Model",
        "RPS",
        "Log loss",
        "Brier",
        "Hits",
    ]
    compared = any(row["difference"] is not None for row in rows)
    grid(
        titles + [f"RPS less {rows[0]['model']}", *_INTERVAL] * compared,
        (
            [r[key] if r["model"] == rows[0]["model"] else "" for key in (label, "from", "to")]
            + [r["matches"], r["model"], *_figures(r, ".4f", "rps", "log_loss", "brier")]
            + [f"{r['modal_hits']:.0%}"]
            + _difference(r) * compared
            for r in rows
        ),
        left=(0, 4),
    )


def verdict(facts: Row) -> None:
    say(facts["question"], bold=True)
    say(f"{facts['matches']:,} matches, {facts['from']} to {facts['to']}. Spec {facts['spec']}.")
    if facts["folds"]:
        scores_by("fold", facts["folds"])
    heading("Gates")
    grid(
        ["Gate", "Result", "Evidence"],
        ([g["name"], "pass" if g["passed"] else "FAIL", g["evidence"]] for g in facts["gates"]),
        left=range(3),
    )
    heading(f"Verdict: {facts['verdict']}")
    for artefact in facts["artefacts"]:
        say(f"Wrote {artefact}, beside the spec.")


def scorecard(facts: Row) -> None:
    played = counted(facts["matches"], "match", "matches")
    say(
        f"{facts['title']}: {played}, results to {facts['to']}",
        bold=True,
    )
    say(f"{facts['at_the_time']:,} forecasts were made at the time; the rest are reconstructed.")
    scores_by("stage", facts["stages"])
    if 0 < facts["at_the_time"] < facts["matches"]:
        scores_by("made", facts["origins"])
    say()
    say("Lower is better, except for hits. Elo is always reconstructed.", dim=True)


def _difference(row: Row) -> list[str]:
    return _figures(row, "+.4f", "difference", "low", "high")


def _ratio(row: Row) -> list[str]:
    return _figures(row, ".2f", "ratio", "low", "high")


def _figures(row: Row, style: str, *keys: str) -> list[str]:
    return ["" if row[key] is None else format(row[key], style) for key in keys]
