"""Where and when each match is played, and where each side comes from, as adjustments read it."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from datetime import date

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.competitions.competition import Competition
from formbook.competitions.match import Match
from formbook.competitions.schedule import Setting
from formbook.competitions.stages.knockout import Pot
from formbook.data.geography import distance_km
from formbook.data.matches import SIDES, conform

_GROUND = {
    **dict.fromkeys(("time", "venue", "city", "country", "roof"), pl.String),
    **dict.fromkeys(("lat", "lon", "altitude_m", "temperature_c"), pl.Float64),
}
_MATCH = {
    "date": pl.Date,
    **dict.fromkeys(("home_team", "away_team", "host", "round", "tournament"), pl.String),
    "match": pl.Int64,
    "played": pl.Boolean,
}
_NOWHERE = (np.nan, np.nan, np.nan)


def fixture_table(
    matches: Sequence[Match],
    schedule: Sequence[Match],
    hosts: Collection[str],
    season: str | None,
    on: date,
) -> pl.DataFrame:
    """A canonical table with the sides as listed, even if the second is at home. It also has:

    - `match`, `round`, `played`, and `host`, the side with home advantage;
    - `time` (local), `venue`, `roof`, `lat`, `lon`, `altitude_m` and `temperature_c`, or nulls;
    - for each side, `home_hosting` (it is at home and one of the `hosts`), and `home_travel_km`
      and `home_rest_days` since its last match in the `schedule`.

    A match with no date, or overdue, is played `on`.
    """
    rows = [
        (
            m.day or on if m.result else max(m.day or on, on),
            *(m.home, m.away, m.host, m.knockout and m.knockout.key, m.label),
            *(m.number, bool(m.result)),
        )
        for m in matches
    ]
    table = pl.DataFrame(rows, _MATCH, orient="row").hstack(_grounds(m.setting for m in matches))
    table = table.with_columns(
        pl.lit(season, pl.String).alias("season"),
        pl.col("host").is_null().alias("neutral"),
        *(
            pl.col("host").eq_missing(pl.col(f"{side}_team")).alias(f"{side}_hosting")
            & pl.col(f"{side}_team").is_in(list(hosts))
            for side in SIDES
        ),
    )
    stops = _stops(schedule)
    here = np.reshape([_stop(m.setting, m.day) for m in matches], (-1, 3))
    last = [_last(stops.get(team, ()), m.day) for m in matches for team in (m.home, m.away)]
    table = table.hstack(_journeys(here, np.reshape(last, (-1, 2, 3))))
    canonical = conform(table)
    return canonical.hstack(table.drop(canonical.columns, strict=False))


def possible_sides(competition: Competition, schedule: Sequence[Match], on: date) -> pl.DataFrame:
    """The same columns for every team on each side of each knockout tie, whoever it would meet.

    Rows run by round, leg, tie and team. `home` is the team on the first side, and `away` is the
    same team on the second. A slot and a team together fix where and when it last played.
    """
    names, days = competition.teams, {(m.number, m.leg): m.day for m in schedule if m.knockout}
    teams, tables = len(names), _stops(match for match in schedule if not match.knockout)
    came_from = np.full((competition.size, teams, 3), np.nan)
    places = [slot for stage in competition.tables for slot in (*stage.places, *stage.best)]
    came_from[places] = [_last(tables.get(team, []), date.max) for team in names]
    settings, stops, last = list[Setting](), [], []
    hosts, hosting = np.isin(names, competition.spec.hosts), []
    for stage in competition.knockouts:
        drawn = {pot: _from_pot(pot, came_from) for pot in stage.pots}
        sides = [[drawn.get(pot, came_from[pot[0]]) for pot in tie.pots] for tie in stage.pairings]
        hosting.append(stage.at_home.transpose(0, 1, 3, 2) * hosts[:, None] > 0)
        before = np.transpose(sides, (0, 2, 1, 3))
        for leg in range(stage.rules.games):
            legs = {pairing.number: pairing.legs[leg] for pairing in stage.pairings}
            here = np.array([_stop(s, days.get((n, leg), s.date)) for n, s in legs.items()])
            settings += legs.values()
            stops.append(here.repeat(teams, axis=0))
            last.append(before.reshape(-1, 2, 3))
            before = np.broadcast_to(here[:, None, None], before.shape)
        for pairing, stop in zip(stage.pairings, here, strict=True):
            came_from[[pairing.winner, pairing.loser]] = stop
    flags = np.concatenate([part.reshape(-1, 2) for part in hosting])
    dated = _grounds(settings).with_columns(date=pl.Series(max(s.date or on, on) for s in settings))
    table = dated.join(pl.DataFrame({"home_team": names}), how="cross", maintain_order="left_right")
    return table.hstack(_journeys(np.concatenate(stops), np.concatenate(last))).with_columns(
        away_team="home_team",
        host=pl.lit(None, pl.String),
        played=False,
        home_hosting=flags[:, 0],
        away_hosting=flags[:, 1],
    )


def _from_pot(pot: Pot, came_from: Floats) -> Floats:
    """A draw hides which tie a team came through, so only what those ties share is known."""
    entering = [slot for slot in pot if slot < came_from.shape[1]]
    others = came_from[[slot for slot in pot if slot not in entering] or entering]
    shared = np.where((others == others[0]).all(axis=0), others[0], np.nan)
    shared[entering] = np.nan
    return shared


Stop = tuple[float, float, float]  # the day's number, latitude and longitude; NaN if not known


def _stop(setting: Setting, day: date | None) -> Stop:
    figures = (day.toordinal() if day else None, setting.lat, setting.lon)
    when, lat, lon = (np.nan if figure is None else figure for figure in figures)
    return when, lat, lon


def _stops(schedule: Iterable[Match]) -> dict[str, list[Stop]]:
    """Each team's dated matches, in order."""
    stops: dict[str, list[Stop]] = {}
    dated = (match for match in schedule if match.certain and match.day)
    for match in sorted(dated, key=lambda match: match.day or date.max):
        stop = _stop(match.setting, match.day)
        for team in (match.home, match.away):
            stops.setdefault(team, []).append(stop)
    return stops


def _last(stops: Sequence[Stop], before: date | None) -> Stop:
    earlier = bisect_left(stops, (before.toordinal(),)) if before else 0
    return stops[earlier - 1] if earlier else _NOWHERE


def _grounds(settings: Iterable[Setting]) -> pl.DataFrame:
    rows = [[getattr(s, "land" if key == "country" else key) for key in _GROUND] for s in settings]
    return pl.DataFrame(rows, _GROUND, orient="row")


def _journeys(here: Floats, last: Floats) -> pl.DataFrame:
    """From the matches' stops, as (n, 3), and each side's stop before, as (n, 2, 3)."""
    columns = {}
    for side, (day, lat, lon) in zip(SIDES, last.transpose(1, 2, 0), strict=True):
        columns[f"{side}_travel_km"] = distance_km(lat, lon, here[:, 1], here[:, 2])
        columns[f"{side}_rest_days"] = here[:, 0] - day
    return pl.DataFrame(columns).fill_nan(None).with_columns(pl.col("^.*_days$").cast(pl.Int64))
