"""What a team needs, in a sentence. Only what is proved is said without a figure."""

from collections.abc import Sequence
from itertools import groupby

from formbook.site.edition import Edition
from formbook.site.figures import Json, a_chance, counted, verdict
from formbook.site.pages.shared import SETTLED, event_phrase, tallied
from formbook.site.tables import Column, Table

_IN_DOUBT, _ALIKE, _WINS_APART = 0.02, 0.05, 2
_RESULTS = {"win": "a win", "draw": "a draw", "loss": "a defeat"}


def in_group(edition: Edition, team: str) -> str:
    """Before the last round of its group, or while it waits for that round."""
    if not (rows := _rows(edition, team)):
        return ""
    name = edition.names(team)
    games = (m for m in edition.coming if team in (m["home"], m["away"]) and not m["knockout"])
    rival = next((edition.names(m["away" if m["home"] == team else "home"]) for m in games), None)
    return sentence(rows, name, rival)


def sentence(rows: Sequence[Json], name: str, rival: str | None) -> str:
    """`rows` are a team's `needs`, from a win to a defeat. With no `rival`, it has finished."""
    if _is_settled(rows):
        whatever = f", whatever happens against {rival}" if rival else ""
        return f"{name} are {rows[0]['verdict']}{whatever}."
    if not rival:
        return f"{name} have played all their matches, and what is left {_effect(rows, 'them')}."
    by_result = [(own, list(each)) for own, each in groupby(rows, lambda row: row["own"])]
    clauses: list[str] = []
    for _, same in groupby(by_result, lambda each: _effect(each[1], "")):
        results, theirs = zip(*same, strict=True)
        subject = " or ".join(_RESULTS[own] for own in results)
        if clauses:
            clauses.append(f"{subject} {_effect(theirs[0], 'them')}")
        else:
            clauses.append(f"{subject.capitalize()} against {rival} {_effect(theirs[0], name)}")
    return f"{', '.join(clauses[:-1])}, and {clauses[-1]}." if clauses[1:] else f"{clauses[0]}."


def _is_settled(rows: Sequence[Json]) -> bool:
    return {row["verdict"] for row in rows} in SETTLED


def _effect(rows: Sequence[Json], whom: str) -> str:
    """Of one result of their own, over those of the group's other match."""
    through, out = ([r["other"] for r in rows if r["verdict"] == v] for v in ("through", "out"))
    if len(through) == len(rows):
        return f"takes {whom} through"
    if len(out) == len(rows):
        return f"puts {whom} out"
    if len(through) + len(out) == len(rows):
        condition = f"unless {out[0]}" if len(out) == 1 else f"only if {through[0]}"
        return f"takes {whom} through {condition}"
    if (chance := _chance(rows)) is None:
        return f"leaves {whom} in doubt"
    return f"gives {whom} {a_chance(chance)}" + " of going through" * (whom != "them")


def _chance(rows: Sequence[Json]) -> float | None:
    """Of going through, over some cases. There is none if no simulation had any of them."""
    weight = sum(row["p_outcomes"] for row in rows)
    return sum((r["p_advance"] or 0) * r["p_outcomes"] for r in rows) / weight if weight else None


def is_through(edition: Edition, team: str) -> bool:
    return {row["verdict"] for row in edition.needs.get(team, ())} == {"through"}


def table(edition: Edition, team: str) -> Table:
    """Every case, unless they all end alike."""
    cases: list[Json] = []
    for _, each in groupby(_rows(edition, team), lambda row: row["own"]):
        own = list(each)
        chances = [row["p_advance"] or 0 for row in own]
        alike = len(set(map(verdict, own))) == 1 and max(chances) - min(chances) < _ALIKE
        merged = own[0] | {"other": "Anything", "p_advance": _chance(own)}
        cases += [merged] if own[1:] and (alike or _is_settled(own)) else own
    rows = [
        row
        | {"own": row["own"] and _RESULTS[row["own"]].capitalize()}
        | {"verdict": verdict(row).capitalize()}
        | ({} if row["depends_on"] else {"p_advance": None})
        for row in ([] if _is_settled(cases) else cases)
    ]
    columns = [
        Column("own", "Their result", "text"),
        Column("other", "Elsewhere", "prose"),
        Column("verdict", "Through or out?", "prose"),
        Column("p_advance", "Chance", "chance"),
    ]
    name = f"needs/{edition.team_slugs[team]}"
    return Table(name, "Every way the last round can go", columns, rows, captioned=True)


def _rows(edition: Edition, team: str) -> list[Json]:
    """With the other match in printed names, and in the present."""
    if not (rows := edition.needs.get(team)):
        return []
    said, names = {}, edition.names
    for match in edition.coming:
        for first, second in ((match["home"], match["away"]), (match["away"], match["home"])):
            said[f"{first} beat {second}"] = f"{names(first)} beat {names(second)}"
            said[f"{first} drew with {second}"] = f"{names(first)} draw with {names(second)}"
    return [
        row | {"other": said.get(other, other and other.replace(" drew with ", " draw with "))}
        for row in rows
        for other in [row["other"]]
    ]


def in_table(edition: Edition, team: Json) -> str:
    """The points that it needs for the zone of the table that is most in doubt."""
    proved, zones = edition.settled.get(team["team"], ()), edition.forecast["zones"]
    open_ = [zone for zone in zones if f"p_{zone['zone']}" not in proved]
    left = edition.table_games_left.get(team["team"], 0)
    if not (open_ and left and team.get("played") and edition.most_points) or edition.halved:
        return ""
    zone = min(open_, key=lambda zone: abs(team[f"p_{zone['zone']}"] - 0.5))
    if zone["first"] > 1 and zone["goal"] != "avoid":  # more points may overshoot it
        return ""
    aim = f"{'avoiding ' * (zone['goal'] == 'avoid')}{event_phrase(zone['zone'])}"
    most, sure = left * edition.most_points, _to_be_sure(edition, team, zone)
    likely = zone["points_for_90"] - team["points"]
    near = likely + _WINS_APART * edition.most_points  # a far larger number tells nobody much
    if sure is not None and 0 < sure <= min(most, max(near, edition.most_points)):
        return f"{_haul(edition, sure, left).capitalize()} would make sure of {aim}."
    if not _IN_DOUBT < team[f"p_{zone['zone']}"] < 1 - _IN_DOUBT or likely <= 0:
        return ""
    enough = "enough " + f"for {aim}".replace("for avoiding", "to avoid")
    if likely > most:
        return f"Even a perfect finish may not be {enough}."
    return f"Nine times in ten, {_haul(edition, likely, left)} would be {enough}."


def _haul(edition: Edition, points: int, left: int) -> str:
    """In football, a point short of the most is the most too."""
    games = f"{left} remaining matches" if left > 1 else "last match"
    games, short = edition.sport.worded(games), left * edition.most_points - points
    if short <= (edition.sport.is_football and edition.most_points == 3):
        return f"winning their {games}"
    return f"another {tallied(edition, counted(points, 'point'))} from their {games}".replace(
        "another 1 ", "another "
    )


def _to_be_sure(edition: Edition, team: Json, zone: Json) -> int | None:
    """The points that put it out of reach of enough rivals, however those fare."""
    left, places = edition.table_games_left, zone["first"] - 1 or zone["last"]
    if sum(left.values()) != 2 * edition.forecast["remaining"]:  # some are not known yet
        return None
    rivals = (t for t in edition.teams if t is not team and t["points"] is not None)
    best = sorted(
        (t["points"] + left[t["team"]] * edition.most_points for t in rivals), reverse=True
    )
    return best[places - 1] + 1 - team["points"] if places <= len(best) else None
