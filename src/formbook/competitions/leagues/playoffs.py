"""The knockouts that follow a league table: its play-off, and matches that decide a level place."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from formbook.arrays import Shorts
from formbook.competitions.facts import Facts
from formbook.competitions.format import EXTRA_TIME_SHARE, Format, Round, Tie
from formbook.competitions.knockout import KnockoutRound
from formbook.competitions.leagues.format import Decider
from formbook.competitions.leagues.season import Season
from formbook.competitions.progress import Meeting, Progress
from formbook.competitions.seating import seat_winner
from formbook.competitions.strengths import Form, Strengths
from formbook.competitions.tournament import Tournament
from formbook.data.matches import SCHEMA
from formbook.errors import FormbookError
from formbook.streams import Stream


class Knockout:
    """A small tournament whose slots are places in the table.

    Given the real `order` of a finished season, it takes up the season's later results.
    """

    def __init__(
        self, season: Season, rounds: Sequence[Round], order: Sequence[str] | None
    ) -> None:
        slots = [slot for stage in rounds for tie in stage.ties for slot in (tie.home, tie.away)]
        self.places = sorted({int(slot) - 1 for slot in slots if slot.isdecimal()})
        if not self.places or not 0 <= self.places[0] <= self.places[-1] < len(season.teams):
            raise FormbookError(f'{season.title}, play_off: name places in the table, as in "3".')
        names = {str(k + 1): order[k] if order else f"place {k + 1}" for k in self.places}

        def named(tie: Tie) -> Tie:
            sides = {
                side: names.get(slot, slot)
                for side, slot in (("home", tie.home), ("away", tie.away))
            }
            return tie.model_copy(update=sides)

        spec = Format(
            title=season.title,
            start=season.start,
            end=season.resumes,
            teams=tuple(names.values()),
            rounds=tuple(r.model_copy(update={"ties": tuple(map(named, r.ties))}) for r in rounds),
        )
        cup = Tournament(season.title, spec)
        self._bracket, self._index, self.facts = cup.bracket, season.index, Facts()
        self.meetings: list[Meeting] = []
        if order:
            rows = pl.DataFrame(season.later, schema=SCHEMA)
            progress = Progress(cup, rows.with_columns(tournament=pl.lit(None, pl.String)))
            self.facts, self.meetings = progress.facts, progress.meetings()
            season.notes += [misfit.message for misfit in progress.misfits if misfit.claimed]
        self.results = [season.later[m.result["row"]] for m in self.meetings if m.result]
        self._rounds = [
            KnockoutRound(stage, self.facts, season.index, EXTRA_TIME_SHARE)
            for stage in cup.bracket.stages
        ]

    @classmethod
    def deciding(cls, season: Season, decider: Decider, order: Sequence[str] | None) -> "Knockout":
        tie = Tie(match=1, home=str(decider.place), away=str(decider.place + 1))
        rules = decider.model_dump(include={"legs", "extra_time"})
        return cls(season, [Round(name="Final", ties=(tie,), grounds="higher", **rules)], order)

    @property
    def winner(self) -> str | None:
        return self.facts.winners.get(self._bracket.main[-1].pairings[0].number)

    def play(
        self, order: Shorts, rank: Shorts, strengths: Strengths, form: Form, stream: Stream
    ) -> Shorts:
        """The winner on each path."""
        seats = np.zeros((self._bracket.size, order.shape[1]), np.int16)
        seats[: len(self.places)] = order[self.places]
        for _, pairing in self._bracket.pairings:
            seat_winner(self._index, self.facts, seats, pairing)
        for number, knockout in enumerate(self._rounds):
            knockout.play(seats, strengths, form, rank, stream / number)
        return seats[self._bracket.champion]
