"""A forecast whose ratings are moved towards a market, beside the model's own."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.adjustments.market import books, search
from formbook.adjustments.market.moves import Moves
from formbook.arrays import Floats
from formbook.data import cache
from formbook.data.readers.sources import name_of
from formbook.errors import FormbookError, some_of
from formbook.forecasts.arguments import several
from formbook.forecasts.market_prices import MarketPrices, usable
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.result import Forecast
from formbook.forecasts.spec import ForecastSpec
from formbook.forecasts.team_chances import by_event
from formbook.goals import implied
from formbook.notes import Note, Remedy

_WEIGHT = 0.5
_PATHS = 32_768, 200_000  # the fewest and the most in the search's last trial
_CONTRADICTION = 0.1  # between a price and what the simulation holds for certain
_RESULTS = ("home_win", "draw", "away_win")
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("event", "team", "opponent"), pl.String),
    "date": pl.Date,
    **dict.fromkeys(("p_model", "p_market", "p_final", "p_quoted", "move"), pl.Float64),
}


class MarketForecast(NamedTuple):
    pipeline: Pipeline
    forecast: Forecast


def towards_market(own: Pipeline, spec: ForecastSpec) -> MarketForecast:
    """`own` is the model's own, and stays so. `spec` has the prices and their weight."""
    own.history.sport.require_football("--market")
    weight = _WEIGHT if spec.market_weight is None else spec.market_weight
    if not 0 <= weight <= 1:
        raise FormbookError(f"--market-weight is {weight:g}; give a share from 0 to 1.")
    prices = usable(own, spec)
    if not (prices.prizes or prices.matches):
        plain, unused = report(own), "No price could be used, so this is the model's own forecast."
        return MarketForecast(own, replace(plain, notes=[*plain.notes, *prices.notes, unused]))
    market = _Market(own, prices, weight)
    final = _moved(own, market.moves()) if weight else own
    forecast, compared = report(final), market.compared(final)
    sources = [Path(name_of(source)).name for source in several(spec.market)]
    label = (
        f"Moved {weight:.0%} of the way to the market's prices in {some_of(sources)}. "
        "This is not the model's own forecast, and is not scored as that."
    )
    settings = {"weight": weight, "sources": sources, "priced": prices.day and str(prices.day)}
    settings["prices_hash"] = cache.digest(compared["event", "team", "opponent", "p_quoted"].rows())
    made = forecast.provenance
    return MarketForecast(
        final,
        replace(
            forecast,
            teams=_beside(forecast.teams, compared.filter(pl.col("opponent").is_null())),
            market=compared,
            notes=[*forecast.notes, *[label] * bool(weight), *prices.notes, *market.notes(final)],
            provenance=replace(made, configuration=made.configuration | {"market": settings}),
        ),
    )


