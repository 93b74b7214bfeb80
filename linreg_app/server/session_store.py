"""A store that holds each tab's state after its session ends, within time and memory limits."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from linreg_app.common.memory import estimate_size_bytes

SESSION_TTL_SECONDS = 30 * 60
MAX_STORE_BYTES = 512 * 2**20


@dataclass
class _Entry[State]:
    state: State
    session_id: str
    disconnect_time: float | None = None
    size_bytes: int = 0


class SessionStore[State]:
    """A thread-safe mapping from secret tokens to session states.

    Parameters
    ----------
    is_session_active
        Returns whether the session with a given id is still connected.
    strip_caches
        Returns a state without the parts that can be recomputed. It is applied after a session has
        disconnected.
    ttl_seconds, max_bytes
        The limits on the age and on the total size of the states of disconnected sessions.
    """

    def __init__(
        self,
        is_session_active: Callable[[str], bool],
        strip_caches: Callable[[State], State],
        ttl_seconds: float = SESSION_TTL_SECONDS,
        max_bytes: int = MAX_STORE_BYTES,
    ) -> None:
        self._is_session_active, self._strip_caches = is_session_active, strip_caches
        self._ttl_seconds, self._max_bytes = ttl_seconds, max_bytes
        self._entries: dict[str, _Entry[State]] = {}
        self._lock = threading.Lock()

    def save_session(self, token: str, state: State, session_id: str) -> None:
        """Store `state`, which belongs to the session `session_id`, under `token`."""
        with self._lock:
            self._entries[token] = _Entry(state, session_id)

    def restore_session(self, token: str) -> State | None:
        """Return the state stored under `token`, or None.

        Remove the entry unless its session is still connected, as with a duplicated tab.
        """
        with self._lock:
            entry = self._entries.get(token)
            if entry and not self._is_session_active(entry.session_id):
                del self._entries[token]
        return entry.state if entry else None

    def evict_entries(self, now: float | None = None) -> int:
        """Remove expired entries and the oldest ones over the memory limit. Return their count.

        Entries of connected sessions are never removed. `now` defaults to `time.monotonic()`.
        """
        now = monotonic() if now is None else now
        with self._lock:
            entries = dict(self._entries)
        disconnections = []
        for token, entry in entries.items():
            if entry.disconnect_time is None and not self._is_session_active(entry.session_id):
                entry.state, entry.disconnect_time = self._strip_caches(entry.state), now
                entry.size_bytes = estimate_size_bytes(entry.state)
            if entry.disconnect_time is not None:
                disconnections.append((entry.disconnect_time, token))
        free_bytes, evicted_count = self._max_bytes, 0
        with self._lock:
            for disconnect_time, token in sorted(disconnections, reverse=True):
                entry = entries[token]
                if now - disconnect_time <= self._ttl_seconds and entry.size_bytes <= free_bytes:
                    free_bytes -= entry.size_bytes
                elif self._entries.get(token) is entry:
                    del self._entries[token]
                    evicted_count += 1
        return evicted_count
