"""The ways in which an audit varies a forecast. Policies and their constants list themselves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from formbook.data.feeds.items import LAYERS
from formbook.goals.dynamic import Dynamic
from formbook.goals.model import Model
from formbook.goals.registry import configure
from formbook.goals.scores import ScoreDistribution
from formbook.methods.venues.effects import MEASURES
from formbook.pools.policies import Policies

_SCORES = {
    "dispersion": (3, 5, 8, 15),
    "rho": (-0.18, -0.13, -0.08),
    "noise": (6, 12),
    "shootout_slope": (0, 1),
}
_EXTRA_TIME_SHARES = (0.25, 0.5)
_FACTORS, _FACTORS_OF_POINTS = (0.5, 1.5), (0.5, 2)

_NIL = 1e-5  # the least variance that a parameter may have
_FEATURES: dict[str, dict[str, float]] = {
    "strength drift": {"strength_drift": _NIL},
    "short-lived strength": {"form_variance": _NIL},
    "pace": {"pace_variance": _NIL, "pace_form_variance": _NIL},
    "own ground": {"ground_variance": _NIL},
    "distance from home": {"travel": 0},
    "tournament habits": {"tournament_level_variance": _NIL, "tournament_home_variance": _NIL},
    "friendlies": {"friendly_gap": 1},
    "large gaps": {"saturation": 0, "mismatch": 0},
    "result bonus": {"result_bonus": 0},
}
_NEEDS = {
    **{name: measure.needs for name, measure in MEASURES.items()},
    **dict.fromkeys((*LAYERS, "matchday"), "news from a feed"),
    "relocation": "a club that is away from its ground in a coming match",
    "derby": "a listed pair that has yet to meet",
    "motivation": "a club near the end of its season",
}


@dataclass(frozen=True)
class Change:
    """What differs from the forecast. With no arguments, nothing does."""

    scores: Mapping[str, float] = field(default_factory=dict)  # a shape of 0 is none
    extra_time_share: float | None = None
    doubt: float = 1  # a factor on the ratings' errors
    home: float = 1  # and one on home advantage
    policies: Sequence[str | Mapping[str, Any]] = ()  # laid over the run's own
    model: str | None = None  # another that has shipped ratings
    refit: Mapping[str, Any] | None = None  # a configuration, to be fitted from the first result


@dataclass(frozen=True)
class Variation:
    name: str
    change: Change
    control: Change = Change()  # if the two make the same simulation, this one can show nothing
    value: float | None = None
    usual: float | None = None
    action: str = "removed"

    @property
    def layer(self) -> str:
        return self.name.partition(".")[0]

    @property
    def needs(self) -> str | None:
        return _NEEDS.get(self.layer)


def scenarios(
    scores: ScoreDistribution, extra_time_share: float | None, policies: Policies
) -> Iterator[Variation]:
    """One constant at a time. That of a policy which is off switches the policy on."""
    for name, values in _SCORES.items():
        for value in values:
            yield Variation(name, Change({name: value}), value=value, usual=getattr(scores, name))
    for share in _EXTRA_TIME_SHARES if extra_time_share else ():
        change = Change(extra_time_share=share)
        yield Variation("extra_time_share", change, value=share, usual=extra_time_share)
    for factor in _FACTORS:
        yield Variation("rating_uncertainty", Change(doubt=factor), value=factor, usual=1)
    for factor in _FACTORS:
        yield Variation("home_advantage", Change(home=factor), value=factor, usual=1)
    for path, usual in _constants(policies):
        section, name = path[0], ".".join(path)
        is_off = section in policies.scope and section not in policies.on
        for factor in _FACTORS_OF_POINTS if "points" in path else _FACTORS:
            value, keys = _scaled(path, usual, factor, policies)
            control = Change(policies=[section] if is_off else ())
            before = 1 if path[-1] == "grid" else usual
            yield Variation(name, Change(policies=[keys]), control, value, before)


def ablations(model: Model, policies: Policies, can_refit: bool) -> Iterator[Variation]:
    """Each feature taken out of the model, and each layer switched the other way."""
    if model.name != "elo":
        yield Variation("elo alone", Change(model="elo"), action="replaced")
    yield Variation("rating uncertainty", Change(doubt=0))
    yield Variation("low-score correction", Change({"rho": 0}))
    whole = Change(refit=model.configuration) if type(model) is Dynamic else None
    control = whole if whole and can_refit else Change()
    yield Variation("home advantage", replace(control, home=0), control)
    if whole:
        for name, configuration in _features(model.configuration):
            yield Variation(name, Change(refit=configuration), whole)
    for name in (*policies.scope, *LAYERS):
        is_on = name in policies.on | policies.layers.on
        change = Change(policies=[f"no-{name}" if is_on else name])
        yield Variation(name, change, action="removed" if is_on else "added")


def _features(usual: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    def altered(section: str, **keys: object) -> dict[str, Any]:
        return configure(usual | {section: usual[section] | keys}).configuration

    for name, values in _FEATURES.items():
        yield name, altered("parameters", **values)
    for kind in (evidence := usual["options"]["evidence"]):
        yield kind, altered("options", evidence=[other for other in evidence if other != kind])
    if usual["options"]["summer"] != "none" and "openings" not in usual:
        yield "summer break", altered("options", summer="none")


def _constants(policies: Policies) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each by its path in a file of policies."""
    sections: dict[str, Mapping[str, Any]] = {
        "relocation": policies.distances,
        "derby": {"shift": policies.derby_shift},
        **policies.effects,
    }
    for name in policies.scope:
        yield from (((name, key), value) for key, value in sections.get(name, {}).items())
    for term, keys in policies.terms.items() if "motivation" in policies.scope else ():
        yield from ((("motivation", term, key), keys[key]) for key in keys if key != "weights")
    for table in ("caps", "points"):
        for key, value in getattr(policies.layers, table).items():
            yield ("matchday", table, key), value


def _scaled(
    path: tuple[str, ...], usual: Any, factor: float, policies: Policies
) -> tuple[float, dict[str, Any]]:
    """The value to show, and the keys that set it. A grid is shown by its factor."""
    *tables, key = path
    keys: dict[str, Any]
    if key == "grid":
        weights = policies.terms[path[1]]["weights"]
        value, keys = factor, {key: [factor * each for each in usual], "weights": weights}
    else:
        value = round(factor * usual, None if key == "gate" else 6)
        keys = {key: value}
    for table in reversed(tables):
        keys = {table: keys}
    return value, keys
