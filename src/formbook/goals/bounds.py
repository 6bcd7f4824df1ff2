"""The range of a hyperparameter, which serves both to check a file and to guide tuning."""

import math
from typing import NamedTuple, get_type_hints


class Within(NamedTuple):
    """Allowed values, and the unit in which tuning moves among them.

    The unit is a factor of two where the range is wholly positive, and otherwise a tenth of it.
    """

    low: float
    high: float

    def move(self, origin: float, units: float) -> float:
        if self.low > 0:
            value = origin * math.exp2(units)
        else:
            value = origin + units * (self.high - self.low) / 10
        return min(max(value, self.low), self.high)

    def distance(self, origin: float, value: float) -> float:
        """The inverse of `move`."""
        if self.low > 0:
            return math.log2(value / origin)
        return 10 * (value - origin) / (self.high - self.low)


def bounds(parameters: type) -> dict[str, Within]:
    """The ranges of a named tuple whose fields are `Annotated[float, Within(...)]`."""
    hints = get_type_hints(parameters, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}
