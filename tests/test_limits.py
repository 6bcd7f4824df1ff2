"""Inputs past the limits of docs/limits.md are refused before they cost time or memory."""

import json
import os
import subprocess
import sys

import pytest
import xlsxwriter
from fuzzing import GROUPS, INPUTS, SERIES, STAGES

import formbook as fb

HEADER = "date,home_team,away_team,home_score,away_score\n"
ROW = "2025-01-01,Ayr,Bath,1,0\n"
LEAGUE = 'title = "League"\n[league]\n'
TABLE = '[[stages]]\ntype = "table"\nname = "T{}"\nmeetings = 2\n'
CLUBS = f'title = "Long"\nteams = {[f"Club {k}" for k in range(64)]}\n'
BONUS = "{ team = 'Ayr', points = 999 }, "
TIE = "{ match = 1, home = '1', away = '2' }, "

TOO_MUCH = {
    "rows": ("details", lambda: HEADER + "\n" * 2_000_000 + ROW, "2,000,001 rows"),
    "columns": ("details", lambda: "," * 1_000 + HEADER, "1,005 columns"),
    "cells": ("details", lambda: "," * 900 + HEADER + ROW * 60_000, "60,000 rows of 905"),
    "cell": ("details", lambda: HEADER + ROW.replace("Ayr", "a" * 2_001), "longer than 2,000"),
    "teams": (
        "details",
        lambda: HEADER + "".join(ROW.replace("Ayr", f"Team {k}") for k in range(10_000)),
        "names 10,001 teams",
    ),
    "json depth": ("openfootball", lambda: "[" * 1_000_000, "nested too deeply"),
    "json values": ("openfootball", lambda: "[" + "[]," * 5_000_000, "10,000,000 values"),
    "json digits": ("openfootball", lambda: "[[" + "1" * 9_999 + "]]", "too many digits"),
    "json keys": ("openfootball", lambda: json.dumps([{k: 1} for k in range(9_999)]), "9,999 col"),
    "toml size": ("groups", lambda: "#" * 2_000_001, "2 MB"),
    "toml depth": ("groups", lambda: "a = " + "[" * 100_000, "more than 20 deep"),
    "toml dots": ("model", lambda: "a." * 2_000 + "a = 1", "more than 20 deep"),
    "best": ("groups", lambda: GROUPS.replace("count = 1", "count = 2000000000"), "equal to 512"),
    "rounds": ("cup", lambda: 'title = "Cup"\n' + '[[rounds]]\nname = "R"\n' * 33, "at most 32"),
    "tiebreaks": ("league", lambda: LEAGUE + f"tiebreaks = {['points'] * 33}", "33 rules"),
    "zones": (
        "league",
        lambda: LEAGUE + "".join(f"zones.z{k} = [1, 1]\n" for k in range(65)),
        "65 entries",
    ),
    "grid": ("policy", lambda: f"motivation.settled.grid = {[0.1] * 101}", "at most 100"),
    "members": ("model", lambda: f'model = "ensemble"\nmembers = {["elo"] * 21}', "at most 20"),
    "page": ("fis", lambda: " " * 5_000_001, "5 MB"),
    "entries": ("start list", lambda: "athlete\n" + "Ada Lind\n" * 10_001, "10,001 athletes"),
    "news": ("news", lambda: "date,team,layer,points\n" + "1,2,3,4\n" * 50_001, "50,001 rows"),
    "ibu page": ("ibu page", lambda: " " * 5_000_001, "5 MB"),
    "standings": ("standings", lambda: "athlete,points\n" + "A B,1\n" * 10_001, "10,001 athletes"),
    "careers": ("careers", lambda: "athlete,date\n" + "A B,\n" * 10_001, "10,001 rows"),
    "events": ("events", lambda: "minute,team,event\n" + "1,2,3\n" * 5_001, "5,001 rows"),
    "players": ("line-ups", lambda: "date,team,player\n" + "1,2,3\n" * 500_001, "500,001 rows"),
    "elevens": ("elevens", lambda: "date,team,players\n" + "1,2,3\n" * 50_001, "50,001 rows"),
    "matches": ("stages", lambda: CLUBS + "".join(map(TABLE.format, range(5))), "20,000 matches"),
    "stages": ("stages", lambda: CLUBS + "".join(map(TABLE.format, range(129))), "at most 128"),
    "ties": ("stages", lambda: STAGES.replace("ties = [", "ties = [" + TIE * 511), "at most 512"),
    "points": ("stages", lambda: STAGES.replace("ments = [", "ments = [" + BONUS * 31), "30,000"),
    "prizes": (
        "stages",
        lambda: CLUBS + "".join(f"prizes.p{k} = ['1']\n" for k in range(129)),
        "129 entries",
    ),
    "titles": ("series", lambda: SERIES.replace('["*"]', str(["*"] * 129)), "at most 128"),
    "prices": ("outrights", lambda: "team,odds\n" + "A,2\n" * 250_001, "250,001 rows"),
    "lines": ("football.txt", lambda: "Ayr v Bath 2-1\n" * 50_001, "50,001 lines"),
    "line": ("event lines", lambda: "1 goal Ayr\n2 goal " + "a" * 2_000, "line 2 is longer"),
    "pasted": ("pasted start list", lambda: "1 Ada Lind NOR\n" * 50_001, "50,001 lines"),
    "priced teams": (
        "price list",
        lambda: "home,away\n" + "".join(f"Ayr,Club {k}\n" for k in range(10_000)),
        "names 10,001 teams",
    ),
    "condition": ("if", lambda: "a beat " * 300, "longer than 2,000"),
    "score": ("score", lambda: "Japan 2-1 " + "(" * 2_000, "longer than 2,000"),
}


pytestmark = pytest.mark.usefixtures("samples")


@pytest.mark.parametrize("limit", TOO_MUCH)
def test_too_much_is_refused_by_name(limit):
    kind, content, message = TOO_MUCH[limit]
    with pytest.raises(fb.FormbookError, match=message):
        INPUTS[kind].give(content())


def test_too_many_conditions_are_refused():
    with pytest.raises(fb.FormbookError, match="1,001 times"):
        fb.forecast("groups.toml", results="results.csv", given=["Ayr beat Cork"] * 1_001)


def test_a_far_cell_refuses_a_workbook_only_if_it_holds_something():
    def match(corner):
        with xlsxwriter.Workbook("book.xlsx") as book:
            sheet = book.add_worksheet()
            for number, line in enumerate((HEADER + ROW).splitlines()):
                sheet.write_row(number, 0, line.split(","))
            sheet.write("XFD1048576", corner, book.add_format({"bold": True}))
        return fb.match("Ayr", "Bath", results="book.xlsx").to_dict()

    assert match(None)["p_home"] > 0
    with pytest.raises(fb.FormbookError, match="1,048,576 rows of 16,384 columns"):
        match("x")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only text as names")
def test_bytes_that_are_no_text_may_name_a_file_in_a_folder_but_not_an_argument(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / os.fsdecode(b"caf\xe9.csv")).write_text(HEADER + ROW, encoding="utf-8")
    assert fb.match("Ayr", "Bath", results="old").to_dict()["p_home"] > 0
    command = [sys.executable, "-m", "formbook", "match", b"Cura\xe7ao", "Japan"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    assert (done.returncode, b'"Cura?ao" is not in' in done.stderr) == (2, True)
