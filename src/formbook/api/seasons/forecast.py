"""The result of a season forecast, and how a simulation's tally becomes one."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from formbook.api.charting import Charted, Drawn
from formbook.api.plain import plain
from formbook.api.simulations import supposing
from formbook.arrays import Counts, Floats
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.simulation import SeasonTally
from formbook.competitions.leagues.table import SeasonTable
from formbook.competitions.stakes import shares
from formbook.data.names import Names
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.pools.provenance import Provenance

_OUTCOMES = ("home_win", "draw", "away_win")


@dataclass(frozen=True, repr=False)
class SeasonForecast(Charted):
    title: str
    teams: pl.DataFrame  # one row a club, by expected place
    zones: pl.DataFrame  # each zone's places, and the points likely needed
    matches: pl.DataFrame  # those left to play
    stakes: pl.DataFrame  # each zone's chance after each outcome of a club's next match
    adjustments: pl.DataFrame
    play_off: str | None  # its prize
    simulation: str
    sims: int
    completed: int
    remaining: int
    notes: list[str]  # staleness first
    caveats: list[str]  # the rules that were assumed or are unconfirmed
    provenance: Provenance
    fixture_adjustments: pl.DataFrame | None = None  # None with every policy off
    given: pl.DataFrame | None = None  # the conditions of a what-if
    matchday: pl.DataFrame | None = None  # the decisions on news; None if there were none

    def __repr__(self) -> str:
        chances = (pl.col(f"p_{zone}").round(3) for zone in self.zones["zone"])
        shown = self.teams.select("team", "points", pl.col("expected_points").round(1), *chances)
        head = f"{self.title}: {self.sims:,} simulations, results to {self.provenance.results_to}"
        return "\n".join(
            [head, *supposing.lines(self.given), *self.notes, str(shown), *self.caveats]
        )

    def team(self, name: str) -> dict[str, Any]:
        """One club's row, under any of its spellings."""
        team = Names(self.teams["team"], self.provenance.pool).require(name, self.title)
        return self.teams.row(by_predicate=pl.col("team") == team, named=True)

    def _draw(self, subjects: ModuleType) -> Drawn:
        return subjects.positions(season := self.to_dict()), subjects.points(season)

    def to_frame(self) -> pl.DataFrame:
        """`teams`, with a column for each place."""
        places = [f"p_position_{k + 1}" for k in range(self.teams.height)]
        return self.teams.with_columns(pl.col("p_position").list.to_struct(fields=places)).unnest(
            "p_position"
        )

    def to_dict(self) -> dict[str, Any]:
        """The layout described in docs/leagues.md."""
        names = {"teams": "team_predictions", "matches": "match_predictions"}
        names |= {"sims": "n_simulations_total", "completed": "completed_matches"}
        report = {names.get(name, name): value for name, value in plain(vars(self)).items()}
        for optional in ("fixture_adjustments", "matchday", "given"):
            if report[optional] is None:
                del report[optional]
        for team in report["team_predictions"]:
            team["zones"] = {zone: team[f"p_{zone}"] for zone in self.zones["zone"]}
        return report


def adjustments(season: Season) -> pl.DataFrame:
    schema = {"team": pl.String, "points": pl.Int64, "date": pl.Date, "note": pl.String}
    return pl.DataFrame([change.model_dump() for change in season.adjustments], schema=schema)


def teams(season: Season, table: SeasonTable, tally: SeasonTally, fewest: int) -> pl.DataFrame:
    sims, clubs = tally.positions[0].sum(), len(season.teams)
    chances, low, high = tally.positions / sims, *_quantiles(tally.points, 0.1, 0.9)
    columns = {
        "team": season.teams,
        "expected_points": tally.points @ np.arange(tally.points.shape[1]) / sims + fewest,
        "points_low": low + fewest,
        "points_high": high + fewest,
        "expected_position": chances @ np.arange(1, clubs + 1),
        **{
            f"p_{name}": _within(tally.positions, places) / sims
            for name, places in season.zones.items()
        },
        "p_position": chances.tolist(),
    }
    if play_off := season.rules.play_off:
        columns[f"p_{play_off.prize}_by_play_off"] = tally.play_off.sum(axis=1) / sims
    now = pl.DataFrame(table.rows).select("team", "position", "played", "adjustment", "points")
    return now.join(pl.DataFrame(columns), "team").sort("expected_position", "position")


def zones(season: Season, tally: SeasonTally, fewest: int) -> pl.DataFrame:
    """The fewest points that reach a zone, or clear one at the foot, in half and 90% of seasons."""
    rows = []
    for name, (first, last) in season.zones.items():
        at_foot = last == len(season.teams) and first > 1
        reached = tally.cuts[: first - 1 if at_foot else last].sum(axis=0)
        seen = tally.cuts.sum(axis=0)
        needed = {
            key: max(np.flatnonzero(reached < share * seen), default=-1) + 1 + fewest
            for key, share in (("points_for_50", 0.5), ("points_for_90", 0.9))
        }
        goal = "avoid" if at_foot else "reach"
        rows.append({"zone": name, "first": first, "last": last, "goal": goal, **needed})
    return pl.DataFrame(
        rows, schema=["zone", "first", "last", "goal", "points_for_50", "points_for_90"]
    )


def matches(season: Season, rates: Rates, scores: ScoreDistribution) -> pl.DataFrame:
    """The remaining matches that are certain to be played."""
    rows = [k for k, position in enumerate(season.remaining) if season.is_certain(position)]
    listed, rates = [season.matches[season.remaining[k]] for k in rows], rates.take(rows)
    goals, outcomes = rates.expected_goals(), scores.outcomes(rates)
    columns = {
        "date": pl.Series([match.date for match in listed], dtype=pl.Date),
        "date_estimated": pl.Series([match.estimated for match in listed], dtype=pl.Boolean),
        "home": pl.Series([match.home for match in listed], dtype=pl.String),
        "away": pl.Series([match.away for match in listed], dtype=pl.String),
        "lam_home": goals[:, 0],
        "lam_away": goals[:, 1],
        **{f"p_{name}": outcomes[:, k] for k, name in enumerate(_OUTCOMES)},
    }
    return pl.DataFrame(columns).sort("date", "home")


def stakes(season: Season, coming: list[int], tally: SeasonTally) -> pl.DataFrame:
    rows = []
    for position, counts in zip(coming, tally.stakes, strict=True):
        match = season.matches[position]
        for side, team in enumerate((match.home, match.away)):
            seen = counts[side].sum(axis=1)
            for name, places in season.zones.items():
                given = shares(_within(counts[side], places), seen)
                win, draw, loss = given[::-1] if side else given
                rows.append((match.date, match.home, match.away, team, name, win, draw, loss))
    schema = {"date": pl.Date} | dict.fromkeys(("home", "away", "team", "zone"), pl.String)
    chances = dict.fromkeys(("p_if_win", "p_if_draw", "p_if_loss"), pl.Float64)
    return pl.DataFrame(rows, schema=schema | chances, orient="row").fill_nan(None)


def _within(counts: Counts, places: tuple[int, int]) -> Counts:
    return counts[..., places[0] - 1 : places[1]].sum(axis=-1)


def _quantiles(counts: Counts, *levels: float) -> list[Floats]:
    below = counts.cumsum(axis=1)
    return [(below < level * below[:, -1:]).sum(axis=1) for level in levels]
