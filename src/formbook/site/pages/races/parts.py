"""The columns, pictures and cautions that the pages of races share."""

from collections.abc import Mapping, Sequence

from formbook.data.nations import nation_name
from formbook.errors import some_of
from formbook.notes import findings
from formbook.site.figures import Json, a_chance, counted, dated, days, listed, percent
from formbook.site.names import flag_of
from formbook.site.pages.layout import Leader, Leaders, Prose, Section
from formbook.site.pages.races.programme import Programme
from formbook.site.tables import Column

ATHLETE = Column("who", "Athlete", "name", flag="nation")
ENTRANT = Column("who", "Athlete or team", "name", flag="nation")
NATION = Column("nation_name", "Nation", "text", minor=True)
EVENT = Column("label", "Event", "name")
DATE = Column("date", "Date", "date", minor=True)
PLACE = Column("place", "Place")
WIN = Column("p_win", "Win", "chance", tone="lead")
STANDINGS = [
    Column("points", "Points", short="Pts"),
    Column("expected_points", "On course for", short="Proj."),
    Column("p_champion", "Title", "chance", tone="lead"),
    Column("p_top3", "Top 3", "chance"),
    Column("p_top10", "Top 10", "chance", minor=True),
]
MAY_NOT_START = "Each chance allows for the athlete not being picked, or not starting."
REPORTED = "reported to have retired. That is not confirmed, so we have only cut"

_LEADERS = 6
_MEDALS = ("gold", "silver", "bronze")
_SEXES = ("Men's ", "Women's ")


def chances(programme: Programme, rows: Sequence[Json]) -> list[Column]:
    """Those that some row has. Where all are sure to start, that goes unsaid."""
    columns = [
        Column("p_start", "Starts", "per cent", minor=True),
        WIN,
        Column("p_podium", programme.podium.title(), "chance"),
        Column("p_top5", "Top 5", "chance", minor=True),
        Column("p_top10", "Top 10", "chance"),
        Column("p_top30", "Top 30", "chance", minor=True),
    ]
    sure = all(row["p_start"] in (1, None) for row in rows)
    return [c for c in columns[sure:] if any(row.get(c.key) is not None for row in rows)]


def when(programme: Programme) -> list[Column]:
    """The date, unless each event's label has it."""
    return [] if programme.repeats else [DATE]


def expected(programme: Programme, rows: Sequence[Json], kind: str = "") -> list[tuple[str, str]]:
    """Chances add up to an expected number, however the races hang together.

    A season's past races may be known only from its standings, so they are not counted.
    """
    titles = {"p_win": f"Expected {kind}golds", "p_podium": f"Expected {kind}medals"}
    if not programme.has_medals:
        titles = {"p_win": "Wins to expect", "p_podium": "Podiums to expect"}
        rows = [row for row in rows if not row["held"]]
    totals = {title: sum(row[key] for row in rows) for key, title in titles.items()}
    return [(title, f"{total:.1f}" if total >= 0.05 else "<0.1") for title, total in totals.items()]


def the(title: str) -> str:
    """A title within a sentence: "the men's overall"."""
    return f"the {title[0].lower() + title[1:] if title.startswith(_SEXES) else title}"


def medals_won(places: Sequence[int]) -> str:
    """Such as "2 golds and 1 bronze", or nothing."""
    won = [counted(places.count(k), medal) for k, medal in enumerate(_MEDALS, 1) if k in places]
    return listed(won) if won else ""


def is_decided(row: Json) -> bool:
    """Whether an athlete is proved to have won a title, or to be out of the race for it."""
    return row["needs"] == 0 or not row["can_win"]


def needs(row: Json) -> int | None:
    """The points that make sure of a title, once an athlete may well score so many."""
    return row["needs"] if (row["needs"] or 0) <= row["points_high"] - row["points"] else None


def decided(rows: Sequence[Json], by: str = "who") -> dict[str, list[str]]:
    return {row[by]: ["p_champion"] for row in rows if is_decided(row)}


def leaders(
    programme: Programme,
    rows: Sequence[Json],
    key: str,
    title: str,
    changes: Mapping[str, float] | None = None,
) -> Leaders:
    """The first rows as bars of a chance."""
    bars = [
        Leader(
            row["who"],
            row[key],
            percent(row[key]),
            programme.links.get(row["who"], ""),
            flag_of(row["nation"]),
            (changes or {}).get(row["who"], 0),
        )
        for row in rows[:_LEADERS]
    ]
    return Leaders(bars, title)


def favourite(rows: Sequence[Json], key: str) -> str:
    """Who leads on a chance, and who is next. Those on one figure are named together."""
    figure = percent(rows[0][key])
    level = [row["who"] for row in rows if percent(row[key]) == figure]
    if len(level) > 1:
        return f"{listed(level)} are the favourites, on {figure} each."
    verb = "is the favourite" if "athlete" in rows[0] else "are the favourites"
    rivals = [f"{row['who']} ({percent(row[key])})" for row in rows[1:3] if row[key] >= 0.01]
    ahead = f", ahead of {listed(rivals)}" if rivals else ""
    return f"{level[0]} {verb}, with {a_chance(rows[0][key])}{ahead}."


def whereabouts(events: Sequence[Json], first: str, last: str) -> list[str]:
    """The venue that some events share, and the days between which they are held."""
    dates = days(first, last)
    venues = {(event["venue"], event["country"]) for event in events}
    if len(venues) != 1:
        return [dates]
    venue, country = venues.pop()
    return [*filter(None, (", ".join(filter(None, (venue, nation_name(country or "")))), dates))]


def cautions(programme: Programme, caveats: Sequence[str]) -> Section:
    """What a reader should know: thin data, unknown squads and assumed rules."""
    racing, coming = programme.racing, programme.coming
    thin = [*dict.fromkeys(event["event"] for event in coming if event["thin"])]
    data = [*map(dated, racing.gaps)]
    if thin:
        data.append(
            f"We have few recent races to go on for the {listed(thin)}, so we lean on form in "
            "other disciplines."
        )
    squads = [
        "Squads are not announced ones: we pick from those who raced lately, and know nothing of "
        "injuries."
    ] * bool(coming and not racing.announced)
    if names := programme.unconfirmed:
        verb = "are" if len(names) > 1 else "is"
        squads.append(f"{some_of(names, _LEADERS)} {verb} {REPORTED} their chances of starting.")
    left_out = [
        f"{each['event']} is not counted: {each['reason']}."
        for each in programme.forecast["left_out"]
    ]
    halves = ([data], [squads, findings(caveats), left_out])
    boxes = [Prose([" ".join(said) for said in half if said], warning=True) for half in halves]
    return Section("What to bear in mind", boxes, layout="pair")
