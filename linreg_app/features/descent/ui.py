"""The controls and the three modes of the Descent page, with their player event handlers."""

from collections.abc import Sequence
from copy import replace

import numpy as np
import streamlit as st

from linreg import Status
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.descent_runner import BudgetExceededError
from linreg_app.analysis.study import Descent
from linreg_app.features.descent.convergence_report import (
    ConvergenceReport,
    build_convergence_report,
    build_over_budget_report,
)
from linreg_app.features.descent.interactions import (
    apply_point_edit,
    with_start_on_surface,
    with_start_parameters,
)
from linreg_app.features.descent.views.descent import (
    build_descent_scene,
    get_free_parameter_names,
    resolve_parameter_pair,
)
from linreg_app.features.descent.views.manual_fit import (
    build_manual_fit_scene,
    get_manual_line_parameters,
    is_straight_line_model,
)
from linreg_app.figures.animation import get_player_basis
from linreg_app.figures.cost_surface import get_parameter_names, select_default_parameter_pair
from linreg_app.figures.fit_panels import get_numeric_encoders
from linreg_app.ui.bindings import bind_option, set_option
from linreg_app.ui.messages import Severity, escape_markdown, render_message
from linreg_app.ui.navigation import HOME_MODE_OPTION_KEY
from linreg_app.ui.player_component import PlayerEvent
from linreg_app.ui.session import get_analysis, set_study
from linreg_app.ui.view_container import render_view

WATCH_MODE, EDIT_POINTS_MODE, MANUAL_FIT_MODE = "Watch", "Edit points", "Fit by eye"
"""Links store these ids, so they never change. Reword only `_MODE_LABELS`."""
_MODE_LABELS = {WATCH_MODE: "Watch", EDIT_POINTS_MODE: "Edit points", MANUAL_FIT_MODE: "Fit by eye"}
_MODE_HINTS = {
    WATCH_MODE: "Click the surface to start from there.",
    EDIT_POINTS_MODE: "Click to add a point, drag to move it, double-click to remove it.",
    MANUAL_FIT_MODE: "Each square is one row's squared error.",
}
_SURFACE_AXIS_LABELS = {"across": "Surface x axis", "deep": "Surface y axis"}
"""The label of each axis control, by option key."""
_SEVERITY_BY_STATUS: dict[Status, Severity] = {
    "converged": "good",
    "unfinished": "caution",
    "diverged": "trouble",
}


def render_mode_control(analysis: Analysis) -> str:
    """Render the modes that the model of `analysis` supports, and return the selected one's id."""
    if not analysis.fitted_model.single_numeric_encoder:
        return WATCH_MODE
    modes = [WATCH_MODE, EDIT_POINTS_MODE]
    if is_straight_line_model(analysis.fitted_model):
        modes.append(MANUAL_FIT_MODE)
    mode = st.segmented_control(
        "Hands on",
        modes,
        format_func=_MODE_LABELS.__getitem__,
        required=True,
        size="small",
        help="Watch gradient descent, edit the data, or fit the line yourself.",
        **bind_option(HOME_MODE_OPTION_KEY, WATCH_MODE, modes.__contains__),
    )
    render_message(_MODE_HINTS[str(mode)], "quiet")
    return str(mode)


def render_plot_axis_controls(analysis: Analysis) -> tuple[str | None, Sequence[str]]:
    """Render the axis selectors, and return the line's feature and the surface's two parameters.

    Where the model of `analysis` leaves no choice, they are None and an empty sequence.
    """
    fitted_model = analysis.fitted_model
    numeric_names = list(get_numeric_encoders(fitted_model))
    free_names = get_free_parameter_names(fitted_model)
    feature_name, parameter_names = None, list[str]()
    if len(free_names) < 3 and len(numeric_names) < 2:
        return feature_name, parameter_names
    with st.expander("What is drawn"):
        if len(numeric_names) > 1:
            feature_name = st.selectbox(
                "Line along",
                numeric_names,
                help="The feature on the x axis of the Line view.",
                **bind_option("along", numeric_names[0], numeric_names.__contains__),
            )
        default_pair = select_default_parameter_pair(fitted_model)
        for (key, label), index in zip(_SURFACE_AXIS_LABELS.items(), default_pair, strict=True):
            choices = [name for name in free_names if name not in parameter_names]
            default = get_parameter_names(fitted_model)[index]
            selected_name = st.selectbox(
                label,
                choices,
                help=(
                    "An axis of the cost surface. Other coefficients stay at their optimal values."
                ),
                **bind_option(
                    key, default if default in choices else choices[0], choices.__contains__
                ),
            )
            parameter_names.append(selected_name)
    return feature_name, parameter_names


def _render_convergence_report(report: ConvergenceReport) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="verdict"):
        render_message(report.text, _SEVERITY_BY_STATUS[report.status], "verdict", report.id)
        for key, fix in (("fix", report.fix), ("alternative_fix", report.alternative_fix)):
            if fix:
                st.button(
                    escape_markdown(fix.label),
                    key=key,
                    type="primary" if fix is report.fix else "secondary",
                    size="small",
                    on_click=set_study,
                    args=(fix.study,),
                )


def render_descent_view(
    analysis: Analysis,
    feature_name: str | None,
    parameter_names: Sequence[str],
    *,
    is_editing: bool,
) -> None:
    """Render the convergence report and the run of `analysis`, or the default run if over budget.

    `feature_name` and `parameter_names` are as in DescentOptions. With `is_editing`, the points
    can be edited and playback does not start automatically.
    """

    def handle_event(event: PlayerEvent) -> None:
        current_analysis = get_analysis()
        if event["type"] == "start":
            pair = resolve_parameter_pair(current_analysis.fitted_model, parameter_names)
            set_study(with_start_on_surface(current_analysis, pair, event["x"], event["y"]))
        elif event["type"] == "point":
            row_number, x, y = event.get("row"), event.get("x"), event.get("y")
            set_study(apply_point_edit(current_analysis, row_number, x, y))

    try:
        report = build_convergence_report(analysis)
    except BudgetExceededError as error:
        report = build_over_budget_report(analysis.study, error)
        analysis = analysis.with_study(replace(analysis.study, descent=Descent()))
    _render_convergence_report(report)
    render_view(
        build_descent_scene,
        analysis=analysis,
        show_caption=False,
        on_event=handle_event,
        autoplay=not is_editing,
        along=feature_name,
        pair=list(parameter_names),
        editing=is_editing,
    )


def render_manual_fit_view(analysis: Analysis) -> None:
    """Render the draggable line of `analysis`, and a button that starts descent from that line."""

    def start_descent() -> None:
        set_study(with_start_parameters(analysis, get_manual_line_parameters(analysis)))
        set_option(HOME_MODE_OPTION_KEY, WATCH_MODE)

    def handle_event(event: PlayerEvent) -> None:
        if event["type"] == "line":
            basis = get_player_basis(analysis.least_squares_analysis.fitted_model)
            theta = basis.to_data(np.array(event["theta"]))
            set_study(with_start_parameters(get_analysis(), theta))

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="verdict"):
        render_message(build_manual_fit_scene(analysis).caption, test_id="caption")
        st.button("Let descent finish", type="primary", size="small", on_click=start_descent)
    render_view(build_manual_fit_scene, show_caption=False, on_event=handle_event)
