"""An experiment's file: the candidate, the baseline, the window and the gates."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from formbook.data import cache
from formbook.data.home import expanded
from formbook.data.sections import Name, Section
from formbook.data.toml_files import read_toml
from formbook.methods.assembly import anchored


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_table(value: Any) -> Any:
    return {"extends": value} if isinstance(value, str) else value


ModelTable = Annotated[dict[str, Any], BeforeValidator(_as_table)]
Metric = Literal["rps", "log_loss", "brier", "exact_score"]


class Window(Section):
    """The matches that are scored."""

    end: date
    """The last day. No later result is used."""
    start: date | None = None
    """Earlier matches are only learned from. By default, the first day of the first fold."""
    folds: Annotated[int, Field(ge=1, le=200)] = 8
    """The number of periods, counted back from the end."""
    fold_days: Annotated[int, Field(ge=1, le=3653)] = 90
    """The length of each period."""
    frozen: bool = False
    """Forecast each period from the results before its first day."""
    tournaments: tuple[str, ...] = ()
    """Score only the matches with these labels."""
    matches: Literal["all", "changed", "mismatches"] = "all"
    """Score all matches, those that the two models forecast differently, or the most one-sided
    tenth.
    """


class Strict(Section):
    """Passes if the candidate's median score over the folds is below the baseline's."""

    metric: Metric = "brier"
    """The score. "exact_score" is the log loss of the exact score."""


class Paired(Section):
    """Passes if the whole 95% interval of the match-by-match difference is below zero."""

    metric: Metric = "rps"
    """The score. "exact_score" is the log loss of the exact score."""


class Content(Section):
    """Passes if the candidate's grid of playing styles shows a real pattern, useful or not."""

    min_matches: Annotated[int, Field(ge=1, lt=2**31)] = 800
    """The fewest matches behind the grid."""
    max_shrinkage: Annotated[float, Field(gt=0, le=1)] = 0.95
    """The largest share of the grid that may come from its prior."""
    min_cells: Annotated[int, Field(ge=1, lt=2**31)] = 10
    """The fewest cells that are further from zero than half the prior's standard deviation."""
    max_p: Annotated[float, Field(gt=0, le=1)] = 0.05
    """The largest p-value of Pearson's test of the cells' goals against the baseline's."""


class Gates(Section):
    """The tests that a candidate must pass. Write `NAME = {}` for a gate with its defaults."""

    strict: Strict | None = None
    """The candidate must be better in the median fold."""
    paired: Paired | None = None
    """The candidate must be better by more than chance."""
    content: Content | None = None
    """Its playing styles must show a real pattern. If only this passes, the verdict is "describe
    only", and the grid is saved for `match --styles`.
    """
    off_switch: Section | None = None
    """With its added styles and offsets switched off, it must give exactly the baseline's
    forecasts.
    """


class Spec(Section):
    """An experiment, for `formbook experiment`. Paths start from the file's own folder."""

    question: Name
    """What it asks, in words."""
    results: Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
    """One results file, or a list of them."""
    candidate: ModelTable
    """The model to test: anything that `--model` takes, or the keys of a model file."""
    baseline: ModelTable
    """The model to beat, given in the same way."""
    window: Window
    """The matches that are scored."""
    gates: Gates
    """The tests that the candidate must pass."""
    _path: Path

    @classmethod
    def read(cls, path: Path) -> "Spec":
        spec = cls.check(read_toml(path), str(path))
        spec._path = path
        return spec

    @property
    def path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def files(self) -> list[Path]:
        return [self.path.parent / expanded(file) for file in self.results]

    @property
    def models(self) -> dict[str, ModelTable]:
        """The tables to assemble, with the baseline first."""
        tables = {"baseline": self.baseline, "candidate": self.candidate}
        if self.gates.off_switch:
            tables["switched off"] = _switched_off(self.candidate, self.baseline)
        return {label: anchored(table, self.path.parent) for label, table in tables.items()}

    def to_dict(self) -> dict[str, Any]:
        """The spec with every default filled in."""
        off = {"gates": {name for name, gate in self.gates if gate is None}}
        return self.model_dump(mode="json", exclude=off)

    def digest(self, configurations: list[dict[str, Any]]) -> str:
        """A hash of the spec, of the models' full settings, and of any code that it names."""
        names = (str(table.get("extends")) for table in self.models.values())
        sources = [Path(name.rpartition(":")[0]).read_bytes() for name in names if ".py:" in name]
        return cache.digest(self.to_dict(), configurations, sources)

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        window, gates = self.window, self.gates
        if window.start and window.start > window.end:
            raise ValueError("[window] starts after its end. Mend one of them.")
        if not (gates.strict or gates.paired or gates.content):
            raise ValueError("[gates] judges nothing. Add strict, paired or content.")
        if gates.off_switch and _switched_off(self.candidate, self.baseline) == self.candidate:
            raise ValueError(
                "[gates.off_switch] needs an addition to switch off: give [candidate.styles] or "
                "[candidate.offsets.NAME], or remove the gate."
            )
        return self


def _switched_off(candidate: ModelTable, baseline: ModelTable) -> ModelTable:
    """The candidate with `enabled = false` in each addition that the baseline does not share."""

    def off(addition: Any, shared: Any) -> Any:
        own = isinstance(addition, dict) and addition != shared
        return addition | {"enabled": False} if own else addition

    table = dict(candidate)
    if "styles" in table:
        table["styles"] = off(table["styles"], baseline.get("styles"))
    if isinstance(offsets := table.get("offsets"), dict):
        shared = baseline.get("offsets", {})
        table["offsets"] = {
            name: off(each, shared.get(name) if isinstance(shared, dict) else None)
            for name, each in offsets.items()
        }
    return table
