"""The what-if page's simulator, run under Node, against the engine."""

import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cups import GOALS, HEAD_TO_HEAD, cup, progress_of, results

from formbook.competitions import catalog
from formbook.competitions.paths import Paths
from formbook.competitions.real_tables import RealTables
from formbook.competitions.tiebreaks import LOTS
from formbook.forecasts.loading import load_competition
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.spec import ForecastSpec
from formbook.forecasts.team_chances import by_event
from formbook.site.simulator.ratings import models_data
from formbook.site.simulator.script import joined
from formbook.site.simulator.stages import competition_data
from formbook.streams import Stream

FORMATS = Path(__file__).parents[2] / "examples" / "formats"
PATHS, SIMS = 4000, 16_384
EVE = "2027-01-02"


@pytest.fixture(scope="module")
def simulate(node, tmp_path_factory):
    """For each case, the answer to each of its `scenarios`. Without `models`, only the tables."""
    script = tmp_path_factory.mktemp("simulator") / "simulate.js"
    script.write_text(joined(Path(__file__).with_name("simulate.js")), "utf-8")

    def run(*cases):
        done = subprocess.run([node, script], input=json.dumps(cases).encode(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    return run


def assert_same_tables(simulate, progresses):
    """Row by row, but for the teams that the engine places by lot."""
    cases = ({"competition": competition_data(each), "scenarios": [{}]} for each in progresses)
    for progress, (tables,) in zip(progresses, simulate(*cases), strict=True):
        competition, real = progress.competition, RealTables(progress, 0).rows
        ours = {s.key: rows for s, rows in zip(competition.stages, tables, strict=True) if rows}
        assert ours.keys() == real.keys()
        for key, rows in real.items():
            by_lot = {row["team"] for row in rows if row["decided_by"] == LOTS}
            for row, own in zip(rows, ours[key], strict=True):
                team = competition.teams[own["team"]]
                assert team == row["team"] or {team, row["team"]} <= by_lot, (competition, key)
                figures = row["played"], row["goal_difference"], row["points"]
                assert (own["played"], own["difference"], own["points"]) == figures


def loaded(*arguments, **options):
    return load_competition(ForecastSpec(*arguments, **options)).progress


def top_flight(shared, country):
    rows = pl.read_csv(shared / "data/europe/domestic/top_flights.csv.gz", infer_schema_length=0)
    return rows.filter(pl.col("date") > "2024-07", country=country)


def games(shared, league):
    return pl.read_csv(shared / f"data/other-sports/{league}-games.csv.gz").filter(season="2024/25")


def test_the_tables_of_shipped_competitions_are_the_engines(simulate):
    names = [entry.name for entry in catalog.entries() if 2010 <= entry.start.year < 2026]
    names += ["world-cup-2026", "champions-league-2026-27", "serie-a-2026-27", "la-liga-2026-27"]
    assert len(names) > 14
    assert_same_tables(simulate, [*map(loaded, names)])


def test_the_tables_of_real_formats_are_the_engines(simulate, shared):
    nations = [shared / "data/international" / name for name in ("results.csv", "shootouts.csv")]
    sources = {
        "belgium-2024-25": top_flight(shared, "BEL"),
        "austria-2024-25": top_flight(shared, "AUT"),
        "denmark-2024-25": top_flight(shared, "DEN"),
        "mls-2025": shared / "rules/europe/MLS-2025-matches.csv",
        "nations-league-2024-25": nations,
        "afc-qualifying-2026": nations,
        "nba-2024-25": games(shared, "nba"),
        "nhl-2024-25": games(shared, "nhl"),
    }
    assert sources.keys() == {path.stem for path in FORMATS.glob("*.toml")}
    assert_same_tables(simulate, [loaded(FORMATS / f"{k}.toml", v) for k, v in sources.items()])


def test_every_real_tiebreak_case_is_ranked_as_by_the_engine(simulate, shared):
    files = (shared / f"rules/leagues/tiebreak-{name}.csv" for name in ("cases", "tables"))
    seasons = {row for file in files for row in pl.read_csv(file)["league", "season"].rows()}
    seasons |= {(league, f"{y}/{y % 100 + 1:02}") for league in ("E0", "E1") for y in (2011, 2023)}
    folder = shared / "data/leagues/football-data"
    assert_same_tables(
        simulate,
        [
            loaded(folder / ((s[2:4] + s[5:]) * (league != "POL")) / f"{league}.csv", season=s)
            for league, s in sorted(seasons)
        ],
    )


def test_what_the_scores_leave_level_is_settled_as_by_the_engine(simulate):
    def twins(rules, last=None, every=None, later=(), orders=(), **keys):
        """A and B have the same record, and draw with each other in the last round."""
        rows = [(a, b, 1, 0, every or {}) for a, b in ("AD", "BC", "AC", "BD")]
        rows += [("A", "B", 1, 1, (every or {}) | (last or {})), ("C", "D", 2, 0), *later]
        stage = {"tiebreaks": ["points", *HEAD_TO_HEAD, *GOALS, *rules]}
        made = cup(groups={"A": list("ABCD")}, group_stage=stage, **keys)
        return progress_of(made, results(*rows), orders)

    ties = [{"match": 1, "home": "2A", "away": "3A"}], [{"match": 2, "home": "1A", "away": "W1"}]
    rounds = [{"name": "Play-off", "ties": ties[0]}, {"name": "Final", "ties": ties[1]}]
    progresses = [
        twins(["last_round_shootout"], {"shootout_winner": "B"}),
        twins(["cards"], {"home_red": 1}, {"home_yellow": 1, "away_yellow": 2}),
        twins(["cards", "fifa_ranking"], fifa_points={"A": 1400, "B": 1500}),
        twins(["cards"], orders=[("B", "A")]),
        twins(["cards"], later=[("C", "A", 0, 1)], rounds=rounds),
    ]
    assert {RealTables(each, 0).main[0]["team"] for each in progresses} == {"B"}
    assert_same_tables(simulate, progresses)


RULES = [
    ["points", *HEAD_TO_HEAD, "reapply_head_to_head", *GOALS],
    ["points", *GOALS, *HEAD_TO_HEAD],
    ["points", *HEAD_TO_HEAD, "reapply_head_to_head_to_pairs", *GOALS],
    ["points", "wins", "head_to_head_away_goals", "away_wins", "goals_conceded", "away_goals"],
    ["points", "head_to_head_points_if_two", "opponents_goals_scored", "opponents_points"],
]


def test_random_groups_full_of_ties_are_ranked_as_by_the_engine(simulate):
    groups = {g: [f"{g}-{k}" for k in range(n)] for g, n in zip("ABC", (4, 6, 5), strict=True)}
    seeding, cases, orders = [team for group in groups.values() for team in group], [], []
    thirds = {"type": "ranking", "name": "Thirds", "place": 3, "count": 2}
    thirds["tiebreaks"] = ["points", *GOALS, "seeding"]
    for seed, (rules, meetings) in enumerate((r, m) for r in RULES for m in (1, 2)):
        table = {"type": "table", "name": "Groups", "groups": groups, "meetings": meetings}
        made = cup(stages=[table | {"tiebreaks": [*rules, "seeding"]}, thirds], seeding=seeding)
        progress = progress_of(made)
        goals = np.random.default_rng(seed).choice([0, 0, 1, 1, 2], (len(progress.sides), 2, 150))
        paths = Paths(progress, Stream("test"), goals.astype(np.int16), width=goals.shape[2])
        for stage in made.tables:
            paths.play(stage)
        orders.append(paths.slots[len(seeding) :].T.tolist())
        data = competition_data(progress)
        scenarios = [
            {
                match["id"]: scored(*score)
                for match, score in zip(data["matches"], path, strict=True)
            }
            for path in goals.transpose(2, 0, 1).tolist()
        ]
        cases.append({"competition": data, "scenarios": scenarios})
    ours = [
        [[row["team"] for rows in tables for row in rows] for tables in case]
        for case in simulate(*cases)
    ]
    assert ours == orders


def scored(home, away):
    return {"lead": (home > away) - (home < away), "score": [home, away]}


def won(lead):
    return {"lead": lead, "score": None}


def case_of(pipeline, *scenarios, **keys):
    data = {"competition": competition_data(pipeline.progress), "models": models_data(pipeline)}
    return data | {"scenarios": scenarios, "paths": PATHS} | keys


def picks_of(real, supposed):
    """The engine's conditions, under the ids that the page gives their matches."""
    data, picks = competition_data(real), {}
    slug = dict(zip(real.competition.teams, data["teams"], strict=True))
    ids = {m.key: each["id"] for m, each in zip(real.table_matches, data["matches"], strict=True)}
    for match in supposed.given:
        result = scored(*match.given.score) if match.given.score else won(match.given.lead)
        if not match.knockout:
            picks[ids[match.key]] = result
            continue
        names = [slug[match.home], slug[match.away]]
        if names != sorted(names):
            result = scored(*result["score"][::-1]) if result["score"] else won(-result["lead"])
        game = f".{match.leg + 1}" * bool(result["score"])
        picks[f"{match.stage.key}.{'_'.join(sorted(names))}{game}"] = result
    return picks


def assert_agrees(simulate, spec, given):
    """On the chance of the picks themselves, the ties that they fix, and every event."""
    real, supposed = Pipeline(spec), Pipeline(spec.changed(given=given, sims=SIMS))
    ((answer,),) = simulate(case_of(real, picks_of(real.progress, supposed.progress)))
    assert (answer["counted"], answer["setAside"]) == (len(given), [])
    chances = [np.log(member.posterior.chances).sum() for member in supposed.members]
    assert answer["logChances"] == pytest.approx(chances, abs=0.02)
    teams = real.competition.teams
    fixed = {frozenset(teams[team] for team in tie["teams"]) for tie in answer["ties"]}
    assert fixed == {frozenset(m[:2]) for m in supposed.progress.matches if m.knockout}

    gaps = []
    for event, exact in by_event(supposed).items():
        ours = answer["estimates"][f"p_{event}"]
        assert all(own["value"] == p for own, p in zip(ours, exact, strict=True) if own["certain"])
        # Paths share draws of the ratings, which adds about half to the variance.
        noise = np.sqrt(1.5 * (exact * (1 - exact) + 0.004) * (1 / PATHS + 1 / SIMS))
        gaps += ((np.array([own["value"] for own in ours]) - exact) / noise).tolist()
    assert np.abs(gaps).max() < 4.5
    assert np.mean(np.square(gaps)) < 1.3


GROUP_F = ["Qatar beat Japan", "Japan 1-1 Thailand", "Indonesia beat Japan", "Qatar 0-2 Thailand"]
GROUP_F += ["Indonesia drew with Qatar", "Thailand beat Indonesia"]

SHIPPED = {
    "a whole group": (ForecastSpec("asian-cup-2027", as_of=EVE), GROUP_F),
    "other scores, and the effects of venues": (
        ForecastSpec("world-cup-2026", as_of="2026-06-24", dispersion=5, noise=12, policies="all"),
        ["Scotland 3-0 Brazil", "Panama beat England"],
    ),
    "a league": (
        ForecastSpec("premier-league-2026-27", as_of=EVE),
        ["Arsenal 0-4 Man City", "Hull beat Liverpool", "Chelsea drew with Everton"],
    ),
    "the Champions League": (
        ForecastSpec("champions-league-2025-26", as_of="2026-01-01"),
        ["Kairat beat Arsenal", "Benfica 4-2 Real Madrid"],
    ),
    "two legs after a draw": (
        ForecastSpec("champions-league-2025-26", as_of="2026-03-13"),
        ["Leverkusen beat Arsenal", "Liverpool 0-1 Galatasaray"],
    ),
}


@pytest.mark.parametrize("name", SHIPPED)
def test_chances_agree_with_the_command(simulate, name):
    assert_agrees(simulate, *SHIPPED[name])


def test_chances_agree_in_ties_that_only_the_picks_have_fixed(simulate):
    spec = ForecastSpec("asian-cup-2027", as_of=EVE)
    real = load_competition(spec).progress
    given = [f"{m.home} {k % 5}-{k % 3} {m.away}" for k, m in enumerate(real.matches)]
    for _ in range(2):
        ties = Pipeline(spec.changed(given=given)).progress.matches
        level, *others = (m for m in ties if m.open)
        given += [f"{level.home} 1-1 {level.away}", *(f"{m.away} beat {m.home}" for m in others)]
    assert_agrees(simulate, spec, given)


DRAWS = """
title = "Draws"
pool = "men-international"
start = 2027-09-01
[[stages]]
type = "table"
name = "First"
teams = ["Japan", "Iran", "Qatar", "Oman", "Iraq", "Syria", "China", "India", "Yemen"]
[[stages]]
type = "knockout"
name = "Decider"
if_level = true
ties = [{ match = 90, home = "8", away = "9" }]
[[stages]]
type = "table"
name = "Second"
pots = [["First:1-2"], ["First:3-4"], ["First:5-8"]]
groups = { A = [], B = [] }
carry = "among"
[[stages]]
type = "knockout"
name = "Play-off"
pots = [["2*"], ["3*"]]
apart = true
legs = 2
away_goals = true
[[stages]]
type = "knockout"
name = "Semi-final"
enter = ["1*"]
reseed = true
seeded_by = "First"
grounds = "higher"
best_of = 3
[[stages]]
type = "knockout"
name = "Final"
"""


def test_chances_agree_through_every_kind_of_draw(simulate, tmp_path):
    (tmp_path / "draws.toml").write_text(DRAWS)
    assert_agrees(simulate, ForecastSpec(tmp_path / "draws.toml"), ["India beat Japan"])


def test_chances_agree_after_a_split_with_halved_points(simulate, shared):
    rows = top_flight(shared, "AUT")
    spec = ForecastSpec(FORMATS / "austria-2024-25.toml", rows, as_of="2025-03-01")
    match = next(m for m in load_competition(spec).progress.matches if m.open)
    assert_agrees(simulate, spec, [f"{match.away} beat {match.home}"])


@pytest.mark.parametrize(
    ("league", "day", "score"), [("nba", "2025-04-25", "95-120"), ("nhl", "2025-04-10", "1-5")]
)
def test_chances_agree_in_other_sports(simulate, shared, league, score, day):
    spec = ForecastSpec(FORMATS / f"{league}-2024-25.toml", games(shared, league), as_of=day)
    first, *_, last = (m for m in load_competition(spec).progress.matches if m.open)
    given = [f"{first.home} {score} {first.away}", f"{last.away} beat {last.home}"]
    assert_agrees(simulate, spec, given)


def test_only_what_a_pick_can_reach_is_said_to_move_or_to_be_certain(simulate):
    pipeline = Pipeline(ForecastSpec("asian-cup-2027", as_of=EVE))
    index = pipeline.competition.index
    wins = ("japan_qatar", "japan_indonesia", "qatar_thailand", "thailand_indonesia")
    picks = dict.fromkeys(wins, won(1)) | {"thailand_japan": won(-1), "indonesia_qatar": won(-1)}
    stray = {"final.iran_japan": won(1), "final.iran_iran": won(1), "atlantis_japan": won(0)}
    absurd = {"iran_china": scored(0, 90), "china_iran": scored(90, 0)}
    ((answer, same),) = simulate(
        case_of(pipeline, picks, picks | stray | absurd, compare=True, paths=1500)
    )
    top, through = (answer["estimates"][f"p_{e}"] for e in ("finish_1st_group", "advance_groups"))
    group = [index[team] for team in ("Japan", "Qatar", "Thailand", "Indonesia")]
    assert [k for k, own in enumerate(top) if own["certain"]] == sorted(group)
    assert [top[k]["moved"] for k in group[:2]] == [1, -1]
    assert not any(own["moved"] for k, own in enumerate(top) if k not in group)
    fates = [through[k]["value"] if through[k]["certain"] else None for k in group]
    assert fates == [1, 1, None, 0]
    assert same["estimates"] == answer["estimates"]
    reasons = sorted(each["why"] for each in same["setAside"])
    assert reasons == ["impossible", "open", "unknown", "unknown", "unknown"]


def test_an_answer_does_not_depend_on_the_questions_before_it(simulate):
    pipeline = Pipeline(ForecastSpec("asian-cup-2027", as_of=EVE))
    picks = {match["id"]: won(1) for match in competition_data(pipeline.progress)["matches"]}
    changed = picks | {next(iter(picks)): won(-1)}
    ((first, other, again, kept),) = simulate(
        case_of(pipeline, picks, changed, picks, picks, paths=100)
    )
    assert first == again == kept
    assert other["logChances"] != first["logChances"]
