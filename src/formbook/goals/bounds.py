"""The range of a hyperparameter, which serves both to check a file and to guide tuning."""

from typing import NamedTuple, get_type_hints


class Within(NamedTuple):
    """Allowed values. A range that is wholly positive is searched on a log scale."""

    low: float
    high: float


def bounds(parameters: type) -> dict[str, Within]:
    """The ranges of a named tuple whose fields are `Annotated[float, Within(...)]`."""
    hints = get_type_hints(parameters, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}
