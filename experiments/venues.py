"""The venue effects as candidates, measured in history as they are in a tournament.

Run as a script, it estimates each one's points, and writes them and the nations' homes to the
catalog: python experiments/venues.py
"""

import runpy
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from formbook.adjustments.points import conversion
from formbook.data.gather import gather
from formbook.data.geography import distance_km, journeys, locate, read_cities, rest_days
from formbook.data.matches import HAS_RESULT, SIDES
from formbook.data.shipped import CATALOG
from formbook.data.timeline import Timeline, latest_before
from formbook.goals.registry import create
from formbook.goals.scores import Rates
from formbook.methods.venues.circumstances import RecentForm, beyond_rating
from formbook.methods.venues.effects import exposure

_residuals = runpy.run_path(str(Path(__file__).with_name("residuals.py")))
DATA, OPENING_DAYS, Residual = (_residuals[key] for key in ("DATA", "OPENING_DAYS", "Residual"))

# Set by hand, before any was tested.
SHAPES = {
    "host": {},
    "travel": {"within_days": 10},
    "rest": {"full_days": 6},
    "altitude": {"free_m": 500},
    "heat": {"comfort_c": 20},
    "form": {"half_life_days": 90},
    "squad": {},
}
TUNED_BEFORE = date(2018, 1, 1)
HOMES_SINCE, HOME_MATCHES = date(1990, 1, 1), 15


@cache
def _cities():
    return read_cities(DATA / "cities.csv")


@cache
def _results():
    return gather(DATA / "results.csv", pool=None).filter(HAS_RESULT)


def _candidate(name, describe, sd):
    def terms(fixtures, history):
        return exposure(name, describe(fixtures, history), SHAPES[name]) @ [[1], [-1]]

    return Residual(create("dynamic", kind="nations"), name, terms, sd)


def travel():
    def describe(fixtures, history):
        places = history.select("date", "home_team", "away_team").hstack(locate(history, _cities()))
        stops = pl.concat(places.select("date", "lat", "lon", team=f"{s}_team") for s in SIDES)
        here, table = locate(fixtures, _cities()), rest_days(fixtures, history)
        for side in SIDES:
            last = latest_before(stops, fixtures[f"{side}_team"], fixtures["date"])
            km = distance_km(*last["lat", "lon"].to_numpy().T, *here["lat", "lon"].to_numpy().T)
            table = table.with_columns(pl.Series(f"{side}_travel_km", km))
        # A side that has not played lately has travelled too, but from where is not known.
        lately = pl.max_horizontal("^.*_days$") <= SHAPES["travel"]["within_days"]
        return table.with_columns(pl.when(lately).then(pl.col("^.*_km$")))

    return _candidate("travel", describe, 0.02)


def rest():
    return _candidate("rest", rest_days, 0.02)


def heat():
    def describe(fixtures, history):
        return journeys(fixtures, history, _cities()).with_columns(roof=pl.lit("open"))

    return _candidate("heat", describe, 0.02)


def form():
    def describe(fixtures, history):
        margin = (history["home_score"] - history["away_score"] - history["surprise"]).to_numpy()
        total = history["information"].to_numpy()
        expected = np.column_stack([total + margin, total - margin]) / 2
        recent = RecentForm.of(history, Rates.certain(np.log(expected)), **SHAPES["form"])
        sides = {f"{s}_form": recent.on(fixtures[f"{s}_team"], fixtures["date"]) for s in SIDES}
        return pl.DataFrame(sides)

    return _candidate("form", describe, 0.02)


def squad():
    """Some squads are listed in part, so their mean values stand for their totals."""
    rows = []
    for opening in OPENING_DAYS:
        players = pl.read_csv(DATA / f"squads/world_cup_{opening.year}_players.csv")
        values = dict(players.group_by("team").agg(pl.col("value_at_kickoff").mean()).rows())
        earlier = _results().filter(pl.col("date") < opening)
        model, _ = create("dynamic", kind="nations").absorb(earlier)
        found = beyond_rating(values, dict(model.ratings(opening)["team", "rating"].rows()))
        rows += [(team, opening - timedelta(1), value) for team, value in found.items()]
    known = Timeline.of(pl.DataFrame(rows, ["team", "date", "value"], orient="row"), 45)

    def describe(fixtures, _):
        sides = {f"{s}_squad": known.on(fixtures[f"{s}_team"], fixtures["date"]) for s in SIDES}
        return pl.DataFrame(sides)

    return _candidate("squad", describe, 0.1)


def estimate(candidate, cutoff):
    """The points for a unit, their standard error, and the matches that had any exposure."""
    seen = candidate.absorb(_results().filter(pl.col("date") < cutoff))[0].seen
    terms = np.nan_to_num(candidate.terms(seen, seen))
    x = terms[:, 0] * (seen["date"] >= cutoff - _residuals["MEMORY"]).to_numpy()
    error = (x**2 @ seen["information"].to_numpy() + candidate.sd**-2) ** -0.5
    per_point = conversion("nations").per_point
    return candidate._fit(seen, terms, cutoff)[0] / per_point, error / per_point, (x != 0).sum()


def homes():
    """The median latitude and height of each nation's last home matches at known places."""
    hosted = _results().filter(~pl.col("neutral"), pl.col("date") >= HOMES_SINCE)
    places = hosted.select(team="home_team").hstack(locate(hosted, _cities())).drop_nulls("lat")
    last = pl.col("lat", "altitude_m").drop_nulls().tail(HOME_MATCHES).median()
    table = places.group_by("team").agg(last).sort("team")
    height = pl.col("altitude_m").round_sig_figs(2).round().cast(int)
    return table.with_columns(pl.col("lat").round(1), height)


def main():
    candidates = _residuals | {make.__name__: make for make in (travel, rest, heat, form, squad)}
    # That term is how much further the away side has climbed, which is the home side's gain.
    signs = {"altitude": -1}
    lines = ["# Written by experiments/venues.py. The lab's verdicts are in docs/accuracy.md."]
    for name, shape in SHAPES.items():
        cutoff = OPENING_DAYS[-1].replace(month=1, day=1) if name == "squad" else TUNED_BEFORE
        points, error, matches = estimate(candidates[name](), cutoff)
        points *= signs.get(name, 1)
        note = f"standard error {error:.1f}, from {matches:,} matches before {cutoff.year}"
        lines += ["", f"[{name}]", "on = false", f"points = {points:.1f}  # {note}"]
        lines += [f"{key} = {value}" for key, value in shape.items()]
    (CATALOG / "policies" / "venues.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    homes().write_csv(CATALOG / "homes.csv")


if __name__ == "__main__":
    main()
