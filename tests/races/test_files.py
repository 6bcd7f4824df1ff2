"""Race results as clubs, timing software and web services write them."""

import json

import pytest
from races.seasons import typed

import formbook as fb
from formbook.data.readers.races import race_cells
from formbook.data.readers.races.entries import read_entries
from formbook.data.readers.races.results import read_races


@pytest.fixture
def read(tmp_path):
    """The table of a file whose rows are separated by spaces, and are all of one day."""

    def table(header, rows):
        lines = [f"2026-05-09,{row.replace('_', ' ')}" for row in rows.split()]
        return read_races(typed(tmp_path, "\n".join([f"Date,{header}", *lines])))[0]

    return table


def fields(table):
    races = table.group_by("race", "category", maintain_order=True).agg("athlete")
    return ["".join(names) for names in races["athlete"]]


@pytest.mark.parametrize(
    "header", ["Class", "Category", "Age Group", "Heat", "Stage", "Klasse", "Catégorie", "Boat"]
)
def test_each_class_with_its_own_places_is_a_race(read, header):
    table = read(f"Race,{header},Place,Name", "Cup,M21,1,A Cup,M21,2,B Cup,M65,1,C Cup,M65,2,D")
    assert table["race"].to_list() == ["Cup, M21", "Cup, M21", "Cup, M65", "Cup, M65"]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("Class,Place,Name", "V40,1,A V50,2,B V40,3,C V50,4,D", ["ABCD"]),
        ("Class,Place,Name", "V40,1,A V50,1,B V40,3,C V50,4,D", ["ABCD"]),
        ("Class,Place,Name", "V40,1,A V50,2,B V40,2,C V50,3,D V40,4,E", ["ABCDE"]),
        ("Class,Place,Name", "V40,4,A V50,17,B V40,17,C V50,60,D", ["ABCD"]),
        ("Class,Place,Name", "X,1,A X,2,B X,3,C X,4,D X,5,E X,6,F Y,1,G Y,mp,H", ["ABCDEF", "GH"]),
        ("Class,Place,Name", "X,1,A Y,1,B X,2,C Y,2,D", ["AC", "BD"]),
        ("Class,Class Pos,Pos,Name", "X,1,1,A Y,1,2,B X,2,3,C", ["ABC"]),
        ("Course,Class,Place,Name", "Red,X,1,A Red,Y,2,B Blue,Z,1,C Blue,X,2,D", ["AB", "CD"]),
        (
            "Round,Heat,Place,Name",
            "1,1,1,A 1,1,2,B 1,2,1,C 1,2,2,D 2,1,1,C 2,1,2,A",
            ["AB", "CD", "CA"],
        ),
        ("Sex,Class,Place,Name", "M,X,1,A M,Y,2,B F,Y,1,C F,X,2,D", ["AB", "CD"]),
        ("Sex,Place,Name", "M,1,A M,2,B M,3,C M,4,D M,5,E M,6,F F,1,G", ["ABCDEF", "G"]),
        ("Sex,Place,Name", "M,1,A F,2,B M,3,C", ["ABC"]),
        ("Sex,Team,Place,Name", "M,X,1,A F,X,1,B M,Y,2,C F,Y,2,D", ["ABCD"]),
        ("Class,Team,Place,Name", "X,Us,1,A X,Us,2,B Y,Us,1,C Y,Us,2,D", ["AB", "CD"]),
        ("Class,Place,Name", "X,1,A ,2,B ,3,C Y,1,D ,2,E", ["ABC", "DE"]),
        ("Class,Place,Name", "X,1,A X,2,B Y,DNF,C Z,1,D", ["AB", "D"]),
        ("Class,Place,Name,Time", "X,1,A,30:00 X,2,B,31:00 Y,,C,20:00 Y,2,D,21:00", ["AB", "CD"]),
        ("Class,Time,Name", "X,9:10,A X,9:20,B Y,5:00,C Y,5:10,D", ["AB", "CD"]),
        ("Age Group,Time,Name", "X,9:10,A Y,9:20,B", ["AB"]),
    ],
)
def test_the_places_show_which_rows_are_one_race(read, header, rows, expected):
    assert fields(read(header, rows)) == expected


