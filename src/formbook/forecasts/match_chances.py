"""A forecast's tables about matches: their chances, and what is at stake in them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.competitions.events import CHAMPION
from formbook.competitions.stakes import shares
from formbook.data.geography import climate
from formbook.data.matches import SIDES
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.prediction import Prediction

OUTCOMES = ("p_home_win", "p_draw", "p_away_win")

_TEXT = pl.String
_FACTS = {
    "m": pl.Int64,
    "round": _TEXT,
    "leg": pl.Int64,
    "date": pl.Date,
    "date_estimated": pl.Boolean,
}
_FACTS |= dict.fromkeys(("time", "group", "home", "away", "venue", "venue_country"), _TEXT)
_FACTS |= {"altitude_m": pl.Int64, "host": _TEXT, "locked_score": _TEXT, "shootout_winner": _TEXT}
_STAKES = {"m": pl.Int64, "date": pl.Date} | dict.fromkeys(("home", "away", "team", "event"), _TEXT)
_STAKES |= dict.fromkeys(("p_if_win", "p_if_draw", "p_if_loss"), pl.Float64)


def matches(pipeline: Pipeline, elo: Mapping[str, float] | None) -> pl.DataFrame:
    """A league lists the matches that it has left, by date. Others list all, stage by stage."""
    competition, listed = pipeline.competition, pipeline.progress.matches
    rows = [k for k, m in enumerate(listed) if m.certain and not (competition.season and m.result)]
    facts = pl.DataFrame(
        [
            (
                *(
                    m.number,
                    "group" if m.stage is competition.groups or not m.stage else m.stage.key,
                ),
                *(m.leg + 1, m.day, m.estimated, m.setting.time, m.group, m.home, m.away),
                *(m.setting.venue, m.setting.country, m.setting.altitude_m, m.host, m.score),
                m.result and m.result["shootout_winner"],
            )
            for m in (listed[k] for k in rows)
        ],
        _FACTS,
        orient="row",
    )
    members = {id(member.fit): member for member in pipeline.members}
    frame = pipeline.fit.mixed(lambda part: facts.hstack(_chances(members[id(part)], rows)))
    if elo is None:
        unused = (
            "time",
            "group",
            "venue",
            "venue_country",
            "altitude_m",
            "locked_score",
            "shootout_winner",
        )
        return frame.drop(unused).sort("date", "home")
    order = [competition.stages.index(listed[k].stage or competition.stages[0]) for k in rows]
    frame = frame.hstack(_circumstances(pipeline.whole.adjusted, elo)[rows])
    return frame.sort(
        pl.Series(order, dtype=pl.Int64).clip(0, None if competition.spec.stages else 1), "m", "leg"
    )


def stakes(pipeline: Pipeline) -> pl.DataFrame:
    """One row for each side of each coming match, and each event that is still open to it."""
    competition, progress, rows = pipeline.competition, pipeline.progress, []
    events = competition.stake_events
    for position, counts in zip(
        pipeline.simulations[0].watched, pipeline.tally.stakes, strict=True
    ):
        match, chances = progress.matches[position], shares(counts[..., 1:], counts[..., :1])
        off_the_road = match.knockout and match.knockout.placing and not competition.prizes
        for side, team in enumerate(
            () if match.given or off_the_road else (match.home, match.away)
        ):
            for k, event in enumerate(events):
                # After the tables, only the title and the prizes that a tie can still move count.
                if (
                    not match.knockout
                    or event == CHAMPION
                    or (chances[side, 0, k] != chances[side, 2, k] and event in competition.prizes)
                ):
                    rows.append(
                        (
                            match.number,
                            match.day,
                            match.home,
                            match.away,
                            team,
                            event,
                            *chances[side, :, k],
                        )
                    )
    frame = pl.DataFrame(rows, _STAKES, orient="row").fill_nan(None)
    return (
        frame.with_columns(zone="event").sort("date", maintain_order=True)
        if competition.season
        else frame
    )


def _chances(prediction: Prediction, rows: list[int]) -> pl.DataFrame:
    """Null where a snapshot has kept no forecast of a played match."""
    rates = prediction.rates.take(rows)
    known, outcomes = ~np.isnan(rates.mean[:, 0]), np.full((len(rows), 3), np.nan)
    outcomes[known] = prediction.scores.outcomes(rates.take(known))
    figures = np.hstack([rates.expected_goals(), outcomes])
    return pl.DataFrame(
        dict(zip(("lam_home", "lam_away", *OUTCOMES), figures.T, strict=True))
    ).fill_nan(None)


def _circumstances(adjusted: Adjusted, elo: Mapping[str, float]) -> pl.DataFrame:
    """Each side's Elo and journey, and its Elo with every adjustment that is stated in points."""
    fixtures = adjusted.fixtures
    rated = np.array(
        [[elo.get(team, np.nan) for team in fixtures[f"{side}_team"]] for side in SIDES]
    )
    effective, penalties = rated + adjusted.points().T, 0 - adjusted.points("travel").T
    travelled = any(shift.name == "travel" for shift in adjusted.shifts)
    return fixtures.select(
        *(pl.Series(f"elo_{side}", rated[k]) for k, side in enumerate(SIDES)),
        *(f"{side}_rest_days" for side in SIDES),
        climate(),
        *(pl.Series(f"effective_elo_{side}", effective[k]) for k, side in enumerate(SIDES)),
        *(f"{side}_travel_km" for side in SIDES),
        *(
            pl.when(pl.col(f"{side}_travel_km").is_not_null() & travelled)
            .then(pl.Series(penalties[k]))
            .alias(f"{side}_travel_penalty")
            for k, side in enumerate(SIDES)
        ),
    ).fill_nan(None)