class _Market:
    """Prices are met before any what-if, and a prize's as the competition stood on their day."""

    def __init__(self, own: Pipeline, prices: MarketPrices, weight: float) -> None:
        self._own, self._prices, self._weight = own, prices, weight
        self._now = Pipeline(own.spec.changed(given=())) if own.spec.conditions else own
        real, day = self._now.progress, prices.day
        self._since = [
            row
            for row, match in enumerate(real.matches)
            if match.result and match.day and day and match.day >= day
        ]
        self._then = self._now
        if self._since:
            self._then = Pipeline(
                own.spec.changed(given=(), as_of=day, season=own.competition.season)
            )
            if self._then.competition.teams != own.competition.teams:
                raise FormbookError(
                    f"--market: the teams were not the same on {day}. Give later prices."
                )
        # A what-if may add the ties that it makes certain, and so move a match to another row.
        place = {match.key: row for row, match in enumerate(own.progress.matches)}
        self._rows = [place[real.matches[row].key] for row in prices.matches]
        self._start = by_event(self._then) if prices.prizes else {}
        self._books = {prize: self._book(prize, quoted) for prize, quoted in prices.prizes.items()}

    def moves(self) -> Moves:
        now, teams = self._now, self._now.competition.teams
        errors = now.whole.model.errors(teams, now.adjuster.on)
        moves = Moves(np.zeros(2 * len(teams)))
        if self._since:
            played = np.bincount(now.progress.sides[self._since].ravel(), minlength=len(teams))
            moves = self._to_prizes(moves).faded(played.astype(float), errors)
        if rows := list(self._prices.matches):
            moves = moves.with_matches(rows, self._to_matches(), now.progress.sides[rows], errors)
        moves = moves if self._since else self._to_prizes(moves)
        return replace(moves, priced=dict(zip(self._rows, moves.priced.values(), strict=True)))

    def compared(self, final: Pipeline) -> pl.DataFrame:
        """A row for each priced team and prize, and three for each priced match."""
        teams, market, rows = final.competition.teams, final.adjuster.market, list[Any]()
        moves = market.strengths if market else np.zeros(len(teams))
        for prize, book in self._books.items():
            quoted = self._prices.prizes[prize]
            before, after = (by_event(each)[prize] for each in (self._own, final))
            for k in np.argsort(-quoted, kind="stable")[: np.isfinite(quoted).sum()]:
                figures = before[k], book.chances[k], after[k], quoted[k], moves[k]
                rows.append((prize, teams[k], None, self._prices.day, *figures))
        before, after = (_outcomes(each, self._rows) for each in (self._own, final))
        of_matches = zip(self._rows, before, self._prices.matches.values(), after, strict=True)
        for row, *chances in of_matches:
            match = final.progress.matches[row]
            for result, model, priced, last in zip(_RESULTS, *chances, strict=True):
                rows.append((result, *match[:2], match.day, model, priced, last, priced, None))
        return pl.DataFrame(rows, _COLUMNS, orient="row").fill_nan(None)

    def notes(self, final: Pipeline) -> Iterator[str]:
        teams = np.array(final.competition.teams)
        if self._since:
            yield (
                f"The prizes were priced on {self._prices.day}, {len(self._since)} matches ago. "
                "The ratings were moved as of then, and the move fades with each match since."
            )
        for prize, book in self._books.items():
            name = prize.replace("_", " ")
            if book.margin is None:
                text = f"Assumed: the prices for {name} have no margin, as only some are listed."
                yield Note(text, Remedy("List every team to have it taken out."))
            if book.floors.any():
                yield (
                    f"Floor prices for {name}, which say only that a chance is small, move "
                    f"nothing: {some_of(teams[book.floors].tolist())}."
                )
            if self._then is self._own:
                wanted = self._wanted(prize)
                noise = np.sqrt(wanted * (1 - wanted) / min(final.run.sims, _PATHS[1]))
                if (far := abs(by_event(final)[prize] - wanted) > 0.01 + 5 * noise).any():
                    yield (
                        f"No ratings meet all the prices. Those for {name} are met only in "
                        f"part: {some_of(teams[far].tolist())}."
                    )

    def _book(self, prize: str, quoted: Floats) -> books.Book:
        own, teams = self._start[prize], self._own.competition.teams
        for k in np.flatnonzero(np.isin(own, (0, 1)) & (abs(quoted - own) > _CONTRADICTION)):
            raise FormbookError(
                f"--market gives {teams[k]} {quoted[k]:.0%} for {prize}, which happens in "
                f"{'every' if own[k] else 'no'} simulation. If the prices are older than the "
                "results, give their day in a column `date`."
            )
        book = books.fair(quoted, own, self._prices.as_chances)
        if book.margin is not None and not 0.7 < np.nansum(quoted) / own.sum() < 2:
            raise FormbookError(
                f"--market: the prices for {prize} add up to {np.nansum(quoted):.0%}, and the "
                f"chances of all teams to {own.sum():.0%}. Check the prize and the column's name."
            )
        return book

    def _wanted(self, prize: str) -> Floats:
        own = self._start[prize]
        return own + self._weight * (self._books[prize].chances - own)

    def _to_prizes(self, moves: Moves) -> Moves:
        then, prizes = self._then, list(self._books)
        if all(np.isnan(book.chances).all() for book in self._books.values()):
            return moves
        paths = int(np.clip(then.run.sims, *_PATHS))

        def trial(added: Floats, sims: int) -> Floats:
            # Paths are played in whole batches for each seed, so a small trial has one seed.
            run = replace(then.run, sims=sims, seeds=then.run.seeds if sims == paths else 1)
            kind = "drift" if then.kind == "chronological" else then.kind
            adjuster = replace(then.adjuster, market=moves.stronger(added))
            chances = by_event(then.varied(adjuster, run, kind))
            return np.array([chances[prize] for prize in prizes])

        start = np.array([self._start[prize] for prize in prizes])
        if moves.priced or then.run.sims < paths:
            start = trial(np.zeros(start.shape[1]), paths // 2)
        wanted = np.array([self._wanted(prize) for prize in prizes])
        return moves.stronger(search.strengths(trial, start, wanted, paths))

    def _to_matches(self) -> Floats:
        """The shifts at which the priced matches have the chances that are wanted."""
        now, rows = self._now, list(self._prices.matches)
        own, rho = _outcomes(now, rows), now.whole.scores.rho
        wanted = own + self._weight * (np.array(list(self._prices.matches.values())) - own)
        goal, shifts = implied.log_rates(wanted, rho), np.zeros((len(rows), 2))
        for _ in range(4):  # the inverse knows neither the rates' errors nor any dispersion
            shifts += np.nan_to_num(goal - implied.log_rates(_outcomes(now, rows, shifts), rho))
        return shifts


def _moved(own: Pipeline, moves: Moves) -> Pipeline:
    return own.varied(replace(own.adjuster, market=moves), own.run, own.kind)


def _outcomes(pipeline: Pipeline, rows: list[int], shifts: Floats | float = 0.0) -> Floats:
    """The chances of some matches' three results, over an ensemble's members."""
    chances = np.zeros((len(rows), 3))
    for weight, member in zip(pipeline.weights, pipeline.members, strict=True):
        rates = member.rates.take(rows)
        chances += weight * member.scores.outcomes(rates._replace(mean=rates.mean + shifts))
    return chances


def _beside(teams: pl.DataFrame, compared: pl.DataFrame) -> pl.DataFrame:
    """The teams' rows, with the model's own and the market's chance of each priced prize."""
    for (prize,), rows in compared.group_by("event", maintain_order=True):
        both = {f"p_{prize}_{whose}": f"p_{whose}" for whose in ("model", "market")}
        teams = teams.join(rows.select("team", **both), "team", "left", maintain_order="left")
    return teams
