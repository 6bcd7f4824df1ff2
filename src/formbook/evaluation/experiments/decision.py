"""An experiment: a question that is fixed beforehand, and its answer on the record."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from formbook import __version__
from formbook.data import cache, fingerprints, journal
from formbook.data.matches import HAS_RESULT, PLAYED
from formbook.data.output_files import guarded, refuse_store, reserve
from formbook.errors import FormbookError
from formbook.evaluation.backtest import Backtest, walk_forward
from formbook.evaluation.breakdowns import Folds, breakdown
from formbook.evaluation.experiments import artefacts, gates
from formbook.evaluation.experiments.spec import Spec
from formbook.evaluation.review import Review, ScoringWindow
from formbook.evaluation.tails import mismatches
from formbook.evaluation.tuning_years import tuned_until
from formbook.goals.kinds import kind_of
from formbook.goals.model import Model
from formbook.methods.additions.offsets import WithOffsets
from formbook.methods.additions.styles import WithStyles
from formbook.methods.assembly import assemble
from formbook.methods.ensemble import Ensemble
from formbook.notes import for_python
from formbook.pools.history import Request, alone
from formbook.results import Result, plain

LOG = "decisions.jsonl"


@dataclass(frozen=True, repr=False)
class Decision(Result):
    """The answer to an experiment.

    Attributes:
        experiment: Its name.
        spec: The hash of its file and its models.
        question: What it asked.
        verdict: "adopt", "describe only" or "reject".
        gates: Whether each gate was passed, with the evidence.
        artefacts: The files that were written, relative to the spec.
        provenance: Hashes of the data and the code.
        backtest: The backtest of the matches that were judged, with its table of `folds`.

    Example:
        >>> fb.experiment("elo.toml").verdict  # the file of `experiment`'s example
        'reject'
    """

    experiment: str
    spec: str
    question: str
    verdict: str
    gates: list[gates.GateResult]
    artefacts: list[str]
    notes: list[str]
    provenance: dict[str, Any]
    backtest: Backtest

    def __repr__(self) -> str:
        findings = (f"{g.name}: {'pass' if g.passed else 'fail'}, {g.evidence}" for g in self.gates)
        return "\n".join(
            [f"{self.question} Verdict: {self.verdict}", *findings, *for_python(self.notes)]
        )

    def to_frame(self) -> pl.DataFrame:
        """One row for each gate."""
        return pl.DataFrame(self.gates).drop("figures")

    def to_dict(self) -> dict[str, Any]:
        """The entry in the decision log."""
        dates = self.backtest.matches["date"]
        judged = {"from": dates[0], "to": dates[-1], "matches": len(dates)}
        fields = {name: value for name, value in vars(self).items() if name != "backtest"}
        return plain(fields | judged | dict(self.backtest.tables))


@guarded()
def decide(plan: Spec, log: str | PathLike[str] | None) -> Decision:
    """Log a spec and its hash, then test its candidate against its baseline and log the verdict."""
    record, window = Path(log) if log else plan.path.with_name(LOG), plan.window
    refuse_store(record)
    reserve(*artefacts.paths_of(plan))
    matches = alone(Request(plan.files)).filter(HAS_RESULT, pl.col("date") <= window.end)
    if matches.is_empty():
        raise FormbookError(f"{plan.path}: there are no results up to {window.end}. Move the end.")
    models = _assembled(plan, matches)
    styled = _styled(models["candidate"], plan) if plan.gates.content else None
    digest = plan.digest([model.configuration for model in models.values()])
    notes = _register(plan, digest, record)

    review = Review(folds=window.folds, fold_days=window.fold_days, frozen=window.frozen)
    run = ScoringWindow(review, matches, window.start, window.end)
    folds = Folds(window.end, window.folds, window.fold_days)
    walked = walk_forward(
        run.matches, models, run.start, tournaments=window.tournaments, cutoff=run.cutoff
    )
    tested, asked, effects = _judged(walked, window.matches), plan.gates, None
    findings = [gates.strict(asked.strict, tested, folds)] if asked.strict else []
    if asked.paired:
        findings.append(gates.paired(asked.paired, tested))
    if asked.content and styled:
        grid = styled.learn(matches.filter(PLAYED)).grid()
        findings.append(gates.content(asked.content, grid, styled.settings.sigma))
        effects = (grid, max(window.end, styled.labels.last_day)) if findings[-1].passed else None
    if asked.off_switch:
        findings.append(gates.off_switch(walked))

    verdict = gates.verdict(findings)
    written = artefacts.write(plan, digest, adopted=verdict == gates.ADOPT, effects=effects)
    if run.start <= (tuned := tuned_until(plan.models.values(), kind_of(matches))):
        notes.append(f"The window reaches into the tuning years, which end on {tuned}.")
    provenance = {
        "data_hash": f"{int(fingerprints.of_rows(matches).sum()):016x}",
        "version": __version__,
        "code_hash": cache.code(),
    }
    tested = replace(tested, tables={"folds": breakdown(tested, folds.number)})
    decision = Decision(
        plan.name, digest, plan.question, verdict, findings, written, notes, provenance, tested
    )
    journal.append(record, {"event": "decided", **decision.to_dict()})
    return decision


def _assembled(plan: Spec, matches: pl.DataFrame) -> dict[str, Model]:
    models = {}
    for label, table in plan.models.items():
        try:
            models[label] = assemble(table, matches.filter(PLAYED))
        except FormbookError as error:
            raise FormbookError(f"{plan.path}, {label}: {error}") from None
    return models


def _styled(model: Model, plan: Spec) -> WithStyles:
    """The style layer that CONTENT judges. In an ensemble it is the first member's."""
    model = model.members[0] if isinstance(model, Ensemble) else model
    model = model.base if isinstance(model, WithOffsets) else model
    if not isinstance(model, WithStyles):
        raise FormbookError(
            f"{plan.path}: [gates.content] judges a grid of style offsets, and the candidate has "
            "none. Add [candidate.styles], or remove the gate."
        )
    return model


def _register(plan: Spec, digest: str, record: Path) -> list[str]:
    """Put the spec in the log before any score is known, and own up to earlier versions."""
    logged = journal.entries(record, {"event": str, "experiment": str, "spec": str})
    versions = {entry["spec"] for entry in logged if entry["experiment"] == plan.name}
    if digest not in versions:
        entry = {"event": "registered", "experiment": plan.name, "spec": digest}
        journal.append(record, entry | plan.to_dict())
    if others := len(versions - {digest}):
        return [f"Other versions of this spec in the log: {others}. Weigh the verdict by that."]
    return []


def _judged(walked: Backtest, which: str) -> Backtest:
    """The matches that count. No choice looks at a result."""
    chances = {side: walked.chances[side] for side in ("baseline", "candidate")}
    tested = replace(walked, chances=chances)
    if which == "mismatches":
        return tested.take(mismatches(tested)[0])
    changed = abs(chances["candidate"] - chances["baseline"]).max(axis=1) > 1e-12
    return tested.take(changed) if which == "changed" and changed.any() else tested
