"""The result of a tournament forecast, and how a simulation's tally becomes one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.adjustments.venues.circumstances import climate
from formbook.api.charting import Charted, Drawn
from formbook.api.plain import plain
from formbook.api.simulations import certainty, supposing
from formbook.api.simulations.workings import Beliefs
from formbook.api.tournaments.needs import needs
from formbook.api.tournaments.stakes import stakes
from formbook.competitions.batches import SEEDS
from formbook.competitions.posterior import Posterior
from formbook.competitions.scenario import Scenario
from formbook.competitions.tally import Scorer, Tally
from formbook.competitions.tournament import Tournament
from formbook.data.matches import SIDES
from formbook.data.names import Names
from formbook.pools.fitting import Fit
from formbook.pools.provenance import Provenance

_OPPONENTS = 3


@dataclass(frozen=True, repr=False)
class TournamentForecast(Charted):
    name: str
    title: str
    teams: pl.DataFrame  # one row a team, favourites first
    matches: pl.DataFrame  # every match whose two teams are known
    opponents: pl.DataFrame  # each team's likeliest opponents in each round
    stakes: pl.DataFrame  # each side's chances after each outcome of a coming match
    needs: pl.DataFrame  # each team's fate by the outcomes of its group's last round
    rounds: dict[str, str]  # the key of each round on the road to the title, and its name
    settled: certainty.Settled  # by team, the columns of `teams` that are proved
    sims: int
    completed: int
    made_on: date
    notes: list[str]  # staleness first
    caveats: list[str]  # what the format says of its own sources
    provenance: Provenance
    given: pl.DataFrame | None = None  # the conditions of a what-if
    fixture_adjustments: pl.DataFrame | None = None  # of coming matches; None with all off
    matchday: pl.DataFrame | None = None  # the decisions on news; None if there were none

    def __repr__(self) -> str:
        shown = self.teams.select("team", "group", pl.col("^p_(reach_.*|champion)$").round(3))
        head = f"{self.title}: {self.sims:,} simulations, results to {self.provenance.results_to}"
        return "\n".join([head, *supposing.lines(self.given), *self.notes, str(shown)])

    def team(self, name: str) -> dict[str, Any]:
        """One team's row, under any of its spellings."""
        team = Names(self.teams["team"], self.provenance.pool).require(name, self.title)
        return self.teams.row(by_predicate=pl.col("team") == team, named=True)

    def _draw(self, subjects: ModuleType) -> Drawn:
        return [subjects.favourites(self.to_dict())]

    def to_frame(self) -> pl.DataFrame:
        return self.teams

    def to_dict(self) -> dict[str, Any]:
        """The layout of predictions.json, described in docs/forecasts.md."""
        opponents = self.opponents.partition_by("team", as_dict=True, include_key=False)
        titles = self.teams["p_champion"].drop_nulls().sort(descending=True)
        applied = self.fixture_adjustments
        leaders = {"top1_champion_p": 1, "top2_combined": 2, "top5_combined": 5}
        return plain(
            {
                "competition": self.name,
                "title": self.title,
                "notes": self.notes,
                **({} if self.given is None else {"given": self.given}),
                "generated_at": f"{self.made_on}T00:00:00Z",
                "n_simulations_total": self.sims,
                "n_seeds": SEEDS,
                "n_simulations_per_seed": self.sims // SEEDS,
                "rounds": self.rounds,
                "team_predictions": [
                    {**row, "likeliest_opponents": opponents.get((row["team"],), [])}
                    for row in self.teams.to_dicts()
                ],
                "match_predictions": self.matches,
                **({} if applied is None else {"fixture_adjustments": applied}),
                **({} if self.matchday is None else {"matchday": self.matchday}),
                "stakes": self.stakes,
                "needs": self.needs,
                "concentration": {
                    name: titles[:top].sum() if len(titles) else None
                    for name, top in leaders.items()
                },
                # A format whose table lacks a row is refused when it is read.
                "annex_c_misses": 0,
                "live_mode": self.completed > 0,
                "completed_matches": self.completed,
                "caveats": self.caveats,
                "provenance": self.provenance,
            }
        )


