import csv
import json

from formbook.site.csv_files import sheet
from formbook.site.tables import Column, Table


def rows(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_a_sheet_has_plain_headings_and_nothing_that_excel_would_change():
    columns = [
        Column("team", "Team", "name"),
        Column("score", "=Score", "text"),
        Column("p", "Title", "chance"),
        Column("move", "Change", "change"),
        Column("points", "Points"),
        Column("host", "Host", "text"),
    ]
    cells = [
        ("Curacao", "2-1", 0.234567, -0.0123, 71.26, True),
        ("@SUM(A1)", "2010/11", 0.99999, -1e-9, 1200, False),
        ('O\'Hara, "Sons"', "2027-01-07", 1.0, None, -0.01, None),
    ]
    keys = [column.key for column in columns]
    table = Table("t", "T", columns, [dict(zip(keys, row, strict=True)) for row in cells])
    found = rows(sheet(table, lambda name: name.replace("Curacao", "Curaçao")))
    assert [*found[0]] == ["Team", "'=Score", "Title (%)", "Change (% points)", "Points", "Host"]
    assert [[*row.values()] for row in found] == [
        ["Curaçao", "2\N{EN DASH}1", "23.46", "-1.23", "71.3", "Yes"],
        ["'@SUM(A1)", "2010\N{EN DASH}11", "99.999", "0", "1200", "No"],
        ['O\'Hara, "Sons"', "2027-01-07", "100", "", "0", ""],
    ]


def test_every_sheet_of_a_site_has_a_heading_of_its_own_for_each_column(site):
    for path in site.glob("*/data/**/*.csv"):
        heading = next(csv.reader(path.read_text("utf-8-sig").splitlines()))
        assert len(set(heading)) == len(heading), path
        assert not [title for title in heading if "_" in title], path


def test_the_sheet_of_matches_agrees_with_the_forecast(site):
    forecast = json.loads((site / "odd/data/predictions.json").read_bytes())
    listed = {(m["home"], m["away"]): m for m in forecast["match_predictions"]}
    found = rows((site / "odd/data/matches.csv").read_bytes())
    assert len(found) == 6
    for row in found:
        match = listed[row["Home team"].removeprefix("'"), row["Away team"].removeprefix("'")]
        assert f"{row['Home score']}-{row['Away score']}" == (match["locked_score"] or "-")
        assert abs(float(row["Draw (%)"]) - 100 * match["p_draw"]) <= 0.005
