"""The ratings page: how strong each team, league or athlete is, and how sure of that we are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from formbook.competitions.places import ordinal
from formbook.site.charts import plots
from formbook.site.charts.plots import Caption, Estimate
from formbook.site.charts.svg import Chart
from formbook.site.edition import Edition
from formbook.site.figures import Json, dated, listed
from formbook.site.pages.layout import Block, Entry, Onward, Page, Section
from formbook.site.pages.races.programme import Programme
from formbook.site.pool_ratings import PoolRatings, RatingList
from formbook.site.slugs import slugs
from formbook.site.tables import Column, Table

OF_ATHLETES = (
    "0 is the average active athlete, and 1 is about as much as luck moves a performance from one "
    "race to the next."
)

_OF_TEAMS = (
    "0 is the average rated team. Each 0.01 above it adds about 1% to the goals that a team "
    "scores, and takes 1% from those that it concedes."
)
_A_RATING = (
    "A rating is an athlete's level now, from every result that we have, with recent ones "
    "counting most."
)
_APART = "No result links these teams to those above, so their ratings do not compare."
_MARGIN = "Nine times in ten, the true rating is within the margin."
_BARS = "Nine times in ten, the true rating is within the bar."
_RANK = Column("rank", "Rank", short="#")
_PICTURED, _CHARTED, _ATHLETES, _UNFOLDED = 12, 20, 30, 60


def pages(edition: Edition) -> list[Page]:
    if not (rated := edition.pool_ratings):
        return []
    page = _of_athletes(edition, rated) if edition.of_races else _of_teams(edition, rated)
    return _of_pool(edition, rated.lists[0], page) if edition.is_pool else [page]


def _of_pool(edition: Edition, pool: RatingList, page: Page) -> list[Page]:
    """The ratings are the front page, and the whole list has one of its own."""
    (whole,) = (
        each
        for each in page.sections
        if each.title.startswith(f"All {len(pool.rows):,} {pool.title}")
    )
    names, rating = edition.names, columns(pool.rows)[0].written
    entries = [
        Entry(
            names(name),
            "Team",
            f"{ordinal(row['rank'])}, rated {rating(row['rating'])}",
            names.flag(name),
            name,
        )
        for row in pool.rows
        for name in [row["name"]]
    ]
    everyone = Page(
        "teams.html", whole.title, "", [replace(whole, title="The ranking")], entries=entries
    )
    top = _teams(edition, "ratings", whole.title, pool.rows).top(_UNFOLDED // 2)
    leading = Section(
        "The leading teams", [top, Onward([(everyone.path, whole.title)])], whole.lede
    )
    sections = [leading, *(each for each in page.sections if each is not whole)]
    return [replace(page, path="index.html", title=edition.title, sections=sections), everyone]


def columns(rows: Sequence[Json]) -> list[Column]:
    """The rating, and any margin. Elo's are in the hundreds, and basketball's in the hundredths."""
    most = max((abs(row["rating"]) for row in rows), default=1)
    digits = 0 if most > 50 else 2 if most > 0.15 else 3
    margin = Column("margin", "Give or take", digits=digits, short="±")
    rating = Column("rating", "Rating", "signed" if digits else "number", digits, tone="lead")
    return [rating, *[margin] * any(row["margin"] for row in rows)]


def _chart(name: str, title: str, rows: Sequence[Json], labels: Sequence[str]) -> Chart:
    written, estimates = columns(rows)[0].written, []
    for label, row in zip(labels, rows, strict=True):
        rating, margin = row["rating"], row["margin"]
        ends = (rating - margin, rating + margin) if margin else ()
        estimates.append(Estimate(label, rating, written(rating), *ends))
    note = _BARS if rows[0]["margin"] else "Higher is stronger."
    return plots.estimates(Caption(name, title, note), estimates, plots.number, bars=False)


def _lead(rows: Sequence[Json], names: Sequence[str]) -> str:
    """Whether the first is clear of the next, or whose ratings are too near to tell."""
    first = rows[0]
    if len(rows) < 2 or not first["margin"]:
        return ""
    near = [
        name
        for name, row in zip(names[1:], rows[1:], strict=False)
        if first["rating"] - row["rating"] < (first["margin"] ** 2 + row["margin"] ** 2) ** 0.5
    ]
    if not near:
        return f"The gap to {names[1]}, in second, is more than our margin of error."
    return f"The gap to {listed(near)} is within our margin of error."


def _of_teams(edition: Edition, rated: PoolRatings) -> Page:
    """It leads with the competition's own teams, unless one of them tops the whole pool."""
    names, (pool, *apart) = edition.names, rated.lists
    own = [row for row in pool.rows if row["name"] in edition.team_pages]
    top = own if own and own[0] is not pool.rows[0] else pool.rows
    printed, count = [names(row["name"]) for row in top], f"{len(pool.rows):,} {pool.title}"
    headline, title = f"{printed[0]} are the strongest of {count}", f"The strongest {pool.title}"
    said = [_lead(top, printed)]
    if top is own:
        headline, title = f"{printed[0]} are the strongest team here", "The strongest teams here"
        best = names(pool.rows[0]["name"])
        said.insert(0, f"They rank {ordinal(own[0]['rank'])} of {count}, of whom {best} are first.")
    if leagues := [row["league"] for row in rated.leagues[:3]]:
        said.append(f"The strongest leagues, in order: {listed(leagues)}.")

    scale = edition.sport.worded(_OF_TEAMS) if top[0]["margin"] else "Higher is stronger."
    some = own if len(own) < len(pool.rows) else []
    entrants = (
        [_teams(edition, "ratings-entrants", "This competition's teams", some)] if some else []
    )
    everyone = _teams(edition, "ratings", f"All {count}", pool.rows)
    compared = _leagues(rated.leagues) if rated.leagues else ()
    sections = [
        *compared[:1],
        Section("In this competition", entrants, scale),
        Section(
            everyone.title, [everyone], scale, folded=bool(some) and len(pool.rows) > _UNFOLDED
        ),
        *compared[1:],
        *(
            Section(f"Set {k}", [_teams(edition, f"ratings-{k}", f"Set {k}", other.rows)], _APART)
            for k, other in enumerate(apart, 2)
        ),
    ]
    return Page(
        "ratings.html",
        "Ratings",
        " ".join(filter(None, said)),
        sections,
        tab="Ratings",
        headline=headline,
        picture=_chart("ratings", title, top[:_PICTURED], printed[:_PICTURED]),
    )