def report(
    scenario: Scenario,
    posterior: Posterior | None,
    tally: Tally,
    fit: Fit,
    beliefs: Callable[[Fit], Beliefs],
    ratings: pl.DataFrame,
    today: date,
    notes: list[str],
    provenance: Provenance,
) -> TournamentForecast:
    progress = scenario.progress
    cup, elo = progress.tournament, dict(ratings.select("team", "rating").iter_rows())
    events = Scorer(cup).events
    dated = ((meeting.day, condition) for meeting, condition in scenario.given)
    given = supposing.listed(dated, posterior.chances if posterior else ())
    teams = _teams(cup, tally, events, elo)
    settled = certainty.of_tournament(teams.to_dicts(), progress)
    teams = _with_settled_bounds(teams, settled)
    return TournamentForecast(
        cup.name,
        cup.spec.title,
        teams.with_columns(eliminated=pl.col("team").is_in(progress.eliminated())),
        fit.mixed(lambda part: _matches(scenario, posterior, beliefs(part), elo)),
        _opponents(cup, tally, events),
        stakes(scenario, tally),
        needs(scenario, tally),
        {stage.key: stage.title for stage in cup.bracket.main},
        settled,
        int(tally.paths.sum()),
        sum(meeting.result is not None for meeting in scenario.meetings),
        today,
        notes,
        list(cup.spec.notes),
        supposing.recorded(provenance, given),
        given,
    )


def _teams(cup: Tournament, tally: Tally, events: list[str], elo: dict[str, float]) -> pl.DataFrame:
    chances, errors, spread = tally.chances, tally.standard_errors(), tally.seed_range()
    absent = pl.Series([None] * len(cup.teams), dtype=pl.Float64)
    reached = [k for k, event in enumerate(events) if event.startswith("reach_")]
    columns: dict[str, Any] = {
        "team": cup.teams,
        "group": pl.Series([cup.group_of.get(team) for team in cup.teams], dtype=pl.String),
        "elo": pl.Series([elo.get(team) for team in cup.teams], dtype=pl.Float64),
        "fifa_pts": pl.Series([cup.spec.fifa_points.get(t) for t in cup.teams], dtype=pl.Float64),
        "squad_value_eur_m": absent,
        "p_advance_groups": chances[reached[0]] if cup.groups and reached else absent,
        **{f"p_{events[k]}": chances[k] for k in reached},
        "p_champion": absent,
        "p_third_place": absent,
        **{f"p_{event}": chances[k] for k, event in enumerate(events)},
    }
    for k, event in enumerate(events):
        if k in reached or event == "champion":
            for name, bound in zip(("low", "high"), tally.intervals(k), strict=True):
                columns[f"p_{event}_{name}"] = pl.Series(bound, nan_to_null=True)
        if event == "champion":
            noise = {"se": errors[k], "p05": spread[0, k], "p95": spread[1, k]}
            columns |= {f"p_champion_{name}": values for name, values in noise.items()}
    order = ["p_champion", *(f"p_{events[k]}" for k in reversed(reached)), f"p_{events[0]}"]
    frame = pl.DataFrame(columns)
    return frame.sort(list(dict.fromkeys(order)), descending=True, maintain_order=True)


def _with_settled_bounds(teams: pl.DataFrame, settled: certainty.Settled) -> pl.DataFrame:
    """Only a chance that is proved has a point for its interval."""
    return teams.with_columns(
        pl.when(pl.Series([chance in settled[team] for team in teams["team"]]))
        .then(pl.col(chance))
        .otherwise(bound)
        .alias(bound)
        for bound in teams.select(pl.col("^p_.*_(low|high)$")).columns
        for chance in [bound.rpartition("_")[0]]
    )


