"""Tests of the conversion of changed pixels to YUV 4:2:0."""

import numpy as np

from linreg_app.server.frame_sequence import FrameSequence
from linreg_app.server.yuv_conversion import iterate_yuv_planes
from tests.support.frame_sequences import encode_frame

WIDTH, HEIGHT = 128, 12


def compute_bt709_planes(pixels):
    """Return the limited-range Y, U and V samples of `pixels`, concatenated."""
    red, green, blue = np.moveaxis(pixels[..., :3] / 255, 2, 0)
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    chroma = np.array([(blue - luma) / 1.8556, (red - luma) / 1.5748])
    chroma = chroma.reshape(2, HEIGHT // 2, 2, WIDTH // 2, 2).mean(axis=(2, 4))
    return np.r_[16 + 219 * luma.ravel(), 128 + 224 * chroma.ravel()]


def test_iterate_yuv_planes_matches_conversion_of_whole_frames():
    rng = np.random.default_rng(0)
    changed_fractions = np.array([0.5, 0.005, 0, 1, 0.002])
    changes = rng.integers(0, 256, (len(changed_fractions), HEIGHT, WIDTH, 4), np.uint8)
    changes[..., 3] = 255
    changes[rng.random(changes.shape[:3]) >= changed_fractions[:, None, None]] = 0
    frames = FrameSequence(b"".join(map(encode_frame, changes)), WIDTH, HEIGHT, len(changes))
    # The list also checks that no frame's planes are overwritten by a later frame.
    actual = [planes.ravel() for planes in list(iterate_yuv_planes(frames))]
    expected = [compute_bt709_planes(pixels) for pixels in frames]
    np.testing.assert_allclose(actual, expected, atol=1.5)
