"""Find a league's season in a history, and list the assumptions made."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.format import LISTED, Adjustment, Points
from formbook.competitions.leagues import inference
from formbook.competitions.leagues.clubs import absent, among, respellings
from formbook.competitions.leagues.format import Rules, SeasonFacts
from formbook.competitions.leagues.meetings import SPLIT, Schedule, schedule, without_replayed
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.stages import Stage, choose_stage, require_one_table
from formbook.data import store
from formbook.data.matches import teams_of
from formbook.data.names import Names
from formbook.errors import FormbookError, some_of
from formbook.notes import Note, Remedy, assumption
from formbook.pools.history import History, Request, load
from formbook.pools.league_files import Description, commonest, current_season, describe, fields
from formbook.pools.season_rows import clubs_of, of_season, own_rows

_MEETINGS = {
    LISTED: "the file lists every match of the season",
    1: "each pair meets once",
    2: "each pair meets twice",
    3: "each pair meets three times",
    4: "each pair meets four times",
}


@dataclass(frozen=True)
class SeasonRequest:
    """What the user has said of the season, over and above its format."""

    season: str | None = None
    division: str | None = None
    stage: str | None = None
    pool: str | None = None
    meetings: int | None = None
    withdrawn: Mapping[str, str] | None = None
    orders: Sequence[Sequence[str]] = ()
    points: str | None = None


def open_season(
    choice: LeagueChoice, request: Request, asked: SeasonRequest
) -> tuple[History, Season, list[str], str | None]:
    """The history, the season, the assumptions made, and any doubt about the matches to come."""
    league = _description(choice, request, asked)
    spec, focus, assumed = league.spec, league.rows, league.assumed
    history = load(league.pool, request, league=(league.name, spec))

    rows = own_rows(history, spec, focus)
    by_season = inference.seasons(rows) if rows.height else {}
    label = league.label or current_season(spec, by_season, request.as_of)
    facts, rules = spec.seasons.get(label, SeasonFacts()), spec.rules(label)
    guessed = len(by_season) > 1 and not inference.has_seasons(rows) and not facts.teams
    stage = choose_stage(of_season(rows, label, by_season, focus), asked.stage, request.as_of)
    title = " ".join(filter(None, [spec.title, stage.name]))
    if guessed and stage.rows.height:
        day = by_season.get(label, stage.rows)["date"][0] or "the undated rows"
        mend = Remedy("A `season` column changes that.")
        assumed.append(Note(f"Assumed: {label} begins with {day}.", mend))
    assumed += stage.assumed

    stated = {**facts.withdrawn, **(asked.withdrawn or {})}
    if not (stated or facts.teams):
        labelled = stage.rows.drop_nulls("tournament")
        _require_one_spelling(labelled if labelled.height else stage.rows, f"{title} {label}")
    first_file = next((table["source"][0] for table in request.tables if table.height), None)
    teams = clubs_of(history, spec, label, rules, stage.rows, focus, first_file)
    if focus is None and request.has_files and not facts.teams:
        _require_its_clubs(league, teams, request)
    rows, names = among(stage.rows, teams), Names(teams, league.pool)
    withdrawn = {names.require(team, "withdrawn"): how for team, how in stated.items()}
    missing = absent(rows) - withdrawn.keys()

    meetings = rules.meetings if asked.meetings is None else asked.meetings
    doubt = None
    if meetings is None:
        require_one_table(rows, f"{title} {label}")
        stage.rows = among(rows, {*teams} - missing - withdrawn.keys())
        meetings, doubt, spoilt = _schedule(stage, label, by_season, rules, asked)
        if spoilt:
            raise FormbookError(f"{title} {label}: {doubt}")
        said = "every match listed counts" if doubt and not meetings else _MEETINGS[meetings]
        assumed.append(assumption(history.sport.worded(said), "--meetings N"))
    if meetings == LISTED:
        rows = without_replayed(rows)
    for team in sorted(missing) if meetings and not doubt else ():
        if rows.height - among(rows, {*teams} - {team}).height < meetings * (len(teams) - 1) - 2:
            doubt = (
                f"{team} seem to have withdrawn, or not to be in the league. Pass --withdrawn "
                f'"{team}=expunge", "=forfeit" or "=stand". If they play on, list a fixture.'
            )
            assumed.append(assumption(f"the results of {team} stand", "--withdrawn"))

    known = {
        **facts.model_dump(include={"calendar", "start", "end"}),
        "teams": teams,
        "withdrawn": withdrawn,
        "orders": [
            [names.require(team.strip(), "--order") for team in order]
            for order in (*asked.orders, *facts.orders)
        ],
        "adjustments": _adjustments(history, label, inference.window(label, rows), facts, names),
    }
    points = _points(history, rules, asked.points)
    season = Season(
        title,
        label,
        commonest(rows.drop_nulls("tournament")) or next(iter(spec.divisions), None),
        rules.model_copy(update={"meetings": meetings, "points": points}),
        SeasonFacts.check(known, "--withdrawn"),
        rows,
        stage.later,
        spec.time_zone,
        history.sport.name,
    )
    if not rules.model_fields_set:
        given = "" if asked.points else f"{points}, then "
        order = history.sport.worded("goal difference and goals scored")
        assumed.append(
            f"Assumed: {given or 'level teams are placed by '}{order}. "
            "The title and the zones go by place in the table. A TOML file can set other rules."
        )
    elif focus is not None:
        assumed.append(f"Assumed: the rules of {league.name}, as shipped for {label}.")
    return (
        history,
        season,
        [*assumed, *(f"Unconfirmed: {rule}" for rule in rules.unconfirmed)],
        doubt,
    )


def _points(history: History, rules: Rules, asked: str | None) -> Points:
    """Those asked for, else the league's own, else its sport's."""
    if asked:
        level = pl.col("home_score") == pl.col("away_score")
        draws = history.sport.is_football or history.matches.select(level.any()).item()
        overtime = history.sport.scores.get("settled") or history.matches["extra_time"].any()
        return Points.parse(asked, draws=draws or not overtime)
    return rules.points if "points" in rules.model_fields_set else Points(**history.sport.points)


def _description(choice: LeagueChoice, request: Request, asked: SeasonRequest) -> Description:
    label = asked.season or choice.season
    if choice.spec:
        if asked.division:
            raise FormbookError("--division picks a league from a results file. Leave it out here.")
        return Description(choice.name, choice.spec, label, asked.pool or choice.spec.pool)
    league = describe(choice.name, request, label, asked.division, asked.stage)
    league.pool = asked.pool or league.pool
    if not league.pool:
        # Files that stand alone must not be joined by the shipped results of other seasons.
        own = {key: facts for key, facts in league.spec.seasons.items() if key == league.label}
        league.spec = league.spec.model_copy(update={"seasons": own})
    return league


def _schedule(
    stage: Stage,
    label: str,
    by_season: Mapping[str, pl.DataFrame],
    rules: Rules,
    asked: SeasonRequest,
) -> Schedule:
    """The stage's schedule, in the light of the seasons before and after it."""
    labels, evidence = list(by_season), stage.evidence
    at = labels.index(label) if label in labels else len(labels)
    before = None
    if at and evidence.previous is None:
        with suppress(FormbookError):  # last season may have had another form
            before = choose_stage(by_season[labels[at - 1]], None, None)
            evidence = evidence._replace(previous=before.rows)
    clubs = teams_of(stage.rows)
    if any(2 * len(clubs & teams_of(by_season[key])) > len(clubs) for key in labels[at + 1 :]):
        evidence = evidence._replace(closed=True)
    found = schedule(stage.rows, evidence)
    if rules.split:
        return Schedule(found.meetings or 2)
    marked = stage.splits or (before and before.splits and not evidence.closed)
    if marked and not asked.stage:
        found = Schedule(found.meetings, SPLIT.format(found.meetings), stage.splits)
    if found.spoils_table and found.meetings:
        # The table holds until the first result after the split.
        regular = found.meetings * len(clubs) * (len(clubs) - 1) // 2
        results = stage.rows["home_score"].count() + stage.later["home_score"].count()
        return found._replace(spoils_table=results > regular)
    return found


