"""A valid sample of each kind of input, with the call that a user would give it to."""

import json
import random
import tomllib
from collections.abc import Callable
from datetime import date, timedelta
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import mutations
import replies

import formbook as fb
from formbook.data.home import home
from formbook.data.shipped import CATALOG

TEAMS = ["Ayr", "Bath", "Cork", "Deal", "Ely", "Fife"]
ATHLETES = ["Ada Lind", "Bea Moe", "Cia Berg", "Dea Falk", "Eva Holm"]


def _day(number):
    return date(2025, 8, 1) + timedelta(number)


RESULTS = "date,home_team,away_team,home_score,away_score,neutral\n" + "".join(
    f"{_day(k)},{home},{away},{k % 4},{k % 3},FALSE\n"
    for k, (home, away) in enumerate(random.Random(1).sample([*permutations(TEAMS, 2)], 22))
)
DETAILED = """date,home_team,away_team,score,status,winner,tournament,season,home_xg,away_xg,round
21/08/2025,Ayr,Bath,2-1 aet,played,Ayr,Cup,2025/26,1.5,0.4,1
22 Aug 2025,Cork,Ayr,1-1 (4-3 pens),,home,Cup,2025/26,,,1
2025-08-23,Bath,Cork,3-0,awarded,,Cup,2025/26,,,2
,Bath,Ayr,,postponed,,Cup,2025/26,,,3
"""
FOOTBALL_DATA = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HS,AS,B365H,B365D,B365A\n" + "".join(
    f"X1,{_day(k + 14):%d/%m/%y},{home},{away},{k % 3},0,{'DHH'[k % 3]},9,7,2.1,3.3,3.6\n"
    for k, (home, away) in enumerate(permutations(TEAMS[:3], 2))
)
OPENFOOTBALL = {
    "name": "County League 2025/26",
    "matches": [
        {"round": "1", "date": day, "team1": a, "team2": b, "score": score}
        for day, a, b, score in [
            ("2025-08-01", "Ayr", "Bath", {"ft": [1, 0]}),
            ("2025-08-08", "Bath", "Ayr", {"ft": [1, 1], "et": [2, 2], "p": [4, 3]}),
        ]
    ],
}
TEAM_LOG = """Date,Team,Opponent,Venue,Result,xG,xGA,Notes
2025-08-01,Ayr,Bath,H,W 2-1,1.5,0.4,
2025-08-01,Bath,Ayr,A,L 1-2,0.4,1.5,
2025-08-08,Ayr,Cork,N,D 1-1,1,1,Cork won 4-3 on penalties
"""
FOOTBALL_TXT = """= County League 2025/26
» Matchday 1
  Fri Aug/1 2025
    15.00  Ayr v Bath  2-1 (1-0)
  Sat Aug/9
           Bath v Ayr  4-3 pen. 1-1 a.e.t. (1-1, 0-0)
"""
GRID = """Home \\ Away,Ayr,Bath,Cork
Ayr,,2-1,0-0
Bath,1-3,,1-1 / 2-0
Cork,,4-2,
"""
HOCKEY = """date,home_team,away_team,score,status
2025-08-01,Ayr,Bath,4-3 OT,
2025-08-02,Bath,Cork,2-1,Final/SO
2025-08-03,Cork,Ayr,5:2 (1:0; 2:1; 2:1),
2025-08-04,Bath,Ayr,2-3 2OT,played
"""
BASKETBALL = "Date,Visitor,Away Score,Home,Home Score,OT,Notes\n" + "".join(
    f'"{_day(k):%a, %b %d, %Y}",{away},{98 + 3 * k},{home},107,{"OT" * (k == 2)},\n'
    for k, (home, away) in enumerate([*permutations(TEAMS[:3], 2)][:3])
)
HANDBALL = "date,fixture\n" + "".join(
    f"{_day(k)},{home} {24 + k % 7}-{22 + k % 5} {away}\n"
    for k, (home, away) in enumerate(permutations(TEAMS[:5], 2))
)
SETS = "date,home,away,score\n" + "".join(
    f"{_day(k)},{home},{away},{f'3-{k % 3}' if k % 2 else f'{k % 3}-3'}\n"
    for k, (home, away) in enumerate(permutations(TEAMS[:3], 2))
)
POOLS = '[county]\nsport = "football"\nkind = "clubs"\ncategory = "men"\ndivisions = ["C1"]'
PRICE_LIST = """date,home_team,away_team,neutral,handicap,total line,home_odds,draw_odds,away_odds
2025-09-01,Ayr,Bath,no,-0.5/-1,2.5,1.9,3.4,4.2
2025-09-02,Cork,Deal,yes,pk,2.75,,,
2025-09-03,Ely,Fife,no,,,-110,+260,16/5
"""
RATES = "label,home_rate,away_rate,handicap\nFirst,1.5,0.9,-0.25\nSecond,0.4,2.2,+1\n"
FIXTURE_LINES = "Sat 6 Sep 2025\n15:00 Ayr v Bath\nCork - Deal\nEly vs Fife\n"
EVENTS = """date,home_team,away_team,minute,stoppage,team,event,home_score,away_score
2025-09-01,Ayr,Bath,12,,Ayr,goal,1,0
2025-09-01,Ayr,Bath,45,2,away,red card,1,0
2025-09-01,Ayr,Bath,60,,Bath,own goal,1,1
2025-09-01,Cork,Deal,5,,Cork,penalty,1,0
"""
SCORERS = """date,home_team,away_team,team,scorer,minute,own_goal,penalty
2025-09-01,Ayr,Bath,Ayr,Al Orr,12,FALSE,TRUE
2025-09-01,Ayr,Bath,Bath,Bo Pym,45+2,TRUE,FALSE
"""
EVENT_LINES = "Ayr v Bath\n12' goal Ayr\n45+2 Bath, red card\nGoal for Bath (Al Orr) 60\n"
LINE_UPS = "date,team,player,player id,value,started\n" + "".join(
    f"{day},Ayr,Al {'ABCDEFGHIJKLM'[k]}ow,{k},{4 + k / 2},{k != bench}\n"
    for bench, day in enumerate(["2025-08-20", "2025-12-01"])
    for k in range(12)
)
ELEVENS = f"date,team,players\n2025-12-01,Ayr,{';'.join(f'Al {c}ow' for c in 'ABCDEFGHIJK')}\n"
OUTRIGHTS = "priced,team,title odds,advance percent\n" + "".join(
    f"2025-12-02,{team},{odds},{share}\n"
    for team, odds, share in zip(
        TEAMS, ["3.5", "11/2", "+700", 6, 5, 9], [70, 40, 40, 60, 50, 40], strict=True
    )
)
MATCH_ODDS = """priced,date,home_team,away_team,home_odds,draw_odds,away_odds
2025-12-02,2025-12-04,Ayr,Cork,1.9,3.4,4.2
2025-12-02,,Deal,Ely,6/4,9/4,7/4
"""
NESTED = {
    "response": [
        {
            "fixture": {"date": "2025-08-01T15:00:00+00:00", "status": {"short": "FT"}},
            "league": {"name": "County League", "round": "Regular Season - 1"},
            "teams": {"home": {"name": "Ayr"}, "away": {"name": "Bath"}},
            "goals": {"home": 2, "away": 1},
        }
    ]
}
RACES = "date,race,discipline,athlete,place,status,sex,nation,time,bib\n" + "".join(
    f"{_day(race)},Race {race},Sprint,{name},{(k + race) % 5 + 1},,W,NOR,{(k + race) % 5}:31,{k}\n"
    for race in range(3)
    for k, name in enumerate(ATHLETES)
)
STARTERS = "athlete,nation,sex,bib,gap,p_start\n" + "".join(
    f"{name},NOR,W,{k + 1},{k}.5,0.9\n" for k, name in enumerate(ATHLETES[1:])
)
PASTED_STARTERS = "Start list\n" + "".join(
    f"{k} 51226{k} {name} 199{k} NOR\n" for k, name in enumerate(ATHLETES, 1)
)
STANDINGS = "athlete,nation,points,title\n" + "".join(
    f"{name},NOR,{2 * (5 - k)},Overall\n" for k, name in enumerate(ATHLETES)
)
PASTED_STANDINGS = "".join(f"{k}. {n} (NOR) {12 - 2 * k} pts\n" for k, n in enumerate(ATHLETES, 1))
CAREERS = "athlete,date,confirmed\nAda Lind,2025-09-01,yes\nBea Moe,2025-10-01,no\nCia Berg,,\n"
ROSTER = "athlete,nation,sex,event,p_start\nAda Lind,NOR,W,Sprint,1\nBea Moe,NOR,W,,0.5\n"
CALENDAR = "date,sex,event,venue,elevation,championship\n2027-02-10,W,Sprint,Alta,900,1\n"
IBU = {
    "RaceId": "R1",
    "Competition": {"StartTime": "2025-08-09T10:00:00Z", "catId": "SW", "Description": "Sprint"},
    "SportEvt": {"ShortDescription": "Alta", "Nat": "NOR", "Description": "World Cup"},
    "Results": [
        {"IBUId": f"BTNOR2{k}", "Name": name, "Nat": "NOR", "Bib": str(k), "Rank": str(k)}
        | {"IsTeam": False, "IRM": None, "TotalTime": f"2{k}:01.5"}
        for k, name in enumerate(ATHLETES[:3], 1)
    ],
}
IBU_PAGE = {"props": {"pageProps": {"resultsInitialState": {"race": IBU}}}}


