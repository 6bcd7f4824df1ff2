import os
import re
import zipfile
from datetime import date

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st

import formbook as fb
from formbook.data.matches import SCHEMA
from formbook.data.readers import cells, files, read_sheet
from formbook.data.readers.forecasts import read_forecasts
from formbook.data.readers.matches.results import read_matches
from formbook.errors import FormbookError

HEADER = "date,home_team,away_team,home_score,away_score"
CLEAN = [HEADER, "2026-06-14,São Tomé,Curaçao,31,0", "2026-06-03,Côte d'Ivoire,Åland,,"]
MATCHES = [
    (date(2026, 6, 14), "São Tomé", "Curaçao", 31, 0),
    (date(2026, 6, 3), "Côte d'Ivoire", "Åland", None, None),
]


def matches(source):
    (table,) = read_matches(source)
    assert table.schema == SCHEMA
    return table.select(HEADER.split(",")).rows()


def workbook(path, *pages):
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
        for rows in pages:
            page = book.add_worksheet()
            for number, row in enumerate(rows):
                page.write_row(number, 1, row)
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(save, encoding, newline):
    assert matches(save(*CLEAN, encoding=encoding, newline=newline)) == MATCHES


@given(st.text('éãøçÅßÍ"€ ,A', max_size=8), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_short_accented_text_is_decoded_right(start, encoding):
    text = start + "Åland"
    assume(not re.search("[À-ÿ]{4}", text))
    assert files.decode("a.csv", text.encode(encoding)) == text


@pytest.mark.parametrize("separator", [";", "\t", "|", " , ", "\xa0,"])
def test_separators(save, separator):
    assert matches(save(*(line.replace(",", separator) for line in CLEAN))) == MATCHES


def test_quotes_with_spaces_round_them(save):
    lines = ['"' + line.replace(",", '" , "') + '"' for line in CLEAN]
    assert matches(save(*lines)) == MATCHES


def test_header_in_any_case_and_over_two_lines(save):
    assert matches(save('DATE,"Home\nTeam",away-team,Home Goals,FTAG', *CLEAN[1:])) == MATCHES


def test_clutter_is_skipped_and_rows_keep_their_numbers(save):
    path = save(
        *("[June results]", "", HEADER, ",,,,", "Group A", CLEAN[1], "# checked", "  "),
        *(HEADER, CLEAN[2], "Source: my notes of 2026-06-15"),
    )
    assert matches(path) == MATCHES
    assert read_matches(path)[0].select("source", "line").rows() == [
        (str(path), 6),
        (str(path), 10),
    ]


@pytest.mark.parametrize(
    ("team", "encoding"),
    [("Plzeň", "cp1250"), ("Зенит", "cp1251"), ("Άρης", "cp1253"), ("Beşiktaş", "cp1254")],
)
def test_another_code_page_is_read_when_it_is_named(save, team, encoding):
    path = save(HEADER, f"2026-06-14,{team},Legia,1,0", encoding=encoding)
    assert read_matches(path, encoding=encoding)[0]["home_team"][-1] == team


@pytest.mark.parametrize(
    ("teams", "encoding"),
    [
        (("Wisła Płock", "Zagłębie"), "cp1250"),
        (("Plzeň", "Zaprešić"), "cp1250"),
        (("Зенит", "Спартак"), "cp1251"),
        (("Άρης", "Ατρόμητος"), "cp1253"),
        (("Beşiktaş", "Eskişehir Yeşil"), "cp1254"),
    ],
)
@pytest.mark.parametrize("years", [1, 100])
def test_garbled_names_are_refused_in_a_file_of_any_length(save, teams, encoding, years):
    days = [f"{2026 - k}-0{month}-14" for k in range(years) for month in (4, 5, 6)]
    rows = [f"{day},{team},B{k},1,0" for day in days for k, team in enumerate(teams)]
    with pytest.raises(FormbookError, match=r"row 2.*garbled.*--encoding"):
        read_matches(save(HEADER, *rows, encoding=encoding))


@pytest.mark.parametrize("team", ["München", "Málaga", "Nîmes", "Þór", "Breiðablik", "Bodø"])
def test_western_names_need_no_option(save, team):
    assert matches(save(HEADER, f"2026-06-14,{team},B,1,0", encoding="cp1252"))[0][1] == team


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("klingon", "not an encoding"), ("hex", "not an encoding"), ("ascii", "not ascii text")],
)
def test_a_wrong_encoding(save, encoding, message):
    with pytest.raises(FormbookError, match=message):
        read_matches(save(*CLEAN), encoding=encoding)


def test_workbook_with_a_cover_page_and_a_title(tmp_path, caplog):
    rows = [[], ["Results"], HEADER.split(","), [], *MATCHES]
    path = workbook(tmp_path / "june.xlsx", [["Cover"]], rows)
    assert matches(path) == MATCHES
    assert read_matches(path)[0]["line"].to_list() == [5, 6]
    assert 'only the sheet "Sheet2"' in caplog.text


def test_workbook_score_that_became_a_date(tmp_path):
    rows = [["date", "home", "away", "score"], [date(2026, 6, 1), "A", "B", date(2026, 1, 2)]]
    with pytest.raises(FormbookError, match=r"row 2.*turned into a date"):
        read_matches(workbook(tmp_path / "june.xlsx", rows))


