"""A forecast's tables about teams: their chances, places, points and opponents."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Counts, Flags, Floats
from formbook.competitions import proofs
from formbook.competitions.events import ADVANCE, CHAMPION
from formbook.competitions.real_tables import RealTables
from formbook.competitions.slots import THIRD_PLACE
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.result import Settled
from formbook.pools import team_figures

_OPPONENTS, _FINALS = 3, 10
_ZONES = {"zone": pl.String, "first": pl.Int64, "last": pl.Int64, "goal": pl.String}
_ZONES |= {"points_for_50": pl.Int64, "points_for_90": pl.Int64}


def teams(pipeline: Pipeline, elo: Mapping[str, float] | None) -> tuple[pl.DataFrame, Settled]:
    """One row a team, and for each team the columns that are proved."""
    competition, chances = pipeline.competition, by_event(pipeline)
    proved = {
        event: sure & np.isin(chances[event], (0, 1)) for event, sure in _proved(pipeline).items()
    }
    absent = pl.Series([None] * len(competition.teams), dtype=pl.Float64)
    table = _table(pipeline)
    columns: dict[str, Any] = {"team": competition.teams}
    if elo is None:
        columns |= table | {f"p_{event}": chances[event] for event in competition.prizes}
    else:
        reached = {f"p_{event}": p for event, p in chances.items() if event.startswith("reach_")}
        columns |= _yardsticks(pipeline, elo) | {f"p_{ADVANCE}": absent} | reached
        columns |= {f"p_{CHAMPION}": absent, f"p_{THIRD_PLACE}": absent}
    columns |= {f"p_{event}": p for event, p in chances.items()} | _doubts(pipeline, proved) | table
    columns["eliminated"] = (
        proved[CHAMPION] & (chances[CHAMPION] == 0) if CHAMPION in proved else False
    )

    frame = pl.DataFrame(columns)
    road = [f"reach_{stage.key}" for stage in reversed(competition.road)]
    if len(competition.divisions) > 1 and competition.champion is None:
        titles = pl.Enum([stage.title for stage in competition.divisions])
        frame = frame.sort(pl.col("group").cast(titles, strict=False), "expected_position")
    elif competition.season or (competition.zones and not road):
        frame = frame.sort("expected_position", "position")
    else:
        events = dict.fromkeys((*competition.headline[:1], *road, *competition.place_events[:1]))
        order = [f"p_{event}" for event in events]
        frame = frame.sort(order or "team", descending=bool(order), maintain_order=True)
    sure = {
        team: [f"p_{e}" for e, flags in proved.items() if flags[k]]
        for team, k in competition.index.items()
    }
    return frame, sure


def places(pipeline: Pipeline) -> pl.DataFrame:
    """One row for each team that may take each place, in every table."""
    competition, tally, frames = pipeline.competition, pipeline.tally, []
    for stage in competition.tables:
        slots = competition.places_of(stage)
        rows, teams = np.nonzero(tally.places[slots])
        names = pl.Series([name or None for name in stage.groups], dtype=pl.String)
        columns = {
            "stage": stage.title,
            "group": names.gather(stage.group_of[rows]),
            "position": stage.positions[rows] + 1,
            "team": pl.Series(competition.teams).gather(teams),
            "p": tally.places[slots][rows, teams] / tally.paths.sum(),
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames or [pl.DataFrame(schema=["stage", "group", "position", "team", "p"])])


def zones(pipeline: Pipeline) -> pl.DataFrame:
    """The fewest points that reach a zone, or clear one at the foot, in half and 90% of seasons."""
    cuts, fewest, rows = pipeline.tally.cuts, pipeline.tallier.fewest, []
    for name, (first, last) in pipeline.competition.zones.items():
        at_foot = last == len(cuts) and first > 1
        reached, seen = cuts[: first - 1 if at_foot else last].sum(axis=0), cuts.sum(axis=0)
        needed = (
            max(np.flatnonzero(reached < share * seen), default=-1) + 1 + fewest
            for share in (0.5, 0.9)
        )
        rows.append((name, first, last, "avoid" if at_foot else "reach", *needed))
    return pl.DataFrame(rows, _ZONES, orient="row")


def opponents(pipeline: Pipeline) -> pl.DataFrame:
    names, tally, rows = pipeline.competition.teams, pipeline.tally, []
    tallier = pipeline.tallier
    for stage, counts in zip(tallier.rounds, tally.meetings, strict=True):
        met = counts + counts.T
        reached = tally.hits[:, tallier.events.index(f"reach_{stage.key}")].sum(0)
        for team, likeliest in enumerate(np.argsort(-met, kind="stable")[:, :_OPPONENTS]):
            for other in likeliest[met[team, likeliest] > 0]:
                chances = met[team, other] / tally.paths.sum(), met[team, other] / reached[team]
                rows.append((names[team], stage.key, names[other], *chances))
    schema = dict.fromkeys(("team", "round", "opponent"), pl.String)
    return pl.DataFrame(
        rows, schema | dict.fromkeys(("p_meet", "p_if_reached"), pl.Float64), orient="row"
    )


def finals(pipeline: Pipeline) -> pl.DataFrame:
    """The likeliest pairs in the final."""
    names = pipeline.competition.teams
    tally = pipeline.tally
    rounds, spec = pipeline.tallier.rounds, pipeline.competition.spec
    rows = []
    if rounds and len(rounds[-1].pairings) == 1 and (rounds[-1].key == "final" or not spec.stages):
        met = np.triu(tally.meetings[-1] + tally.meetings[-1].T)
        pairs = np.column_stack(
            np.divmod(np.argsort(-met, axis=None, kind="stable")[:_FINALS], len(met))
        )
        rows = [(names[a], names[b], met[a, b] / tally.paths.sum()) for a, b in pairs if met[a, b]]
    return pl.DataFrame(
        rows, {"team": pl.String, "opponent": pl.String, "p": pl.Float64}, orient="row"
    )


def by_event(pipeline: Pipeline) -> dict[str, Floats]:
    """Each team's chance of every event."""
    tally, events = pipeline.tally, pipeline.competition.events
    counted = dict(zip(pipeline.tallier.events, tally.chances, strict=True))
    return {
        event: counted[event]
        if event in counted
        else tally.places[list(slots)].sum(axis=0) / tally.paths.sum()
        for event, slots in events.items()
    }


