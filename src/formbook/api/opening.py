"""Opening a competition: telling a tournament from a league, and loading what a run may see."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from formbook.api.arguments import several, within
from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.leagues.season import Season
from formbook.data.readers import Source
from formbook.data.readers.sheet import WrongFile
from formbook.data.readers.tables import season_label
from formbook.errors import FormbookError
from formbook.pools.history import History, Request, load
from formbook.pools.seasons import SeasonRequest, open_season


class Opened(NamedTuple):
    history: History
    season: Season | None  # None for a tournament, which is first in the history's `progress`
    caveats: list[str]  # what had to be assumed of a season


def open_competition(competition: Source, request: Request, asked: SeasonRequest) -> Opened:
    found = catalog.find(competition)
    if isinstance(found, LeagueChoice):
        return open_league(competition, found, request, asked)
    only_for_leagues(asked.options)
    return Opened(load(found.spec.pool, request, found, asked.orders), None, [])


def open_league(
    competition: Source, choice: LeagueChoice, request: Request, asked: SeasonRequest
) -> Opened:
    """Check the options, and put a league's own results file ahead of any others."""
    if asked.season is not None:
        label = season_label(str(asked.season))
        if choice.spec and not re.fullmatch(r"\d{4}(/\d\d)?", label):
            raise FormbookError(f'--season "{label}": write it as 2026/27, or as 2026.')
        asked = replace(asked, season=label)
    if asked.meetings is not None:
        within(asked.meetings, 0, 4, "--meetings")
    if choice.spec is None:
        request = replace(request, results=[competition, *several(request.results)])
    try:
        return Opened(*open_season(choice, request, asked))
    except WrongFile:
        from formbook.data.readers.races import holds_races

        if choice.spec or not holds_races(competition):
            raise
        raise FormbookError(
            "These are results of races. Give them as --results, to `formbook race` with a "
            "start list, or to `formbook forecast` with a championship or a calendar."
        ) from None


def only_for_leagues(options: Mapping[str, object]) -> None:
    for name, value in options.items():
        if value is not None:
            raise FormbookError(f"--{name} is for leagues. A tournament's file says all of that.")
