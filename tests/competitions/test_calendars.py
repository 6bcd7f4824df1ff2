"""The shipped calendars: their structure, and how later rows fill and move their fixtures."""

from collections import Counter
from datetime import date
from itertools import count, pairwise, permutations
from random import Random

import polars as pl
import pytest

import formbook as fb
from formbook.competitions import calendars, catalog
from formbook.errors import FormbookError
from formbook.forecasts.loading import load_competition
from formbook.forecasts.spec import ForecastSpec

LEAGUES = {
    "premier-league": "ENG",
    "bundesliga": "GER",
    "la-liga": "ESP",
    "serie-a": "ITA",
    "ligue-1": "FRA",
    "eredivisie": "NED",
    "primeira-liga": "POR",
    "ekstraklasa": "POL",
}
CHAMPIONS = "champions-league-2026-27"


def rows(*lines, **columns):
    return pl.DataFrame(list(lines), ["date", "home", "away", "score"], orient="row").with_columns(
        **{name: pl.lit(value) for name, value in columns.items()}
    )


def matches(name, *results, **options):
    found = load_competition(ForecastSpec(name, results, **options)).progress.matches
    return {(match.home, match.away): match for match in found}


def once_a_round(fixtures):
    return set(Counter((f.round, team) for f in fixtures for team in (f.home, f.away)).values())


@pytest.mark.parametrize("league", LEAGUES)
def test_each_club_hosts_each_other_once_and_plays_once_a_round(league):
    season = catalog.leagues()[league].seasons["2026/27"]
    fixtures = calendars.fixtures(season.calendar)
    assert sorted((f.home, f.away) for f in fixtures) == sorted(permutations(season.teams, 2))
    assert once_a_round(fixtures) == {1}
    assert len({f.round for f in fixtures}) == 2 * (len(season.teams) - 1)


@pytest.mark.parametrize(("league", "code"), LEAGUES.items())
def test_a_league_has_its_sources_scores(shared, league, code):
    source = pl.read_csv(shared / f"data/europe/2026-27/{code}.csv", try_parse_dates=True)
    real = source.drop_nulls("home_goals").select("date", "home_goals", "away_goals")
    ours = calendars.results(f"{league}-2026-27", None)
    assert ours.select("date", "home_score", "away_score").rows() == real.rows()


@pytest.mark.parametrize("season", ["2024-25", "2025-26", "2026-27"])
def test_each_club_has_eight_opponents_and_hosts_four(season):
    fixtures = calendars.fixtures(f"champions-league-{season}")
    assert len({frozenset((f.home, f.away)) for f in fixtures}) == 144
    assert list(Counter(f.home for f in fixtures).values()) == [4] * 36
    assert once_a_round(fixtures) == {1}


def test_a_cutoff_hides_later_results_and_keeps_their_fixtures():
    found = matches(CHAMPIONS, as_of="2026-10-14").values()
    assert len(found) == 144
    assert {bool(m.result) == (m.day < date(2026, 10, 14)) for m in found} == {True}


def test_a_row_fills_or_moves_a_provisional_fixture():
    later = rows(
        ("2026-12-29", "Newcastle", "Man City", "2-1"),  # set for the 26th
        ("2027-04-06", "Sunderland", "Man City", None),  # set for 30 May
        tournament="E0",
    )
    found = matches("premier-league-2026-27", later)
    played, moved = found["Newcastle", "Man City"], found["Sunderland", "Man City"]
    assert len(found) == 380
    assert (played.day, played.score, played.provisional) == (date(2026, 12, 29), "2-1", False)
    assert (moved.day, moved.setting.time, moved.provisional) == (date(2027, 4, 6), None, False)
    assert found["Man City", "Newcastle"].provisional


def test_an_old_calendar_does_not_move_the_return_of_a_match_with_its_hosts_reversed():
    old = pl.concat(
        [
            rows(("2026-08-22", "Paris SG", "Rennes", None), round="Matchday 1"),
            rows(("2027-03-06", "Rennes", "Paris SG", None), round="Matchday 23"),
        ]
    )
    back = matches("ligue-1-2026-27", old)["Paris SG", "Rennes"]
    assert (back.day, back.inferred) == (date(2027, 3, 6), True)


