"""Small made-up competitions to publish, some of whose teams have awkward names."""

import html
import json
import re
from datetime import date, timedelta
from itertools import permutations

import numpy as np
import polars as pl

AWKWARD = ["<script>alert(1)</script>", "../x", "=1+1", 'O\'Hara & "Sons"', "東京", "CON"]
CLUBS = ["Ashby", "Brill", "Corfe", "Dent", "Eyam", "Frome", "Goole", "Hythe"]
SIZES = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1280, "height": 800}}

_CUP = """
title = "Odd </title> Cup"
start = 2020-06-01
[groups]
A = {}
B = {}
[[rounds]]
name = "Semi-final"
ties = [{{ match = 7, home = "1A", away = "2B" }}, {{ match = 8, home = "1B", away = "2A" }}]
[[rounds]]
name = "Final"
ties = [{{ match = 9, home = "W7", away = "W8" }}]
"""


def _write(path, rows):
    names = ["date", "home_team", "away_team", "home_score", "away_score", "tournament"]
    pl.DataFrame(rows, names[: len(rows[0])], orient="row").write_csv(path)
    return path


def _seasons(teams, years, each_day):
    random, rows = np.random.default_rng(3), []
    for year in years:
        pairs = random.permutation(list(permutations(range(len(teams)), 2)))
        for k, (a, b) in enumerate(pairs):
            goals = random.poisson(np.exp([0.4 + 0.1 * (b - a), 0.1 * (a - b)])).tolist()
            day = date(year, 8, 1) + timedelta(int(k / each_day))
            rows.append((day, teams[a], teams[b], *goals))
    return rows


def write_cup(folder):
    """Group A is over, and group B has a match to come."""
    a, b = AWKWARD[:3], AWKWARD[3:]
    played = [(a[0], a[1], 2, 0), (b[0], b[1], 1, 1), (a[0], a[2], 3, 1), (b[0], b[2], 0, 1)]
    played.append((a[1], a[2], 1, 0))
    rows = [(*row, "Friendly") for row in _seasons(AWKWARD, (2018, 2019), 0.25)]
    rows += [(date(2020, 6, 1 + k), *row, "Odd </title> Cup") for k, row in enumerate(played)]
    spec = folder / "odd.toml"
    spec.write_text(_CUP.format(*(json.dumps(g, ensure_ascii=False) for g in (a, b))), "utf-8")
    news = folder / "news.csv"
    news.write_text("date,team,layer,points,player\n2020-06-06,CON,injuries,-40,<b>A</b>\n")
    return spec, _write(folder / "odd.csv", rows), news


def write_league(folder):
    """Four seasons, the last with ten matches left."""
    return _write(folder / "valley.csv", _seasons(CLUBS, range(2020, 2024), 0.2)[:-10])


def said(path):
    """The words of a page."""
    text = path.read_text(encoding="utf-8").partition("<main>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", text)).split())