def _require_one_spelling(rows: pl.DataFrame, title: str) -> None:
    if pairs := respellings(rows):
        old, new = (some_of(sorted(set(side))) for side in zip(*pairs, strict=True))
        raise FormbookError(
            f"{title}: {new} seem to take the place of {old}. If a club is spelt in two ways, "
            "spell it in one, or store the other with `formbook alias`. If a new season began, "
            "add a `season` column. If a club left, pass --withdrawn."
        )


def _require_its_clubs(league: Description, teams: list[str], request: Request) -> None:
    """A shipped league's rules are for its own clubs, unless the user vouches for others."""
    if league.spec not in catalog.leagues().values() or 2 * len(request.new_teams) > len(teams):
        return
    if not fields(league.spec, teams, share=0.5):
        raise FormbookError(
            f"{some_of(teams, 3)} are not the clubs of {league.spec.title}. To forecast them as a "
            f"league of their own, give the file in place of {league.name}."
        )


def _adjustments(
    history: History, label: str, window: tuple[date, date], facts: SeasonFacts, names: Names
) -> list[Adjustment]:
    """The format's, less any not yet announced, and the store's. One that both have counts once."""
    found = {}
    stored = (
        store.visible(history.pool, "point-adjustments", history.as_of) if history.pool else None
    )
    first, last = window
    ours = [
        Adjustment(**{key: row[key] for key in Adjustment.model_fields})
        for row in (() if stored is None else stored.iter_rows(named=True))
        if (row["season"] == label if row["season"] else first <= (row["date"] or last) <= last)
    ]
    for adjustment in (*facts.adjustments, *ours):
        team, announced = names.find(adjustment.team), adjustment.date or date.min
        if team and announced < (history.as_of or date.max):
            found[team, adjustment.points, adjustment.date] = adjustment.model_copy(
                update={"team": team}
            )
    dated = {(team, points) for team, points, day in found if day}
    return [a for (team, points, day), a in found.items() if day or (team, points) not in dated]
