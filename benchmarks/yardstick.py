"""Walk-forward forecasts by penaltyblog's Dixon-Coles model, laid out as a rival's file."""

from datetime import timedelta

import polars as pl

COLUMNS = ["date", "home_team", "away_team", "p_home", "p_draw", "p_away"]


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


def forecasts(results, start, every, years, decay):
    """Refit at the start of each period, such as "1q". A match that it refuses has no row."""
    tested, rows = results.filter(pl.col("date") >= start), []
    for (refit,), period in tested.group_by(pl.col("date").dt.truncate(every), maintain_order=True):
        window = pl.col("date").is_between(refit - timedelta(365.25 * years), refit, closed="left")
        model = dixon_coles(results.filter(window), decay)
        for day, home, away, neutral in period.select(*COLUMNS[:3], "neutral").iter_rows():
            try:
                grid = model.predict(home, away, neutral_venue=bool(neutral))
            except ValueError:
                continue
            rows.append((day, home, away, *grid.home_draw_away))
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")
