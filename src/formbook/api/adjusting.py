"""The fixture policies of one run: applying them, and saying what they did."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from formbook.adjustments.form import Adjusted
from formbook.adjustments.motivation import Motivation
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.timetable import Timetable
from formbook.goals.model import Model
from formbook.goals.scores import ScoreDistribution
from formbook.pools.policies import Choice, Policies
from formbook.pools.provenance import Provenance
from formbook.streams import Stream

Choices = Choice | Sequence[Choice] | None


def listed(choices: Choices) -> list[Choice]:
    return [choices] if isinstance(choices, str | PathLike) else list(choices or ())


def remaining(season: Season, model: Model, policies: Policies) -> Adjusted:
    """The season's remaining matches, with the adjustments that need no table."""
    fixtures = season.fixtures(season.remaining)
    return Adjusted(fixtures, model.rates(fixtures)).then(*policies.standing(model))


def motivated(
    forecast: Adjusted,
    season: Season,
    policies: Policies,
    scores: ScoreDistribution,
    asked: int | None = None,
) -> Adjusted:
    """Add the motivation that today's table gives. No seed changes a match's forecast."""
    stream = Stream("motivation")
    if (policy := policies.motivation) and (left := Timetable(season).today(stream, asked)):
        return forecast.then(Motivation(policy, left, scores, stream))
    return forecast


def recorded(made: Provenance, policies: Policies) -> Provenance:
    if not policies.on:
        return made
    return replace(made, configuration={**made.configuration, "policies": policies.settings()})


def for_match(
    single: Adjusted,
    season: Season | None,
    model: Model,
    policies: Policies,
    scores: ScoreDistribution,
) -> tuple[Adjusted, int]:
    """The remaining matches and this one's row; else the match alone, with motivation put off."""
    home, away, neutral = single.fixtures.select("home_team", "away_team", "neutral").row(0)
    if season and not neutral:
        fixtures = season.fixtures(season.remaining).with_row_index("row")
        for row in fixtures.filter(home_team=home, away_team=away).sort("date")["row"].head(1):
            return motivated(remaining(season, model, policies), season, policies, scores, row), row
    policies.switch("no-motivation")
    return single.then(*policies.standing(model)), 0
