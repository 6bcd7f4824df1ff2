"""The ratings that a site lists: a pool's teams and leagues, or its athletes by discipline."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from formbook.data.clubs import EUROPE
from formbook.errors import FormbookError
from formbook.forecasts.ratings import RatingsSpec, rate_fit
from formbook.forecasts.spec import ForecastSpec
from formbook.goals.registry import is_resumable
from formbook.pools.catalog import known_pools
from formbook.pools.fitting import Fit
from formbook.pools.history import History
from formbook.results import plain
from formbook.site.figures import NORMAL_90, Json
from formbook.site.race_facts import sport_title

if TYPE_CHECKING:
    from formbook.forecasts.race_stages import RaceStage

_SEXES = {"M": "men", "W": "women"}


class RatingList(NamedTuple):
    """Those who can be compared, best first, each with a `name`, a `rank` and a `rating`."""

    title: str
    rows: Sequence[Json]
    discipline: str = ""
    thin: str | None = None  # how its recent results fall short


class PoolRatings(NamedTuple):
    lists: Sequence[RatingList]
    leagues: Sequence[Json] = ()


def is_pool(spec: ForecastSpec) -> bool:
    """Whether it names a pool of teams. A competition with the same name comes first."""
    try:
        return not spec.format
    except FormbookError:
        return isinstance(spec.competition, str) and spec.competition in known_pools(of_races=False)


def of_teams(history: History, fitted: Fit, entrants: Collection[str] = ()) -> PoolRatings | None:
    """A league's own clubs, or else the whole pool. A model that is slow to refit has none."""
    if not is_resumable(fitted.model):
        return None
    spec = RatingsSpec(history.pool)
    teams = rate_fit(spec, history, fitted).teams.rename({"team": "name"})
    title, leagues = "national teams" if history.kind == "nations" else "teams", []
    if history.pool == EUROPE:
        title = "clubs in Europe"
        leagues = _ranked(rate_fit(replace(spec, leagues=True), history, fitted).teams)
    elif history.kind == "clubs" and entrants:
        teams = teams.filter(pl.col("name").is_in(entrants))
    sets = teams.partition_by("set") if "set" in teams else [teams]
    lists = [RatingList(title, _ranked(rows)) for rows in sets if rows.height]
    return PoolRatings(lists, leagues) if lists else None


def of_athletes(stages: Sequence["RaceStage"]) -> PoolRatings | None:
    """A list for each sex in each individual discipline of the programme."""
    from formbook.forecasts.athlete_ratings import rate_athletes
    from formbook.races.model import Rating

    several = len({stage.history.name for stage in stages}) > 1
    kinds: dict[tuple[str | None, str], list[RaceStage]] = {}
    for stage in stages:
        if (
            isinstance(stage.model, Rating)
            and stage.history.results_to
            and not stage.discipline.legs
        ):
            kinds.setdefault((stage.history.name, stage.discipline.name), []).append(stage)
    lists = []
    for (pool, discipline), own in kinds.items():
        history, sexes = own[0].history, {stage.event.sex for stage in own}
        table = rate_athletes(history, own[0].model, discipline)[0].rename({"athlete": "name"})
        for rows in table.partition_by("sex", *["circuit"] * ("circuit" in table)):
            if (sex := rows["sex"][0]) in sexes or "Mixed" in sexes:
                circuit = f"circuit {rows['circuit'][0]}" if "circuit" in rows else ""
                parts = sport_title(pool) * several, discipline, _SEXES.get(sex), circuit
                title = ", ".join(filter(None, parts))
                lists.append(
                    RatingList(title, _ranked(rows), discipline, history.old_data(discipline, sex))
                )
    return PoolRatings(lists) if lists else None


def _ranked(rows: pl.DataFrame) -> list[Json]:
    """The `margin` is half of a 90% interval."""
    margin = NORMAL_90 * pl.col("sd") if "sd" in rows else pl.lit(None)
    rows = rows.drop("rank").drop_nulls("rating").with_columns(margin=margin)
    return plain(rows.with_row_index("rank", 1))
