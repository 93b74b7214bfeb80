"""The sections of the Learning rate lesson, and their controls."""

import math
from copy import replace
from functools import partial

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.rate_rounding import format_rate
from linreg_app.analysis.study import MAX_SETTING_MAGNITUDE, FrozenStruct, PositiveFloat
from linreg_app.common.formatting import format_number
from linreg_app.features.lessons.learning_rate.comparisons import get_run_comparison
from linreg_app.features.lessons.learning_rate.sweep import sweep_learning_rates
from linreg_app.features.lessons.learning_rate.views.backtracking import (
    DEFAULT_RATE_MULTIPLIER,
    build_backtracking_scene,
)
from linreg_app.features.lessons.learning_rate.views.comparison import build_run_comparison_scene
from linreg_app.features.lessons.learning_rate.views.sweep import build_learning_rate_sweep_scene
from linreg_app.features.lessons.setup import build_lesson_setup, round_to_significant_digits
from linreg_app.features.lessons.ui import render_lesson_view
from linreg_app.ui import navigation
from linreg_app.ui.bindings import bind_option, bind_widget
from linreg_app.ui.number_input import render_number_input
from linreg_app.ui.player_component import PlayerEvent
from linreg_app.ui.scene_variants import LiveSlider
from linreg_app.ui.sections import Section, SectionOptions
from linreg_app.ui.session import (
    get_analysis,
    get_dataset_record,
    get_study,
    set_dataset_record,
    set_study,
)
from linreg_app.ui.view_container import register_live_slider

_RATE_MULTIPLIERS = (1.5, 2.5, DEFAULT_RATE_MULTIPLIER, 20.0, 100.0, 1000.0)


class CustomRate(FrozenStruct, frozen=True):
    """The rate that the user typed for one data set."""

    rate: PositiveFloat | None = None
    max_curvature: float | None = None
    """The largest curvature of the cost surface for which `rate` was chosen."""


def _get_custom_rate(analysis: Analysis) -> float | None:
    """Return the user's rate, or None if it was chosen for a different cost surface."""
    record = get_dataset_record(CustomRate)
    # The server that wrote a link may round the last digits differently.
    is_same_surface = math.isclose(record.max_curvature or 0.0, analysis.objective.steepest)
    return record.rate if is_same_surface else None


def _set_custom_rate(rate: float | None) -> None:
    max_curvature = float(get_analysis().least_squares_analysis.objective.steepest)
    set_dataset_record(CustomRate(rate or None, max_curvature), "the change of your own rate")


def _handle_sweep_click(event: PlayerEvent) -> None:
    rate = event.get("x")
    is_valid = isinstance(rate, int | float) and 0 < rate <= MAX_SETTING_MAGNITUDE
    if event["type"] == "rate" and is_valid:
        _set_custom_rate(round_to_significant_digits(event["x"]))


def _render_custom_rate_input(analysis: Analysis) -> SectionOptions:
    rate = _get_custom_rate(analysis)
    render_number_input(
        "Your own rate",
        min_value=0.0,
        is_min_exclusive=True,
        max_value=MAX_SETTING_MAGNITUDE,
        is_optional=True,
        step=10.0 ** math.floor(math.log10(0.2 / (analysis.objective.steepest or 1.0))),
        format="%.15g",
        placeholder="Type one to try it",
        help=(
            "It is added to the comparison and circled in the sweep. A click on the sweep also "
            "sets it."
        ),
        **bind_widget("own_rate_typed", rate, _set_custom_rate),
    )
    return {"rate": rate}


def _render_rate_multiplier_control(_: Analysis) -> SectionOptions:
    rate_multiplier = st.select_slider(
        "Times the stable rate",
        _RATE_MULTIPLIERS,
        format_func=format_number,
        help="How far past the stable limit both runs begin.",
        **bind_option("rescue_times", DEFAULT_RATE_MULTIPLIER, _RATE_MULTIPLIERS.__contains__),
    )
    register_live_slider(
        LiveSlider(
            "rescue_times",
            _RATE_MULTIPLIERS,
            rate_multiplier,
            affects_view=lambda view, _: view is build_backtracking_scene,
            apply_value=lambda analysis, options, value: (analysis, options | {"times": value}),
        )
    )
    return {"times": float(rate_multiplier)}


def _render_apply_rate_button(analysis: Analysis) -> None:
    """Render a button that opens the Descent page at the custom rate, or else at the fastest."""
    setup = build_lesson_setup(analysis)
    rate = _get_custom_rate(analysis)
    rate = rate or sweep_learning_rates(analysis.fitted_model, setup).fastest_rate
    if st.button(
        f"Use {format_rate(rate, setup.stability_limit)} on the Gradient descent page",
        key="take_rate",
        type="primary",
        width="stretch",
        help="Batch gradient descent at this rate, for as many epochs as it needs.",
    ):
        set_study(replace(get_study(), descent=replace(setup.descent, learning_rate=rate)))
        navigation.switch_to_descent_run()


def _render_sweep_controls(analysis: Analysis) -> SectionOptions:
    options = _render_custom_rate_input(analysis)
    if analysis.objective.steepest:
        _render_apply_rate_button(analysis)
    return options


def _render_comparison(comparison_id: str, analysis: Analysis, rate: float | None = None) -> None:
    render_lesson_view(
        build_run_comparison_scene,
        analysis,
        lambda analysis: get_run_comparison(analysis, comparison_id).unmet_precondition,
        of=comparison_id,
        rate=rate,
    )


LEARNING_RATE_SECTIONS = (
    Section(
        "rates", "Learning rates", partial(_render_comparison, "rates"), _render_custom_rate_input
    ),
    Section(
        "map",
        "Learning-rate sweep",
        partial(render_lesson_view, build_learning_rate_sweep_scene, on_event=_handle_sweep_click),
        _render_sweep_controls,
    ),
    Section(
        "rescue",
        "Backtracking",
        partial(render_lesson_view, build_backtracking_scene),
        _render_rate_multiplier_control,
    ),
    Section("optimizers", "Optimizers", partial(_render_comparison, "optimizers")),
    Section("batches", "Batch sizes", partial(_render_comparison, "batches")),
)
