from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formbook.adjustments.matchday.caps import CAPS, Learned, decide
from formbook.data.feeds.items import LAYERS, Item

DAY = date(2027, 1, 20)


def item(layer, points, ago=0, player=None, extreme=False, feed="news"):
    day = DAY - timedelta(ago)
    return Item(layer, "Japan", day, day, DAY, points, feed, None, player, extreme)


def applied(*news, **learned):
    return {each.layer: each.applied for each in decide(news, Learned(**learned), CAPS)}


ANY_ITEM = st.builds(
    item,
    st.sampled_from(LAYERS),
    st.floats(-1000, 1000),
    st.integers(0, 12),
    st.sampled_from([None, None, "A. Back", "Alan Back", "Wing", "?"]),
    st.booleans(),
    st.sampled_from(["news", "other"]),
)


@settings(max_examples=200)
@given(st.lists(ANY_ITEM, max_size=25), st.booleans())
def test_the_caps_hold_for_any_news(news, form):
    points = applied(*news, form=form)
    extreme = any(each.extreme for each in news if each.layer == "injuries")
    matches = len({each.day for each in news if each.layer == "statistics"})
    limits = (35 if extreme else 25, 15, 20, min(20, 8 * matches), 0 if form else 45)
    for layer, limit in zip(LAYERS, limits, strict=True):
        assert abs(points.get(layer, 0)) <= limit
    assert abs(sum(points.values()) - points.get("live-form", 0)) <= 35 + 1e-6
    assert abs(sum(points.values())) <= 45 + 1e-6
    opposite = applied(*(each._replace(points=-each.points) for each in news), form=form)
    assert opposite == {layer: -value for layer, value in points.items()}


def test_layers_are_capped_and_then_scaled_together():
    assert applied(item("injuries", -30)) == {"injuries": -25}
    assert applied(item("injuries", -30, extreme=True)) == {"injuries": -30}
    assert applied(item("statistics", 30, 4), item("statistics", -3, 8)) == {"statistics": 5}
    heavy = item("injuries", -40), item("weather", -5), item("line-ups", -20)
    assert [*applied(*heavy).values()] == pytest.approx([-17.5, -3.5, -14])
    with_form = applied(*heavy, item("live-form", -25), form=False)
    assert [*with_form.values()] == pytest.approx([-13.125, -2.625, -10.5, -18.75])


def test_a_player_counts_once_and_the_later_word_holds():
    listed, dropped = item("injuries", -4, player="A. Back"), item("line-ups", -3, player="A. Back")
    assert applied(listed, dropped, item("injuries", -15, player="Alan Back")) == {"injuries": -15}
    assert applied(listed, item("injuries", 0, player="a back")) == {}
    again = item("statistics", 5, 4), item("statistics", 6, 3, feed="other")
    assert applied(*again) == {"statistics": 6}


def test_what_the_ratings_hold_is_not_counted_again():
    days = {"Japan": [DAY - timedelta(ago) for ago in (40, 12, 8, 4)]}
    assert applied(item("injuries", -10, 20), played=days) == {"injuries": pytest.approx(-7)}
    chances = item("statistics", 5, 4), item("statistics", 2, 20)
    assert applied(*chances, measured=days) == {"statistics": 2}
    assert applied(*chances, measured_before=DAY - timedelta(10)) == {"statistics": 5}
