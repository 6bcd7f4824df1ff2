"""Resolve the team names in a file to the names that a pool uses."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import polars as pl

from formbook.data.club_origins import foreign_namesakes, named_by_country
from formbook.data.club_spellings import club_in, lookalikes
from formbook.data.clubs import EUROPE, club_countries, countries, country_of_pool, whole_of
from formbook.data.conflicts import warn_of
from formbook.data.matches import Row, place, teams_of
from formbook.data.name_marks import are_several, is_numbered, unmarked, variants
from formbook.data.readers.limits import check_teams
from formbook.data.spellings import (
    fitting_aliases,
    fold,
    listed_pools,
    look_up,
    namesakes,
    shipped_aliases,
)
from formbook.data.store import stored_aliases
from formbook.errors import FormbookError, did_you_mean, log, some_of

_LONG_HISTORY = 60  # matches of one team
_HINTS = 4  # clubs that a message may offer
_WITH_COUNTRY = re.compile(r"(.+?)\s*\(([A-Za-z]{3})\)")


class Names:
    """The teams that are known, and the spellings that lead to each."""

    def __init__(
        self, known: Iterable[str], pool: str | None, aliases: Mapping[str, str] | None = None
    ) -> None:
        """`aliases`, by folded spelling, stand in for those that the pool has stored."""
        self.known = set(known)
        self.entrants: Collection[str] = ()  # of several namesakes, one of these is meant
        self._pool, self._has_list = pool, pool in listed_pools()
        self._apart: set[str] = set()  # teams that only bear a listed team's spelling
        self._own = stored_aliases(pool) if pool and aliases is None else aliases or {}
        self._indexes: list[dict[str, str]] = []  # the teams by folded name, and by identity
        self._learn(self.known)

    def find(self, name: str) -> str | None:
        """The known team that a name means, if any."""
        if name in self.known:
            return name
        if not self._indexes:
            ordered = sorted(self.known, reverse=True)
            self._indexes = [{key(team): team for team in ordered} for key in (fold, self.identity)]
        by_fold, by_identity = self._indexes
        if team := by_fold.get(fold(name)) or by_identity.get(self.identity(name)):
            return team
        return None if name in self._apart or unmarked(name) == name else self.find(unmarked(name))

    def require(self, name: str, place: str) -> str:
        """The known team that a name means. Anything else is refused, with the nearest name."""
        if team := self.find(name):
            return team
        raise FormbookError(self._unknown(name, place))

    def resolve(self, table: pl.DataFrame, *, strict: bool | None = None) -> pl.DataFrame:
        """Give a match table the pool's names, keeping `home_spelled` and `away_spelled`.

        Its new teams become known. When `strict`, as it is once any team is known, only a
        provider's rows may bring one.
        """
        strict = bool(self.known) if strict is None else strict
        spelled = {f"{side}_spelled": table[f"{side}_team"] for side in ("home", "away")}
        table = self.without_marks(table)
        if whole_of(self._pool) == EUROPE:
            table = named_by_country(table, country_of_pool(self._pool), self._own)
        spellings = teams_of(table)
        check_teams(table["source"].first(), len(spellings))
        if not self._has_list:
            self._learn(self.known | spellings)
            self._apart |= foreign_namesakes(table, spellings - self.known, self._aliases)
        elif self._pool == EUROPE:
            self._refuse_ambiguous(table, spellings)
        teams = self._unite(spellings)
        if len(set(teams.values())) < len(teams):
            teams |= self._keep_opponents_apart(table, teams, strict)
        if strict:
            self._refuse_newcomers(table.filter("typed"), teams)
        self.known |= set(teams.values())
        self._index()

        for winner in table["shootout_winner"].drop_nulls().unique():
            teams.setdefault(winner, self.find(winner) or winner)
        changed = {spelled: team for spelled, team in teams.items() if spelled != team}
        named = pl.col("home_team", "away_team", "shootout_winner")
        return table.with_columns(named.replace(changed) if changed else named, **spelled)

    def without_marks(self, table: pl.DataFrame) -> pl.DataFrame:
        """Drop a seed, a flag or the like from a name, if the team also goes without it."""
        spellings, plain = teams_of(table), dict[str, str]()
        if spellings <= self.known:
            return table
        for group in variants(spellings | self.known):
            new = [name for name in group if name not in self.known and not self._meant(name)]
            old = [name for name in group if name in self.known]
            if not new:
                continue
            if len(old) > 1 or any(map(is_numbered, old)) or are_several(group, table):
                self._apart |= {name for name in new if unmarked(name) != name}
            elif len(group) > 1 or self._meant(unmarked(group[0])):
                plain |= dict.fromkeys(new, next(iter(old), unmarked(group[0])))
        if numbered := [f'"{name}"' for name in plain if is_numbered(name)]:
            log.warning(
                "%s: the number in %s is taken for a seed. A club's other side needs --new-team.",
                *(table["source"][0], some_of(numbered, 3)),
            )
        named = pl.col("home_team", "away_team", "shootout_winner")
        return table.with_columns(named.replace(plain)) if plain else table

    def canonical(self, name: str) -> str:
        """The name under which a team is known, or would become known."""
        if team := self.find(name) or self._own.get(fold(name)):
            return team
        return (self._has_list and self._meant(name)) or name

    def vouched(self) -> set[str]:
        """The names that are no typo: the known teams, and those on the pool's shipped list."""
        return self.known.union(self._listed.values(), self._own.values())

    def admit(self, newcomers: Iterable[str]) -> None:
        """Make teams known on the user's word."""
        newcomers = {name.strip() for name in newcomers} - self.known
        self._apart |= {name for name in newcomers if is_numbered(name)}
        self.known |= {*map(self.canonical, newcomers)}
        self._index()

    def found(self, teams: set[str]) -> None:
        """Make a new history's teams known, with the shipped aliases that fit them."""
        if not self._has_list:
            self._learn(self.known | teams)
        self.admit(self._unite(teams).values())

    def admit_history(self, table: pl.DataFrame) -> None:
        """Make a history's teams known, but for a rare name that is one slip from a known one."""
        sides = pl.concat([table["home_team"], table["away_team"]]).drop_nulls()
        stubs = {stub: team for team in self.known for stub in _stubs(team)}

        def is_slip(name: str) -> bool:
            near = (stubs[stub] for stub in _stubs(name) & stubs.keys())
            return any(_one_slip(fold(name), fold(team)) for team in near)

        self.admit(name for name, n in sides.value_counts().rows() if n > 2 or not is_slip(name))

    def refusal(self, name: str, place: str, strangers: Iterable[str] = ()) -> FormbookError:
        """The error for a typed name that may be a slip or a newcomer, and for others like it."""
        others = [f'"{other}"' for other in strangers if other != name]
        return FormbookError(
            f"{self._unknown(name, place)} If it is a newcomer, pass "
            f"--new-team {shlex.quote(name)}."
            + (f" Also unknown: {', '.join(others[:8])}." if others else "")
        )

    @property
    def _listed(self) -> Mapping[str, str]:
        return shipped_aliases(self._pool) if self._has_list else {}

    @property
    def _aliases(self) -> Mapping[str, str]:
        return self._listed or self._fitting

    def _learn(self, names: set[str]) -> None:
        self._fitting = {} if self._has_list else fitting_aliases(names)
        self._index()

    def _index(self) -> None:
        """Have the teams indexed anew when one is next looked for."""
        self._indexes.clear()

    def identity(self, name: str) -> str:
        name = self._own.get(fold(name), name)
        return fold(name if name in self._apart else self._meant(name) or name)

    def _meant(self, name: str) -> str | None:
        """The listed team that a spelling means. In europe, a country's code may follow it."""
        if self._pool != EUROPE:
            return look_up(name, self._aliases)
        if clubs := namesakes(name):
            likely = [club for club in clubs if club in (self.entrants or self.known)]
            return likely[0] if len(likely) == 1 else None
        club, found = look_up(name, self._aliases), _WITH_COUNTRY.fullmatch(name)
        return club or (club_in(found[1], found[2].upper()) if found else None)

    def _refuse_ambiguous(self, table: pl.DataFrame, spellings: set[str]) -> None:
        for name in sorted(spellings - self.known):
            if namesakes(name) and not self.find(name):
                self.require(name, place(_matches_of(table, [name]).row(0, named=True)))

    def _unite(self, spellings: set[str]) -> dict[str, str]:
        """One name for each spelling. A new team takes the best of those that the data uses."""

        def merit(name: str) -> tuple[bool, bool, bool, str]:
            careless = name.islower() or name.isupper()
            return look_up(name, self._aliases) != name, careless, name.isascii(), name

        if spellings <= self.known:
            return {name: name for name in spellings}
        chosen: dict[str, str] = {}
        return {
            name: self.find(name) or chosen.setdefault(self.identity(name), self.canonical(name))
            for name in sorted(spellings, key=merit)
        }

    def _keep_opponents_apart(
        self, table: pl.DataFrame, teams: dict[str, str], strict: bool
    ) -> dict[str, str]:
        """Two names that play each other are two teams, unless a typed row is at fault."""
        home, away = (pl.col(side).replace(teams) for side in ("home_team", "away_team"))
        apart: dict[str, str] = {}
        for row in table.filter(home == away).iter_rows(named=True):
            sides = row["home_team"], row["away_team"]
            if row["typed"] and (strict or self._has_list):
                raise FormbookError(
                    f'{place(row)}: "{sides[0]}" and "{sides[1]}" are both {teams[sides[0]]}, '
                    "and a team cannot play itself."
                )
            apart |= {side: side for side in sides}
        return apart

    def _refuse_newcomers(self, typed: pl.DataFrame, teams: dict[str, str]) -> None:
        vouched = self.known if self.known.issuperset(teams.values()) else self.vouched()
        strangers = sorted(name for name in teams_of(typed) if teams[name] not in vouched)
        if not strangers:
            return
        row = _matches_of(typed, strangers).row(0, named=True)
        name = row["home_team"] if row["home_team"] in strangers else row["away_team"]
        raise self.refusal(name, place(row), strangers)

    def _unknown(self, name: str, place: str) -> str:
        if self._pool == EUROPE and (clubs := namesakes(name)):
            choices = (f'"{club}" of {countries()[club_countries()[club]].name}' for club in clubs)
            return f'{place}: "{name}" could be {" or ".join(choices)}. Which is meant?'
        if code := country_of_pool(self._pool):
            other = club_countries().get(look_up(name, shipped_aliases(EUROPE)) or "", code)
            if other != code:
                return (
                    f'{place}: unknown team "{name}". A club of that name is in '
                    f"{countries()[other].name}, and --pool europe has both countries."
                )
        if (
            whole_of(self._pool) == EUROPE
            and 0 < len(alike := lookalikes(name, self.known)) <= _HINTS
        ):
            hint = " or ".join(f'"{club}"' for club in alike)
            return f'{place}: unknown team "{name}". Did you mean {hint}?'
        # A slip may be nearer to an alias ("Korea Repblic") than to the team's own name.
        aliases = {**self._aliases, **self._own}
        spellings = {alias: self.find(team) for alias, team in aliases.items()}
        spellings |= {fold(team): team for team in self.known}
        near = {team for alias, team in spellings.items() if team and _one_slip(fold(name), alias)}
        hint = did_you_mean(name, near or self.known or self.vouched())
        hint = hint or (f' Did you mean "{min(near)}"?' if near else "")
        return f'{place}: unknown team "{name}".{hint}'


