"""The forecast of a competition of matches."""

from dataclasses import dataclass
from datetime import date
from types import ModuleType
from typing import Any

import polars as pl

from formbook.data.names import Names
from formbook.notes import for_python
from formbook.pools.provenance import Provenance
from formbook.results import Charted, Drawn, plain

Settled = dict[str, list[str]]

_LEADERS = {"top1_champion_p": 1, "top2_combined": 2, "top5_combined": 5}


@dataclass(frozen=True, repr=False)
class Forecast(Charted):
    """Each team's chances in a tournament, a league season, or any other list of stages.

    A table that does not apply, such as the `opponents` of a plain league, is empty.
    docs/forecasts.md lists the columns.

    Attributes:
        name: The competition's, as `forecast` takes it.
        season: A league's, such as 2026/27.
        teams: One row a team, favourites first.
        matches: Those whose teams are known; for a league, only those left.
        places: Each team's chance of each place in every table.
        zones: The prizes that are runs of places, with the points likely needed.
        opponents: Each team's likeliest opponents in each round.
        finals: The likeliest pairs in the final.
        stakes: Each side's chances after each outcome of a coming match.
        needs: Each team's fate by the outcomes of its group's last round.
        adjustments: The points awarded or deducted.
        rounds: The key of each stage on the road to the title, and its name.
        prizes: Each has a column of `teams`, after `p_`.
        events: The prizes and other chances that movers follow, the chief one first.
        settled: By team, the columns of `teams` that are proved.
        simulation: "drift", "static" or "chronological".
        sims: How many times it was played.
        seeds: The independent runs that shared those.
        completed: The number of matches played.
        remaining: The number left in the tables.
        made_on: The day that it was made.
        given: The conditions of a what-if.
        fixture_adjustments: Of coming matches; None with all off.
        matchday: The decisions on news; None if there were none.

    Example:
        >>> cup = fb.forecast("world-cup-2026", as_of="2026-06-11", sims=1000)
        >>> cup.team("Korea Republic")["group"]
        'A'
    """

    name: str
    title: str
    season: str | None
    teams: pl.DataFrame
    matches: pl.DataFrame
    places: pl.DataFrame
    zones: pl.DataFrame
    opponents: pl.DataFrame
    finals: pl.DataFrame
    stakes: pl.DataFrame
    needs: pl.DataFrame
    adjustments: pl.DataFrame
    rounds: dict[str, str]
    prizes: list[str]
    events: list[str]
    settled: Settled
    simulation: str
    sims: int
    seeds: int
    completed: int
    remaining: int
    made_on: date
    notes: list[str]
    caveats: list[str]
    provenance: Provenance
    given: pl.DataFrame | None = None
    fixture_adjustments: pl.DataFrame | None = None
    matchday: pl.DataFrame | None = None

    def __repr__(self) -> str:
        table = [pl.col("points"), pl.col("expected_points").round(1)] * (not self.zones.is_empty())
        events = self.prizes or [*(f"reach_{key}" for key in self.rounds), "champion"]
        chances = (pl.col(f"p_{event}").round(3) for event in events)
        shown = self.teams.select("team", *["group"] * (not self.season), *table, *chances)
        head = f"{self.title}: {self.sims:,} simulations, results to {self.provenance.results_to}"
        given = [] if self.given is None else [f"If {', and '.join(self.given['condition'])}"]
        return "\n".join(for_python([head, *given, *self.notes, str(shown), *self.caveats]))

    @property
    def play_off(self) -> str | None:
        """The prize of a league's play-off."""
        ending = "_by_play_off"
        return next((p.removesuffix(ending) for p in self.prizes if p.endswith(ending)), None)

    def team(self, name: str) -> dict[str, Any]:
        """One team's row, under any of its spellings."""
        team = Names(self.teams["team"], self.provenance.pool).require(name, self.title)
        return self.teams.row(by_predicate=pl.col("team") == team, named=True)

    def _draw(self, subjects: ModuleType) -> Drawn:
        report = self.to_dict()
        charts = [] if self.season else [subjects.favourites(report)]
        if self.zones.height and not self.teams["points"].has_nulls():
            charts += [subjects.positions(report), subjects.points(report)]
        return charts

    def to_frame(self) -> pl.DataFrame:
        """`teams`, with a column for each place."""
        if "p_position" not in self.teams:
            return self.teams
        count = self.teams.select(pl.col("p_position").list.len().max()).item()
        places = pl.col("p_position").list.to_struct(
            fields=[f"p_position_{k + 1}" for k in range(count)]
        )
        return self.teams.with_columns(places).unnest("p_position")

    def to_dict(self) -> dict[str, Any]:
        """The layout of predictions.json, described in docs/forecasts.md."""
        opponents = self.opponents.partition_by("team", as_dict=True, include_key=False)
        titles = self.teams["p_champion"].drop_nulls().sort(descending=True)
        optional = {
            name: getattr(self, name) for name in ("given", "fixture_adjustments", "matchday")
        }
        same = ("title", "notes", "season", "rounds", "prizes", "play_off", "simulation")
        tables = ("places", "zones", "finals", "stakes", "needs", "adjustments", "caveats")
        return plain(
            {
                "competition": self.name,
                **{name: getattr(self, name) for name in same},
                **{name: rows for name, rows in optional.items() if rows is not None},
                "generated_at": f"{self.made_on}T00:00:00Z",
                "n_simulations_total": self.sims,
                "n_seeds": self.seeds,
                "n_simulations_per_seed": self.sims // self.seeds,
                "team_predictions": [
                    row
                    | {"likeliest_opponents": opponents.get((row["team"],), [])}
                    | {"zones": {zone: row[f"p_{zone}"] for zone in self.zones["zone"]}}
                    for row in self.teams.to_dicts()
                ],
                "match_predictions": self.matches,
                "remaining": self.remaining,
                **{name: getattr(self, name) for name in tables},
                "concentration": {
                    name: titles[:top].sum() if len(titles) else None
                    for name, top in _LEADERS.items()
                },
                # A format whose table lacks a row is refused when it is read.
                "annex_c_misses": 0,
                "live_mode": self.completed > 0,
                "completed_matches": self.completed,
                "provenance": self.provenance,
            }
        )
