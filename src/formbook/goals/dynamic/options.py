"""The dynamic model's settings that are choices and not numbers to tune."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from formbook.goals.odds import DEFAULT_MARGIN, MARGINS

EVIDENCE = ("xg", "shots", "odds")
CHOICES = {
    "summer": ("none", "reset", "budgeted", "full", "diagonal"),
    "promoted": ("baseline", "bridge", "blend"),
    "margin": MARGINS,
}
OPENING_RANGES = {
    "attack": (-2, 2),
    "defence": (-2, 2),
    "persistence": (0, 1.5),
    "variance": (1e-5, 2),
    "retained": (0, 1),
}


@dataclass(frozen=True)
class Opening:
    """What was known on `date` of a club's coming season, or with no `team` of every club's."""

    date: date
    team: str | None = None
    attack: float | None = None  # shifts of the opening means
    defence: float | None = None
    persistence: float | None = None
    variance: float | None = None
    retained: float | None = None  # the share of last season's minutes still at the club


@dataclass(frozen=True)
class Options:
    summer: str = "none"
    promoted: str = "blend"
    margin: str = DEFAULT_MARGIN
    evidence: tuple[str, ...] = EVIDENCE
    openings: tuple[Opening, ...] = ()

    def tables(self) -> dict[str, Any]:
        """The `options` and `openings` of a parameter file."""
        options = {key: getattr(self, key) for key in CHOICES} | {"evidence": list(self.evidence)}
        openings = [_given(asdict(each)) | {"date": str(each.date)} for each in self.openings]
        return {"options": options} | ({"openings": openings} if openings else {})


def _given(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}
