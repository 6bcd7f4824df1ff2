"""A real scheduler and two workers on loopback, each with a folder and a store of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from seasons import season_rows

import formbook as fb
from formbook.errors import FormbookError
from formbook.work import cluster

ROWS = season_rows(clubs=6)
START = ROWS["date"][12]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Only a worker has the variable. It says that it is in mid-task, and waits there to be killed.
AVERAGE = """
import os, pathlib, time
import numpy as np
from formbook.goals.refitted import Refitted
from formbook.goals.scores import Rates

class Average(Refitted):
    name = "average"

    def fit(self, results):
        if os.environ.get("DOOMED"):
            pathlib.Path("began").touch()
            time.sleep(60)
        return results["home_score"].mean() or 1

    def forecast(self, fit, fixtures):
        return Rates.certain(np.full((fixtures.height, 2), np.log([fit, 1])))
"""


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture(scope="module")
def refusals():
    """Backtests on a scheduler with no workers and on a silent port, waiting beside the tests."""
    idle = {
        "n_workers": 0,
        "host": "127.0.0.1",
        "scheduler_port": 0,
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**idle) as empty, socket.socket() as silent, ThreadPoolExecutor(2) as beside:
        silent.bind(("127.0.0.1", 0))
        addresses = empty.scheduler_address, f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        yield {to: beside.submit(fb.backtest, ROWS, START, scheduler=to) for to in addresses}


@pytest.fixture
def start(tmp_path):
    started = []

    def start(name, kind, *words, **variables):
        (folder := tmp_path / name).mkdir()
        own = {"FORMBOOK_HOME": str(folder / "home"), "DASK_TEMPORARY_DIRECTORY": str(folder)}
        own["PYTHONPATH"] = str(Path(fb.__file__).parents[1])
        line = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *words, *LOOPBACK]
        environment = os.environ | own | variables
        started.append(
            subprocess.Popen(line, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(
    start, refusals, tmp_path, monkeypatch
):
    card = tmp_path / "scheduler.json"
    scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", card)
    address = json.loads(wait_for(lambda: card.exists() and card.read_text()))["address"]
    alone = [address, "--nthreads", "1", "--no-nanny"]
    doomed = start("doomed", "worker", *alone, DOOMED="1")
    start("survivor", "worker", *alone)
    (tmp_path / "mine.py").write_text(AVERAGE)
    models = [f"{tmp_path / 'mine.py'}:Average", "dynamic", "dixon-coles"]
    pools = {f"pool {size}": season_rows(clubs=size) for size in (6, 8, 10, 12)}
    expected = fb.backtest(pools, START, models=models).to_frame()
    with Client(address, set_as_default=False) as watcher, ThreadPoolExecutor(1) as beside:
        watcher.wait_for_workers(2, 90)
        running = beside.submit(fb.backtest, pools, START, models=models[:1], scheduler=address)
        wait_for((tmp_path / "doomed" / "began").exists)
        assert not running.done()
        doomed.kill()
        assert running.result(90).to_frame().equals(expected.filter(model=models[0]))
        assert (
            fb.backtest(pools, START, models=models, scheduler=address).to_frame().equals(expected)
        )

        def executed():
            return sum(watcher.run(lambda dask_worker: dask_worker.state.executed_count).values())

        def same(work):
            before = executed()
            remote = work(scheduler=address).to_dict()
            assert executed() > before
            monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path / "uncached"))
            assert remote == work().to_dict()
            monkeypatch.setenv("FORMBOOK_HOME", str(tmp_path / "home"))

        same(lambda **where: fb.tune(ROWS, model="elo", **where))
        same(lambda **where: fb.forecast(ROWS[:21], simulation="chronological", sims=500, **where))
        assert not (tmp_path / "survivor" / "home").exists()
        same(lambda **where: fb.audit(ROWS[:21], only="rho,pace", sims=500, **where))
        same(lambda **where: fb.audit("asian-cup-2027", only="travel", sims=500, **where))

        with monkeypatch.context() as patch, pytest.raises(FormbookError, match="another version"):
            patch.setattr(cluster.cache, "code", lambda: "older")
            fb.backtest(ROWS, START, scheduler=address)

    start("last", "worker", *alone, DOOMED="1")
    with Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, 90)
    with ThreadPoolExecutor(1) as beside:
        running = beside.submit(fb.backtest, pools, START, models=models[:1], scheduler=address)
        wait_for((tmp_path / "last" / "began").exists)
        scheduler.kill()
        with pytest.raises(FormbookError, match="was lost"):
            running.result(90)


def test_a_scheduler_that_has_no_workers_or_does_not_answer_is_named(refusals):
    faults = " has no workers", '": no scheduler answers'
    for (address, waiting), fault in zip(refusals.items(), faults, strict=True):
        with pytest.raises(FormbookError, match=address + fault):
            waiting.result(90)
    with pytest.raises(FormbookError, match="is empty"):
        fb.tune(ROWS, scheduler=" ")


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(FormbookError, match=r'pip install .*"distributed>=[\d.]+"$'):
        fb.backtest(ROWS, START, scheduler="")


def test_only_a_chronological_forecast_takes_a_scheduler():
    with pytest.raises(FormbookError, match="chronological"):
        fb.forecast("asian-cup-2027", scheduler="")
