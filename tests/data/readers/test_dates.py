from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formbook.data.readers import read_sheet
from formbook.data.readers.dates import read_dates
from formbook.errors import FormbookError


def dates(*texts, order=None, usual=None):
    sheet = read_sheet(pl.DataFrame({"date": texts}), lambda header: True, "")
    days = read_dates(sheet, "date", order, usual=usual)
    sheet.refuse_faults()
    return days.to_list()


@pytest.mark.parametrize(
    "text",
    [
        *("2026-06-14", "2026/6/14", "20260614", "2026-06-14T23:30:00-05:00", " 2026-06-14 "),
        *("14.06.2026", "14/6/26", "6/14/2026 8:00 PM", "Sun 14/06/2026", "14. 6. 2026"),
        *("14 June 2026", "Jun 14th, 2026", "14-Jun-26", "46187", "46187.75"),
    ],
)
def test_spellings(text):
    assert dates(text, "NA", "TBD") == [date(2026, 6, 14), None, None]


@pytest.mark.parametrize(
    "text", ["14 June", "June 2026", "2026", "2026-02-30", "0026-06-14", "14/06", "soon", "20:00"]
)
def test_partial_and_impossible_dates(text):
    with pytest.raises(FormbookError, match=f'row 2: date "{text}" is not a full date'):
        dates("2026-06-14", text)


@pytest.mark.parametrize("text", ["07/01/2026", "26-01-07"])
def test_unclear_order_is_refused_by_name(text):
    with pytest.raises(FormbookError, match=f'row 2: date "{text}".*--dates day-first'):
        dates("03/03/2026", text)


def test_what_settles_the_order():
    january, july = date(2026, 1, 7), date(2026, 7, 1)
    assert dates("07/01/2026", order="month-first") == [july]
    assert dates("07/01/2026", usual="day-first") == [january]
    assert dates("07/01/2026", "13/01/2026")[0] == january
    assert dates("07/01/2026", "07/13/2026", usual="day-first")[0] == july


def test_both_orders_in_one_file():
    with pytest.raises(FormbookError, match=r"row 3.*when read day-first"):
        dates("13/01/2026", "14/01/2026", "01/15/2026")


def test_two_digit_years_reach_back():
    assert dates("14/08/93", "14-Aug-66") == [date(1993, 8, 14), date(1966, 8, 14)]


@given(
    st.lists(st.dates(date(1872, 1, 1), date(2030, 1, 1)), min_size=1, max_size=3),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]),
)
def test_dates_are_right_or_refused(days, pattern):
    try:
        assert dates(*(day.strftime(pattern) for day in days)) == days
    except FormbookError:
        assert all(day.day <= 12 for day in days)


@pytest.mark.parametrize(
    "text",
    [
        *("(Tue) 3 Mar 2026 (W10)", "Tue Mar 3 2026(P)", "03/03/26(Tue)", "Di., 03.03.2026"),
        *("3. März 2026", "martes, 3 de marzo de 2026", "mardi 3 mars 2026 à 20h45", "3 mrt 2026"),
        *("3 marca 2026", "Mar 3 2026 - 7:00pm", "2026-03-03 Tue", "2026-Mar-03", "1772539200"),
    ],
)
def test_annotations_and_other_languages(text):
    assert dates(text) == [date(2026, 3, 3)]


def test_weekdays_settle_the_order():
    assert dates("Sat 12/09/20") == dates("09/12/20 (Sat)") == [date(2020, 9, 12)]


def test_a_providers_file_that_was_saved_again(read):
    def days(*texts):
        rows = (f"X1,{text},A,B,0,0,D" for text in texts)
        return read("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR", *rows)["date"].to_list()

    august = [date(2025, 8, day) for day in (1, 2, 9)]
    assert days("8/1/2025", "8/2/2025", "8/9/2025") == august
    assert days("1/8/2025", "2/8/2025", "9/8/2025") == august
    for texts in (["8/1/2025"], ["08/01/2025", "08/02/2025", "08/09/2025"]):
        with pytest.raises(FormbookError, match="--dates month-first"):
            days(*texts)
