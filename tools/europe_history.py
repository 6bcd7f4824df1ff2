"""Write the history of the pool europe as one file for each source, for `make snapshot`.

Usage: europe_history.py EUROPE LEAGUES OUT, each a folder. England, Germany, Spain and Poland's
top flight come from football-data's own files, which have more seasons and second tiers.
"""

import sys
from pathlib import Path

import polars as pl

from formbook.data.clubs import UEFA_LABELS, countries

_ELSEWHERE = ("ENG", "GER", "ESP", "POL")
_SIDES = ("home", "away")
_SEASON = pl.col("season").str.replace("-", "/")
_TEAMS = pl.col("home_team", "away_team")


def top_flights(folder: Path) -> pl.DataFrame:
    """Play-offs are not marked, but a club with few of a season's matches came only for them."""
    rows = pl.read_csv(folder / "domestic/top_flights.csv.gz", infer_schema=False)
    rows = rows.filter(~pl.col("country").is_in(_ELSEWHERE))
    sides = pl.concat(rows.select("country", "season", team=f"{side}_team") for side in _SIDES)
    guest = pl.col("len") < pl.median("len").over("country", "season") / 5
    guests = sides.group_by(pl.all()).len().filter(guest, pl.col("len") <= 4).drop("len")
    keys = guests.select(pl.concat_str(pl.all())).to_series().implode()
    play_off = pl.any_horizontal(
        pl.concat_str("country", "season", f"{side}_team").is_in(keys) for side in _SIDES
    )
    league = pl.col("country").replace({c: land.divisions[0] for c, land in countries().items()})
    return rows.select(
        "date",
        _SEASON,
        _TEAMS,
        "country",
        "^(home|away)_shots.*$",
        tournament=pl.when(play_off).then(league + " play-off").otherwise(league),
        home_score="home_goals",
        away_score="away_goals",
        extra_time=pl.when(pl.col("note") == "includes extra time").then(True),
        **{f"{outcome}_odds": f"odds_{outcome}" for outcome in (*_SIDES, "draw")},
    )


def uefa(folder: Path) -> pl.DataFrame:
    """The score after 90 minutes, or the final one where no other is known."""
    rows = pl.read_csv(folder / "uefa/matches.csv", infer_schema=False)
    return rows.select(
        "date",
        _SEASON,
        _TEAMS,
        "stage",
        "neutral",
        tournament=pl.col("competition").replace(["CL", "EL", "ECL"], UEFA_LABELS),
        extra_time=pl.when(pl.col("home_goals").is_null()).then(True),
        **{f"{s}_score": pl.coalesce(f"{s}_goals", f"{s}_goals_aet") for s in _SIDES},
    )


def uefa_odds(folder: Path) -> pl.DataFrame:
    rows = pl.read_csv(folder / "yardsticks/uefa_forecasts.csv", infer_schema=False)
    odds = {f"{outcome}_odds": f"odds_{outcome}" for outcome in (*_SIDES, "draw")}
    return rows.select("date", _TEAMS, **odds).drop_nulls()


def polish_second_tier(folder: Path) -> pl.DataFrame:
    rows = pl.read_csv(folder / "poland/i-liga-2020-26.csv", infer_schema=False)
    return rows.with_columns(Div=pl.lit("I liga"), Country=pl.lit("Poland"))


if __name__ == "__main__":
    europe, leagues, out = map(Path, sys.argv[1:])
    out.mkdir(exist_ok=True)
    top_flights(europe).write_csv(out / "top-flights.csv")
    uefa(europe).write_csv(out / "uefa.csv")
    uefa_odds(europe).write_csv(out.with_name("uefa-odds.csv"))
    polish_second_tier(leagues).write_csv(out / "i-liga.csv")
