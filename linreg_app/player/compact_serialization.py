"""Serializes hundreds of similar Scenes to JSON that compresses well.

Each number of a readout is displayed exactly as by `serialize_scenes`. The coordinates of paths
and cost surfaces are quantized, with an error far below a pixel.
"""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from linreg.validation import Array
from linreg_app.figures.scene import Linear, LiveNumber, Panel, Series
from linreg_app.player.serialization import SceneSerializer, compute_content_hash

_COORDINATE_LEVEL_COUNT = 2**15
_MAX_UNQUANTIZED_LENGTH = 8
"""A run that diverges at once has this few frames, and a range far larger than its axes."""
_MAX_QUANTIZED_MAGNITUDE = 2**40
_MIN_LOGARITHMIC_RATIO = 16
"""Positive values that span this ratio may be on a log axis, so their logarithms are quantized."""
_MAX_PRECISE_PARAMETER_COUNT = 6
_PRECISE_THETA_STEP, _COARSE_THETA_STEP = 2.0**-20, 2.0**-12
"""The player's θ is in standard deviations of the target."""
_MAX_FLOAT32_MATRIX_SIZE = 100_000
_MATRIX_LEVEL_COUNT = 2**11
_MIN_EXPONENT_NOTATION_MAGNITUDE = 1e9
"""As in js/format.js."""
_SURFACE_PANEL_IDS = ("surface", "contours", "parabola")


class CompactSceneSerializer(SceneSerializer):
    """A SceneSerializer whose store has decimal and quantized arrays. See js/deserialize.js."""

    def serialize_parameter_path(self, path: Array) -> Any:
        is_precise = path.shape[1] <= _MAX_PRECISE_PARAMETER_COUNT
        step = _PRECISE_THETA_STEP if is_precise else _COARSE_THETA_STEP
        if np.abs(path).max() < _MAX_QUANTIZED_MAGNITUDE * step and len(path) > 1:
            return self._store_entry(path, "θ", lambda: _quantize_array(path, 0.0, step, 2))
        return super().serialize_parameter_path(path)

    def serialize_value(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, LiveNumber) and isinstance(value.value, Series):
            values = value.value.values
            reference = self._store_entry(
                values,
                f"{value.significant_digits} {value.decimals}",
                lambda: {"values": _round_as_displayed(values, value).tolist()},
            )
            series = {"values": reference, "type": "Series"}
            is_finite = np.isfinite(values).all()
            return self.serialize_dataclass(value, **{"value": series} if is_finite else {})
        if isinstance(value, Series):
            return {"values": self._serialize_coordinates(value.values), "type": "Series"}
        if isinstance(value, Linear) and value.matrix.size > _MAX_FLOAT32_MATRIX_SIZE:
            return self.serialize_dataclass(value, matrix=self._serialize_matrix(value.matrix))
        if isinstance(value, Panel) and value.id in _SURFACE_PANEL_IDS:
            traces = [
                trace | {axis: self._serialize_coordinates(trace[axis]) for axis in axes}
                for trace in value.figure["data"]
                for axes in [[axis for axis in "xyz" if axis in trace]]
            ]
            figure = self.store_json(self.serialize_value(value.figure | {"data": traces}))
            return self.serialize_dataclass(value, figure=figure)
        return super().serialize_value(value)

    def _serialize_coordinates(self, values: Array) -> Any:
        if len(values) <= _MAX_UNQUANTIZED_LENGTH or np.isinf(values).any():
            return self.serialize_value(values)
        return self._store_entry(values, "coordinates", lambda: _quantize_coordinates(values))

    def _serialize_matrix(self, matrix: Array) -> dict[str, str]:
        if id(matrix) not in self.references_by_array_id:
            # The columns are standardized, and the first is constant.
            step = abs(float(matrix[0, 0])) * 8 / _MATRIX_LEVEL_COUNT
            reference = self._store_entry(
                matrix, "matrix", lambda: _quantize_array(matrix, 0.0, step, 0)
            )
            self.references_by_array_id[id(matrix)] = matrix, reference
        return self.references_by_array_id[id(matrix)][1]

    def _store_entry(
        self, values: Array, encoding_id: str, build_entry: Callable[[], dict[str, Any]]
    ) -> dict[str, str]:
        key = compute_content_hash(f"{encoding_id}{values.shape}".encode() + values.tobytes())
        if key not in self.store:
            # As JSON text, an entry takes a fraction of the memory of its lists.
            entry = {"shape": values.shape, **build_entry()}
            self.store[key] = msgspec.Raw(msgspec.json.encode(entry))
        return {"$": key}


def _round_as_displayed(values: Array, number: LiveNumber) -> Array:
    """Round `values` to the digits that `number` displays. A value near a tie is unchanged."""
    with np.errstate(all="ignore"):
        magnitudes = np.abs(values)
        decimals = number.significant_digits - 1 - np.floor(np.log10(magnitudes))
        fixed_decimals = np.maximum(decimals, 0) if number.decimals is None else number.decimals
        decimals = np.where(magnitudes < _MIN_EXPONENT_NOTATION_MAGNITUDE, fixed_decimals, decimals)
        scaled = values * 10.0**decimals
        integers = np.rint(scaled)
        return np.where(np.abs(scaled - integers) < 0.4999, integers / 10.0**decimals, values)


def _quantize_coordinates(values: Array) -> dict[str, Any]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if is_logarithmic := 0 < _MIN_LOGARITHMIC_RATIO * low < high:
        values, low, high = np.log(values), float(np.log(low)), float(np.log(high))
    step = (high - low) / _COORDINATE_LEVEL_COUNT or 1.0
    return _quantize_array(values, low, step, 2) | {"is_logarithmic": is_logarithmic}


def _quantize_array(values: Array, origin: float, step: float, order: int) -> dict[str, Any]:
    """Return `values` as multiples of `step` from `origin`, differenced `order` times by row.

    The differences are listed column by column, where those of a smooth path are small and similar.
    """
    nan_mask = np.isnan(values)
    integers = np.rint((np.where(nan_mask, origin, values) - origin) / step).astype(np.int64)
    for _ in range(order):
        integers[1:] = integers[1:] - integers[:-1]
    return {
        "origin": origin,
        "step": step,
        "order": order,
        "differences": integers.reshape(len(values), -1).T.ravel().tolist(),
        "nan_indices": np.flatnonzero(nan_mask).tolist(),
    }
