import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from seasons import season_rows

import formbook as fb
from formbook.adjustments.matchday.caps import CAPS
from formbook.data.feeds.items import LAYERS
from formbook.errors import FormbookError
from formbook.evaluation.audits.counting import BLOCKS, Hits
from formbook.goals.registry import create
from formbook.methods.venues.effects import MEASURES
from formbook.registry import to_toml

CUP = {"competition": "world-cup-2026", "as_of": "2026-06-11"}
ROWS = season_rows(clubs=8)[:36]
SIMS = 2000


@pytest.fixture
def as_audited():
    """Forecasts whose paths are those of an audit: all in one run."""
    return lambda *given, **options: fb.forecast(*given, sims=SIMS, seeds=1, **options)


def chances(table, column):
    return dict(table.select("team", column).iter_rows())


def row(table, name):
    return table.row(by_predicate=pl.first() == name, named=True)


def check(found, varied, base):
    changes = {team: varied[team] - base[team] for team in base}
    assert found["change"] == pytest.approx(changes[found["most_moved"]], abs=1e-12)
    assert abs(found["change"]) == pytest.approx(max(map(abs, changes.values())), abs=1e-12)
    assert found["p_favourite"] == max(varied.values())


@pytest.mark.filterwarnings("ignore:invalid value")  # the other runs have no paths
def test_each_row_is_the_forecast_that_its_setting_would_give(as_audited):
    audit = fb.audit(
        **CUP, policies="heat", only="dispersion,altitude,heat,travel,elo alone", sims=SIMS
    )

    def titles(*policies, **options):
        return chances(
            as_audited(**CUP, policies=["heat", *policies], **options).teams, "p_champion"
        )

    base = titles()
    assert chances(audit.teams, "p") == base
    check(row(audit.sensitivity, "dispersion = 3"), titles(dispersion=3), base)
    check(
        row(audit.sensitivity, "altitude.free_m = 250"), titles({"altitude": {"free_m": 250}}), base
    )
    check(row(audit.ablation, "heat"), titles("no-heat"), base)
    check(row(audit.ablation, "elo alone"), titles(model="elo"), base)
    assert chances(audit.travel, "p_with_travel") == titles("travel")
    assert chances(audit.travel, "p_without_travel") == base
    assert [row(audit.ablation, name)["action"] for name in ("heat", "travel")] == [
        "removed",
        "added",
    ]


def test_a_league_s_features_are_refitted_and_scored_as_a_backtest_would(as_audited, tmp_path):
    audit = fb.audit(ROWS, event="relegation", only="result bonus,rho,xg", sims=SIMS)
    without = create("dynamic", kind="clubs").configuration
    without["parameters"]["result_bonus"] = 0
    (model := tmp_path / "without.toml").write_text(to_toml(without, "A test"))

    def relegation(**options):
        return chances(as_audited(ROWS, **options).teams, "p_relegation")

    found = row(audit.ablation, "result bonus")
    check(found, relegation(model=model), relegation())
    check(row(audit.sensitivity, "rho = -0.18"), relegation(rho=-0.18), relegation())
    usual = tmp_path / "usual.toml"
    usual.write_text(to_toml(create("dynamic", kind="clubs").configuration, "A test"))
    scores = fb.backtest(ROWS, date(1900, 1, 1), models=[usual, model]).summary()
    assert [found["base_log_loss"], found["log_loss"]] == pytest.approx(
        scores["log_loss"].to_list()
    )
    assert not row(audit.ablation, "xg")["applies"]
    assert audit.travel.is_empty() and audit.no_travel


