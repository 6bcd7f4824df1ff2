"""Matchday news in a forecast: opening it, and reporting and logging what was decided."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from formbook.adjustments.matchday.caps import Learned
from formbook.adjustments.matchday.layers import MatchdayLayers
from formbook.adjustments.points import conversion
from formbook.adjustments.shifts import Adjusted
from formbook.competitions.competition import Competition
from formbook.competitions.progress import Progress
from formbook.data import cache, journal
from formbook.data.feeds.api_football import NewsPoints
from formbook.data.feeds.items import LAYERS
from formbook.data.home import home
from formbook.data.matches import PLAYED, SIDES
from formbook.notes import Note, Remedy, option
from formbook.pools.fitting import Fit
from formbook.pools.history import History, Request
from formbook.pools.news import gather, live_form
from formbook.pools.policies import Policies
from formbook.pools.snapshot import shipped
from formbook.results import plain

if TYPE_CHECKING:
    from formbook.forecasts.match_result import MatchForecast
    from formbook.forecasts.result import Forecast

Result = TypeVar("Result", "MatchForecast", "Forecast")

_FIGURES = {"xg": ("home_xg",), "shots": ("home_shots", "home_shots_on_target")}


def log_path() -> Path:
    return home() / "matchday.jsonl"


class MatchdayNews:
    """One run's news. Opening it hands the layers to the policies, which lay them on last."""

    def __init__(
        self,
        history: History,
        request: Request,
        fit: Fit,
        policies: Policies,
        cup: Competition | None = None,
    ) -> None:
        self._policies, layers = policies, policies.layers
        self._news = news = gather(history, request, NewsPoints(**layers.points))
        if cup and not cup.season and not _learns_form(fit):
            news.items[:0] = live_form(history, cup)
        if news.items or news.weather or news.elevens:
            from formbook.forecasts.line_ups import add_line_ups
            from formbook.methods.venues.effects import VenueEffect
            from formbook.methods.venues.weather import Weather

            kind = history.kind
            heat = VenueEffect("heat", policies.effects["heat"], conversion(kind))
            weather = Weather(news.weather, heat) if news.weather else None
            learned = _learned(history, fit, kind)
            add_line_ups(news, history, fit, learned.played)
            policies.matchday = MatchdayLayers(
                news.items, layers, learned, conversion(kind), weather
            )

    def close(
        self,
        result: Result,
        stack: Adjusted,
        rows: Collection[int],
        possible: Collection[tuple[date, str]] = (),
    ) -> Result:
        """Add the decisions on some rows of a stack to a forecast, and to the log."""
        layers, matchday = self._policies.layers, self._policies.matchday
        made: pl.DataFrame | None
        made = matchday.decisions(stack, set(rows), possible) if matchday else None
        notes = [*result.notes, *self._news.notes, *self._idle(made)]
        if made is None or made.is_empty():
            return replace(result, notes=notes)
        entries = plain(made)
        news_hash = cache.digest(plain(made.drop("source", "known_at")))
        settings = {"on": sorted(layers.on), "caps": layers.caps, "points": layers.points}
        before = result.provenance
        configuration = before.configuration | {"matchday": settings | {"news_hash": news_hash}}
        run = plain({"pool": before.pool, "as_of": before.cutoff, "news_hash": news_hash})
        try:
            journal.append(log_path(), *(run | entry for entry in entries))
        except OSError as error:
            notes.append(f"The decisions could not be added to matchday.jsonl: {error.strerror}.")
        return replace(
            result,
            notes=notes,
            provenance=replace(before, configuration=configuration),
            fixture_adjustments=stack.to_frame(rows),
            matchday=made,
        )

    def _idle(self, made: pl.DataFrame | None) -> Iterator[str]:
        """A file that was given in vain most often has a wrong date."""
        used = "" if made is None else "".join(f"; {source}," for source in made["source"])
        doubts = "its teams and dates" + ", and {}" * (self._policies.layers.on != {*LAYERS})
        mend = Remedy(f"If it should, check {doubts}.", option("--policies"))
        for name in sorted(self._news.given):
            if f"; {name}," not in used and f"; {name};" not in used:
                yield Note(f"Nothing in {name} changes this forecast.", mend)


def open_ties(progress: Progress, teams: pl.DataFrame, on: date) -> set[tuple[date, str]]:
    """Each day on which a team may yet play a tie whose two sides are not known."""
    numbers, days = {match.number for match in progress.matches if match.knockout}, set()
    for stage in progress.competition.knockouts:
        chance = f"p_reach_{stage.key}"
        left = teams.filter(pl.col(chance) > 0) if chance in teams else teams.clear()
        legs = (leg for tie in stage.pairings if tie.number not in numbers for leg in tie.legs)
        days |= {(max(leg.date or on, on), team) for leg in legs for team in left["team"]}
    return days


def _learned(history: History, fit: Fit, kind: str) -> Learned:
    """Of an ensemble, whatever any member has learned."""
    models = [part.model for _, part in fit.components]
    options = (model.configuration.get("options", {}) for model in models)
    evidence = {name for each in options for name in each.get("evidence", ())}
    read = [pl.col(column).is_not_null() for name in evidence for column in _FIGURES.get(name, ())]
    results = history.matches.filter(PLAYED)

    def days(matches: pl.DataFrame) -> dict[str, list[date]]:
        sides = pl.concat(matches.select("date", team=f"{side}_team") for side in SIDES)
        recent = sides.drop_nulls().sort("date").group_by("team").agg(pl.col("date").tail(100))
        return dict(recent.iter_rows())

    # A snapshot keeps no figures to look at, and the clubs' snapshots were fitted with shots.
    snapshot, with_shots = shipped(history.pool), date.min
    if snapshot and fit.checkpoint and read and kind == "clubs":
        with_shots = min(fit.checkpoint.cutoff, snapshot.whole.cutoff)
    return Learned(
        days(results),
        days(results.filter(pl.any_horizontal(False, *read))),
        with_shots,
        _learns_form(fit),
    )


def _learns_form(fit: Fit) -> bool:
    return any(getattr(part.model, "learns_form", True) for _, part in fit.components)
