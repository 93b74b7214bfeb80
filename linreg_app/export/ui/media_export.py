"""Buttons that export a view as a PNG, a video or a GIF, which js/media_export.js renders."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from linreg_app.ui.component_scripts import register_component
from linreg_app.ui.download_button import build_file_name
from linreg_app.ui.view_container import RenderedView

_PNG_SIZE = 2560, 1440
_LABEL_AND_HELP_BY_EXTENSION = {
    "png": ("PNG", "The view as it stands now"),
    "mp4": ("Video", "The whole run as an MP4 for slides"),
    "gif": ("GIF", "The whole run as a GIF that loops"),
}

_media_export_component = register_component("media_export")


@dataclass(frozen=True)
class VideoEndpoint:
    """A URL that encodes posted frames in one video format, with its limits."""

    extension: str
    url: str
    request_media_type: str
    width: int
    height: int
    frame_rate: int
    max_frames: int
    max_bytes: int


def render_media_export_buttons(
    rendered_view: RenderedView, video_endpoints: Sequence[VideoEndpoint]
) -> None:
    """Render a PNG button, and one for each of `video_endpoints` if the view is animated."""

    def build_format(extension: str, width: int, height: int) -> dict[str, object]:
        label, help_text = _LABEL_AND_HELP_BY_EXTENSION[extension]
        suffix = f"{rendered_view.view.name}.{extension}"
        return {
            "label": label,
            "help_text": f"{help_text}, {width} × {height}.",
            "file_name": build_file_name(rendered_view.analysis.table.name, suffix),
            "width": width,
            "height": height,
        }

    formats = [build_format("png", *_PNG_SIZE)]
    timeline = rendered_view.scene.timeline
    if timeline and len(timeline.epochs) > 1:
        for endpoint in video_endpoints:
            video_format = build_format(endpoint.extension, endpoint.width, endpoint.height)
            formats.append(video_format | {"video_endpoint": asdict(endpoint)})
    message = {"player_key": rendered_view.key, "formats": formats}
    _media_export_component(key="media_export", data=message, width="content")