def test_frames():
    frame = pl.DataFrame(MATCHES, schema=HEADER.split(","), orient="row")
    assert matches(frame) == MATCHES
    assert matches(frame.with_columns(pl.col("date").cast(pl.Datetime), tags=[1])) == MATCHES
    with_floats = pd.DataFrame(MATCHES, columns=frame.columns).astype({"date": "datetime64[ns]"})
    assert matches(with_floats) == matches(with_floats.set_index("date")) == MATCHES
    assert read_matches([frame, with_floats])[1]["line"].to_list() == [1, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (bytes(range(256)), "not text"),
        (b"PK\x03\x04 cut off", "not a workbook"),
        (b"<!DOCTYPE html>\n<p>Not found</p>", "not recognised. Found: <!DOCTYPE"),
        (b"athlete,place\nA,1", "holds races, not matches"),
        (b'{"matches": [', "line 1: not valid JSON"),
        (b'{"a": 1}', "not in a layout"),
        (HEADER.encode() + b'\n2026-06-14,"A,B,1,0\n2026-06-14,C,D,1,0', "row 2: a quotation mark"),
        (
            HEADER.encode() + b",date\n2026-06-14,A,B,1,0,2026-06-15",
            'two columns are headed "date"',
        ),
    ],
)
def test_wrong_files(tmp_path, content, message):
    (tmp_path / "wrong.csv").write_bytes(content)
    with pytest.raises(FormbookError, match=f"wrong.csv.*{message}"):
        read_matches(tmp_path / "wrong.csv")


def test_missing_file_suggests_its_neighbour(save):
    with pytest.raises(FormbookError, match=r'no such file. Did you mean "today.csv"'):
        read_matches(save(*CLEAN).with_name("todya.csv"))


def test_size_limit_counts_a_workbook_unpacked(save, tmp_path):
    os.truncate(text := save(*CLEAN), 201_000_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for part in range(201):
            book.writestr(f"{part}.xml", " " * 1_000_000)
    for path in (text, tmp_path / "big.xlsx"):
        with pytest.raises(FormbookError, match="limit of 200 MB"):
            read_matches(path)


def test_folder_gives_its_match_files_in_order(save, tmp_path, caplog):
    save("athlete,place", name="race.csv")
    with pytest.raises(FormbookError, match="holds no match files"):
        read_matches(tmp_path)
    wanted = [save(*CLEAN, name=name) for name in ("2025/E0.csv", "a.csv")]
    save(*CLEAN, name=".trash/a.csv")
    assert [table["source"][0] for table in read_matches(tmp_path)] == list(map(str, wanted))
    assert "not read as matches: race.csv" in caplog.text


def test_a_sheet_of_another_kind(save):
    path = save("Ranking", "Team;Points;Member", "Japan;1650,5;yes", "Iran;many;no", "Oman")
    sheet = read_sheet(path, lambda header: "points" in header, "It needs team and points.")
    assert sheet.text("team").to_list() == ["Japan", "Iran", "Oman"]
    assert sheet.parse("member", cells.boolean, pl.Boolean()).to_list() == [True, False, None]
    assert sheet.parse("points", cells.number, pl.Float64()).to_list() == [1650.5, None, None]
    with pytest.raises(FormbookError, match='row 4: Points "many" is not a number'):
        sheet.refuse_faults()


@given(st.text("0123456789.-+e", min_size=1, max_size=4) | st.sampled_from(["inf", "nan", "1_0"]))
def test_numbers_in_bulk_agree_with_numbers_one_by_one(text):
    for parser in (cells.number, cells.count):
        try:
            expected = [parser(text)]
        except ValueError:
            expected = None
        values = parser.in_bulk(pl.Series([text]))
        assert (None if values is None else values.to_list()) == expected


CELLS = st.sampled_from(
    [
        *("", "A", "B", "1", "-1", "2-1", "2026-06-14", "1/2/26", '"', "NA", "void", "{x}"),
        *("\t", ";", "9999-01-01 00:00", "1-1 (4-3 pens)", "9" * 30),
    ]
)
TITLES = st.lists(st.sampled_from([*SCHEMA, "score", "winner", "pens", "", "x"]), max_size=4)


@given(TITLES, st.lists(st.lists(CELLS, max_size=8), max_size=3))
def test_any_file_gives_a_table_or_a_message(tmp_path_factory, titles, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(",".join, [["date", "home", "away", *titles], *rows])))
    try:
        assert read_matches(path)[0].schema == SCHEMA
    except FormbookError as error:
        assert "any.csv" in str(error)


def test_the_encoding_reaches_rivals_and_lists_of_teams(save, tmp_path):
    lines = "date,home,away,p_home,p_draw,p_away", "2026-06-01,Łódź,Płock,0.5,0.3,0.2"
    rival = read_forecasts(save(*lines, encoding="cp1250"), encoding="cp1250")
    assert rival["home_team"].item() == "Łódź"
    teams = save("Łódź", "Płock", encoding="cp1250")
    made = fb.new(teams, out=tmp_path / "cup.toml", encoding="cp1250")
    assert "Płock" in made.read_text(encoding="utf-8")
