"""ASGI middleware for the app's server."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linreg_app.ui.component_scripts import PRELOADED_SCRIPT_NAMES, build_script, find_script

_IMMUTABLE = "public, max-age=31536000, immutable"


def disable_download_compression(app: ASGIApp) -> ASGIApp:
    """Wrap `app` so that downloads, which Streamlit serves from `media/`, are not compressed.

    Streamlit's gzip takes far longer than writing a large CSV file.
    """

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].split("/")[-2:-1] == ["media"]:
            scope["headers"] = [
                (name, value) for name, value in scope["headers"] if name != b"accept-encoding"
            ]
        await app(scope, receive, send)

    return handle_request


def serve_scripts(app: ASGIApp) -> ASGIApp:
    """Wrap `app` so that the components' scripts are served compressed and cacheable.

    Streamlit serves them only after a run, compresses them for each request, and gives them no
    lifetime.
    """

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        script = find_script(scope["path"]) if scope["type"] == "http" else None
        if script is None:
            await app(scope, receive, send)
            return
        headers = {"Cache-Control": _IMMUTABLE, "Vary": "Accept-Encoding"}
        content = script.source
        if "gzip" in Headers(scope=scope).get("Accept-Encoding", ""):
            content = await run_in_threadpool(lambda: script.compressed_source)
            headers["Content-Encoding"] = "gzip"
        await Response(content, headers=headers, media_type="text/javascript")(scope, receive, send)

    return handle_request


def preload_scripts(app: ASGIApp) -> ASGIApp:
    """Wrap `app` so that a browser fetches and compiles the player while Streamlit starts."""

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_links(message: Message) -> None:
            if message["type"] == "http.response.start":
                urls = [build_script(name).url for name in PRELOADED_SCRIPT_NAMES]
                links = ", ".join(f"<{url}>; rel=modulepreload" for url in urls)
                MutableHeaders(scope=message).append("Link", links)
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Headers(scope=scope).get("Accept", "")
        await app(scope, receive, send_with_links if is_page else send)

    return handle_request
