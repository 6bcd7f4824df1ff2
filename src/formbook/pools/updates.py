"""Download a pool's new results, or a competition's matchday news, into the store."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from os import PathLike

from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.competition import Competition
from formbook.competitions.schedule import setting as setting_of
from formbook.data import ibu_downloads, providers
from formbook.data.clubs import EUROPE, family
from formbook.data.downloads import Progress, fetch_changed
from formbook.data.feeds import open_meteo
from formbook.data.feeds.client import Fetcher
from formbook.data.shipped import CATALOG
from formbook.data.store import visible
from formbook.data.store.clocks import ObservationClock
from formbook.data.store.feeds import as_record, stored_feeds
from formbook.data.store.importer import read_downloads
from formbook.data.store.kinds import DOWNLOADS, FEEDS
from formbook.data.store.summaries import ChangeSummary
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean
from formbook.pools import race_edits
from formbook.pools.catalog import DEFAULT_POOL
from formbook.pools.club_updates import ClubUpdate
from formbook.pools.edits import require_pool, store


def update_results(
    pool: str | None,
    base_url: str | None,
    since: int | None,
    new_teams: Iterable[str],
    progress: Progress,
) -> ChangeSummary:
    pool = pool or DEFAULT_POOL
    if pool not in (offered := (*providers.NATIONS, *family(EUROPE), ibu_downloads.POOL)):
        raise FormbookError(
            f'There are no downloads for "{pool}".{did_you_mean(pool, offered)} '
            f"They exist for {', '.join(offered)}."
        )
    base_url = base_url or os.environ.get("FORMBOOK_BASE_URL")
    if pool in family(EUROPE):
        return ClubUpdate(pool, base_url, since, new_teams).run(progress)
    earlier = {note["url"]: note for note in visible(pool, DOWNLOADS.name).to_dicts()}
    if pool == ibu_downloads.POOL:
        races = race_edits.download(base_url, since, earlier, progress)
        return store(races, pool, ObservationClock()) if races else ChangeSummary(pool, ())
    wanted = providers.nations(pool, base_url)
    if not (changed := {each.remote: each for each in fetch_changed(wanted, earlier, progress)}):
        return ChangeSummary(pool, ())
    # Shoot-outs are read together with the results that they follow.
    both = [changed.get(remote) or fetch_changed([remote], {})[0] for remote in wanted]
    return store(read_downloads(both), pool, ObservationClock())


def update_feeds(
    competition: str | PathLike[str], pool: str | None, api_football: str | None, progress: Progress
) -> ChangeSummary:
    if pool:
        require_pool(pool)
    found, today = catalog.find(competition), date.today()
    own = found.spec.pool if found.spec else None
    if own and pool and own != pool:
        raise FormbookError(f"{found.name} belongs to the pool {own}, not to {pool}.")
    if not (pool := own or pool):
        raise FormbookError(f"Name the pool: formbook update POOL --feeds {competition}")
    fetcher = Fetcher(progress)
    if season := _stated(api_football) if api_football else _listed(found, today):
        fetcher.team_news(*season, (feed for feed, _, _ in stored_feeds(pool)))
    else:
        fetcher.failures.append(
            f"API-Football was not asked: give its number for {found.name} and the season, "
            "as in --api-football 7/2027."
        )
    if isinstance(found, Competition):
        fetcher.weather(_places(found, today))
    if not fetcher.feeds:
        raise FormbookError(" ".join([*fetcher.failures, "No feed was stored."]))
    summary = store({FEEDS.name: [*map(as_record, fetcher.feeds)]}, pool, ObservationClock())
    return replace(summary, failures=tuple(fetcher.failures))


def _stated(text: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"(\d{1,6})/(\d{4})", text.strip())):
        raise FormbookError(f'--api-football "{text}": write the league and season, as in 7/2027.')
    return int(parts[1]), int(parts[2])


def _listed(found: Competition | LeagueChoice, today: date) -> tuple[int, int] | None:
    """A tournament's season is the year in its name, and a league's the year that it began."""
    if isinstance(found, Competition):
        name, _, year = found.name.rpartition("-")
    else:
        name, year = found.name, (found.season or str(today.year - (today.month < 7)))[:4]
    number = read_toml(CATALOG / "api-football.toml").get(name)
    return (number, int(year)) if number and year.isdecimal() else None


def _places(cup: Competition, today: date) -> list[tuple[float, float]]:
    """The grounds of the matches that a weather forecast can reach."""
    knockouts = (leg for stage in cup.knockouts for tie in stage.pairings for leg in tie.legs)
    listed = (fixture for stage in cup.tables for fixture in stage.rules.fixtures)
    tables = [setting_of(cup.spec, fixture, "neutral", "") for fixture in listed]
    return sorted(
        {
            (setting.lat, setting.lon)
            for setting in (*tables, *knockouts)
            if setting.lat is not None and setting.lon is not None and setting.date
            if timedelta(-1) <= setting.date - today < timedelta(open_meteo.DAYS)
        }
    )
