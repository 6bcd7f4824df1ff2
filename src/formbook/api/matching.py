"""`formbook.match`: the forecast of one match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from os import PathLike
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.api import adjusting, explaining
from formbook.api.arguments import Day, day, overridden
from formbook.api.charting import Charted, Drawn
from formbook.api.leagues import season_inputs
from formbook.api.matchday import Desk
from formbook.api.plain import plain
from formbook.api.workings import Beliefs
from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.format import EXTRA_TIME_SHARE
from formbook.competitions.progress import Meeting
from formbook.competitions.schedule import Setting
from formbook.competitions.tournament import Tournament
from formbook.data.readers import DateOrder, Source
from formbook.errors import FormbookError
from formbook.goals import implied
from formbook.goals.markets import Markets, fair_odds
from formbook.goals.odds import chances
from formbook.goals.options import DEFAULT_MARGIN
from formbook.goals.scores import Rates
from formbook.pools import staleness, surroundings
from formbook.pools.catalog import pool_of
from formbook.pools.described_styles import described_styles
from formbook.pools.fitting import Fit, ModelChoice, fit
from formbook.pools.history import History, Request, load
from formbook.pools.policies import FOR_LEAGUES, FOR_TOURNAMENTS, NAMES, choose
from formbook.pools.provenance import Provenance
from formbook.pools.seasons import open_season

_TOTALS = (0.5, 1.5, 2.5, 3.5, 4.5)


@dataclass(frozen=True, eq=False, repr=False)
class MatchForecast(Markets, Charted):
    home: str
    away: str
    host: str | None  # the side with home advantage
    venue: str  # what was assumed, in words
    date: date
    notes: list[str]
    provenance: Provenance
    fixture_adjustments: pl.DataFrame | None = None  # None with every policy off
    explanation: pl.DataFrame | None = None  # when asked for
    styles: dict[str, Any] | None = None  # beside the explanation, and no part of the forecast
    matchday: pl.DataFrame | None = None  # the decisions on news; None if there were none

    def __repr__(self) -> str:
        chances = f"{self.p_home:.1%} / {self.p_draw:.1%} / {self.p_away:.1%}"
        head = f"{self.home} v {self.away}: {chances}, on results to {self.provenance.results_to}"
        return "\n".join([head, self.venue, *self.notes])

    def _draw(self, subjects: ModuleType) -> Drawn:
        chances = (self.p_home, self.p_draw, self.p_away)
        facts = self.to_dict() | dict(zip(subjects.OUTCOMES, chances, strict=True))
        facts["grid"] = self.grid
        return subjects.outcome(facts), subjects.scores(facts), subjects.causes(facts)

    def to_frame(self) -> pl.DataFrame:
        """One row a score."""
        cells = [(h, a, p) for h, row in enumerate(self.grid.tolist()) for a, p in enumerate(row)]
        return pl.DataFrame(cells, schema=["home_score", "away_score", "p"], orient="row")

    def handicaps(self) -> list[dict[str, Any]]:
        """The home side's lines around the most even one."""
        goals = self.expected_goals
        centre = round(4 * (goals[1] - goals[0]))
        lines = {q / 4: self.handicap(q / 4) for q in range(centre - 3, centre + 4)}
        return [
            {
                "line": line,
                **shares._asdict(),
                "home_odds": shares.fair_odds,
                "away_odds": shares._replace(win=shares.lose, lose=shares.win).fair_odds,
            }
            for line, shares in lines.items()
        ]

    def totals(self) -> list[dict[str, float]]:
        return [{"line": n, "over": self.over(n), "under": self.under(n)} for n in _TOTALS]

    def to_dict(self) -> dict[str, Any]:
        outcomes = {"home": self.p_home, "draw": self.p_draw, "away": self.p_away}
        facts = ("home", "away", "date", "venue", "host", "notes")
        optional = ("fixture_adjustments", "matchday", "explanation", "styles")
        present = (name for name in optional if getattr(self, name) is not None)
        return dict(
            plain(
                {
                    **{name: getattr(self, name) for name in (*facts, *present)},
                    "neutral": self.host is None,
                    **{f"p_{name}": chance for name, chance in outcomes.items()},
                    "fair_odds": {name: fair_odds(chance) for name, chance in outcomes.items()},
                    "expected_goals": dict(zip(("home", "away"), self.expected_goals, strict=True)),
                    "likeliest_scores": [
                        {"score": f"{home}-{away}", "p": chance}
                        for home, away, chance in self.likeliest_scores()
                    ],
                    "totals": self.totals(),
                    "p_both_score": self.both_to_score,
                    "asian_handicaps": self.handicaps(),
                    "p_home_through": self.through,
                    "p_away_through": 1 - self.through,
                    "provenance": self.provenance,
                }
            )
        )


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
    explain = explain or bool(styles)
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams, feeds)
    found = catalog.find(competition) if competition else None
    named, season = None if isinstance(found, LeagueChoice) else found, None
    if named and pool and named.spec.pool not in (None, pool):
        raise FormbookError(f"{named.name} belongs to the pool {named.spec.pool}. Drop --pool.")
    if competition and isinstance(found, LeagueChoice):
        inputs = season_inputs(competition, found, request, (), {"pool": pool})
        history, season, _ = open_season(found, *inputs)
    else:
        if not pool and (named or not request.has_files):
            pool = named.spec.pool if named else pool_of([home, away])
        history = load(pool, request, named)
    names = history.names
    names.admit(new_teams)
    home, away = (
        names.require(team.strip(), f"In {pool or 'the results'}") for team in (home, away)
    )
    if home == away:
        raise FormbookError(f"{home} cannot play itself. Name two teams.")

    cup, fixture = _fixture(history, home, away, only_first=named is not None)
    hosts = frozenset(cup.spec.hosts if cup else [home])
    setting = Setting(None, None, None, None, None, None, False, hosts)
    if fixture:
        setting = replace(
            fixture.setting,
            country=fixture.setting.land,
            first_at_home=False,
            hosts=frozenset([fixture.host or ""]),
        )
    if neutral is not None and setting.host(home, away) != (None if neutral else home):
        fixture = None
        setting = Setting(setting.date, None, None, None, None, None, not neutral, frozenset())
    tie = (fixture.number, fixture.stage, fixture.leg) if fixture else (0, None, 0)
    meeting = Meeting(*tie, home, away, setting, None)

    fitted = fit(history, model)
    on = max(history.today, setting.date or date.min, fitted.results_to or date.min)
    slope = cup.spec.shootout_slope if cup else None
    label = cup.label if cup else season.division if season else None
    venue = _describe(meeting, cup, fixture)
    clubs = season or (policies and surroundings.kind(history) == "clubs")
    scope = FOR_TOURNAMENTS if cup else FOR_LEAGUES if clubs else NAMES
    chosen = choose(adjusting.listed(policies), history.pool, names, dates, scope)
    schedule = [m for p in history.progress if p.tournament is cup for m in p.meetings()]
    desk = Desk(history, request, fitted, chosen, cup)
    adjuster = adjusting.Adjuster(history, chosen, label, on, cup, schedule)
    wanted = bool(policies and chosen.motivation)
    straight_to_kicks = fixture and fixture.stage and not fixture.stage.rules.extra_time
    share = 0 if straight_to_kicks else cup.spec.extra_time_share if cup else EXTRA_TIME_SHARE

    def forecast_by(part: Fit) -> tuple[Markets, Adjusted, int]:
        scores = overridden(
            part.model.scores, dispersion=dispersion, noise=noise, rho=rho, shootout_slope=slope
        )
        adjusted, row = adjusting.for_match(adjuster, meeting, season, part, scores)
        rates = adjusted.rates.take([row])
        if odds is not None:
            rates = _priced(rates, odds, own_odds, margin or DEFAULT_MARGIN, scores.rho)
        return Markets(rates, scores, share), adjusted, row

    def steps_of(weight: float, part: Fit) -> explaining.Steps:
        markets, adjusted, row = forecast_by(part)
        beliefs = Beliefs(part.model, adjusted, markets.scores)
        return explaining.steps(weight, beliefs, [row], None if odds is None else markets.rates)

    mixture = [
        (weight, forecast_by(part)[0]) for weight, part in fitted.components if fitted.members
    ]
    steps = [steps_of(weight, part) for weight, part in fitted.components if explain]
    markets, adjusted, row = forecast_by(fitted)
    on = adjusted.fixtures["date"][row]
    if season and "match" not in adjusted.fixtures.columns:
        estimated = season.matches[season.remaining[row]].estimated
        venue += f" ({season.title}, {'about ' * estimated}{on})"
    elif season:
        history.notes.append(f"This is not one of the matches left in {season.title}.")
    elif wanted:
        history.notes.append("Motivation is left out: it needs --competition LEAGUE.")
    if odds is not None:
        history.notes.append(f"Blended: {own_odds:.0%} of this forecast is the match's own odds.")
    styled = any("styles" in part.model.configuration for _, part in fitted.components)
    grid = described_styles(history.pool, history.as_of, styles) if explain and not styled else None
    match_up = explaining.style_match_up(grid, meeting, steps)
    if styles and not match_up:
        unseen = "--as-of hides some of what they were fitted to"
        why = "the model has its own" if styled else "a side has none" if grid else unseen
        history.notes.append(f"The styles are left out: {why}.")
    game = MatchForecast(
        markets.rates,
        markets.scores,
        share,
        home,
        away,
        meeting.host,
        venue,
        on,
        [
            *history.notes,
            *staleness.gaps(history, fitted),
            *fitted.notes,
            *adjuster.notes(adjusted),
        ],
        adjuster.recorded(Provenance.of(history, fitted, markets.scores)),
        adjusted.to_frame([row]) if adjuster.active else None,
        pl.DataFrame(explaining.waterfalls(steps)[0]) if explain else None,
        styles=match_up,
        mixture=mixture,
    )
    return desk.close(game, adjusted, [row])


