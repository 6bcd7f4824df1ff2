"""The list of matches, and each match's own page."""

from itertools import groupby

import numpy as np

from formbook.goals.sports import MatchSport
from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import DASH, Json, day, percent, signed, words
from formbook.site.pages import shared, timeline
from formbook.site.pages.layout import Links, Matches, Page, Section, Tiles
from formbook.site.tables import Column, Table

_IFS = [
    Column("p_if_win", "With a win", "chance", short="Win"),
    Column("p_if_draw", "A draw", "chance", short="Draw"),
    Column("p_if_loss", "A loss", "chance", short="Loss"),
]
_TIE_IFS = [
    Column("p_if_win", "If through", "chance"),
    Column("p_if_loss", "If not", "chance"),
]
_LEAST_STAKE = 0.005


def pages(edition: Edition) -> list[Page]:
    if not edition.matches:
        return []
    sections = [
        Section(f"{label}{suffix}", [Matches(list(rows))])
        for matches, suffix in ((edition.coming, ""), (edition.played[::-1], ": results"))
        for label, rows in groupby(matches, lambda match: match["stage"])
    ]
    lede = "Chances after 90 minutes. A result stands beside the forecast made before it."
    lede, title = map(edition.sport.worded, (lede, "Matches"))
    listing = Page("matches.html", title, lede, sections, tab=title)
    return [listing, *(_page(edition, match) for match in edition.matches)]


def _page(edition: Edition, match: Json) -> Page:
    home, away, prefix = match["home"], match["away"], f"{match['slug']}-"
    when = match["date"] and "About " * match.get("date_estimated", False) + day(match["date"])
    ground = f"{match['host']} at home" if match["host"] else "Neutral ground"
    time = match.get("time_zone") and f"{match['time']} ({match['time_zone']})"
    facts = filter(None, (match["label"], when, time, match.get("venue"), ground))
    score = (match["locked_score"] or "v").replace("-", DASH)
    sections = [_tie(edition, match), timeline.section(edition, match)]
    if match["grid"] is not None or match.get("lines"):
        title = "The forecast before the match" if match["locked_score"] else "Forecast"
        title, sport = edition.sport.worded(title), edition.sport
        sections += [
            Section(
                title,
                [subjects.outcome(match, prefix), _tiles(match, sport)],
                _verdict(match, sport),
                "pair",
            ),
            Section(
                "Scores and causes" if match["explanation"] else "Scores",
                [subjects.scores(match, prefix), subjects.causes(match, prefix)],
                layout="pair",
            ),
        ]
    sides = Links([(edition.team_pages[team], team, "") for team in (home, away)])
    sections += [
        Section("What is at stake", [_stakes(edition, match)], layout="pair"),
        Section("Team news and conditions", [_news(edition, match)]),
        Section("The teams", [sides]),
    ]
    return Page(
        f"matches/{match['slug']}.html", f"{home} {score} {away}", " · ".join(facts), sections
    )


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
    chances = {team["team"]: team[key] for team in edition.teams}
    tiles = Tiles([(match[side], percent(chances[match[side]])) for side in ("home", "away")])
    lede = "Over the whole tie, with any extra time and penalties." + "".join(
        f" The first leg ended {m['home']} {m['locked_score'].replace('-', DASH)} {m['away']}."
        for m in edition.played
        if m["m"] == match["m"]
    )
    if match.get("series"):
        lede = "Over the whole series."
    elif not edition.sport.is_football:
        lede = lede.replace("extra time and penalties", "overtime")
    return Section("Who goes through" if "reach" in key else "Who wins", [tiles], lede, "pair")


def _tiles(match: Json, sport: MatchSport) -> Tiles:
    expected = (
        sport.worded("Expected goals"),
        f"{match['lam_home']:.1f}{DASH}{match['lam_away']:.1f}",
    )
    if lines := match.get("lines"):
        spread = f"{match['home']} {signed(lines.spread, 1)}", percent(lines.p_cover)
        return Tiles(
            [expected, spread, (f"Over {lines.total} {sport.score}", percent(lines.p_over))]
        )
    grid = np.asarray(match["grid"])
    home, away = np.unravel_index(grid.argmax(), grid.shape)
    goals = np.add.outer(*[np.arange(len(grid))] * 2)
    figures = [
        expected,
        ("Likeliest score", f"{home}{DASH}{away}"),
        ("Over 2.5 goals", percent(grid[goals > 2].sum())),
        ("Both score", percent(grid[1:, 1:].sum())),
    ]
    return Tiles(figures)


def _verdict(match: Json, sport: MatchSport) -> str:
    said = []
    if (outcome := match["outcome"]) is not None:
        what = (f"A win for {match['home']}", "A draw", f"A win for {match['away']}")[outcome]
        chance = percent(match[subjects.OUTCOMES[outcome]])
        said.append(f"{what}{' in 90 minutes' * sport.is_football} had been given {chance}.")
    if match.get("extra_time"):
        said.append(f"The score includes {'extra time' if sport.is_football else 'overtime'}.")
    if match["shootout_winner"]:
        said.append(f"{match['shootout_winner']} won on penalties.")
    return " ".join(said)


def _stakes(edition: Edition, match: Json) -> Table:
    rows = [
        row | {"event": shared.event_name(row["event"])}
        for row in edition.stakes.get((match["date"], match["home"], match["away"]), ())
        if abs((row["p_if_win"] or 0) - (row["p_if_loss"] or 0)) >= _LEAST_STAKE
    ]
    # The loser of a tie is out, and no draw can end it.
    out = {row["team"]: ["p_if_loss"] for row in rows} if match["knockout"] else {}
    ifs = _TIE_IFS if match["knockout"] else _IFS if edition.has_draws else _IFS[::2]
    if match["knockout"] and match["round"] == [*edition.forecast["rounds"]][-1]:
        rows = []  # the final's winner is the champion
    columns = [shared.TEAM, Column("event", "Chance of", "prose"), *ifs]
    return Table(f"stakes/{match['slug']}", "What is at stake", columns, rows, settled=out)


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