def _teams(edition: Edition, name: str, title: str, rows: Sequence[Json]) -> Table:
    rating, *margin = columns(rows)
    more = [
        *(rating._replace(key=key, title=key.title(), tone="") for key in ("attack", "defence")),
        Column("last_played", "Last result", "date"),
    ]
    shown = [_RANK, Column("name", "Team", "name"), rating, *margin]
    shown += [each._replace(minor=True) for each in more if rows[0].get(each.key) is not None]
    note = _MARGIN * bool(margin) + " Higher is better in defence too." * ("defence" in rows[0])
    return Table(name, title, shown, rows, note, edition.team_pages, sortable=True)


def _leagues(rows: Sequence[Json]) -> tuple[Section, ...]:
    """The strongest, and all of them folded."""
    shown = [_RANK, Column("league", "League", "name", flag="country"), *columns(rows)]
    shown.append(Column("results_to", "Results to", "date", minor=True))
    title, top = f"All {len(rows)} leagues", rows[:_CHARTED]
    table = Table("league-ratings", title, shown, rows, sortable=True)
    chart = _chart("leagues", "Europe's strongest leagues", top, [row["league"] for row in top])
    lede = (
        "A league's rating is the average of its clubs'. Matches in UEFA's cups link one league to "
        "another. Where results stop early, the rating is less sure."
    )
    return (
        Section("Leagues compared", [chart, table.top(_PICTURED)], lede, "pair"),
        Section(title, [table], folded=True),
    )


def _of_athletes(edition: Edition, rated: PoolRatings) -> Page:
    assert edition.racing
    links = Programme(edition.forecast, edition.racing).athlete_pages
    named = slugs(each.title for each in rated.lists)
    sections = [
        Section("The best in each discipline", [_best(rated.lists, links)]),
        *(_discipline(each, named[each.title], links) for each in rated.lists),
    ]
    tops = Counter(each.rows[0]["name"] for each in rated.lists)
    leaders = [name for name, count in tops.items() if count == max(tops.values())]
    verb = "each top" if len(leaders) > 1 else "tops"
    said = f"{listed(leaders)} {verb} {tops[leaders[0]]} of our {tops.total()} lists. "
    lede = said * (tops[leaders[0]] > 1) + _A_RATING
    shown = next(each for each in rated.lists if each.rows[0]["name"] == leaders[0])
    return Page(
        "ratings.html",
        "Ratings",
        lede,
        sections,
        tab="Ratings",
        headline="The best athletes in each discipline",
        picture=_athletes_chart("ratings", shown, _PICTURED),
    )


def _best(lists: Sequence[RatingList], links: Mapping[str, str]) -> Table:
    rows = [
        {"list": each.title}
        | {f"{key}_{row['rank']}": row[key] for row in each.rows[:3] for key in ("name", "nation")}
        for each in lists
    ]
    shown = [
        Column(f"name_{rank}", ordinal(rank), "prose", minor=rank > 1, flag=f"nation_{rank}")
        for rank in (1, 2, 3)
    ]
    discipline = Column("list", "Discipline", "name")
    return Table("best-rated", "The best rated", [discipline, *shown], rows, links=links)


def _athletes_chart(name: str, rated: RatingList, most: int) -> Chart:
    top = rated.rows[:most]
    return _chart(name, f"The best rated: {rated.title}", top, [row["name"] for row in top])


def _discipline(rated: RatingList, slug: str, links: Mapping[str, str]) -> Section:
    name, rows = f"ratings-{slug}", rated.rows[:_ATHLETES]
    shown = [_RANK, Column("name", "Athlete", "name", flag="nation"), *columns(rows)]
    table = Table(name, rated.title, shown, rows, _MARGIN, links, sortable=True)
    doubt = f"We have little to go on here ({dated(rated.thin or '')}). " * bool(rated.thin)
    blocks: list[Block] = [_athletes_chart(name, rated, _CHARTED), table]
    return Section(rated.title, blocks, doubt + OF_ATHLETES, "pair", folded=True)