def test_subheadings_name_classes(tmp_path):
    text = "Place,Name\nOpen\n1,A\n2,B\nVeterans\n1,C\n2,D"
    (table,) = read_races(typed(tmp_path, text, "2026-05-09.csv"))
    assert table["race"].to_list() == ["Open", "Open", "Veterans", "Veterans"]


def test_a_class_that_divides_nothing_is_named(read, caplog):
    read("Age Group,Place,Name", "V40,1,A V50,2,B")
    assert 'the column "Age Group" is not used' in caplog.text


def test_places_that_start_again_need_a_class(read):
    with pytest.raises(fb.FormbookError, match=r"row 5: the places start again.*class column"):
        read("Place,Name", "1,A 2,B 3,C 1,D 2,E")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Place,First name,Surname", "1,Ada,Brenn"),
        ("Pos.,LastName,FirstName", "1,Brenn,Ada"),
        ("Platz,Name,Vorname", "1,Brenn,Ada"),
        ("Clt,Nom,Prénom", "1er,Brenn,Ada"),
        ("Puesto,Nombre,Apellidos", "1º,Ada,Brenn"),
        ("Miejsce,Imię,Nazwisko", "1.,Ada,Brenn"),
        ("Rank,Name,Surname", "T1,Ada_Brenn,Brenn"),
        ("Place,Rank,Rider Name", "Bern,=1,Ada_Brenn"),
        ("Finish,Runner", "P1,Ada_Brenn"),
        ("Result,Runner", "31:10,Ada_Brenn"),
    ],
)
def test_common_headers(read, header, row):
    assert read(header, row).select("athlete", "place").rows() == [("Ada Brenn", 1)]


def test_points_are_not_taken_for_times(read):
    with pytest.raises(fb.FormbookError, match="--columns place=HEADER"):
        read("Name,Result", "A,131.5 B,120.0")


def test_a_start_list_may_split_names_and_give_classes(tmp_path):
    entries = read_entries(typed(tmp_path, "Vorname,Nachname,Category\nAda,Brenn,W21"))
    assert entries["athlete"].to_list() == ["Ada Brenn"]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ("dnf", ["R", "ret.", "RTD", "DidNotFinish", "Aufg.", "ABD"]),
        ("dsq", ["mp", "m.p.", "DISQ", "Fehlst.", "OCS"]),
        ("dns", ["DNC", "scr", "n. ang."]),
        ("lapped", ["+1 Lap", "-2 laps", "OTL", "OT"]),
        ("unranked", ["NC", "n/c", "HC", "\\N"]),
    ],
)
def test_status_words(read, status, words):
    rows = [f"{word.replace(' ', '_')},B{i}" for i, word in enumerate(words)]
    table = read("Place,Name", " ".join(["1,A", *rows]))
    assert table.select("place", "status").rows()[1:] == [(None, status)] * len(words)


@pytest.mark.parametrize(
    ("rows", "places"),
    [
        (",A,31:10 2,B,32:17 3,C,33:24", [1, 2, 3]),
        ("1,A,31:10 2,B,32:17 ,C,32:17 4,D,33:00", [1, 2, 2, 4]),
        (",A,31:10 2,B,+0:07 3,C,+1:07", [1, 2, 3]),
        (",A,1:01:10 ,B,59:17 ,C,DNF ,D,59:17 ,E,", [3, 1, None, 1, None]),
        ("1,A,31:10 ,B,mp DSQ,C,20:00 ,D,0:00", [1, None, None, None]),
    ],
)
def test_times_give_blank_places(read, rows, places):
    assert read("Place,Name,Time", rows)["place"].to_list() == places


@pytest.mark.parametrize("rows", ["1,A,31:10 ,B,31:30 2,C,32:17", "1,A, ,B, 3,C,"])
def test_a_blank_place_that_is_in_doubt_is_an_error(read, rows):
    with pytest.raises(fb.FormbookError, match='row 3: "B" has no place'):
        read("Place,Name,Time", rows)


def test_times_with_units():
    spelled = ["1:02:03", "1h02m03s", "1h 02' 03\"", "62:03", "3723s", "1899-12-31 01:02:03"]
    assert {race_cells.seconds(text) for text in spelled} == {3723}


