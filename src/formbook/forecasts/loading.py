"""Load a competition: what a run may see, and how far the competition has got by that."""

import re
from typing import NamedTuple

from formbook.competitions.competition import Competition
from formbook.competitions.leagues.season import season_notes
from formbook.competitions.progress import Progress
from formbook.data.readers.cells import season_label
from formbook.data.readers.sheet import WrongFile
from formbook.errors import FormbookError
from formbook.forecasts.spec import ForecastSpec
from formbook.pools.history import History, load
from formbook.pools.seasons import SeasonRequest, open_season

_CLOSE_GAMES = 10  # about half of them go to overtime


class Loaded(NamedTuple):
    history: History
    progress: Progress
    caveats: list[str]  # what was assumed, or is unconfirmed
    doubt: str | None = None  # why the matches to come are not known: there is a table, and no more

    @property
    def competition(self) -> Competition:
        return self.progress.competition


def load_competition(spec: ForecastSpec) -> Loaded:
    loaded = _load(spec)
    if loaded.competition.heeds_overtime:
        _require_marks(loaded.progress)
    return loaded


def _require_marks(progress: Progress) -> None:
    """Points that turn on overtime cannot be counted from results that never show it."""
    played = [match.result for match in progress.table_matches if match.score and match.result]
    close = sum(abs(row["home_score"] - row["away_score"]) == 1 for row in played)
    if close >= _CLOSE_GAMES and not any(row["extra_time"] for row in played):
        raise FormbookError(
            f"{progress.competition.spec.title}: its table counts overtime, but none of {close} "
            'games won by one is marked so. Write such a score like "3-2 OT", add an overtime '
            "column, or count wins alone with --points 2-0."
        )


def _load(spec: ForecastSpec) -> Loaded:
    found = spec.checked().format
    if isinstance(found, Competition):
        found.require_matches(spec.competition)
        history = load(found.spec.pool, spec.request, found, spec.order)
        return Loaded(history, history.progress[0], list(found.spec.notes))
    label = None if spec.season is None else season_label(str(spec.season))
    if label and found.spec and not re.fullmatch(r"\d{4}(/\d\d)?", label):
        raise FormbookError(f'--season "{label}": write it as 2026/27, or as 2026.')
    asked = SeasonRequest(
        label,
        spec.division,
        spec.stage,
        spec.pool,
        spec.meetings,
        spec.withdrawn,
        spec.order,
        spec.points,
    )
    try:
        history, season, caveats, doubt = open_season(found, spec.request, asked)
    except WrongFile:
        from formbook.data.readers.races.results import holds_races

        if found.spec or not holds_races(spec.competition, None, spec.encoding):
            raise
        raise FormbookError(
            "These are results of races. Give them as --results, to `formbook race` with a "
            "start list, or to `formbook forecast` with a championship or a calendar."
        ) from None
    progress = season.progress()
    history.notes += season_notes(progress)
    return Loaded(history, progress, caveats, doubt)
