"""The front page of a competition of races: its medals or its titles, and what comes next."""

from collections.abc import Sequence
from dataclasses import replace

from formbook.site.charts import subjects
from formbook.site.edition import Edition
from formbook.site.figures import Json, counted, day, in_words, listed, percent, signed
from formbook.site.names import flag_of
from formbook.site.pages.layout import Leader, Leaders, Page, Section
from formbook.site.pages.races import athletes, nations, parts
from formbook.site.pages.races import events as race_events
from formbook.site.pages.races import standings as race_standings
from formbook.site.pages.races.programme import Programme
from formbook.site.tables import Column, Table

_MEDALS = [
    Column("name", "Nation", "name", flag="nation"),
    *(Column(key, key.title(), digits=1) for key in ("gold", "silver", "bronze", "total")),
    Column("p_first", "Top the table", "chance", short="Top"),
    Column("p_medal", "Any medal", "chance", minor=True),
]
_LEAST_MEDALS, _LEAST_MOVE = 0.05, 0.15
_LEADERS, _NEXT, _LISTED = 6, 6, 10


def pages(edition: Edition) -> list[Page]:
    assert edition.racing
    programme = Programme(edition.forecast, edition.racing)
    return [
        _front(edition, programme),
        *race_events.pages(programme),
        *race_standings.pages(programme),
        *nations.pages(programme),
        *athletes.pages(programme, edition.pool_ratings.lists if edition.pool_ratings else ()),
    ]


def _front(edition: Edition, programme: Programme) -> Page:
    coming, held = programme.coming, programme.held
    table = [row for row in edition.forecast["medal_table"] if row["total"] >= _LEAST_MEDALS]
    picture: Leaders | None
    preview = None
    if table:
        headline, lede = _of_medals(table, over=not coming)
        picture = _golds(programme, table)
    elif programme.titles:
        headline, lede = _of_titles(programme)
        picture = race_standings.picture(programme, programme.chief_titles[0])
        preview = race_standings.points(programme, programme.chief_titles[0])
    else:
        headline, lede, picture = "", "Every event's chances.", None
    latest = [event for event in held if event["date"] == held[-1]["date"]]
    sections = [
        Section(
            "What changed" if coming else "The last results",
            [race_events.winners(programme, latest, "latest")],
            _moves(programme),
        ),
        *_titles(programme),
        *([_medal_table(programme, table), _stars(programme)] if table else []),
        Section("Next events", [race_events.favourites(programme, coming[:_NEXT], "next")]),
        parts.cautions(programme, edition.caveats),
    ]
    facts = parts.whereabouts(programme.events, *programme.racing.dates)
    facts += [f"{counted(len(coming), 'event')} to come"] * bool(coming)
    return Page(
        "index.html",
        edition.title,
        lede,
        sections,
        tab="Forecast",
        headline=headline,
        facts=facts,
        picture=picture,
        preview=preview,
    )


def _of_medals(table: Sequence[Json], over: bool) -> tuple[str, str]:
    golds = {row["name"]: f"{row['gold']:.{0 if over else 1}f}" for row in table}
    first = table[0]
    most = golds[first["name"]]
    ahead = [name for name, gold in golds.items() if gold == most]
    each = " each" * (len(ahead) > 1)
    rivals = [
        f"{name} ({gold})" for name, gold in golds.items() if name not in ahead and float(gold)
    ][:2]
    then = f", ahead of {listed(rivals)}" if rivals else ""
    if over:
        return f"{listed(ahead)} won the most golds", f"They won {most}{each}{then}."
    lede = f"They can expect {most}{each}{then}."
    if "p_first" in first:
        top = max(table, key=lambda row: row["p_first"])
        lede += (
            f" {top['name']} top the medal table in {in_words(top['p_first'])} of our simulations."
        )
    return f"{listed(ahead)} are on course for the most golds", lede


def _of_titles(programme: Programme) -> tuple[str, str]:
    title, *others = programme.chief_titles
    rows = programme.titles[title]
    if winner := race_standings.champion(rows):
        headline, said = f"{winner} has won {parts.the(title)}", [race_standings.state(rows)]
    else:
        figure = percent(rows[0]["p_champion"])
        level = [row["who"] for row in rows if percent(row["p_champion"]) == figure]
        verb = "are the favourites" if len(level) > 1 else "is the favourite"
        headline = f"{listed(level)} {verb} for {parts.the(title)}"
        said = [f"We put the chance at {figure}{' each' * (len(level) > 1)}."]
        said += [f"{race_standings.lead(rows)}."] * any(row["points"] for row in rows)
    for other in others:
        first = programme.titles[other][0]
        stands = "has won" if first["needs"] == 0 else "is the favourite for"
        chance = f", on {percent(first['p_champion'])}" * (first["needs"] != 0)
        said.append(f"{first['who']} {stands} {parts.the(other)}{chance}.")
    return headline, " ".join(said)


