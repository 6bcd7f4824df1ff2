from datetime import UTC, datetime, timedelta, timezone

import pytest

from formbook.errors import FormbookError

PLAIN = "date,home_team,away_team,home_score,away_score"
MARTJ42 = PLAIN + ",tournament,city,country,neutral"
FRIENDLY = "2026-06-01,Japan,Qatar,2,1,Friendly,Doha,Qatar,FALSE"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2026-06-14,Japan,Iran,-1,0", 'home_score "-1" is not a whole number'),
        ("2026-06-14,Japan,Iran,1,1.5", 'away_score "1.5" is not a whole number'),
        ("2026-06-14,Japan,Iran,1,", "half a score"),
        ("2026-06-14,Japan,JAPAN,1,0", '"Japan" cannot play itself'),
        ("2026-06-14,Japan,,1,0", "a team is missing"),
        ("2126-06-14,Japan,Iran,1,0", "2126-06-14 is in the future"),
        (",Japan,Iran,1,0", "no date"),
        ("2026-06-14,Japan,Iran,1,1,,Oman", 'winner "Oman" did not play'),
        ("2026-06-14,Japan,Iran,1,0,,Iran", "contradicts the score"),
        ("2026-06-14,Japan,Iran,,,,Iran", "a winner but no score"),
        ("2026-06-14,Japan,Iran,,,awarded", "has no score"),
        ("2026-06-14,Japan,Iran,1,0,live", 'status "live" is not a status'),
        ("2026-06-14,Japan,Iran,1,0,,,5", "more cells than headers"),
        ("2026-06-14;Japan;Iran;1;0", "is not a full date"),
        ("Japan 1-0 Iran", "is not a full date"),
    ],
)
def test_impossible_typed_rows(read, row, message):
    with pytest.raises(FormbookError, match=f"today.csv, row 3: .*{message}"):
        read(PLAIN + ",status,winner", "2026-06-01,Japan,Qatar,2,1", row)


def test_today_is_accepted_in_the_earliest_time_zone(read):
    today = datetime.now(UTC).astimezone(timezone(timedelta(hours=14))).date()
    assert read(PLAIN, f"{today},Samoa,Tonga,1,0")["status"].to_list() == ["played"]
    with pytest.raises(FormbookError, match="future"):
        read(PLAIN, f"{today + timedelta(days=2)},Samoa,Tonga,1,0")


def test_a_history_loses_a_faulty_row_that_a_short_file_is_refused_for(read, caplog):
    faulty = FRIENDLY.replace("2,1", "-2,1")
    with pytest.raises(FormbookError, match="row 3"):
        read(MARTJ42, FRIENDLY, faulty)
    history = read(MARTJ42, faulty, FRIENDLY.replace("FALSE", "perhaps"), *[FRIENDLY] * 1000)
    assert history["line"].to_list() == list(range(3, 1004))
    assert history["neutral"][:2].to_list() == [None, False]
    assert not history["typed"].any()
    assert 'row 2: home_score "-2"' in caplog.text


def test_a_history_that_is_mostly_faulty_is_refused(read):
    with pytest.raises(FormbookError, match="Also faulty: rows 3, 4, 5, 6, 7 and 994 more"):
        read(MARTJ42, *[FRIENDLY.replace("Japan", "Qatar")] * 1000, FRIENDLY)


def test_one_score_turned_into_a_date_spoils_a_providers_file(read):
    header = "Match Number,Round Number,Date,Location,Home Team,Away Team,Result"
    rows = [f"1,1,15/08/2025 20:00,Park,A,B,{score}" for score in ("1 - 0", "0 - 0", "02-Jan")]
    with pytest.raises(FormbookError, match=r'row 4: Result "02-Jan".*spreadsheet'):
        read(header, *rows)


def test_results_under_unknown_headers_do_not_pass_for_fixtures(read):
    with pytest.raises(FormbookError, match=r"no home_score column.*--columns"):
        read("date,home,away,tore1,tore2", "2026-06-14,A,B,1,0")
    with pytest.raises(FormbookError, match="no date column"):
        read("dzien,home,away,score", "2026-06-14,A,B,1-0")
    assert read("date,home,away,venue", "2126-06-14,A,B,Park")["status"].to_list() == ["scheduled"]


def test_statuses(read):
    endings = ["NA,NA,", "1,0,scheduled", "3,0,Walkover", "0,0,postponed", "1,0,abandoned"]
    table = read(PLAIN + ",status", *(f"2026-06-14,A,B,{ending}" for ending in endings))
    assert table["status"].to_list() == ["scheduled", "played", "awarded", "postponed", "void"]
    assert table["home_score"].to_list() == [None, 1, 3, None, None]


@pytest.mark.parametrize(
    ("titles", "ending", "winner"),
    [
        ("winner", "1,1,iran", "Iran"),
        ("winner", "1,1,Draw", None),
        ("winner", "2,1,Japan", None),
        ("shootout_winner", "2,1,away", "Iran"),
        ("home_pens,away_pens", "1,1,3,4", "Iran"),
        ("home_pens,away_pens", "1,1,0,0", None),
        ("penalties", "1,1,5-4", "Japan"),
    ],
)
def test_shootout_columns(read, titles, ending, winner):
    table = read(f"{PLAIN},{titles}", f"2026-06-14,Japan,Iran,{ending}")
    assert table.select("shootout_winner", "extra_time").row(0) == (winner, None)
