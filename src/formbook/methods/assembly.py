"""Build a match model from a name, a model file, or a user's own code."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import Field

from formbook.data.home import expanded
from formbook.data.matches import teams_of
from formbook.data.readers.files import is_file
from formbook.data.sections import Section
from formbook.data.team_figures import TeamFigures
from formbook.data.timeline import Timeline, respelled
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, log, some_of
from formbook.goals import own, registry
from formbook.goals.model import Model
from formbook.methods.additions.labels import STYLE_COLUMNS, ClusteredLabels, GivenLabels, Labels
from formbook.methods.additions.offsets import Covariate, WithOffsets
from formbook.methods.additions.styles import StyleSettings, WithStyles
from formbook.methods.ensemble import Ensemble
from formbook.methods.refitted.boosted import Boosted
from formbook.registry import MATCH_NAMES, is_reference, load

MAX_MEMBERS = 20
_USUAL_MEMBERS = ["dixon-coles", "hierarchical"]
_ADDED = ("offsets", "styles", "inputs")
_FILE_KEYS = ("file", "labels", "statistics", "rankings", "squad_values", "cities")


class EnsembleTable(Section):
    """A model file that mixes several models. Each plays its share of the simulations."""

    model: Literal["ensemble"]
    """Marks the file as an ensemble."""
    members: Annotated[list[str], Field(min_length=2, max_length=MAX_MEMBERS)]
    """The models, each as `--model` takes it."""
    weights: Any = "uniform"
    """One of "uniform", a list such as [2, 1, 1], or "learned" from the last three years' results.
    """


class OffsetTable(Section):
    """`[offsets.NAME]` in a model file shifts each team by a figure of your own.

    It never changes what the model learns.
    """

    enabled: bool = True
    """If false, the model is exactly as it would be without this table."""
    file: str
    """A table of `date`, `team` and the figure. A value holds from the day after its date, and a
    team without one is average.
    """
    column: str | None = None
    """The figure's column. By default, NAME."""
    known_from: date | None = None
    """The date of a file that has no dates."""
    alpha: Annotated[float, Field(ge=-1, le=1)] = 0.05
    """What one standard deviation of the figure is worth, in log scoring rate."""
    acts_on: Literal["both", "attack", "defence"] = "both"
    """Whether it changes the team's own scoring, its opponent's, or both."""


class StylesTable(Section):
    """`[styles]` in a model file fits an effect for each pair of playing styles."""

    enabled: bool = True
    """If false, the model is exactly as it would be without this table."""
    labels: str | None = None
    """A table of `team`, `date` and `style`."""
    known_from: date | None = None
    """The date of labels that have no dates."""
    statistics: str | None = None
    """In place of labels, a table of `date`, `team` and match statistics. Styles are then
    model-labelled, by k-means on earlier rows.
    """
    columns: list[str] = Field(default=list(STYLE_COLUMNS), min_length=1)
    """The statistics to use."""
    clusters: Annotated[int, Field(ge=2, le=30)] = 8
    """The number of styles to find."""
    training_since: date = date(2015, 1, 1)
    """Earlier matches are not used."""
    sigma: Annotated[float, Field(ge=1e-6, le=1)] = 0.05
    """The standard deviation of each effect's prior, in log scoring rate."""
    min_matches: Annotated[int, Field(ge=1, lt=2**31)] = 10
    """A team with fewer results, or fewer rows of statistics, has no style."""
    refit_days: Annotated[int, Field(ge=1, le=3653)] = 91
    """The days between refits."""


class InputsTable(Section):
    """`[inputs]` in a model file gives `boosted` more features.

    A backtest reads no store, so it needs these files.
    """

    rankings: list[str] | str = Field(default=[])
    """Files of FIFA points, with `team`, `date` and `points`."""
    squad_values: list[str] | str = Field(default=[])
    """Files of squad values, with `team`, `date` and `value`."""
    cities: str | None = None
    """A file with `city`, `lat` and `lon`, and optionally `country` and `altitude_m`."""


def assemble(
    choice: str | Path | dict[str, Any],
    history: pl.DataFrame | None = None,
    *,
    kind: str | None = None,
    teams: Collection[str] = (),
) -> Model:
    """A model that has absorbed nothing. `history` and `kind` are as for `registry.create`.

    A dictionary stands for the contents of a model file. Names in the files that it points to
    are checked against the history's and any further `teams`.
    """
    assembly = _Assembly(history, kind, teams)
    return assembly.inline(choice) if isinstance(choice, dict) else assembly.model(str(choice))


