"""A compact, JSON-serializable summary of a Scene, and a comparison with numeric tolerances.

Summaries are stored, so their keys are string literals that do not follow Python identifiers.
An array is stored as a digest, `{"n": [size, finite_count, min, max, mean, moment]}`, where
`moment` is a position-weighted mean that changes when the values are reordered.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg_app.figures.coordinates import evaluate_coordinate
from linreg_app.figures.scene import (
    Coordinate,
    Linear,
    LiveNumber,
    LiveText,
    Mark,
    Panel,
    Quadratic,
    Scene,
    Series,
)

type Summary = dict[str, Any]

SIGNIFICANT_DIGITS = 6
RELATIVE_TOLERANCE = 1e-4
"""Relative to the largest magnitude in the same digest."""
ABSOLUTE_TOLERANCE = 1e-8
"""Smaller differences are round-off, which depends on the BLAS build."""

_TIMING_PANEL_ID = "times"
"""The solver comparison's panel, whose x coordinates are wall-clock measurements."""
_TEXT_KEYS = frozenset({"caption", "title", "text"})
_NUMBER_PATTERN = re.compile(r"[-−]?\d[\d,]*(?:\.\d+)?(?:e[-−+]?\d+)?")


def summarize_scene(scene: Scene) -> Summary:
    """Return the numeric content, color tokens, axis titles and caption of `scene`."""
    timeline = scene.timeline
    return _drop_empty(
        {
            "caption": scene.caption,
            "epochs": None if timeline is None else _compute_digest(timeline.epochs),
            "runs": [
                [_compute_digest(run), _compute_digest(run[-1])] for run in scene.parameter_paths
            ],
            "readouts": {
                readout.id: _summarize_numbers(scene, readout.text) for readout in scene.readouts
            },
            "table": [
                _summarize_numbers(scene, tuple(part for cell in row for part in cell))
                for row in scene.table[1:]
            ],
            "slots": [[_summarize_panel(scene, panel) for panel in slot] for slot in scene.slots],
        }
    )


def assert_summaries_match(actual: Any, expected: Any, *, compare_text: bool = True) -> None:
    """Raise AssertionError, listing the path of each difference that exceeds the tolerances.

    With `compare_text=False`, the wording of captions, axis titles and readouts is ignored.
    """
    differences = list(_find_differences(actual, expected, "scene", compare_text))
    assert not differences, "\n".join([f"{len(differences)} differences:", *differences[:20]])


def _summarize_panel(scene: Scene, panel: Panel) -> Summary:
    layout = panel.figure["layout"]
    summary = {
        "id": panel.id,
        "axes": {
            name: _summarize_axis(axis)
            for name, axis in layout.get("scene", layout).items()
            if name[1:5] == "axis"
        },
        "traces": [_summarize_trace(trace) for trace in panel.figure["data"]],
        "annotations": [
            _summarize_fields(annotation, ("x", "y", "z"))
            for annotation in layout.get("scene", layout).get("annotations", ())
        ],
        "shapes": [
            _summarize_fields(shape, ("x0", "x1", "y0", "y1")) for shape in layout.get("shapes", ())
        ],
        "marks": [_summarize_mark(scene, mark) for mark in panel.marks],
    }
    if panel.id == _TIMING_PANEL_ID:
        summary["axes"]["xaxis"].pop("range")
        for trace in summary["traces"]:
            trace.pop("x")
    return _drop_empty(summary)


def _summarize_axis(axis: dict[str, Any]) -> Summary:
    return _drop_empty(
        {
            "type": axis.get("type"),
            "title": axis.get("title", {}).get("text"),
            "range": [_round_number(limit) for limit in axis.get("range", ())],
        }
    )


def _summarize_trace(trace: dict[str, Any]) -> Summary:
    colors = [trace.get("marker", {}).get("color"), trace.get("line", {}).get("color")]
    tokens = [
        str(token)
        for color in (*colors, trace.get("fillcolor"))
        for token in np.ravel(color)
        if isinstance(token, str)
    ]
    return _drop_empty(
        {"type": trace.get("type"), "color": " ".join(dict.fromkeys(tokens))}
        | _summarize_fields(trace, ("x", "y", "z"))
    )


def _summarize_fields(plotly_object: dict[str, Any], names: tuple[str, ...]) -> Summary:
    return {name: _compute_digest(plotly_object[name]) for name in names if name in plotly_object}


def _summarize_mark(scene: Scene, mark: Mark) -> Summary:
    coordinates = {"x": mark.x, "y": mark.y, "z": mark.z, "x2": mark.x2, "y2": mark.y2}
    return {"kind": mark.kind, "color": mark.color_token} | {
        name: _summarize_coordinate(scene, coordinate)
        for name, coordinate in coordinates.items()
        if coordinate is not None
    }


