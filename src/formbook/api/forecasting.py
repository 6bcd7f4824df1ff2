"""`formbook.forecast`: the chances of every team in a competition."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from os import PathLike
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias

from formbook.api.arguments import Day, day, several
from formbook.api.fixtures.adjusting import Choices
from formbook.api.opening import only_for_leagues, open_competition
from formbook.api.seasons.forecast import SeasonForecast
from formbook.api.seasons.simulating import forecast_season
from formbook.api.simulations.runs import Run
from formbook.api.simulations.workings import Workings
from formbook.api.tournaments.forecast import TournamentForecast
from formbook.api.tournaments.simulating import forecast_tournament
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.race_tables import Hints
from formbook.errors import FormbookError
from formbook.pools.fitting import ModelChoice
from formbook.pools.history import Request
from formbook.pools.seasons import SeasonRequest
from formbook.races import championship
from formbook.work.sharing import workers

if TYPE_CHECKING:
    from formbook.api.races.championship_forecast import ChampionshipForecast

Result: TypeAlias = "TournamentForecast | SeasonForecast | ChampionshipForecast"
Arguments = ParamSpec("Arguments")


def work_out(
    competition: str | PathLike[str] | Source,
    results: Source | Sequence[Source] = (),
    *,
    given: str | Sequence[str] = (),
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    sims: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    order: Sequence[Sequence[str]] = (),
    dispersion: float | None = None,
    noise: float | None = None,
    rho: float | None = None,
    simulation: str | None = None,
    policies: Choices = None,
    feeds: Source | Sequence[Source] = (),
    season: str | None = None,
    division: str | None = None,
    stage: str | None = None,
    pool: str | None = None,
    meetings: int | None = None,
    withdrawn: Mapping[str, str] | None = None,
    roster: Source | None = None,
    squad: Source | None = None,
    without: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> "Workings[Any, Any] | ChampionshipForecast":
    """Simulate what is left of a competition: a catalog name, a TOML file or a league's results.

    `results` are laid over the pool's own, and `as_of` hides that day and all later ones. Each
    list in `order` is the real order of teams that the scores leave level. The same `seed` gives
    the same answer on any number of `threads`. `simulation`, and `season` to `withdrawn`,
    are for leagues. `roster`, `squad` and `without` change the field of a championship of races,
    which may also be given as a calendar.

    `given` holds conditions on coming matches, such as "Japan 0-1 Qatar" or "Japan beat Qatar".
    `feeds` are matchday news for this run, laid over any that is stored.
    A chronological season may be played on the workers of a Dask `scheduler`.
    """
    if scheduler is not None and simulation != "chronological":
        raise FormbookError(
            "--scheduler is for --simulation chronological. Other forecasts are faster without it."
        )
    races = championship.find(competition, dates)
    usual = 20_000 if races else 10_000 if simulation == "chronological" else 100_000
    sims = usual if sims is None else sims
    run = Run(model, sims, seed, threads, {"dispersion": dispersion, "noise": noise, "rho": rho})
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams, feeds)
    given = [given] if isinstance(given, str) else list(given)
    asked = SeasonRequest(season, division, stage, pool, meetings, withdrawn, order)
    if races:
        from formbook.api.races.championships import Entries, forecast_championship

        if several(feeds) or given:
            option = "--feed" if several(feeds) else "--if"
            raise FormbookError(f"{option} is for matches. To leave an athlete out, use --without.")
        for name, value in {**run.settings, "order": order or None}.items():
            if value is not None:
                raise FormbookError(f"--{name} is for matches, and these are races.")
        others = {"pool": None, "simulation": simulation, "policies": policies or None}
        only_for_leagues(asked.options | others)
        entries, hints = Entries(roster, squad, without), Hints(dates, columns=columns)
        return forecast_championship(races, results, entries, run, pool, request.as_of, hints)
    if roster is not None or squad is not None or without:
        raise FormbookError("--roster, --squad and --without are for championships of races.")
    opened = open_competition(competition, request, asked)
    if opened.season:
        with workers(scheduler):
            return forecast_season(opened, request, run, policies, given, simulation)
    only_for_leagues({"simulation": simulation})
    return forecast_tournament(opened.history, request, run, policies, given)


def _without_workings(
    work: "Callable[Arguments, Workings[Any, Any] | ChampionshipForecast]",
) -> Callable[Arguments, Result]:
    @wraps(work, assigned=("__doc__",))
    def forecast(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        worked = work(*args, **kwargs)
        return worked.forecast if isinstance(worked, Workings) else worked

    return forecast


forecast = _without_workings(work_out)
