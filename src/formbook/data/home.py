"""The folder that holds the store and the caches."""

import os
from pathlib import Path


def expanded(name: str | os.PathLike[str]) -> Path:
    """A path with `~` as the user's folder. `Path.expanduser` would raise on `~draft.csv`."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def home() -> Path:
    """FORMBOOK_HOME, or the platform's folder for user data. Only a writer may create it."""
    if chosen := os.environ.get("FORMBOOK_HOME"):
        return expanded(chosen)
    from platformdirs import user_data_path

    return user_data_path("formbook", appauthor=False)