def _golds(programme: Programme, table: Sequence[Json]) -> Leaders:
    digits, links = int(bool(programme.coming)), programme.links
    bars = [
        Leader(name, row["gold"], f"{row['gold']:.{digits}f}", links[name], flag_of(row["nation"]))
        for row in table[:_LEADERS]
        for name in [row["name"]]
    ]
    return Leaders(bars, "Expected gold medals" if digits else "Gold medals")


def _moves(programme: Programme) -> str:
    """Whose prospects rose and fell most on the last race day."""
    if not (programme.coming and (earlier := programme.racing.earlier)):
        return ""
    golds = {row["name"]: row["gold"] for row in earlier["medal_table"]}
    moved = {
        r["name"]: r["gold"] - golds.get(r["name"], 0) for r in programme.forecast["medal_table"]
    }
    what, least, scale, digits = "Expected golds", _LEAST_MOVE, 1, 1
    if not moved and programme.titles:
        title = programme.chief_titles[0]
        moved = race_standings.changes(programme, title)
        what, least, scale, digits = f"Chances of {parts.the(title)}", 0.02, 100, 0
    order = sorted(
        (name for name in moved if abs(moved[name]) >= least), key=lambda n: -abs(moved[n])
    )
    if not order:
        return ""
    said = ", ".join(f"{name} {signed(scale * moved[name], digits)}" for name in order[:4])
    since = day(earlier["provenance"]["cutoff"], year=False)
    return f"{what} since the morning of {since}{', in percentage points' * (scale > 1)}: {said}."


def _titles(programme: Programme) -> list[Section]:
    chief, sections = programme.chief_titles, []
    for title in chief:
        table = race_standings.table(programme, title, _LISTED)
        sections.append(Section(title, [table], race_standings.state(programme.titles[title])))
    rows = [rows[0] for rows in programme.titles.values()]
    columns = [
        Column("title", "Full standings", "name"),
        Column("who", "Favourite or winner", "prose", flag="nation"),
        parts.STANDINGS[0]._replace(minor=True),
        parts.STANDINGS[2]._replace(title="Chance"),
    ]
    every = Table("titles", "Every title", columns, rows, links=programme.links)
    return [
        *sections,
        Section("Every title", [replace(every, settled=parts.decided(rows, "title"))]),
    ]


def _medal_table(programme: Programme, table: Sequence[Json]) -> Section:
    columns = [column for column in _MEDALS if column.key in table[0]]
    title, note = "Expected medals", f"Nations that expect fewer than {_LEAST_MEDALS} are left out."
    lede = (
        "The average over our simulations"
        + ", with the medals already won" * bool(programme.held)
        + "."
    )
    if not programme.coming:
        title, note, lede = "Medals won", "", ""
        columns = [column._replace(digits=0) for column in columns if column.style != "chance"]
    won = {row["nation"] for event in programme.held for row in event["rows"] if row["p_podium"]}
    proved = {row["name"]: ["p_medal"] for row in table if row["nation"] in won}
    medals = Table("medals", title, columns, table, note, programme.links, proved, sortable=True)
    return Section("The medal table", [medals, subjects.medals(programme.forecast)], lede, "pair")


def _stars(programme: Programme) -> Section:
    rows = [
        {"who": name, "nation": athlete.nation, "label": best["label"]}
        | {key: sum(row[key] for row in own) for key in ("p_win", "p_podium")}
        for name, athlete in programme.athletes.items()
        if (own := [row for row in athlete.entries if "athlete" in row and programme.coming])
        for best in [max(own, key=lambda row: row["p_win"])]
    ]
    columns = [
        parts.ATHLETE,
        Column("p_win", "Golds", digits=1),
        Column("p_podium", "Medals", digits=1),
        Column("label", "Best event", "prose"),
    ]
    rows = sorted(rows, key=lambda row: -row["p_podium"])[:_LISTED]
    table = Table("athletes", "Athletes to watch", columns, rows, links=programme.links)
    return Section("Athletes to watch", [table], "Those who can expect the most individual medals.")
