"""Static Plotly traces: points, lines, segments, bands and bars.

A `color_token` is a key of the theme's palettes with an optional opacity, such as "exact/0.2".
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg.validation import Array
from linreg_app.figures.axes import Range, Trace
from linreg_app.figures.theme import escape_plotly_text


def get_marker_style(point_count: int) -> dict[str, Any]:
    """Return a marker size and opacity, which both decrease as `point_count` grows."""
    if point_count <= 300:
        return {"size": 7.0, "opacity": 0.7}
    return {"size": 5.0, "opacity": 0.5} if point_count <= 1500 else {"size": 3.5, "opacity": 0.4}


def build_point_trace(
    x: ArrayLike,
    y: ArrayLike,
    z: ArrayLike | None = None,
    *,
    color_token: str = "data",
    hover_label: str = "",
    is_row_linked: bool = False,
    **marker_style: Any,
) -> Trace:
    """Return a trace of points, in 3D if `z` is given.

    With `is_row_linked`, the points are the Scene's rows in order, and their count sets the default
    size and opacity. Other points show the plain-text `hover_label` on hover, if there is one.
    `marker_style` holds Plotly marker attributes, such as `size` and `symbol`.
    """
    x, y = np.atleast_1d(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    default_style = get_marker_style(len(x)) if is_row_linked else {"size": 9}
    marker = {"color": f"@{color_token}", **default_style, **marker_style}
    trace: Trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker}
    if z is not None:
        trace |= {"type": "scatter3d", "z": np.atleast_1d(np.asarray(z, dtype=float))}
        marker["size"] /= 2  # Plotly draws markers larger in 3D.
    if is_row_linked:
        return trace | {"meta": "rows"}
    if hover_label:
        return trace | {"hovertemplate": f"{escape_plotly_text(hover_label)}<extra></extra>"}
    return trace | {"hoverinfo": "skip"}


def build_hover_options(texts: Sequence[str]) -> dict[str, Any]:
    """Return the trace attributes that show one of the plain `texts` on hover over each point."""
    return {"hovertext": [escape_plotly_text(text) for text in texts], "hoverinfo": "text"}


def build_line_trace(
    x: ArrayLike, y: ArrayLike, color_token: str, dash: str = "solid", width: float = 1.8
) -> Trace:
    """Return a line through the points `x`, `y`. A NaN breaks the line."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": np.asarray(x, dtype=float),
        "y": np.asarray(y, dtype=float),
        "line": {"color": f"@{color_token}", "dash": dash, "width": width},
        "hoverinfo": "skip",
    }


def build_segment_trace(
    start: tuple[Array, Array], end: tuple[Array, Array], color_token: str, width: float
) -> Trace:
    """Return a segment from each point of `start` to that point of `end`. Both are (x, y)."""
    separators = np.full(len(start[0]), np.nan)
    x, y = (np.c_[start[axis], end[axis], separators].ravel() for axis in (0, 1))
    return build_line_trace(x, y, color_token, width=width)


def build_band_trace(x: Array, lower: Array, upper: Array, color_token: str) -> Trace:
    """Return the filled area between `lower` and `upper`, without points where `lower` is NaN."""
    is_defined = ~np.isnan(lower)
    x, lower, upper = x[is_defined], lower[is_defined], upper[is_defined]
    outline = build_line_trace(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]], color_token)
    return outline | {"fill": "toself", "fillcolor": f"@{color_token}", "line": {"width": 0}}


def build_horizontal_bar_trace(
    positions: ArrayLike,
    lengths: ArrayLike,
    color_tokens: str | Sequence[str],
    labels: Sequence[str],
    width: float = 0.6,
) -> Trace:
    """Return bars with `labels` at their ends. `color_tokens` is one token, or one for each bar."""
    is_uniform = isinstance(color_tokens, str)
    color = f"@{color_tokens}" if is_uniform else [f"@{token}" for token in color_tokens]
    return {
        "type": "bar",
        "orientation": "h",
        "x": np.asarray(lengths, dtype=float),
        "y": np.asarray(positions, dtype=float),
        "width": width,
        "marker": {"color": color, "line": {"width": 0}},
        "text": [escape_plotly_text(label) for label in labels],
        "textposition": "outside",
        "textfont": {"color": "@text"},
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def compute_bar_axis_range(max_bar_length: float) -> Range:
    """Return an axis range that also fits the label of a bar of `max_bar_length`."""
    return 0.0, 1.18 * max_bar_length or 1.0
