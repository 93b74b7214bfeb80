"""The app's own HTTP routes. Pages and charts work without them."""

from starlette.routing import Route

from linreg_app.server.variant_route import build_variant_route
from linreg_app.server.video_route import build_video_route


def build_routes() -> list[Route]:
    """Return the routes for Scene variants, talk edits and video encoding."""
    return [build_variant_route(), build_video_route()]
