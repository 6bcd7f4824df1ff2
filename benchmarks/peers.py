"""penaltyblog's Dixon-Coles model, the peer for both speed and accuracy."""

from datetime import timedelta

import polars as pl

COLUMNS = ["date", "home_team", "away_team", "p_home", "p_draw", "p_away"]
NATIONS = {"years": 10, "decay": 0.0008}  # the decay is a day's
CLUBS = {"years": 3, "decay": 0.0018}


def dixon_coles(matches, decay):
    from penaltyblog.models import DixonColesGoalModel

    ages = (matches["date"].max() - matches["date"]).dt.total_days()
    model = DixonColesGoalModel(
        *(matches[c].to_list() for c in ("home_score", "away_score", "home_team", "away_team")),
        weights=(-decay * ages).exp().to_list(),
        neutral_venue=matches["neutral"].fill_null(False).cast(pl.Int64).to_list(),
    )
    model.fit()
    return model


def fit(results, day, years, decay):
    """The model on the years before a day."""
    window = pl.col("date").is_between(day - timedelta(365.25 * years), day, closed="left")
    return dixon_coles(results.filter(window), decay)


def forecasts(results, start, every, years, decay):
    """Refit at the start of each period, such as "1q". A match that it refuses has no row."""
    tested, rows = results.filter(pl.col("date") >= start), []
    for (refit,), period in tested.group_by(pl.col("date").dt.truncate(every), maintain_order=True):
        model = fit(results, refit, years, decay)
        for day, home, away, neutral in period.select(*COLUMNS[:3], "neutral").iter_rows():
            try:
                grid = model.predict(home, away, neutral_venue=bool(neutral))
            except ValueError:
                continue
            rows.append((day, home, away, *grid.home_draw_away))
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")
