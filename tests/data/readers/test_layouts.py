import json
from datetime import date

import pytest

from formbook.data.readers.matches.results import read_matches
from formbook.errors import FormbookError

MARTJ42 = "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral"
SHOOTOUTS = "date,home_team,away_team,winner,first_shooter"


def test_football_data_takes_three_prices_from_the_best_bookmaker(read):
    table = read(
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HS,AST,AY,HR,B365H,B365D,B365A,PSCH,PSCD,PSCA",
        "E0,01/02/24,A,B,2,1,H,12,3,4,1,2.0,3.0,4.0,2.1,3.1,4.1",
        "E0,01/09/24,C,D,0,0,D,,,,,2.0,3.0,4.0,2.1,0,4.1",
    )
    assert table.select("date", "tournament", "season", "home_odds", "draw_odds").rows() == [
        (date(2024, 2, 1), "E0", "2023/24", 2.1, 3.1),
        (date(2024, 9, 1), "E0", "2024/25", 2.0, 3.0),
    ]
    details = table.select("home_shots", "away_shots_on_target", "away_yellow", "home_red", "typed")
    assert details.row(0) == (12, 3, 4, 1, False)


def test_only_a_league_that_resumed_in_2020_ran_into_august(read):
    days = ["I1,20/06/2020", "I1,01/08/2020", "SC0,01/08/2020"]
    table = read("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR", *(f"{d},A,B,0,0,D" for d in days))
    assert table["season"].to_list() == ["2019/20", "2019/20", "2020/21"]


def test_look_alike_with_a_missing_xg(read):
    table = read(
        "Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HomeXG,AwayXG",
        "2024-02-01,A,B,2.0,1.0,H,1.5,0.0",
        "2024-02-01,C,D,2.0,1.0,H,0.0,0.0",
    )
    assert table.select("home_score", "home_xg", "xg_provider").rows() == [
        (2, 1.5, "unnamed"),
        (2, None, None),
    ]


@pytest.mark.parametrize("away_xg", ["xG", "xG.1"])
def test_fbref(read, away_xg):
    table = read(
        f"Wk,Day,Date,Home,xG,Score,{away_xg},Away,Attendance,Venue,Referee,Match Report,Notes",
        "1,Sat,2024-02-03,A,1.2,(3) 1\u20131 (4),0.7,B,,,,,Required Extra Time",
        "1,Sat,2024-02-03,C,,0\u20133,,D,,,,,Match awarded to D",
        "1,Sat,2024-02-03,E,,,,F,,,,,Match Postponed",
    )
    assert table["status"].to_list() == ["played", "awarded", "postponed"]
    first = table.select("home_xg", "away_xg", "extra_time", "shootout_winner", "round").row(0)
    assert first == (1.2, 0.7, True, "B", "1")


def test_openfootball(read):
    match = {"round": "Final", "date": "2024-02-03", "team1": "A", "team2": "B"}
    scores = [{"ft": [1, 1], "et": [2, 2], "p": [2, 4]}, {}, [0, 1]]
    document = {"name": "Cup 2023/24", "matches": [match | {"score": score} for score in scores]}
    table = read(json.dumps(document))
    assert table.select("away_score", "extra_time", "shootout_winner").rows() == [
        (2, True, "B"),
        (None, None, None),
        (1, None, None),
    ]
    assert table.select("tournament", "season", "round").row(0) == ("Cup", "2023/24", "Final")


def test_understat(read):
    match = {"isResult": True, "h": {"title": "A"}, "a": {"title": "B"}}
    match |= {"goals": {"h": "0", "a": "2"}, "xG": {"h": "1.5", "a": "0.25"}}
    table = read(json.dumps({"dates": [match | {"datetime": "2024-02-03 15:00:00"}]}))
    row = table.select("away_team", "away_score", "away_xg", "season", "xg_provider").row(0)
    assert row == ("B", 2, 0.25, "2023/24", "understat")


def test_own_columns(read):
    lines = ["Dzień;Gość;Home;Wynik;away_cards;neutral", "2026-06-14;A;B;2:1;-4;", ";C;D;;;yes"]
    columns = {"date": "dzień", "home_team": "gość", "away_team": "Home", "score": "wynik"}
    table = read(*lines, columns=columns)
    assert table.select("date", "home_team", "home_score", "away_cards", "neutral").rows() == [
        (date(2026, 6, 14), "A", 2, 4, None),
        (None, "C", None, None, True),
    ]
    with pytest.raises(FormbookError, match='no column "hometeam"\\. Did you mean "home_team"'):
        read(*lines, columns={"hometeam": "Gość"})
    with pytest.raises(FormbookError, match='no file has a column "kolejka"'):
        read(*lines, columns=columns | {"round": "kolejka"})