def test_every_constant_is_listed_and_only_those_that_can_act_are_counted():
    audit = fb.audit(**CUP, sims=1000)
    table, report = audit.sensitivity, audit.to_dict()
    assert {f"{name}.points" for name in MEASURES} <= {*table["setting"]}
    assert {f"matchday.caps.{cap}" for cap in CAPS} <= {*table["setting"]}
    assert {*MEASURES, *LAYERS} <= {*audit.ablation["feature"]}
    assert table.filter(setting="dispersion")["value"].to_list() == [3, 5, 8, 15]
    news = table.filter(pl.col("setting").str.starts_with("matchday"))
    assert not news["applies"].any() and news["change"].is_null().all()
    assert {*news["why_not"]} == {"It needs news from a feed."}
    assert "formbook update" in row(audit.ablation, "pace")["why_not"]
    assert report["sensitivity"]["n_scenarios"] == table["change"].count() >= 27
    assert {"ablation", "travel_impact"} <= json.loads(json.dumps(report, allow_nan=False)).keys()

    teams, leaders = audit.teams, table["leaders"].drop_nulls().to_list()
    assert teams.filter(pl.col("p").is_between("p_min", "p_max")).height == 48
    assert teams.filter(pl.col("rank").is_between("rank_best", "rank_worst")).height == 48
    assert len({tuple(each[: audit.stable_to]) for each in leaders}) == 1
    assert len({tuple(each[: audit.stable_to + 1]) for each in leaders}) > 1


def test_a_cap_counts_once_news_reaches_it(tmp_path):
    news = "date,team,layer,points,until\n2026-06-11,Spain,injuries,-60,2026-07-19\n"
    (feed := tmp_path / "news.csv").write_text(news)
    audit = fb.audit(**CUP, feeds=feed, only="matchday,injuries", sims=8000)
    lifted = row(audit.ablation, "injuries")
    assert lifted["most_moved"] == "Spain" and lifted["change"] > 0 and lifted["beyond_noise"]
    applied = audit.sensitivity.filter("applies")
    assert applied["scenario"].to_list() == [
        *(f"matchday.caps.injuries = {cap}" for cap in (12.5, 37.5)),
        "matchday.caps.in_all = 17.5",
        "matchday.caps.with_live_form = 22.5",
    ]
    assert np.sign(applied["change"][:2]).to_list() == [1, -1]


def test_a_cup_can_be_audited_before_its_draw(tmp_path):
    (cup := tmp_path / "cup.toml").write_text(
        'title = "Cup"\npool = "england"\nstart = 2027-01-09\n'
        'tiers = [["Arsenal", "Chelsea"], ["Bromley", "Barnet"]]\n'
        '[[rounds]]\nname = "Semi-final"\n[[rounds]]\nname = "Final"\n'
    )
    audit = fb.audit(cup, only="travel,dispersion", sims=SIMS)
    assert audit.travel.is_empty() and "venues" in audit.no_travel
    assert audit.teams["p"].sum() == pytest.approx(1)
    assert {*audit.teams["team"][:2]} == {"Arsenal", "Chelsea"}


def test_the_standard_error_is_that_of_independent_blocks():
    counts = np.random.default_rng(0).binomial(100, 0.3, (2, BLOCKS, 3))
    first, second = (Hits(each, np.full(BLOCKS, 100)) for each in counts)
    differences = (counts[0] - counts[1]) / 100
    change, error = first.less(second)
    assert change == pytest.approx(differences.mean(axis=0))
    assert error == pytest.approx(differences.std(axis=0, ddof=1) / BLOCKS**0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"competition": "euro-2024"}, "is over"),
        ({"competition": "asian-cup-2027", "event": "glory"}, "Give champion, "),
        ({"competition": "asian-cup-2027", "only": "altitud"}, 'Did you mean "altitude"'),
        ({"competition": "asian-cup-2027", "sims": 10}, "from 500"),
        ({"competition": "alpine-worlds-2027"}, "races have none"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(FormbookError, match=message):
        fb.audit(**options)


def test_the_command_prints_tables(tmp_path, printed):
    words = ["audit", "asian-cup-2027", "--only", "rho,travel,weather", "--sims", "2000"]
    text = printed(*words, "--out", "teams.csv")
    assert "rho = -0.18" in text and "Not counted: weather. It needs news from a feed." in text
    assert pl.read_csv(tmp_path / "teams.csv").height == 24
