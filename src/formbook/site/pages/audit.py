"""The audit's part of the evidence page."""

from collections.abc import Sequence

from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import MINUS, Json, words
from formbook.site.pages import shared
from formbook.site.pages.layout import Block, Section
from formbook.site.tables import Column, Table

_EFFECT = [
    Column("most_moved", "Team most moved", "prose"),
    Column("change", "By (points)", "change", 1),
    Column("change_se", "Margin", "points", 1, minor=True),
]
_ACTIONS = {"removed": ", taken out", "added": ", put in", "replaced": ", instead"}
_SCORED = [Column("log_loss_change", "Log loss", "signed", 4, minor=True)]


def sections(edition: Edition) -> list[Section]:
    if not (audit := edition.audit):
        return []
    event = shared.event_name(audit["event"]).lower()
    moves = (
        f"Each row has the biggest change in any team's chance ({event}), in "
        f"percentage points, over {audit['n_simulations_total']:,} simulations."
    )
    features = [
        edition.names.within(row) | {"feature": words(row["feature"]) + _ACTIONS[row["action"]]}
        for row in _applying(audit["ablation"]["features"])
    ]
    scored = _SCORED * any(row["log_loss_change"] is not None for row in features)
    columns = [Column("feature", "Part of the model", "name"), *_EFFECT, *scored]
    note = "A higher log loss means worse forecasts of recent matches." * bool(scored)
    ablation = Table("ablation", "What each part adds", columns, features, note)

    varied = audit["sensitivity"]
    scenarios = [
        edition.names.within(row) | {"scenario": _worded(row["scenario"])}
        for row in _applying(varied["scenarios"])
    ]
    columns = [Column("scenario", "Setting", "name"), *_EFFECT]
    blocks: list[Block] = [
        Table("sensitivity", "If the settings were different", columns, scenarios),
        subjects.sensitivity(varied | {"teams": [*map(edition.names.within, varied["teams"])]}),
    ]
    same = varied["stable_to"]
    order = f"The first {same} teams keep their order in all of them." if same and same > 1 else ""
    return [
        Section(
            "What each part adds",
            [ablation],
            f"We ran the forecast again with one part taken out, or put in. {moves}",
            folded=True,
        ),
        Section(
            "If the settings were different",
            blocks if scenarios else [],
            f"We ran the forecast again with {len(scenarios)} other settings. {moves} {order}",
            "pair",
            folded=True,
        ),
    ]


def _applying(rows: Sequence[Json]) -> list[Json]:
    return [row for row in rows if row["applies"]]


def _worded(scenario: str) -> str:
    setting, equals, value = scenario.partition("=")
    return words(setting.replace(".", ": ")) + equals + value.replace("-", MINUS)
