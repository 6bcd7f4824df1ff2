"""What a bare file is taken for: its league, its seasons, its table and its remaining matches."""

from datetime import date, timedelta

import polars as pl
import pytest
from seasons import season_rows

import formbook as fb
from formbook.competitions import catalog
from formbook.data.spellings import listed_teams

STEMS = ("Ash", "Bram", "Cal", "Dun", "Eld", "Fen")
TOWNS = [a + b for b in ("ford", "mouth", "wick") for a in STEMS]
TOWNS += [f"{town} Castle"[::-1].title() for town in TOWNS]
ENGLISH = list(catalog.leagues()["premier-league"].seasons["2026/27"].teams)
ITALIAN = sorted(listed_teams("italy") - set(catalog.leagues()["serie-a"].regulars))
SERIE_A = [*catalog.leagues()["serie-a"].regulars, *ITALIAN[:14]]
SCORES = ("home_score", "away_score")


def league(clubs=8, meetings=2, **options):
    return season_rows(
        meetings=meetings, names=TOWNS[:clubs] if isinstance(clubs, int) else clubs, **options
    )


def marked(rows, **columns):
    return rows.with_columns(**{name: pl.lit(text) for name, text in columns.items()})


def unplayed(rows, since):
    return rows.with_columns(pl.when(pl.int_range(pl.len()) < since).then(pl.col(SCORES)))


def after(rows, days=7):
    return rows["date"].max() + timedelta(days)


def joined(*parts):
    return pl.concat(parts, how="diagonal_relaxed")


def ties(start, *rounds):
    """Knockout rounds a week apart, each won by the hosts."""
    rows = [
        (start + timedelta(7 * week), TOWNS[home], TOWNS[away], 1, 0)
        for week, pairs in enumerate(rounds)
        for home, away in pairs
    ]
    return pl.DataFrame(rows, schema=league().schema, orient="row")


def last_eight(start):
    return ties(start, [(0, 7), (1, 6), (2, 5), (3, 4)], [(0, 3), (1, 2)], [(0, 1)])


def games(rows, **options):
    """The numbers of matches that the clubs of the table have played, and how many clubs."""
    table = fb.table(rows, **options).rows
    return set(table["played"]), table.height


def left(rows, **options):
    return fb.forecast(rows, sims=50, **options).remaining


def stops(message):
    return pytest.raises(fb.FormbookError, match=message)


@pytest.mark.parametrize(
    ("clubs", "columns", "rules"),
    [
        (SERIE_A, {"league": "Serie A"}, "serie-a"),
        (SERIE_A, {"league": "I1", "country": "ITA"}, "serie-a"),
        (SERIE_A, {}, "serie-a"),
        (SERIE_A, {"league": "Italy Serie A Enilive"}, "serie-a"),
        (ENGLISH, {"league": "Premier League Cup"}, None),
        (ENGLISH, {"league": "Premier League", "country": "England"}, "premier-league"),
        (TOWNS[:20], {"league": "Serie A"}, None),
        (TOWNS[:20], {"league": "E0"}, None),
        (SERIE_A, {"league": "Serie A", "country": "Brazil"}, None),
        (SERIE_A, {"league": "Serie A Femminile"}, None),
        (ENGLISH, {"league": "Premier League 2"}, None),
        (ITALIAN[:20], {}, None),
        (ITALIAN[:20], {"league": "Serie A"}, None),
    ],
)
def test_shipped_rules_need_the_clubs_to_agree(clubs, columns, rules):
    caveats = " ".join(fb.table(marked(league(clubs)[:60], **columns)).caveats)
    assert (f"the rules of {rules}," if rules else "3 points for a win") in caveats


def test_a_youth_file_with_the_mens_names_stands_alone(tmp_path):
    league(ENGLISH, start=date(2026, 8, 22))[:60].write_csv(path := tmp_path / "u21.csv")
    season = fb.forecast(path, sims=50)
    assert (season.provenance.pool, season.completed) == (None, 60)


@pytest.mark.parametrize(
    ("clubs", "refusal"), [(TOWNS[:20], "unknown team"), (ITALIAN[:20], "not the clubs of Serie A")]
)
def test_a_shipped_league_refuses_other_clubs(clubs, refusal):
    with stops(refusal):
        fb.table("serie-a-2024-25", league(clubs, start=date(2024, 8, 17))[:60])


