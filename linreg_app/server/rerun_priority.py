"""Gives reruns of a page priority over slider previews, with which they share the GIL."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PRIORITY_SECONDS = 0.25
"""How long a rerun has priority, and the longest wait of a preview. A long fit thus delays none."""

_condition = threading.Condition()
_deadlines_by_thread: dict[int, float] = {}


@contextmanager
def prioritize_rerun() -> Iterator[None]:
    """Make `wait_for_reruns` block until this context exits, for at most `PRIORITY_SECONDS`."""
    with _condition:
        _deadlines_by_thread[threading.get_ident()] = time.monotonic() + PRIORITY_SECONDS
    try:
        yield
    finally:
        with _condition:
            del _deadlines_by_thread[threading.get_ident()]
            _condition.notify_all()


def wait_for_reruns() -> None:
    """Block while a rerun has priority, for at most `PRIORITY_SECONDS`."""
    wait_deadline = time.monotonic() + PRIORITY_SECONDS
    with _condition:
        while _deadlines_by_thread:
            timeout = min(max(_deadlines_by_thread.values()), wait_deadline) - time.monotonic()
            if timeout <= 0:
                return
            _condition.wait(timeout)
