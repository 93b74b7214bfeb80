"""The section that explains why a student's coefficients differ from those of the run."""

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FrozenStruct
from linreg_app.features.lessons.steps.coefficient_parser import CoefficientParseError
from linreg_app.features.lessons.steps.mistake_detection import (
    MistakeDiagnosis,
    compute_final_coefficients,
    detect_mistakes,
    generate_example_mistake_output,
)
from linreg_app.features.lessons.steps.mistake_messages import (
    build_diagnosis_message,
    format_with_input_precision,
)
from linreg_app.figures.axes import truncate_labels
from linreg_app.figures.cost_surface import get_parameter_names
from linreg_app.ui.bindings import bind_widget
from linreg_app.ui.messages import render_message
from linreg_app.ui.session import get_dataset_record, set_dataset_record
from linreg_app.ui.text_table import render_text_table

_INPUT_KEY = "steps_typed"
_MAX_DISPLAYED_PARAMETERS = 5
_MISTAKE_LIST_MARKDOWN = """It looks for these mistakes, alone and together:

- a factor of two in the cost, or a sum in place of a mean
- a run that has not converged, or has another number of epochs
- coefficients left in scaled units, another scaling, or n − 1 in the standard deviation
- the first row read as a header
- no intercept, or a start from zeros where the run here has another
- parameters updated one after the other
"""


class TypedCoefficients(FrozenStruct, frozen=True):
    """The text that the user typed as coefficients for one data set."""

    text: str = ""


def _set_typed_text(text: str | None) -> None:
    set_dataset_record(TypedCoefficients(text or ""), "the change of the typed coefficients")


def render_mismatch_section(analysis: Analysis) -> None:
    """Render an input for coefficients, and their diagnosis against `analysis`."""
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        input_container = st.container()
        if st.button(
            "Show me an example", help="What code with a common mistake would print here."
        ):
            _set_typed_text(generate_example_mistake_output(analysis))
        text = input_container.text_input(
            "The coefficients that your code printed",
            placeholder="[-3.6303 1.1664]   or   w = 1.1664, b = -3.6303",
            help="Paste them as they are: in brackets, with labels or as an equation, the "
            "intercept first or last. They are matched to the digits that you give.",
            **bind_widget(_INPUT_KEY, get_dataset_record(TypedCoefficients).text, _set_typed_text),
        )
    with st.container(key="answer", gap="xsmall"):
        if not text or not text.strip():
            st.markdown(_MISTAKE_LIST_MARKDOWN)
            return
        try:
            diagnosis = detect_mistakes(analysis, text)
        except CoefficientParseError as error:
            render_message(str(error), "trouble", "unreadable")
            return
        message = build_diagnosis_message(analysis, diagnosis)
        render_message(message.headline, message.severity, "answer")
        for line in message.advice:
            render_message(line, test_id="advice")
        _render_comparison_table(analysis, diagnosis)


def _render_comparison_table(analysis: Analysis, diagnosis: MistakeDiagnosis) -> None:
    parsed, names = diagnosis.parsed_coefficients, get_parameter_names(analysis.fitted_model)
    literals = parsed.literal_by_index
    indices = sorted(literals)[:_MAX_DISPLAYED_PARAMETERS]
    thetas = {}
    if diagnosis.matches and (best_match := diagnosis.matches[0]).mistakes:
        label = "With that mistake" if len(best_match.mistakes) == 1 else "With those mistakes"
        thetas[label] = best_match.theta
    if zero_start_analysis := diagnosis.zero_start_analysis:
        thetas["The run from zeros"] = compute_final_coefficients(zero_start_analysis)
    thetas["The run here"] = compute_final_coefficients(analysis)
    thetas["The least-squares fit"] = analysis.fitted_model.fit.coefficients
    rows = [["Yours", *(literals[index].lstrip("+").replace("-", "−") for index in indices)]]
    rows += [
        [label, *(format_with_input_precision(theta[index], parsed, index) for index in indices)]
        for label, theta in thetas.items()
    ]
    header = ["", *truncate_labels([names[index] for index in indices], 18)]
    render_text_table("compared", header, rows)