def possible_holders(pipeline: Pipeline) -> Flags:
    """As (slots, teams): at least the teams that may come to hold each slot."""
    return proofs.holders(pipeline.progress, *_open_places(pipeline))


def _proved(pipeline: Pipeline) -> dict[str, Any]:
    return proofs.proved(pipeline.progress, *_open_places(pipeline))


def _open_places(pipeline: Pipeline) -> tuple[proofs.Places, proofs.Rest | None]:
    progress, competition = pipeline.progress, pipeline.competition
    tables = RealTables(progress, pipeline.run.seed) if progress.given else pipeline.tables
    open_ = {}
    for key, table in progress.tables.items():
        if key in tables.rows and table.groups and not (table.finished or table.waits):
            seen = pipeline.tally.places[competition.places_of(table.stage)] > 0
            open_[key] = proofs.open_places(table, tables.points(table.stage), seen)
    if not (endings := pipeline.endings) or (key := endings.table.stage.key) not in open_:
        return open_, None
    return open_ | {key: endings.narrowed(open_[key])}, endings.rest()


def _doubts(pipeline: Pipeline, proved: Mapping[str, Any]) -> dict[str, Any]:
    """The model's uncertainty about each round and the title, and the simulation's noise."""
    tally, columns = pipeline.tally, dict[str, Any]()
    for k, event in enumerate(() if pipeline.competition.season else pipeline.tallier.events):
        if event.startswith("reach_") or event == CHAMPION:
            bounds = np.where(proved[event], tally.chances[k], tally.intervals(k))
            columns |= {
                f"p_{event}_{end}": pl.Series(bound, nan_to_null=True)
                for end, bound in zip(("low", "high"), bounds, strict=True)
            }
        if event == CHAMPION:
            columns["p_champion_se"] = tally.standard_errors()[k]
            columns["p_champion_p05"], columns["p_champion_p95"] = tally.seed_range()[:, k]
    return columns


def _table(pipeline: Pipeline) -> dict[str, Any]:
    """Where each team stands in the main table, and where it will end."""
    competition, tally = pipeline.competition, pipeline.tally
    if not (divisions := competition.divisions):
        return {}
    sims, fewest = tally.paths.sum(), pipeline.tallier.fewest
    counts = np.zeros((max(s.positions.max() for s in divisions) + 1, len(competition.teams)))
    for stage in divisions:
        np.add.at(counts, stage.positions, tally.places[competition.places_of(stage)])
    beside = (row for stage in divisions[1:] for row in pipeline.tables.rows[stage.key])
    now = {row["team"]: row for row in (*pipeline.tables.main, *beside)}
    shown = ["position", "played", *["adjustment"] * bool(competition.season), "points"]
    low, high = _quantiles(tally.points, 0.1, 0.9)
    future = {
        "expected_points": tally.points @ np.arange(tally.points.shape[1]) / sims + fewest,
        "points_low": low + fewest,
        "points_high": high + fewest,
        "expected_position": np.arange(1, len(counts) + 1) @ counts / sims,
        "p_position": (counts.T / sims).tolist(),
    }
    outside = [k for team, k in competition.index.items() if team not in now]
    return {name: [now.get(team, {}).get(name) for team in competition.teams] for name in shown} | {
        name: pl.Series(
            [None if k in outside else each for k, each in enumerate(values)] if outside else values
        )
        for name, values in future.items()
    }


def _yardsticks(pipeline: Pipeline, elo: Mapping[str, float]) -> dict[str, pl.Series]:
    """Each team's group, and the figures that stand beside its chances."""
    competition, history, adjuster = pipeline.competition, pipeline.history, pipeline.adjuster
    names = pl.Series(competition.teams)

    def column(values: Mapping[str, Any], dtype: type[pl.DataType] = pl.Float64) -> pl.Series:
        return pl.Series([values.get(team) for team in names], dtype=dtype)

    squads = adjuster.squad_values or team_figures.squad_values(history, [], adjuster.on)
    points = competition.spec.fifa_points
    return {
        "group": column(competition.group_of, pl.String),
        "elo": column(elo),
        "fifa_pts": column(points)
        if points
        else team_figures.fifa_points(history, names, adjuster.on),
        "squad_value_eur_m": column(squads) / 1e6,
    }


def _quantiles(counts: Counts, *levels: float) -> list[Counts]:
    below = counts.cumsum(axis=1)
    return [(below < level * below[:, -1:]).sum(axis=1) for level in levels]
