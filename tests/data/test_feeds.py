import json
from datetime import UTC, date, datetime

import pytest
from replies import envelope, fixture, injuries, weather

import formbook as fb
from formbook.data.feeds import api_football, open_meteo, table
from formbook.data.feeds.files import read_feed, recognise
from formbook.data.feeds.items import BadReply
from formbook.data.store import pools
from formbook.data.store.feeds import stored_feeds

NATIONS = "men-international"
HEADER = "date,team,layer,points,player,until\n"


def items(*replies):
    together = api_football.Replies(api_football.NewsPoints())
    for reply in replies:
        together.take(reply, "feed")
    return list(together.items())


@pytest.fixture
def typed(tmp_path):
    def write(text):
        (tmp_path / "news.csv").write_text(text)
        return tmp_path / "news.csv"

    return write


def test_a_table_is_read_as_a_spreadsheet_saves_it_and_its_rows_expire(typed):
    text = "Team news\n\nDate;Team;Layer;Points;Note\n21.01.2027;Japan;Injury;\u221212,5;knee\n"
    text += "21.01.2027;Iran;Line up;3;\n21.01.2027;Oman;stats;2;\n"
    read = table.items(read_feed(typed(text)).reply, "news")
    assert [(i.layer, i.points, str(i.first), str(i.last), i.line) for i in read] == [
        ("injuries", -12.5, "2027-01-21", "2027-01-28", 4),
        ("line-ups", 3, "2027-01-21", "2027-01-21", 5),
        ("statistics", 2, "2027-01-22", "2027-02-20", 6),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "2027-01-11,Japn,injuries,-5", 'row 2: unknown team "Japn". Did you mean'),
        (HEADER + "2027-01-11,Japan,injuries,5", "row 2: an absence weakens"),
        (HEADER + "2027-01-11,Japan,mood,5", 'row 2: layer "mood" is not a layer'),
        (HEADER + "2027-01-11,Japan,weather,nan", "row 2: points is empty"),
        (HEADER + "2027-01-11,Japan,weather,inf", 'row 2: points "inf" is not'),
        (HEADER + "2027-01-11,Japan,injuries,-5,,2027-01-10", "row 2: until is before"),
        (HEADER.replace("until", "untill"), 'rename the column "untill" to until'),
    ],
)
def test_a_slip_in_a_table_is_refused_when_it_is_added(typed, text, message):
    with pytest.raises(fb.FormbookError, match=message):
        fb.add(typed(text), pool=NATIONS)
    assert not pools()


def test_news_is_not_taken_for_a_ranking_and_an_empty_table_clears_it(typed):
    for rows in ("2027-01-11,Japan,injuries,-5\n", ""):
        assert [tally.kind for tally in fb.add(typed(HEADER + rows), pool=NATIONS).tallies] == [
            "feeds"
        ]
    assert [feed.reply for feed, _, _ in stored_feeds(NATIONS)] == [[]]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (envelope("injuries", [], {"requests": "The limit is reached"}), "The limit is reached"),
        ({"error": True, "reason": "Latitude is out of range"}, "out of range"),
        (envelope("injuries", [{"player": None}]), "not laid out as API-Football"),
        (weather(25, 47, "2027-01-11", lambda hour: 300), "impossible temperature"),
        (weather(25, 120, "2027-01-11", float) | {"utc_offset_seconds": 0}, "timezone=auto"),
    ],
)
def test_a_reply_that_cannot_be_used_is_named(reply, message):
    with pytest.raises(BadReply, match=message):
        recognise(reply, "reply.json")


def test_an_absence_runs_from_its_first_listing_until_a_long_gap():
    days = ("2026-01-03", "2026-01-17", "2026-05-02")
    read = items(injuries([("Leeds", "A. Back", day) for day in days]))
    assert [str(item.day) for item in read] == ["2026-01-03", "2026-01-03", "2026-05-02"]


def test_only_a_missing_regular_counts_against_a_line_up():
    first = [f"Player {k}" for k in range(11)]
    rested = ["Reserve A", "Reserve B", *first[2:]]
    matches = [
        fixture(k, f"2026-06-{10 + 4 * k}T18:00:00+00:00", "Japan", "Iran", elevens={"Japan": xi})
        for k, xi in enumerate([first, first, rested, first])
    ]
    read = items(envelope("fixtures", matches))
    assert [(item.day.day, item.player) for item in read] == [(18, "Player 0"), (18, "Player 1")]
    assert read[0].known == datetime(2026, 6, 18, 17, tzinfo=UTC)


def test_statistics_count_only_beyond_the_score():
    def points(goals, xg):
        match = fixture(1, "2026-06-14T18:00:00+00:00", "Japan", "Iran", goals, xg)
        return [item.points for item in items(envelope("fixtures", [match]))]

    assert points((2, 1), (2, 1)) == [0, 0]
    assert points((0, 1), (1.5, 1)) == [6, -6]
    assert points(None, (1.5, 1)) == []


def test_hours_and_degrees_mean_the_same_however_they_were_asked_for():
    plain = weather(25, 45, "2027-01-11", lambda hour: 5 * hour / 2)
    other = weather(25, 45, "2027-01-11", lambda hour: 32 + 4.5 * hour, "°F")
    midnight = int(datetime(2027, 1, 10, 21, tzinfo=UTC).timestamp())
    other["hourly"]["time"] = [midnight + 3600 * hour for hour in range(24)]
    assert open_meteo.readings(other, "").felt == pytest.approx(open_meteo.readings(plain, "").felt)


def test_the_providers_real_replies(shared):
    folder = shared / "data/international/feeds"
    absent = items(read_feed(folder / "api_football_injuries_raw_first40.json").reply)
    assert (len(absent), min(item.day for item in absent)) == (40, date(2022, 8, 5))
    reply = read_feed(folder / "open_meteo_forecast_raw.json").reply
    felt = open_meteo.readings(reply, "").felt[datetime(2026, 3, 5, 21)]
    assert felt == pytest.approx((reply["current"]["apparent_temperature"] - 32) / 1.8, abs=0.5)
    played = json.loads((folder / "api_football_fixtures_euro2024_trimmed.json").read_text())
    assert recognise(envelope("fixtures", played["fixtures"]), "").name == "api-football/fixtures"
