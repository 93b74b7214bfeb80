"""Tests of the video route, called as an ASGI application without a server."""

import asyncio
import io

import pytest
from PIL import Image
from starlette.applications import Starlette

from linreg_app.common.memory_budget import MemoryBudgetError
from linreg_app.server.video_encoding import MAX_FRAME_SEQUENCE_BYTES, VIDEO_FORMATS
from linreg_app.server.video_route import FRAME_SEQUENCE_MEDIA_TYPE, build_video_route
from tests.support.async_runner import run_coroutine
from tests.support.frame_sequences import build_frame_sequence
from tests.support.memory_budget import use_memory_budget

GIF = VIDEO_FORMATS["gif"]


async def post_frames(body, path="/class/linreg-film/gif", body_ready=None, **headers):
    """Return the response's status and body. The request body waits for the event `body_ready`."""
    headers = {"content_type": FRAME_SEQUENCE_MEDIA_TYPE, "content_length": len(body)} | headers
    raw_headers = [
        (name.replace("_", "-").encode(), str(value).encode()) for name, value in headers.items()
    ]
    scope = {"type": "http", "method": "POST", "path": path, "headers": raw_headers}
    messages = []

    async def receive():
        if body_ready:
            await body_ready.wait()
        return {"type": "http.request", "body": body}

    async def send(message):
        messages.append(message)

    await Starlette(routes=[build_video_route()])(scope | {"query_string": b""}, receive, send)
    return messages[0]["status"], messages[1]["body"]


@pytest.mark.parametrize(
    ("request_arguments", "expected_status"),
    [
        ({}, 400),
        ({"path": "/linreg-film/avi"}, 415),
        ({"content_type": "text/plain"}, 415),
        ({"content_length": ""}, 411),
        ({"transfer_encoding": "chunked"}, 411),
        ({"content_length": MAX_FRAME_SEQUENCE_BYTES + 1}, 413),
    ],
)
def test_video_route_rejects_invalid_request(request_arguments, expected_status):
    status, _ = run_coroutine(post_frames(b"not frames", **request_arguments))
    assert status == expected_status


def test_video_route_accepts_empty_probe():
    assert run_coroutine(post_frames(b"")) == (204, b"")


def test_video_route_serves_three_concurrent_requests_and_rejects_fourth():
    async def post_concurrently():
        body_ready = asyncio.Event()
        bodies = [build_frame_sequence(GIF, frame_count) for frame_count in (1, 2, 3, 4)]
        tasks = [asyncio.create_task(post_frames(body, body_ready=body_ready)) for body in bodies]
        await tasks[-1]
        body_ready.set()
        return [*await asyncio.gather(*tasks), await post_frames(bodies[0])]

    responses = run_coroutine(post_concurrently())
    assert [status for status, _ in responses] == [200, 200, 200, 503, 200]
    assert [Image.open(io.BytesIO(body)).n_frames for _, body in responses[:3]] == [1, 2, 3]


def test_video_route_rejects_request_past_memory_budget():
    with use_memory_budget(1000, 990):
        status, body = run_coroutine(post_frames(build_frame_sequence(GIF, 1)))
    assert (status, body.decode()) == (503, str(MemoryBudgetError()))
