"""Shared type aliases, and the conversion and validation of arguments.

Every function raises `ValueError` for an invalid argument, and quotes its `name` in the message.
"""

import math
from collections.abc import Collection, Hashable
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linreg.linalg.computed_matrix import ComputedMatrix

type Array = NDArray[np.float64]
type Matrix = Array | ComputedMatrix
type Mask = NDArray[np.bool_]
type IndexArray = NDArray[np.intp]
type Start = Literal["random"] | ArrayLike | None

# These are not `type` statements because `get_args` reads them at runtime.
Scaling = Literal["none", "center", "standard", "minmax"]
Cost = Literal["half_mse", "mse"]

EPSILON = float(np.finfo(np.float64).eps)
# Squares and ratios of values up to this magnitude stay within the range of float64.
MAX_MAGNITUDE = 1e70


class MagnitudeError(ValueError):
    """A value exceeds `MAX_MAGNITUDE`, or a column spans less than its reciprocal."""


def to_float_array(values: ArrayLike, name: str) -> Array:
    """Return `values` as a float64 array, without a copy if it already is one."""
    if hasattr(type(values), "toarray"):
        raise ValueError(f"{name} is sparse, which is not supported; pass {name}.toarray()")
    if _has_masked_values(values):
        raise ValueError(f"{name} has masked values; remove their rows or fill them")
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("Complex data not supported")
        if array.dtype.kind in "mM":
            raise TypeError(f"its dtype is {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None


def _has_masked_values(values: ArrayLike) -> bool:
    # `np.asarray` discards the mask of an array, and those of the rows in a list.
    if isinstance(values, (list, tuple)) and np.ma.MaskedArray in set(map(type, values)):
        return any(map(np.ma.is_masked, values))
    return isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values)


def get_column_names(X: object) -> list[Hashable]:
    """Return the column names of a data frame, or [] if `X` has none or only 0, 1, 2, ..."""
    if not hasattr(X, "columns"):
        return []
    labels = list(X.columns)
    has_labels = all(isinstance(label, Hashable) for label in labels)
    return labels if has_labels and labels != list(range(len(labels))) else []


def get_input_epsilons(X: object) -> Array | float:
    """Return the machine epsilon of each column of `X` that is narrower than float64, else 0."""
    if hasattr(X, "columns") and hasattr(X, "dtypes"):
        return np.array([_get_narrow_epsilon(dtype) for dtype in X.dtypes])
    return _get_narrow_epsilon(getattr(X, "dtype", None))


def _get_narrow_epsilon(dtype: Any) -> float:
    is_narrow = getattr(dtype, "kind", None) == "f" and dtype.itemsize < 8
    return float(np.finfo(f"f{dtype.itemsize}").eps) if is_narrow else 0.0


def to_matrix(X: ArrayLike) -> Array:
    """Return `X` with shape (n_rows, n_features). A 1-D array is one feature."""
    matrix = to_float_array(X, "X")
    if matrix.ndim not in (1, 2):
        raise ValueError(f"X must be rows by features, but its shape is {matrix.shape}")
    return matrix[:, None] if matrix.ndim == 1 else matrix


def to_row_source(X: ArrayLike) -> Matrix:
    """Return `X` unchanged if it is a `ComputedMatrix`, else ``to_matrix(X)``."""
    return X if isinstance(X, ComputedMatrix) else to_matrix(X)


def to_vector(values: ArrayLike, name: str, row_count: int | None = None) -> Array:
    """Return a 1-D or single-column `values` as a 1-D array, of length `row_count` if given."""
    vector = to_float_array(values, name)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{name} should be a 1d array or one column, not of shape {vector.shape}")
    if row_count is not None and len(vector) != row_count:
        raise ValueError(f"X has {row_count} rows but {name} has {len(vector)}")
    return vector


def validate_finite(values: Matrix, name: str) -> None:
    """Raise for the first of `values` that is NaN, infinite or beyond `MAX_MAGNITUDE`."""
    if values.size == 0 or -MAX_MAGNITUDE <= values.min() <= values.max() <= MAX_MAGNITUDE:
        return
    values = np.asarray(values)
    index = np.argwhere(~(np.abs(values) <= MAX_MAGNITUDE))[0]
    value = values[tuple(index)]
    location = f"row {index[0]}" + (f", column {index[1]}" if len(index) > 1 else "")
    if np.isfinite(value):
        raise MagnitudeError(
            f"{name} holds {value:g} at {location}; rescale values beyond {MAX_MAGNITUDE:g}"
        )
    raise ValueError(f"{name} holds {'NaN' if np.isnan(value) else 'infinity'} at {location}")


def validate_choice(value: object, name: str, choices: Collection[str]) -> None:
    """Raise unless `value` is one of the strings in `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def validate_integer(value: object, name: str, minimum: int) -> int:
    """Return `value` as an int. It must be an integer of at least `minimum`, and not a bool."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}")
    return int(value)


def validate_float(
    value: object, name: str, *, allow_zero: bool = True, upper_bound: float = math.inf
) -> float:
    """Return `value` as a float. It must satisfy 0 < value < upper_bound, or be an allowed zero."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < number < upper_bound or (allow_zero and number == 0)):
        lower = "of at least 0" if allow_zero else "above 0"
        upper = "" if upper_bound == math.inf else f" and below {upper_bound:g}"
        raise ValueError(f"{name} must be a finite number {lower}{upper}, not {value!r}")
    return number
