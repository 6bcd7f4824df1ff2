import json
from datetime import date

import pytest
from replies import injuries

import formbook as fb
from formbook.data.store import visible

NATIONS = "men-international"


@pytest.fixture
def add(tmp_path):
    def write_and_add(text, name="file.csv", pool=NATIONS, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return fb.add(tmp_path / name, pool=pool, **options)

    return write_and_add


def rows(kind, *columns, pool=NATIONS, as_of=None):
    return visible(pool, kind, as_of).select(columns).rows()


def test_a_ranking_is_revised_by_a_later_file_and_not_by_an_earlier_one(add):
    first = 'date,team,points\n2025-09-18,IR Iran,"1,622.6"\n2025-09-18,Eritrea,NA\n'
    add(first, backfill=True)
    add("date;team;points;rank\n18.09.2025;Iran;1623,1;21\n")
    add(first)
    assert rows("rankings", "team", "points", "rank") == [("Iran", 1623.1, 21)]
    assert rows("rankings", "points", as_of=date(2025, 9, 19)) == [(1622.6,)]
    assert rows("rankings", "points", as_of=date(2025, 9, 18)) == []


def test_players_are_summed_and_units_become_euros(add):
    add("team,player,value\nJapan,A,€1.5m\nJAPAN,B,500000\nJapan,C,\n", date="2026-06-01")
    totals = {
        "currency": "EUR_millions",
        "retrieved_at": "2026-06-09",
        "squad_values": {"USA": 3.5},
    }
    add(json.dumps(totals), "totals.json")
    assert rows("squad-values", "date", "team", "value", "players") == [
        (date(2026, 6, 1), "Japan", 2e6, 2),
        (date(2026, 6, 9), "United States", 3.5e6, None),
    ]


def test_point_adjustments_keep_to_their_pool_and_can_be_retracted(add):
    add(
        "league,season,team,points,announced\n"
        "E0,2031-32,Man Utd,-6,2024-02\nE1,2031-32,Leeds,-1,\n"
        "E1,2031-32,Leeds,-1,\nD1,2031-32,Ulm,-2,\n",
        pool="england",
    )
    fb.retract(2, pool="england", kind="point-adjustments")
    assert rows("point-adjustments", "date", "season", "team", "points", pool="england") == [
        (date(2024, 2, 29), "2031/32", "Man United", -6),
        (None, "2031/32", "Leeds", -1),
    ]


def test_a_feed_keeps_its_latest_reply_on_each_subject(add):
    def reply(league, players):
        return injuries([("Japan", name, "2026-06-01") for name in players], league=league)

    for each in (reply(1, []), reply(1, ["A"]), reply(2, ["B"]), reply(1, [])):
        add(json.dumps(each), "reply.json")
    assert [(feed, json.loads(text)) for feed, text in rows("feeds", "feed", "reply")] == [
        ("api-football/injuries", reply(1, [])),
        ("api-football/injuries", reply(2, ["B"])),
    ]


def test_aliases_apply_to_the_results_added_with_them(tmp_path):
    (tmp_path / "aliases.csv").write_text("alias,team\nNippon,Japan\n")
    fb.add(["Nippon 1-0 Iran", tmp_path / "aliases.csv"], pool=NATIONS)
    assert rows("results", "home_team") == [("Japan",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("team,points\nJapan,9\nIran,7\n", "Give --kind"),
        ("team,points,rank\nJapn,1600.5,9\n", 'row 2: unknown team "Japn"'),
        ("team,points,rank\nJapan,1.650,9\n", "thousands or decimals"),
        ("team,points\nJapan,-1.5\n", "not a whole number of points"),
        ("team,value\n,5\n", "row 2: the team is missing"),
        ("alias,team\nNippon,Japan\nNIPPON,Iran\n", "as well as Japan"),
        ('{"get": "injuries", "errors": {"token": "missing"}, "response": []}', "is an error"),
        ("colour,size\nred,3\n", "not recognised"),
    ],
)
def test_a_doubtful_file_is_refused(add, text, message):
    with pytest.raises(fb.FormbookError, match=message):
        add(text)


def test_the_real_files_are_recognised_by_content(shared):
    folder = shared / "data/international"
    files = ["rankings/fifa_2020_2025.csv", "squads/world_cup_2026_players.csv", "feeds/*raw*"]
    receipt = fb.add([path for pattern in files for path in folder.glob(pattern)], pool=NATIONS)
    assert {tally.kind: tally.new for tally in receipt.tallies} == {
        "feeds": 2,
        "rankings": 7576,
        "squad-values": 48,
    }
