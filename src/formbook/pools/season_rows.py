"""Select the rows and clubs of one season of a league from a history."""

from collections.abc import Mapping

import polars as pl

from formbook.competitions.format import MAX_GROUP
from formbook.competitions.leagues import inference
from formbook.competitions.leagues.format import League, Rules, SeasonFacts
from formbook.competitions.leagues.stages import divisions
from formbook.data import store
from formbook.data.matches import linked_teams, teams_of
from formbook.errors import FormbookError
from formbook.pools.history import History
from formbook.pools.league_files import commonest


def own_rows(history: History, spec: League, focus: pl.DataFrame | None) -> pl.DataFrame:
    """The rows that carry the league's name or none, with those hidden by `as_of` as fixtures."""
    visible = history.matches.with_row_index("row")
    rows = pl.concat([visible, history.coming], how="diagonal")
    labels = [label for label in rows["tournament"].drop_nulls().unique() if spec.answers_to(label)]
    if focus is not None:
        # A match takes the label of any other source that has it too.
        key = ["date", "home_team", "away_team"]
        ours = focus.with_columns(pl.col(key[1:]).replace(_spellings(history, focus)))
        labels += filter(
            None, [commonest(rows.join(ours, key, how="semi").drop_nulls("tournament"))]
        )
    elif not (labels or spec.divisions or history.pool):
        labels += filter(None, [commonest(rows)])
    return rows.filter(pl.col("tournament").is_in(labels) | pl.col("tournament").is_null())


def _spellings(history: History, rows: pl.DataFrame) -> dict[str, str]:
    return {team: history.names.canonical(team) for team in teams_of(rows)}


def of_season(
    rows: pl.DataFrame,
    label: str,
    by_season: Mapping[str, pl.DataFrame],
    focus: pl.DataFrame | None,
) -> pl.DataFrame:
    if label in by_season:
        return by_season[label]
    days = focus["date"].drop_nulls().to_list() if focus is not None else []
    if focus is not None and not days and by_season:
        return [*by_season.values()][-1]
    first, last = (days[0], days[-1]) if len(days) else inference.window(label)
    return rows.filter(pl.col("date").is_between(first, last) | pl.col("date").is_null())


def clubs_of(
    history: History,
    spec: League,
    label: str,
    rules: Rules,
    rows: pl.DataFrame,
    focus: pl.DataFrame | None,
    source: str | None,
) -> list[str]:
    listed = spec.seasons.get(label, SeasonFacts()).teams
    labelled = rows.filter(pl.col("tournament").is_not_null())
    found = teams_of(labelled if labelled.height else rows)
    if focus is not None and (len(found) != rules.clubs or not labelled.height):
        found = set(_spellings(history, focus).values())
        if focus.height < len(found):
            # So few rows need not name every club: one may have had a bye.
            found = found.union(*(clubs for clubs in linked_teams(rows) if clubs & found))
    elif not labelled.height and len(apart := divisions(rows)) > 1:
        # Files without labels may hold the next division too. The league's own comes first.
        first = pl.col("source").eq_missing(source)
        found = max(
            apart, key=lambda clubs: rows.filter(first, pl.col("home_team").is_in(clubs)).height
        )
    if history.pool and history.as_of and len(found) < (rules.clubs or 2):
        # Who would take part was known before the season, though the store learned it later.
        later = store.visible(history.pool).filter(season=label)
        found |= teams_of(later.filter(pl.col("tournament").is_in(list(spec.divisions))))
    if listed and (focus is None or len(found) < len(listed)):
        teams = {history.names.require(team, f"{spec.title} {label}") for team in listed}
        if strangers := teams_of(labelled) - teams:
            raise FormbookError(
                f"{min(strangers)} has a match in {spec.title} {label}, but is not one of its "
                "clubs. Mend that row, or give it another tournament."
            )
        return sorted(teams)
    if len(found) < 2 or len(found) != (rules.clubs or len(found)):
        needed = f"its {rules.clubs} clubs" if rules.clubs else "its clubs"
        raise FormbookError(
            f"{spec.title} {label} needs {needed}, and the results name {len(found)}. Give that "
            "season's results or fixtures with --results, or run `formbook update`."
        )
    if len(found) > MAX_GROUP:
        raise FormbookError(
            f"{spec.title} {label} has {len(found)} teams, and a league has at most {MAX_GROUP}. "
            "Give one league's results. For a tournament, name it first and use --results."
        )
    return sorted(found)
