"""A client for Streamlit's WebSocket protocol, light enough to run thirty on one machine."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from linreg_app.ui.scene_variants import VARIANT_ROUTE_PATH
from tests.browser.support.app_driver import serve_app

_RECEIVE_TIMEOUT_SECONDS = 300
_PREVIEW_INTERVAL_SECONDS = 1 / 15
"""A browser paints about 15 previews a second, as `benchmarks.dragging` measures."""
_PREVIEW_REQUEST = (
    f"POST /{VARIANT_ROUTE_PATH} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n"
    "Content-Length: {length}\r\n\r\n{body}"
)


@contextmanager
def serve_app_with_process(**options: Any) -> Iterator[tuple[str, psutil.Process]]:
    """Serve the app with the `options` of `serve_app`, and yield its URL and its process."""
    existing_children = set(psutil.Process().children())
    with serve_app(**options) as url:
        [process] = set(psutil.Process().children()) - existing_children
        yield url, process


def generate_session_csv(session_number: int, row_count: int, feature_count: int = 3) -> bytes:
    """Return a CSV whose values and target name are unique to `session_number`."""
    rng = np.random.default_rng(session_number)
    X = rng.normal(size=(row_count, feature_count)) * (1 + session_number)
    y = session_number + X.sum(axis=1) + rng.normal(size=row_count)
    frame = pd.DataFrame(X).add_prefix("x")
    frame[f"price of session {session_number}."] = y
    return frame.to_csv(index=False, float_format="%.7g").encode()


class SessionClient:
    """One session of the app. Its methods raise RuntimeError if a page shows an exception."""

    def __init__(self, url: str, connection: ClientConnection) -> None:
        self.last_response = b""
        """The concatenated messages of the last rerun."""
        self._url, self._connection = url, connection
        self._page_name, self._session_id = "", ""
        self._widgets_by_id: dict[str, Any] = {}
        self._messages_by_hash: dict[str, ForwardMsg] = {}

    async def open_page(self, page_name: str) -> None:
        self._page_name = page_name
        await self.rerun()

    async def rerun(self, *widget_states: WidgetState) -> float:
        """Rerun the page with `widget_states`, and return the seconds until it is received."""
        request = BackMsg()
        request.rerun_script.page_name = self._page_name
        request.rerun_script.widget_states.widgets.extend(widget_states)
        request.rerun_script.cached_message_hashes.extend(self._messages_by_hash)
        self._widgets_by_id = {}
        cacheable_messages, payloads, start_time = {}, [], perf_counter()
        await self._connection.send(request.SerializeToString())
        while True:
            payload, message = await self._receive_message()
            payloads.append(payload)
            message = self._messages_by_hash[message.ref_hash] if message.ref_hash else message
            if message.metadata.cacheable:
                cacheable_messages[message.hash] = message
            self._handle_message(message)
            if (
                message.HasField("script_finished")
                and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                self._messages_by_hash, self.last_response = cacheable_messages, b"".join(payloads)
                return perf_counter() - start_time

    async def move_slider(self, key: str, fraction: float) -> float:
        """Move the select slider `key` to `fraction` of its range, and return the rerun's time."""
        slider = self.find_widget(key)
        state = WidgetState(id=slider.id)
        state.string_array_value.data.append(slider.options[int(fraction * len(slider.options))])
        return await self.rerun(state)

    async def drag_slider(self, seconds: float) -> int:
        """Request previews of the live slider for `seconds`, as a tab does. Return their count."""
        [variants_id] = re.findall(rb'"variants":\{"id":"([\w-]+)"', self.last_response)
        parts, end_time = urlsplit(self._url), perf_counter() + seconds
        reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
        preview_count = 0
        with closing(writer):
            while (start_time := perf_counter()) < end_time:
                value = 10 + 3 * preview_count % 45
                body = json.dumps({"id": variants_id.decode(), "kind": "slider", "value": value})
                writer.write(_PREVIEW_REQUEST.format(length=len(body), body=body).encode())
                headers = await reader.readuntil(b"\r\n\r\n")
                if not headers.startswith(b"HTTP/1.1 200"):
                    raise RuntimeError(f"The preview request failed: {headers!r}")
                await reader.readexactly(int(re.findall(rb"content-length: (\d+)", headers)[0]))
                preview_count += 1
                await asyncio.sleep(start_time + _PREVIEW_INTERVAL_SECONDS - perf_counter())
        return preview_count

    async def upload_file(self, file_name: str, content: bytes) -> None:
        """Upload `content` as `file_name`. The Data page must be open."""
        request = BackMsg()
        request.file_urls_request.session_id = self._session_id
        request.file_urls_request.file_names.append(file_name)
        await self._connection.send(request.SerializeToString())
        while not (message := (await self._receive_message())[1]).HasField("file_urls_response"):
            pass
        file_urls = message.file_urls_response.file_urls[0]
        await asyncio.to_thread(self._send_file, file_urls.upload_url, file_name, content)
        state = WidgetState(id=self.find_widget(r"upload_\d+").id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=file_name, size=len(content), file_id=file_urls.file_id, file_urls=file_urls
        )
        await self.rerun(state)

    def find_widget(self, key_pattern: str) -> Any:
        """Return the protobuf message of the page's widget whose key matches `key_pattern`."""
        for widget_id, widget in self._widgets_by_id.items():
            if re.search(f"-{key_pattern}$", widget_id):
                return widget
        raise LookupError(f"No widget key on /{self._page_name} matches {key_pattern!r}.")

    def _send_file(self, upload_path: str, file_name: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{self._url}/_stcore/health").cookies["_streamlit_xsrf"]
            files, headers = {"file": (file_name, content)}, {"X-Xsrftoken": token}
            http.put(self._url + upload_path, files=files, headers=headers).raise_for_status()

    async def _receive_message(self) -> tuple[bytes, ForwardMsg]:
        async with asyncio.timeout(_RECEIVE_TIMEOUT_SECONDS):
            payload = await self._connection.recv(decode=False)
        return payload, ForwardMsg.FromString(payload)

    def _handle_message(self, message: ForwardMsg) -> None:
        if message.HasField("new_session"):
            self._session_id = message.new_session.initialize.session_id
        if element_type := message.delta.new_element.WhichOneof("type"):
            element = getattr(message.delta.new_element, element_type)
            if element_type == "exception":
                raise RuntimeError(f"/{self._page_name} shows an exception: {element.message}")
            if widget_id := getattr(element, "id", ""):
                self._widgets_by_id[widget_id] = element


@asynccontextmanager
async def open_session(url: str) -> AsyncIterator[SessionClient]:
    """Yield a client that is connected to the app at `url`."""
    stream_url = url.replace("http", "ws", 1) + "/_stcore/stream"
    options: dict[str, Any] = {"max_size": None, "proxy": None, "ping_interval": None}
    async with connect(stream_url, open_timeout=60, compression=None, **options) as connection:
        yield SessionClient(url, connection)
