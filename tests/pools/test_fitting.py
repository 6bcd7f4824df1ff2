"""Snapshots, refits and cached fits are different routes to the same model."""

import os
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook.data import cache
from formbook.goals.dynamic import Dynamic
from formbook.pools import snapshot

POOL = "men-international"


@pytest.fixture(scope="module")
def files(shared):
    names = ("results.csv", "results_supplement.csv", "shootouts.csv")
    return [shared / "data" / "international" / name for name in names]


@pytest.fixture
def absorbed(monkeypatch):
    """How many rows each call of the dynamic model has learned from."""
    counts, absorb = [], Dynamic.absorb
    monkeypatch.setattr(
        Dynamic, "absorb", lambda m, rows: counts.append(len(rows)) or absorb(m, rows)
    )
    return counts


def row(day, home, away, home_score, away_score, **more):
    names = ("date", "home_team", "away_team", "home_score", "away_score")
    return pl.DataFrame(
        [dict(zip(names, (day, home, away, home_score, away_score), strict=True)) | more]
    )


def chances(results=(), **keys):
    game = fb.match("Spain", "Argentina", results, pool=POOL, neutral=True, **keys)
    return [game.p_home, game.p_draw, game.provenance.results]


def test_the_shipped_snapshot_is_what_the_command_builds(files, tmp_path):
    folder, recent = files[0].parent / "recent", tmp_path / "recent.csv"
    lines = (folder / "results.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    recent.write_text("".join(x for x in lines if "2026-09-18,Vietnam" not in x), encoding="utf-8")
    built = fb.snapshot(
        files,
        pool=POOL,
        out=tmp_path / "built.npz",
        checkpoints=["2026-06-11"],
        recent=[recent, folder / "shootouts.csv"],
        coverage=snapshot.shipped(POOL).coverage,
    )
    with np.load(built) as new, np.load(snapshot.FOLDER / f"{POOL}.npz") as old:
        assert sorted(new) == sorted(old)
        assert snapshot.TeamSnapshot(built)._manifest == snapshot.shipped(POOL)._manifest
        for name in set(new) - {"manifest"}:
            if new[name].dtype.kind == "f":
                np.testing.assert_allclose(new[name], old[name], atol=1e-6, err_msg=name)
            else:
                assert np.array_equal(new[name], old[name]), f"{name}: run `make snapshot`"
    assert snapshot.TeamSnapshot(built).checkpoints[-1].results == 49_520 + 13 + 323


def test_the_eve_checkpoint_and_the_world_cup_give_the_last_checkpoint():
    final = row("2026-07-19", "Spain", "Argentina", 1, 0)
    changed = final.with_columns(home_score=0, away_score=3)
    last = chances(as_of="2026-08-01")
    assert chances(final, as_of="2026-08-01") == last
    assert chances(changed, as_of="2026-08-01")[0] < last[0] - 0.02
    # An extra match between strangers forces the replay and tells next to nothing of these two.
    replay = chances(row("2026-06-12", "Tuvalu", "Kiribati", 1, 1), as_of="2026-08-01")
    assert replay == pytest.approx([*last[:2], last[2] + 1], abs=1e-3)


@pytest.mark.parametrize("day", ["2022-12-18", "2022-12-19"])
def test_a_result_that_the_snapshot_holds_is_not_counted_again(day, absorbed):
    assert chances(row(day, "France", "Argentina", 3, 3)) == chances()
    assert not absorbed


def test_the_whole_history_laid_over_the_snapshot_changes_nothing(files, absorbed):
    assert chances(files[0]) == chances()
    assert not absorbed


def test_later_results_go_on_top_in_date_order(absorbed):
    one, two = (
        row("2026-12-01", "Spain", "Chile", 0, 2),
        row("2026-12-09", "Chile", "Argentina", 0, 4),
    )
    assert chances([one, two]) == chances([two, one])
    assert absorbed == [2, 2]


@pytest.mark.parametrize(
    "keys",
    [{"as_of": "2022-11-20"}, {"results": row("2022-12-18", "Argentina", "France", 0, 1)}],
)
def test_the_past_needs_a_history_and_says_so(keys):
    with pytest.raises(fb.FormbookError, match="formbook update men-international"):
        chances(**keys)


def test_with_the_history_the_past_is_refitted(files):
    before = fb.forecast("world-cup-2022", files, as_of="2022-11-20", sims=1000)
    after = fb.forecast("world-cup-2022", sims=1000)
    assert (before.completed, before.provenance.results_to) == (0, date(2022, 11, 19))
    opener = [cup.matches["p_home_win"][0] for cup in (before, after)]
    assert opener[0] == pytest.approx(opener[1], abs=1e-6)

    game = fb.match(
        "Spain", "Argentina", [files[0], row("2022-12-18", "Argentina", "France", 0, 1)], pool=POOL
    )
    assert game.provenance.results == 49_520 + 323  # and the shipped recent ones
    assert any("without 13 results" in note for note in game.notes)


@pytest.fixture
def league():
    rng = np.random.default_rng(0)
    sides = np.array([rng.permutation(12) for _ in range(120)]).reshape(-1, 2)
    return pl.DataFrame(
        {
            "date": [date(2020, 1, 1) + timedelta(7 * (k // 6)) for k in range(len(sides))],
            "home_team": [f"Club {k}" for k in sides[:, 0]],
            "away_team": [f"Club {k}" for k in sides[:, 1]],
            "home_score": rng.poisson(1.5, len(sides)),
            "away_score": rng.poisson(1.1, len(sides)),
        }
    )


def test_a_cached_fit_is_extended_and_equals_a_refit(league, absorbed, monkeypatch, tmp_path):
    fb.ratings(results=league[:-3])
    absorbed.clear()
    extended = fb.ratings(results=league).to_dict()
    assert absorbed == [6]
    monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path / "other"))
    assert fb.ratings(results=league).to_dict() == extended
    assert sum(absorbed) == 6 + len(league)


def test_a_changed_result_misses_the_cache(league):
    before = fb.ratings(results=league)
    league[0, "home_score"] += 5
    after = fb.ratings(results=league)
    assert not after.teams.equals(before.teams)
    assert after.provenance.data_hash != before.provenance.data_hash


def test_a_simulation_is_cached_on_everything_that_it_depends_on(home):
    def run(**keys):
        return fb.forecast("asian-cup-2027", **{"sims": 1000, **keys}).teams

    first = run()
    assert run(threads=1).equals(first)
    assert len(cache.keys("simulation")) == 1
    changes = [{"seed": 1}, {"sims": 1001}, {"rho": 0.1}, {"model": "elo"}]
    changes.append({"results": row("2026-12-01", "Japan", "Iran", 0, 1)})
    assert not any(run(**change).equals(first) for change in changes)


@pytest.mark.parametrize("damage", ["cut", "flipped", "pickle", "another"])
def test_a_damaged_entry_is_a_miss(home, damage):
    cache.save("entry", {"numbers": np.arange(1000)})
    assert cache.load("entry")["numbers"].sum() == 499_500
    path = home / "cache" / "entry.npz"
    data = path.read_bytes()
    if damage == "pickle":
        np.savez(path, contents=np.array(["entry", "numbers"]), numbers=np.array([{}], object))
    elif damage == "another":
        cache.save("other", {"numbers": np.arange(3)})
        path.with_stem("other").replace(path)
    else:
        path.write_bytes(data[:4000] + (b"" if damage == "cut" else b"\xff" + data[4001:]))
    assert cache.load("entry") is None


def test_the_cache_is_bounded_and_never_fails(home, monkeypatch):
    (home / "cache").mkdir(parents=True)
    for age in range(4):
        with (path := home / "cache" / f"entry-{age}.npz").open("wb") as file:
            file.truncate(cache.MAX_BYTES // 3)  # a sparse file, which fills no disk
        os.utime(path, (10 - age, 10 - age))
    cache.save("entry-new", {"numbers": np.arange(1000)})
    assert cache.keys("entry") == {"entry-new", "entry-0", "entry-1"}
    (home / "file").touch()
    monkeypatch.setenv("FORMBOOK_HOME", str(home / "file"))
    cache.save("entry", {"numbers": np.arange(3)})
    assert cache.load("entry") is None
