"""Encodes arrays as base64: float64 if they are small, else float32 with negligible rounding."""

import base64
from typing import Any

import numpy as np

from linreg.validation import Array

MAX_FLOAT64_ARRAY_SIZE = 1024
"""Arrays of up to this many values are always encoded as float64."""

_MAX_FLOAT32_INTEGER = 2**24


def encode_array(
    values: Array, *, is_parameter_path: bool = False, is_integer: bool = False
) -> dict[str, Any]:
    """Return the store entry of `values`, with the keys `shape` and `data`.

    An entry with float32 data also has the `center` and the `scale` of each column.
    `is_parameter_path` means that `values` holds one θ for each frame. With `is_integer`, the
    encoding is lossless.
    """
    if values.size > MAX_FLOAT64_ARRAY_SIZE * (4 if is_parameter_path else 1):
        columns = values.reshape(len(values), -1)
        if columns.shape[1] > len(columns) and not is_parameter_path:
            columns = values.reshape(-1, 1)
        with np.errstate(all="ignore"):
            # A converging path is centered on its last θ, whose digits the readouts show.
            is_centered_on_end = is_parameter_path and _is_converging(columns)
            center = columns[-1] if is_centered_on_end else _find_values_nearest_zero(columns)
            deviations = columns - center
            max_deviations = np.abs(deviations).max(axis=0, where=np.isfinite(columns), initial=0.0)
            # Division by a power of two is exact, so row numbers and counts remain integers.
            scale = 2.0 ** np.floor(np.log2(np.where(max_deviations > 0, max_deviations, 1.0)))
            scaled = (deviations / scale).astype("<f4")
            underflow_mask = (np.abs(scaled) < np.finfo(np.float32).tiny) & (deviations != 0)
            rounds_integers = is_integer and max_deviations.max() > _MAX_FLOAT32_INTEGER
        if np.isfinite(scale).all() and not underflow_mask.any() and not rounds_integers:
            entry = _build_entry(values.shape, scaled)
            return entry | {"center": center.tolist(), "scale": scale.tolist()}
    return _build_entry(values.shape, values.astype("<f8"))


def _find_values_nearest_zero(columns: Array) -> Array:
    """Return the value of smallest magnitude in each column, or 0 if none is finite.

    With this center, the rounding error is small relative to both the value and the column's
    range. Diverging runs and log axes need the former, and timestamps need the latter.
    """
    row_indices = np.where(np.isnan(columns), np.inf, np.abs(columns)).argmin(axis=0)
    center = columns[row_indices, np.arange(columns.shape[1])]
    return np.where(np.isfinite(center), center, 0.0)


def _is_converging(path: Array) -> bool:
    """Return whether the last step of `path` is smaller than its first."""
    if len(path) < 2:
        return False
    return bool(np.abs(path[-1] - path[-2]).max() < np.abs(path[1] - path[0]).max())


def _build_entry(shape: tuple[int, ...], data: np.ndarray[Any, Any]) -> dict[str, Any]:
    return {"shape": list(shape), "data": base64.b64encode(data.tobytes()).decode()}
