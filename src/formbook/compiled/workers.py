"""The processes that compile kernels, each tended by a thread. They end when there is no work."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import NamedTuple

from formbook.compiled.signatures import Signature
from formbook.errors import FormbookError
from formbook.work.parallel import cores

_MOST = 4
_IDLE_SECONDS = 5


class Job(NamedTuple):
    name: str
    signature: Signature
    keep: Callable[[bytes], None]  # is given the machine code first
    code: Future[bytes]


_waiting = SimpleQueue[Job]()
_unfinished = set[Future[bytes]]()
_threads = set[threading.Thread]()
_lock = threading.Lock()


def submit(job: Job) -> None:
    with _lock:
        _waiting.put(job)
        _unfinished.add(job.code)
        if sum(each.is_alive() for each in _threads) < min(len(_unfinished), cores(), _MOST):
            _threads.add(thread := threading.Thread(target=_tend, daemon=True))
            thread.start()


def _tend() -> None:
    process = None
    while job := _next_job():
        try:
            process = process if process and process.poll() is None else _start()
            job.keep(code := _compile(process, job))
        except Exception as error:  # it is raised again where the code is waited for
            _unfinished.discard(job.code)
            job.code.set_exception(error)
        else:
            _unfinished.discard(job.code)
            job.code.set_result(code)
    if process:
        process.communicate()


def _next_job() -> Job | None:
    while True:
        try:
            return _waiting.get(timeout=_IDLE_SECONDS)
        except Empty:
            with _lock:
                if _waiting.empty():
                    _threads.discard(threading.current_thread())
                    return None


def _start() -> subprocess.Popen[bytes]:
    """Numba's own optimiser is off, since `compiler.py` runs LLVM's once over the whole kernel."""
    settings = {name: each for name, each in os.environ.items() if not name.startswith("NUMBA_")}
    settings |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", "formbook.compiled.compiler"]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=settings
    )


def _compile(process: subprocess.Popen[bytes], job: Job) -> bytes:
    assert process.stdin and process.stdout
    try:
        pickle.dump((job.name, job.signature, sys.path), process.stdin)
        process.stdin.flush()
        answer = pickle.load(process.stdout)
    except (OSError, EOFError):
        process.communicate()
        answer = f"The compiler stopped with status {process.returncode}. Does Numba import?"
    if isinstance(answer, str):
        raise FormbookError(f"{job.name} could not be compiled. {answer}")
    return answer
