"""`formbook.match`: the forecast of one match."""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.api.arguments import Day, day, overridden
from formbook.api.fixtures import adjusting
from formbook.api.fixtures.matchday import Desk
from formbook.api.matches import explaining
from formbook.api.matches.forecast import MatchForecast
from formbook.api.matches.venue import Staging, staged
from formbook.api.opening import open_league
from formbook.api.simulations.workings import Beliefs
from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.leagues.season import Season
from formbook.competitions.progress import Meeting
from formbook.competitions.tournament import Tournament
from formbook.data.readers import DateOrder, Source
from formbook.errors import FormbookError
from formbook.goals import implied
from formbook.goals.markets import Markets
from formbook.goals.odds import DEFAULT_MARGIN, chances
from formbook.goals.scores import Rates
from formbook.pools import staleness
from formbook.pools.catalog import pool_of
from formbook.pools.described_styles import described_styles
from formbook.pools.fitting import Fit, ModelChoice, fit
from formbook.pools.history import History, Request, load
from formbook.pools.links import require_linked, separate_sets
from formbook.pools.policies import FOR_LEAGUES, FOR_TOURNAMENTS, NAMES, Policies, choose
from formbook.pools.provenance import Provenance
from formbook.pools.seasons import SeasonRequest


def match(
    home: str,
    away: str,
    results: Source | Sequence[Source] = (),
    *,
    neutral: bool | None = None,
    competition: str | PathLike[str] | None = None,
    pool: str | None = None,
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    dispersion: float | None = None,
    noise: float | None = None,
    rho: float | None = None,
    odds: Sequence[float] | None = None,
    own_odds: float = 0.5,
    margin: str | None = None,
    explain: bool = False,
    styles: str | PathLike[str] | None = None,
    policies: adjusting.Choices = None,
    feeds: Source | Sequence[Source] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> MatchForecast:
    """Forecast one match. Given `results` and no pool or competition, those are used alone.

    The venue is that of a coming fixture between the two, else the `competition`'s, else the
    first side's ground. `neutral` overrides it either way. Given the match's own decimal `odds`,
    the forecast moves the share `own_odds` of the way to them. `explain` adds the waterfall of
    its causes, as does `styles`, an experiment's grid to show beside it. `feeds` are matchday news
    for this run, laid over any that is stored.
    """
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams, feeds)
    history, season, named = _open(competition, pool, request, [home, away])
    home, away = _sides(history, home, away, new_teams)
    if not competition:
        require_linked(separate_sets(history.pool, history.matches), [home, away])
    staging = staged(history, home, away, neutral, named)
    meeting, cup, venue = staging

    fitted = fit(history, model)
    chosen = _policies(policies, history, cup, season, dates)
    motivation_wanted = bool(policies and chosen.motivation)
    desk = Desk(history, request, fitted, chosen, cup)
    adjuster = _adjuster(history, chosen, fitted, staging, season)

    def view_of(part: Fit) -> _View:
        slope = cup.spec.shootout_slope if cup else None
        scores = overridden(
            part.model.scores, dispersion=dispersion, noise=noise, rho=rho, shootout_slope=slope
        )
        adjusted, row = adjusting.for_match(adjuster, meeting, season, part, scores)
        rates = adjusted.rates.take([row])
        if odds is not None:
            rates = _priced(rates, odds, own_odds, margin or DEFAULT_MARGIN, scores.rho)
        markets = Markets(rates, scores, staging.extra_time_share)
        return _View(markets, Beliefs(part.model, adjusted, scores), row)

    members = [(weight, view_of(part)) for weight, part in fitted.components if fitted.members]
    markets, (_, adjusted, scores), row = whole = view_of(fitted)

    on, notes = adjusted.fixtures["date"][row], history.notes
    if season and "match" not in adjusted.fixtures.columns:
        estimated = season.matches[season.remaining[row]].estimated
        venue += f" ({season.title}, {'about ' * estimated}{on})"
    elif season:
        notes.append(f"This is not one of the matches left in {season.title}.")
    elif motivation_wanted:
        notes.append("Motivation is left out: it needs --competition LEAGUE.")
    if odds is not None:
        notes.append(f"Blended: {own_odds:.0%} of this forecast is the match's own odds.")

    explanation, match_up = None, None
    if explain or styles:
        steps = [
            explaining.steps(weight, v.beliefs, [v.row], None if odds is None else v.markets.rates)
            for weight, v in members or [(1.0, whole)]
        ]
        explanation = pl.DataFrame(explaining.waterfalls(steps)[0])
        match_up = _match_up(history, fitted, meeting, steps, styles)

    game = MatchForecast(
        markets.rates,
        scores,
        staging.extra_time_share,
        home,
        away,
        meeting.host,
        venue,
        on,
        [*notes, *staleness.gaps(history, fitted), *fitted.notes, *adjuster.notes(adjusted)],
        adjuster.recorded(Provenance.of(history, fitted, scores)),
        adjusted.to_frame([row]) if adjuster.active else None,
        explanation,
        styles=match_up,
        mixture=[(weight, view.markets) for weight, view in members],
    )
    return desk.close(game, adjusted, [row])


