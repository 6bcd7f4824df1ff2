"""The names that a shell offers for a value. They are read without importing Polars or NumPy."""

from pathlib import Path

from formbook.data.shipped import CATALOG, shipped_toml


def competitions(incomplete: str) -> list[str]:
    names = _shipped("tournaments", "standalone", "championships")
    for league in _shipped("leagues"):
        seasons = shipped_toml(f"leagues/{league}").get("seasons", {})
        listed = (season for season, facts in seasons.items() if "teams" in facts)
        names += [league, *(f"{league}-{season.replace('/', '-')}" for season in listed)]
    return _with_files(names, incomplete)


def pools() -> list[str]:
    return sorted([*shipped_toml("pools"), *_shipped("sports")])


def models(incomplete: str) -> list[str]:
    from formbook.registry import MATCH_NAMES, RACE_MODELS

    return _with_files([*MATCH_NAMES, *RACE_MODELS], incomplete)


def sports() -> list[str]:
    return _shipped("match-sports")


def _shipped(*folders: str) -> list[str]:
    return sorted(path.stem for folder in folders for path in (CATALOG / folder).glob("*.toml"))


def _with_files(names: list[str], incomplete: str) -> list[str]:
    """A shell offers files by itself only when it is given no name."""
    if not any(name.startswith(incomplete) for name in names):
        return []
    return sorted({*names, *(path.name for path in Path().glob("[!.]*"))})
