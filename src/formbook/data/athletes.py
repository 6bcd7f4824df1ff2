"""Link the rows of one athlete across sources that share no ids and few spellings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import chain, count
from operator import itemgetter

import polars as pl

from formbook.data.races import RACE
from formbook.data.spellings import fold

_DIGRAPHS = re.compile(r"(?<=[aou])e+|(?<=a)a")
_WHO = ("source", "athlete_id", "athlete", "sex", "nation")
_FIRST, _LAST = itemgetter(2), itemgetter(3)
_Span = tuple[str | None, date, date]  # a nation, and the first and last day under it


@lru_cache(maxsize=65536)
def name_key(name: str) -> tuple[str, ...]:
    """What `BOE Johannes` and `Johannes Bø` have in common: their words, in any order."""
    parts = re.split(r"[\s,-]+", name.casefold().replace("æ", "a").replace("ð", "d"))
    return tuple(sorted(filter(None, (_DIGRAPHS.sub("", fold(part)) for part in parts))))


def letters(name: str) -> str:
    """A stricter key, which tells `Jo Lind` from `Joe Lind`."""
    return fold("".join(sorted(name.casefold().split())))


def given_first(name: str) -> str:
    """`VON ALLMEN Franjo` as `Franjo Von Allmen`."""
    words = name.split()
    family = next((i for i, word in enumerate(words) if not word.isupper() or "." in word), 0)
    if not family or len(words[0]) < 2 or (family == 1 and re.fullmatch("[A-Z]J", words[0])):
        return name
    return " ".join([*words[family:], *map(str.title, words[:family])])


@dataclass(eq=False)
class Athlete:
    name: str
    sex: str | None = None
    nation: str | None = None
    spellings: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)

    def may_be(self, sex: str | None, athlete_id: str | None) -> bool:
        """False if the sexes differ, or if one issuer has given them different ids."""
        issuer = (athlete_id or "").partition(":")[0] + ":"
        return (None in (sex, self.sex) or sex == self.sex) and (
            athlete_id in self.ids or not any(known.startswith(issuer) for known in self.ids)
        )


def _flag(latest: str | None, earlier: str | None) -> str | None:
    """The latest nation, though a label such as "Neutral athletes" does not replace a code."""
    return latest if latest and (len(latest) == 3 or len(earlier or "") != 3) else earlier


def preference(spelling: str, last: date) -> tuple[bool, date]:
    """An athlete goes by the latest spelling, and by one in ordinary letters if possible."""
    capitals = any(len(word) > 2 and word.isupper() for word in spelling.split())
    return not capitals and given_first(spelling) == spelling, last


def _rivals(rows: pl.DataFrame) -> set[tuple[str, str]]:
    """Names with one key that race each other. In a typed file, once is likelier a slip."""
    names = rows["athlete"].unique()
    keys = pl.Series([" ".join(name_key(name)) for name in names], dtype=pl.String)
    alike = pl.DataFrame({"athlete": names, "key": keys}).filter(pl.col("key").is_duplicated())
    starts = rows.select(*RACE, "athlete", "typed").join(alike, "athlete")
    met = starts.join(starts, [*RACE, "key"], nulls_equal=True).group_by("athlete", "athlete_right")
    sure = met.agg(sure=(pl.len() > 1) | ~pl.col("typed").all()).filter("sure").drop("sure")
    return {(letters(a), letters(b)) for a, b in sure.rows() if letters(a) != letters(b)}


class Directory:
    """The athletes of a pool, each under a name that no other has."""

    def __init__(self, athletes: Iterable[Athlete] = ()) -> None:
        self.athletes: dict[str, Athlete] = {}
        self._by_key: dict[tuple[str, ...], list[Athlete]] = defaultdict(list)
        self._by_word: dict[str, list[Athlete]] = defaultdict(list)
        self._by_id: dict[str, list[Athlete]] = defaultdict(list)
        self._spans: dict[tuple[Athlete, str], list[_Span]] = defaultdict(list)
        self._rivals: set[tuple[str, str]] = set()
        self._aliases: dict[tuple[str, ...], str] = {}
        self._accented: dict[str, str] = {}
        for athlete in athletes:
            known = self.athletes[athlete.name] = Athlete(athlete.name, athlete.sex, athlete.nation)
            self._learn(known, athlete.spellings, athlete.ids)

    def with_aliases(self, aliases: Mapping[str, str]) -> "Directory":
        """This directory, in which each alias now stands for what it means."""
        self._aliases |= {name_key(alias): meant for alias, meant in aliases.items()}
        return self

    def with_accents(self, names: Iterable[str]) -> "Directory":
        """This directory, in which a new athlete with the letters of one of these goes by it."""
        self._accented |= {fold(name): name for name in names}
        return self

    def candidates(
        self,
        name: str,
        sex: str | None = None,
        nation: str | None = None,
        athlete_id: str | None = None,
    ) -> list[Athlete]:
        """Who this may be: by id, else by name, else by a name with or without a middle one."""
        key = name_key(name := self._aliases.get(name_key(name), name))
        for found in (
            self._by_id.get(athlete_id or "", []),
            [a]
            if (a := self.athletes.get(name)) and name not in a.spellings and "(" in name
            else [],
            self._by_key.get(key, []),
            self._longer_or_shorter(key, nation),
        ):
            if fitting := [athlete for athlete in found if athlete.may_be(sex, athlete_id)]:
                fitting = [athlete for athlete in fitting if athlete.nation == nation] or fitting
                exact = [a for a in fitting if letters(name) in map(letters, a.spellings)]
                return exact if exact and len({a.nation for a in fitting}) == 1 else fitting
        return []

    def link_entries(self, rows: pl.DataFrame) -> pl.DataFrame:
        """As `link`, for a list of entries, whose ids count only where results have them too."""
        known = pl.col("athlete_id").is_in(list(self._by_id))
        twins = pl.len().over("athlete", "nation", "discipline") > 1
        return self.link(rows.with_columns(pl.when(known | twins).then("athlete_id")))

    def link(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows with each athlete's name in the directory, and the source's as `spelled`."""
        meant = {n: to for n in rows["athlete"].unique() if (to := self._aliases.get(name_key(n)))}
        rows = rows.with_columns(
            spelled="athlete",
            athlete=pl.col("athlete").replace(meant),
            athlete_id=pl.when(~pl.col("athlete").is_in(list(meant))).then("athlete_id"),
        )
        self._rivals |= _rivals(rows)
        spans = rows.group_by(_WHO, maintain_order=True).agg(
            first=pl.col("date").min(), last=pl.col("date").max()
        )
        undated = pl.col("first", "last").fill_null(date.max)  # as in a list of entries
        spans = spans.with_columns(undated).sort("first", maintain_order=True)
        known = set(self.athletes)
        athletes = [self._enter(*span) for span in spans.rows()]
        entries = zip(athletes, *spans.select("athlete", "first", "last"), strict=True)
        self._name([entry for entry in entries if entry[0].name not in known])
        names = pl.Series("linked", [athlete.name for athlete in athletes], pl.String)
        linked = rows.join(
            spans.select(*_WHO, names), _WHO, "left", nulls_equal=True, maintain_order="left"
        )
        return linked.with_columns(athlete="linked").drop("linked")

    def unite(self, kept: str, other: str) -> None:
        """Record that two entries are one athlete."""
        gone = self.athletes.pop(other)
        for index in (self._by_key, self._by_word, self._by_id):
            for entries in index.values():
                if gone in entries:
                    entries.remove(gone)
        self._learn(self.athletes[kept], gone.spellings, gone.ids)

    def _name(self, entries: list[tuple[Athlete, str, date, date]]) -> None:
        """Name new athletes. Of two namesakes, one whose career was over gives up the name."""
        entries.sort(key=lambda entry: preference(entry[1], entry[3]))
        began = {athlete: first for athlete, _, first, _ in sorted(entries, key=_FIRST)[::-1]}
        ended = {athlete: last for athlete, *_, last in sorted(entries, key=_LAST)}
        for athlete, spelling in {athlete: spelling for athlete, spelling, *_ in entries}.items():
            plain = given_first(spelling)
            holder = self.athletes.get(name := self._accented.get(fold(plain), plain))
            if holder and ended.get(holder, date.max) < began[athlete]:
                self._rename(holder, self._unused(name, str(ended[holder].year), None))
            if name not in self.athletes:
                self._rename(athlete, name)

    def _rename(self, athlete: Athlete, name: str) -> None:
        self.athletes[name] = self.athletes.pop(athlete.name)
        athlete.name = name

    def _enter(
        self,
        source: str,
        athlete_id: str | None,
        name: str,
        sex: str | None,
        nation: str | None,
        first: date,
        last: date,
    ) -> Athlete:
        def is_namesake(other: Athlete) -> bool:
            """In one source at one time, another nation or a longer name is another athlete."""
            if any((letters(name), letters(theirs)) in self._rivals for theirs in other.spellings):
                return True
            longer = name_key(name) not in map(name_key, other.spellings)
            return athlete_id not in other.ids and any(
                (longer or (nation and theirs and nation != theirs))
                and first <= end
                and start <= last
                for theirs, start, end in self._spans[other, source]
            )

        found = self.candidates(name, sex, nation, athlete_id)
        athlete = next((a for a in reversed(found) if not is_namesake(a)), None)
        if athlete is None:
            athlete = Athlete(self._unused(given_first(name), nation, sex))
            self.athletes[athlete.name] = athlete
        athlete.sex, athlete.nation = athlete.sex or sex, _flag(nation, athlete.nation)
        self._learn(athlete, [name], [athlete_id] if athlete_id else [])
        self._spans[athlete, source].append((nation, first, last))
        return athlete

    def _learn(self, athlete: Athlete, spellings: Iterable[str], ids: Iterable[str]) -> None:
        for spelling in spellings:
            if athlete not in self._by_key[key := name_key(spelling)]:
                athlete.spellings.append(spelling)
                self._by_key[key].append(athlete)
                for word in key:
                    self._by_word[word].append(athlete)
        for athlete_id in ids:
            if athlete_id not in athlete.ids:
                athlete.ids.append(athlete_id)
                self._by_id[athlete_id].append(athlete)

    def _longer_or_shorter(self, key: tuple[str, ...], nation: str | None) -> Iterator[Athlete]:
        words = set(key)
        # Of any two words that are shared, one is not the commonest.
        rarer = sorted(key, key=lambda word: len(self._by_word.get(word, [])))[:-1]
        for athlete in dict.fromkeys(a for word in rarer for a in self._by_word.get(word, [])):
            others = (set(name_key(spelling)) for spelling in athlete.spellings)
            if nation and nation == athlete.nation:
                nested = (other for other in others if other < words or words < other)
                if any(len(other & words) > 1 for other in nested):
                    yield athlete

    def _unused(self, name: str, nation: str | None, sex: str | None) -> str:
        marks = filter(None, chain((nation, sex), map(str, count(2))))
        if name not in self.athletes:
            return name
        return next(marked for mark in marks if (marked := f"{name} ({mark})") not in self.athletes)
