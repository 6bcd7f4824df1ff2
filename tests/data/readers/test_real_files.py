"""The real files hold the numbers of matches that their descriptions state."""

import polars as pl
import pytest

from formbook.data.readers.matches.results import read_matches

POLISH = {"home_team": "gospodarz", "away_team": "gosc", "round": "kolejka", "season": "sezon"}
FIXTURES = POLISH | {"date": "data_planowana", "home_score": "gole_home", "away_score": "gole_away"}
STATS = POLISH | {"date": "data_meczu", "home_score": "gole_gosp", "away_score": "gole_gosc"}
STATS |= {"home_xg": "xg_gosp", "away_xg": "xg_gosc"}


def test_internationals(shared, caplog):
    names = ["results", "shootouts", "former_names", "results_supplement"]
    history, extra = read_matches([shared / f"data/international/{name}.csv" for name in names])
    assert (history.height, extra.height) == (49_520, 13)
    assert history["shootout_winner"].count() == 682
    assert history["home_score"].max() == 31
    assert extra["neutral"].count() == 0
    (note,) = caplog.messages
    assert "no match of Saare County v Åland Islands on 2011-06-29" in note


def test_football_data(shared, caplog):
    tables = read_matches(shared / "data/leagues/football-data")
    counts = {"E0": 7980, "E1": 11_604, "D1": 6426, "D2": 6426, "SP1": 7980, "SP2": 9702}
    assert dict(pl.concat(tables)["tournament"].value_counts().rows()) == counts | {
        "Ekstraklasa": 4082
    }
    for table in tables[:-1]:
        folder = table["source"][0].replace("\\", "/").split("/")[-2]
        assert table["season"].unique().to_list() == [f"20{folder[:2]}/{folder[2:]}"]
    assert not caplog.text


@pytest.mark.parametrize(
    ("pattern", "columns", "rows", "results"),
    [
        ("poland/*-fixtures.csv", FIXTURES, 306, 31),
        ("poland/*-match-stats.csv", STATS, 918, 918),
        ("poland/i-liga*.csv", None, 1856, 1856),
        ("poland/*-xg.csv", None, 1776, 1776),
        ("poland/*-midseason.csv", None, 306, 174),
        ("openfootball/*en.1.json", None, 380, 291),
        ("openfootball/*de.1.json", None, 306, 306),
        ("fixturedownload/epl-2026-27.csv", None, 380, 0),
        ("fixturedownload/epl-2025-26.csv", None, 380, 100),
        ("fbref/*.csv", None, 72, 0),
        ("understat/EPL_*.json", None, 13 * 380, 12 * 380 + 6),
        ("understat/[BL]*_2025.json", None, 306 + 380, 306 + 380),
        ("understat/*.csv", None, 2954, 2954),
        ("xg-other/*.csv", None, 6 * 306, 6 * 306),
        ("fivethirtyeight/*2022.csv", None, 2397, 2396),
    ],
)
def test_other_leagues(shared, caplog, pattern, columns, rows, results):
    paths = sorted((shared / "data/leagues").glob(pattern))
    table = pl.concat(read_matches(paths, columns=columns))
    assert (table.height, table["home_score"].count()) == (rows, results)
    assert not caplog.text


def test_football_txt_agrees_with_the_derived_table(shared):
    folder = shared / "data/europe/uefa"
    texts = pl.concat(read_matches(folder / "openfootball")).drop_nulls("home_score")
    (table,) = read_matches(folder / "matches.csv")
    lines = pl.read_csv(folder / "matches.csv").with_row_index("line", 2)
    table = table.join(lines.filter(source="openfootball"), "line", "semi")
    outcome = ["date", "home_score", "away_score", "extra_time", "status"]
    assert texts.height > 4000
    assert texts.select(outcome).sort(outcome).equals(table.select(outcome).sort(outcome))
