"""All Python code that depends on Streamlit's private modules or undocumented behavior.

`tests/ui/test_streamlit_compat.py` checks each assumption, so run it after upgrading Streamlit.
Selectors for Streamlit's DOM are in `streamlit_overrides.css` and `streamlit_dom.js`.
"""

import importlib
import inspect
import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import delta_generator, net_util, runtime
from streamlit.components.v2.types import ComponentRenderer
from streamlit.delta_generator import DeltaGenerator
from streamlit.errors import FragmentHandledException
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
lazy from streamlit.testing.v1 import AppTest as AppTest
lazy from streamlit.testing.v1.element_tree import Block as Block
lazy from streamlit.testing.v1.element_tree import Widget as Widget
lazy from streamlit.web import cli
lazy from streamlit.web.server import server_util

type Component = ComponentRenderer
type Container = DeltaGenerator

ERROR_LOGGERS = (logging.getLogger("streamlit.error_util"), logging.getLogger("uvicorn.error"))
"""The loggers of the uncaught exceptions of scripts and of HTTP routes."""

_run_callback = SessionState._run_callback_and_record_rerun

UPLOAD_PATH = "/_stcore/upload_file/"
"""The part of the URL path that identifies the PUT request of an upload."""

EVENT_TRIGGER_NAMES = tuple(f"event{index}" for index in range(8))
"""A component sends its events under these names in rotation.

Streamlit keeps one value for each trigger in a rerun, so a single name would lose events.
"""


def build_event_callbacks(key: str, on_event: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    """Return the keyword arguments that pass each event of the component `key` to `on_event`."""

    def dispatch_event(trigger_name: str) -> None:
        event = st.session_state[key].get(trigger_name)
        if isinstance(event, dict):
            on_event(dict(event))

    return {f"on_{name}_change": partial(dispatch_event, name) for name in EVENT_TRIGGER_NAMES}


def set_callback_error_handler(on_error: Callable[[Exception], None]) -> None:
    """Pass an exception in any widget's callback to `on_error`, and then run the whole page.

    Streamlit otherwise skips the run, which leaves the page empty.
    """

    def run_callback(state: SessionState, votes: Any, callback: Callable[[], None]) -> None:
        def run_guarded() -> None:
            try:
                callback()
            except Exception as error:
                on_error(error)
                st.rerun()

        _run_callback(state, votes, run_guarded)

    SessionState._run_callback_and_record_rerun = run_callback  # type: ignore[assignment]


def is_reported_fragment_error(error: Exception) -> bool:
    """Return whether `error` stands for one that Streamlit has passed to `on_script_error`."""
    return isinstance(error, FragmentHandledException)


def is_widget_rendered(key: str) -> bool:
    """Return whether the element `key` is on the page. Streamlit drops the key of any other."""
    return key in st.session_state


def get_session_id() -> str | None:
    """Return the id of the current session, or None outside a script run."""
    context = get_script_run_ctx()
    return context.session_id if context else None


def is_session_active(session_id: str) -> bool:
    """Return whether a browser is connected to the session `session_id`."""
    return runtime.exists() and runtime.get_instance().is_active_session(session_id)


def list_session_values(key: str) -> list[Any]:
    """Return the value of `key` in the state of each session that has it, connected or not."""
    sessions = runtime.get_instance()._session_mgr.list_sessions()
    states = [info.session.session_state for info in sessions]
    return [state[key] for state in states if key in state]


def expire_disconnected_sessions() -> int:
    """Drop the sessions that are past `server.disconnectedSessionTTL`, and return their count.

    Streamlit has no timer for this: it drops them only when another session disconnects.
    """
    if not runtime.exists():
        return 0
    manager: Any = runtime.get_instance()._session_mgr
    with manager._storage_lock:
        sessions = [info.session for _, info in manager._session_storage._cache.expire()]
    # A variable of the runtime's message loop keeps the last session alive, so each is emptied.
    for session in sessions:
        session.shutdown()
        session._session_state = SessionState()  # Its `clear` would keep the callbacks.
        session._fragment_storage.clear()
    return len(sessions)


def get_server_url(host: str) -> str:
    """Return the app's URL on `host`, with the port that the server has bound."""
    return server_util.get_url(host)


def disable_address_lookups() -> None:
    """Keep Streamlit from asking an outside host for this machine's address.

    It does so for each WebSocket whose origin differs from its host, as behind some proxies.
    """
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def warm_up_streamlit() -> None:
    """Spare the first run the one-time work that Streamlit does in it."""
    # To decide on a warning about bare mode, the first element resolves the path of every module.
    delta_generator._use_warning_has_been_displayed = True
    # `declare_component` looks up its caller's module, which first indexes every module by path.
    inspect.getmodule(inspect.currentframe())
    for module_name in ("streamlit.emojis", "streamlit.material_icon_names"):
        importlib.import_module(module_name)


def release_uploaded_file(file_id: str) -> None:
    """Free the upload `file_id`, which Streamlit otherwise holds until the session ends."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def publish_file(content: bytes, slot_id: str) -> str:
    """Serve `content`, and return its URL relative to the page.

    Streamlit frees it after the session's next full run, or when `slot_id` is used again.
    """
    file_manager = runtime.get_instance().media_file_mgr
    url = file_manager.add(content, "application/octet-stream", slot_id, None, True)
    return url.removeprefix("/")


def disable_upload_spooling() -> None:
    """Keep uploads in memory. By default Starlette writes one over 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = 0


def run_with_selected_label(app: AppTest, widget: Any, label: str) -> AppTest:
    """Rerun `app` with the option `label` of `widget` selected. AppTest accepts only values."""
    states = WidgetStates()
    state = states.widgets.add(id=widget.id)
    if widget.type in ("radio", "selectbox"):
        state.string_value = label
    else:
        state.string_array_value.data.append(label)
    return app._run(states)


def find_text_font() -> Path:
    """Return the WOFF2 file of Streamlit's text font, Source Sans."""
    return next(Path(st.__file__).parent.glob("static/static/media/SourceSansVF-Upright*.woff2"))


def run_streamlit_command(arguments: Sequence[str]) -> None:
    """Run the `streamlit` command with `arguments` in this process."""
    cli.main(arguments, prog_name="streamlit")
