"""Where and when each match is played, and where each side comes from, as adjustments read it."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.competitions.bracket import at_home
from formbook.competitions.progress import Meeting
from formbook.competitions.schedule import Setting
from formbook.competitions.tournament import Tournament
from formbook.data.geography import distance_km
from formbook.data.matches import SIDES, conform

_GROUND = {
    **dict.fromkeys(("time", "venue", "city", "country", "roof"), pl.String),
    **dict.fromkeys(("lat", "lon", "altitude_m", "temperature_c"), pl.Float64),
}
_MEETING = {
    "date": pl.Date,
    **dict.fromkeys(("home_team", "away_team", "host", "round"), pl.String),
    "match": pl.Int64,
    "played": pl.Boolean,
}
_NOWHERE = (np.nan, np.nan, np.nan)


def fixture_table(
    meetings: Sequence[Meeting],
    schedule: Sequence[Meeting],
    hosts: Collection[str],
    label: str | None,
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
            m.day if m.result else max(m.day or on, on),
            *(m.home, m.away, m.host, m.stage.key if m.stage else None, m.number, bool(m.result)),
        )
        for m in meetings
    ]
    table = pl.DataFrame(rows, _MEETING, orient="row").hstack(_grounds(m.setting for m in meetings))
    table = table.with_columns(
        pl.lit(label, pl.String).alias("tournament"),
        pl.col("host").is_null().alias("neutral"),
        *(
            pl.col("host").eq_missing(pl.col(f"{side}_team")).alias(f"{side}_hosting")
            & pl.col(f"{side}_team").is_in(list(hosts))
            for side in SIDES
        ),
    )
    stops = _stops(schedule)
    here = np.reshape([_stop(m.setting, m.day) for m in meetings], (-1, 3))
    last = [_last(stops.get(team, ()), m.day) for m in meetings for team in (m.home, m.away)]
    table = table.hstack(_journeys(here, np.reshape(last, (-1, 2, 3))))
    canonical = conform(table)
    return canonical.hstack(table.drop(canonical.columns, strict=False))


def possible_sides(cup: Tournament, schedule: Sequence[Meeting], on: date) -> pl.DataFrame:
    """The same columns for every team in each seat of each knockout tie, whoever it would meet.

    Rows run by stage, leg, tie and team. `home` is the team in the first seat, and `away` is the
    same team in the second. A seat and a team together fix where and when it last played.
    """
    teams, days = len(cup.teams), {(m.number, m.leg): m.day for m in schedule if m.stage}
    groups = _stops(meeting for meeting in schedule if not meeting.stage)
    came_from = np.full((cup.bracket.size, teams, 3), np.nan)
    came_from[: cup.bracket.first_entrant] = [_last(groups.get(t, ()), date.max) for t in cup.teams]
    settings, stops, last = list[Setting](), [], []
    hosts, hosting = np.isin(cup.teams, cup.spec.hosts), []
    for stage in cup.bracket.stages:
        seats = np.array([pairing.seats for pairing in stage.pairings])
        if stage.pot:
            came_from[seats] = _from_pot(cup, stage.pot, came_from)
        hosting.append(at_home(stage, cup.index).transpose(0, 1, 3, 2) * hosts[:, None] > 0)
        before = came_from[seats].transpose(0, 2, 1, 3)
        for leg in range(stage.rules.legs):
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
    table = dated.join(
        pl.DataFrame({"home_team": cup.teams}), how="cross", maintain_order="left_right"
    )
    return table.hstack(_journeys(np.concatenate(stops), np.concatenate(last))).with_columns(
        away_team="home_team",
        host=pl.lit(None, pl.String),
        played=False,
        home_hosting=flags[:, 0],
        away_hosting=flags[:, 1],
    )


def _from_pot(cup: Tournament, pot: Sequence[int], came_from: Floats) -> Floats:
    """A draw hides which tie a team came through, so only what those ties share is known."""
    bracket = cup.bracket
    entering = [seat for seat in pot if bracket.first_entrant <= seat < bracket.first_winner]
    others = came_from[[seat for seat in pot if seat not in entering] or entering]
    shared = np.where((others == others[0]).all(axis=0), others[0], np.nan)
    shared[[seat - bracket.first_winner for seat in entering]] = np.nan  # entrants are listed last
    return shared


Stop = tuple[float, float, float]  # the day's number, latitude and longitude; NaN if not known


def _stop(setting: Setting, day: date | None) -> Stop:
    figures = (day.toordinal() if day else None, setting.lat, setting.lon)
    when, lat, lon = (np.nan if figure is None else figure for figure in figures)
    return when, lat, lon


def _stops(schedule: Iterable[Meeting]) -> dict[str, list[Stop]]:
    stops: dict[str, list[Stop]] = {}
    for meeting in schedule:
        for team in (meeting.home, meeting.away):
            stops.setdefault(team, []).append(_stop(meeting.setting, meeting.day))
    return stops


def _last(stops: Iterable[Stop], before: date | None) -> Stop:
    earlier = (stop for stop in stops if before and stop[0] < before.toordinal())
    return max(earlier, default=_NOWHERE)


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
