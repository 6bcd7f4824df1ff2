"""A tournament's front page."""

import re

from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import group_title, words
from formbook.site.pages import shared
from formbook.site.pages.layout import Bracket, Page, Section
from formbook.site.tables import Column, Table


def overview(edition: Edition) -> Page:
    cup, champion = edition.forecast, edition.sure_of("p_champion")
    beside = [
        shared.next_matches(edition, 4),
        subjects.favourites(cup),
        subjects.trend(edition.trend, "champion", edition.title),
    ]
    stages = [
        Section("Groups", _groups(edition), layout="grid"),
        Section(
            "Bracket",
            [Bracket(edition.bracket)],
            "The likeliest team in each open place, none twice in a round, and its chance of "
            "being there." * (champion is None),
        ),
    ]
    if all(match["knockout"] for match in edition.coming):
        stages.reverse()
    group = [Column("group", "Group", "text", minor=True)] * bool(edition.teams[0]["group"])
    title = "Each team's chance of reaching each round"
    chances = shared.chances(edition, title, [*group, *events(edition)])
    table = Section("Chances by round", [chances, *beside], layout="aside")
    sections = [table, shared.movers(edition), *stages]
    lede = f"{champion} are the champions." if champion else _headline(edition)
    return Page("index.html", edition.title, lede, sections, tab="Forecast")


def events(edition: Edition) -> list[Column]:
    """The chances on the road to the title. A round that everyone is in is left out."""
    first, rounds = edition.teams[0], list(edition.forecast["rounds"].items())
    grouped = "p_finish_1st_group" in first
    columns = [Column("p_finish_1st_group", "Win group", "chance", minor=bool(rounds))]
    columns *= grouped and (bool(rounds) or first["p_champion"] is None)  # else it is the title
    keys = [f"p_reach_{key}" for key, _ in rounds]
    undecided = [k for k in keys if any(k not in proved for proved in edition.settled.values())]
    for column, (key, name) in list(zip(keys, rounds, strict=True))[
        not (grouped or "p_position" in first) :
    ]:
        short = key.upper() if len(key) <= 4 else name
        minor = column not in undecided[:1] + keys[-2:]
        columns.append(Column(column, name, "chance", short=short, minor=minor))
    prizes = (prize for prize in edition.forecast["prizes"] if prize != "champion")
    columns[:0] = [Column(f"p_{prize}", words(prize), "chance") for prize in prizes]
    return columns + [Column("p_champion", "Title", "chance", tone="lead")] * (
        first["p_champion"] is not None
    )


def _headline(edition: Edition) -> str:
    if edition.teams[0]["p_champion"] is None:
        return "Every team's chances" + ("." if edition.forecast["prizes"] else " in its group.")
    titles = {team["team"]: team["p_champion"] for team in edition.teams}
    return shared.race(titles, "favourites for the title")


def _groups(edition: Edition) -> list[Table]:
    standing = {row["team"]: row for row in reversed((edition.standings or {}).get("rows", ()))}
    places = [key for key in edition.teams[0] if re.fullmatch(r"p_finish_\w+_group", key)]
    tables = []
    for k, group in enumerate(sorted({team["group"] for team in edition.teams} - {None})):
        rows = [{**t, **standing[t["team"]]} for t in edition.teams if t["group"] == group]
        columns = [shared.TEAM]
        if begun := any(row["played"] for row in rows):
            rows.sort(key=lambda row: row["position"])
            columns += [Column("played", "P"), Column("goal_difference", "GD", "signed")]
            columns += [Column("points", "Pts")]
        else:
            rows.sort(key=lambda row: sum(n * row[key] for n, key in enumerate(places)))
        shown = places[: 1 if begun else 3]
        columns += [Column(key, key.split("_")[2], "chance") for key in shown] or [shared.EXPECTED]
        if rows[0]["p_advance_groups"] is not None:
            columns.append(Column("p_advance_groups", "Through", "chance"))
        name = f"group-{group.lower() if re.fullmatch('[A-Z]', group) else k + 1}"
        title = group_title(group)
        links, settled = edition.team_pages, edition.settled
        tables.append(Table(name, words(title), columns, rows, "", links, settled, captioned=True))
    if standing and not tables:
        rows = sorted((t for t in edition.teams if t["position"]), key=lambda row: row["position"])
        columns = [shared.TEAM, Column("played", "P"), Column("points", "Pts"), shared.EXPECTED]
        tables.append(Table("table", "The table", columns, rows, "", edition.team_pages))
    return tables
