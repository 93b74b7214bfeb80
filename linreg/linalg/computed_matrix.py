"""A matrix whose rows are computed on demand, so that it never occupies memory in full."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Array = NDArray[np.float64]
type _Rows = slice | NDArray[np.intp]

_VALUES_PER_BLOCK = 2_000_000


@dataclass(frozen=True, eq=False)
class ComputedMatrix:
    """A read-only substitute for an array `X`, such as the indicators of hundreds of levels.

    The estimators read it in blocks of rows. `numpy.asarray` allocates all of it.

    Attributes
    ----------
    shape : (int, int)
    compute_rows : callable
        Maps a slice or an array of row indices to the float64 array of those rows.
    """

    shape: tuple[int, int]
    compute_rows: Callable[[_Rows], _Array]

    __array_priority__ = 1.0  # Makes `array @ matrix` call `__rmatmul__`.

    @property
    def size(self) -> int:
        """The number of values."""
        return self.shape[0] * self.shape[1]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: _Rows) -> _Array:
        return self.compute_rows(rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> _Array:
        return np.asarray(self[:], dtype)

    def __matmul__(self, other: _Array) -> _Array:
        return np.concatenate([block @ other for _, block in self._iter_blocks()])

    def __rmatmul__(self, other: _Array) -> _Array:
        return np.asarray(sum(other[..., rows] @ block for rows, block in self._iter_blocks()))

    def min(self) -> float:
        """Return the smallest value."""
        return float(np.min([block.min() for _, block in self._iter_blocks()]))

    def max(self) -> float:
        """Return the largest value."""
        return float(np.max([block.max() for _, block in self._iter_blocks()]))

    def _iter_blocks(self) -> Iterator[tuple[slice, _Array]]:
        block_size = max(1, _VALUES_PER_BLOCK // self.shape[1])
        for start in range(0, len(self), block_size):
            rows = slice(start, start + block_size)
            yield rows, self[rows]
