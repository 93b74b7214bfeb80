"""Recovery of a tab's Workspace in the new session that follows a reload, disconnection or restart.

The tab keeps a secret token in its sessionStorage, so no URL ever gives access to an upload. It
also keeps a backup in memory, for when the server has lost the Workspace.
"""

import copy
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import msgspec
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.common.formatting import format_count
from linreg_app.server.memory_limit import compute_budget_bytes, release_unused_memory
from linreg_app.server.session_backup import decode_backup, encode_backup, encode_backup_table
from linreg_app.server.session_store import MAX_STORE_BYTES, SessionStore
from linreg_app.ui.deferred_sidebar import set_sidebar_deferrable
from linreg_app.ui.session import get_transient_state, get_workspace, set_workspace
from linreg_app.ui.streamlit_compat import (
    Component,
    expire_disconnected_sessions,
    get_session_id,
    is_session_active,
)
from linreg_app.ui.workspace import Workspace

_EVICTION_INTERVAL_SECONDS = 20
_RETURNING_BROWSER_COOKIE = "linreg_seen"
_SCRIPT = Path(__file__).with_name("session_recovery.js").read_text(encoding="utf-8")


_HANDSHAKE_KEY, _BACKUP_KEY = "session_handshake", "session_backup"

type _Token = Annotated[str, msgspec.Meta(min_length=32, max_length=128)]


class _Handshake(msgspec.Struct):
    """What a tab sends to a session that does not know it."""

    token: _Token
    """The page's own token, which still identifies the Workspace after a disconnection."""
    previous_token: _Token
    """The previous page's token, which identifies the Workspace after a reload."""
    backup: str = ""
    tables: dict[str, str] = {}


@dataclass
class _RecoveryState:
    token: str | None = None
    """The token under which this session's Workspace is stored, once the tab has sent it."""
    received_table_ids: list[str] = field(default_factory=list)
    """The tables of the backup that the tab has acknowledged."""
    is_first_run: bool = True


def restore_workspace() -> None:
    """Restore the tab's Workspace in a new session, and store the current one under its token.

    Stop the run if the tab may have a Workspace but has not sent its handshake yet.
    """
    state = get_transient_state(_RecoveryState)
    # The handshake starts the second run. Only a browser, which reports its URL, sends one.
    set_sidebar_deferrable(state.is_first_run and bool(st.context.url) and not st.query_params)
    state.is_first_run = False
    # A new nonce in each run repeats the request, in case a newer run displaced the answer.
    data = {"known_token": state.token, "nonce": None if state.token else uuid4().hex}
    with st.container(key="session_token"):
        _register_component()(
            key=_HANDSHAKE_KEY,
            data=data,
            on_handshake_change=_process_handshake,
            on_reconnect_change=lambda: None,
        )
    if state.token is None and _RETURNING_BROWSER_COOKIE in st.context.cookies:
        st.stop()
    if state.token and (session_id := get_session_id()):
        get_session_store().save_session(state.token, get_workspace(), session_id)


def send_backup() -> None:
    """Send the tab a backup of the Workspace. Call this at the end of a run."""
    state = get_transient_state(_RecoveryState)
    if state.token is None:
        return

    def acknowledge_tables() -> None:
        table_ids = st.session_state.get(_BACKUP_KEY, {}).get("table_ids")
        state.received_table_ids = table_ids if isinstance(table_ids, list) else []

    backup, tables = encode_backup(get_workspace())
    table_contents = {
        table_id: None if table_id in state.received_table_ids else encode_backup_table(table)
        for table_id, table in tables.items()
    }
    state.received_table_ids = [key for key in state.received_table_ids if key in tables]
    with st.container(key="session_backup_container"):
        _register_component()(
            key=_BACKUP_KEY,
            data={"backup": backup, "tables": table_contents},
            on_table_ids_change=acknowledge_tables,
        )


def _register_component() -> Component:
    return st.components.v2.component("linreg_session_recovery", js=_SCRIPT)


def _process_handshake() -> None:
    state, store = get_transient_state(_RecoveryState), get_session_store()
    try:
        handshake = msgspec.convert(st.session_state[_HANDSHAKE_KEY].get("handshake"), _Handshake)
    except msgspec.ValidationError:
        return
    if state.token:
        return
    workspace = store.restore_session(handshake.token)
    if workspace := workspace or store.restore_session(handshake.previous_token):
        # The original may still be in use, as with a duplicated tab.
        set_workspace(copy.copy(workspace))
    elif handshake.backup:
        _restore_backup(handshake)
    state.token = handshake.token


def _restore_backup(handshake: _Handshake) -> None:
    try:
        workspace, lost_slide_count = decode_backup(handshake.backup, handshake.tables)
    except ValueError, RecursionError:
        notice = "The server was restarted, and cannot read this tab's settings and talks."
        st.toast(notice, duration="infinite")
        return
    set_workspace(workspace)
    if lost_slide_count:
        slides = format_count(lost_slide_count, "scene")
        notice = f"The server was restarted. The data of {slides} was too large to restore."
        st.toast(notice, duration="infinite")


def _strip_caches(workspace: Workspace) -> Workspace:
    analysis, stripped = workspace.analysis, copy.copy(workspace)
    stripped.analysis = Analysis(copy.replace(analysis.table), analysis.study)
    return stripped


# Created at import, because concurrent first calls of a cached function could each create a store.
_SESSION_STORE = SessionStore(
    is_session_active, _strip_caches, max_bytes=min(MAX_STORE_BYTES, compute_budget_bytes() // 4)
)


@cache
def get_session_store() -> SessionStore[Workspace]:
    """Return the process's store. The first call starts its eviction thread."""

    def evict_periodically() -> None:
        while True:
            time.sleep(_EVICTION_INTERVAL_SECONDS)
            if _SESSION_STORE.evict_entries() + expire_disconnected_sessions():
                release_unused_memory()

    threading.Thread(target=evict_periodically, name="session-eviction", daemon=True).start()
    return _SESSION_STORE