def test_shootouts(save, caplog):
    results = save(
        MARTJ42,
        "2022-12-05,A,B,1,1,FIFA World Cup",
        "2022-12-06,C,D,2,0,Friendly",
        "2022-12-06,C,D,0,0,Kirin Cup",
        "2022-12-07,E,F,1,0,Qualifier",
    )
    winners = ["2022-12-05,B,A,B,", "2022-12-06,C,D,C,", "2022-12-07,E,F,F,", "2022-12-08,G,H,G,"]
    shootouts = save(SHOOTOUTS + ",remarks", "2022-12-05,A,B,Z,", *winners, name="shootouts.csv")
    (table,) = read_matches([shootouts, results])
    assert table["shootout_winner"].to_list() == ["B", None, "C", "F"]
    assert table["extra_time"].to_list() == [True, None, None, None]
    assert 'shootouts.csv, row 2: winner "Z" did not play' in caplog.text
    with pytest.raises(FormbookError, match="holds no scores"):
        read_matches(shootouts)


def test_former_names_hold_between_their_dates(save):
    paths = [
        save(MARTJ42, "1950-01-01,Wales,Old,1,1", "1990-01-01,Old,Wales,1,1"),
        save("current,former,start_date,end_date", "New,Old,1900-01-01,1960-01-01", name="n.csv"),
        save(SHOOTOUTS, "1950-01-01,Wales,Old,Old,", name="s.csv"),
        save(MARTJ42, name="no matches.csv"),
    ]
    table, _ = read_matches(paths)
    assert table.select("home_team", "away_team", "shootout_winner").rows() == [
        ("Wales", "New", "New"),
        ("Old", "Wales", None),
    ]


@pytest.mark.parametrize(
    ("header", "score"),
    [
        ("Date,home,visitor,hgoal,vgoal", "2,1"),
        ("Datum,Heimmannschaft,Gastmannschaft,Tore Heim,Tore Gast", "2,1"),
        ("Fecha,Equipo local,Equipo visitante,Resultado", "2-1"),
        ("Date,Domicile,Exterieur,Buts domicile,Buts extérieur", "2,1"),
        ("Data,Casa,Trasferta,Risultato", "2-1"),
        ("Data,Mandante,Visitante,Placar,Local", "2x1,Maracanã"),
        ("Datum,Thuis,Uit,Uitslag", "2-1"),
        ("Data,Gospodarze,Goście,Wynik", "2:1"),
    ],
)
def test_headers_in_other_words(results, header, score):
    assert results(header, f"2026-06-14,A,B,{score}") == ["A 2-1 B"]


@pytest.mark.parametrize(
    "titles",
    [
        *("odds_home,odds_draw,odds_away", "avg_home_odds,avg_draw_odds,avg_away_odds"),
        *("Odd_1,Odd_X,Odd_2", "OddsH,OddsD,OddsA", "1,X,2", "bet365-H,bet365-D,bet365-A"),
        "Home win odds,Draw odds,Away win odds",
    ],
)
def test_odds_under_any_usual_headers(read, caplog, titles):
    table = read(f"date,home,away,score,{titles}", "2026-06-14,A,B,2-1,1.5,4,6")
    assert table.select("home_odds", "draw_odds", "away_odds").row(0) == (1.5, 4, 6)
    assert not caplog.text


def test_unused_columns_are_named(read, caplog):
    titles = "odds_us,odds_draw,odds_them,xg_us,Playoff series"
    table = read(f"date,home,away,score,{titles}", "2026-06-14,A,B,2-1,+150,+220,+180,1.2,yes")
    assert table["home_odds"].count() == 0
    assert [message.split(": ", 1)[1].split(".")[0] for message in caplog.messages] == [
        "not read as odds: odds_us, odds_draw, odds_them",
        "not read as xG: xg_us",
        "not read as a stage: Playoff series",
    ]


def test_a_shootout_with_no_match_is_reported(save, caplog):
    results = save(MARTJ42, "2022-12-05,A,B,1,1")
    shootouts = save(SHOOTOUTS, "2022-12-15,A,B,B,", "2022-12-15,C,D,C,", name="s.csv")
    assert read_matches([results, shootouts])[0]["shootout_winner"].count() == 0
    (note,) = caplog.messages
    assert "s.csv, row 2: no match of A v B on 2022-12-15" in note
    assert "Also" not in note
