"""Classification of the first rows of a grid, by comparison with the types of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linreg.validation import IndexArray
from linreg_app.tables.cell_grid import CellGrid
from linreg_app.tables.parsing.patterns import VALUE_TYPES, CellType, classify_cell
from linreg_app.tables.string_arrays import get_texts, to_mask

_BORDER_REGEX = re.compile(r"[-=+:_|─-╿\s]{3,}")
"""A horizontal rule below a header or around a table."""
_COMMENT_REGEX = re.compile(r"\s*(?:#|//|%(?:\s|$)|@(?i:relation|attribute|data)\b)")
_YEAR_REGEX = re.compile(r"\s*(?:1[89]\d\d|20\d\d|2100)(?:\.0)?\*?\s*")


@dataclass(frozen=True)
class GridRow:
    """One row of a CellGrid, with the type of each cell."""

    index: int
    cells: tuple[str, ...]
    cell_types: tuple[CellType, ...]
    filled_indices: tuple[int, ...]
    """The column indices of the cells that are not blank."""

    @classmethod
    def from_cells(cls, index: int, cells: Sequence[str]) -> GridRow:
        """Build the row at `index` by classifying its `cells`."""
        cell_types = tuple(classify_cell(cell) if cell else "blank" for cell in cells)
        filled_indices = tuple(
            column for column, cell_type in enumerate(cell_types) if cell_type != "blank"
        )
        return cls(index, tuple(cells), cell_types, filled_indices)

    @property
    def filled_count(self) -> int:
        """The number of cells that are not blank."""
        return len(self.filled_indices)

    @property
    def texts(self) -> list[str]:
        """The stripped text of each cell that is not blank."""
        return [self.cells[index].strip() for index in self.filled_indices]

    @property
    def is_empty(self) -> bool:
        """Whether the row is blank or is only a horizontal rule."""
        return not self.filled_indices or bool(_BORDER_REGEX.fullmatch(" ".join(self.texts)[:200]))

    @property
    def is_comment(self) -> bool:
        """Whether the first cell is text that starts with a comment marker."""
        return self.cell_types[0] == "text" and _COMMENT_REGEX.match(self.cells[0]) is not None

    @property
    def has_values(self) -> bool:
        """Whether any cell is a number, a quantity or a date."""
        return any(cell_type in VALUE_TYPES for cell_type in self.cell_types)


def extract_rows(grid: CellGrid, row_indices: IndexArray) -> list[GridRow]:
    """Return the rows of `grid` at the ascending `row_indices`."""
    rows = zip(*(get_texts(column, row_indices) for column in grid.columns), strict=True)
    return list(map(GridRow.from_cells, row_indices.tolist(), rows, strict=True))


def sample_rows(grid: CellGrid, start: int) -> list[GridRow]:
    """Return the first non-empty rows of `grid` from index `start`.

    The sample extends past titles and comments, and has fewer rows if the grid is wide.
    """
    filled_masks = (to_mask(cells[start : start + 3000].is_valid()) for cells in grid.columns)
    filled_counts = np.asarray(sum(mask * 1 for mask in filled_masks))
    row_indices = np.flatnonzero(filled_counts)
    if not len(row_indices):
        return []
    # Titles have few cells, so only the rows that are as wide as the table count toward the size.
    wide_mask = filled_counts[row_indices] > np.percentile(filled_counts[row_indices], 75) / 2
    sample_size = max(20, min(150, 2000 // len(grid.columns)))
    last_index = np.searchsorted(np.cumsum(wide_mask), sample_size)
    rows = extract_rows(grid, row_indices[: last_index + 1] + start)
    return [row for row in rows if not row.is_empty]


class ColumnProfile:
    """The column types and the row width that a sample of rows indicates.

    `value_rows` are the sampled rows that have values. `typical_width` is the number of cells
    that a data row fills. `value_types` maps the index of each value column to its cell type.
    """

    def __init__(self, rows: list[GridRow]) -> None:
        self.value_rows = [row for row in rows if row.has_values]
        type_weights: dict[int, Counter[CellType]] = {}
        width_weights = Counter[int]()
        for row in self.value_rows or rows:
            # Wide rows have more weight, so that "Exported, 2024" does not determine the types.
            weight = row.filled_count**2
            width_weights[row.filled_count] += weight
            for index in row.filled_indices:
                if row.cell_types[index] != "missing":
                    type_weights.setdefault(index, Counter())[row.cell_types[index]] += weight
        self.typical_width = max(width_weights, key=width_weights.__getitem__, default=1)
        self.value_types: dict[int, CellType] = {
            index: max(VALUE_TYPES, key=weights.__getitem__)
            for index, weights in type_weights.items()
            if 2 * weights["text"] <= weights.total()
        }

    def count_mismatches(self, row: GridRow) -> int:
        """Return the number of cells in `row` that conflict with the type of their value column."""
        return sum(
            row.cell_types[index] == "text"
            or (column_type == "number" and row.cell_types[index] in ("quantity", "date"))
            for index, column_type in self.value_types.items()
        )

    def count_matches(self, row: GridRow) -> int:
        """Return the number of values in `row` that agree with the type of their value column."""
        present_count = sum(
            row.cell_types[index] not in ("blank", "missing") for index in self.value_types
        )
        return present_count - self.count_mismatches(row)

    def is_data_row(self, row: GridRow) -> bool:
        """Return whether `row` mostly agrees with the column types and is not a year header."""
        return self.count_matches(row) > self.count_mismatches(row) and not self.is_year_header(row)

    def is_wide(self, row: GridRow) -> bool:
        """Return whether `row` fills at least 60% as many cells as a data row."""
        return row.filled_count >= 0.6 * self.typical_width

    def is_header_candidate(self, row: GridRow) -> bool:
        """Return whether `row` is wide, and mostly conflicts with the column types or has years."""
        return self.is_wide(row) and (
            self.count_mismatches(row) > self.count_matches(row) or self.is_year_header(row)
        )

    def is_year_header(self, row: GridRow, min_count: int = 2) -> bool:
        """Return whether the numbers in `row` are sorted years above columns of other values.

        The row must have at least `min_count` numbers.
        """
        indices = _get_number_indices(row)
        if len(indices) < min_count or not all(_has_year(row, index) for index in indices):
            return False
        years = [int(row.cells[index].strip()[:4]) for index in indices]
        steps = {next_year - year for year, next_year in pairwise(years)}
        other_rows = self._get_other_rows(row)
        if years not in (sorted(years), sorted(years, reverse=True)) or not other_rows:
            return False
        is_year_column = [
            2 * sum(_has_year(other_row, index) for other_row in other_rows) >= len(other_rows)
            for index in indices
        ]
        is_consecutive = steps == {1} and len(years) > 2
        return not any(is_year_column) or (is_consecutive and not all(is_year_column))

    def is_sequence_header(self, row: GridRow) -> bool:
        """Return whether only `row` is an arithmetic sequence, like wavelengths or 0, 1, 2."""
        indices = _get_number_indices(row)
        other_rows = self._get_other_rows(row)

        def is_arithmetic(candidate: GridRow) -> bool:
            cells = [candidate.cells[index].strip() for index in indices]
            if not all(re.fullmatch(r"[0-9]{1,9}(\.0)?", cell) for cell in cells):
                return False
            steps = {float(next_cell) - float(cell) for cell, next_cell in pairwise(cells)}
            return len(steps) == 1 and min(steps) > 0

        if len(other_rows) < 2 or not is_arithmetic(row) or any(map(is_arithmetic, other_rows)):
            return False
        has_integers_below = any(
            other_row.cells[index].strip().isdigit()
            for other_row in other_rows
            for index in indices
        )
        return len(indices) >= 5 or (
            not has_integers_below and (len(indices) > 2 or row.texts == ["0", "1"])
        )

    def _get_other_rows(self, row: GridRow) -> list[GridRow]:
        return [other_row for other_row in self.value_rows[:40] if other_row.index != row.index]


def _get_number_indices(row: GridRow) -> list[int]:
    return [index for index in row.filled_indices if row.cell_types[index] == "number"]


def _has_year(row: GridRow, column_index: int) -> bool:
    return _YEAR_REGEX.fullmatch(row.cells[column_index]) is not None
