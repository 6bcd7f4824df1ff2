"""`formbook.forecast`: the chances of every team in a competition."""

from collections.abc import Mapping, Sequence
from os import PathLike

from formbook.api.arguments import Day, day
from formbook.api.leagues import forecast_season, only_for_leagues, season_inputs
from formbook.api.runs import Run
from formbook.api.season_forecast import SeasonForecast
from formbook.api.tournament_forecast import TournamentForecast
from formbook.api.tournaments import forecast_tournament
from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.data.readers import DateOrder, Source
from formbook.pools.fitting import ModelChoice
from formbook.pools.history import Request


def forecast(
    competition: str | PathLike[str] | Source,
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
    simulation: str | None = None,
    season: str | None = None,
    pool: str | None = None,
    meetings: int | None = None,
    withdrawn: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> TournamentForecast | SeasonForecast:
    """Simulate what is left of a competition: a catalog name, a TOML file or a league's results.

    `results` are laid over the pool's own, and `as_of` hides that day and all later ones. Each
    list in `order` is the real order of teams that the scores leave level. The same `seed` gives
    the same answer on any number of `threads`. The arguments from `simulation` to `withdrawn`
    are for leagues.
    """
    run = Run(model, sims, seed, threads, {"dispersion": dispersion, "noise": noise, "rho": rho})
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams)
    league = {"season": season, "pool": pool, "meetings": meetings, "withdrawn": withdrawn}
    found = catalog.find(competition)
    if isinstance(found, LeagueChoice):
        inputs = season_inputs(competition, found, request, order, league)
        return forecast_season(found, *inputs, run, simulation)
    only_for_leagues(league | {"simulation": simulation})
    return forecast_tournament(found, request, order, run)