def _priced(rates: Rates, odds: Sequence[float], weight: float, margin: str, rho: float) -> Rates:
    prices = np.array([odds], float)
    if len(odds) != 3 or np.isnan(implied.log_rates(chances(prices, margin), rho)).any():
        raise FormbookError("--odds needs one book's decimal prices, as in --odds 2.1 3.4 3.6.")
    return implied.blend(rates, prices, weight, margin, rho)


def _fixture(
    history: History, home: str, away: str, only_first: bool
) -> tuple[Tournament | None, Meeting | None]:
    """The next unplayed match between the two, in the competition named or in any that is on."""
    coming = [
        (progress.tournament, meeting)
        for progress in history.progress[: 1 if only_first else None]
        if only_first or progress.tournament.end >= history.today
        for meeting in progress.meetings()
        if not meeting.result and {meeting.home, meeting.away} == {home, away}
    ]
    nothing = (history.progress[0].tournament if only_first else None, None)
    return min(coming, key=lambda found: found[1].day or date.max) if coming else nothing


def _describe(meeting: Meeting, cup: Tournament | None, fixture: Meeting | None) -> str:
    words = f"{meeting.host} at home" if meeting.host else "Neutral ground"
    if ground := ", ".join(filter(None, (meeting.setting.venue, meeting.setting.city))):
        words += f": {ground}"
    if cup:
        match = f", match {fixture.number}" if fixture else ""
        when = f", {fixture.day}" if fixture and fixture.day else ""
        words += f" ({cup.spec.title}{match}{when})"
    return words
