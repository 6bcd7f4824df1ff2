"""The public functions that forecast a competition, and follow it."""

from collections.abc import Sequence
from typing import Any

from formbook.api.signatures import takes
from formbook.data.readers import Source
from formbook.forecasts import changes
from formbook.forecasts.arguments import Day, day
from formbook.forecasts.changes import Changes
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.result import Forecast
from formbook.forecasts.spec import ForecastSpec


@takes(ForecastSpec)
def forecast(spec: ForecastSpec) -> Forecast:
    """Simulate what is left of a tournament, a league season or a championship.

    Args:
        competition: A name from `formbook.list()`, a TOML file, a league's results, or a
            calendar of races.
        results: Files or frames of results, used for this run without being stored.
        given: Conditions, such as "Japan 0-1 Qatar", "Japan beat Qatar", "Japan finish 2nd" or
            "Odermatt wins the Downhill".
        as_of: Use only what was known before this day began.
        model: A model's name, a model file, or your own model.
        sims: The number of simulations. By default 100,000, or 10,000 for a chronological season,
            20,000 for a championship of races and 4,000 for a long season of races.
        seed: The same seed gives the same answer, on any number of threads.
        seeds: The number of independent runs that share the simulations.
        threads: The number of cores to use. By default, all.
        scheduler: A Dask scheduler whose workers play a chronological season.
        order: Lists of teams that the scores leave level, each in its real order.
        dispersion: Negative binomial goals of this shape; 0 for Poisson.
        noise: The shape of Gamma noise on the scoring rates; 0 for none.
        rho: The Dixon-Coles correction; 0 for none.
        simulation: For a season, "drift", "static" or "chronological".
        policies: Adjustments to switch on or off, by name or as a file.
        feeds: Team news for this run, in addition to any that is stored.
        sport: "football", "ice-hockey", "basketball", "sets" or "other". By default, the pool's,
            or else the one that the scores show.
        points: A league's points, such as "2-1-0", "3-2-1-0" or "4-2-0, 1 within 7".
        market: Odds of coming matches or of a prize, towards which the ratings are moved.
        market_weight: How far they are moved, from 0 to 1. By default, half way.
        season: A league's season, such as "2026/27". By default, its latest.
        division: The league to use, if the files hold several.
        stage: The part of a season to use, such as "Apertura".
        pool: Whose ratings a league or a championship uses.
        meetings: How often each pair of a league meets; 0 for only the listed matches.
        withdrawn: Clubs that left a league, each with "expunge", "forfeit" or "stand".
        roster: For races, the whole field.
        squad: For races, the squads of some nations.
        without: For races, athletes who will not start.
        columns: Your files' headers, as in {"home_team": "Hosts"}.
        dates: "day-first" or "month-first", where a file leaves that open.
        encoding: The encoding of your text files, such as "cp1250".
        new_teams: Unknown names to accept as new teams.

    Returns:
        A `Forecast`, with a row for each team in `teams`. For races, see `events` and `medals`.

    Example:
        >>> cup = fb.forecast("world-cup-2026", as_of="2026-06-11", sims=10_000)
        >>> round(cup.teams["p_champion"].sum())
        1
    """
    if spec.of_races:
        from formbook.forecasts.championships import forecast_championship

        return forecast_championship(spec)
    if spec.has_market:
        from formbook.forecasts.market import towards_market

        return towards_market(Pipeline(spec), spec).forecast
    return report(Pipeline(spec))


def movers(
    competition: Source,
    results: Source | Sequence[Source] = (),
    *,
    start: Day | None = None,
    end: Day | None = None,
    event: str | None = None,
    **options: Any,
) -> Changes:
    """Each team's change in chances between two days, with the results that moved them.

    Args:
        competition, results: As for `forecast`.
        start: The first forecast sees what was known before this day. By default, the
            competition's latest match day.
        end: The day of the second forecast. By default, it sees everything.
        event: One chance to follow, such as "champion", "reach_sf" or "relegation".
        options: Any other option of `forecast`.

    Returns:
        `Changes`, whose `rows` have `team`, `event`, `p_from`, `p_to`, `change` and `because`.

    Example:
        >>> moved = fb.movers("world-cup-2026", start="2026-07-19", event="champion", sims=5000)
        >>> moved.team("Spain")["because"][0]
        'Spain 1-0 Argentina'
    """
    spec = ForecastSpec.of(competition, results, options)
    return changes.movers(spec, day(start, "--from"), day(end, "--to"), event)


def trend(
    competition: Source,
    results: Source | Sequence[Source] = (),
    *,
    start: Day | None = None,
    end: Day | None = None,
    every: int | None = None,
    event: str | None = None,
    **options: Any,
) -> Changes:
    """Each team's chances over time, from forecasts as of each day.

    Args:
        competition, results: As for `forecast`.
        start: The first day. By default, the competition's.
        end: The last day. By default, the day after the last result.
        every: The step in days: 1 for a tournament, and 7 for a season.
        event: One chance to follow, as for `movers`.
        options: Any other option of `forecast`.

    Returns:
        `Changes`, whose `rows` have `date`, `team`, `event` and `p`.

    Example:
        >>> course = fb.trend("world-cup-2026", every=20, event="champion", sims=1000)
        >>> course.team("Spain")["p"][-1]
        1.0
    """
    spec = ForecastSpec.of(competition, results, options)
    return changes.trend(spec, day(start, "--from"), day(end, "--to"), every, event)