def _row(kind, *cells):
    return f'<div class="{kind}"><div>{"".join(f"<div>{c}</div>" for c in cells)}</div></div>\n'


FIS = (
    "<title>FIS | World Cup Results - Alta (NOR) 2025/2026</title>\n"
    '<span class="date__full">August 09, 2025</span>\n'
    '<div class="event-header__kind">Women\'s Slalom</div>\n'
    + _row("thead", "Rank", "Bib", "Athlete", "Nation", "Time")
    + _row("table-row", 1, 7, "LIND Ada", "NOR", '<span class="blue">1:02.5</span>')
    + _row("table-row", 2, 8, "BERG Cia", "NOR", '<span class="blue">1:03.5</span>')
    + _row("thead thead_slave", "Did not finish 1st run")
    + _row("table-row", "", 3, "MOE Bea", "SWE", "")
)
FIS_TEAMS = (
    FIS.partition('<div class="event-header__kind">')[0]
    + '<div class="event-header__kind">Women\'s Relay</div>\n'
    + _row("thead", "Rank", "Name", "Nation")
    + "".join(
        _row("table-row table-row_theme_main", k, f'<span class="country__name-short">{n}</span>')
        + "".join(_row("table-row table-row_theme_additional", "", name) for name in names)
        for k, n, names in [(1, "NOR", ATHLETES[:2]), (2, "SWE", ["Fia Ek", "Gun Alm"])]
    )
)
GROUPS = """
title = "Cup"
start = 2025-12-01
end = 2030-01-01
hosts = ["Ayr"]
extra_time_share = 0.3
shootout_slope = 1.0
fifa_points = { Ayr = 1500.5 }
groups = { A = ["Ayr", "Bath", "Cork"], B = ["Deal", "Ely", "Fife"] }
best = { place = 2, count = 1, against = ["1A"], table = { A = "A", B = "B" } }
venues = { Park = { lat = 55.4, lon = -4.6, altitude_m = 20, home_of = "Ayr" } }

[group_stage]
points = { win = 3, draw = 1 }
tiebreaks = ["points", "head_to_head_points", "goal_difference", "lots"]
fixtures = [
    { home = "Ayr", away = "Bath", date = 2025-12-01, time = "15:00", venue = "Park" },
    { home = "Ayr", away = "Cork", date = 2025-12-04, match = 2 },
    { home = "Bath", away = "Cork" },
    { home = "Deal", away = "Ely" },
    { home = "Deal", away = "Fife" },
    { home = "Ely", away = "Fife" },
]

[[rounds]]
name = "Semi-final"
legs = 2
away_goals = true
ties = [{ match = 10, home = "1A", away = "2AB", date = 2029-01-01, return_date = 2029-01-08 }]

[[rounds]]
name = "Final"
ties = [{ match = 11, home = "W10", away = "1B" }]

[played]
cards = { Ayr = 4 }
orders = [["Deal", "Ely"]]
results = [{ date = 2025-12-01, home = "Ayr", away = "Bath", score = [2, 1] }]
"""
CUP = """
title = "Cup"
start = 2025-12-01
tiers = [["Ayr", "Bath"], ["Cork", "Deal"], ["Ely", "Fife"]]
rounds = [
    { name = "First round", grounds = "lower", date = 2025-12-01 },
    { name = "Semi-final", enter = ["tier 1"], legs = 2 },
    { name = "Final", extra_time = false },
]
played.results = [{ date = 2025-12-01, home = "Ely", away = "Cork", score = [1, 0] }]
"""
STAGES = """
title = "Season"
start = 2025-12-01
adjustments = [{ team = "Ayr", points = -1, date = 2025-12-02 }]
prizes = { europe = ["League:1-2", "W31"], relegation = ["Overall:6"], top = ["1 Top"] }

[[stages]]
type = "table"
name = "League"
teams = ["Ayr", "Bath", "Cork", "Deal", "Ely", "Fife"]
tiebreaks = ["points", "opponents_points", "lots"]
withdrawn = { Fife = "forfeit" }

[[stages]]
type = "table"
name = "Split"
groups = { Top = ["1-3"], Foot = ["4-6"] }
carry = { Top = "half_up", Foot = "whole" }
pattern = [[2], [3], [1]]

[[stages]]
type = "ranking"
name = "Overall"
of = ["Split"]

[[stages]]
type = "table"
name = "Drawn"
pots = [["League:1-2"], ["League:3-4"]]
groups = { A = [], B = [] }
meetings = 2

[[stages]]
type = "knockout"
name = "Semi-final"
ties = [{ match = 31, home = "1A", away = "2A/2B" }, { match = 32, home = "1B", away = "2A/2B" }]
legs = 2

[[stages]]
type = "knockout"
name = "Final"
reseed = true
seeded_by = "League"
grounds = "higher"
best_of = 3
pattern = "112"
"""
SERIES = """
title = "Series"
points = [10, 6, 4, 1]
bonus = 2
stages = [
    { type = "race", date = 2025-08-03, sex = "W", event = "Sprint", name = "First" },
    { type = "race", date = 2030-02-10, sex = "W", event = "Sprint", name = "Second", quota = 4 },
    { type = "race", date = 2030-02-11, name = "Last", follows = "Second", field = 3 },
    { type = "ranking", name = "Overall", by = "points", of = ["*"], count = 2 },
    { type = "ranking", name = "Medals", of = ["Last"] },
]
"""
LEAGUE = """
title = "League"
tier = 1
eras = [{ until = "2019/20", meetings = 1 }]

[league]
clubs = 6
meetings = 2
points = { win = 2, draw = 1, loss = 0 }
tiebreaks = ["points", "head_to_head_points_if_two", "goal_difference"]
zones = { title = [1, 1], relegation = [-2, -1] }
split = { top = 3, halve_points = true, hosts = [[2], [3], [1]] }
deciders = [{ place = 1, legs = 2 }]
play_off.prize = "promotion"
play_off.rounds = [{ name = "Final", ties = [{ match = 1, home = "2", away = "3" }] }]

[seasons."2025/26"]
teams = ["Ayr", "Bath", "Cork", "Deal", "Ely", "Fife"]
start = 2025-08-01
end = 2026-05-01
orders = [["Deal", "Ely"]]
adjustments = [{ team = "Ayr", points = -3, date = 2025-08-10, note = "late" }]
"""
CHAMPIONSHIP = """
title = "Worlds"
venue = "Alta"
country = "NOR"
quota = 3
unscheduled = ["Relay"]
events = [
    { date = 2027-02-10, sex = "W", event = "Sprint", elevation = 900.0, hill_size = 90.0 },
    { date = 2027-02-12, sex = "W", event = "Pursuit" },
]
"""
POLICY = """
relocation.near_km = 20
relocation.halving_km = 20.0
relocation.spells = [
    { team = "Ayr", first = 2025-07-20, last = 2027-04-17, km = 66, except_on = [2025-10-17] },
]
derby = { shift = -0.2, pairs = [{ clubs = ["Ayr", "Bath"], shift = -0.1 }] }
motivation.settled = { gate = 5, scale = 0.2, grid = [0.0, 0.1], weights = [1, 2] }
matchday = { caps = { injuries = 20.0 }, points = { missing = -4.0 } }
"""
EFFECTS = """
host = { points = 50.0 }
travel = { points = -5.0, within_days = 10 }
rest = { points = 5.0, full_days = 5.0 }
altitude = { free_m = 500.0 }
heat = { comfort_c = 25.0 }
form = { half_life_days = 90 }
homes = { Bath = { lat = 51.4, lon = -2.4, altitude_m = 30 } }
"""
MODEL = """
extends = "dynamic"
scores = { rho = -0.05, dispersion = 9.0 }
parameters = { form_years = 0.25 }
options = { summer = "reset", evidence = ["xg"] }
openings = [{ date = 2025-07-01, team = "Ayr", attack = 0.1 }]
offsets.squad = { file = "squads.csv", alpha = 0.05, known_from = 2025-01-01 }
"""
EXPERIMENT = """
question = "Does it help?"
results = "results.csv"
baseline = "elo"
candidate = { extends = "ensemble", members = ["elo", "dynamic"] }
window = { start = 2025-08-10, end = 2025-08-30, folds = 2, fold_days = 9, matches = "all" }
gates = { strict = { metric = "brier" }, paired = {} }
"""
DECISION = {
    "at": "2026-01-01T12:00:00+00:00",
    "event": "decided",
    "experiment": "input",
    "spec": "0f",
    "question": "Does it help?",
    "verdict": "reject",
    "gates": [{"name": "paired", "passed": False, "evidence": "rps +0.001"}],
}
NEWS = """date,team,layer,points,until,player,extreme
2025-11-30,Ayr,injuries,-12,2025-12-09,Al Orr,no
2025-12-01,Bath,weather,-3,,,yes
2025-11-20,Cork,statistics,4,,,
"""
KICK_OFF = "2025-11-28T15:00:00+00:00"
FIXTURES = replies.envelope(
    "fixtures", [replies.fixture(1, KICK_OFF, "Ayr", "Cork", (1, 0), (0.4, 1.9))], league=1
)
FILES = {
    "results.csv": RESULTS,
    "races.csv": RACES,
    "starters.csv": STARTERS,
    "groups.toml": GROUPS,
    "league.toml": LEAGUE,
    "worlds.toml": CHAMPIONSHIP,
    "series.toml": SERIES.replace(", count = 2", ""),
    "experiment.toml": EXPERIMENT,
    "squads.csv": "team,date,squad\nAyr,2025-07-01,9\nBath,2025-07-01,4\nCork,2025-07-01,5\n",
}