class _View(NamedTuple):
    """One model's forecast of the match."""

    markets: Markets
    beliefs: Beliefs
    row: int  # of the match, among those that the beliefs cover


def _open(
    competition: str | PathLike[str] | None, pool: str | None, request: Request, teams: list[str]
) -> tuple[History, Season | None, bool]:
    """The history, a league's season, and whether a tournament was named."""
    if not competition:
        pool = pool or (None if request.has_files else pool_of(teams))
        return load(pool, request), None, False
    found = catalog.find(competition)
    if isinstance(found, LeagueChoice):
        history, season, _ = open_league(competition, found, request, SeasonRequest(pool=pool))
        return history, season, False
    if pool and found.spec.pool not in (None, pool):
        raise FormbookError(f"{found.name} belongs to the pool {found.spec.pool}. Drop --pool.")
    return load(pool or found.spec.pool, request, found), None, True


def _sides(history: History, home: str, away: str, new_teams: Sequence[str]) -> tuple[str, str]:
    history.names.admit(new_teams)
    where = f"In {history.pool or 'the results'}"
    home, away = (history.names.require(team.strip(), where) for team in (home, away))
    if home == away:
        raise FormbookError(f"{home} cannot play itself. Name two teams.")
    return home, away


def _policies(
    choices: adjusting.Choices,
    history: History,
    cup: Tournament | None,
    season: Season | None,
    dates: DateOrder | None,
) -> Policies:
    clubs = season or (choices and history.kind == "clubs")
    scope = FOR_TOURNAMENTS if cup else FOR_LEAGUES if clubs else NAMES
    return choose(adjusting.listed(choices), history.pool, history.names, dates, scope)


def _adjuster(
    history: History, policies: Policies, fitted: Fit, staging: Staging, season: Season | None
) -> adjusting.Adjuster:
    meeting, cup, _ = staging
    on = max(history.today, meeting.setting.date or date.min, fitted.results_to or date.min)
    label = cup.label if cup else season.division if season else None
    schedule = [m for p in history.progress if p.tournament is cup for m in p.meetings()]
    return adjusting.Adjuster(history, policies, label, on, cup, schedule)


def _match_up(
    history: History,
    fitted: Fit,
    meeting: Meeting,
    steps: Sequence[explaining.Steps],
    styles: str | PathLike[str] | None,
) -> dict[str, Any] | None:
    """The two sides' styles. If those asked for cannot be shown, the history notes why."""
    styled = any("styles" in part.model.configuration for _, part in fitted.components)
    grid = None if styled else described_styles(history.pool, history.as_of, styles)
    match_up = explaining.style_match_up(grid, meeting, steps)
    if styles and not match_up:
        unseen = "--as-of hides some of what they were fitted to"
        why = "the model has its own" if styled else "a side has none" if grid else unseen
        history.notes.append(f"The styles are left out: {why}.")
    return match_up


def _priced(rates: Rates, odds: Sequence[float], weight: float, margin: str, rho: float) -> Rates:
    prices = np.array([odds], float)
    if len(odds) != 3 or np.isnan(implied.log_rates(chances(prices, margin), rho)).any():
        raise FormbookError("--odds needs one book's decimal prices, as in --odds 2.1 3.4 3.6.")
    return implied.blend(rates, prices, weight, margin, rho)
