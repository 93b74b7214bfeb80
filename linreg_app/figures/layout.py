"""Select panels and arrange them in a Scene's grid."""

import math
from collections.abc import Sequence
from copy import replace

from linreg_app.figures.scene import Panel, Scene, Timeline

type Slot = tuple[Panel, ...]


def resolve_selected_ids(requested_ids: Sequence[str], available_ids: Sequence[str]) -> list[str]:
    """Return the `available_ids` that are in `requested_ids`, or all of them if none is."""
    return [name for name in available_ids if name in requested_ids] or list(available_ids)


def assemble_grid_scene(
    rows: Sequence[Sequence[Slot]], caption: str, timeline: Timeline | None
) -> Scene:
    """Return a Scene in which the slots of each non-empty row of `rows` fill the grid's width."""
    rows = [row for row in rows if row]
    column_count = math.lcm(*map(len, rows))
    slots = tuple(
        tuple(replace(panel, column_span=column_count // len(row)) for panel in slot)
        for row in rows
        for slot in row
    )
    return Scene(slots, caption, timeline, column_count=column_count)


def hide_ticks_and_grid(panel: Panel) -> Panel:
    """Return a copy of the 2D `panel` with no tick labels or grid lines, and narrower margins."""
    layout = panel.figure["layout"]
    hidden = {"showticklabels": False, "showgrid": False}
    changes = {name: layout[name] | hidden for name in ("xaxis", "yaxis")}
    changes["margin"] = {"l": 22, "b": 22}
    return replace(panel, figure=panel.figure | {"layout": layout | changes})
