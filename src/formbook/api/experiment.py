"""The public function that judges one change to a model."""

from os import PathLike
from pathlib import Path

from formbook.evaluation.experiments.decision import Decision, decide
from formbook.evaluation.experiments.spec import Spec


def experiment(spec: str | PathLike[str], *, log: str | PathLike[str] | None = None) -> Decision:
    """Test a candidate model against a baseline, and log the verdict either way.

    Args:
        spec: A TOML file with the question, the results, both models, the window and the gates.
        log: Where the spec is entered before any score is known, and then the verdict. By
            default, decisions.jsonl beside the spec.

    Returns:
        The `Decision`, with its `verdict` and its `gates`.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("elo.toml").write_text('''
        ... question = "Is Elo better?"
        ... results = "E0.csv"
        ... baseline = "dynamic"
        ... candidate = "elo"
        ... window = { start = 2026-01-01, end = 2026-05-31 }
        ... gates.paired = {}
        ... ''')
        >>> fb.experiment("elo.toml").gates[0].passed
        False
    """
    return decide(Spec.read(Path(spec)), log)
