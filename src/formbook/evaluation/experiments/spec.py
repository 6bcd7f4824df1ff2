"""An experiment's file: the candidate, the baseline, the window and the gates."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from formbook.data import cache
from formbook.data.home import expanded
from formbook.data.sections import Section
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError
from formbook.methods.assembly import anchored

ModelTable = dict[str, Any]
Metric = Literal["rps", "log_loss", "brier", "exact_score"]


class Head(Section):
    question: Annotated[str, Field(min_length=1)]
    results: Annotated[list[str], Field(min_length=1)]
    candidate: ModelTable
    baseline: ModelTable
    window: dict[str, Any]
    gates: Annotated[dict[str, Any], Field(min_length=1)]

    @field_validator("results", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("candidate", "baseline", mode="before")
    @classmethod
    def _as_table(cls, value: Any) -> Any:
        return {"extends": value} if isinstance(value, str) else value


class Window(Section):
    end: date
    start: date | None = None  # by default, the first day of the first fold
    folds: Annotated[int, Field(ge=1, le=200)] = 8
    fold_days: Annotated[int, Field(ge=1, le=3653)] = 90
    frozen: bool = False
    tournaments: tuple[str, ...] = ()
    matches: Literal["all", "changed", "mismatches"] = "all"


class Strict(Section):
    metric: Metric = "brier"


class Paired(Section):
    metric: Metric = "rps"


class Content(Section):
    min_matches: Annotated[int, Field(ge=1, lt=2**31)] = 800
    max_shrinkage: Annotated[float, Field(gt=0, le=1)] = 0.95
    min_cells: Annotated[int, Field(ge=1, lt=2**31)] = 10
    max_p: Annotated[float, Field(gt=0, le=1)] = 0.05


class OffSwitch(Section):
    pass


Gate = Strict | Paired | Content | OffSwitch
_GATES: dict[str, type[Gate]] = {
    "strict": Strict,
    "paired": Paired,
    "content": Content,
    "off_switch": OffSwitch,
}


@dataclass(frozen=True)
class Spec:
    path: Path
    head: Head
    window: Window
    gates: dict[str, Gate]

    @classmethod
    def read(cls, path: Path) -> "Spec":
        keys = read_toml(path)
        try:
            head = Head.check(keys, "the spec")
            spec = cls(path, head, Window.check(head.window, "[window]"), _gates(head.gates))
            spec._check()
        except FormbookError as error:
            raise FormbookError(f"{path}: {error}") from None
        return spec

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def results(self) -> list[Path]:
        return [self.path.parent / expanded(file) for file in self.head.results]

    @property
    def models(self) -> dict[str, ModelTable]:
        """The tables to assemble, with the baseline first."""
        tables = {"baseline": self.head.baseline, "candidate": self.head.candidate}
        if "off_switch" in self.gates:
            tables["switched off"] = _switched_off(self.head.candidate, self.head.baseline)
        return {label: anchored(table, self.path.parent) for label, table in tables.items()}

    def to_dict(self) -> dict[str, Any]:
        """The spec with every default filled in."""
        return self.head.model_dump(mode="json") | {
            "window": self.window.model_dump(mode="json"),
            "gates": {name: gate.model_dump() for name, gate in self.gates.items()},
        }

    def digest(self, configurations: list[dict[str, Any]]) -> str:
        """A hash of the spec, of the models' full settings, and of any code that it names."""
        names = (str(table.get("extends")) for table in self.models.values())
        sources = [Path(name.rpartition(":")[0]).read_bytes() for name in names if ".py:" in name]
        return cache.digest(self.to_dict(), configurations, sources)

    def _check(self) -> None:
        window, head = self.window, self.head
        if window.start and window.start > window.end:
            raise FormbookError("[window] starts after its end. Mend one of them.")
        if not self.gates.keys() & {"strict", "paired", "content"}:
            raise FormbookError("[gates] judges nothing. Add strict, paired or content.")
        if "off_switch" in self.gates and _switched_off(head.candidate, head.baseline) == (
            head.candidate
        ):
            raise FormbookError(
                "[gates.off_switch] needs an addition to switch off: give [candidate.styles] or "
                "[candidate.offsets.NAME], or remove the gate."
            )


def _gates(tables: dict[str, Any]) -> dict[str, Gate]:
    for name in sorted(tables.keys() - _GATES.keys()):
        raise FormbookError(f'[gates] has an unknown gate "{name}". Use {", ".join(_GATES)}.')
    return {
        name: kind.check(tables[name], f"[gates.{name}]")
        for name, kind in _GATES.items()
        if name in tables
    }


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
