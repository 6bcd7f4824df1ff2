"""A page for each title that is won on points."""

from collections.abc import Sequence

from formbook.site.charts import plots
from formbook.site.charts.plots import Caption, Estimate
from formbook.site.charts.svg import Chart
from formbook.site.figures import Json, counted, day, listed, points_moved
from formbook.site.pages.layout import Entry, Leaders, Page, Section
from formbook.site.pages.races import parts
from formbook.site.pages.races.programme import Programme
from formbook.site.pages.shared import CHANGES
from formbook.site.tables import Column, Table

_CONTENDERS = 12


def pages(programme: Programme) -> list[Page]:
    return [_page(programme, title) for title in programme.titles]


def champion(rows: Sequence[Json]) -> str | None:
    return next((row["who"] for row in rows if row["needs"] == 0), None)


def lead(rows: Sequence[Json]) -> str:
    most = max(row["points"] for row in rows)
    ahead = [row["who"] for row in rows if row["points"] == most]
    return f"{listed(ahead)} lead{'s' * (len(ahead) == 1)} with {counted(most, 'point')}"


def state(rows: Sequence[Json]) -> str:
    """Who leads, what that athlete needs, and who can still win."""
    leader = max(rows, key=lambda row: row["points"])
    if not leader["points"]:
        return "No points have been scored yet."
    if leader["needs"] == 0:
        return f"{leader['who']} has won, with {counted(leader['points'], 'point')}."
    alone = sum(row["points"] == leader["points"] for row in rows) == 1
    needs = parts.needs(leader) if alone else None
    sure = f", and {needs:,} more would make sure of the title" if needs else ""
    alive = [row["who"] for row in rows if row["can_win"]]
    who = listed(alive) if len(alive) <= 3 else f"{len(alive):,} athletes"
    return f"{lead(rows)}{sure}." + f" {who} can still win." * (len(alive) <= _CONTENDERS)


def changes(programme: Programme, title: str) -> dict[str, float]:
    """Since the morning of the last race day. Standings that were given cannot be taken back."""
    earlier = programme.racing.earlier or {"athlete_predictions": []}
    before = {r["athlete"]: r for r in earlier["athlete_predictions"] if r["title"] == title}
    rows = [row for row in programme.titles[title] if row["who"] in before]
    if all(row["points"] == before[row["who"]]["points"] for row in rows):
        return {}
    return {
        row["who"]: points_moved(before[row["who"]]["p_champion"], row["p_champion"])
        for row in rows
    }


def picture(programme: Programme, title: str) -> Leaders | None:
    if champion(rows := programme.titles[title]):
        return None
    moved = changes(programme, title)
    alive = [row for row in rows if row["can_win"]]
    bars = parts.leaders(programme, alive, "p_champion", f"{title}: chance of the title", moved)
    if moved and programme.racing.earlier:
        since = day(programme.racing.earlier["provenance"]["cutoff"], year=False)
        return bars._replace(note=f"{CHANGES} {since}.")
    return bars


def table(programme: Programme, title: str, most: int | None = None) -> Table:
    """The whole of it has a CSV."""
    rows = programme.titles[title]
    columns = [Column("position", "Now")] * any(row["position"] for row in rows)
    columns += [parts.ATHLETE, *[parts.NATION] * (not most)]
    columns += [c for c in parts.STANDINGS if rows[0][c.key] is not None]
    name, proved = f"standings-{programme.title_slugs[title]}", parts.decided(rows)
    whole = Table(name, title, columns, rows, "", programme.links, proved, sortable=True)
    return whole.top(most) if most else whole


def _page(programme: Programme, title: str) -> Page:
    rows = programme.titles[title]
    lede = state(rows) if champion(rows) else f"{parts.favourite(rows, 'p_champion')} {state(rows)}"
    everyone = table(programme, title)
    sections = [Section("The standings", [everyone])]
    if len(rows) > 2 * _CONTENDERS:
        first = everyone.top(_CONTENDERS)
        sections = [
            Section("The contenders", [first]),
            Section(f"All {len(rows):,} athletes", [everyone], folded=True),
        ]
    sections.insert(1, Section("Where they could end up", [points(programme, title)]))
    return Page(
        programme.links[title],
        title,
        lede,
        sections,
        picture=picture(programme, title),
        entries=[Entry(title, "Standings")],
    )


def points(programme: Programme, title: str) -> Chart | None:
    rows = sorted(programme.titles[title], key=lambda row: -row["expected_points"])[:_CONTENDERS]
    if all(row["points_low"] == row["points_high"] for row in rows):
        return None
    totals = [
        Estimate(r["who"], total, f"{total:,.0f}", r["points_low"], r["points_high"])
        for r in rows
        for total in [r["expected_points"]]
    ]
    note = "The dot is the expected total. Eight seasons in ten end within the bar."
    caption = Caption(f"points-{programme.title_slugs[title]}", f"Final points: {title}", note)
    return plots.estimates(caption, totals, plots.number, bars=False)