@pytest.mark.parametrize("days", [7, 14, 60])
@pytest.mark.parametrize("changed", [1, 3])
def test_new_clubs_after_a_whole_season_begin_the_next(days, changed):
    old = league(10, start=date(2025, 1, 11))
    new = league(TOWNS[changed : 10 + changed], start=after(old, days))[:25]
    assert games(joined(old, new)) == ({5}, 10)
    assert games(joined(old, new), season="2025") == ({18}, 10)


def test_the_same_clubs_begin_a_season_at_round_one_or_are_asked_about():
    old = league(start=date(2025, 1, 11)).with_columns(round=pl.int_range(pl.len()) // 4 + 1)
    both = joined(old, old[:12].with_columns(pl.col("date") + timedelta(112)))
    assert games(both) == ({3}, 8)
    with stops("`season` column"):
        fb.table(both.drop("round"))
    assert games(both.drop("round"), meetings=4) == ({17}, 8)


@pytest.mark.parametrize("rounds", [True, False])
def test_undated_fixtures_with_new_clubs_are_next_season(rounds):
    number = [(pl.int_range(pl.len()) // 3 + 1).alias("round")] * rounds
    old = league(6, start=date(2026, 3, 7)).with_columns(number)
    new = league(TOWNS[2:8]).drop("date", *SCORES).with_columns(number)
    season = fb.forecast(joined(old, new), sims=50)
    assert (season.title, season.completed, season.remaining) == ("League 2027", 0, 30)


def respelt(name, meetings=2, since=65):
    rows = league(10, meetings)[: since + 15]
    later = rows[since:].with_columns(
        pl.col("date") + timedelta(60), pl.col("home_team", "away_team").replace("Ashford", name)
    )
    return joined(rows[:since], later)


@pytest.mark.parametrize("name", ["Ashford FC", "Ashford Town", "Ashf."])
@pytest.mark.parametrize(("meetings", "since"), [(2, 45), (2, 65), (4, 90)])
def test_a_like_name_that_fills_a_clubs_place_is_that_club(name, meetings, since):
    assert games(respelt(name, meetings, since)) == ({since // 5 + 3}, 10)


@pytest.mark.parametrize("since", [45, 65])
def test_an_unlike_name_that_fills_a_clubs_place_is_asked_about(since):
    with stops("The Nuts seem to take the place of Ashford"):
        fb.table(respelt("The Nuts", since=since))


@pytest.mark.parametrize("status", [None, "postponed"])
def test_a_postponed_match_is_not_a_whole_schedule(status):
    rows = league(12)[:66]
    off = pl.int_range(pl.len()) == 20
    rows = rows.with_columns(
        pl.when(~off).then(pl.col(SCORES)), status=pl.when(off).then(pl.lit(status, pl.String))
    )
    assert left(rows) == 67


def test_the_next_rounds_fixtures_are_not_a_whole_schedule():
    assert left(unplayed(league(12)[:30], 24)) == 108
    assert left(unplayed(league(12)[:90], 78)) == 54


@pytest.mark.parametrize(
    "rows", [unplayed(league(12)[:66], 60), unplayed(league(18)[:54], 27), league(8, 3)[:64]]
)
def test_an_open_number_of_meetings_stops_a_forecast_and_no_table(rows):
    with stops("--meetings N"):
        left(rows)
    table = fb.table(rows)
    assert (table.rows["played"].sum(), table.champion) == (2 * rows["home_score"].count(), None)
    assert left(rows, meetings=0) == rows["home_score"].null_count()


def conferences():
    """Twice within a conference of six, and once across."""
    rows = league(12).with_row_index()
    east = [pl.col(side).is_in(TOWNS[:6]) for side in ("home_team", "away_team")]
    return rows.filter((pl.col("index") < 66) | (east[0] == east[1])).drop("index")


@pytest.mark.parametrize(
    "rows", [league(36)[:144], marked(league(18)[:54], stage="League phase"), conferences()]
)
def test_a_whole_list_that_is_no_round_robin_is_played_as_listed(rows):
    season = fb.forecast(unplayed(rows, rows.height - 20), sims=50)
    assert sorted(season.matches.select("home", "away").rows()) == sorted(
        rows[-20:].select("home_team", "away_team").rows()
    )
    with stops("--meetings 0"):
        left(rows[:-4])


@pytest.mark.parametrize("column", ["stage", "round", "tournament", None])
def test_play_offs_stay_out_of_the_table_and_in_the_ratings(column):
    rows, knockouts = league(), last_eight(after(league()))
    if column:
        rows = marked(rows, **{column: "Regular Season"})
        names = ["Quarter-finals"] * 4 + ["Semi-finals"] * 2 + ["Final"]
        knockouts = knockouts.with_columns(pl.Series(column, names))
    both = joined(rows, knockouts)
    assert fb.table(both).rows.equals(fb.table(rows).rows)
    assert fb.forecast(both, sims=50).provenance.results == 63


def test_a_lower_clubs_play_off_adds_no_club():
    rows = league(10)
    assert games(joined(rows, ties(after(rows), [(3, 11)], [(11, 3)]))) == ({18}, 10)


@pytest.mark.parametrize("column", ["stage", "round", "tournament"])
def test_the_half_season_in_play_is_taken(column):
    first, second = league(8, 1), league(8, 1, start=date(2025, 1, 11), seed=1)[:12]
    both = joined(marked(first, **{column: "Apertura"}), marked(second, **{column: "Clausura"}))
    assert games(both) == ({3}, 8)
    assert "Clausura is meant" in fb.table(both).caveats[0]
    assert games(both, as_of="2024-08-20") == ({2}, 8)
    if column != "tournament":
        assert games(both, stage="apertura") == ({7}, 8)
        assert left(both, as_of="2024-08-20") == 20
        assert (left(both), left(both, stage="Apertura")) == (16, 0)


@pytest.mark.parametrize("names", [("Hinrunde", "Rückrunde"), ("Autumn", "Spring")])
def test_other_stages_make_one_table_or_are_asked_about(names):
    rows = league()
    both = joined(marked(rows[:28], stage=names[0]), marked(rows[28:], stage=names[1]))
    if "Spring" in names:
        with stops("Autumn, Spring. Choose one with --stage"):
            fb.table(both)
    assert games(both, stage="all" if "Spring" in names else None) == ({14}, 8)


def test_a_stage_column_of_match_days_makes_one_table():
    days = pl.format("Regular Season - {}", pl.int_range(pl.len()) // 4 + 1)
    assert games(league().with_columns(stage=days)) == ({14}, 8)


@pytest.mark.parametrize("column", ["group", "stage", None])
def test_groups_are_never_one_table(column):
    groups = [league(TOWNS[4 * k : 4 * k + 4], 1) for k in range(4)]
    if column:
        groups = [marked(g, **{column: f"Group {k}"}) for g, k in zip(groups, "ABCD", strict=True)]
    final = ties(after(groups[0]), [(0, 4), (8, 12)], [(0, 8)])
    rows = joined(*groups, marked(final, stage="Knockouts") if column else final)
    with stops("4 sets of teams"):
        fb.table(rows)
    if column:
        assert games(rows, stage="B") == ({3}, 4)


@pytest.mark.parametrize("columns", [{}, {"round": "Quarter-finals"}])
def test_a_cup_has_no_table(columns):
    with stops("formbook new"):
        fb.table(marked(last_eight(date(2025, 3, 1)), **columns))


def split_season(**columns):
    rows = league(12)
    order = fb.table(rows).rows["team"].to_list()
    halves = [league(half, start=after(rows), seed=2) for half in (order[:6], order[6:])]
    return rows, marked(joined(*halves).sort("date"), **columns), order


@pytest.mark.parametrize("columns", [{}, {"stage": "Championship round"}])
def test_a_split_needs_its_rules(columns):
    rows, halves, _ = split_season(**columns)
    both = joined(rows, halves[:18])
    with stops("splits after its round robins"):
        fb.table(both)
    assert games(both, meetings=2) == ({22}, 12)
    assert games(both, as_of=after(rows)) == ({22}, 12)
    assert fb.table(both, meetings=2).champion is None
    with stops("splits after its round robins"):
        left(joined(rows, halves, league(12, start=date(2025, 8, 9))[:30]))


def test_one_round_within_the_halves_is_a_split_and_one_across_them_is_not():
    rows, _, order = split_season()

    def round_of(homes, aways):
        pairs = [(after(rows), *pair, 1, 0) for pair in zip(homes, aways, strict=True)]
        return joined(rows, pl.DataFrame(pairs, rows.schema, orient="row"))

    with stops("seems to have split"):
        fb.table(within := round_of(order[::2], order[1::2]))
    assert games(within, meetings=3) == games(round_of(order[:6], order[6:])) == ({23}, 12)


@pytest.mark.parametrize("simulation", ["drift", "chronological"])
def test_the_halves_of_a_split_may_meet_twice(tmp_path, simulation):
    rules = "meetings = 2\nsplit = { top = 6, meetings = 2, halve_points = true }"
    (path := tmp_path / "alps.toml").write_text(f'title = "Alps"\n[league]\n{rules}')
    rows, halves, order = split_season(stage="Championship round")
    before = dict(fb.table(rows).rows.select("team", "points").rows())
    won = dict(
        fb.table(halves.filter(pl.col("home_team").is_in(order[:6]))).rows["team", "points"].rows()
    )
    top = fb.table(path, joined(rows, halves)).rows[:6]
    assert dict(top["team", "points"].rows()) == {t: -(-before[t] // 2) + won[t] for t in won}

    whole = unplayed(joined(rows, halves), 132 + 54)
    season = fb.forecast(path, whole[: 132 + 54], sims=2000, simulation=simulation)
    assert season.remaining == 6
    gained = (season.teams["expected_points"] - season.teams["points"]).sum()
    assert 2 * 6 < gained < 3 * 6


def test_a_meeting_too_many_in_mid_season_is_refused():
    rows = league()[:40]
    again = rows[0].with_columns(date=pl.lit(date(2024, 8, 14)), home_score=9)
    with stops("one meeting too many"):
        fb.table(joined(rows, again))


def test_a_league_that_grows_begins_a_new_season():
    old = league(start=date(2025, 1, 11))
    assert games(joined(old, league(10, start=after(old))[:20])) == ({4}, 10)


def test_an_undated_second_list_of_the_same_clubs_is_asked_about():
    with stops("`season` column"):
        left(joined(league(), league().drop("date", *SCORES)))


def test_half_of_last_season_does_not_show_the_meetings():
    old = league(10)[45:]
    with stops("--meetings N"):
        left(joined(old, league(TOWNS[2:12], start=after(old, 90))[:25]))


def test_unmarked_play_offs_may_follow_one_round_robin():
    rows = league(8, 1)
    assert games(joined(rows, last_eight(after(rows)))) == ({7}, 8)


def test_one_match_with_an_outsider_invents_no_fixtures():
    rows = joined(league()[:40], ties(date(2024, 9, 11), [(0, 12)]))
    with stops("Ashwick seem to have withdrawn, or not to be in the league"):
        left(rows)
    assert left(rows, withdrawn={"Ashwick": "expunge"}) == 16


def test_undated_seasons_are_told_apart_by_their_order():
    rows = joined(league(10), league(TOWNS[2:12])[:25]).drop("date")
    assert (games(rows), left(rows)) == (({5}, 10), 65)


def test_a_double_forfeit_is_a_loss_for_both_and_is_not_played_again():
    rows = league(4)[:8]
    lost = marked(unplayed(league(4)[8], 0), status="double-forfeit")
    clubs = {*lost.select("home_team", "away_team").row(0)}
    before, now = (fb.table(r).rows.sort("team") for r in (rows, joined(rows, lost)))
    both = now["team"].is_in(clubs).cast(int)
    for column, gain in {"played": both, "lost": both, "drawn": 0, "points": 0}.items():
        assert now[column].equals(before[column] + gain)
    season = fb.forecast(joined(rows, lost), sims=2000)
    assert (season.completed, season.remaining) == (9, 3)
    assert all(season.team(c)["points_high"] <= season.team(c)["points"] + 3 for c in clubs)
    assert left(joined(rows, lost), as_of=lost["date"][0]) == 4


def test_a_double_forfeit_in_a_group_is_a_defeat_for_both():
    row = {"date": date(2027, 1, 7), "home_team": "Saudi Arabia", "away_team": "Palestine"}
    lost = pl.DataFrame([row | {"status": "double-forfeit"}])
    rows = fb.table("asian-cup-2027", lost, as_of="2027-01-08").rows.filter(played=1)
    assert rows.select("team", "lost", "points").sort("team").rows() == [
        ("Palestine", 1, 0),
        ("Saudi Arabia", 1, 0),
    ]


def test_a_season_named_by_its_first_year_keeps_its_deductions():
    rows = marked(league(ENGLISH, start=date(2023, 8, 12)), league="E0", season="2023")
    assert fb.table(rows).rows.filter(team="Everton")["adjustment"].item() == -8


def test_a_final_in_mid_season_does_not_end_the_league():
    final = marked(ties(date(2024, 8, 21), [(0, 1)]), round="Super Cup Final")
    assert left(joined(league()[:20], final)) == 36
