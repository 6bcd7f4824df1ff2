"""What is at stake in a tournament's coming matches."""

from collections.abc import Iterator

import polars as pl

from formbook.arrays import Floats
from formbook.competitions.progress import Meeting
from formbook.competitions.scenario import Scenario
from formbook.competitions.stakes import EVENTS, shares
from formbook.competitions.tally import Scorer, Tally

_SCHEMA = (
    {"m": pl.Int64, "date": pl.Date}
    | dict.fromkeys(("home", "away", "team", "event"), pl.String)
    | dict.fromkeys(("p_if_win", "p_if_draw", "p_if_loss"), pl.Float64)
)


def stakes(scenario: Scenario, tally: Tally) -> pl.DataFrame:
    """One row for each side of each coming match, and each event."""
    scorer, coming = Scorer(scenario.progress.tournament), scenario.coming()
    counted = dict(zip(scenario.unlocked, tally.stakes, strict=True))
    rows, ties = [], set[int]()
    for position, m in coming.items():
        if m.stage is None:
            chances = shares(counted[position][..., 1:], counted[position][..., :1])
            found = [
                (team, event, *chances[side, :, k])
                for side, team in enumerate((m.home, m.away))
                for k, event in enumerate(EVENTS)
                if event in scorer.seats
            ]
        elif m.stage.placing or m.number in ties:
            continue
        else:
            found = [
                (team, "champion", title, None, 0.0)
                for team, title in _titles(scenario, m, scorer, tally)
            ]
            ties.add(m.number)
        rows += [(m.number, m.day, m.home, m.away, *row) for row in found]
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def _titles(
    scenario: Scenario, tie: Meeting, scorer: Scorer, tally: Tally
) -> Iterator[tuple[str, Floats]]:
    """A champion has won this tie, so the chance is that of the title over that of the win."""
    cup, hits = scenario.progress.tournament, tally.hits.sum(axis=0)
    road = [*(f"reach_{stage.key}" for stage in cup.bracket.main), "champion"]
    assert tie.stage
    onward = road[cup.bracket.main.index(tie.stage) + 1]
    titles = shares(*(hits[scorer.events.index(event)] for event in ("champion", onward)))
    return ((team, titles[cup.index[team]]) for team in (tie.home, tie.away))
