"""The example notebooks run from top to bottom, on what ships alone."""

from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = sorted(Path(__file__).parents[1].glob("examples/notebooks/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_cell_runs_and_shows_something(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "Clear the outputs before committing."

    nbclient.execute(notebook, cwd=str(tmp_path))

    assert all(cell.outputs for cell in cells)
    shown = "".join(str(cell.outputs) for cell in cells)
    assert "<svg" in shown
    assert "<table" in shown
    assert "shape: (0," not in shown, "A table is empty."
