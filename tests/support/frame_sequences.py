"""Frame sequences in the format that the player posts to the video route."""

import io

import numpy as np
from PIL import Image

BACKGROUND, FOREGROUND = (17, 21, 28), (210, 79, 0)


def join_parts(*parts):
    return b"".join(len(part).to_bytes(4) + part for part in parts)


def encode_image(image, image_format="PNG"):
    file = io.BytesIO()
    image.save(file, image_format, compress_level=1)
    return file.getvalue()


def encode_frame(pixels):
    """Return the two parts of a frame that changes the opaque ones among the RGBA `pixels`."""
    width = pixels.shape[1]
    blocks = pixels.reshape(-1, 32, 4)
    indices = np.flatnonzero(blocks.any(axis=(1, 2)))
    row_count = max(1, -(-32 * len(indices) // width))
    packed_pixels = np.resize(blocks[indices], (row_count, width, 4))
    return join_parts(indices.astype("<u2").tobytes(), encode_image(Image.fromarray(packed_pixels)))


def build_frame_sequence(video_format, frame_count=3):
    """Return a background frame, followed by frames that each hold only one new square."""
    frames = np.zeros((frame_count, video_format.height, video_format.width, 4), np.uint8)
    frames[0] = *BACKGROUND, 255
    for index in range(1, frame_count):
        frames[index, 100:160, 100 * index : 100 * index + 60] = *FOREGROUND, 255
    return b"".join(map(encode_frame, frames))
