"""Tests of the decoding of posted frames."""

import numpy as np
import pytest
from PIL import Image

from linreg_app.server.frame_sequence import FrameSequence, InvalidFramesError
from tests.support.frame_sequences import encode_frame, encode_image, join_parts

WIDTH, HEIGHT, MAX_FRAMES = 64, 6, 5
ROW_PNG = encode_image(Image.new("RGBA", (WIDTH, 1), "red"))
VALID_FRAME = join_parts(b"\0\0", ROW_PNG)
INVALID_SEQUENCES = {
    "empty": (b"", "no frames"),
    "truncated sequence": (VALID_FRAME[:-9], "cut short"),
    "missing image": (VALID_FRAME + join_parts(b"\0\0"), "cut short"),
    "not an image": (join_parts(b"", b"abc"), "not a readable PNG"),
    "truncated PNG": (join_parts(b"", ROW_PNG[:45]), "not a readable PNG"),
    "BMP": (join_parts(b"", encode_image(Image.new("RGB", (WIDTH, 1)), "BMP")), "readable PNG"),
    "wrong width": (join_parts(b"", encode_image(Image.new("1", (32, 1)))), "64 by 6"),
    "too tall": (join_parts(b"", encode_image(Image.new("1", (WIDTH, 7)))), "64 by 6"),
    "partial index": (join_parts(b"\0", ROW_PNG), "block indices"),
    "index past frame": (join_parts(b"\x0c\0", ROW_PNG), "block indices"),
    "more indices than blocks": (join_parts(b"\0\0\1\0\2\0", ROW_PNG), "block indices"),
    "too many frames": (VALID_FRAME * 6, "at most 5"),
}


def test_frame_sequence_restores_each_frame_from_changed_pixels():
    rng = np.random.default_rng(0)
    content, expected_frames = b"", []
    frame = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    for changed_fraction in (1, 0.01, 0, 0.5):
        changes = np.zeros_like(frame)
        is_changed = rng.random((HEIGHT, WIDTH)) < changed_fraction
        # Opaque black must not be taken for an unchanged pixel.
        changes[is_changed] = rng.choice([0, 200], (is_changed.sum(), 4)) | [0, 0, 0, 255]
        frame[is_changed] = changes[is_changed]
        content += encode_frame(changes)
        expected_frames.append(frame.copy())
    frames = [pixels.copy() for pixels in FrameSequence(content, WIDTH, HEIGHT, MAX_FRAMES)]
    np.testing.assert_array_equal(frames, expected_frames)


@pytest.mark.parametrize("case_name", INVALID_SEQUENCES)
def test_frame_sequence_rejects_invalid_content(case_name):
    content, expected_message = INVALID_SEQUENCES[case_name]
    with pytest.raises(InvalidFramesError, match=expected_message):
        list(FrameSequence(content, WIDTH, HEIGHT, MAX_FRAMES))
