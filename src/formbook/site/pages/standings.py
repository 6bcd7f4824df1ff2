"""The tables as they stand: groups, the best of the rest, and a league phase with its zones."""

import re

from formbook.competitions.places import ordinal
from formbook.site.edition import Edition
from formbook.site.figures import Json, group_title, words
from formbook.site.pages.shared import EXPECTED, TEAM, tallied, tallied_columns, zone_places
from formbook.site.tables import Column, Table

_THROUGH = Column("p_advance_groups", "Through", "chance")
_PLACE = Column("position", "Place", "place", short="#")


def groups(edition: Edition) -> dict[str, Table]:
    """By the group's name."""
    standing = {row["team"]: row for row in reversed((edition.standings or {}).get("rows", ()))}
    places = [key for key in edition.teams[0] if re.fullmatch(r"p_finish_\w+_group", key)]
    tables = {}
    for k, group in enumerate(sorted({t["group"] for t in edition.teams if t.get("group")})):
        rows = [{**t, **standing[t["team"]]} for t in edition.teams if t["group"] == group]
        if begun := any(row["played"] for row in rows):
            rows.sort(key=lambda row: row["position"])
        else:
            rows.sort(key=lambda row: sum(n * row[key] for n, key in enumerate(places)))
        chances = [Column(key, key.split("_")[2], "chance") for key in places[: 1 if begun else 3]]
        columns = [TEAM, *(_record(edition) if begun else ()), *(chances or [EXPECTED])]
        columns += [_THROUGH] * (rows[0][_THROUGH.key] is not None)
        name = f"group-{group.lower() if re.fullmatch('[A-Z]', group) else k + 1}"
        title, links, settled = words(group_title(group)), edition.team_pages, edition.settled
        tables[group] = Table(name, title, columns, rows, "", links, settled, captioned=True)
    return tables


def thirds(edition: Edition) -> Table | None:
    """The best of the rest, once every one of them has played."""
    standings = edition.standings or {}
    best = standings.get("best", ())
    teams = {team["team"]: team for team in edition.teams}
    if not best or len({row["team"] for row in best}) < len(best):
        return None
    if not all(row["played"] and teams[row["team"]].get(_THROUGH.key) is not None for row in best):
        return None
    place = next(row["position"] for row in standings["rows"] if row["team"] == best[0]["team"])
    rows = [teams[row["team"]] | row for row in best]
    through = [row["team"] for row in best if row["through"]]
    return Table(
        "best-of-the-rest",
        f"The {ordinal(place)}-placed teams",
        [TEAM, Column("group", "Group", "text", short="Gp"), *_record(edition), _THROUGH],
        rows,
        f"As they stand. The best {len(through)}, above the line, go through.",
        edition.team_pages,
        edition.settled,
        captioned=True,
        marks=dict.fromkeys(through[-1:], "cut"),
    )


def league_phase(edition: Edition) -> Table | None:
    """The one table that leads to a knockout, with a line under each zone."""
    standing = {row["team"]: row for row in reversed((edition.standings or {}).get("rows", ()))}
    if not standing or edition.teams[0].get("group"):
        return None
    rows = [
        t | standing[t["team"]] for t in edition.teams if t["position"] and t["team"] in standing
    ]
    begun, zones = any(row["played"] for row in rows), edition.forecast["zones"]
    rows.sort(key=lambda row: row["position" if begun else "expected_position"])
    chances = [Column(f"p_{zone['zone']}", words(zone["zone"]), "chance") for zone in zones]
    played, *record = _record(edition)
    columns = [_PLACE, TEAM, played._replace(minor=True), *record] if begun else [TEAM]
    if edition.forecast["remaining"]:
        columns += tallied_columns(edition, [EXPECTED._replace(minor=begun)])
    marks = {row["team"]: _mark(row["position"], zones) for row in rows if begun}
    lines = " and the ".join(map(zone_places, zones))
    note = f"Lines close the {lines}." * bool(zones and begun)
    links, settled = edition.team_pages, edition.settled
    return Table("table", "The table", columns + chances, rows, note, links, settled, marks=marks)


def _mark(position: int, zones: list[Json]) -> str:
    inside = [k for k, zone in enumerate(zones) if zone["first"] <= position <= zone["last"]]
    closes = any(zone["last"] == position for zone in zones)
    return " ".join([*(f"zone-{min(k, 1)}" for k in inside[:1]), *["cut"] * closes])


def _record(edition: Edition) -> list[Column]:
    difference = Column("goal_difference", edition.sport.difference, "signed")
    return [
        Column("played", "P"),
        difference,
        Column("points", tallied(edition, "Pts"), tone="lead"),
    ]
