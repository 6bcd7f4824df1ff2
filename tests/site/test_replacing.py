import copy
import multiprocessing
import os
import sys
import threading
from dataclasses import replace

import httpx
import pytest

import formbook as fb
from formbook.forecasts.spec import ForecastSpec
from formbook.site import destination, publish
from formbook.site.destination import GENERATOR, MANIFEST, Destination, manifest
from formbook.site.gather import edition_of
from formbook.site.json_files import artefacts
from formbook.site.validation import validate


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return {name: data for name, data in found.items() if not name.startswith(".formbook-draft")}


def put(out, **pages):
    files = {name.replace("_", "/"): text.encode() for name, text in pages.items()}
    files[MANIFEST] = manifest(files, {"card": {}})
    Destination(out).replace({"cup": files}, GENERATOR.encode())


@pytest.fixture(params=["in one step", "in two"])
def exchange(request, monkeypatch):
    if request.param == "in two":
        monkeypatch.setattr(destination, "_exchanged_at_once", lambda *_: False)


def test_a_swap_replaces_its_own_files_and_no_others(tmp_path, exchange):
    put(tmp_path, teams_old="1", teams_kept="1", archive_first="1")
    theirs = {"CNAME": b"a", "cup/notes.txt": b"b", "cup/teams/photo.jpg": b"c"}
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    put(tmp_path, teams_kept="2", archive_second="2")
    found = contents(tmp_path)
    del found["index.html"], found[f"cup/{MANIFEST}"]
    ours = {"cup/teams/kept": b"2", "cup/archive/first": b"1", "cup/archive/second": b"2"}
    assert found == theirs | ours


@pytest.mark.parametrize("name", ["index.html", "cup", "cup/page", "cup/teams"])
def test_a_file_in_the_way_is_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(fb.FormbookError, match="did not write it"):
        put(tmp_path, page="1", teams_a="1")
    assert contents(tmp_path) == {name: b"mine"}


def _die_at(step, out):
    def count(event, _):
        nonlocal step
        if event.startswith(("open", "os.", "shutil.")) and (step := step - 1) < 0:
            os._exit(9)

    sys.addaudithook(count)
    put(out, a="2", teams_b="2")


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_publish_killed_at_any_step_leaves_one_whole_site(tmp_path, exchange):
    put(tmp_path / "new", a="2", teams_b="2")
    seen = []
    for step in range(200):
        put(out := tmp_path / str(step), a="1", teams_b="1", teams_c="1")
        old, new = contents(out / "cup"), contents(tmp_path / "new/cup")
        process = multiprocessing.get_context("fork").Process(target=_die_at, args=(step, out))
        process.start()
        process.join()
        if not (out / "cup").exists():
            assert not destination._exchanged_at_once(bytes(out), bytes(out))
            Destination(out)
        seen.append([old, new].index(contents(out / "cup")))
        if process.exitcode == 0:
            break
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)


def test_each_publish_keeps_a_dated_copy_and_a_failed_one_changes_nothing(inputs, tmp_path):
    cup, results, _ = inputs["cup"]
    out, options = tmp_path / "out", {"sims": 100, "as_of": "2020-06-01", "audit": False}
    for seed in (1, 2, 2):
        fb.publish(cup, out, results, seed=seed, **options)
    before = contents(out)
    copies = [data for name, data in before.items() if name.startswith("odd/archive/20")]
    assert len(copies) == 2
    assert before["odd/data/predictions.json"] in copies
    assert b"<table" in before["index.html"]
    with pytest.raises(fb.FormbookError, match="Unknown competition"):
        fb.publish([cup, "no-such-cup"], out, results, seed=3, **options)
    assert contents(out) == before


@pytest.fixture(scope="module")
def edition(inputs, tmp_path_factory):
    cup, results, _ = inputs["cup"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMBOOK_HOME", str(tmp_path_factory.mktemp("home")))
        return edition_of(ForecastSpec(cup, results, sims=500, as_of="2020-06-07"), "", False, None)


def _coming(cup):
    return next(match for match in cup["match_predictions"] if not match["locked_score"])


def _swap_rounds(cup):
    for team in cup["team_predictions"]:
        team["p_reach_sf"], team["p_reach_final"] = team["p_reach_final"], team["p_reach_sf"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda cup: cup["team_predictions"][0].update(p_champion=0.0), "p_champion: the sum"),
        (lambda cup: cup["team_predictions"][0].update(p_finish_1st_group=0.123), "group places"),
        (lambda cup: _coming(cup).update(p_draw=0.9), "The outcomes of"),
        (lambda cup: _coming(cup).update(p_draw=None), "the sum is nan"),
        (_swap_rounds, "p_reach_final is above p_reach_sf"),
        (lambda cup: cup["team_predictions"][0].update(elo=float("inf")), "elo is inf"),
        (lambda cup: cup.update(annex_c_misses=2), "missed 2 times"),
        (lambda cup: cup["provenance"].update(cutoff="2020-06-05"), "not before the cutoff"),
        (lambda cup: cup.pop("rounds"), "rounds: Field required"),
    ],
)
def test_the_validator_names_what_is_wrong(edition, spoil, message):
    validate(edition, artefacts(edition))
    spoilt = replace(edition, forecast=copy.deepcopy(edition.forecast))
    spoil(spoilt.forecast)
    with pytest.raises(fb.FormbookError, match=message):
        validate(spoilt, artefacts(spoilt))


def test_the_server_shows_the_site_on_loopback_and_nothing_hidden(tmp_path):
    put(tmp_path, page="shown")
    (tmp_path / ".env").write_text("hidden")
    with publish.server(tmp_path, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host, port = server.server_address
        with httpx.Client(base_url=f"http://{host}:{port}", trust_env=False) as client:
            assert (host, client.get("/cup/page").text) == ("127.0.0.1", "shown")
            assert client.get("/%2Eenv").status_code == 404
            assert client.get("/cup/page", headers={"Host": "example.test"}).status_code == 404
        server.shutdown()
