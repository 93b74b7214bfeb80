"""The guided tour's page. It uses its own Analysis, and never changes the session's Study."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.simple_regression import build_simple_regression
from linreg_app.analysis.study import FiniteFloat, Seed, example
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_number
from linreg_app.features.lessons.tour.steps import (
    POOR_FIT_CAPTIONS,
    SINGLE_STEP_RATE_FRACTION,
    TOUR_RATE_EPOCHS,
    TOUR_RATE_FRACTIONS,
    TOUR_STEPS,
    TourStep,
)
from linreg_app.figures.animation import get_player_basis
from linreg_app.figures.views import find
from linreg_app.tables.generators import GENERATORS
from linreg_app.ui import navigation
from linreg_app.ui.bindings import bind_widget, resolve_option, set_option
from linreg_app.ui.dataset_picker import render_dataset_picker
from linreg_app.ui.messages import render_message
from linreg_app.ui.player_component import PlayerEvent
from linreg_app.ui.segmented_controls import render_option_control
from linreg_app.ui.session import get_analysis, get_study
from linreg_app.ui.view_container import render_view

_MAX_SINGLE_STEP_EPOCHS = 60
_CURRENT_DATA_ID = "own"
_LINE_KEY, _EPOCH_KEY, _SEED_KEY = "tour_line", "tour_epoch", "tour_seed"
_RATE_LABELS = {
    "Too small": "Too small",
    "Good": "Good",
    "Oscillating": "Oscillating",
    "Too large": "Too large",
}
"""The label for each key of `TOUR_RATE_FRACTIONS`. Links store the keys, so they never change."""


@dataclass(frozen=True)
class _ViewArguments:
    """The arguments of a step's view. A `caption` other than None replaces the Scene's."""

    analysis: Analysis
    options: dict[str, Any] = field(default_factory=dict)
    caption: str | None = None


def is_tour_active() -> bool:
    """Return whether the home page shows the tour."""
    return _resolve_step_index() is not None


def _resolve_step_index() -> int | None:
    indices = (None, *range(len(TOUR_STEPS)))
    key = navigation.TOUR_STEP_OPTION_KEY
    return cast(int | None, resolve_option(key, None, indices.__contains__, int | None))


def render_tour_start_button() -> None:
    """Render the button that opens the first step of the tour."""
    st.button(
        "New to this? Start here",
        key="tour_start",
        icon=":material/school:",
        size="small",
        help=f"{len(TOUR_STEPS)} short steps from a line to gradient descent. "
        "Your settings are kept.",
        on_click=_set_step,
        args=(0,),
    )


def render_tour_page() -> None:
    """Render the current step of the tour, including the sidebar."""
    step_index = _resolve_step_index() or 0
    step = TOUR_STEPS[step_index]
    with st.sidebar:
        _render_step_list(step_index)
        render_dataset_picker()
        analysis = _start_exercise(get_analysis())
        if note := _format_data_note(analysis):
            render_message(note, "quiet", "tour-data")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{step.title}.** {step.explanation}", width="stretch")
        _render_navigation_buttons(step_index)
    with st.container(horizontal=True, vertical_alignment="center", key="tour_task"):
        st.markdown(f":blue-badge[Try] {step.task}", width="content")
        arguments = _render_step_control(step, analysis)

    def handle_event(event: PlayerEvent) -> None:
        if event["type"] == "line":
            basis = get_player_basis(analysis.fitted_model)
            set_option(_LINE_KEY, tuple(basis.to_data(np.array(event["theta"])).tolist()))

    view, options = find(step.view_name), step.options | arguments.options
    caption = arguments.caption
    if caption is None:
        caption = view(arguments.analysis, **options).caption
    # An empty caption still occupies a line, so that the player does not move between steps.
    render_message(caption or "\N{NO-BREAK SPACE}", "quiet", "caption")
    render_view(
        view,
        analysis=arguments.analysis,
        key="tour",
        show_caption=False,
        on_event=handle_event,
        **options,
    )


def _set_step(step_index: int | None) -> None:
    set_option(navigation.TOUR_STEP_OPTION_KEY, step_index)


@cache_last_result
def _start_exercise(analysis: Analysis) -> Analysis:
    """Return the tour's simple regression, and reset the inputs, once for each `analysis`."""
    set_option(_LINE_KEY, None)
    set_option(_EPOCH_KEY, 1)
    set_option(_SEED_KEY, 0)
    simple_analysis = build_simple_regression(analysis)
    if simple_analysis is analysis:
        # A cached result that refers to its owner would be a reference cycle.
        simple_analysis = Analysis(analysis.table, analysis.study)
    return simple_analysis


