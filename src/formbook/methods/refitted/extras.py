"""Libraries that only some models need."""

from importlib.util import find_spec

from formbook.errors import FormbookError


def require(library: str, extra: str, model: str) -> None:
    if find_spec(library) is None:
        raise FormbookError(
            f'The model {model} needs {library}. Install it with: pip install ".[{extra}]"'
        )
