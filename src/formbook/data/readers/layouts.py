"""The layouts of match files, as maps from our column names to their headers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from formbook.data.columns import content
from formbook.data.matches import SCHEMA
from formbook.data.readers.dates import DateOrder
from formbook.data.readers.sheet import Header, header_key
from formbook.errors import FormbookError, did_you_mean


def _sides(name: str, *patterns: str) -> dict[str, tuple[str, ...]]:
    """The headers of a home and an away column: `{side}`, `{s}` and `{n}` are home, h and 1."""
    return {
        f"{side}_{name}": tuple(
            pattern.format(side=side, s=side[0], n=n) for pattern in (f"{side}_{name}", *patterns)
        )
        for n, side in enumerate(("home", "away"), 1)
    }


# What any layout may call a column, best first. Besides the canonical columns there are
# `score`, `home_penalties`, `away_penalties`, `penalties`, `winner` and `notes`.
HEADERS: Mapping[str, tuple[str, ...]] = {
    **{name: (name,) for name in content(SCHEMA)},
    "date": ("date", "match date", "game date", "datetime", "utc date", "utc time", "kickoff"),
    **_sides("team", "{side} team name", "{side} name", "team {side}", "team {n}", "{side}"),
    **_sides(
        "score",
        *("{side} goals", "{side} team score", "{side} team goals", "score {side}", "goals {side}"),
        *("FT{s}G", "{s}G", "{s} goals", "score {n}", "goals {n}"),
    ),
    "score": ("score", "final score", "full time", "FT", "score str", "result"),
    **_sides("penalties", "{side} pens", "pens {side}", "penalties {side}", "{side} shootout"),
    "penalties": ("penalties", "pens", "shootout"),
    "shootout_winner": ("shootout_winner", "penalty winner", "penalties winner", "pens winner"),
    "winner": ("winner",),
    "notes": (),
    "extra_time": ("extra_time", "aet"),
    "status": ("status", "match status", "current status"),
    "tournament": ("tournament", "competition", "div", "division", "league"),
    "round": ("round", "round number", "matchday", "matchweek", "gameweek", "wk", "stage"),
    "stage": ("stage", "phase"),
    "neutral": ("neutral", "neutral venue", "neutral ground", "is neutral"),
    **_sides("xg", "xg {side}", "{s}xG", "expected goals {side}", "xg {n}"),
    **_sides("shots_on_target", "shots on target {side}"),
}


@dataclass(frozen=True)
class Layout:
    """How one kind of file is recognised, and where it departs from `HEADERS`."""

    signature: tuple[str, ...] = ()
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    history_rows: float = 0  # from this many rows on, the file is a provider's and not typed
    date_order: DateOrder | None = None
    bookmakers: tuple[str, ...] = ()  # best first; H, D and A complete each to three headers
    xg_provider: str | None = None
    repeats_titles: bool = False  # whether home and away columns share a title
    autumn_to_spring: bool = False  # whether the season follows from the date


# Closing prices (ending in C) before earlier ones: Pinnacle, the market average, bet365 ...
_BOOKMAKERS = ("PSC", "AvgC", "B365C", "BFEC", "PS", "Avg", "BbAv", "B365", "BW", "WH", "IW")
_FOOTBALL_DATA = Layout(
    headers={
        **_sides("shots", "{s}S"),
        **_sides("shots_on_target", "{s}ST"),
        **_sides("yellow", "{s}Y"),
        **_sides("red", "{s}R"),
    },
    date_order="day-first",
    bookmakers=_BOOKMAKERS,
    xg_provider="football-data",
)
_OWN = Layout(history_rows=float("inf"), bookmakers=_BOOKMAKERS)

LAYOUTS: Mapping[str, Layout] = {
    "martj42": Layout(
        ("home_team", "home_score", "tournament", "city", "country", "neutral"), history_rows=1000
    ),
    "football-data season": replace(
        _FOOTBALL_DATA, signature=("Div", "HomeTeam", "FTHG", "FTR"), autumn_to_spring=True
    ),
    "football-data extra league": replace(
        _FOOTBALL_DATA, signature=("League", "Season", "Home", "HG", "Res")
    ),
    "football-data look-alike": replace(
        _FOOTBALL_DATA,
        signature=("HomeTeam", "FTHG", "FTR", "HomeXG"),
        date_order=None,
        xg_provider="unnamed",
    ),
    "fixturedownload": Layout(("Match Number", "Round Number", "Location"), date_order="day-first"),
    "FBref": Layout(
        ("Day", "Home", "Score", "Away", "Attendance", "Venue", "Referee"),
        {"home_xg": ("xG",), "away_xg": ("xG.1",), "notes": ("Notes",)},
        xg_provider="fbref",
        repeats_titles=True,
    ),
    "Understat": Layout(
        ("team_h", "team_a", "h_goals", "h_xg"),
        {
            **_sides("team", "team {s}"),
            **_sides("shots", "{s} shot"),
            **_sides("shots_on_target", "{s} shotOnTarget"),
            "season": (),
        },
        xg_provider="understat",
        autumn_to_spring=True,
    ),
    "openfootball": Layout(("team1", "team2", "score.ft"), {"score": ("score.ft",)}),
}


def recognise(header: Header) -> Layout:
    """The provider's layout that a header belongs to, or else a user's own."""
    known = (each for each in LAYOUTS.values() if all(title in header for title in each.signature))
    return next(known, _OWN)


def locate(header: Header, layout: Layout, columns: Mapping[str, str]) -> dict[str, str]:
    """The header that holds each of our columns. The user's `columns` come first."""
    chosen = {name: title for name, title in columns.items() if title in header}
    taken = {header_key(title) for title in chosen.values()}
    found = {
        name: title
        for name, titles in {**HEADERS, **layout.headers}.items()
        if (title := header.find(*titles)) and header_key(title) not in taken
    } | chosen
    if "score" in chosen:
        return {name: title for name, title in found.items() if not name.endswith("_score")}
    if "home_score" in found and "away_score" in found:
        found.pop("score", None)
    return found


def check_column_names(columns: Mapping[str, str]) -> None:
    """Refuse a mapping whose keys are not our names."""
    for name in columns.keys() - HEADERS.keys():
        raise FormbookError(
            f'--columns: Formbook has no column "{name}".{did_you_mean(name, HEADERS)} '
            "Put its name first and your header second, as in home_team=gospodarz."
        )