def _render_step_list(step_index: int) -> None:
    st.button(
        "Leave the tour", icon=":material/close:", width="stretch", on_click=_set_step, args=(None,)
    )
    st.radio(
        "Start here",
        range(len(TOUR_STEPS)),
        format_func=lambda index: f"{index + 1}\\. {TOUR_STEPS[index].title}",
        help="Go to any step.",
        **bind_widget("tour_stop", step_index, _set_step),
    )


def _format_data_note(tour_analysis: Analysis) -> str:
    """Return how `tour_analysis` differs from the session's data or model, or "" if it does not."""
    model = tour_analysis.study.model
    if tour_analysis.table is not get_analysis().table:
        return "Your data has no straight line to draw, so the tour uses the classic example."
    if model != get_study().model:
        return f"The tour uses one straight line: {model.target} on {model.feature_names[0]}."
    return ""


def _render_navigation_buttons(index: int) -> None:
    st.button("Back", key="tour_back", disabled=index == 0, on_click=_set_step, args=(index - 1,))
    if index + 1 < len(TOUR_STEPS):
        st.button("Next", key="tour_next", type="primary", on_click=_set_step, args=(index + 1,))
    elif st.button("On to the learning rate", key="tour_end", type="primary"):
        _set_step(None)
        st.switch_page(navigation.get_page_path("learning-rate"))


def _render_option_button(label: str, key: str, value: int, **options: Any) -> None:
    st.button(label, on_click=set_option, args=(key, value), size="small", **options)


def _render_step_control(step: TourStep, analysis: Analysis) -> _ViewArguments:
    """Render the widgets for `step.control`, and return the view arguments that they select."""
    stable_rate = 2 / analysis.objective.steepest
    match step.control:
        case "line":
            caption = ""
            if step.options["errors"] == "squares":
                cost_text = format_number(analysis.objective.optimal_cost, 4)
                caption = f"The lowest possible cost is {cost_text}."
            line = resolve_option(
                _LINE_KEY, None, value_type=tuple[FiniteFloat, FiniteFloat] | None
            )
            analysis = analysis.with_descent(start=line)
            return _ViewArguments(analysis, caption=caption)
        case "epoch":
            epoch = resolve_option(
                _EPOCH_KEY, 1, range(1, _MAX_SINGLE_STEP_EPOCHS + 1).__contains__
            )
            next_epoch = min(epoch + 1, _MAX_SINGLE_STEP_EPOCHS)
            _render_option_button("Take another step", _EPOCH_KEY, next_epoch)
            _render_option_button("Start again", _EPOCH_KEY, 1, type="tertiary")
            rate = float(f"{SINGLE_STEP_RATE_FRACTION * stable_rate:.1g}")
            analysis = analysis.with_descent(learning_rate=rate, epochs=_MAX_SINGLE_STEP_EPOCHS)
            return _ViewArguments(analysis, {"epoch": epoch})
        case "rate":
            rates = {
                key: float(f"{fraction * stable_rate:.3g}")
                for key, fraction in TOUR_RATE_FRACTIONS.items()
            }
            labels = {key: f"{_RATE_LABELS[key]}: {format_number(rates[key])}" for key in rates}
            rate = rates[render_option_control("Learning rate", "tour_rate", labels)]
            analysis = analysis.with_descent(learning_rate=rate, epochs=TOUR_RATE_EPOCHS)
            return _ViewArguments(analysis)
        case "starts":
            seed = resolve_option(_SEED_KEY, 0, value_type=Seed)
            _render_option_button("New starts", _SEED_KEY, seed + 1)
            return _ViewArguments(analysis, {"seed": seed})
        case "data":
            labels = {_CURRENT_DATA_ID: "This data"}
            labels |= {name: GENERATORS[name].title for name in POOR_FIT_CAPTIONS}
            data_id = render_option_control("Data to compare", "tour_data", labels)
            if data_id == _CURRENT_DATA_ID:
                return _ViewArguments(analysis)
            return _ViewArguments(Analysis.of(example(data_id)), caption=POOR_FIT_CAPTIONS[data_id])
