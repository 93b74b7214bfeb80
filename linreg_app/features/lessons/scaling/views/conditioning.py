"""The view of the cost surface and the conditioning of raw and of scaled features."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.common.formatting import format_number
from linreg_app.features.lessons.comparisons import run_plain_descent
from linreg_app.features.lessons.formatting import format_epoch_count, format_large_number
from linreg_app.features.lessons.scaling.comparison import (
    ScalingResult,
    compare_scalings,
    get_raw_and_scaled_results,
)
from linreg_app.features.lessons.scaling.views.common import (
    RUN_STYLES,
    ScalingOptions,
    build_run_contour_panel,
    format_contour_shape,
)
from linreg_app.features.lessons.views.contour_projection import (
    CONTOUR_PANEL_TITLE,
    EigenvectorProjection,
    build_contour_surface,
    get_viewport_path,
    has_contour_plane,
)
from linreg_app.features.lessons.views.run_panels import build_cross_section_panel
from linreg_app.figures import axes
from linreg_app.figures.animation import build_run_timeline
from linreg_app.figures.cost_surface import CostSurface
from linreg_app.figures.layout import Slot, assemble_grid_scene, resolve_selected_ids
from linreg_app.figures.scene import Figure, Panel, Scene, Timeline
from linreg_app.figures.traces import build_horizontal_bar_trace
from linreg_app.figures.views import register_view


@register_view("valley", "Condition number", ScalingOptions)
def build_conditioning_scene(analysis: Analysis, options: ScalingOptions) -> Scene:
    """Return both runs, and bar charts of all scalings. The slot ids are "bowls" and "figures"."""
    raw, scaled = results = get_raw_and_scaled_results(analysis, options.scaling)
    caption = (
        f"Raw, descent needs {format_epoch_count(raw.epochs_to_converge)}; "
        f"{scaled.name.lower()}, it needs {format_epoch_count(scaled.epochs_to_converge)}. "
        f"The cost surface is {format_contour_shape(raw.condition_number)} before scaling, and "
        f"{format_contour_shape(scaled.condition_number)} after it."
    )
    slot_ids = resolve_selected_ids(options.slot_ids, ("bowls", "figures"))
    rows: list[list[Slot]] = []
    timeline = None
    if "bowls" in slot_ids:
        panels, timeline = _build_run_panels(analysis.least_squares_analysis.fitted_model, results)
        rows.append([(panel,) for panel in panels])
    if "figures" in slot_ids:
        rows.append([(panel,) for panel in _build_bar_panels(analysis, raw, scaled)])
    return assemble_grid_scene(rows, caption, timeline)


def _build_run_panels(
    fitted_model: FittedModel, results: Sequence[ScalingResult]
) -> tuple[list[Panel], Timeline]:
    """Return a panel for the run of each of `results`, all with the same kind of projection."""
    setups = [result.lesson_setup for result in results]
    labeled_runs = [
        run_plain_descent(result.lesson_setup, run_id, result.name, result.learning_rate)
        for run_id, result in zip(RUN_STYLES, results, strict=True)
    ]
    timeline = build_run_timeline(*(labeled_run.run for labeled_run in labeled_runs))
    if not all(map(has_contour_plane, setups)):
        return [
            build_cross_section_panel(setup, labeled_run, RUN_STYLES[labeled_run.id], timeline)
            for setup, labeled_run in zip(setups, labeled_runs, strict=True)
        ], timeline
    paths = [[get_viewport_path(labeled_run)] for labeled_run in labeled_runs]
    surfaces = list(map(partial(build_contour_surface, fitted_model), setups, paths, strict=True))
    if any(isinstance(surface.projection, EigenvectorProjection) for surface in surfaces):
        projections = map(EigenvectorProjection, setups, paths, strict=True)
        surfaces = [CostSurface(projection, CONTOUR_PANEL_TITLE) for projection in projections]
    return [
        build_run_contour_panel(surface, labeled_run, timeline)
        for surface, labeled_run in zip(surfaces, labeled_runs, strict=True)
    ], timeline


def _build_bar_panels(analysis: Analysis, raw: ScalingResult, scaled: ScalingResult) -> list[Panel]:
    """Return bar charts of all scalings, with `raw` and `scaled` in the colors of their runs."""
    results = list(compare_scalings(analysis).values())
    run_colors = {raw: RUN_STYLES["raw"].color_token, scaled: RUN_STYLES["scaled"].color_token}
    color_tokens = [run_colors.get(result, "data/0.5") for result in results]

    def build_figure(values: list[float], format_value: Callable[[float], str]) -> Figure:
        lengths = np.log10([value or 1.0 for value in values])
        lengths = lengths - lengths.min() + max(0.05 * float(np.ptp(lengths)), 0.3)
        labels = [format_value(value) for value in values]
        bars = build_horizontal_bar_trace(range(len(values)), lengths, color_tokens, labels, 0.8)
        return axes.build_figure_2d(
            [bars | {"y": [result.name for result in results], "textfont": {"size": 14}}],
            {"visible": False, "range": [0, 1.9 * float(lengths.max())]},
            {"type": "category", "autorange": "reversed", "ticksuffix": " ", "showgrid": False},
            margin={"b": 6},
            bargap=0.45,
        )

    conditions = build_figure([result.condition_number for result in results], format_large_number)
    limits = build_figure(
        [result.stability_limit for result in results], lambda limit: format_number(limit, 5)
    )
    epochs = build_figure([result.epochs_to_converge for result in results], format_large_number)
    return [
        Panel(
            "condition",
            "Condition number",
            conditions,
            note="1 means circular contours. Log scale.",
        ),
        Panel("limit", "Stable rate", limits, note="Above it, descent diverges. Log scale."),
        Panel("needed", "Epochs needed", epochs, note="Each at a rate that suits it. Log scale."),
    ]
