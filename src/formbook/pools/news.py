"""Load a run's matchday news from stored feeds and given files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import cache
from pathlib import Path

import polars as pl

from formbook.competitions.competition import Competition
from formbook.data.feeds import api_football, line_ups, open_meteo, table
from formbook.data.feeds.files import read_feed
from formbook.data.feeds.items import FORM, STATISTICS, BadReply, Eleven, Feed, Item, expecting
from formbook.data.readers.sources import several
from formbook.data.store.feeds import stored_feeds
from formbook.errors import some_of
from formbook.goals.elo import START
from formbook.notes import Note, Remedy, command
from formbook.pools.fitting import fit
from formbook.pools.history import History, Request


@dataclass
class News:
    items: list[Item] = field(default_factory=list)  # typed ones last, so that they prevail
    elevens: list[Eleven] = field(default_factory=list)  # one for each team and day
    weather: list[open_meteo.Temperatures] = field(default_factory=list)  # oldest first
    given: set[str] = field(default_factory=set)  # the files of this run that say anything
    notes: list[str] = field(default_factory=list)


def gather(history: History, request: Request, worth: api_football.NewsPoints) -> News:
    """A typed file's fault is refused. Any other bad feed is noted, and the rest are used."""
    news, replies, typed = News(), api_football.Replies(worth), list[Item]()
    stored_at: dict[str, datetime] = {}
    strict, elevens = set[str](), list[Eleven]()
    for feed, label, record, observed in _feeds(history, request, news.notes):
        if observed:
            stored_at[label] = observed
        try:
            with expecting("a feed that Formbook reads", label):
                if feed.name == open_meteo.NAME:
                    readings = open_meteo.readings(feed.reply, label)
                    news.weather.append(readings._replace(known=observed))
                    news.given |= set() if record else {label}
                elif feed.subject:
                    replies.take(feed.reply, label)
                elif feed.reply and "starters" in feed.reply[0]:
                    elevens += list(line_ups.elevens(feed.reply, label))
                    strict |= set() if record else {label}
                else:
                    typed += list(table.items(feed.reply, label))
                    strict |= set() if record else {label}
        except BadReply as error:
            retract = command("retract", record, pool=history.pool, kind="feeds")
            mend = Remedy("{} withdraws it.", retract)
            news.notes.append(Note(f"A stored feed is left out. {error}", mend))
    if undated := replies.undated():
        mend = Remedy("Add the `fixtures` reply that dates the match.")
        news.notes.append(Note(f"Left out: {some_of(undated)}.", mend))
    strangers = set()
    find = cache(history.names.find)

    def admitted(item: Item) -> Item | None:
        team = find(item.team)
        if not team and item.feed in strict:
            history.names.require(item.team, item.source)
        if not team and item.last >= history.today:
            strangers.add(item.team)
        if item.feed not in stored_at:
            news.given.add(item.feed)
        if team and _knowable(item, item.feed in stored_at, history.as_of):
            return item._replace(team=team, known=stored_at.get(item.feed))
        return None

    news.items = [item for each in (*replies.items(), *typed) if (item := admitted(each))]
    latest = {
        (item.team, item.day): Eleven(item, starters)
        for each, starters in (*replies.elevens(), *elevens)
        if (item := admitted(each))
    }
    news.elevens = list(latest.values())
    if strangers:
        text = f"News of unknown teams is left out: {some_of(sorted(strangers))}."
        news.notes.append(Note(text, Remedy("{} teaches a name.", command("alias"))))
    return news


def live_form(history: History, cup: Competition) -> list[Item]:
    """How far each team's Elo has moved since a tournament began."""
    earlier = history.matches.filter(pl.col("date") < cup.start)
    eve = replace(history, as_of=min(cup.start, history.as_of or date.max), matches=earlier)
    before, now = (
        dict(fit(known, "elo").model.ratings(cup.start).select("team", "rating").rows())
        for known in (eve, history)
    )
    changes = {team: now.get(team, START) - before.get(team, START) for team in cup.teams}
    source = f"Elo since {cup.start}"
    return [
        Item(FORM, team, cup.start, cup.start, date.max, round(change, 1), source)
        for team, change in changes.items()
    ]


def _feeds(
    history: History, request: Request, notes: list[str]
) -> Iterator[tuple[Feed, str, int | None, datetime | None]]:
    """Each with a label of its own that is fit to publish. A file hides its stored namesake."""
    given = []
    for source in several(request.feeds):
        try:
            given.append(read_feed(source, request.dates))
        except BadReply as error:
            path = Path(str(source))  # notes are published, and folders are private
            notes.append(f"A feed is left out. {str(error).replace(str(source), path.name)}")
    hidden = {(feed.name, feed.subject) for feed in given}
    stored = stored_feeds(history.pool, history.as_of) if history.pool else ()
    kept = [each for each in stored if (each[0].name, each[0].subject) not in hidden]
    taken: list[str] = []
    for feed, record, observed in [*kept, *((feed, None, None) for feed in given)]:
        label = f"{feed.name} #{record}" if record and feed.subject else Path(feed.source).name
        yield feed, _distinct(label, taken), record, observed
        taken.append(label)


def _distinct(label: str, taken: Iterable[str]) -> str:
    namesakes = sum(other == label for other in taken)
    return f"{label} ({namesakes + 1})" if namesakes else label


def _knowable(item: Item, stored: bool, as_of: date | None) -> bool:
    """A file has no time of its own, so its news counts from the first day that it bears on."""
    if as_of is None:
        return True
    if item.known and item.known > datetime.combine(as_of, time(), UTC):
        return False
    return item.first <= as_of or (stored and item.layer != STATISTICS)