def test_ergast_json_leaves_those_who_retired_unplaced(tmp_path):
    def row(position, text, name, **more):
        driver = {"givenName": "Jo", "familyName": name}
        return {"position": position, "positionText": text, "grid": "0", "Driver": driver, **more}

    results = [
        row("1", "1", "Lind", Time={"millis": "5400500", "time": "1:30:00.500"}),
        row("2", "2", "Moe", status="Gearbox"),
        row("3", "R", "Vik", status="Water leak"),
    ]
    race = {"raceName": "Alta GP", "date": "2025-03-16", "time": "04:00:00Z", "Results": results}
    reply = {"MRData": {"RaceTable": {"Races": [race | {"SprintResults": results[:1]}]}}}
    (table,) = read_races(typed(tmp_path, json.dumps(reply), "f1.json"))
    assert table.select("race", "athlete", "place", "status", "time").rows() == [
        ("Alta GP, sprint", "Jo Lind", 1, "finished", 5400.5),
        ("Alta GP", "Jo Lind", 1, "finished", 5400.5),
        ("Alta GP", "Jo Moe", 2, "finished", None),
        ("Alta GP", "Jo Vik", None, "dnf", None),
    ]


def test_ergast_tables_joined_in_one_file(read):
    table = read(
        "name,forename,surname,position,positionText,rank,time,status",
        r"GP,Jo,Lind,1,1,2,1:30:00.5,Finished GP,Jo,Moe,2,2,1,\N,+1_Lap GP,Jo,Vik,\N,R,3,\N,Fuel",
    )
    assert table.select("race", "athlete", "place").rows() == [
        ("GP", "Jo Lind", 1),
        ("GP", "Jo Moe", 2),
        ("GP", "Jo Vik", None),
    ]


def test_nested_json_takes_its_races_from_above(tmp_path):
    rows = [{"rank": n, "athlete": {"name": who}} for n, who in enumerate("AB", 1)]
    race = {"name": "Cup", "date": "2026-05-09", "time": "10:00", "results": rows}
    (table,) = read_races(typed(tmp_path, json.dumps({"races": [race]}), "cup.json"))
    assert table.select("race", "athlete", "place", "time").rows() == [
        ("Cup", "A", 1, None),
        ("Cup", "B", 2, None),
    ]


def test_classes_that_are_stored_one_by_one_stay_apart(tmp_path):
    for rows in (["M21,1,A", "M21,2,B"], ["M65,1,C", "M65,2,D"]):
        text = "\n".join(["Date,Class,Place,Name", *(f"2026-05-09,{row}" for row in rows)])
        fb.add(typed(tmp_path, text), pool="forest", new_pool=True)
    assert fb.ratings("forest").teams["rank"].to_list() == [1, 2, 1, 2]


def test_a_file_that_is_stored_again_with_race_names_counts_once(tmp_path):
    for header in ("Note", "Competition"):
        text = f"Date,{header},Place,Name\n2026-05-09,Cup,1,A\n2026-05-09,Cup,2,B"
        fb.add(typed(tmp_path, text), pool="forest", new_pool=True)
    assert fb.ratings("forest").teams["races"].to_list() == [1, 1]


def test_a_folder_of_ergast_tables(tmp_path):
    typed(tmp_path, "raceId,driverId,position,positionText\n7,2,1,1\n7,1,\\N,R", "results.csv")
    typed(tmp_path, "raceId,year,name,date\n7,2025,Alta GP,2025-03-16", "races.csv")
    typed(tmp_path, "driverId,forename,surname\n1,Jo,Lind\n2,Bo,Moe", "drivers.csv")
    assert read_races(tmp_path)[0].select("race", "athlete", "status", "line").rows() == [
        ("Alta GP", "Bo Moe", "finished", 2),
        ("Alta GP", "Jo Lind", "dnf", 3),
    ]


def test_a_file_of_matches_is_told_from_races(read):
    with pytest.raises(fb.FormbookError, match="holds matches, not races"):
        read("HomeTeam,AwayTeam,FTHG,FTAG", "Leeds,Hull,1,0")


def test_an_encoding_can_be_named(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Data,Miejsce,Zawodnik\n2026-05-09,1,Żyła\n2026-05-09,2,Wąsek", "cp1250"
    )
    (tmp_path / "b.csv").write_text("Zawodnik\nWąsek\nŻyła", "cp1250")
    forecast = fb.race(tmp_path / "b.csv", tmp_path / "a.csv", encoding="cp1250", sims=2000)
    assert forecast.athletes["athlete"].to_list() == ["Żyła", "Wąsek"]
