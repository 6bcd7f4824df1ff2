"""`formbook.forecast`: the chances of every team in a tournament."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from formbook.api.arguments import Day, day, overridden, within
from formbook.api.tournament_forecast import TournamentForecast, report
from formbook.competitions import catalog
from formbook.competitions.facts import of
from formbook.competitions.progress import Progress
from formbook.competitions.simulation import Simulation
from formbook.competitions.strengths import Strengths
from formbook.competitions.table import Tables
from formbook.competitions.tally import SEEDS, Tally
from formbook.data import cache
from formbook.data.readers import DateOrder, Source
from formbook.pools import staleness
from formbook.pools.fitting import ModelChoice, fit
from formbook.pools.history import Request, load
from formbook.pools.provenance import Provenance

MAX_SIMS = 1_000_000_000


def forecast(
    competition: str | os.PathLike[str],
    results: Source | Sequence[Source] = (),
    *,
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    sims: int = 100_000,
    seed: int = 0,
    threads: int | None = None,
    order: Sequence[Sequence[str]] = (),
    dispersion: float | None = None,
    noise: float | None = None,
    rho: float | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> TournamentForecast:
    """Simulate what is left of a competition, named in the catalog or given as a TOML file.

    `results` are laid over the pool's own, and `as_of` hides that day and all later ones. Each
    list in `order` is the real order of teams that the scores leave level. The same `seed` gives
    the same answer on any number of `threads`.
    """
    sims = within(sims, SEEDS, MAX_SIMS, "--sims")
    threads = within(_cores() if threads is None else threads, 1, 1024, "--threads")
    cup = catalog.load(competition)
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams)
    history = load(cup.spec.pool, request, cup, order)
    progress = history.progress[0]
    cup = progress.tournament
    if cup.groups and progress.facts.orders:
        Tables(progress, seed)  # refuses an order that the scores contradict

    fitted = fit(history, model)
    elo = fitted if fitted.model.name == "elo" else fit(history, "elo")
    slope = cup.spec.shootout_slope
    scores = overridden(
        fitted.model.scores, dispersion=dispersion, noise=noise, rho=rho, shootout_slope=slope
    )
    resumes = max(cup.start, (fitted.results_to or date.min) + timedelta(1))
    strengths = Strengths.of(
        fitted.model, scores, cup.teams, _midpoint(progress, resumes), cup.label
    )

    format_hash = cache.digest(cup.spec.model_dump(exclude={"played", "notes"}))
    provenance = replace(Provenance.of(history, fitted, scores), format_hash=format_hash, seed=seed)
    stale = [] if progress.finished else staleness.gaps(history, fitted)
    notes = [*history.notes, *staleness.overdue(history, progress), *stale, *fitted.notes]
    tally = _simulate(progress, strengths, sims, seed, threads)
    ratings = elo.model.ratings(resumes)
    return report(
        progress, tally, fitted, scores, ratings, resumes, history.today, notes, provenance
    )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _midpoint(progress: Progress, resumes: date) -> date:
    """The day for which the simulation takes the ratings: the middle of what is left to play."""
    cup = progress.tournament
    settings = [match.setting for match in cup.matches]
    settings += [leg for _, pairing in cup.bracket.pairings for leg in pairing.legs]
    days = sorted(setting.date for setting in settings if setting.date and setting.date >= resumes)
    return days[len(days) // 2] if days else resumes


def _simulate(
    progress: Progress, strengths: Strengths, sims: int, seed: int, threads: int
) -> Tally:
    cup, facts = progress.tournament, progress.facts
    figures = ("score", "cards", "yellow", "red")
    locked = [
        (
            m.number,
            m.leg,
            m.result["shootout_winner"],
            side,
            [of(m.result, side, f) for f in figures],
        )
        for m in progress.meetings()
        if m.result
        for side in (m.home, m.away)
    ]
    name = "simulation-" + cache.key(
        cup.spec.model_dump(),
        [locked, facts.pairings, facts.orders, strengths.scores, sims, seed],
        strengths.log_rates,
        strengths.errors,
    )
    if kept := cache.load(name):
        return Tally(**kept)
    tally = Simulation(cup, facts, strengths).run(sims, seed, threads)
    cache.save(name, vars(tally))
    return tally