@pytest.mark.parametrize("label", ["CL", "UEFA Champions League", None])
def test_a_providers_label_is_the_competitions(label):
    result = rows(("2026-12-08", "Bayern", "SK Slavia Praha", "4-0"), tournament=label)
    assert matches(CHAMPIONS, result)["Bayern Munich", "SK Slavia Praha"].score == "4-0"


def test_a_score_typed_with_the_winner_first_keeps_its_fixtures_host():
    def seen(*row):
        given = rows(("2026-12-09", *row))
        return fb.ratings("europe", given).teams, matches(CHAMPIONS, given)[
            "Dortmund", "Inter"
        ].goals

    listed, turned = seen("Dortmund", "Inter", "1-2"), seen("Inter", "Dortmund", "2-1")
    assert listed[0].equals(turned[0])
    assert listed[1] == turned[1] == (1, 2)


def test_doubts_are_marked_in_the_terminal_and_in_the_data(printed):
    out = printed("forecast", "ligue-1-2026-27", "--team", "PSG", "--sims", 100)
    assert "2027-03-06?*" in out
    assert "? marks a provisional date. * marks an inferred fixture." in out
    listed = pl.DataFrame(fb.forecast("ligue-1-2026-27", sims=100).to_dict()["match_predictions"])
    assert listed["date_provisional"].all()
    assert listed.filter("fixture_inferred").select("home", "away").rows() == [
        ("Paris SG", "Rennes")
    ]


@pytest.mark.parametrize(
    ("as_of", "results", "said"),
    [
        ("2026-11-20", (), "In La Liga 2026/27, .* has no result"),
        ("2026-12-31", (), "as of 2026-11-28, since 40 matches"),
        ("2026-12-31", [rows(("2026-12-20", "La Coruna", "Real Madrid", "0-1"))], "28, since 39"),
    ],
)
def test_the_first_note_says_which_day_it_is_really_for(as_of, results, said):
    assert pl.Series(fb.table("la-liga", results, as_of=as_of).notes[:1]).str.contains(said).item()


def test_the_conference_league_is_forecast_once_its_fixtures_are_given():
    with pytest.raises(FormbookError, match="has 4 of its 6 matches"):
        fb.forecast("conference-league", sims=100)
    played = calendars.results("conference-league-2026-27", None)
    met = set(map(frozenset, played.select("home_team", "away_team").rows()))
    teams = calendars.teams("conference-league-2026-27")
    orders = (Random(seed).sample(teams, 36) for seed in count())
    rings = ([*pairwise([*order, order[0]])] for order in orders)
    ring = next(pairs for pairs in rings if met.isdisjoint(map(frozenset, pairs)))
    fixtures = rows(*(("2026-12-17", home, away, None) for home, away in ring))
    made = fb.forecast("conference-league", fixtures, sims=500)
    assert (made.completed, made.remaining) == (72, 36)
    assert made.teams.select(pl.col("p_top_24", "p_champion").sum()).row(0) == pytest.approx(
        (24, 1)
    )


def test_a_file_based_on_a_format_replays_its_season(shared, tmp_path):
    uefa = pl.read_csv(shared / "data/europe/uefa/matches.csv", infer_schema_length=0)
    season = uefa.filter(competition="EL", season="2024-25")
    teams = sorted(set(season.filter(stage="league")["home_team"]))
    path = tmp_path / "europa.toml"
    path.write_text(f'based_on = "europa-league"\nstart = 2024-09-25\nteams = {teams}', "utf-8")
    table = fb.table(path, season)
    assert (table.rows["team"][0], table.knockout.height) == ("Lazio", 45)
    assert table.champion == "Tottenham"


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ('based_on = "world-cup"', "none of champions-league"),
        ('based_on = "europa-league"\n[[stages]]\nname = "Groups"', "League phase, Play-off"),
        ('based_on = "europa-league"\ncalendar = "europa"', 'No calendar "europa"'),
    ],
)
def test_an_unknown_base_is_refused(tmp_path, text, refusal):
    (path := tmp_path / "cup.toml").write_text(text)
    with pytest.raises(FormbookError, match=refusal):
        catalog.find(path)
