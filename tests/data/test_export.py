import csv

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formbook.data.export import write_csv
from formbook.data.readers.matches.results import read_matches
from formbook.errors import FormbookError


def test_formulas_are_disarmed_and_numbers_left_alone(tmp_path):
    names = ["=1+1", "+A", "-A", "@A", "\t=A", "A=B"]
    frame = pl.DataFrame({"=team": names, "goals": -1}).with_columns(
        kind=pl.lit("=A", pl.Categorical)
    )
    write_csv(frame, tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["'=team", "goals", "kind"]
    assert [row[0] for row in rows] == ["'=1+1", "'+A", "'-A", "'@A", "'\t=A", "A=B"]
    assert rows[0][1:] == ["-1", "'=A"]


@given(st.text("=+-@',\"éA", max_size=4))
def test_names_come_back_the_same(tmp_path_factory, prefix):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    match = {"date": "2026-06-14", "home_team": prefix + "Rovers", "away_team": "B"}
    write_csv(pl.DataFrame(match), path)
    assert read_matches(path)[0]["home_team"].item() == match["home_team"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", fill_the_disk)
    with pytest.raises(FormbookError, match=r"out\.csv: cannot be written \(No space"):
        write_csv(pl.DataFrame({"a": [1]}), path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (path := tmp_path / "out.csv").touch(0o600)
    before = path.stat().st_mode
    write_csv(pl.DataFrame({"a": [1]}), path)
    assert (path.read_text(), path.stat().st_mode) == ("a\n1\n", before)
