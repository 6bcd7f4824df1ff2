"""How backtests, experiments and scorecards look in a terminal."""

from collections.abc import Sequence

from formbook.cli.render import Column, Row, columns, grid, heading, say
from formbook.site.figures import counted

_METRICS = {"rps": "RPS", "log_loss": "Log loss", "brier": "Brier", "modal_hits": "Modal hits"}
MODEL = ("Model", "model")
_SCORES = [(title, f"{key}:.4f") for key, title in _METRICS.items()]


def backtest(facts: Row) -> None:
    """The summary, and whichever tables were asked for."""
    say(f"{facts['matches']:,} matches, {facts['from']} to {facts['to']}", bold=True)
    columns(facts["summary"], MODEL, *_SCORES)
    if rows := facts["comparisons"]:
        heading(f"Difference from {rows[0]['baseline']}, match by match")
        score = ("Score", lambda row: _METRICS[row["metric"]])
        columns(rows, MODEL, score, *estimate("Difference"), left=(0, 1))
    if rows := facts.get("competitions"):
        scores_by("competition", rows)
    if rows := facts.get("folds"):
        scores_by("fold", rows)
    if rows := facts.get("holdouts"):
        marked = [r | {"competition": r["competition"] + " *" * r["in_tuning_years"]} for r in rows]
        scores_by("competition", marked)
        if any(row["in_tuning_years"] for row in rows):
            say("* In the years that the settings were tuned on, so not held out.", dim=True)
    if rows := facts.get("calibration"):
        heading("Calibration")
        columns(
            rows,
            MODEL,
            ("Outcome", "outcome"),
            ("Chance", lambda row: f"{row['bin_from']:.1f}-{row['bin_from'] + 0.1:.1f}"),
            ("Matches", "matches"),
            ("Predicted", "predicted:.3f"),
            *estimate("Observed", "observed", ".3f"),
            left=(0, 1),
        )
    if rows := facts.get("tails"):
        heading(f"The {rows[0]['matches']:,} widest mismatches")
        counts = (
            ("The favourite", "favourite"),
            ("Expected", "expected:.1f"),
            ("Observed", "observed"),
        )
        columns(rows, MODEL, *counts, *estimate("Ratio", "ratio", ".2f"), left=(0, 1))
    if rows := facts.get("rivals"):
        heading("Against rivals, each on its own matches")
        rival = ("Rival", "rival"), ("Matches", "matches"), ("RPS", "rival_rps:.4f")
        columns(rows, *rival, MODEL, _SCORES[0], *estimate("Minus rival"), left=(0, 3))
    say()
    say("Lower is better, except for modal hits.", dim=True)


def scores_by(label: str, rows: Sequence[Row]) -> None:
    heading(f"By {label}")
    first, repeated = rows[0]["model"], dict.fromkeys((label, "from", "to"))
    compared = any(row["difference"] is not None for row in rows)
    columns(
        (row if row["model"] == first else {**row, **repeated} for row in rows),
        *((label.title(), label), ("First", "from"), ("Last", "to"), ("Matches", "matches")),
        *(MODEL, *_SCORES[:3], ("Hits", "modal_hits:.0%")),
        *estimate(f"RPS minus {first}") * compared,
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
    say(f"{facts['title']}: {played}, results to {facts['to']}", bold=True)
    rebuilt = facts["matches"] - facts["at_the_time"]
    say(f"Forecasts recorded at the time: {facts['at_the_time']:,}. Reconstructed: {rebuilt:,}.")
    scores_by("stage", facts["stages"])
    if 0 < facts["at_the_time"] < facts["matches"]:
        scores_by("made", facts["origins"])
    say()
    say("Lower is better, except for hits. Elo is always reconstructed.", dim=True)


def estimate(title: str, key: str = "difference", style: str = "+.4f") -> list[Column]:
    """A figure and its interval."""
    return [(title, f"{key}:{style}"), ("95% from", f"low:{style}"), ("to", f"high:{style}")]
