"""Made-up seasons of a made-up sport, whose true skills are known."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.data.race_history import assemble, sport_of
from formbook.data.races import OUTCOME
from formbook.data.readers.races.results import read_races

NATIONS = ("NOR", "SWE", "FRA", "GER")
START = date(2023, 12, 1)


def name(number):
    return f"Racer {'bcdfghjklmnpqrstvwxz'[number // 20]}{'bcdfghjklmnpqrstvwxz'[number % 20]}i"


def skills(athletes, spread=1.0):
    """Athlete 0 is the best."""
    from scipy.special import ndtri

    return -spread * ndtri((np.arange(athletes) + 0.5) / athletes)


def results(
    races=40,
    athletes=36,
    *,
    spread=1.0,
    out=0.08,
    disciplines=("Short", "Long"),
    sex="W",
    seed=0,
    first=0,
):
    """The plain layout. A performance is skill plus a standard normal."""
    random, rows = np.random.default_rng(seed), []
    for race in range(races):
        order = np.argsort(-skills(athletes, spread) - random.normal(size=athletes))
        finished = random.random(athletes) >= out
        finished[0] = True
        for i, place, done in zip(order, finished.cumsum(), finished, strict=True):
            rows.append(
                {
                    "date": START + timedelta(4 * race),
                    "race": f"Round {race + 1}",
                    "discipline": disciplines[race % len(disciplines)],
                    "athlete": name(first + i),
                    "place": int(place) if done else None,
                    "status": None if done else "DNF",
                    "sex": sex,
                    "nation": NATIONS[i % len(NATIONS)],
                }
            )
    return pl.DataFrame(rows, schema_overrides={"status": pl.String, "place": pl.Int64})


def linked(*sources):
    tables = read_races(list(sources))
    return assemble(tables, sport_of(tables))


def start_list(history, athletes, **columns):
    """A model's start list for the race after the history's last."""
    rows = history.tail(1).drop(OUTCOME).drop("athlete", "nation")
    rows = rows.join(pl.DataFrame({"athlete": athletes}), how="cross")
    usual = {"date": pl.col("date") + timedelta(4), "nation": pl.lit("NOR"), "p_start": 1.0}
    return rows.with_columns(**usual | columns)


def typed(folder, text, file="typed.csv"):
    path = folder / file
    path.write_text("\n".join(line.strip() for line in text.strip().splitlines()) + "\n", "utf-8")
    return path