def check_slips(table: pl.DataFrame, declared: set[str]) -> None:
    """Refuse a name, seen once or twice, that is one slip away from a far more frequent one.

    It is a team of its own if the two meet or play on one day, or if it is `declared` or on a
    shipped list. Beside a long history one match changes little, and it is only reported.
    """
    counts = dict(pl.concat([table["home_team"], table["away_team"]]).value_counts().iter_rows())
    if min(counts.values(), default=0) > 2:
        return
    frequent, listed = defaultdict(list), fitting_aliases(counts)
    for name in (name for name, count in counts.items() if count > 1):
        for stub in _stubs(name):
            frequent[stub].append(name)
    near = {
        rare: {
            name
            for stub in _stubs(rare)
            for name in frequent.get(stub, ())
            if counts[name] >= 3 * count and _one_slip(fold(rare), fold(name))
        }
        for rare, count in counts.items()
        if count <= 2 and rare not in declared and not look_up(rare, listed)
    }
    slips = {}
    for rare, usual in near.items():
        for name in sorted(usual):
            days = _matches_of(table, [rare])["date"].implode()
            same_day = _matches_of(table, [name]).filter(pl.col("date").is_in(days)).height
            if not same_day and min(len(rare.split()[-1]), len(name.split()[-1])) > 1:
                slips[rare] = name

    def query(row: Row) -> str:
        rare = row["home_team"] if row["home_team"] in slips else row["away_team"]
        return (
            f'"{rare}" has only {counts[rare]} of the matches. Did you mean "{slips[rare]}"? '
            f"If it is another team, pass --new-team {shlex.quote(rare)}."
        )

    telling = [rare for rare, name in slips.items() if counts[name] < _LONG_HISTORY]
    for row in _matches_of(table, telling).head(1).iter_rows(named=True):
        raise FormbookError(f"{place(row)}: {query(row)}")
    warn_of(_matches_of(table, list(slips)), query)


def _stubs(name: str) -> set[str]:
    """A folded name, whole and less each letter. Names one slip apart have a stub in common."""
    text = fold(name)[:40]  # which holds of their beginnings too
    return {text[:k] + text[k + 1 :] for k in range(len(text) + 1)}


def _matches_of(table: pl.DataFrame, teams: list[str]) -> pl.DataFrame:
    return table.filter(pl.col("home_team").is_in(teams) | pl.col("away_team").is_in(teams))


def _one_slip(one: str, other: str) -> bool:
    """Whether a letter was dropped, added, changed or swapped. "Team 2" is no slip for "Team 1"."""
    from rapidfuzz.distance import OSA

    digits = [[c for c in name if c.isdigit()] for name in (one, other)]
    return len(other) > 3 and digits[0] == digits[1] and OSA.distance(one, other) <= 1
