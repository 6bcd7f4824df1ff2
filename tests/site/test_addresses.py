"""An address that was once published keeps answering, and never passes for current."""

import json
import os
import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from xml.etree import ElementTree

import httpx
import polars as pl
import pytest
import yaml

import formbook as fb

WORKFLOW = Path(__file__).parents[2] / "examples/github-pages.yml"
CUP = """
title = "Gulf Trophy"
pool = "men-international"
start = 2026-11-01
groups = { A = ["Oman", "Qatar", "Iraq"] }
rounds = [{ name = "Final", ties = [{ match = 4, home = "1A", away = "2A" }] }]
"""
HEADER = "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
RESULTS = [
    f"2026-11-0{day},{match},Gulf Trophy,Manama,Bahrain,TRUE\n"
    for day, match in enumerate(
        ("Oman,Qatar,2,0", "Qatar,Iraq,0,1", "Oman,Iraq,1,0", "Oman,Iraq,0,3"), 1
    )
]
QUICK = {"sims": 200, "audit": False}


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def addresses(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def words(chart):
    return " ".join(ElementTree.fromstring(chart).itertext())


def git(*arguments):
    return subprocess.check_output(["git", *map(str, arguments)])


def run_workflow(origin, checkout, **settings):
    """Its commands, in a new clone as on a new runner. Formbook is already installed."""
    workflow = yaml.safe_load(WORKFLOW.read_text("utf-8"))
    job = workflow["jobs"]["publish"]
    git("clone", origin, checkout)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for step in job["steps"]:
        if "run" in step and not step["run"].startswith("pip install"):
            given = os.environ | path | workflow["env"] | job["env"] | step.get("env", {})
            done = subprocess.run(
                ["bash", "-e", "-c", step["run"]],
                cwd=checkout,
                env=given | settings,
                capture_output=True,
                text=True,
            )
            assert step.get("continue-on-error") or done.returncode == 0, done.stderr
    return checkout / job["steps"][-2]["with"]["path"]


def test_the_scheduled_workflow_takes_a_cup_to_its_end_and_breaks_no_address(serve, tmp_path):
    (provider := tmp_path / "provider").mkdir()
    (provider / "shootouts.csv").write_text("date,home_team,away_team,winner,first_shooter\n")
    (cup := tmp_path / "trophy.toml").write_text(CUP)
    git("init", "--bare", origin := tmp_path / "origin.git")
    settings = {
        "FORMBOOK_BASE_URL": serve(partial(Files, directory=provider)).url,
        "COMPETITION": str(cup),
        "URL": "https://example.org/cups",
    }
    sites = []
    for played in (1, 4):
        (provider / "results.csv").write_text(HEADER + "".join(RESULTS[:played]))
        os.utime(provider / "results.csv", (1e9 + played, 1e9 + played))
        sites.append(run_workflow(origin, tmp_path / f"run-{played}", **settings))
    first, second = sites

    url = serve(partial(Files, directory=second)).url
    with httpx.Client(base_url=url, trust_env=False) as client:
        assert [a for a in addresses(first) if client.get(a).status_code != 200] == []
        forecast = client.get("trophy/data/predictions.json").json()
        assert {t["team"] for t in forecast["team_predictions"] if t["p_champion"]} == {"Iraq"}
        assert "no_longer_updated" not in forecast
        assert "no_longer_updated" in client.get("trophy/data/ablation.json").json()
        assert "No longer updated" in words(client.get("trophy/charts/favourites.svg").text)
        assert 'content="https://example.org/cups/"' in client.get("/").text
    assert len(list(second.glob("trophy/archive/*"))) == 2
    kept = [(site.parent / "home/forecasts.jsonl").read_text() for site in sites]
    assert kept[1].startswith(kept[0])
    assert "Qatar" in kept[0]
    assert b"home/cache" not in git("-C", origin, "ls-tree", "-r", "HEAD")


def listed(folder, *names):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"] += names
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.fixture
def publish(tmp_path):
    """Publishes the cup after so many results, and gives its folder."""
    (cup := tmp_path / "trophy.toml").write_text(CUP)

    def after(played, **options):
        (results := tmp_path / "results.csv").write_text(HEADER + "".join(RESULTS[:played]))
        return fb.publish(cup, tmp_path / "site", results, **QUICK, **options).path / "trophy"

    return after


def test_a_kept_file_is_marked_once_and_is_current_again_when_it_is_made_again(publish):
    folder = publish(1)
    (folder / "matches/moved.html").write_text("A page that no later publish makes.")
    listed(folder, "matches/moved.html")
    before = {name: (folder / name).read_bytes() for name in addresses(folder)}
    (folder / "data/live_state.json").write_text('{"last_updated": "2026-11-02"}')
    publish(4)
    publish(4, seed=2)
    retired = json.loads((folder / "manifest.json").read_bytes())["retired"]
    assert set(retired.values()) == {"2026-11-02"}
    assert {".csv", ".html", ".svg"} <= {Path(name).suffix for name in retired}
    for name in retired:
        kept = (folder / name).read_bytes()
        if name.endswith(".svg"):
            assert words(kept).endswith(words(before[name]))
            assert kept.count(b">No longer updated. This is the chart of 2 Nov 2026.</text>") == 1
        elif name.endswith(".csv"):
            remark = {"No longer updated": pl.lit("Last published on 2026-11-02")}
            assert pl.read_csv(kept).equals(pl.read_csv(before[name]).with_columns(**remark))
        elif name.endswith(".html"):
            assert b"last published on 2 Nov 2026" in kept
            assert b"noindex" in kept
    publish(1)
    assert (folder / "charts/favourites.svg").read_bytes() == before["charts/favourites.svg"]


def test_an_edited_manifest_brings_no_outside_file_into_the_site(publish, tmp_path):
    folder = publish(1)
    (tmp_path / "private.txt").write_text("mine")
    listed(folder, "../../private.txt", str(tmp_path / "private.txt"), "deleted.csv")
    publish(1)
    assert json.loads((folder / "manifest.json").read_bytes())["retired"] == {}
    assert not list((tmp_path / "site").rglob("private.txt"))


def test_the_sites_address_and_credit_are_remembered_until_they_are_withdrawn(publish):
    def front(**options):
        return (publish(1, **options).parent / "index.html").read_text("utf-8")

    image = 'property="og:image" content="https://example.org/r%C3%A9sultats/trophy/preview.png?v='
    assert image in front(url="https://example.org/résultats/index.html", credit="<A> & B")
    assert image in (again := front())
    assert ">&lt;A&gt; &amp; B</a>" in again
    assert not re.search("example.org|A&gt;", front(url="", credit=""))
    for wrong in (
        "example.org",
        "javascript:alert(1)",
        "https://a:b@example.org",
        "https://a.b/?c",
    ):
        with pytest.raises(fb.FormbookError, match="--url"):
            publish(1, url=wrong)
