"""Model files: team offsets, style match-ups and ensembles' weights."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from goals.leagues import OPENING_DAY, league, table
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar

from formbook import FormbookError
from formbook.evaluation.conformance import examine
from formbook.methods.additions.labels import ClusteredLabels
from formbook.methods.assembly import assemble
from formbook.methods.ensemble import stack

SQUADS = "team,date,squad\nteam 00,2020-01-01,10\nTeam 01,2020-01-01,30\nTeam 00,2021-01-01,50\n"
LABELS = "team,date,style\n" + "".join(
    f"Team {k:02},2020-01-01,{'insufficient-data' if k == 9 else 'abc'[k % 3]}\n" for k in range(10)
)
OFFSETS = '[offsets.squad]\nfile = "squads.csv"\n'
STYLES = '[styles]\nlabels = "labels.csv"\n'


@pytest.fixture
def build(tmp_path):
    (tmp_path / "squads.csv").write_text(SQUADS)
    (tmp_path / "labels.csv").write_text(LABELS)
    (tmp_path / "undated.csv").write_text("team,squad\nTeam 00,1\nTeam 01,2\n")

    def model(text, head='extends = "elo"\n'):
        (tmp_path / "m.toml").write_text(head + text)
        return assemble(tmp_path / "m.toml", kind="clubs")

    return model


def planted(extra):
    """Teams of style a score more at home to style b."""
    matches = league(rounds=360, days=2)
    home, away = (pl.col(f"{side}_team").str.tail(1).cast(int) % 3 for side in ("home", "away"))
    goals = pl.col("home_score") + extra * ((home == 0) & (away == 1))
    return matches.with_columns(goals.cast(pl.Int16))


@pytest.mark.parametrize(
    ("acts_on", "shift"),
    [("both", [-0.1, 0.1]), ("attack", [-0.05, 0.05]), ("defence", [-0.05, 0.05])],
)
def test_offsets_are_alpha_times_the_standard_score_known_before_the_match(build, acts_on, shift):
    new_year = (date(2021, 1, 1) - OPENING_DAY).days
    days = [-400, new_year, new_year + 1]
    fixtures = table(*[(day, "Team 00", "Team 01") for day in days], (0, "Team 01", "Unlisted"))
    moved = build(f'{OFFSETS}acts_on = "{acts_on}"').rates(fixtures).mean
    moved -= build("").rates(fixtures).mean
    against_average = [0.05 * (acts_on != "defence"), -0.05 * (acts_on != "attack")]
    assert_allclose(moved, [[0, 0], shift, shift[::-1], against_average], atol=1e-12)


def test_a_cutoff_hides_later_covariates_from_later_fixtures(build):
    fixture, model = table((900, "Team 00", "Team 01")), build(OFFSETS)
    hidden = model.knowing(None, date(2021, 1, 1))
    assert_allclose(model.rates(fixture).mean - hidden.rates(fixture).mean, [[0.2, -0.2]])
    assert hidden.configuration != model.configuration


def test_styles_find_a_planted_effect_and_no_other(build):
    strong, none = (build(STYLES).learn(planted(extra)).grid() for extra in (1, 0))
    cells = strong.to_frame().sort("home_offset")
    assert cells.row(-1)[:3] == ("a", "b", 9 * 20)
    assert cells["home_offset"][-1] > 0.15 > 0.08 > np.abs(none.offsets).max()
    assert strong.matches == 9 * 8 * 20  # Team 09 has no label
    assert strong.origin == "supplied"


def test_a_style_offset_is_the_mode_of_its_posterior(build):
    matches = planted(1)
    expected = build("").absorb(matches)[1].expected_goals()[:, 0]
    cell = matches["home_team"].str.contains("[036]$") & matches["away_team"].str.contains("[147]$")
    scored, expected = matches["home_score"].filter(cell).sum(), expected[cell.to_numpy()].sum()
    mode = minimize_scalar(lambda d: expected * np.exp(d) - scored * d + (d / 0.05) ** 2 / 2).x
    grid = build(STYLES + OFFSETS).learn(matches).base.grid()  # whose baseline has no offsets
    assert grid.offsets[0, 1, 0] == pytest.approx(mode, abs=1e-6)
    assert 0.55 < grid.shrinkage < 0.75  # about 400 / (400 + 160 matches of 1.4 goals)


def test_the_floor_and_the_least_matches_leave_data_out(build):
    matches = planted(0)
    floor = f"training_since = {OPENING_DAY + timedelta(360)}\n"
    assert build(STYLES + floor).learn(matches).grid().matches == 9 * 8 * 10
    empty = build(STYLES + floor + "min_matches = 181").learn(matches).grid()
    assert (empty.matches, empty.shrinkage) == (0, 1)


def test_clusters_come_from_earlier_rows_of_teams_with_enough():
    rows = [(f"T{k}", date(2020, 1, d), 30.0 + 40 * (k % 2) + k) for k in range(4) for d in (1, 2)]
    rows += [("Thin", date(2020, 1, 1), 50.0), ("T0", date(2021, 1, 1), 900.0)]
    frame = pl.DataFrame(rows, ["team", "date", "possession"], orient="row")
    labels = ClusteredLabels.read(frame, ["possession"], clusters=2, min_rows=2)
    high, low = "1: high possession", "2: low possession"
    before = dict(labels.before(date(2021, 1, 1)).table().iter_rows())
    assert before == {"T0": low, "T1": high, "T2": low, "T3": high}
    assert dict(labels.table().iter_rows())["T0"] == high
    assert labels.before(date(2020, 1, 1)).table().is_empty()


LEARNED = 'model = "ensemble"\nmembers = ["elo", "dixon-coles"]\nweights = "learned"\n'


@pytest.mark.parametrize("text", ['extends = "elo"\n' + STYLES + OFFSETS, LEARNED])
def test_composed_models_keep_the_protocol(build, text):
    matches = league(rounds=24, days=20)
    findings = examine(build(text, head=""), matches.head(100), matches.tail(20))
    assert [finding for finding in findings if finding.fault] == []


def test_stacking_recovers_a_known_mixture():
    first = np.random.default_rng(0).random(20_000) < 0.3 * 0.9 + 0.7 * 0.2
    assert_allclose(stack(np.where(first[:, None], [0.9, 0.2], [0.1, 0.8])), [0.3, 0.7], atol=0.02)


def test_learned_weights_desert_a_bad_member_but_only_afterwards(build, tmp_path):
    (tmp_path / "bad.toml").write_text('extends = "elo"\n[parameters]\nhome_points = -100\nk = 2')
    model = build(LEARNED.replace("dixon-coles", "bad.toml"), head="").learn(league(rounds=120))
    first, last = model.weights_on(pl.Series([OPENING_DAY, date(2030, 1, 1)]))
    assert first.tolist() == [0.5, 0.5]
    assert last[0] > 0.9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "m.toml"', "leads back to itself"),
        ('extends = "elo"\nmodel = "elo"', "model or extends"),
        ('extends = "bayes"\n[parameters]\nankor = 1', 'Did you mean "anchor"'),
        ('extends = "elo"\n[offsets]\nfile = "squads.csv"', r"as in \[offsets.squad\]"),
        ('extends = "elo"\n' + OFFSETS + "alpha = 5", "alpha: found 5"),
        ('extends = "elo"\n' + OFFSETS + "alfa = 5", 'Did you mean "alpha"'),
        ('extends = "elo"\n' + OFFSETS.replace("squads", "undated"), "known_from"),
        ('extends = "elo"\n' + OFFSETS + 'column = "keeper"', "needs the columns team, keeper"),
        ('extends = "elo"\n[styles]', "labels or statistics"),
        ('extends = "elo"\n[inputs]', "only boosted"),
        ('model = "ensemble"', "members: this key is missing"),
        ('model = "ensemble"\nmembers = ["elo", "ensemble"]', "cannot hold another"),
        ('model = "ensemble"\nmembers = ["elo", "m.toml"]', "leads back to itself"),
        ('extends = "ensemble"\nweights = [1, 0]', "2 numbers above 0"),
    ],
)
def test_a_faulty_model_file_is_named_with_its_mend(build, text, message):
    with pytest.raises(FormbookError, match=rf"m\.toml.*{message}"):
        build(text, head="")
