"""Compare names regardless of case and accents, and look up the shipped aliases."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import cache, lru_cache

from formbook.data.clubs import EUROPE, club_countries, country_of_pool, family, spellings_in
from formbook.data.shipped import CATALOG, shipped_toml

# Unicode does not take these letters apart into a base and an accent.
_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "\u0131": "i", "&": "and"})
_IGNORED = re.compile(r"[\u0300-\u036f\u200b\u2010-\u2019\s.,'/_()-]")
_CLUB = re.compile(r"^(?:A?FC|CF)\s+|\s+(?:A?FC|CF)$", re.IGNORECASE)


@lru_cache(maxsize=2**17)
def fold(name: str) -> str:
    """A name without its case, accents, spacing and punctuation."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", name.casefold()).translate(_LETTERS))


def look_up(name: str, aliases: Mapping[str, str]) -> str | None:
    """The team that a table of aliases gives for a name, with or without its "FC"."""
    return aliases.get(fold(name)) or aliases.get(_fold_without_club(name))


@lru_cache(maxsize=2**17)
def _fold_without_club(name: str) -> str:
    return fold(_CLUB.sub("", name.strip()))


@cache
def listed_pools() -> tuple[str, ...]:
    """The pools that ship with a list of teams."""
    files = (path.stem for path in (CATALOG / "names").glob("*.toml"))
    return (*sorted([*files, *family(EUROPE)[1:]]), EUROPE)


@cache
def shipped_aliases(pool: str) -> Mapping[str, str]:
    """Every folded spelling of a shipped pool's teams, and the team that it means."""
    if code := country_of_pool(pool):
        return aliases_in(code)
    if pool == EUROPE:
        return _across_borders()[0]
    teams = shipped_toml(f"names/{pool}")
    return {fold(name): team for team, others in teams.items() for name in (team, *others)}


@cache
def aliases_in(code: str) -> Mapping[str, str]:
    """Every folded spelling of one country's clubs, and the club that it means."""
    return {fold(name): club for club, names in spellings_in(code).items() for name in names}


def namesakes(name: str) -> list[str]:
    """The clubs of different countries that a spelling could mean, if it is no club's own name."""
    return _across_borders()[1].get(fold(name), [])


@cache
def _across_borders() -> tuple[dict[str, str], dict[str, list[str]]]:
    """The spellings that mean one club in all of Europe, and those that could mean several."""
    meanings: dict[str, list[str]] = {}
    for code in dict.fromkeys(club_countries().values()):
        for spelling, club in aliases_in(code).items():
            meanings.setdefault(spelling, []).append(club)
    meanings |= {fold(club): [club] for club in club_countries()}
    plain = {spelling: clubs[0] for spelling, clubs in meanings.items() if len(clubs) == 1}
    return plain, {spelling: meanings[spelling] for spelling in meanings.keys() - plain.keys()}


def listed_teams(pool: str) -> set[str]:
    """The teams on a pool's shipped list, if it has one."""
    if pool == EUROPE:
        return set(club_countries())
    return set(shipped_aliases(pool).values()) if pool in listed_pools() else set()


def fitting_aliases(names: Collection[str]) -> dict[str, str]:
    """The shipped aliases of the pools that these names are plainly drawn from.

    A Sunday league with one side called "Spurs" is not English professional football.
    """
    aliases: dict[str, str] = {}
    for pool in _pools_drawn_from(frozenset(names)):
        aliases |= shipped_aliases(pool)
    return aliases


@lru_cache(maxsize=16)
def _pools_drawn_from(names: frozenset[str]) -> tuple[str, ...]:
    return tuple(pool for pool in listed_pools() if pool != EUROPE and are_drawn_from(pool, names))


def are_drawn_from(pool: str, names: Collection[str]) -> bool:
    """Whether most of these names, or at least a league's worth, are of a pool's teams."""
    aliases, enough = shipped_aliases(pool), min(len(names) // 2 + 1, 16)
    return sum(look_up(name, aliases) is not None for name in names) >= enough