def _opponents(cup: Tournament, tally: Tally, events: list[str]) -> pl.DataFrame:
    rows = []
    for stage, counts in zip(cup.bracket.main, tally.meetings, strict=True):
        met, reached = counts + counts.T, tally.hits[:, events.index(f"reach_{stage.key}")].sum(0)
        for team, likeliest in enumerate(np.argsort(-met, kind="stable")[:, :_OPPONENTS]):
            for other in likeliest[met[team, likeliest] > 0]:
                chances = met[team, other] / tally.paths.sum(), met[team, other] / reached[team]
                rows.append((cup.teams[team], stage.key, cup.teams[other], *chances))
    names = dict.fromkeys(("team", "round", "opponent"), pl.String)
    schema = names | dict.fromkeys(("p_meet", "p_if_reached"), pl.Float64)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _matches(
    scenario: Scenario, posterior: Posterior | None, beliefs: Beliefs, elo: dict[str, float]
) -> pl.DataFrame:
    cup, (_, adjusted, scores) = scenario.progress.tournament, beliefs
    by_date = sorted(
        range(len(scenario.meetings)), key=lambda k: scenario.meetings[k].day or date.max
    )
    meetings, rates = [scenario.meetings[k] for k in by_date], adjusted.rates.take(by_date)
    if posterior:
        settled = [k for k, m in enumerate(meetings) if m.result or scenario.on(m)]
        rates = posterior.revise(rates, scenario.sides(meetings), keep=settled)
    known, outcomes = ~np.isnan(rates.mean[:, 0]), np.full((len(meetings), 3), np.nan)
    outcomes[known] = scores.outcomes(rates.take(known))
    rows, conditions = [], _conditions(adjusted, elo)[by_date].to_dicts()
    for m, goals, chances, met in zip(
        meetings, rates.expected_goals(), outcomes, conditions, strict=True
    ):
        day, sides, result = m.day, {"home": m.home, "away": m.away}, m.result
        rows.append(
            {
                "m": m.number,
                "round": m.stage.key if m.stage else "group",
                "leg": m.leg + 1,
                "date": day,
                "time": m.setting.time,
                "group": None if m.stage else cup.group_of[m.home],
                **sides,
                "venue": m.setting.venue,
                "venue_country": m.setting.country,
                "altitude_m": m.setting.altitude_m,
                "host": m.host,
                **dict(zip(("lam_home", "lam_away"), goals.tolist(), strict=True)),
                **dict(zip(("p_home_win", "p_draw", "p_away_win"), chances.tolist(), strict=True)),
                **{f"elo_{side}": elo.get(team) for side, team in sides.items()},
                **met,
                "locked_score": m.score,
                "shootout_winner": result and result["shootout_winner"],
            }
        )
    frame = pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
    return frame.sort(pl.col("round") != "group", "m", "leg") if rows else frame


def _conditions(adjusted: Adjusted, elo: dict[str, float]) -> pl.DataFrame:
    """Each side's journey, and its Elo with every adjustment that is stated in points."""
    fixtures = adjusted.fixtures
    rated = [[elo.get(team, np.nan) for team in fixtures[f"{side}_team"]] for side in SIDES]
    effective = np.array(rated) + adjusted.points().T
    travelled = any(shift.name == "travel" for shift in adjusted.shifts)
    penalties = 0 - adjusted.points("travel").T
    return fixtures.select(
        *(f"{side}_rest_days" for side in SIDES),
        climate(),
        *(pl.Series(f"effective_elo_{side}", effective[k]) for k, side in enumerate(SIDES)),
        *(f"{side}_travel_km" for side in SIDES),
        *(
            pl.when(pl.col(f"{side}_travel_km").is_not_null() & travelled)
            .then(pl.Series(penalties[k]))
            .alias(f"{side}_travel_penalty")
            for k, side in enumerate(SIDES)
        ),
    )
