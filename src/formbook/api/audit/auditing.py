"""`formbook.audit`: what a forecast owes to each feature, layer and constant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import polars as pl

from formbook.api.arguments import Day, day, within
from formbook.api.audit.subjects import Cup, League, Subject
from formbook.api.audit.trials import SCORED_DAYS, Trials
from formbook.api.fixtures import adjusting
from formbook.api.opening import Opened, open_competition
from formbook.api.plain import plain
from formbook.api.seasons.simulating import forecast_season
from formbook.api.simulations.runs import MAX_SIMS, Run
from formbook.api.tournaments.simulating import forecast_tournament
from formbook.competitions.batches import SEEDS
from formbook.data.readers import DateOrder, Source
from formbook.errors import FormbookError, did_you_mean
from formbook.evaluation.audits import findings, variations
from formbook.evaluation.audits.variations import Change, Variation
from formbook.evaluation.tuning_years import tuned_until
from formbook.pools.fitting import ModelChoice
from formbook.pools.history import Request
from formbook.pools.provenance import Provenance
from formbook.pools.seasons import SeasonRequest
from formbook.races import championship
from formbook.work.sharing import workers

MIN_SIMS = 500  # with fewer, most blocks of paths are empty and tell nothing of the noise


@dataclass(frozen=True, repr=False)
class Audit:
    """Every chance is that of one `event`, such as the title. docs/audit.md has the columns."""

    title: str
    event: str
    sims: int
    ablation: pl.DataFrame  # one row a feature or layer
    travel: pl.DataFrame  # one row a team; empty where travel cannot act
    sensitivity: pl.DataFrame  # one row a scenario
    teams: pl.DataFrame  # one row a team, favourites first
    no_travel: str | None  # why `travel` is empty
    notes: list[str]
    provenance: Provenance

    @property
    def stable_to(self) -> int | None:
        """How many of the leading teams keep their order in every scenario that applies."""
        return self.sensitivity.select(pl.col("same_order_to").min()).item()

    def __repr__(self) -> str:
        applied = self.sensitivity["applies"].sum()
        head = f"{self.title}, {self.event}: {applied} scenarios of {self.sims:,} simulations"
        return "\n".join([head, *self.notes, str(self.teams.drop("min_under", "max_under"))])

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
    competition: str | PathLike[str] | Source,
    results: Source | Sequence[Source] = (),
    *,
    event: str | None = None,
    only: str | Sequence[str] = (),
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    sims: int = 25_000,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    order: Sequence[Sequence[str]] = (),
    dispersion: float | None = None,
    noise: float | None = None,
    rho: float | None = None,
    policies: adjusting.Choices = None,
    feeds: Source | Sequence[Source] = (),
    season: str | None = None,
    division: str | None = None,
    stage: str | None = None,
    pool: str | None = None,
    meetings: int | None = None,
    withdrawn: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> Audit:
    """Play a forecast again without each feature or layer, and with each constant moved.

    Every run meets the same random numbers. `event` is the chance to watch: the title, unless it
    names a round or a league's zone. `only` keeps the features, layers and settings so named.
    The other arguments are those of `forecast`.
    """
    if championship.find(competition, dates):
        raise FormbookError(
            "An audit is of a tournament or a league: races have none of its layers or constants. "
            "Compare race models with `formbook backtest`."
        )
    settings = {"dispersion": dispersion, "noise": noise, "rho": rho}
    run = Run(model, within(sims, MIN_SIMS, MAX_SIMS, "--sims"), seed, threads, settings)
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams, feeds)
    asked = SeasonRequest(season, division, stage, pool, meetings, withdrawn, order)
    subject = _subject(open_competition(competition, request, asked), request, run, policies)
    with workers(scheduler, run.threads):
        return _audit(subject, _event(event, subject), [only] if isinstance(only, str) else only)


def _subject(opened: Opened, request: Request, run: Run, policies: adjusting.Choices) -> Subject:
    """The shortest forecast checks the inputs, fits the model and writes the notes."""
    brief, choices = replace(run, sims=SEEDS), adjusting.listed(policies)
    subject: Subject
    if opened.season:
        subject = League(forecast_season(opened, request, brief, choices), request, choices, run)
    else:
        worked = forecast_tournament(opened.history, request, brief, choices)
        subject = Cup(worked, request, choices, run)
    if subject.workings.state.finished:
        raise FormbookError(
            f"{subject.workings.forecast.title} is over, so nothing can move its chances. "
            "Audit an earlier day with --as-of."
        )
    return subject


def _audit(subject: Subject, event: str, only: Sequence[str]) -> Audit:
    forecast, fitted, teams = subject.workings.forecast, subject.workings.fitted, subject.teams
    trials, policies = Trials(subject, event), subject.policies(Change())
    scores = subject.scores(fitted, Change())
    features = list(variations.ablations(fitted.model, policies, trials.can_refit))
    scenarios = list(variations.scenarios(scores, subject.extra_time_share, policies))
    features, scenarios = _chosen(only, features, scenarios)
    base, outcomes = trials.run([*features, *scenarios])
    ablated, varied = outcomes[: len(features)], outcomes[len(features) :]
    ablation = findings.ablation(teams, ablated, [trials.scores(each) for each in features])
    travel = next((each for each in ablated if each.variation.name == "travel"), None)
    absent = "It was not asked for." if "travel" in subject.scope else "It is for tournaments."

    notes = list(forecast.notes)
    if {*base.chances} <= {0, 1}:
        notes.append(f"Every simulation agrees on {event}. Watch another chance with --event.")
    tuned = tuned_until([subject.run.model], subject.workings.history.kind)
    if ablation["matches"].count() and (fitted.results_to or tuned) - tuned < SCORED_DAYS:
        notes.append(f"The scores may reach into the tuning years, which end on {tuned}.")
    return Audit(
        forecast.title,
        event,
        subject.run.sims,
        ablation,
        findings.travel(teams, subject.journeys(), travel),
        findings.sensitivity(teams, varied),
        findings.ranges(teams, base, varied),
        travel.why_not if travel else absent,
        notes,
        forecast.provenance,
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
