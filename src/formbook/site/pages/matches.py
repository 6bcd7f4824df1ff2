"""The list of matches, and each match's own page."""

from itertools import groupby
from math import ceil

import numpy as np

from formbook.goals.sports import MatchSport
from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, a_chance, day, percent, words
from formbook.site.match_cards import scoreline, when
from formbook.site.pages import minutes, shared, stakes
from formbook.site.pages.layout import Entry, Matches, Onward, Page, Section, Tiles
from formbook.site.tables import Column, Table

_IFS = [
    Column("p_if_win", "With a win", "chance", short="Win"),
    Column("p_if_draw", "With a draw", "chance", short="Draw"),
    Column("p_if_loss", "With a defeat", "chance", short="Defeat"),
]
_TIE_IFS = [
    Column("p_if_win", "If through", "chance"),
    Column("p_if_loss", "If not", "chance"),
]
_UNFOLDED, _CLOSE = 20, 0.08


def pages(edition: Edition) -> list[Page]:
    if not edition.matches:
        return []
    worded, names = edition.sport.worded, edition.names
    listed = [match for match in edition.coming if not match["fixture_inferred"]]
    inferred = [match for match in edition.coming if match["fixture_inferred"]]
    inferred.sort(key=lambda match: (names(match["home"]), names(match["away"])))
    hosts = groupby(inferred, lambda match: names(match["home"]))
    sections = [
        *_by_stage(listed, "", ""),
        Section(
            "Still to play",
            [Matches(list(rows), f"{host} at home") for host, rows in hosts],
            f"{shared.INFERRED} They are listed by name.",
            folded=bool(edition.played),
        ),
        *_by_stage(edition.played[::-1], ": results", f"The chances were {shared.REBUILT}."),
    ]
    lede, title = (
        f"Each side's chance of winning{shared.in_time(edition.sport)}.",
        worded("Matches"),
    )
    listing = Page("matches.html", title, lede, sections, tab=title)
    return [listing, *(_page(edition, match) for match in edition.matches)]


def _by_stage(matches: list[Json], suffix: str, lede: str) -> list[Section]:
    """Only the nearest are unfolded."""
    sections, shown = [], 0
    for stage, each in groupby(matches, lambda match: match["stage"]):
        rows = list(each)
        sections.append(Section(stage + suffix, [Matches(rows)], lede, folded=shown >= _UNFOLDED))
        shown += len(rows)
    return sections


def _page(edition: Edition, match: Json) -> Page:
    names, sport, prefix = edition.names, edition.sport, f"{match['slug']}-"
    printed, title = names.within(match), scoreline(match, names)
    sections, picture, lede = [_tie(edition, match), minutes.section(edition, match)], None, ""
    sections.append(Section("What is at stake", [_stakes(edition, match), _picks(edition, match)]))
    if match["grid"] is not None or match.get("lines"):
        picture = subjects.outcome(printed, prefix)
        lede = f"{_verdict(printed, sport)} {stakes.remark(edition, match)}".strip()
        charts = [subjects.scores(printed, prefix), subjects.causes(printed, prefix)]
        rebuilt = f"These figures were {shared.REBUILT}." * bool(match["locked_score"])
        heading = sport.worded("Before the match") if rebuilt else "The forecast in detail"
        sections.append(Section(heading, [_tiles(printed, sport), *charts], rebuilt, "pair"))
    links = [(edition.team_pages[team], names(team)) for team in (match["home"], match["away"])]
    sections += [
        Section("Team news and conditions", [_news(edition, match)]),
        Section("More on the teams", [Onward(links)]),
    ]
    dated = match["date"] and not (match["fixture_inferred"] or match["date_estimated"])
    detail = ", ".join(filter(None, (match["label"], day(match["date"]) if dated else "")))
    raw = [match[side] for side in ("home", "away") if match[side] != printed[side]]
    return Page(
        f"matches/{match['slug']}.html",
        title,
        f"{lede} {shared.INFERRED_ONE * match['fixture_inferred']}".strip(),
        sections,
        facts=_facts(printed),
        picture=picture,
        entries=[Entry(title, sport.worded("Match"), detail, also=" ".join(raw))],
    )


def _facts(match: Json) -> list[str]:
    ground = f"{match['host']} at home" if match["host"] else "Neutral ground"
    return [*filter(None, (match["label"], when(match, year=True), match.get("venue"), ground))]


