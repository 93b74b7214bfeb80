"""Tests of the middleware for downloads and scripts."""

import gzip
import re

import pytest
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response

from linreg_app.server.middleware import (
    disable_download_compression,
    preload_scripts,
    serve_scripts,
)
from linreg_app.ui.component_scripts import build_script
from tests.support.async_runner import run_coroutine


def send_request(app, path, headers):
    """Return the headers and the body of the response of `app`."""
    messages = []

    async def send(message):
        messages.append(message)

    run_coroutine(app({"type": "http", "path": path, "headers": Headers(headers).raw}, None, send))
    return Headers(raw=messages[0]["headers"]), messages[-1]["body"]


@pytest.mark.parametrize(
    ("path", "is_download"),
    [("/media/a1.csv", True), ("/class/media/a1.csv", True), ("/media/x/page.js", False)],
)
def test_disable_download_compression_applies_only_to_downloads(path, is_download):
    content = b"1,2\n" * 1000
    app = disable_download_compression(GZipMiddleware(Response(content)))
    _, body = send_request(app, path, {"accept-encoding": "gzip"})
    assert (body == content) == is_download


@pytest.mark.parametrize(
    ("prefix", "encoding", "decode"), [("/", "gzip", gzip.decompress), ("/class/", "", bytes)]
)
def test_serve_scripts_serves_each_preloaded_url(prefix, encoding, decode):
    app = serve_scripts(preload_scripts(Response(b"page")))
    page_headers, _ = send_request(app, f"{prefix}model", {"accept": "text/html,*/*"})
    urls = re.findall(r"<(.+?)>; rel=modulepreload", page_headers["link"])
    for name, url in zip(("plotly", "player"), urls, strict=True):
        headers, body = send_request(app, prefix + url, {"accept-encoding": encoding})
        assert decode(body) == build_script(name).source
        assert headers.get("content-encoding", "") == encoding
        assert "immutable" in headers["cache-control"]


@pytest.mark.parametrize("file_name", ["player-0123456789abcdef.js", "other-0.js", ""])
def test_serve_scripts_passes_on_outdated_and_unknown_scripts(file_name):
    script = build_script("player")
    path = "/" + script.url.replace(script.file_name, file_name)
    headers, body = send_request(serve_scripts(preload_scripts(Response(b"other"))), path, {})
    assert body == b"other"
    assert "cache-control" not in headers
    assert "link" not in headers