def _as_page(document):
    script = json.dumps(document, default=str)
    return f'<html><script id="__NEXT_DATA__" type="application/json">{script}</script></html>'


class Input(NamedTuple):
    suffix: str  # of its file; empty if it is typed
    sample: Any  # a text, or a document
    use: Callable[[str], Any]

    def damaged(self, seed):
        chance = random.Random(seed)
        if isinstance(self.sample, str):
            return mutations.text(self.sample, chance)
        if chance.random() < 0.15:
            return mutations.text(self.written(self.sample), chance)
        return self.written(mutations.document(self.sample, chance))

    def written(self, sample):
        write = {".toml": mutations.as_toml, ".html": _as_page}.get(self.suffix, mutations.as_json)
        return sample if isinstance(sample, str) else write(sample)

    def give(self, content):
        """The result as JSON would hold it, in a working folder that has the `FILES`."""
        if self.suffix:
            Path(f"input{self.suffix}").write_bytes(content.encode(errors="surrogatepass"))
        return self.use(f"input{self.suffix}" if self.suffix else content).to_dict()


def _toml(text, use):
    return Input(".toml", tomllib.loads(text), use)


def _football(competition="groups.toml", results="results.csv", **options):
    return fb.forecast(competition, results=results, sims=20, threads=1, **options)


