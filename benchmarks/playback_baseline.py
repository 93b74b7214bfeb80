"""Convert the first panel of each slot of a Scene to the fastest possible Plotly animation.

Frames hold only the moving traces, as float32. Large traces use WebGL, and nothing is validated.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from linreg_app.figures.coordinates import evaluate_coordinate
from linreg_app.figures.scene import Mark, Scene
from linreg_app.figures.theme import PALETTES

MAX_SVG_POINT_COUNT = 1000


def build_frames_figure(scene: Scene, **layout: Any) -> go.Figure:
    """Return `scene` as a 2x2 grid with Plotly frames. `layout` adds to the figure's layout."""
    traces, marks_by_trace_index = [], {}
    for slot_index, (panel, *_) in enumerate(scene.slots):
        left, bottom = 0.55 * (slot_index % 2), 0.55 * (1 - slot_index // 2)
        domain = {"x": [left, left + 0.45], "y": [bottom, bottom + 0.45]}
        panel_layout = panel.figure["layout"]
        if "scene" in panel_layout:
            layout["scene"] = panel_layout["scene"] | {"domain": domain}
            axis_ids = {}
        else:
            suffix = slot_index + 1 if slot_index else ""
            axis_ids = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
            for axis, anchor_axis in (("x", "y"), ("y", "x")):
                position = {"domain": domain[axis], "anchor": f"{anchor_axis}{suffix}"}
                layout[f"{axis}axis{suffix}"] = panel_layout[f"{axis}axis"] | position
        traces += [_resolve_colors(trace) | axis_ids for trace in panel.figure["data"]]
        for mark in panel.marks:
            marks_by_trace_index[len(traces)] = mark
            color = PALETTES["light"][mark.color_token]
            style = {
                "type": "scatter" if axis_ids else "scatter3d",
                "mode": "markers" if mark.kind == "points" else "lines",
                "marker": {"color": color, "size": mark.size, "opacity": mark.opacity},
                "line": {"color": color, "width": mark.size},
            }
            traces.append(style | axis_ids | _compute_points(scene, mark, 0))
    for trace in traces:
        if trace["type"] == "scatter" and len(trace["x"]) > MAX_SVG_POINT_COUNT:
            trace["type"] = "scattergl"
    frames = [
        {
            "name": str(frame_index),
            "traces": list(marks_by_trace_index),
            "data": [
                {"type": traces[index]["type"]} | _compute_points(scene, mark, frame_index)
                for index, mark in marks_by_trace_index.items()
            ],
        }
        for frame_index in range(len(scene.parameter_paths[0]))
    ]
    layout |= {"showlegend": False, "margin": dict.fromkeys("lrtb", 40), "template": {}}
    return go.Figure({"data": traces, "layout": layout, "frames": frames}, _validate=False)


def _compute_points(scene: Scene, mark: Mark, frame_index: int) -> dict[str, Any]:
    points = {}
    for axis in "xyz":
        if (coordinate := getattr(mark, axis)) is not None:
            if mark.kind == "trail":
                values = coordinate.values[: frame_index + 1]
            else:
                values = evaluate_coordinate(scene, coordinate, frame_index)
            points[axis] = values.astype(np.float32)
    return points


def _resolve_colors(value: Any) -> Any:
    """Return `value` with each nested "@token" replaced by its color in the light theme."""
    if isinstance(value, dict):
        return {key: _resolve_colors(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolve_colors(item) for item in value]
    return PALETTES["light"][value[1:]] if isinstance(value, str) and value[:1] == "@" else value
