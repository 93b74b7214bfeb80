"""The view of a descent run in four linked slots: fit, cost curve, cost surface and residuals."""

from collections.abc import Callable, Sequence
from copy import replace

import numpy as np
from msgspec import field

from linreg import starting_point
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.model_groups import get_model_groups
from linreg_app.features.descent.convergence_report import format_verdict
from linreg_app.features.descent.views.group_lines import build_group_line_panel
from linreg_app.figures import fit_panels
from linreg_app.figures.animation import (
    build_run_timeline,
    get_player_basis,
    get_plotted_rows,
    get_run_color_token,
    sample_at_frames,
    truncate_divergent_path,
)
from linreg_app.figures.cost_curve import build_cost_panels
from linreg_app.figures.cost_surface import (
    CostSurface,
    get_parameter_names,
    select_default_parameter_pair,
)
from linreg_app.figures.fit_panels import AnimatedModel
from linreg_app.figures.labels import with_line_labels
from linreg_app.figures.layout import resolve_selected_ids
from linreg_app.figures.point_editing import build_point_editor
from linreg_app.figures.projections import ParameterPair
from linreg_app.figures.readouts import (
    build_run_readouts,
    build_true_coefficient_table,
    with_optimum_readout,
)
from linreg_app.figures.scene import Panel, Pick, Scene, Timeline
from linreg_app.figures.views import ViewOptions, register_view

DESCENT_SLOT_IDS = ("fit", "cost", "bowl", "residuals")
_INITIAL_PANEL_IDS: tuple[str, ...] = ("plane", "log-cost")
_GRID_AREAS = ((2, 2, 0, 0), (2, 2, 1, 3))
"""The cost surface takes half of the grid."""
_EDITING_GRID_AREAS = ((0, 0, 2, 2), (0, 0, 1, 3))
"""The fit takes half of the grid while its points are edited."""


class DescentOptions(ViewOptions, frozen=True):
    """`feature_name` is the x axis of the line, and `parameter_names` the axes of the surface."""

    feature_name: str | None = field(name="along", default=None)
    parameter_names: Sequence[str] = field(name="pair", default=())
    slot_ids: Sequence[str] = field(name="slots", default=DESCENT_SLOT_IDS)
    is_editable: bool = field(name="editing", default=False)


@register_view("descent", "Gradient descent", DescentOptions, uses_study_learning_rate=True)
def build_descent_scene(analysis: Analysis, options: DescentOptions) -> Scene:
    """Build the fit, cost curve, cost surface and residuals of `analysis.run`."""
    fitted_model, run = analysis.fitted_model, analysis.run
    timeline, color_token = build_run_timeline(run), get_run_color_token(run)
    thetas = get_player_basis(fitted_model).compute_frame_thetas(run, timeline)
    has_diverged = run.status == "diverged"
    # A diverging run alternates sides, so the axes must fit its last two frames.
    thetas_in_range = np.r_[thetas[:1], thetas[-2:]] if has_diverged else thetas[0]
    animated_model = AnimatedModel(thetas_in_range, color_token)

    def ease_axes(panel: Panel) -> Panel:
        if has_diverged or panel.id not in ("predicted", "residuals"):
            return panel
        return fit_panels.with_eased_axes(fitted_model, panel, thetas)

    slot_builders: dict[str, Callable[[], tuple[Panel, ...]]] = {
        "fit": lambda: _build_fit_panels(analysis, animated_model, options),
        "cost": lambda: build_cost_panels([run], [{"color_token": color_token}], timeline),
        "bowl": lambda: _build_surface_panels(analysis, options.parameter_names, timeline),
        "residuals": lambda: (fit_panels.build_residual_panel(fitted_model, animated_model),),
    }
    slot_ids = resolve_selected_ids(options.slot_ids, DESCENT_SLOT_IDS)
    slots = tuple(
        tuple(with_line_labels(ease_axes(panel)) for panel in slot_builders[slot_id]())
        for slot_id in slot_ids
    )
    initial_panel_ids = _INITIAL_PANEL_IDS
    if get_model_groups(analysis) and len(fit_panels.get_numeric_encoders(fitted_model)) == 1:
        initial_panel_ids += ("line",)
    initial_tabs = {
        slot_index: panel.id
        for slot_index, slot in enumerate(slots)
        for panel in slot
        if panel.id in initial_panel_ids
    }
    grid_areas = _EDITING_GRID_AREAS if options.is_editable else _GRID_AREAS
    readouts = build_run_readouts(fitted_model.design, run, timeline)
    return Scene(
        slots=slots,
        caption=format_verdict(analysis),
        timeline=timeline,
        parameter_paths=(thetas,),
        readouts=with_optimum_readout(readouts, fitted_model),
        table=build_true_coefficient_table(analysis, timeline),
        rows=get_plotted_rows(fitted_model),
        column_count=min(2, len(slot_ids)),
        initial_tabs=initial_tabs,
        grid_areas=grid_areas if len(slots) == len(DESCENT_SLOT_IDS) else (),
    )


def get_free_parameter_names(fitted_model: FittedModel) -> list[str]:
    """Return the names of the parameters of `fitted_model` that can be axes of the surface."""
    return get_parameter_names(fitted_model)[0 if fitted_model.model.intercept else 1 :]


def resolve_parameter_pair(fitted_model: FittedModel, names: Sequence[str]) -> ParameterPair:
    """Return the indices in θ of `names`, or the default unless they are two free parameters."""
    if len(set(names)) != 2 or not set(names) <= set(get_free_parameter_names(fitted_model)):
        return select_default_parameter_pair(fitted_model)
    parameter_names = get_parameter_names(fitted_model)
    return parameter_names.index(names[0]), parameter_names.index(names[1])


def _build_fit_panels(
    analysis: Analysis, animated_model: AnimatedModel, options: DescentOptions
) -> tuple[Panel, ...]:
    fitted_model = analysis.fitted_model
    numeric_names = list(fit_panels.get_numeric_encoders(fitted_model))
    if fitted_model.single_numeric_encoder:
        panel = fit_panels.build_line_panel(fitted_model, numeric_names[0], animated_model)
        if options.is_editable:
            panel = replace(panel, input=build_point_editor(fitted_model, panel))
        return (panel,)
    panels = [fit_panels.build_actual_vs_predicted_panel(fitted_model, animated_model)]
    if numeric_names:
        name = options.feature_name if options.feature_name in numeric_names else numeric_names[0]
        if groups := get_model_groups(analysis):
            panels.append(build_group_line_panel(analysis, groups, str(name), animated_model))
        else:
            panels.append(fit_panels.build_line_panel(fitted_model, str(name), animated_model))
    if len(numeric_names) == len(fitted_model.model.features) == 2:
        panels.append(fit_panels.build_plane_panel(fitted_model, animated_model))
    return tuple(panels)


def _build_surface_panels(
    analysis: Analysis, parameter_names: Sequence[str], timeline: Timeline
) -> tuple[Panel, ...]:
    fitted_model, objective, run = analysis.fitted_model, analysis.objective, analysis.run
    paths = [truncate_divergent_path(run)]
    if len(fitted_model.free_parameter_indices) > 1:
        # The axes include the default start, so that they stay fixed while the user selects others.
        paths.insert(0, starting_point(objective, None, 0)[None])
    parameter_pair = resolve_parameter_pair(fitted_model, parameter_names)
    surface = CostSurface.from_paths(fitted_model, objective, paths, parameter_pair)
    styled_path = sample_at_frames(run.path, timeline), {"color_token": get_run_color_token(run)}
    return surface.build_panels([styled_path], Pick("start"))
