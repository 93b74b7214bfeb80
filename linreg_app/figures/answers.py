"""Removal of the optimum and the caption from a Scene, for a student who has to find them."""

from copy import replace

from linreg_app.figures.axes import Trace
from linreg_app.figures.scene import LegendEntry, Mark, Panel, Scene

_OPTIMUM_COLOR_TOKEN = "exact"
_FIT_PANEL_IDS = ("line", "plane")


def remove_answers(scene: Scene) -> Scene:
    """Return `scene` without its caption, its table and every element that shows the optimum.

    Build `scene` with a `verdict_detail` of "hidden". This function knows the panels of the views
    that a worksheet offers with hidden answers, and no others.
    """
    return replace(
        scene,
        slots=tuple(tuple(map(_remove_optimum, slot)) for slot in scene.slots),
        caption="",
        readouts=tuple(readout for readout in scene.readouts if readout.id != "optimum"),
        table=(),
    )


def _remove_optimum(panel: Panel) -> Panel:
    is_fit_panel = panel.id in _FIT_PANEL_IDS

    def is_optimum_trace(trace: Trace) -> bool:
        # The optimum of a group has that group's color, and a band.
        if is_fit_panel and ("fill" in trace or trace.get("line", {}).get("dash") == "dash"):
            return True
        style = trace.get("marker") or trace.get("line") or {}
        return style.get("color") == f"@{_OPTIMUM_COLOR_TOKEN}"

    def is_optimum_entry(entry: LegendEntry) -> bool:
        return entry.color_token == _OPTIMUM_COLOR_TOKEN or (is_fit_panel and entry.shape == "dash")

    removed_names = {entry.name for entry in panel.legend if is_optimum_entry(entry)}

    def filter_marks(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
        return tuple(
            mark
            for mark in marks
            if mark.color_token != _OPTIMUM_COLOR_TOKEN and mark.name not in removed_names
        )

    # The tooltip at the lowest vertex of a surface would state the optimum.
    traces = [
        trace | {"hovertemplate": "", "hoverinfo": "none"} if trace["type"] == "surface" else trace
        for trace in panel.figure["data"]
        if not is_optimum_trace(trace)
    ]
    return replace(
        panel,
        figure=panel.figure | {"data": traces},
        marks=filter_marks(panel.marks),
        labels=filter_marks(panel.labels),
        legend=tuple(entry for entry in panel.legend if not is_optimum_entry(entry)),
    )
