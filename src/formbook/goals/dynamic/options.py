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
    """When it was known. It serves a season that opens in the next 180 days."""
    team: str | None = None
    """The club, spelled as `formbook ratings` does."""
    attack: float | None = None
    """A shift of its opening attack."""
    defence: float | None = None
    """A shift of its opening defence."""
    persistence: float | None = None
    """Its own `persistence`."""
    variance: float | None = None
    """Its own `summer_variance`."""
    retained: float | None = None
    """The share of last season's minutes still at the club. A club that is new to its division has
    its variance multiplied by 1 + 2 (1 - retained).
    """


@dataclass(frozen=True)
class Options:
    """`[options]` in a file of the `dynamic` model. The defaults are the shipped file's."""

    summer: str = "none"
    """What a new season does to the covariance C, with persistences F and `summer_variance` R.
    "full", as for clubs, gives F C F + R. "diagonal" also clears the club's covariances, "budgeted"
    scales the mean variance to R, and "reset" gives R alone; raise R to about 0.012 for these last
    two. With "none", as for nations, there are no seasons.
    """
    promoted: str = "blend"
    """How a club starts in a new division. "baseline" starts it afresh, "bridge" keeps its rating
    with a shift, and "blend" combines the two.
    """
    margin: str = DEFAULT_MARGIN
    """How the margin of earlier odds is removed: "shin", "power" or "proportional"."""
    evidence: tuple[str, ...] = EVIDENCE
    """Which of "xg", "shots" and "odds" the model may learn from."""
    openings: tuple[Opening, ...] = ()
    """What is known of coming seasons. It is written as `[[openings]]`, outside `[options]`."""

    def tables(self) -> dict[str, Any]:
        """The `options` and `openings` of a parameter file."""
        options = {key: getattr(self, key) for key in CHOICES} | {"evidence": list(self.evidence)}
        openings = [_given(asdict(each)) | {"date": str(each.date)} for each in self.openings]
        return {"options": options} | ({"openings": openings} if openings else {})


def _given(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}
