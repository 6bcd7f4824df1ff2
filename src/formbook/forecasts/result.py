"""The forecast of a competition."""

from dataclasses import dataclass, field
from datetime import date
from types import ModuleType
from typing import Any, NamedTuple

import polars as pl

from formbook.data.names import Names
from formbook.errors import FormbookError
from formbook.notes import for_python
from formbook.pools.provenance import Provenance
from formbook.results import Charted, Drawn, plain

Settled = dict[str, list[str]]

_LEADERS = {"top1_champion_p": 1, "top2_combined": 2, "top5_combined": 5}


class EventForecast(NamedTuple):
    title: str
    date: date
    pool: str | None
    held: bool
    entrants: pl.DataFrame  # athletes or teams, favourites first; with `place` once it is held


@dataclass(frozen=True, repr=False, kw_only=True)
class Forecast(Charted):
    """The chances in a tournament, a league season, a championship or any other list of stages.

    A table that does not apply, such as the `opponents` of a plain league, is empty.
    In JSON, `teams` is `team_predictions`, `matches` is `match_predictions`, `medals` is
    `medal_table` and `athletes` is `athlete_predictions`.

    Attributes:
        name: The competition's name, as `forecast` takes it.
        season: A league's season, such as 2026/27.
        teams: One row for each team, favourites first. The chances are `p_champion`,
            `p_advance_groups`, `p_finish_1st_group` and so on, `p_reach_qf` and so on, and `p_NAME`
            for each prize or zone. A team with a bye has reached the rounds that it skips. The
            model's 90% interval is `p_champion_low` to `p_champion_high`, and likewise for each
            round. Simulation noise is `p_champion_se`, and its range over the independent runs is
            `p_champion_p05` to `p_champion_p95`. A table adds today's `position`, `played` and
            `points`, then `expected_points`, the 80% range `points_low` to `points_high`,
            `expected_position`, and `p_position`, a list with the chance of each place. `elo`,
            `fifa_pts` and `squad_value_eur_m` are for information, and null if unknown.
        matches: The matches whose teams are known; for a league, only those left. `p_home_win`,
            `p_draw` and `p_away_win` are for 90 minutes, and `lam_home` and `lam_away` are the
            scoring rates. A played match has its `locked_score` and keeps its pre-match forecast.
            `date_provisional` marks a date that may move, `date_estimated` one that was worked out,
            and `fixture_inferred` a match that no source lists. `time` is in `time_zone`. A
            tournament adds the venue, its `climate`, and each side's rest, travel and Elo rating;
            `effective_elo_home` includes every adjustment that is stated in Elo points.
        places: The chance `p` of each `position` in every table, by `stage`, `group` and `team`.
        zones: The prizes that are runs of places, from `first` to `last`. `points_for_50` and
            `points_for_90` are the totals that reach the zone, or avoid one at the bottom, in 50%
            and 90% of seasons.
        opponents: Each team's likeliest opponents in each round, with `p_meet` and `p_if_reached`.
        finals: The likeliest pairs in the final.
        stakes: For each side of a coming match, the chance of an `event` such as the title:
            `p_if_win`, `p_if_draw` and `p_if_loss`. In a knockout, a win is of the whole tie.
        needs: In a group's last round, a row for each team, its `own` outcome and the `other`
            match's. The `verdict` is "through" or "out" only if that is proved for every score;
            otherwise see `depends_on` and `p_advance`. `best_place` and `worst_place` are also
            proved.
        adjustments: The points awarded or deducted.
        rounds: The key of each stage on the road to the title, and its name.
        prizes: The names of the prizes. Each has a column `p_NAME` in `teams`.
        headline: The prizes and other chances that movers follow, the chief one first.
        settled: By team, the columns of `teams` that are proved.
        simulation: "drift", "static" or "chronological".
        sims: The number of simulations.
        seeds: The number of independent runs that shared them.
        completed: The number of matches played.
        remaining: The number left in the tables.
        made_on: The day that it was made.
        given: The conditions of a what-if, each with its chance `p` if those above it hold.
        fixture_adjustments: A row for each coming match and adjustment, with its `reason`, and
            `home_shift` and `away_shift` in log scoring rate. None if no adjustment is on.
        matchday: A row for each team, match and layer of team news, with the `raw` points, the
            `cap`, the points `applied`, the `reason` for any difference, and the `source`. None if
            there was no news.
        market: A row for each price, with `p_model`, `p_market`, `p_final` and the team's `move` in
            log scoring rate. None unless the forecast was moved towards a market.
        events: Each race's `title`, `date` and `entrants`.
        medals: One row a nation: the expected counts, and 90% intervals.
        athletes: One row for each ranking by points and athlete, with `points`, `expected_points`,
            the 80% range `points_low` to `points_high`, `p_champion`, `p_top3`, `p_top10`,
            `can_win`, and `needs`, the further points that no rival could match.
        left_out: The races that could not be forecast, and why.
        provenances: The data and the model behind each pool of athletes.

    Example:
        >>> cup = fb.forecast("world-cup-2026", as_of="2026-06-11", sims=1000)
        >>> cup.team("Korea Republic")["group"]
        'A'
    """

    name: str
    title: str
    sims: int
    seeds: int
    made_on: date
    notes: list[str]
    caveats: list[str]
    provenance: Provenance
    season: str | None = None
    teams: pl.DataFrame = field(default_factory=pl.DataFrame)
    matches: pl.DataFrame = field(default_factory=pl.DataFrame)
    places: pl.DataFrame = field(default_factory=pl.DataFrame)
    zones: pl.DataFrame = field(default_factory=pl.DataFrame)
    opponents: pl.DataFrame = field(default_factory=pl.DataFrame)
    finals: pl.DataFrame = field(default_factory=pl.DataFrame)
    stakes: pl.DataFrame = field(default_factory=pl.DataFrame)
    needs: pl.DataFrame = field(default_factory=pl.DataFrame)
    adjustments: pl.DataFrame = field(default_factory=pl.DataFrame)
    medals: pl.DataFrame = field(default_factory=pl.DataFrame)
    athletes: pl.DataFrame = field(default_factory=pl.DataFrame)
    events: list[EventForecast] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    provenances: list[Provenance] = field(default_factory=list)
    rounds: dict[str, str] = field(default_factory=dict)
    prizes: list[str] = field(default_factory=list)
    headline: list[str] = field(default_factory=list)
    settled: Settled = field(default_factory=dict)
    simulation: str = "static"
    completed: int = 0
    remaining: int = 0
    given: pl.DataFrame | None = None
    fixture_adjustments: pl.DataFrame | None = None
    matchday: pl.DataFrame | None = None
    market: pl.DataFrame | None = None

    def __repr__(self) -> str:
        shown = self.athletes if self.athletes.height else self.medals
        if not self.events:
            table = [pl.col("points"), pl.col("expected_points").round(1)] * bool(len(self.zones))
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
        if self.events:
            raise FormbookError("--team is for tournaments and leagues. For a race, use --event.")
        team = Names(self.teams["team"], self.provenance.pool).require(name, self.title)
        return self.teams.row(by_predicate=pl.col("team") == team, named=True)

    def event(self, title: str) -> EventForecast:
        """The race of that title, such as "Women's Downhill", or whose title begins so."""
        from formbook.races.entrants import titled

        if not self.events:
            raise FormbookError("--event is for championships of races. For one side, use --team.")
        return titled(title, self.events)

    def _draw(self, subjects: ModuleType) -> Drawn:
        report = self.to_dict()
        if self.events:
            coming = ((plain(e.entrants), e.title, e.title) for e in self.events if not e.held)
            medals = [subjects.medals(report)] if self.medals.height else []
            return [*medals, *(subjects.winners(*event) for event in coming)]
        charts = [] if self.season else [subjects.favourites(report)]
        if self.zones.height and not self.teams["points"].has_nulls():
            charts += [subjects.positions(report), subjects.points(report)]
        return charts

    def to_frame(self) -> pl.DataFrame:
        """`teams`, with a column for each place.

        For races, a row for each race and entrant, or the standings by points.
        """
        if self.athletes.height:
            return self.athletes
        if self.events:
            each = (
                e.entrants.with_columns(event=pl.lit(e.title), date=e.date) for e in self.events
            )
            rows = pl.concat(each, how="diagonal").with_columns(pl.selectors.list().list.join(", "))
            return rows.select("date", "event", pl.exclude("date", "event"))
        if "p_position" not in self.teams:
            return self.teams
        count = self.teams.select(pl.col("p_position").list.len().max()).item()
        places = pl.col("p_position").list.to_struct(
            fields=[f"p_position_{k + 1}" for k in range(count)]
        )
        return self.teams.with_columns(places).unnest("p_position")

    def to_dict(self) -> dict[str, Any]:
        """Everything, as `--json` prints it and a site's predictions.json holds it."""
        names = ("given", "fixture_adjustments", "matchday", "market")
        optional = {name: getattr(self, name) for name in names}
        return plain(
            {"competition": self.name, "title": self.title, "notes": self.notes}
            | {name: rows for name, rows in optional.items() if rows is not None}
            | (self._of_races() if self.events else self._of_matches())
            | {"caveats": self.caveats, "provenance": self.provenance}
        )

    def _of_races(self) -> dict[str, Any]:
        return {
            "medal_table": self.medals,
            "athlete_predictions": self.athletes,
            "left_out": [{"event": event, "reason": why} for event, why in self.left_out.items()],
            "sims": self.sims,
            "provenances": self.provenances,
            "events": [
                {"event": title, "date": day, "pool": pool, "held": held}
                | {f"{entrants.columns[0]}_predictions": entrants}
                for title, day, pool, held, entrants in self.events
            ],
        }

    def _of_matches(self) -> dict[str, Any]:
        opponents = self.opponents.partition_by("team", as_dict=True, include_key=False)
        titles = self.teams["p_champion"].drop_nulls().sort(descending=True)
        same = ("season", "rounds", "prizes", "play_off", "simulation")
        tables = ("places", "zones", "finals", "stakes", "needs", "adjustments")
        return {
            **{name: getattr(self, name) for name in same},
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
                name: titles[:top].sum() if len(titles) else None for name, top in _LEADERS.items()
            },
            # A format whose table lacks a row is refused when it is read.
            "annex_c_misses": 0,
            "live_mode": self.completed > 0,
            "completed_matches": self.completed,
        }
