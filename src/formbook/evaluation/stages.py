"""What a competition's format says of its matches: the stage, and whether a draw stands."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from formbook.competitions.competition import Competition
from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.competitions.result_rows import rows_of
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.merge import merge
from formbook.data.names import Names
from formbook.evaluation.alignment import align

STAGES = pl.Schema(
    {
        "competition": pl.String(),
        "opened": pl.Date(),
        "stage": pl.String(),
        "extra_time_share": pl.Float64(),  # of the 90-minute rates, if a draw is played on
        "second_leg": pl.Boolean(),
        "played_on": pl.Boolean(),  # it did go to extra time, which only hindsight knows
    }
)
_TIME_ZONES = timedelta(1)


def stage_of(match: Match, competition: Competition) -> dict[str, object]:
    """A match's values for `STAGES`. A league's stages are its months."""
    rules, result = match.knockout and match.knockout.rules, match.result
    decisive = bool(rules and rules.extra_time and match.leg >= rules.legs - 1)
    played_on = decisive and result and (result["extra_time"] or result["shootout_winner"])
    by_month = competition.season and not rules and match.day
    return {
        "competition": competition.spec.title,
        "opened": competition.start,
        "stage": f"{match.day:%Y-%m}" if by_month else match.stage and match.stage.title,
        "extra_time_share": competition.spec.extra_time_share if decisive else 0.0,
        "second_leg": bool(decisive and rules and rules.legs > 1),
        "played_on": bool(played_on),
    }


def with_stages(matches: pl.DataFrame, cups: Sequence[Competition]) -> pl.DataFrame:
    """The matches with the columns of `STAGES`, which are null outside these competitions."""
    names, indexed = Names(teams_of(matches), None), matches.with_row_index("row")
    found = [STAGES.to_frame().with_columns(row=pl.lit(None, pl.UInt32))]
    for cup in cups:
        cup = cup.renamed(lambda team: names.find(team) or team)
        near = indexed.filter(
            HAS_RESULT,
            pl.col("date").is_between(cup.start - _TIME_ZONES, cup.end + _TIME_ZONES),
            pl.all_horizontal(pl.col("home_team", "away_team").is_in(cup.teams)),
        )
        rows, near = near["row"], near.drop("row")
        if near.height and (played := _played(cup, near)).height:
            ours = align(near, played)
            found.append(ours.select(*STAGES, row=rows.gather(ours["row"])))
    stages = pl.concat(found).unique("row", keep="first")
    return indexed.drop("stage").join(stages, "row", how="left", maintain_order="left").drop("row")


def _played(cup: Competition, near: pl.DataFrame) -> pl.DataFrame:
    progress = Progress(cup, rows_of(cup, cup.results()))
    if not progress.finished:
        progress = Progress(cup, rows_of(cup, merge([cup.results(), near])))
    return pl.DataFrame(
        {"date": m.day, "home_team": m.home, "away_team": m.away, **stage_of(m, cup)}
        for m in progress.matches
        if m.result
    )
