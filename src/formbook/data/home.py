"""The folder that holds the store and the caches."""

import os
from pathlib import Path


def home() -> Path:
    """FORMBOOK_HOME, or the platform's folder for user data. Only a writer may create it."""
    if chosen := os.environ.get("FORMBOOK_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("formbook", appauthor=False)
