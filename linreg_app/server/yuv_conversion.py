"""Conversion of a frame sequence to YUV 4:2:0, limited to the pixels that each frame changes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
lazy import av

from linreg_app.server.frame_sequence import BLOCK_LENGTH, FrameSequence

_PADDING_TILE_ROWS = 4
"""In an image of very few rows, FFmpeg samples the chroma instead of averaging it."""


def iterate_yuv_planes(frames: FrameSequence) -> Iterator[NDArray[np.uint8]]:
    """Yield each of `frames` as a new array in PyAV's "yuv420p" layout, with BT.709 colors.

    A tile is two blocks, one above the other, which share their chroma samples. The changed tiles
    are packed into a small image, which is converted and copied over the previous frame's planes.
    """
    reformatter = av.video.reformatter.VideoReformatter()
    planes = None
    for pixels, block_indices in frames.iterate_changes():
        height, width, _ = pixels.shape
        column_count = width // BLOCK_LENGTH
        is_changed = np.full((height, column_count), planes is None)
        is_changed.flat[block_indices] = True
        tile_indices = np.flatnonzero(is_changed[::2] | is_changed[1::2])
        # Repeated tiles pad the packed image.
        packed_shape = (len(tile_indices) // column_count + _PADDING_TILE_ROWS, column_count)
        tile_positions = np.divmod(np.resize(tile_indices, packed_shape), column_count)
        packed_tiles = _view_as_tiles(pixels, 2, column_count)[tile_positions]
        packed_pixels = np.ascontiguousarray(packed_tiles.swapaxes(1, 2)).reshape(-1, width, 4)
        packed_planes = reformatter.reformat(
            av.VideoFrame.from_numpy_buffer(packed_pixels, "rgba"),
            format="yuv420p",
            dst_colorspace="ITU709",
            dst_color_range="MPEG",
            interpolation="AREA",  # A wider filter would mix the chroma of unrelated tiles.
            threads=1,
        ).to_ndarray()
        source_planes = _split_planes(np.asarray(packed_planes, np.uint8))
        planes = np.empty((3 * height // 2, width), np.uint8) if planes is None else planes.copy()
        for target, source in zip(_split_planes(planes), source_planes, strict=True):
            target[tile_positions] = source
        yield planes


def _view_as_tiles(
    image: NDArray[np.uint8], tile_height: int, column_count: int
) -> NDArray[np.uint8]:
    """Return a view of `image` with the axes (tile row, tile column, row in tile, byte in row)."""
    return image.reshape(len(image) // tile_height, tile_height, column_count, -1).swapaxes(1, 2)


def _split_planes(planes: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """Return the Y, U and V planes of `planes`, each viewed as tiles."""
    height, width = 2 * len(planes) // 3, planes.shape[1]
    column_count = width // BLOCK_LENGTH
    chroma_planes = planes[height:].reshape(2, height // 2, width // 2)
    return [
        _view_as_tiles(planes[:height], 2, column_count),
        *(_view_as_tiles(plane, 1, column_count) for plane in chroma_planes),
    ]
