"""The HTTP route that serves the variants of a rendered Scene."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from linreg_app.analysis.study import MAX_EPOCHS
from linreg_app.analysis.transforms import FitError
from linreg_app.server.rerun_priority import wait_for_reruns
from linreg_app.ui.scene_variants import VARIANT_ROUTE_PATH, get_scene_variants

_MAX_BODY_BYTES = 1024

# A tab waits for each response before its next request. With one thread, more sessions therefore
# lower each other's update rate, but cannot take more processor time from the reruns.
_executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="scene-variants")


class _VariantRequest(msgspec.Struct):
    """`value` is an index into the slider's values, or an epoch."""

    id: str
    kind: Literal["slider", "epoch"]
    value: Annotated[int, msgspec.Meta(ge=0, le=MAX_EPOCHS)]


def build_variant_route() -> Route:
    """Return the route, under any path prefix."""
    path = f"/{{prefix:path}}{VARIANT_ROUTE_PATH}"
    return Route(path, _handle_variant_request, methods=["POST"], max_body_size=_MAX_BODY_BYTES)


async def _handle_variant_request(request: Request) -> Response:
    try:
        content = msgspec.json.decode(await request.body(), type=_VariantRequest)
    except ClientDisconnect, ValueError:
        return Response(status_code=400)
    return await asyncio.wrap_future(_executor.submit(_build_response, content))


def _build_response(request: _VariantRequest) -> Response:
    """Return the variant, or status 204 if there is none, as after a newer run of the page."""
    wait_for_reruns()
    if not (variants := get_scene_variants(request.id)):
        return Response(status_code=204)
    try:
        if request.kind == "slider":
            serialized = variants.serialize_slider_preview(request.value)
        else:
            serialized = variants.serialize_epoch_window(request.value)
    except FitError:
        serialized = None
    if serialized is None:
        return Response(status_code=204)
    return Response(msgspec.json.encode(serialized), media_type="application/json")
