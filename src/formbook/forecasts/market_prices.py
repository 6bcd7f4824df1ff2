"""Which of a market's prices bear on a competition, as of its cutoff."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, TypeVar

import numpy as np

from formbook.arrays import Floats
from formbook.competitions.competition import Competition
from formbook.competitions.events import ADVANCE, CHAMPION
from formbook.competitions.match import Match
from formbook.data.names import Names
from formbook.data.readers.market import MatchPrice, PrizePrice, read_prices
from formbook.data.readers.sheet import header_key
from formbook.data.spellings import fold
from formbook.errors import FormbookError, some_of
from formbook.forecasts.arguments import several
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.spec import ForecastSpec
from formbook.goals import odds
from formbook.notes import Note, Remedy

Price = TypeVar("Price", PrizePrice, MatchPrice)

_MOVED_DAYS = 3  # by which two sources may differ on a match's date


class MarketPrices(NamedTuple):
    prizes: dict[str, Floats]  # by team, with any margin; NaN for a team that is not listed
    as_chances: bool
    day: date | None  # of the prizes' prices; None if they are current
    matches: dict[int, Floats]  # by row among the competition's matches, without the margin
    notes: list[str]


def usable(pipeline: Pipeline, spec: ForecastSpec) -> MarketPrices:
    """Each subject's latest price by the cutoff. Several of one day are averaged."""
    competition, today, notes = pipeline.competition, pipeline.history.today, list[str]()
    of_prizes, of_matches = list[PrizePrice](), list[MatchPrice]()
    for source in several(spec.market):
        read = read_prices(source, _prize_keys(competition), spec.dates, spec.encoding)
        of_prizes += _of_competition([p for p in read if isinstance(p, PrizePrice)], competition)
        of_matches += [price for price in read if isinstance(price, MatchPrice)]
    every: list[PrizePrice | MatchPrice] = [*of_prizes, *of_matches]
    if later := sum(price.known > today for price in every if price.known):
        notes.append(f"Prices dated after {today} are left out: {later:,} of {len(every):,}.")
    if spec.cutoff and any(price.known is None for price in every):
        text = f"Assumed: the prices that have no date were known on {today}."
        notes.append(Note(text, Remedy("A column `priced` dates them.")))
    of_prizes = [price for price in of_prizes if (price.known or today) <= today]
    of_matches = [price for price in of_matches if (price.known or today) <= today]
    days = [price.known for price in of_prizes if price.known]
    day = max(days) if days and len(days) == len(of_prizes) else None
    prizes = _prizes(of_prizes, day or today, pipeline, notes)
    as_chances = all(price.as_chance for price in of_prizes)
    return MarketPrices(prizes, as_chances, day, _matches(of_matches, pipeline, notes), notes)


def _prize_keys(competition: Competition) -> dict[str, str]:
    events = competition.events
    keys = {header_key(event): event for event in events}
    if title := CHAMPION if CHAMPION in events else next(iter(competition.headline), None):
        keys = dict.fromkeys(("", "title", "win", "winner", "outright", CHAMPION), title) | keys
    return keys | ({"advance": ADVANCE} if ADVANCE in events else {})


def _of_competition(prices: list[PrizePrice], competition: Competition) -> list[PrizePrice]:
    """Of a file that names its competitions, the rows of this one."""

    def words(text: str) -> set[str]:
        return set(map(fold, re.findall(r"\w+", text)))

    labels = list(dict.fromkeys(price.competition for price in prices if price.competition))
    ours = words(f"{competition.spec.title} {competition.name}")
    own = {label for label in labels if words(label) <= ours}
    if len(labels) > 1 and not own:
        raise FormbookError(
            f"{prices[0].place}: these are prices of {some_of(labels)}, and none of those is "
            f"{competition.spec.title}. Keep only its rows."
        )
    return [
        price for price in prices if not (own and price.competition) or price.competition in own
    ]


def _latest(prices: Sequence[Price], today: date) -> list[Price]:
    last = max(price.known or today for price in prices)
    return [price for price in prices if (price.known or today) == last]


def _prizes(
    prices: list[PrizePrice], day: date, pipeline: Pipeline, notes: list[str]
) -> dict[str, Floats]:
    """A price that is older than a result which the newest have seen is left out."""
    competition, today = pipeline.competition, pipeline.history.today
    names = Names(competition.teams, pipeline.history.pool)
    played = (match.day for match in pipeline.loaded.progress.matches if match.result and match.day)
    last_result = max((each for each in played if each < day), default=date.min)
    by_subject = defaultdict(list)
    for price in prices:
        by_subject[price.prize, names.require(price.team, price.place)].append(price)
    quoted: dict[str, Floats] = defaultdict(lambda: np.full(len(competition.teams), np.nan))
    old = []
    for (prize, team), own in by_subject.items():
        latest = _latest(own, today)
        if (latest[0].known or today) > last_result:
            quoted[prize][competition.index[team]] = np.mean([price.quoted for price in latest])
        else:
            old.append(team)
    if old:
        notes.append(f"Prices older than the others' last result are left out: {some_of(old)}.")
    return dict(quoted)


def _matches(prices: list[MatchPrice], pipeline: Pipeline, notes: list[str]) -> dict[int, Floats]:
    history, matches = pipeline.history, pipeline.loaded.progress.matches
    names = Names(pipeline.competition.teams, history.pool)
    meetings, by_row, strays = defaultdict(list), defaultdict(list), []
    for row, match in enumerate(matches):
        meetings[frozenset(match[:2])].append(row)
    for price in prices:
        home, away = names.find(price.home), names.find(price.away)
        past = (price.day or date.max) < pipeline.loaded.progress.resumes
        if (home is None) != (away is None) and not past:
            history.names.require(price.away if home else price.home, price.place)
        ours = meetings.get(frozenset((home or "", away or "")), ())
        fits = sorted((rank, k) for k in ours if (rank := _fit(matches[k], home, price.day, past)))
        if not fits and not past:
            strays.append(f"{price.home} v {price.away}")
        elif fits and not matches[row := fits[0][1]].result:
            turned = matches[row].home != home
            by_row[row].append(price._replace(odds=price.odds[::-1]) if turned else price)
    if strays:
        notes.append(f"Prices of no coming match are left out: {some_of(strays)}.")
    return {row: _chances(_latest(by_row[row], history.today)) for row in sorted(by_row)}


def _fit(match: Match, home: str | None, day: date | None, past: bool) -> tuple[int, date] | None:
    """How well a match of the right two teams fits a price, with the best the smallest."""
    same_ground = match.home == home or not match.host
    if day and match.day and not match.estimated and abs((match.day - day).days) <= _MOVED_DAYS:
        return 1 - same_ground, match.day
    if past or match.result or not match.certain:
        return None
    return 3 - same_ground, match.day or date.max


def _chances(prices: Sequence[MatchPrice]) -> Floats:
    each = odds.chances(np.array([price.odds for price in prices]), odds.DEFAULT_MARGIN)
    for price, chances in zip(prices, each, strict=True):
        if np.isnan(chances).any():
            raise FormbookError(f"{price.place}: these are not the three prices of one match.")
    return np.asarray(each.mean(axis=0))
