"""The forecast of one match: its chances, markets and causes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any

import polars as pl

from formbook.errors import FormbookError
from formbook.goals.markets import TOTALS, Markets, fair_odds
from formbook.goals.sport_scores import SportScores
from formbook.notes import for_python
from formbook.pools.provenance import Provenance
from formbook.results import Charted, Drawn, plain

if TYPE_CHECKING:
    from formbook.forecasts.live_match import LiveForecast

TIE_LEFT_OPEN = "This game does not settle the tie. For the chance to go through, use `forecast`."


@dataclass(frozen=True, eq=False, repr=False)
class MatchForecast(Markets, Charted):
    """One match: `p_home`, `p_draw`, `p_away`, `over(2.5)`, `score(1, 0)` and more.

    Attributes:
        home: The first team.
        away: The second team.
        rates: Each side's scoring rate, with its uncertainty.
        scores: The distribution of goals at those rates.
        extra_time_share: The rates in extra time, as a share of those in 90 minutes.
        mixture: An ensemble's members, with their weights.
        host: The side with home advantage.
        venue: The venue that was assumed, in words.
        date: The day that it is forecast for.
        fixture_adjustments: The shifts of its scoring rates; None with every policy off.
        explanation: With `explain`, one row for each `step` from an even match to this forecast,
            with `home_change`, `draw_change` and `away_change`. The changes add up exactly.
        styles: How far the two playing styles would move the forecast. They are not part of it.
        matchday: The team news that was applied, as in a `Forecast`.
        extra_time: Whether it may go to extra time; None if it is no known fixture.
        first_leg_lead: In a second leg, the goals by which the first team leads the tie.
        settles_tie: False in a first leg or an early game of a series, which have no `through`.
            None outside a knockout.

    Example:
        >>> game = fb.match("Japan", "Iran", neutral=True)
        >>> game.score(1, 0) < game.p_home
        True
    """

    home: str
    away: str
    host: str | None
    venue: str
    date: date
    notes: list[str]
    provenance: Provenance
    fixture_adjustments: pl.DataFrame | None = None
    explanation: pl.DataFrame | None = None
    styles: dict[str, Any] | None = None
    matchday: pl.DataFrame | None = None
    extra_time: bool | None = None
    first_leg_lead: int = field(default=0, kw_only=True)
    settles_tie: bool | None = field(default=None, kw_only=True)

    @property
    def title(self) -> str:
        return f"{self.home} v {self.away}"

    @property
    def period(self) -> str:
        """What its chances are for."""
        return "After 90 minutes" if self.is_football else "At the end"

    @property
    def is_football(self) -> bool:
        return not isinstance(self.scores, SportScores)

    def __repr__(self) -> str:
        chances = f"{self.p_home:.1%} / {self.p_draw:.1%} / {self.p_away:.1%}"
        head = f"{self.title}: {chances}"
        if self.provenance.results_to:
            head += f", on results to {self.provenance.results_to}"
        return "\n".join([head, self.venue, *for_python(self.notes)])

    @property
    def may_be_decider(self) -> bool:
        """Whether it settles a tie, or is no known fixture and so might."""
        return self.extra_time is None or bool(self.settles_tie)

    @cached_property
    def through(self) -> float:
        if self.settles_tie is False:
            raise FormbookError(TIE_LEFT_OPEN)
        return super().through

    def _through(self) -> float:
        if not self.first_leg_lead:
            return super()._through()
        from formbook.forecasts.live_match import live

        return live(self, 0, None, None).through

    def live(
        self,
        minute: float | str | None = None,
        score: str | Sequence[int] | None = None,
        red: str | Sequence[str] | None = None,
    ) -> "LiveForecast":
        """The same match in progress, as in `live(minute=63, score=(1, 0), red="away")`."""
        from formbook.forecasts.live_match import live

        self.scores.require_football("A match in progress")
        return live(self, minute, score, red)

    def _draw(self, subjects: ModuleType) -> Drawn:
        chances = (self.p_home, self.p_draw, self.p_away)
        facts = self.to_dict() | dict(zip(subjects.OUTCOMES, chances, strict=True))
        facts |= {"grid": self.grid, "sport": self.provenance.sport}
        return subjects.outcome(facts), subjects.scores(facts), subjects.causes(facts)

    def to_frame(self) -> pl.DataFrame:
        """One row a score."""
        cells = [(h, a, p) for h, row in enumerate(self.grid.tolist()) for a, p in enumerate(row)]
        return pl.DataFrame(cells, schema=["home_score", "away_score", "p"], orient="row")

    def handicaps(self) -> list[dict[str, Any]]:
        """The home side's lines around the most even one."""
        goals = self.expected_goals
        centre = round(4 * (goals[1] - goals[0]))
        quarters = [q / 4 for q in range(centre - 3, centre + 4)]
        usual = quarters if self.is_football else self._around(goals[1] - goals[0])
        lines = {line: self.handicap(line) for line in usual}
        return [
            {
                "line": line,
                **shares._asdict(),
                "home_odds": shares.fair_odds,
                "away_odds": shares._replace(win=shares.lose, lose=shares.win).fair_odds,
            }
            for line, shares in lines.items()
        ]

    def totals(self) -> list[dict[str, float]]:
        lines = TOTALS if self.is_football else self._around(sum(self.expected_goals))
        return [{"line": n, "over": self.over(n), "under": self.under(n)} for n in lines]

    def _around(self, centre: float) -> list[float]:
        """Five lines that end in a half, further apart where scores are higher."""
        step = max(round(math.sqrt(sum(self.expected_goals)) / 3), 1)
        return [math.floor(centre) + 0.5 + step * k for k in range(-2, 3)]

    def to_dict(self) -> dict[str, Any]:
        outcomes = {"home": self.p_home, "draw": self.p_draw, "away": self.p_away}
        level = zip(outcomes, self.in_regulation, strict=True)
        facts = ("home", "away", "date", "venue", "host", "notes")
        optional = ("fixture_adjustments", "matchday", "explanation", "styles")
        present = (name for name in optional if getattr(self, name) is not None)
        through = None if self.settles_tie is False else self.through
        return plain(
            {
                **{name: getattr(self, name) for name in (*facts, *present)},
                "neutral": self.host is None,
                **{f"p_{name}": chance for name, chance in outcomes.items()},
                **{f"p_{name}_in_regulation": p for name, p in level if self.scores.has_overtime},
                "fair_odds": {name: fair_odds(chance) for name, chance in outcomes.items()},
                "expected_goals": dict(zip(("home", "away"), self.expected_goals, strict=True)),
                "likeliest_scores": [
                    {"score": f"{home}-{away}", "p": chance}
                    for home, away, chance in self.likeliest_scores()
                ],
                "totals": self.totals(),
                "p_both_score": self.both_to_score,
                "asian_handicaps": self.handicaps(),
                "p_home_through": through,
                "p_away_through": None if through is None else 1 - through,
                "provenance": self.provenance,
            }
        )
