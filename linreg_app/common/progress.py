"""Progress reporting from long computations to the current context's listener."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

type ProgressListener = Callable[[str, float], None]
"""Receives a task name and the completed fraction. It may raise to cancel the computation."""

_current_listener: ContextVar[ProgressListener] = ContextVar(
    "progress_listener", default=lambda task_name, fraction: None
)


@contextmanager
def use_progress_listener(listener: ProgressListener) -> Iterator[None]:
    """Send to `listener` the reports of the callbacks that this thread creates inside the block."""
    token = _current_listener.set(listener)
    try:
        yield
    finally:
        _current_listener.reset(token)


def create_progress_callback(task_name: str) -> Callable[[float], None]:
    """Return a callback that reports the completed fraction of a task to the current listener.

    `task_name` is rendered as Markdown, so it must not contain user input.
    """
    return partial(_current_listener.get(), task_name)