def _championship(programme="worlds.toml", **options):
    return fb.forecast(programme, results="races.csv", sims=100, **options)


def _race(starters="starters.csv", results="races.csv", **options):
    return fb.race(starters, results=results, discipline="Sprint", sims=100, **options)


def _match(results="results.csv", **options):
    return fb.match("Ayr", "Bath", results=results, **options)


def _news(file):
    return _football(feeds=[file], as_of="2025-12-01")


def _price(file):
    return fb.price(file, results="results.csv")


def _market(file):
    return _football(market=[file], as_of="2025-12-03")


def _standings(file):
    return fb.forecast("series.toml", results=["races.csv", file], sims=100)


def _careers(file):
    home().mkdir(exist_ok=True)
    Path(file).replace(home() / "careers.csv")
    return _championship()


def _pools(file):
    home().mkdir(exist_ok=True)
    Path(file).replace(home() / "pools.toml")
    return fb.add("results.csv", pool="county")


def _shipped(*path):
    return CATALOG.joinpath(*path).read_text(encoding="utf-8")


INPUTS = {
    "groups": _toml(GROUPS, _football),
    "cup": _toml(CUP, _football),
    "stages": _toml(STAGES, _football),
    "series": _toml(SERIES, _championship),
    "league": _toml(LEAGUE, _football),
    "championship": _toml(CHAMPIONSHIP, _championship),
    "policy": _toml(POLICY, lambda file: _football("league.toml", policies=[file])),
    "effects": _toml(EFFECTS, lambda file: _football(policies=[file])),
    "model": _toml(MODEL, lambda file: _match(model=file)),
    "elo": _toml(_shipped("models", "elo-clubs.toml"), lambda file: _match(model=file)),
    "race model": _toml(
        "[models.dynamic]\nnoise = 0.8\nform_days = 70\nskew = 0.1", lambda f: _race(model=f)
    ),
    "experiment": _toml(EXPERIMENT, fb.experiment),
    "results": Input(".csv", RESULTS, lambda file: _football(file, ())),
    "details": Input(".csv", DETAILED, _match),
    "football-data": Input(".csv", FOOTBALL_DATA, lambda file: _football(file, ())),
    "openfootball": Input(".json", OPENFOOTBALL, _match),
    "nested json": Input(".json", NESTED, _match),
    "team log": Input(".csv", TEAM_LOG, _match),
    "football.txt": Input(".txt", FOOTBALL_TXT, _match),
    "grid": Input(".csv", GRID, _match),
    "hockey": Input(".csv", HOCKEY, lambda file: _match(file, sport="ice-hockey")),
    "basketball": Input(".csv", BASKETBALL, lambda file: _match(file, sport="basketball")),
    "unnamed sport": Input(".csv", HANDBALL, _match),
    "sets": Input(".csv", SETS, lambda file: _match(file, sport="sets")),
    "pools": _toml(POOLS, _pools),
    "price list": Input(".csv", PRICE_LIST, _price),
    "fixture lines": Input(".txt", FIXTURE_LINES, _price),
    "rates": Input(".csv", RATES, fb.price),
    "events": Input(".csv", EVENTS, lambda file: _match(events=file, minute=61)),
    "scorers": Input(".csv", SCORERS, lambda file: _match(events=file)),
    "event lines": Input(".txt", EVENT_LINES, lambda file: _match(events=file, minute=61)),
    "outrights": Input(".csv", OUTRIGHTS, _market),
    "match odds": Input(".csv", MATCH_ODDS, _market),
    "races": Input(".csv", RACES, lambda file: _race(results=file)),
    "ibu": Input(".json", IBU, lambda file: _race(results=["races.csv", file])),
    "fis": Input(".html", FIS, lambda file: _race(results=["races.csv", file])),
    "ibu page": Input(".html", IBU_PAGE, lambda file: _race(results=["races.csv", file])),
    "fis teams": Input(".html", FIS_TEAMS, lambda file: _race(results=["races.csv", file])),
    "pasted start list": Input(".txt", PASTED_STARTERS, _race),
    "standings": Input(".csv", STANDINGS, _standings),
    "pasted standings": Input(".txt", PASTED_STANDINGS, _standings),
    "careers": Input(".csv", CAREERS, _careers),
    "start list": Input(".csv", STARTERS, _race),
    "roster": Input(".csv", ROSTER, lambda file: _championship(roster=file)),
    "calendar": Input(".csv", CALENDAR, _championship),
    "news": Input(".csv", NEWS, _news),
    "line-ups": Input(".csv", LINE_UPS, _news),
    "elevens": Input(".csv", ELEVENS, _news),
    "injuries": Input(".json", replies.injuries([("Ayr", "Al Orr", "2025-12-01")]), _news),
    "fixtures": Input(".json", FIXTURES, _news),
    "weather": Input(".json", replies.weather(55.4, -4.6, "2025-12-01", lambda _: 35), _news),
    "decisions": Input(".jsonl", DECISION, lambda f: fb.experiment("experiment.toml", log=f)),
    "if": Input("", "Ayr 2-1 Cork", lambda text: _football(given=[text])),
    "if outcome": Input("", "Deal drew with Ely", lambda text: _football(given=[text])),
    "if live": Input("", "Ayr 1-0 Cork at 63'", lambda text: _football(given=[text])),
    "if place": Input(
        "", "Ayr finish in the top 2", lambda text: _football("league.toml", given=[text])
    ),
    "minute": Input("", "45+2", lambda text: _match(minute=text, score="1-0")),
    "live score": Input("", "1-0", lambda text: _match(minute=63, score=text)),
    "points": Input("", "4-2-0, 1 within 7", lambda text: _football("league.toml", points=text)),
    "as of": Input("", "2025-12-02", lambda text: _football(as_of=text)),
    "score": Input(
        "",
        "Japan 1-1 Iran aet (4-3 pens)",
        lambda text: fb.add(text, pool="men-international", date="2026-12-01"),
    ),
}
