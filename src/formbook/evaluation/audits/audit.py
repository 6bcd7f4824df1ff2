"""An audit: what a forecast owes to each feature, layer and constant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from formbook.errors import FormbookError, did_you_mean
from formbook.evaluation.audits import findings, variations
from formbook.evaluation.audits.subject import Subject
from formbook.evaluation.audits.trials import SCORED_DAYS, Trials
from formbook.evaluation.audits.variations import Change, Variation
from formbook.evaluation.tuning_years import tuned_until
from formbook.forecasts.arguments import within
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.runs import MAX_SIMS
from formbook.forecasts.spec import STANDINGS, ForecastSpec
from formbook.notes import Note, Remedy, for_python, option
from formbook.pools.provenance import Provenance
from formbook.results import Result, plain
from formbook.work.parallel import workers

OPTIONS = (
    *STANDINGS,
    "model",
    "sims",
    "threads",
    "dispersion",
    "noise",
    "rho",
    "policies",
    "feeds",
)
"""Those of a forecast that an audit takes."""

MIN_SIMS = 500  # with fewer, most blocks of paths are empty and tell nothing of the noise


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """How much each feature and setting moves a forecast.

    A row of `ablation` or `sensitivity` names the team that is `most_moved`, with its `change` and
    the standard error `change_se`. `beyond_noise` means over 3.3 standard errors, a high bar since
    the largest of many changes was picked. `same_order_to` counts the leaders that keep their
    order. If the row could change nothing, `applies` is false and `why_not` says why.

    Attributes:
        event: The chance that was watched, such as the title.
        sims: How many times each scenario was played.
        ablation: One row for each feature that was removed, or added if it was off. Where it can, a
            row also scores past forecasts: a `log_loss_change` above zero means that they got
            worse, with a 95% interval from `log_loss_low` to `log_loss_high`.
        travel: Each team's `travel_km`, `p_with_travel` and `p_without_travel`. It is empty for a
            league, or a tournament with no venues.
        sensitivity: One row for each `setting` and the `value` that it was moved to.
        teams: Each team's chance `p` and `rank`, and their ranges over the scenarios. These ranges
            depend on the values tried, and are not confidence intervals.
        no_travel: Why `travel` is empty.

    Example:
        >>> fb.audit("asian-cup-2027", only="rho", sims=1000).teams.height
        24
    """

    title: str
    event: str
    sims: int
    ablation: pl.DataFrame
    travel: pl.DataFrame
    sensitivity: pl.DataFrame
    teams: pl.DataFrame
    no_travel: str | None
    notes: list[str]
    provenance: Provenance

    @property
    def stable_to(self) -> int | None:
        """How many of the leading teams keep their order in every scenario that applies."""
        return self.sensitivity.select(pl.col("same_order_to").min()).item()

    def __repr__(self) -> str:
        applied = self.sensitivity["applies"].sum()
        head = f"{self.title}, {self.event}: {applied} scenarios of {self.sims:,} simulations"
        return "\n".join(
            [head, *for_python(self.notes), str(self.teams.drop("min_under", "max_under"))]
        )

    def to_frame(self) -> pl.DataFrame:
        return self.teams

    def to_dict(self) -> dict[str, Any]:
        """`ablation`, `travel_impact` and `sensitivity` can each stand as a file of its own."""
        run = {"event": self.event, "n_simulations_total": self.sims}
        applied = self.sensitivity["applies"].sum()
        report = {
            "title": self.title,
            "notes": self.notes,
            **run,
            "ablation": run | {"features": self.ablation},
            "travel_impact": run | {"why_not": self.no_travel, "teams": self.travel},
            "sensitivity": run
            | {
                "n_scenarios": applied,
                "n_not_applicable": self.sensitivity.height - applied,
                "stable_to": self.stable_to,
                "teams": self.teams,
                "scenarios": self.sensitivity,
            },
            "provenance": self.provenance,
        }
        return plain(report)


def audit(
    spec: ForecastSpec, event: str | None, only: Sequence[str], scheduler: str | None = None
) -> Audit:
    if spec.of_races:
        raise FormbookError(
            "An audit is of a tournament or a league: races have none of its layers or constants. "
            "Compare race models with `formbook backtest`."
        )
    within(spec.sims or 0, MIN_SIMS, MAX_SIMS, "--sims")
    subject = Subject(Pipeline(spec))
    if subject.pipeline.progress.finished:
        raise FormbookError(
            f"{subject.competition.spec.title} is over, so nothing can move its chances. "
            "Audit an earlier day with --as-of."
        )
    with workers(scheduler, subject.run.threads):
        return _audit(subject, _event(event, subject), only)


def _audit(subject: Subject, event: str, only: Sequence[str]) -> Audit:
    pipeline, fitted, teams = subject.pipeline, subject.pipeline.fit, subject.competition.teams
    trials, policies = Trials(subject, event), subject.policies(Change())
    scores = subject.scores(fitted, Change())
    features = list(variations.ablations(fitted.model, policies, trials.can_refit))
    scenarios = list(variations.scenarios(scores, subject.extra_time_share, policies))
    features, scenarios = _chosen(only, features, scenarios)
    base, outcomes = trials.run([*features, *scenarios])
    ablated, varied = outcomes[: len(features)], outcomes[len(features) :]
    ablation = findings.ablation(teams, ablated, [trials.scores(each) for each in features])
    travel = next((each for each in ablated if each.variation.name == "travel"), None)
    absent = "It was not asked for." if "travel" in policies.scope else "It is for tournaments."

    notes = pipeline.notes
    if {*base.chances} <= {0, 1}:
        mend = Remedy("Watch another chance with {}.", option("--event"))
        notes.append(Note(f"Every simulation agrees on {event}.", mend))
    tuned = tuned_until([subject.run.model], pipeline.history.kind)
    if ablation["matches"].count() and (fitted.results_to or tuned) - tuned < SCORED_DAYS:
        notes.append(f"The scores may reach into the tuning years, which end on {tuned}.")
    return Audit(
        subject.competition.spec.title,
        event,
        subject.run.sims,
        ablation,
        findings.travel(teams, subject.journeys(), travel),
        findings.sensitivity(teams, varied),
        findings.ranges(teams, base, varied),
        travel.why_not if travel else absent,
        notes,
        pipeline.provenance,
    )


def _event(asked: str | None, subject: Subject) -> str:
    if asked is None:
        return next(iter(subject.events))
    if (name := asked.strip().lower().removeprefix("p_")) not in subject.events:
        raise FormbookError(f'--event "{asked}" is unknown. Give {", ".join(subject.events)}.')
    return name


def _chosen(only: Sequence[str], *lists: list[Variation]) -> list[list[Variation]]:
    """A layer's name stands for its constants too."""

    def names(variation: Variation) -> set[str]:
        return {name.replace("_", " ") for name in (variation.name, variation.layer)}

    known = {name for each in lists for variation in each for name in names(variation)}
    wanted = {word.strip().lower().replace("_", " ") for words in only for word in words.split(",")}
    for word in sorted(wanted - known):
        raise FormbookError(
            f'--only "{word}" is no feature, layer or setting here.{did_you_mean(word, known)}'
        )
    return [[v for v in each if not wanted or names(v) & wanted] for each in lists]
