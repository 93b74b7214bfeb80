"""The options, run styles and contour panel that the views of the Scaling lesson share."""

from copy import replace

from msgspec import field

from linreg_app.features.lessons.comparisons import LabeledRun
from linreg_app.features.lessons.formatting import format_large_number
from linreg_app.features.lessons.setup import round_to_significant_digits
from linreg_app.features.lessons.views.run_panels import build_contour_panel, with_run_heading
from linreg_app.features.lessons.views.run_styles import CONVERGING_RUN_STYLE, OSCILLATING_RUN_STYLE
from linreg_app.figures.cost_surface import CostSurface
from linreg_app.figures.scene import Panel, Timeline
from linreg_app.figures.views import SlotOptions

RUN_STYLES = {
    "raw": replace(OSCILLATING_RUN_STYLE, symbol="square"),
    "scaled": CONVERGING_RUN_STYLE,
}
"""By run id, in the order of `get_raw_and_scaled_results`."""


class ScalingOptions(SlotOptions, frozen=True):
    """`scaling` is the method that is compared with the raw features."""

    scaling: str = field(name="scaling", default="standard")


def format_contour_shape(condition_number: float) -> str:
    """Return "round", or the aspect ratio of the contours at `condition_number`."""
    aspect_ratio = condition_number**0.5
    if aspect_ratio < 1.05:
        return "round"
    return f"stretched {format_large_number(round_to_significant_digits(aspect_ratio, 2))} to 1"


def build_run_contour_panel(
    surface: CostSurface, labeled_run: LabeledRun, timeline: Timeline
) -> Panel:
    """Return the contours of `surface` with the path, name and rate of `labeled_run`."""
    style = RUN_STYLES[labeled_run.id]
    panel = build_contour_panel(surface, labeled_run.run.path, style, timeline)
    note = f"{labeled_run.setting_label.capitalize()}. {panel.note}"
    return replace(with_run_heading(panel, labeled_run, style), note=note)