def _tie(edition: Edition, match: Json) -> Section:
    """Each side's chance of winning a knockout tie is its chance of the round after."""
    if not match["knockout"] or match["locked_score"]:
        return Section("", [])
    rounds = list(edition.forecast["rounds"])
    onward = dict(
        zip(rounds, [*(f"p_reach_{key}" for key in rounds[1:]), "p_champion"], strict=True)
    )
    if not (key := (onward | {"third_place": "p_third_place"}).get(match["round"])):
        return Section("", [])
    chances, names = {team["team"]: team[key] for team in edition.teams}, edition.names
    tiles = Tiles([(names(match[s]), percent(chances[match[s]])) for s in ("home", "away")])
    first_leg = stakes.first_leg(edition, match)
    lede = f"Over the whole tie, with any extra time and penalties. {first_leg}".strip()
    if match.get("series"):
        lede = "Over the whole series."
    elif not edition.sport.is_football:
        lede = lede.replace("extra time and penalties", "overtime")
    return Section("Who goes through" if "reach" in key else "Who wins", [tiles], lede, "pair")


def _tiles(match: Json, sport: MatchSport) -> Tiles:
    expected = (
        sport.worded("Goals, on average"),
        f"{match['lam_home']:.1f}{DASH}{match['lam_away']:.1f}",
    )
    if lines := match.get("lines"):
        side, lead = ("home", -lines.spread) if lines.spread < 0 else ("away", lines.spread)
        cover = lines.p_cover if side == "home" else 1 - lines.p_cover
        margin = f"{match[side]} by {ceil(lead)} or more", percent(cover)
        total = f"{ceil(lines.total)} {sport.score} or more in all", percent(lines.p_over)
        return Tiles([expected, *[margin] * (lead > 1), total])
    grid = np.asarray(match["grid"])
    home, away = np.unravel_index(grid.argmax(), grid.shape)
    goals = np.add.outer(*[np.arange(len(grid))] * 2)
    figures = [
        expected,
        ("Likeliest score", f"{home}{DASH}{away}"),
        ("Three goals or more", percent(grid[goals > 2].sum())),
        ("Both teams score", percent(grid[1:, 1:].sum())),
    ]
    return Tiles(figures)


def _verdict(match: Json, sport: MatchSport) -> str:
    said, in_time = [], shared.in_time(sport)
    if not match["locked_score"]:
        (low, other), (high, likelier) = sorted(
            (match[f"p_{side}_win"], match[side]) for side in ("home", "away")
        )
        odds = f"{a_chance(high)} of winning{in_time * match['knockout']}"
        if high - low < _CLOSE:
            return f"It is close: {likelier} have {odds}, and {other} {percent(low)}."
        return f"{likelier} are favourites, with {odds}."
    if (outcome := match["outcome"]) is not None:
        what = (f"a win for {match['home']}", "a draw", f"a win for {match['away']}")[outcome]
        chance = a_chance(match[subjects.OUTCOMES[outcome]])
        said.append(f"Beforehand, {what}{in_time} had {chance}, by a forecast rebuilt afterwards.")
    if match.get("extra_time"):
        said.append(f"The score includes {'extra time' if sport.is_football else 'overtime'}.")
    if match["shootout_winner"]:
        how = "on penalties" if sport.is_football else "the shoot-out"
        said.append(f"{match['shootout_winner']} won {how}.")
    return " ".join(said)


def _stakes(edition: Edition, match: Json) -> Table:
    rows = [
        row | {"event": shared.event_name(row["event"])} for row in stakes.stakes_of(edition, match)
    ]
    ifs = _TIE_IFS if match["knockout"] else _IFS if edition.has_draws else _IFS[::2]
    if match["knockout"] and match["round"] == [*edition.forecast["rounds"]][-1]:
        rows = []  # the final's winner is the champion
    columns = [shared.TEAM, Column("event", "Chance of", "prose"), *ifs]
    links = edition.team_pages
    return Table(f"stakes/{match['slug']}", "What is at stake", columns, rows, "", links)


def _picks(edition: Edition, match: Json) -> Onward | None:
    """The what-if page, with each result of a table's match picked."""
    if match["locked_score"] or match["knockout"] or not edition.simulator:
        return None
    key, printed = (
        edition.simulator.competition["matches"][match["row"]]["id"],
        edition.names.within(match),
    )
    results = {"h": f"{printed['home']} win", "d": "they draw", "a": f"{printed['away']} win"}
    picks = [pick for pick in results if key and (pick != "d" or edition.has_draws)]
    return Onward([(f"what-if.html#{key}={pick}", f"What if {results[pick]}?") for pick in picks])


def _news(edition: Edition, match: Json) -> Table:
    columns = [
        shared.TEAM,
        Column("layer", "Cause", "text"),
        Column("reason", "Detail", "prose"),
        Column("applied", "Elo points", "signed", 1),
    ]
    sides = {match["home"], match["away"]}
    rows = [
        row | {"layer": words(row["layer"]), "reason": row["players"] or row["reason"]}
        for row in edition.matchday
        if row["date"] == match["date"] and row["team"] in sides
    ]
    return Table(f"news/{match['slug']}", "Team news and conditions", columns, rows)
