"""The stages of a competition of races: the races, and the rankings that add them up."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from formbook.competitions.format import Flaw, Format, RankingSection, StageSection
from formbook.competitions.race_format import RaceDefaults, RaceSection
from formbook.errors import did_you_mean

MEDALS = ("gold", "silver", "bronze")
"""The prizes of a race, by place."""

_ONLY_RACES = {*RaceDefaults.model_fields, "events", "unscheduled", "caveats", "by"} - {"pool"}
_ALL_RACES = _ONLY_RACES | {"title", "pool", "notes", "stages", "type", "name", "of", "count"}


def programme(
    spec: Format, sections: Iterable[tuple[str, StageSection]]
) -> tuple[list[RaceSection], list[RankingSection]]:
    """The races in date order, and the rankings of them. A competition of matches has neither."""
    others = {place: rules for place, rules in sections if not isinstance(rules, RaceSection)}
    races = [each for each in (*spec.events, *spec.stages) if isinstance(each, RaceSection)]
    for place, rules in {"top level": spec, **others}.items():
        if isinstance(rules, Format | RankingSection):
            given, kind = rules.model_fields_set, "races" if races else "matches"
            if odd := sorted(given - _ALL_RACES if races else given & _ONLY_RACES):
                raise Flaw(place, f'"{odd[0]}" is not for {kind}. Remove it.')
        elif races:
            raise Flaw(place, "matches and races cannot share a competition. Give each a file.")
    if not races:
        return [], []
    races = sorted((_filled(race, spec) for race in races), key=lambda race: race.date)
    for number, race in enumerate(races):
        if race.follows:
            _require(race.follows, races[:number], f"{race.title}, follows", "earlier race")
    rankings = [rules for rules in others.values() if isinstance(rules, RankingSection)]
    for ranking in rankings:
        for pattern in ranking.of:
            _require(pattern, races, f'stage "{ranking.name}", of', "race")
    if sum(ranking.by == "medals" for ranking in rankings) > 1:
        raise Flaw("stages", 'there can be one medal table. Rank the others by = "points".')
    return races, rankings


def is_among(race: RaceSection, patterns: Iterable[str]) -> bool:
    """Whether a race has one of these titles, in which * stands for anything."""
    return any(fnmatchcase(race.title, pattern) for pattern in patterns)


def _filled(race: RaceSection, spec: Format) -> RaceSection:
    usual = {key: getattr(race, key) or getattr(spec, key) for key in RaceDefaults.model_fields}
    return race.model_copy(update=usual)


def _require(pattern: str, races: list[RaceSection], place: str, what: str) -> None:
    if not any(is_among(race, [pattern]) for race in races):
        mend = did_you_mean(pattern, (race.title for race in races)) or " Give one's title."
        raise Flaw(place, f'"{pattern}" names no {what}.{mend}')
