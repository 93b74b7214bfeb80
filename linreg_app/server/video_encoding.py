"""Encoding of the player's frames as an MP4 video or a GIF."""

import io
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
lazy import av
lazy from av import VideoFrame, VideoStream
lazy from av.container import OutputContainer
lazy from av.filter import Graph
lazy from av.filter.context import FilterContext

from linreg_app.server.frame_sequence import FrameSequence
from linreg_app.server.yuv_conversion import iterate_yuv_planes

MAX_VIDEO_SECONDS = 15
MAX_FRAME_SEQUENCE_BYTES = 128 * 2**20
LAST_FRAME_SECONDS = 2
"""How long the last frame is shown."""

_PALETTE_SAMPLE_COUNT = 20
_MAX_QUEUED_FRAMES = 4
_BT709 = 1


@dataclass(frozen=True)
class VideoFormat:
    """An output format, with its size in pixels and its `frame_rate` in frames per second."""

    width: int
    height: int
    frame_rate: int
    media_type: str
    write_frames: Callable[[FrameSequence, VideoFormat, io.BytesIO], None]

    @property
    def max_frames(self) -> int:
        """The largest number of frames that a sequence may have."""
        return MAX_VIDEO_SECONDS * self.frame_rate

    def encode_frames(self, content: bytes) -> bytes:
        """Return the video file for the frame sequence `content`, or raise InvalidFramesError."""
        output_file = io.BytesIO()
        frames = FrameSequence(content, self.width, self.height, self.max_frames)
        self.write_frames(frames, self, output_file)
        return output_file.getvalue()


def _iterate_video_frames(frames: FrameSequence, frame_rate: int) -> Iterator[VideoFrame]:
    """Yield each of `frames` with its timestamp. Each is overwritten by the next frame."""
    for index, pixels in enumerate(frames):
        frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
        frame.pts, frame.time_base = index, Fraction(1, frame_rate)
        yield frame


def _encode_stream(
    container: OutputContainer, stream: VideoStream, frames: Iterable[VideoFrame]
) -> None:
    """Write `frames` to `stream` in a second thread, while this one prepares the next frames."""

    def encode_frame(frame: VideoFrame | None) -> None:
        container.mux(stream.encode(frame))

    with ThreadPoolExecutor(1) as executor:
        list(executor.map(encode_frame, frames, buffersize=_MAX_QUEUED_FRAMES))
    encode_frame(None)


def _write_mp4(frames: FrameSequence, video_format: VideoFormat, output_file: io.BytesIO) -> None:
    """Write H.264 in 4:2:0 at a constant frame rate, which presentation programs can play."""

    def build_frame(planes: NDArray[np.uint8], index: int) -> VideoFrame:
        frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        frame.pts, frame.time_base = index, Fraction(1, video_format.frame_rate)
        return frame

    def iterate_yuv_frames() -> Iterator[VideoFrame]:
        for index, planes in enumerate(iterate_yuv_planes(frames)):
            yield build_frame(planes, index)
        for index in range(LAST_FRAME_SECONDS * video_format.frame_rate):
            yield build_frame(planes, len(frames) + index)

    with av.open(output_file, "w", "mp4") as container:
        # A slower preset halves the file at the same quality, but takes three times as long.
        options = {"preset": "ultrafast", "qp": "19"}
        stream = container.add_stream("libx264", video_format.frame_rate, options)
        codec = stream.codec_context
        codec.width, codec.height = video_format.width, video_format.height
        codec.pix_fmt = "yuv420p"
        # Without these tags, each program would guess the color matrix.
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        _encode_stream(container, stream, iterate_yuv_frames())


def _write_gif(frames: FrameSequence, video_format: VideoFormat, output_file: io.BytesIO) -> None:
    """Use one palette and no dithering, so that static regions neither flicker nor are repeated."""
    palette = _compute_palette(frames, video_format)
    graph = av.filter.Graph()
    frame_source = _add_frame_source(graph, video_format)
    palette_source = graph.add_buffer(
        width=palette.width, height=palette.height, format=palette.format, time_base=Fraction(1)
    )
    quantizer = graph.add("paletteuse", "dither=none")
    frame_source.link_to(quantizer, 0, 0)
    palette_source.link_to(quantizer, 0, 1)
    quantizer.link_to(graph.add("buffersink"))
    graph.configure()
    palette.pts = 0
    palette_source.push(palette)
    palette_source.push(None)

    def quantize_frame(frame: VideoFrame) -> VideoFrame:
        frame_source.push(frame)
        return graph.vpull()

    options = {"final_delay": f"{100 * LAST_FRAME_SECONDS}"}
    with av.open(output_file, "w", "gif", container_options=options) as container:
        stream = container.add_stream("gif", video_format.frame_rate)
        codec = stream.codec_context
        codec.width, codec.height = video_format.width, video_format.height
        codec.pix_fmt = "pal8"
        rgba_frames = _iterate_video_frames(frames, video_format.frame_rate)
        _encode_stream(container, stream, map(quantize_frame, rgba_frames))


def _compute_palette(frames: FrameSequence, video_format: VideoFormat) -> VideoFrame:
    graph = av.filter.Graph()
    frame_source = _add_frame_source(graph, video_format)
    graph.link_nodes(frame_source, graph.add("palettegen"), graph.add("buffersink")).configure()
    sample_indices = np.linspace(0, len(frames) - 1, _PALETTE_SAMPLE_COUNT).round()
    for frame in _iterate_video_frames(frames, video_format.frame_rate):
        if frame.pts in sample_indices:
            graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def _add_frame_source(graph: Graph, video_format: VideoFormat) -> FilterContext:
    size = f"video_size={video_format.width}x{video_format.height}"
    time_base = f"time_base=1/{video_format.frame_rate}"
    return graph.add("buffer", f"{size}:pix_fmt=rgba:{time_base}:pixel_aspect=1")


VIDEO_FORMATS = {
    "mp4": VideoFormat(1280, 720, 25, "video/mp4", _write_mp4),
    # A GIF stores frame durations in hundredths of a second.
    "gif": VideoFormat(1024, 576, 20, "image/gif", _write_gif),
}
"""The output formats, by file extension."""
