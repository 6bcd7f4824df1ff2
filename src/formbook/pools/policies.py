"""Which fixture policies are on, and their settings: the shipped ones, under the user's files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formbook.adjustments.matchday.layers import Layers, MatchdayLayers
from formbook.adjustments.shifts import Adjusted, RateAdjustment
from formbook.data.clubs import EUROPE
from formbook.data.feeds.items import LAYERS
from formbook.data.geography import Home
from formbook.data.home import expanded
from formbook.data.names import Names
from formbook.data.readers import DateOrder
from formbook.data.shipped import CATALOG
from formbook.data.spellings import (
    are_drawn_from,
    fitting_aliases,
    listed_pools,
    look_up,
    shipped_aliases,
)
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.model import Model
from formbook.notes import Note, Remedy, option
from formbook.pools.policy_format import (
    DerbyKeys,
    EffectKeys,
    MotivationKeys,
    PolicyFile,
    RelocationKeys,
    Spell,
)

if TYPE_CHECKING:
    from formbook.methods.leagues.motivation import Policy

SHIPPED = CATALOG / "policies"
FOR_LEAGUES = ("relocation", "derby", "motivation")
FOR_TOURNAMENTS = ("host", "travel", "rest", "altitude", "heat", "form", "squad")
NAMES = (*FOR_LEAGUES, *FOR_TOURNAMENTS)

Choice = str | PathLike[str] | Mapping[str, Any]  # a mapping has the keys of a TOML file
Choices = Choice | Sequence[Choice] | None
Naming = Callable[[str, str], str]  # a club as it is spelled, and where, to its canonical name


@dataclass
class Policies:
    scope: tuple[str, ...] = NAMES  # those that can act on this run's matches
    on: set[str] = field(default_factory=set)
    spells: list[Spell] = field(default_factory=list)
    distances: dict[str, float] = field(default_factory=lambda: {"near_km": 20, "halving_km": 20})
    derbies: dict[frozenset[str], float | None] = field(default_factory=dict)
    derby_shift: float = -0.2
    terms: dict[str, dict[str, Any]] = field(default_factory=dict)
    effects: dict[str, dict[str, float]] = field(default_factory=dict)  # constants, on or off
    homes: dict[str, Home] = field(default_factory=dict)  # the user's own
    squad_files: list[str] = field(default_factory=list)
    layers: Layers = field(default_factory=Layers)
    matchday: MatchdayLayers | None = None  # once a run has news

    def with_news(self, stack: Adjusted, scheduled: Sequence[date | None]) -> Adjusted:
        return self.matchday.lay(stack, scheduled) if self.matchday else stack

    @property
    def motivation(self) -> "Policy | None":
        if "motivation" not in self.on:
            return None
        from formbook.methods.leagues.motivation import Policy, Term

        return Policy(**{name: Term(**keys) for name, keys in self.terms.items()})

    def standing(self, model: Model) -> list[RateAdjustment]:
        """The adjustments that need no table, in their order."""
        adjustments: list[RateAdjustment] = []
        if "relocation" in self.on:
            from formbook.methods.leagues.relocation import Relocation

            adjustments.append(Relocation(model, self.spells, **self.distances))
        if "derby" in self.on:
            from formbook.methods.leagues.derby import Derbies

            adjustments.append(Derbies(self._derby_shifts()))
        return adjustments

    def settings(self) -> dict[str, Any]:
        """All that affects a forecast, laid out as a file is."""
        spells = [{k: v for k, v in asdict(s).items() if k != "source"} for s in self.spells]
        pairs = [{"clubs": sorted(pair), "shift": s} for pair, s in self._derby_shifts().items()]
        sections = {**self.distances, "spells": spells}, {"pairs": pairs}, self.terms
        every: dict[str, Any] = dict(zip(FOR_LEAGUES, sections, strict=True)) | self.effects
        homes = {t: {"lat": lat, "altitude_m": height} for t, (lat, height) in self.homes.items()}
        chosen: dict[str, Any] = {name: dict(every[name]) for name in NAMES if name in self.on}
        return chosen | ({"homes": homes} if homes else {})

    def idle(self) -> list[str]:
        """A note on each policy that is on but has nothing to act on."""
        lists = {"relocation": ("spells", self.spells), "derby": ("pairs", self.derbies)}
        mend = Remedy("List them in {}.", option("--policies FILE.toml"))
        return [
            Note(f"The {name} policy is on, but has no {what} here.", mend)
            for name, (what, listed) in lists.items()
            if name in self.on and not listed
        ]

    def switch(self, word: str) -> None:
        if self.layers.switch(word):
            return
        usual = FOR_LEAGUES if self.scope == FOR_LEAGUES else FOR_TOURNAMENTS
        named = {"all": NAMES if word != "all" else usual} | {name: (name,) for name in NAMES}
        word = "no-all" if word == "none" else word
        if word.removeprefix("no-") not in named:
            raise FormbookError(
                f'--policies "{word}" is unknown.{did_you_mean(word, NAMES + LAYERS)} Give '
                f"{', '.join(self.scope + LAYERS)}, matchday, "
                "one of them after no-, all, none, or a TOML or CSV file."
            )
        names = set(named[word.removeprefix("no-")])
        if word in NAMES and word not in self.scope:
            kind = "leagues" if word in FOR_LEAGUES else "tournaments and national teams"
            raise FormbookError(f"--policies: {word} is for {kind}. Leave it out here.")
        self.on = self.on - names if word.startswith("no-") else self.on | names

    def read(self, path: Path, club: Naming, dates: DateOrder | None = None) -> None:
        """Lay a file over the settings so far. A list in it replaces the one before."""
        if path.suffix.lower() != ".toml":
            self._relocation(RelocationKeys(file=path.name), path, club, dates)
            self.switch("relocation")
            return
        if not path.is_file():
            raise FormbookError(f"--policies {path}: no such file. Check its name and folder.")
        self.lay(read_toml(path), path, club, dates)

    def lay(
        self, given: Mapping[str, Any], path: Path, club: Naming, dates: DateOrder | None = None
    ) -> None:
        keys = PolicyFile.check(dict(given), path.name)
        if keys.relocation:
            self._relocation(keys.relocation, path, club, dates)
        if keys.derby:
            self._derby(keys.derby, path, club)
        if keys.motivation:
            self._motivation(keys.motivation)
        if keys.matchday:
            self.layers.caps |= keys.matchday.caps
            self.layers.points |= keys.matchday.points
            if "on" in keys.matchday.model_fields_set:
                self.switch("matchday" if keys.matchday.on else "no-matchday")
        if keys.squad and keys.squad.file:
            self.squad_files = [fspath(path.parent / keys.squad.file)]
        for team, home in keys.homes.items():
            self.homes[club(team, f"{path.name}, homes")] = home.lat, home.altitude_m
        for name in NAMES:
            section = getattr(keys, name)
            if isinstance(section, EffectKeys):
                constants = section.model_dump(exclude={"on", "file"}, exclude_none=True)
                self.effects[name] = self.effects.get(name, {}) | constants
            if section:
                self.switch(name if section.on else f"no-{name}")

    def _relocation(
        self, keys: RelocationKeys, path: Path, club: Naming, dates: DateOrder | None
    ) -> None:
        self.distances |= keys.model_dump(include=set(self.distances), exclude_unset=True)
        if keys.model_fields_set & {"spells", "file"}:
            spells = [
                Spell(f"{path.name}, relocation.spells #{number}", **dict(spell))
                for number, spell in enumerate(keys.spells, 1)
            ]
            if keys.file:
                from formbook.methods.leagues.spells import read_spells

                spells += read_spells(path.parent / keys.file, dates)
            self.spells = [replace(spell, team=club(spell.team, spell.source)) for spell in spells]

    def _derby(self, keys: DerbyKeys, path: Path, club: Naming) -> None:
        self.derby_shift = self.derby_shift if keys.shift is None else keys.shift
        if "pairs" in keys.model_fields_set:
            self.derbies = {}
        for number, rivalry in enumerate(keys.pairs, 1):
            place = f"{path.name}, derby.pairs #{number}"
            pair = frozenset(club(name, place) for name in rivalry.clubs)
            if len(pair) < 2 or pair in self.derbies:
                raise FormbookError(f"{place}: name two different clubs, and each pair once.")
            self.derbies[pair] = rivalry.shift

    def _motivation(self, keys: MotivationKeys) -> None:
        for name, term in (("settled", keys.settled), ("urgency", keys.urgency)):
            given = term.model_dump(exclude_defaults=True)
            if term.grid:
                given["weights"] = term.weights or (1.0,) * len(term.grid)
            self.terms[name] = self.terms.get(name, {}) | given

    def _derby_shifts(self) -> dict[frozenset[str], float]:
        return {pair: self.derby_shift if s is None else s for pair, s in self.derbies.items()}


def listed(choices: Choices) -> list[Choice]:
    return [choices] if isinstance(choices, str | PathLike | Mapping) else list(choices or ())


def choose(
    choices: Choices,
    pool: str | None,
    names: Names,
    dates: DateOrder | None = None,
    scope: tuple[str, ...] = FOR_LEAGUES,
) -> Policies:
    """The shipped policies, changed by each choice in turn: a file, its keys, or some names."""
    is_listed = pool != EUROPE and pool in listed_pools()

    def club(name: str, place: str) -> str:
        """A club of the pool that these results lack is no slip."""
        if found := names.find(name):
            return found
        aliases = shipped_aliases(pool) if pool and is_listed else fitting_aliases(names.known)
        return look_up(name, aliases) or names.require(name, place)

    policies = Policies()
    for name in ("motivation", "venues"):
        policies.read(SHIPPED / f"{name}.toml", club)
    for path in sorted((SHIPPED / "pools").glob("*.toml")):
        if pool == path.stem or (not is_listed and are_drawn_from(path.stem, names.known)):
            policies.read(path, lambda name, _: names.canonical(name))
    policies.scope, policies.on = scope, policies.on & set(scope)
    for choice in listed(choices):
        if isinstance(choice, Mapping):
            policies.lay(choice, Path("policies"), club, dates)
        elif Path(choice).suffix or isinstance(choice, PathLike):
            policies.read(expanded(choice), club, dates)
        else:
            for word in fspath(choice).split(","):
                policies.switch(word.strip().lower())
    return policies
