"""The canonical race table: one row for each athlete in each race, team members included."""

import polars as pl

UNNAMED = "Race"
"""The discipline of results that state none."""

# Null always means "not known".
SCHEMA = pl.Schema(
    {
        "date": pl.Date(),
        "race": pl.String(),  # the source's own label; with the next two, it tells races apart
        "discipline": pl.String(),
        "category": pl.String(),  # the race's: M, W or Mixed
        "venue": pl.String(),
        "country": pl.String(),
        "level": pl.String(),  # "World Cup", "OWG", as the source has it
        "elevation": pl.Float64(),  # metres
        "hill_size": pl.Float64(),
        "finishers_only": pl.Boolean(),  # the source leaves out everyone without a place
        "athlete": pl.String(),
        "athlete_id": pl.String(),  # "ibu:BTNOR11605199301": who issued it, and the id
        "sex": pl.String(),  # M or W
        "nation": pl.String(),  # an Olympic code, where the name is known to have one
        "team": pl.String(),  # null in an individual race. Members carry the team's place
        "leg": pl.Int16(),
        "bib": pl.Int32(),
        "gap": pl.Float64(),  # seconds behind the first starter of a pursuit
        "place": pl.Int32(),
        # finished, lapped, eliminated, dnf, dsq, dns, or unranked if no reason is given
        "status": pl.String(),
        "time": pl.Float64(),  # seconds; a team member's own leg
        "course_time": pl.Float64(),  # seconds on skis, without the shooting range
        "source": pl.String(),
        "line": pl.Int32(),
        "typed": pl.Boolean(),
    }
)

RACE = ("source", "date", "race", "discipline", "category")
"""The columns that identify a race as it was read."""

OUTCOME = ("place", "status", "time", "course_time")
"""The columns that are not known before the start."""

STARTED = pl.col("status") != "dns"
INDIVIDUAL = pl.col("team").is_null()

SEASON = pl.col("date").dt.year() + (pl.col("date").dt.month() >= 7).cast(pl.Int32)
"""The year in which a winter ends."""
