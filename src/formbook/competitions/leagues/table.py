"""The real table of a season, with the rule that decided each place."""

import numpy as np

from formbook.competitions.leagues.playoffs import Knockout
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.standings import Standings
from formbook.competitions.table import Rows, columns, decide
from formbook.competitions.tiebreaks import LOTS
from formbook.errors import FormbookError
from formbook.streams import Stream

DECIDER = "deciding_match"


class SeasonTable:
    """`rows` are in table order. The knockouts hold any real results that followed the season."""

    def __init__(self, season: Season, seed: int) -> None:
        self._season, stream = season, Stream(str(seed))
        standings = Standings(season, season.scores, stream)
        over = np.full(len(season.teams), season.finished)
        if season.split_on:
            standings.settle()
            self._check_halves(standings)
            standings = Standings(season, season.scores, stream, standings)
        decided = decide(standings.ranking, standings.rules, standings.figure, over)
        totals = columns(standings.record)
        forfeits = season.sides[[match.lost_by_both for match in season.matches]].ravel()
        for column in ("played", "lost"):
            np.add.at(totals[column], forfeits, 1)
        totals |= {"adjustment": season.adjusted()[:, 0], "points": standings.points[:, 0]}
        rows: Rows = [
            {
                "team": season.teams[team],
                **{name: int(total[team]) for name, total in totals.items()},
                "decided_by": decided[team],
            }
            for team in np.argsort(standings.ranking.rank[:, 0])
        ]

        def order() -> list[str] | None:
            return [row["team"] for row in rows] if season.finished else None

        rules = season.rules
        self.deciders = [Knockout.deciding(season, decider, order()) for decider in rules.deciders]
        for tie in self.deciders:
            pair = rows[tie.places[0] : tie.places[1] + 1]
            if tie.winner and pair[0]["points"] == pair[1]["points"]:
                pair.sort(key=lambda row: row["team"] != tie.winner)
                rows[tie.places[0] : tie.places[1] + 1] = [
                    r | {"decided_by": DECIDER} for r in pair
                ]
        self.play_off = Knockout(season, rules.play_off.rounds, order()) if rules.play_off else None
        used = [row for tie in (*self.deciders, self.play_off) if tie for row in tie.results]
        season.report_surplus([row for row in season.later if row not in used])
        ruled = self.play_off or self.deciders
        phase = not season.meetings or (not ruled and season.plays_on(rows[0]["team"]))
        settled = season.finished and not phase
        self.champion: str | None = rows[0]["team"] if settled else None
        if by_lot := [row["team"] for row in rows if row["decided_by"] == LOTS]:
            season.notes.append(
                f"{', '.join(by_lot)}: placed by a seeded draw of lots. "
                "Give the real order with --order."
            )
        self.rows = [{"group": None, "position": k, **row} for k, row in enumerate(rows, 1)]

    def _check_halves(self, first: Standings) -> None:
        season = self._season
        assert season.rules.split
        top = first.ranking.rank[:, 0] < season.rules.split.top
        for match in season.matches[season.regular :]:
            if match.score and top[season.index[match.home]] != top[season.index[match.away]]:
                raise FormbookError(
                    f"{season.title}: {match.home} v {match.away} on {match.date} comes after the "
                    "split, but the table puts them in different halves. Add any missing point "
                    "adjustment with `formbook add`, or settle a level place with --order."
                )
