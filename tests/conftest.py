import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and rules that lies beside the checkout."""
    if not SHARED.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the real data in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a store and a cache of its own."""
    monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def samples(tmp_path, monkeypatch):
    """A working folder with a small valid file of each kind."""
    from fuzzing import FILES

    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
