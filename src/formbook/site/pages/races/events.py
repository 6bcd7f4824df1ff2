"""The programme of races, and each event's own page."""

from collections.abc import Sequence

from formbook.site.charts import subjects
from formbook.site.figures import Json, counted, dated, listed, percent
from formbook.site.pages.layout import Entry, Page, Section
from formbook.site.pages.races import parts
from formbook.site.pages.races.programme import Programme
from formbook.site.tables import Column, Table

_CONTENDERS = 15


def pages(programme: Programme) -> list[Page]:
    coming, held = programme.coming, programme.held
    sections = [
        Section("To come", [favourites(programme, coming, "events")]),
        Section("Results", [winners(programme, held[::-1], "winners")]),
    ]
    lede = f"{counted(len(coming), 'event')} to come." if coming else "Every event has been held."
    facts = parts.whereabouts(programme.events, *programme.racing.dates)
    listing = Page("events.html", "Events", lede, sections, tab="Events", facts=facts)
    return [listing, *(_page(programme, event) for event in programme.events)]


def _where(programme: Programme) -> list[Column]:
    """The date, and the sport and the venue if they are not the same throughout."""
    varying = (k for k in ("sport", "venue") if len({e[k] for e in programme.events}) > 1)
    return [
        *(column._replace(minor=False) for column in parts.when(programme)),
        *(Column(key, key.title(), "text", minor=True) for key in varying),
    ]


def favourites(programme: Programme, events: Sequence[Json], name: str) -> Table:
    rows = [
        first | {"rival": rest[0]["who"], "rival_nation": rest[0]["nation"]} if rest else first
        for first, *rest in (event["rows"] for event in events)
    ]
    columns = [
        parts.EVENT,
        *_where(programme),
        Column("who", "Favourite", "prose", flag="nation"),
        parts.WIN,
        Column("rival", "Nearest rival", "prose", minor=True, flag="rival_nation"),
    ]
    return Table(name, "The favourite in each event", columns, rows, links=programme.links)


def winners(programme: Programme, events: Sequence[Json], name: str) -> Table:
    """Joint winners have a row each."""
    rows = [
        row | {"p_before": before.get(row["who"])}
        for event in events
        for before in [{row["who"]: row["p_win"] for row in programme.before(event)}]
        for row in event["rows"]
        if row["place"] == 1
    ]
    columns = [parts.EVENT, *_where(programme), Column("who", "Winner", "prose", flag="nation")]
    note = ""
    if rows and all(row["p_before"] is not None for row in rows):
        columns.append(Column("p_before", "Chance before", "chance", short="Before"))
        note = "The chances before each race were rebuilt afterwards, from earlier results alone."
    return Table(name, "The winner of each event", columns, rows, note, programme.links)


def _page(programme: Programme, event: Json) -> Page:
    rows, label, slug, links = event["rows"], event["label"], event["slug"], programme.links
    of_teams = "team" in rows[0]
    columns = [parts.ATHLETE._replace(title="Team")] if of_teams else [parts.ATHLETE, parts.NATION]
    if event["held"]:
        result = Table(f"event-{slug}", label, [parts.PLACE, *columns], rows, links=links)
        before, picture = programme.before(event), None
        if before:
            picture = parts.leaders(programme, before, "p_win", "Chance of winning, beforehand")
            picture = picture._replace(note="Rebuilt afterwards, from earlier results alone.")
        lede, sections = _result(rows, before), [Section("Result", [result])]
    else:
        picture = parts.leaders(programme, rows, "p_win", "Chance of winning")
        lede = " ".join([parts.favourite(rows, "p_win"), *_doubts(programme, event)])
        sections = _chances(programme, event, columns + parts.chances(programme, rows))
    sections.append(_line_ups(programme, event))
    facts = [
        *filter(None, [event["sport"]]),
        *parts.whereabouts([event], event["date"], event["date"]),
    ]
    entry = Entry(label, "Event", " · ".join(facts))
    return Page(links[label], label, lede, sections, facts=facts, picture=picture, entries=[entry])


def _chances(programme: Programme, event: Json, columns: Sequence[Column]) -> list[Section]:
    rows, label, name = event["rows"], event["label"], f"event-{event['slug']}"
    note = parts.MAY_NOT_START * any(row["p_start"] < 1 for row in rows)
    everyone = Table(name, label, columns, rows, note, programme.links, sortable=True)
    chart = subjects.winners(rows, label, name)
    if len(rows) <= 2 * _CONTENDERS:
        return [Section("Every chance", [everyone, chart], layout="aside")]
    first = everyone.top(_CONTENDERS)
    return [
        Section("The contenders", [first]),
        Section(f"All {len(rows):,} who may start", [everyone, chart], layout="aside", folded=True),
    ]


def _doubts(programme: Programme, event: Json) -> list[str]:
    said = []
    if event["thin"]:
        said.append(
            f"Treat that with care: we have little to go on here ({dated(event['thin'])}), "
            "so we lean on form in other disciplines."
        )
    contenders = [row["who"] for row in event["rows"][:_CONTENDERS]]
    if names := [name for name in programme.unconfirmed if name in contenders]:
        said.append(f"{listed(names)} may have retired.")
    if "team" in event["rows"][0]:
        said.append("The line-ups are our guess.")
    return said


def _result(rows: Sequence[Json], before: Sequence[Json]) -> str:
    first = [row["who"] for row in rows if row["place"] == 1]
    behind = [row["who"] for row in rows if row["place"] in (2, 3)]
    if not first:
        return "The result that we have names no winner."
    said = f"{listed(first)} won{f', ahead of {listed(behind)}' if behind else ''}."
    for row in before:
        if [row["who"]] == first:
            said += f" Rebuilt afterwards, our forecast gave that {percent(row['p_win'])}."
    return said


def _line_ups(programme: Programme, event: Json) -> Section:
    squads = [row for row in event["rows"] if row.get("members") and "team" in row]
    most = max((len(row["members"]) for row in squads), default=0)
    rows = [row | {f"member_{k}": n for k, n in enumerate(row["members"], 1)} for row in squads]
    columns = [parts.ATHLETE._replace(title="Team")]
    columns += [Column(f"member_{k}", f"Athlete {k}", "prose") for k in range(1, most + 1)]
    name, title = f"line-ups-{event['slug']}", f"Line-ups: {event['label']}"
    lede = "" if event["held"] else "The teams that we assume, not announced ones."
    return Section("Line-ups", [Table(name, title, columns, rows, links=programme.links)], lede)
