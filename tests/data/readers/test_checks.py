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
        ("2026-06-14,Japan,Iran,1,0,soon", 'status "soon" is not a status'),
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
    listed = read("Date,Kick-off,Home,Away,Stadium", "2026-06-14,21:00,A,B,Park")
    assert listed["status"].to_list() == ["scheduled"]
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


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Bye",
            "(bye)",
            "TBD",
            "T.B.C.",
            "Winner SF1",
            "Loser Match 61",
            "1st place",
            "1A",
            "W49",
        ),
        *("Runner-up Group B", "Group A winners", "3rd Group A/B/C", "Winner of Ayr v Bath"),
        *("Semi-final 1 winner", "Sieger HF 1", "3ABCD", "Seed 4", "Winners Play-off Path A"),
    ],
)
def test_placeholders_are_no_teams(results, caplog, name):
    rows = ["2026-06-14,Ayr,Bath,1,0", f"2026-06-21,Ayr,{name},,", f"soon,{name},{name},,"]
    assert results(PLAIN, *rows) == ["Ayr 1-0 Bath"]
    assert "left out 2 rows" in caplog.text


@pytest.mark.parametrize(
    "name", ["1. FC Köln", "1860 Munich", "Winners FC", "First Vienna", "B36", "1st of May", "Byrd"]
)
def test_teams_that_look_like_placeholders(results, name):
    assert results(PLAIN, f"2026-06-21,Ayr,{name},,") == [f"Ayr v {name}"]


def test_classes_with_results_are_teams(results):
    assert results(PLAIN, "2026-06-14,1A,1B,1,0", "2026-06-21,1B,2A,,") == ["1A 1-0 1B", "1B v 2A"]
    assert results(PLAIN, "2026-06-14,Winners,Rest,1,0", "2026-06-14,Ayr,,bye,") == [
        "Winners 1-0 Rest"
    ]
    with pytest.raises(FormbookError, match="Replace the placeholder"):
        results(PLAIN, "2026-06-14,Ayr,Winner SF1,1,0")


def test_a_repeated_row_counts_once(results, caplog):
    row = "2026-06-14,A,B,1,0"
    assert results(PLAIN, row, "2026-06-15,A,B,2,0", row) == ["A 1-0 B", "A 2-0 B"]
    assert "row 4: listed twice, and counted once" in caplog.text
    assert results(PLAIN + ",time", row + ",10:00", row + ",15:00") == ["A 1-0 B"] * 2


def test_a_list_with_no_dates(read):
    table = read("round,home,away,score", "1,A,B,1-0", "2,A,B,1-0")
    assert table.select("date", "status").rows() == [(None, "played")] * 2
    assert str(read("year,month,day,home,away", "2026,6,1,A,B")["date"][0]) == "2026-06-01"
