"""Tests of MP4 and GIF encoding."""

import io

import av
import numpy as np
import pytest
from PIL import Image

from linreg_app.server.frame_sequence import InvalidFramesError
from linreg_app.server.video_encoding import VIDEO_FORMATS
from tests.support.frame_sequences import BACKGROUND, FOREGROUND, build_frame_sequence, join_parts

GIF, MP4 = VIDEO_FORMATS["gif"], VIDEO_FORMATS["mp4"]
COLORS_BY_FRAME = [
    [BACKGROUND, BACKGROUND, BACKGROUND],
    [BACKGROUND, FOREGROUND, BACKGROUND],
    [BACKGROUND, FOREGROUND, FOREGROUND],
]


def sample_colors(image):
    """Return the color at a background pixel and at the center of each of the two squares."""
    return [image.convert("RGB").getpixel((x, 130)) for x in (30, 130, 230)]


def test_mp4_preserves_colors_and_repeats_last_frame():
    with av.open(io.BytesIO(MP4.encode_frames(build_frame_sequence(MP4)))) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 25)
        frames = list(container.decode(stream))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(53) / 25)
    actual = [sample_colors(frames[index].to_image()) for index in (0, 1, 2, -1)]
    expected = [*COLORS_BY_FRAME, COLORS_BY_FRAME[-1]]
    assert np.abs(np.array(actual) - expected).max() <= 4


def test_gif_loops_with_exact_colors_and_extends_last_frame():
    gif = Image.open(io.BytesIO(GIF.encode_frames(build_frame_sequence(GIF))))
    assert (gif.n_frames, gif.info["loop"]) == (3, 0)
    assert (sample_colors(gif), gif.info["duration"]) == (COLORS_BY_FRAME[0], 50)
    gif.seek(2)
    assert (sample_colors(gif), gif.info["duration"]) == (COLORS_BY_FRAME[2], 2000)


@pytest.mark.parametrize("extension", VIDEO_FORMATS)
def test_encode_frames_rejects_invalid_later_frame(extension):
    video_format = VIDEO_FORMATS[extension]
    content = build_frame_sequence(video_format, 8) + join_parts(b"", b"not a PNG")
    with pytest.raises(InvalidFramesError):
        video_format.encode_frames(content)
