"""Decoding of the frames that export/js/frame_encoder.js posts.

A frame's pixels, in row-major order, are divided into blocks of `BLOCK_LENGTH`, and only the blocks
that differ from the previous frame are sent. Each frame has two parts, and each part is preceded by
its length as four big-endian bytes:

1. The indices of the changed blocks, as little-endian uint16.
2. A PNG file of the frame's width, with those blocks in row-major order. A pixel that equals the
   previous frame's is transparent, so that it compresses well.
"""

import io
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

BLOCK_LENGTH = 32

_LENGTH_PREFIX_BYTES = 4
_INDEX_DTYPE = np.dtype("<u2")


class InvalidFramesError(ValueError):
    """The request body is not a valid frame sequence. The message is shown to the user."""


class FrameSequence:
    """An iterable that decodes `content` into full frames of `width` by `height` pixels.

    It yields RGBA arrays of shape (height, width, 4). Each is overwritten by the next frame.
    """

    def __init__(self, content: bytes, width: int, height: int, max_frames: int) -> None:
        self._width, self._height = width, height
        self._encoded_frames: list[tuple[memoryview, memoryview]] = []
        remainder = memoryview(content)
        while remainder:
            if len(self._encoded_frames) == max_frames:
                raise InvalidFramesError(f"A video may have at most {max_frames} frames.")
            index_bytes, remainder = _split_part(remainder)
            png_file, remainder = _split_part(remainder)
            self._encoded_frames.append((index_bytes, png_file))
        if not self._encoded_frames:
            raise InvalidFramesError("There are no frames.")

    def __len__(self) -> int:
        return len(self._encoded_frames)

    def __iter__(self) -> Iterator[NDArray[np.uint8]]:
        return (pixels for pixels, _ in self.iterate_changes())

    def iterate_changes(self) -> Iterator[tuple[NDArray[np.uint8], NDArray[np.uint16]]]:
        """Yield each frame's pixels, and the indices of the blocks that the frame changed."""
        pixels = np.full((self._height, self._width, 4), 255, np.uint8)
        blocks = _view_as_blocks(pixels)
        for index_bytes, png_file in self._encoded_frames:
            new_blocks = _view_as_blocks(self._decode_png(png_file))
            index_count, odd_byte_count = divmod(len(index_bytes), _INDEX_DTYPE.itemsize)
            indices = np.frombuffer(index_bytes, _INDEX_DTYPE, index_count)
            if odd_byte_count or index_count > len(new_blocks) or (indices >= len(blocks)).any():
                raise InvalidFramesError("A frame has invalid block indices.")
            new_blocks = new_blocks[:index_count]
            blocks[indices] = np.where(new_blocks == 0, blocks[indices], new_blocks)
            yield pixels, indices

    def _decode_png(self, png_file: memoryview) -> NDArray[np.uint8]:
        try:
            image = Image.open(io.BytesIO(png_file), formats=["PNG"])
            if image.width == self._width and image.height <= self._height:
                return np.asarray(image.convert("RGBA"))
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise InvalidFramesError("A frame is not a readable PNG.") from error
        raise InvalidFramesError(f"Every frame must be {self._width} by {self._height} pixels.")


def _split_part(content: memoryview) -> tuple[memoryview, memoryview]:
    """Return the first length-prefixed part of `content`, and the bytes after it."""
    end = _LENGTH_PREFIX_BYTES + int.from_bytes(content[:_LENGTH_PREFIX_BYTES])
    if end > len(content):
        raise InvalidFramesError("The frames were cut short.")
    return content[_LENGTH_PREFIX_BYTES:end], content[end:]


def _view_as_blocks(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Return a view of the RGBA `pixels` with one row for each block and one integer per pixel."""
    return pixels.view(np.uint32).reshape(-1, BLOCK_LENGTH)
