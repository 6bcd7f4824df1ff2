"""One line on a terminal's stderr that says how far the work in hand has come."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

_PATIENCE, _TICK = 1.0, 0.25  # seconds


class ProgressLine:
    """Its `text` may be changed while it lasts. Only the two outermost stages are shown."""

    def __init__(self, text: str) -> None:
        self.text = text

    def count(self, items: Iterable[Item], total: int) -> Iterator[Item]:
        label, self.text = self.text, f"{self.text}: 0 of {total:,}"
        for done, item in enumerate(items, 1):
            self.text = f"{label}: {done:,} of {total:,}"
            yield item


_stages: list[ProgressLine] = []


@contextmanager
def stage(text: str) -> Iterator[ProgressLine]:
    """Work that is over within a second shows nothing, and the line is wiped at the end."""
    if threading.current_thread() is not threading.main_thread() or not _on_terminal():
        yield ProgressLine(text)
        return
    over = threading.Event()
    ticker = None if _stages else threading.Thread(target=_tick, args=[over], daemon=True)
    _stages.append(ProgressLine(text))
    try:
        if ticker:
            ticker.start()
        yield _stages[-1]
    finally:
        over.set()
        if ticker:
            ticker.join()
        _stages.pop()


def _on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _tick(over: threading.Event) -> None:
    began, width = time.monotonic(), 0
    while not over.wait(_TICK if width else _PATIENCE):
        line = f"{', '.join(each.text for each in _stages[:2])} ({time.monotonic() - began:.0f} s)"
        width = max(width, len(line))
        # The cursor is left at the margin, so that a warning writes over the line.
        print(line.ljust(width), end="\r", file=sys.stderr, flush=True)
    if width:
        print(" " * (width + len("^C")), end="\r", file=sys.stderr, flush=True)
