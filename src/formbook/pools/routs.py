"""Tell a slip of the keys, such as 21-0 for 2-1, from a real rout."""

from datetime import timedelta

import polars as pl

from formbook.data.conflicts import describe, warn_of
from formbook.data.matches import MOST_GOALS, PLAYED, Row, place
from formbook.errors import FormbookError
from formbook.goals.registry import create
from formbook.pools.snapshot import TeamSnapshot, shipped

_ROUT = 10  # goals: fewer take one key
_ODD, _ABSURD = (2, 5), (2.5, 7)  # times the goals expected, and so many more
_ENOUGH = 8  # results that show what to expect
_A_HISTORY = 1000  # results, among which an old slip changes little
_MET = 3  # matches that show as much of one team
_COMMON = 3  # routs that are no run of slips
_LOW_SCORING = 4  # a side's mean score, below which the sport has such limits
_LATELY = timedelta(365)

_HIGH = pl.max_horizontal("home_score", "away_score")
_AT_HOME = pl.col("home_score") >= pl.col("away_score")
_SIDES = {
    "winner": pl.when(_AT_HOME).then("home_team").otherwise("away_team"),
    "loser": pl.when(_AT_HOME).then("away_team").otherwise("home_team"),
}


def check_routs(pool: str | None, new: pl.DataFrame, matches: pl.DataFrame) -> None:
    """Refuse a typed score far beyond what its teams lead one to expect. `matches` includes `new`.

    One that is only odd, or old, or of teams that are little known, is reported.
    """
    routs = new.filter("typed", PLAYED, _HIGH >= _ROUT).drop_nulls("date")
    if routs.is_empty():
        return
    latest, snapshot = matches.filter(PLAYED)["date"].max(), shipped(pool)
    routs = routs.with_columns(goals=_HIGH, **_SIDES)
    routs = _by_ratings(routs, snapshot) if snapshot else _by_results(routs, matches.filter(PLAYED))
    goals, expected = pl.col("goals"), pl.col("expected")
    odd, absurd = (goals > times * expected + more for times, more in (_ODD, _ABSURD))
    recent = pl.col("date") > pl.lit(latest, pl.Date) - _LATELY
    slips = routs.filter((absurd & recent & pl.col("known")) | (odd & (goals > MOST_GOALS)))

    def doubt(row: Row) -> str:
        return (
            f"{describe(row)} looks like a slip, as {row['winner']} would seldom score half as "
            "many."
        )

    for row in slips.iter_rows(named=True):
        raise FormbookError(
            f"{place(row)}: {doubt(row)} Correct it. If it is right, mark it as awarded, which "
            "counts it in tables and keeps it out of the ratings."
        )
    warn_of(routs.filter(odd, recent | (new.height < _A_HISTORY)), doubt)


def _by_ratings(routs: pl.DataFrame, snapshot: TeamSnapshot) -> pl.DataFrame:
    """Those that are not shipped, with the winner's `expected` goals by the shipped ratings."""
    routs = snapshot.news(routs)[1]
    model = snapshot.restore(create("dynamic", kind=snapshot.kind), snapshot.checkpoints[-1])
    day = pl.lit(snapshot.checkpoints[-1].cutoff)
    home, away = map(pl.Series, model.rates(routs.with_columns(date=day)).expected_goals().T)
    return routs.with_columns(
        expected=pl.when(_AT_HOME).then(home).otherwise(away),
        known=pl.all_horizontal(pl.col(*_SIDES).is_in(snapshot.teams)),
    )


def _by_results(routs: pl.DataFrame, played: pl.DataFrame) -> pl.DataFrame:
    """The same, by what the winner scores and the loser concedes in their other matches."""
    sides = pl.concat(
        played.select(winner=f"{one}_team", loser=f"{other}_team", goals=f"{one}_score")
        for one, other in (("home", "away"), ("away", "home"))
    )
    usual = sides.select(pl.col("goals").clip(0, MOST_GOALS).mean()).item() or 1.0
    if played.height < _ENOUGH:  # only a score that football has never seen stands out
        low = sides.select(pl.col("goals").median()).item() or 0
        routs = routs.filter(pl.col("goals") > MOST_GOALS, played.height > 1 and low < _LOW_SCORING)
        return routs.with_columns(expected=pl.lit(low), known=False)
    expected, known = pl.lit(usual), pl.lit(True)
    for side in _SIDES:
        total, others = pl.col(f"{side}_goals") - pl.col("goals"), pl.col(f"{side}_matches") - 1
        records = sides.group_by(side).agg(
            pl.col("goals").sum().alias(f"{side}_goals"), pl.len().alias(f"{side}_matches")
        )
        routs = routs.join(records, side, maintain_order="left")
        expected *= ((total + usual) / (others + 1) / usual).clip(1)
        known &= others >= _MET
    # Where routs are common, as among nations, so few matches understate the gaps.
    expected = expected.clip(sides["goals"].top_k(_COMMON).sort()[0] / _ABSURD[0])
    return routs.with_columns(expected=expected, known=known).filter(usual < _LOW_SCORING)
