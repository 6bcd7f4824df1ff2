"""All that one competition's pages are drawn from. Whatever is missing is left out of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from formbook.goals.sports import FOOTBALL, MatchSport, match_sport
from formbook.notes import findings
from formbook.site.figures import Json, dated
from formbook.site.match_cards import card
from formbook.site.names import Names, names_among, names_of, race_names
from formbook.site.pool_ratings import PoolRatings
from formbook.site.race_facts import Racing
from formbook.site.simulator.data import SimulatorData
from formbook.site.slugs import slugs


@dataclass(frozen=True)
class Edition:
    name: str
    today: date
    credit: str
    forecast: Json
    standings: Json | None = None
    fixtures: Sequence[Json] = ()  # played and to come, each with its `grid` and `explanation`
    settled: Mapping[str, Sequence[str]] = field(default_factory=dict)  # proved columns, by team
    bracket: Sequence[Json] = ()
    simulator: SimulatorData | None = None
    opening: Json | None = None  # the forecast from before the first match
    since_opening: Json | None = None
    trend: Sequence[Json] = ()
    movers: Json | None = None
    ratings: Sequence[Json] = ()
    scorecard: Json | None = None
    record: Json | None = None  # the model's, over the whole pool
    race_tests: Mapping[str, Json] = field(default_factory=dict)  # backtests, by pool
    racing: Racing | None = None
    pool_ratings: PoolRatings | None = None
    audit: Json | None = None
    decisions: Sequence[Json] = ()
    matchday: Sequence[Json] = ()
    timelines: Mapping[int, Sequence[Json]] = field(default_factory=dict)  # by a fixture's `row`
    halved: bool = False  # a league's points are yet to be halved at its split
    notes: Sequence[str] = ()  # those of `forecast`, with their remedies apart
    caveats: Sequence[str] = ()
    overdue: str = ""  # the note that matches which were due have no result
    start: date | None = None  # as a tournament's format states it
    end: date | None = None  # the same, if it dates the last match
    hosts: Sequence[str] = ()
    most_points: int = 0  # that a match can bring in its only table, if that is ordered by points

    @property
    def title(self) -> str:
        return self.forecast["title"]

    @cached_property
    def made(self) -> Json:
        """Its provenance. Once it is over, or overdue, its pool's later results do not date it."""
        last = [match["date"] for match in self.played if self.overdue or not self.coming]
        return self.forecast["provenance"] | ({"results_to": max(last)} if last else {})

    @cached_property
    def findings(self) -> list[str]:
        return [*map(self.printed, findings(self.notes))]

    def printed(self, note: str) -> str:
        """With its dates and its teams as the pages write them."""
        rated = self.pool_ratings.lists[0].rows if self.is_pool and self.pool_ratings else ()
        teams = [*self.team_pages, *(row["name"] for row in rated)]
        return self.names.in_text(dated(note), teams) if teams else dated(note)

    @property
    def sport(self) -> MatchSport:
        """That of its matches. Races keep the usual words."""
        return match_sport(self.forecast["provenance"].get("sport") or FOOTBALL)

    @cached_property
    def names(self) -> Names:
        if self.of_races:
            return race_names()
        pool = self.forecast["provenance"]["pool"]
        return names_of(pool) if pool else names_among([team["team"] for team in self.teams])

    @cached_property
    def has_draws(self) -> bool:
        return self.sport.is_football or any(match["p_draw"] for match in self.fixtures)

    @property
    def of_races(self) -> bool:
        return "events" in self.forecast

    @property
    def is_pool(self) -> bool:
        """Whether it has ratings alone, and forecasts nothing."""
        return not (self.of_races or self.teams)

    @property
    def is_league(self) -> bool:
        """Whether places in a table are what it is played for."""
        season, zones, rounds = map(self.forecast.get, ("season", "zones", "rounds"))
        return bool(season or (zones and not rounds))

    @property
    def teams(self) -> list[Json]:
        return self.forecast.get("team_predictions", [])

    def sure_of(self, key: str) -> str | None:
        """The first team for which a column is proved to come true."""
        proved = (t for t in self.teams if key in self.settled.get(t["team"], ()))
        return next((team["team"] for team in proved if team[key]), None)

    @cached_property
    def team_slugs(self) -> dict[str, str]:
        return slugs(team["team"] for team in self.teams)

    @cached_property
    def team_pages(self) -> dict[str, str]:
        return {team: f"teams/{slug}.html" for team, slug in self.team_slugs.items()}

    @cached_property
    def matches(self) -> list[Json]:
        """The fixtures, each with a `slug` that stays its own when its date moves."""
        met, names = Counter[str](), []
        for fixture in self.fixtures:
            name = f"{fixture['home']} v {fixture['away']}"
            met[name] += 1
            names.append(name if met[name] == 1 else f"{name} {met[name]}")
        named = slugs(names)
        return [{**each, "slug": named[n]} for each, n in zip(self.fixtures, names, strict=True)]

    @cached_property
    def cards(self) -> dict[str, str]:
        return {each["slug"]: card(each, self.names, self.has_draws) for each in self.matches}

    @cached_property
    def table_games_left(self) -> Counter[str]:
        games = (match for match in self.coming if not match["knockout"])
        return Counter(match[side] for match in games for side in ("home", "away"))

    @cached_property
    def stakes(self) -> dict[tuple[str | None, str, str], list[Json]]:
        found: dict[tuple[str | None, str, str], list[Json]] = {}
        for row in self.forecast["stakes"]:
            found.setdefault((row["date"], row["home"], row["away"]), []).append(row)
        return found

    @cached_property
    def needs(self) -> dict[str, list[Json]]:
        found: dict[str, list[Json]] = {}
        for row in self.forecast.get("needs", ()):
            found.setdefault(row["team"], []).append(row)
        return found

    @cached_property
    def coming(self) -> list[Json]:
        return [match for match in self.matches if not match["locked_score"]]

    @cached_property
    def played(self) -> list[Json]:
        return [match for match in self.matches if match["locked_score"]]