@dataclass(frozen=True)
class _Assembly:
    history: pl.DataFrame | None
    kind: str | None
    teams: Collection[str]
    reading: tuple[Path, ...] = ()  # the files that led here

    def model(self, choice: str) -> Model:
        if choice == Ensemble.name:
            return self._build(self._table(choice))
        if is_reference(choice):
            return own.require_model(load(choice), choice)
        if choice in MATCH_NAMES or not is_file(choice):
            return registry.create(choice, self.history, kind=self.kind)
        table = self._table(choice)
        try:
            return replace(self, reading=(*self.reading, Path(choice).resolve()))._build(table)
        except FormbookError as error:
            raise FormbookError(f"{choice}: {error}") from None

    def inline(self, table: dict[str, Any]) -> Model:
        own_keys = {key: value for key, value in table.items() if key != "extends"}
        if "extends" not in table or "model" in table:
            raise FormbookError('name the model to start from, as in extends = "dynamic".')
        return self._build(_merged(self._table(str(table["extends"])), own_keys))

    def _table(self, choice: str) -> dict[str, Any]:
        """A choice's settings, laid over those of whatever it extends."""
        if choice == Ensemble.name:
            return {"model": choice, "members": _USUAL_MEMBERS}
        if is_reference(choice):
            return {"model": choice}
        path = Path(choice)
        if choice in MATCH_NAMES or not is_file(path):
            return registry.create(choice, self.history, kind=self.kind).configuration
        if path.resolve() in self.reading:
            raise FormbookError(f"{path} leads back to itself. Name another model in it.")
        if path.suffix == ".py":
            raise FormbookError(f"{path}: not a TOML file. Name a model in it, as in {path}:Mine.")
        table = anchored(read_toml(path), path.parent)
        if "extends" not in table:
            return table
        if "model" in table:
            raise FormbookError(f"{path}: give model or extends, not both.")
        inner = replace(self, reading=(*self.reading, path.resolve()))
        return _merged(inner._table(str(table.pop("extends"))), table)

    def _build(self, table: dict[str, Any]) -> Model:
        plain = {key: value for key, value in table.items() if key not in _ADDED}
        name = str(plain.get("model"))
        if name == Ensemble.name:
            ensemble = self._ensemble(EnsembleTable.check(plain, "An ensemble"))
            return replace(ensemble, members=tuple(self._add(m, table) for m in ensemble.members))
        if is_reference(name) and len(plain) > 1:
            raise FormbookError(f"{name} keeps its settings in its own code. Remove them here.")
        return self._add(
            self.model(name) if is_reference(name) else registry.configure(plain), table
        )

    def _ensemble(self, table: EnsembleTable) -> Ensemble:
        members, weights = tuple(map(self.model, table.members)), table.weights
        if any(isinstance(member, Ensemble) for member in members):
            raise FormbookError("an ensemble cannot hold another. List that one's members instead.")
        if weights == "learned":
            return Ensemble(members, None)
        weights = [1] * len(members) if weights == "uniform" else weights
        positive = isinstance(weights, list) and all(
            type(weight) in (int, float) and 0 < weight < 1e9 for weight in weights
        )
        if not positive or len(weights) != len(members):
            raise FormbookError(
                f'weights is {weights!r}; give "uniform", "learned" or {len(members)} numbers '
                "above 0, one for each member."
            )
        return Ensemble(members, tuple(weight / sum(weights) for weight in weights))

    def _add(self, model: Model, table: dict[str, Any]) -> Model:
        """Styles lie beneath offsets, so that their baseline has no offsets in it."""
        if "inputs" in table:
            model = _with_inputs(model, InputsTable.check(table["inputs"], "[inputs]"))
        covariates = self._covariates(table.get("offsets", {}))
        if "styles" in table and (t := StylesTable.check(table["styles"], "[styles]")).enabled:
            if isinstance(model, WithOffsets):
                covariates, model = {**model.covariates, **covariates}, model.base
            settings = StyleSettings(t.training_since, t.sigma, t.min_matches, t.refit_days)
            model = WithStyles(model, self._labels(t), settings)
        return WithOffsets(model, covariates) if covariates else model

    def _covariates(self, tables: Any) -> dict[str, Covariate]:
        if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
            raise FormbookError("head each offset with a name of its own, as in [offsets.squad].")
        offsets = {name: OffsetTable.check(t, f"[offsets.{name}]") for name, t in tables.items()}
        covariates = {}
        for name, t in offsets.items():
            if t.enabled and t.alpha:
                values = Timeline.read(t.file, t.column or name, t.known_from)
                self._report_strangers(t.file, values)
                covariates[name] = Covariate(values, t.alpha, t.acts_on)
        return covariates

    def _labels(self, t: StylesTable) -> Labels:
        if t.statistics and not t.labels:
            return ClusteredLabels.read(t.statistics, t.columns, t.clusters, t.min_matches)
        if t.statistics or not t.labels:
            raise FormbookError("[styles] needs one file: either labels or statistics.")
        styles = Timeline.read(t.labels, "style", t.known_from, text=True)
        self._report_strangers(t.labels, styles)
        return GivenLabels(styles)

    def _report_strangers(self, file: str, values: Timeline) -> None:
        if self.history is None:
            return
        teams = pl.Series(sorted({*self.teams, *teams_of(self.history)}), dtype=pl.String)
        listed = values.rows["team"]
        if strangers := sorted({*listed} - {*respelled(teams, listed)}):
            log.warning("%s names teams that are not in the results: %s.", file, some_of(strangers))


def _with_inputs(model: Model, table: InputsTable) -> Model:
    if not isinstance(model, Boosted):
        raise FormbookError(f"only boosted reads [inputs], and this is {model.name}. Remove them.")
    rankings, squads = (
        [files] if isinstance(files, str) else files
        for files in (table.rankings, table.squad_values)
    )
    return replace(model, inputs=TeamFigures.read(rankings, squads, table.cities))


def anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A model file's table, with its paths taken from that file's folder."""

    def anchor(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return anchored(value, folder)
        if isinstance(value, list):
            return [anchor(key, each) for each in value]
        is_path = isinstance(value, str) and (
            key in _FILE_KEYS or value.lower().endswith(".toml") or ".py:" in value
        )
        return str(folder / expanded(value)) if is_path else value

    return {key: anchor(key, value) for key, value in table.items()}


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return under | {
        key: _merged(under[key], value)
        if isinstance(value, dict) and isinstance(under.get(key), dict)
        else value
        for key, value in over.items()
    }
