"""Tasks done in this process, in others beside it, or on a cluster, with the same results.

A task carries all its data: it may run on a machine that has none of the user's files.
"""

import os
import pickle
import signal
import sys
import threading
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from formbook.errors import FormbookError
from formbook.work import progress

if TYPE_CHECKING:
    from formbook.work.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

Start = Callable[[Callable[[], Any]], Callable[[], Any]]

WORTH_PROCESSES = 3.0
"""Seconds that sharing must save. A process needs one or two to start and load its kernels."""

_cluster: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)
_limit: ContextVar[int | None] = ContextVar("limit", default=None)


@dataclass(frozen=True)
class Job(Generic[Result]):
    """Independent tasks, a guess at the seconds that each takes, and what their results make."""

    tasks: Sequence[Callable[[], Any]]
    seconds: Sequence[float]
    finish: Callable[[list[Any]], Result]

    def then(self, step: Callable[[Result], Item]) -> "Job[Item]":
        return Job(self.tasks, self.seconds, lambda results: step(self.finish(results)))

    def run(self, label: str) -> Result:
        saving = sum(self.seconds) - max([*self.seconds, sum(self.seconds) / cores()])
        return self.finish(each(_call, self.tasks, label, saving))


def together(jobs: Sequence[Job[Result]]) -> Job[list[Result]]:
    def finish(results: list[Any]) -> list[Result]:
        rest = iter(results)
        return [job.finish([next(rest) for _ in job.tasks]) for job in jobs]

    tasks = [task for job in jobs for task in job.tasks]
    return Job(tasks, [seconds for job in jobs for seconds in job.seconds], finish)


def cores() -> int:
    """How many of this machine's cores the work in hand may use."""
    if hasattr(os, "sched_getaffinity"):
        return _limit.get() or len(os.sched_getaffinity(0))
    return _limit.get() or os.cpu_count() or 1


def on_cluster() -> bool:
    return _cluster.get() is not None


@contextmanager
def workers(scheduler: str | None, threads: int | None = None) -> Iterator[None]:
    """Within this, tasks go to a Dask scheduler's workers, or else to so many local cores."""
    cluster = None
    if scheduler is not None:
        from formbook.work.cluster import connect

        cluster = connect(scheduler)
    chosen, limited = _cluster.set(cluster), _limit.set(threads)
    try:
        yield
    finally:
        _cluster.reset(chosen)
        _limit.reset(limited)
        if cluster:
            cluster.close()


def each(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    label: str,
    saving: float = 0,
    threads: int = 1,
) -> list[Result]:
    """The task's result for each item.

    `saving` is the seconds that processes would spare, and `threads` serve where none are started.
    """
    here = not on_cluster() and saving < WORTH_PROCESSES
    results = threaded(task, items, threads) if here else sent(task, items)
    with progress.stage(label) as stage, closing(results):
        return list(stage.count(results, len(items)))


def threaded(
    task: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Kernels release the interpreter lock, so threads do what processes would, and at once."""
    if threads == 1:
        yield from map(task, items)
        return
    pool, items = ThreadPoolExecutor(threads), iter(items)
    try:
        # A few items at a time keep memory flat.
        while work := list(islice(items, 32 * threads)):
            yield from pool.map(task, work)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def ahead(threads: int) -> Iterator[Start]:
    """Gives a function that starts a task on a spare thread, and returns the way to its result.

    A task that has not begun when its result is wanted is done there and then.
    """
    pool = ThreadPoolExecutor(max(threads - 1, 1))

    def start(task: Callable[[], Any]) -> Callable[[], Any]:
        if threads == 1:
            return task
        future = pool.submit(task)
        return lambda: task() if future.cancel() else future.result()

    try:
        yield start
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def sent(task: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """Results from other processes, in the order of the items."""
    from joblib import Parallel, delayed

    cluster, packed = _cluster.get(), _pack(task)
    parallel = Parallel(
        max(cores(), 2),  # given 1, joblib would do the work here
        cluster or "loky",
        return_as="generator",
        batch_size=1,
    )
    if cluster:
        results = parallel(delayed(cluster.guarded(_run))(packed, _pack(item)) for item in items)
    else:
        calls = [delayed(_run)(packed, _pack(item)) for item in items]
        with _deaf_children():
            results = parallel(calls)
    yield from results


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS rounds differently on each number of threads, so a task that uses it takes one."""
    import scipy.linalg  # noqa: F401  (its BLAS can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def _call(task: Callable[[], Result]) -> Result:
    return task()


def _pack(thing: object) -> bytes:
    import cloudpickle

    # No worker can import a model that was given as file.py:Name, so its code travels too.
    for name in [name for name in sys.modules if name.startswith("formbook_user_")]:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    try:
        return zlib.compress(cloudpickle.dumps(thing), 1)
    except (TypeError, pickle.PicklingError) as error:
        raise FormbookError(
            f"A model cannot be sent to another process ({error}). "
            "Run it with --threads 1, and without --scheduler."
        ) from error


def _run(task: bytes, item: bytes) -> Any:
    return _unpack_once(task)(_unpack(item))


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


_unpack_once = lru_cache(1)(_unpack)  # a worker meets the same task with many items


@contextmanager
def _deaf_children() -> Iterator[None]:
    """A terminal sends Ctrl-C to every process. Those started in here leave it to their parent."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
