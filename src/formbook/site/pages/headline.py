"""The top of a front page: who leads, in a sentence and a picture, and where and when it is."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from formbook.site.edition import Edition
from formbook.site.figures import DASH, a_chance, counted, day, days, listed, percent
from formbook.site.pages import movers
from formbook.site.pages.layout import Leader, Leaders
from formbook.site.pages.shared import CHANGES, event_name, event_phrase

_LEADERS, _FEWEST, _LEAST = 6, 3, 0.01


class Lead(NamedTuple):
    headline: str
    lede: str
    picture: Leaders | None = None


def lead(edition: Edition) -> Lead:
    event, chances = _chief(edition)
    top = edition.is_league and event != "title"
    if winner := _winner(edition, event, chances):
        name = edition.names(winner)
        if not edition.is_league:
            return Lead(f"{name} are the champions", _final(edition))
        over = not edition.forecast["remaining"]
        headline = f"{name} finished top" if over else f"{name} are certain to finish top"
        return Lead(headline, "" if over else movers.news(edition))
    news = movers.news(edition)
    if not (top or event in ("champion", "title")):
        return _of_many(edition, event, chances, news)
    printed = {edition.names(team): chance for team, chance in chances.items()}
    headline, chasing = race(printed, "finishing top" if top else "the title")
    title = "Chance of finishing top" if top else "Chance of the title"
    return Lead(headline, f"{chasing} {news}".strip(), _picture(edition, event, chances, title))


def race(chances: Mapping[str, float], prize: str) -> tuple[str, str]:
    """Who leads, and who is next. Teams on the same figure are named together."""
    ranked = sorted(chances, key=lambda team: -chances[team])
    levels = [(p, list(teams)) for p, teams in groupby(ranked, lambda t: percent(chances[t]))]
    (_, first), *rest = levels
    chance = a_chance(chances[first[0]])
    leading = f"{first[0]} are favourites, with {chance} of {prize}"
    if len(first) > 1:
        leading = f"{listed(first)} each have {chance} of {prize}"
    chasing = [
        f"{listed(teams)} are next, on {figure}{' each' * (len(teams) > 1)}."
        for figure, teams in rest[:1]
        if not figure.startswith("<")
    ]
    return leading, "".join(chasing)


def facts(edition: Edition) -> list[str]:
    """Its dates, its hosts and how far it has got."""
    found = []
    if (first := edition.start) and (last := edition.end):
        found.append(days(first.isoformat(), last.isoformat()))
    if edition.hosts:
        found.append(f"Hosted by {listed([edition.names(host) for host in edition.hosts])}")
    found.append(counted(len(edition.teams), "team"))
    if played := edition.forecast["completed_matches"]:
        found.append(edition.sport.worded(f"{counted(played, 'match', 'matches')} played"))
    return found


def _chief(edition: Edition) -> tuple[str, dict[str, float]]:
    """The event that it is played for, and each team's chance of it."""
    forecast, teams = edition.forecast, edition.teams
    if edition.is_league:
        top = (zone["zone"] for zone in forecast["zones"] if zone["last"] == 1)
        return next(top, ""), {team["team"]: team["p_position"][0] for team in teams}
    events = ("champion", *forecast["prizes"], "finish_1st_group")
    event = next((e for e in events if teams[0].get(f"p_{e}") is not None), "")
    return event, {team["team"]: team[f"p_{event}"] for team in teams if event}


def _winner(edition: Edition, event: str, chances: Mapping[str, float]) -> str | None:
    if edition.is_league and not edition.forecast["remaining"]:
        return next((team for team, chance in chances.items() if chance == 1), None)
    return edition.sure_of(f"p_{event}") if edition.is_league or event == "champion" else None


def _final(edition: Edition) -> str:
    last = [*edition.forecast["rounds"]][-1:]
    games = [match for match in edition.played if [match["round"]] == last]
    if len(games) != 1:
        return ""
    final = edition.names.within(games[0])
    score = f"{final['home']} {final['locked_score'].replace('-', DASH)} {final['away']}"
    return f"The final ended {score}" + (
        ", and went to a shoot-out." if final["shootout_winner"] else "."
    )


def _of_many(edition: Edition, event: str, chances: Mapping[str, float], news: str) -> Lead:
    """A prize with many winners, such as qualifying, is led by those nearest to it."""
    sure = [t for t, p in chances.items() if p and f"p_{event}" in edition.settled.get(t, ())]
    open_ = {t: p for t, p in chances.items() if f"p_{event}" not in edition.settled.get(t, ())}
    names, what = [edition.names(team) for team in sure], event_phrase(event)
    if sure:
        headline = f"{listed(names)} are sure of {what}"
    elif open_:
        best = max(open_, key=open_.__getitem__)
        headline = f"{edition.names(best)} have the best chance of {what}"
    else:
        headline = "Every team's chances"
    title = f"{event_name(event)}: the best chances" + " still open" * bool(sure)
    return Lead(headline, news, _picture(edition, event, open_, title))


def _picture(
    edition: Edition, event: str, chances: Mapping[str, float], title: str
) -> Leaders | None:
    changes = {row["team"]: row["moved"] for row in movers.moves(edition, event)}
    ranked = sorted(chances, key=lambda team: -chances[team])[:_LEADERS]
    names, pages = edition.names, edition.team_pages
    rows = [
        Leader(
            names(t), chances[t], percent(chances[t]), pages[t], names.flag(t), changes.get(t, 0)
        )
        for k, t in enumerate(ranked)
        if chances[t] >= _LEAST or (chances[t] and k < _FEWEST)
    ]
    note = f"From {edition.forecast['n_simulations_total']:,} simulations."
    if edition.movers and any(row.change for row in rows):
        since = day(edition.movers["since"], year=False)
        note += f" {CHANGES} {since}."
    return Leaders(rows, title, note) if len(rows) > 1 else None
