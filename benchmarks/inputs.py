"""The files that cases name. Each is made in the working folder when it is first wanted."""

import atexit
import shutil
from datetime import date
from functools import lru_cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import polars as pl
import worlds

import formbook as fb
from formbook.competitions import catalog
from formbook.data.spellings import listed_teams

_HEADER = "date,home_team,away_team,home_score,away_score"
WINTER_BREAK = date(2025, 12, 15)  # after 19 rounds of 38


def _experiment(results):
    return (
        f'question = "Does the filter beat Elo?"\nresults = "{made(results)}"\nbaseline = "elo"\n'
        'candidate = "dynamic"\n[window]\nend = 2026-06-30\n[gates]\npaired = {}\n'
    )


def _cup(teams):
    cup = fb.new(worlds.names(teams).tolist(), out="cup.toml", pool="mine", start="2026-07-01")
    return cup.rename(f"cup-{teams}.toml").read_text(encoding="utf-8")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def _provider():
    """Serve internationals on loopback, and give the address."""
    (folder := Path("provider").absolute()).mkdir()
    real = sorted(listed_teams("men-international"))[:300]
    sides = pl.col("home_team", "away_team").replace(worlds.names(300).tolist(), real)
    rows = pl.read_csv(made("nations-50k.csv"), try_parse_dates=True)
    rows = rows.with_columns(sides, pl.col("date").dt.offset_by("-20y"))
    # The pool takes a history only if its latest results are ones that it knows.
    mens = (entry.name for entry in catalog.entries() if entry.pool == "men-international")
    cups = (catalog.shipped(name).results() for name in mens)
    known = pl.concat(cups).select(rows.columns).fill_null(True)
    pl.concat([rows, known], how="vertical_relaxed").write_csv(folder / "results.csv")
    (folder / "shootouts.csv").write_text("date,home_team,away_team,winner\n", encoding="utf-8")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder))
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _cluster():
    """Start a Dask scheduler and two workers on loopback, and give the address."""
    from distributed import LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    atexit.register(cluster.close)
    return cluster.scheduler_address


def _squad_policy():
    teams = catalog.shipped("world-cup-2026").teams
    values = pl.DataFrame({"team": teams, "value": range(10**7, 49 * 10**7, 10**7)})
    values.with_columns(date=date(2026, 6, 1)).write_csv("values.csv")
    return '[squad]\nfile = "values.csv"\n'


_SERVICES = {"provider": _provider, "cluster": _cluster}
_FILES = {
    "squad.toml": _squad_policy,
    "nations-500.csv": lambda: worlds.nations(500, 30, years=5),
    "nations-50k.csv": lambda: worlds.nations(50_000, 300),
    "nations-500k.csv": lambda: worlds.nations(500_000, 300),
    "nations-3000-teams.csv": lambda: worlds.nations(50_000, 3000),
    "nations-50000-teams.csv": lambda: worlds.nations(100_000, 50_000),
    "league-new.csv": lambda: worlds.clubs(1, 1, 3, until=date(2025, 7, 1)),
    "league-half.csv": lambda: worlds.clubs(1, 1, 3, until=WINTER_BREAK),
    "league.csv": lambda: worlds.clubs(1, 1, 10),
    "squads.csv": lambda: worlds.squad_values(worlds.clubs(1, 1, 10)),
    "fixtures.csv": lambda: worlds.nations(10_000, 300).select("home_team", "away_team"),
    "fixtures-100k.csv": lambda: worlds.nations(100_000, 300).select("home_team", "away_team"),
    "friendlies.csv": lambda: "home_team,away_team\nJapan,Iran\nBrazil,Spain\nGhana,Mexico",
    "title.csv": lambda: "date,team,cents\n2026-12-01,Japan,40\n2026-12-01,Iran,12",
    "basketball.csv": lambda: worlds.basketball(worlds.names(30).tolist()),
    "clubs-15-leagues.csv": lambda: worlds.clubs(3, 5, 9),
    "clubs-50k.csv": lambda: worlds.clubs(3, 2, 21),
    "clubs-500k.csv": lambda: worlds.clubs(30, 5, 9),
    "races-600.csv": lambda: worlds.races(30, 20),
    "races-40k.csv": lambda: worlds.races(400, 100),
    "races-500k.csv": lambda: worlds.races(1000, 500),
    **{
        f"starters-{n}.csv": lambda n=n: pl.DataFrame({"athlete": worlds.names(n, 2)})
        for n in (20, 100, 500)
    },
    "teams-256.csv": lambda: pl.DataFrame({"team": worlds.names(256)}),
    **{f"cup-{n}.toml": partial(_cup, n) for n in (8, 256)},
    "trial-50k.toml": partial(_experiment, "nations-50k.csv"),
    "fixed.csv": lambda: worlds.nations(50_000, 300).tail(1).with_columns(home_score=9),
    "tonight.csv": lambda: f"{_HEADER}\n2026-12-30,Oman,Iraq,1,0",
    "every-round.toml": lambda: "[motivation]\nsettled = { gate = 38 }\nurgency = { gate = 38 }",
}


@lru_cache(maxsize=None, typed=True)
def made(argument):
    """An argument of a case, once whatever it names exists."""
    if argument in _SERVICES:
        return _SERVICES[argument]()
    if argument in _FILES:
        content = _FILES[argument]()
        text = content if isinstance(content, str) else content.write_csv()
        Path(argument).write_text(text, encoding="utf-8")
    return argument


def clear_outputs():
    """Cases write under out/, where some refuse to overwrite."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
