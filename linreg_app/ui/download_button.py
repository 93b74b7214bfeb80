"""Download buttons whose file is built at the click, and that show every failure.

`st.download_button` is not used, because it drops a click that overlaps a rerun and shows no error.
Here a click adds a request to the state of one hidden component, the channel. The request stays
there until the browser has fetched the file, so neither a rerun nor a closed menu loses it.
"""

import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import streamlit as st

from linreg_app.analysis.transforms import FitError
from linreg_app.common.error_logging import log_unexpected_error
from linreg_app.common.memory_budget import MemoryBudgetError, reserve_memory
from linreg_app.ui.component_scripts import register_component
from linreg_app.ui.session import get_analysis, get_transient_state
from linreg_app.ui.streamlit_compat import publish_file

_TABLE_COPIES_PER_FILE = 6
_download_component = register_component("download")


class Download(NamedTuple):
    """The file that a button offers."""

    file_name: str
    build_content: Callable[[], bytes | str]


class _BuildResult(NamedTuple):
    file_name: str = ""
    content: bytes = b""
    error_message: str = ""


@dataclass
class _DownloadState:
    downloads_by_key: dict[str, Download] = field(default_factory=dict)
    """The buttons rendered since the last full run ended."""
    page_downloads_by_key: dict[str, Download] = field(default_factory=dict)
    """The buttons of the last full run."""
    builds_by_request_id: dict[str, Future[_BuildResult]] = field(default_factory=dict)


def build_file_name(title: str, suffix: str) -> str:
    """Return the words of `title` and then `suffix`, joined by hyphens.

    For example, "House prices.csv" and "report.html" give "house-prices-report.html".
    """
    stem = re.sub(r"\.[a-zA-Z]\w{0,3}$", "", title).lower()
    words = re.findall(r"\w+", stem[:60])
    if words[-1:] == [suffix.partition(".")[0]]:  # "My talk" gives "my-talk.html".
        words.pop()
    return "-".join([*words, suffix])


def render_download_button(
    label: str,
    file_name: str,
    build_content: Callable[[], bytes | str],
    help_text: str,
    *,
    disabled_reason: str = "",
    appearance: Literal["small", "normal", "primary"] = "small",
    width: Literal["content", "stretch"] = "content",
) -> None:
    """Render a button that downloads the result of `build_content` as `file_name`.

    `build_content` runs in another thread, so it must close over its inputs and never read session
    state. The user sees the message of a FitError that it raises. A non-empty `disabled_reason`
    disables the button and replaces `help_text`.
    """
    key = f"export_{label.lower().replace(' ', '_')}"
    get_transient_state(_DownloadState).downloads_by_key[key] = Download(file_name, build_content)
    message = {
        "key": key,
        "label": label,
        "file_name": file_name,
        "help_text": disabled_reason or help_text,
        "is_disabled": bool(disabled_reason),
        "appearance": appearance,
    }
    _download_component(key=key, data=message, width=width)


def get_rendered_downloads() -> dict[str, Download]:
    """Return the downloads whose buttons this run has rendered, by key."""
    return get_transient_state(_DownloadState).downloads_by_key


def render_download_channel() -> None:
    """Answer the requests of all download buttons. Call it once in each run, after the buttons."""
    state = get_transient_state(_DownloadState)
    state.page_downloads_by_key, state.downloads_by_key = state.downloads_by_key, {}
    with st.container(key="download_channel"):
        _answer_requests()


# A fragment's rerun waits for a run in progress, so a file includes an edit made just before.
@st.fragment
def _answer_requests() -> None:
    state = get_transient_state(_DownloadState)
    downloads_by_key = state.page_downloads_by_key | state.downloads_by_key
    keys_by_request_id = st.session_state.get("download_requests", {}).get("requests") or {}
    byte_count = get_analysis().table.estimate_work_bytes(_TABLE_COPIES_PER_FILE)
    # A run that supersedes this one finds the build in `state`, and does not start it again.
    with ThreadPoolExecutor(1) as executor:
        builds = state.builds_by_request_id = {
            request_id: state.builds_by_request_id.get(request_id)
            or executor.submit(_build_file, downloads_by_key.get(key), byte_count)
            for request_id, key in keys_by_request_id.items()
        }
    responses = {}
    for index, (request_id, build) in enumerate(builds.items()):
        file_name, content, error_message = build.result()
        url = "" if error_message else publish_file(content, f"download_{index}")
        responses[request_id] = {"file_name": file_name, "url": url, "error": error_message}
    _download_component(
        key="download_requests", data={"responses": responses}, on_requests_change=lambda: None
    )


def _build_file(download: Download | None, reserved_bytes: int) -> _BuildResult:
    if download is None:
        return _BuildResult(error_message="The page changed first. Press the button again.")
    try:
        with reserve_memory(reserved_bytes, "computation"):
            content = download.build_content()
    except (FitError, MemoryBudgetError) as error:
        return _BuildResult(error_message=str(error))
    except Exception as error:
        log_unexpected_error(error)
        return _BuildResult(error_message="An unexpected error occurred on the server.")
    data = content.encode() if isinstance(content, str) else content
    return _BuildResult(download.file_name, data)


def capture_fit_error_message(operation: Callable[[], object]) -> str:
    """Call `operation`, and return the message of the FitError that it raises, or "".

    Callers check the preconditions of a download with it, to disable the button in advance.
    """
    try:
        operation()
    except FitError as error:
        return str(error)
    return ""
