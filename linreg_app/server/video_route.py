"""The HTTP route that encodes a posted frame sequence as a video.

It stores nothing: a video exists only in the response to the request that sent its frames.
"""

import asyncio
from importlib import import_module

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from linreg_app.common.memory_budget import MemoryBudgetError, reserve_memory_async
from linreg_app.export.ui.media_export import VideoEndpoint
from linreg_app.server.frame_sequence import InvalidFramesError
from linreg_app.server.video_encoding import MAX_FRAME_SEQUENCE_BYTES, VIDEO_FORMATS

VIDEO_ROUTE_PATH = "linreg-film"  # The manual shows this path, so proxy rules may depend on it.
FRAME_SEQUENCE_MEDIA_TYPE = "application/x-linreg-frame-sequence"
"""A page on another origin cannot post this media type without passing a CORS preflight."""

VIDEO_ENDPOINTS = tuple(
    VideoEndpoint(
        extension=extension,
        url=f"{VIDEO_ROUTE_PATH}/{extension}",
        request_media_type=FRAME_SEQUENCE_MEDIA_TYPE,
        width=video_format.width,
        height=video_format.height,
        frame_rate=video_format.frame_rate,
        max_frames=video_format.max_frames,
        max_bytes=MAX_FRAME_SEQUENCE_BYTES,
    )
    for extension, video_format in VIDEO_FORMATS.items()
)

_MAX_CONCURRENT_REQUESTS = 3
_UPLOAD_TIMEOUT_SECONDS = 300
_ENCODER_BYTES = 150 * 2**20

_encoder_semaphore = asyncio.Semaphore(_MAX_CONCURRENT_REQUESTS)


def build_video_route() -> Route:
    """Return the route that serves all of `VIDEO_ENDPOINTS`, under any path prefix."""
    path = f"/{{prefix:path}}{VIDEO_ROUTE_PATH}/{{extension}}"
    return Route(path, _handle_encode_request, methods=["POST"])


async def _handle_encode_request(request: Request) -> Response:
    video_format = VIDEO_FORMATS.get(request.path_params["extension"])
    content_length = request.headers.get("Content-Length", "")
    if video_format is None or request.headers.get("Content-Type") != FRAME_SEQUENCE_MEDIA_TYPE:
        return PlainTextResponse("This is not a frame sequence.", 415)
    # The server reads at most Content-Length bytes, so checking the header bounds the body.
    if not content_length.isdecimal() or "Transfer-Encoding" in request.headers:
        return PlainTextResponse("The frames must come with their length.", 411)
    if int(content_length) > MAX_FRAME_SEQUENCE_BYTES:
        return PlainTextResponse(f"The frames are over {MAX_FRAME_SEQUENCE_BYTES >> 20} MB.", 413)
    if _encoder_semaphore.locked():
        return PlainTextResponse("The server is busy with other videos. Try again shortly.", 503)
    if int(content_length) == 0:
        # The browser checks that this route is available before it draws the frames, which
        # leaves time to load the encoder.
        return Response(status_code=204, background=BackgroundTask(import_module, "av"))
    async with _encoder_semaphore:
        try:
            async with reserve_memory_async(
                2 * int(content_length) + _ENCODER_BYTES, "computation"
            ):
                body = await asyncio.wait_for(request.body(), _UPLOAD_TIMEOUT_SECONDS)
                video = await run_in_threadpool(video_format.encode_frames, body)
        except MemoryBudgetError as error:
            return PlainTextResponse(str(error), 503)
        except TimeoutError, ClientDisconnect:
            return PlainTextResponse("The frames took too long to arrive.", 408)
        except InvalidFramesError as error:
            return PlainTextResponse(str(error), 400)
    headers = {"Cache-Control": "no-store"}
    return Response(video, headers=headers, media_type=video_format.media_type)
