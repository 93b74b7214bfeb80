"""Vectorized operations on Arrow string columns, and the patterns of blank and missing cells."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from linreg.validation import IndexArray, Mask

type StringColumn = Any
"""An Arrow chunked array of strings, in which an empty cell is null."""

# Separators count as blank, because a file that was saved under two locales accumulates them.
BLANK_PATTERN = "[\\s\u00a0\u200b\ufeff,;]*"
MISSING_PATTERN = (
    r"n/?a|n\.\s?a\.?|<na>|nan|null|\\n|\(?missing\)?|\(blank\)|\?+|\.+|…"
    r"|#(?:n/?a|nv|[a-z/0]+[!?])|#{2,}|err:\d+"
)
"""The missing-value markers of any column. In a category, "None" and "unknown" are levels."""
_MISSING_NUMBER_PATTERN = (
    r"none|nil|nat|unknown|undefined|blank|empty|tb[acd]|\(?[xs]\)|\[[a-z]\]|\(na\)|n[./]?[dr]\.?"
    r"|k\.\s?a\.|no data|not (?:available|applicable|reported|recorded|known)|[-–—−_*:/]+"
    r"|: [a-z]{1,2}"
)
_BLANK_REGEX = re.compile(BLANK_PATTERN)
_MISSING_REGEX = re.compile(f"{MISSING_PATTERN}|{_MISSING_NUMBER_PATTERN}", re.IGNORECASE)


def is_blank(text: str) -> bool:
    """Return whether `text` has nothing but whitespace and separators."""
    return _BLANK_REGEX.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    """Return whether `text` denotes a missing value in a column of numbers or dates."""
    return is_blank(text) or _MISSING_REGEX.fullmatch(text.strip()) is not None


def to_mask(flags: Any, null_value: bool = False) -> Mask:
    """Convert the Arrow booleans `flags` to a NumPy mask, with `null_value` for each null."""
    return np.asarray(flags.fill_null(null_value).to_numpy(zero_copy_only=False), dtype=bool)


def compute_blank_mask(cells: StringColumn) -> Mask:
    """Return a mask of the `cells` that are null or blank."""
    return to_mask(pc.match_substring_regex(cells, f"^{BLANK_PATTERN}$"), null_value=True)


def has_match(cells: StringColumn, pattern: str) -> bool:
    """Return whether any of `cells` contains a match of the regular expression `pattern`."""
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def get_texts(cells: StringColumn, row_indices: IndexArray | Sequence[int]) -> list[str]:
    """Return the `cells` at the ascending `row_indices` as strings, with "" for a null."""
    selected_cells = take_rows(cells, np.asarray(row_indices, dtype=np.intp))
    return [text or "" for text in selected_cells.to_pylist()]


def take_rows(cells: StringColumn, row_indices: IndexArray) -> StringColumn:
    """Return the `cells` at the ascending `row_indices`, without a copy if they are contiguous."""
    if not len(row_indices):
        return cells[:0]
    span = cells[row_indices[0] : row_indices[-1] + 1]
    if len(span) == len(row_indices):
        return span
    mask = np.zeros(len(span), dtype=bool)
    mask[row_indices - row_indices[0]] = True
    return span.filter(mask)


def _get_buffers(array: Any) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return the offsets and the bytes of the Arrow string `array`."""
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[array.offset : array.offset + len(array) + 1]
    return offsets, np.frombuffer(data or b"", np.uint8)


def has_byte(cells: StringColumn, byte: int) -> bool:
    """Return whether the UTF-8 encoding of any of `cells` contains `byte`."""
    buffers = (_get_buffers(chunk) for chunk in cells.chunks if len(chunk))
    return any((data[offsets[0] : offsets[-1]] == byte).any() for offsets, data in buffers)


def replace_commas_with_points(chunk: Any) -> Any:
    """Replace each "," in `chunk` with ".", ten times as fast as Arrow's `replace_substring`."""
    validity, offsets, _ = chunk.buffers()
    data = _get_buffers(chunk)[1]
    data = data + (data == ord(",")).view(np.uint8) * np.uint8(ord(".") - ord(","))
    return pa.StringArray.from_buffers(
        len(chunk), offsets, pa.py_buffer(data), validity, offset=chunk.offset
    )


class TemplateIndex:
    """The cells of a column, grouped by template.

    A cell's template is its text with the digits masked: "$4,096.25" has "$1,111.11". A column of
    any length has few templates, so a Python regular expression parses each template once, and
    NumPy extracts the digits of all its cells at the matched offsets. A leading zero is not
    masked, because the comma can be a thousands separator in "1,435" but not in "0,435".
    """

    def __init__(self, cells: StringColumn) -> None:
        array = pa.concat_arrays([pa.array([], pa.string()), *cells.fill_null("").chunks])
        self._offsets, self._data = _get_buffers(array)
        digit_mask = self._data - np.uint8(ord("0")) < 10
        leading_mask = np.ones(len(digit_mask) + 1, dtype=bool)
        leading_mask[1:] = ~digit_mask
        leading_mask[self._offsets] = True
        digit_mask &= ~(leading_mask[:-1] & (self._data == ord("0")))
        masked_data = pa.py_buffer(np.where(digit_mask, np.uint8(ord("1")), self._data))
        masked_cells = pa.StringArray.from_buffers(len(array), array.buffers()[1], masked_data)
        encoded = masked_cells.dictionary_encode()
        self.templates: list[str] = encoded.dictionary.to_pylist()
        self._codes: NDArray[np.int32] = encoded.indices.to_numpy()
        cell_counts = np.bincount(self._codes, minlength=len(self.templates))
        self.cell_counts: list[int] = cell_counts.tolist()

    def __len__(self) -> int:
        return len(self._codes)

    def broadcast_flags(self, flags: list[bool]) -> Mask:
        """Return a mask over the cells, given `flags` with one element for each template."""
        return np.asarray(np.array(flags, dtype=bool)[self._codes])

    def iterate_groups(self) -> Iterator[tuple[str, IndexArray]]:
        """Yield each template with the ascending row indices of its cells."""
        compact_codes = self._codes.astype(np.min_scalar_type(len(self.templates)))
        order = np.argsort(compact_codes, kind="stable")
        start = 0
        for template, cell_count in zip(self.templates, self.cell_counts, strict=True):
            yield template, order[start : start + cell_count]
            start += cell_count

    def extract_bytes(
        self, template: str, row_indices: IndexArray, start: int, stop: int
    ) -> NDArray[np.uint8]:
        """Return a matrix with the bytes of `cell[start:stop]` for each cell at `row_indices`.

        All of those cells must have `template`.
        """
        byte_offset, length = len(template[:start].encode()), len(template[start:stop].encode())
        return sliding_window_view(self._data, length)[self._offsets[row_indices] + byte_offset]