def _summarize_numbers(scene: Scene, text: LiveText) -> Any:
    """Summarize the live numbers in `text`, or return its string if it has none."""
    numbers = [part for part in text if isinstance(part, LiveNumber)]
    if not numbers:
        return {"text": "".join(str(part) for part in text)}
    return [_summarize_coordinate(scene, number.value) for number in numbers]


def _summarize_coordinate(scene: Scene, coordinate: Coordinate) -> Any:
    """Return digests at the first, middle and last frame, or one digest in a static Scene."""
    frame_count = 1 if scene.timeline is None else len(scene.timeline.epochs)
    if frame_count == 1 or not isinstance(coordinate, Series | Linear | Quadratic):
        return _compute_digest(evaluate_coordinate(scene, coordinate, 0))
    return [
        _compute_digest(evaluate_coordinate(scene, coordinate, frame_index))
        for frame_index in (0, frame_count // 2, frame_count - 1)
    ]


def _compute_digest(array: ArrayLike) -> Any:
    """Return a number for one value, a list for two values or for strings, else a digest."""
    values = np.ravel(array)
    if values.dtype.kind == "U":
        return values.tolist()
    values = values.astype(float)
    if values.size <= 2:
        numbers = [_round_number(value) for value in values]
        return numbers[0] if values.size == 1 else numbers
    finite = values[np.isfinite(values)]
    if not finite.size:
        return {"n": [values.size, 0]}
    # Dividing before summing keeps the sums of a diverged run finite.
    terms = finite / finite.size
    moment = terms @ np.linspace(-1, 1, finite.size)
    statistics = (finite.min(), finite.max(), terms.sum(), moment)
    return {"n": [values.size, finite.size, *map(_round_number, statistics)]}


def _round_number(value: float) -> float | str:
    """Return `value` at `SIGNIFICANT_DIGITS`; JSON has no NaN or infinity, so those are strings."""
    if not np.isfinite(value):
        return str(float(value))
    rounded = float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e9 else rounded


def _drop_empty(summary: Summary) -> Summary:
    return {key: value for key, value in summary.items() if value not in (None, "", [], {})}


def _find_differences(actual: Any, expected: Any, path: str, compare_text: bool) -> Iterator[str]:
    if isinstance(actual, dict) and isinstance(expected, dict) and "n" not in expected:
        for key in dict.fromkeys([*expected, *actual]):
            if key not in _TEXT_KEYS:
                yield from _find_differences(
                    actual.get(key), expected.get(key), f"{path}.{key}", compare_text
                )
            elif compare_text and not _is_same_text(actual.get(key, ""), expected.get(key, "")):
                yield f"{path}.{key}: {actual.get(key)!r}, expected {expected.get(key)!r}"
    elif isinstance(actual, list) and isinstance(expected, list):
        if len(actual) != len(expected):
            yield f"{path}: {len(actual)} items, expected {len(expected)}"
            return
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected, strict=True)):
            label = expected_item.get("id", index) if isinstance(expected_item, dict) else index
            yield from _find_differences(
                actual_item, expected_item, f"{path}[{label}]", compare_text
            )
    elif not _is_same_value(actual, expected):
        yield f"{path}: {actual!r}, expected {expected!r}"


def _is_same_value(actual: Any, expected: Any) -> bool:
    if isinstance(actual, int | float) and isinstance(expected, int | float):
        return _is_close([actual], [expected])
    if isinstance(actual, dict) and isinstance(expected, dict) and "n" in actual:
        actual, expected = actual["n"], expected["n"]
        return actual[:2] == expected[:2] and _is_close(actual[2:], expected[2:])
    return bool(actual == expected)


def _is_same_text(actual: str, expected: str) -> bool:
    """Compare the words exactly and the numbers within the tolerances."""
    if _NUMBER_PATTERN.split(actual) != _NUMBER_PATTERN.split(expected):
        return False
    pairs = zip(_parse_numbers(actual), _parse_numbers(expected), strict=True)
    return all(_is_same_value(*pair) for pair in pairs)


def _parse_numbers(text: str) -> list[float]:
    return [
        float(number.replace("−", "-").replace(",", "")) for number in _NUMBER_PATTERN.findall(text)
    ]


def _is_close(actual: list[float], expected: list[float]) -> bool:
    tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * max(map(abs, expected), default=0)
    return all(abs(left - right) <= tolerance for left, right in zip(actual, expected, strict=True))
