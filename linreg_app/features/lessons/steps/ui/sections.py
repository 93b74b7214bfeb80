"""The sections of the Step by step lesson."""

from linreg_app.analysis.analysis import Analysis
from linreg_app.features.lessons.steps.ui.code_section import render_code_section
from linreg_app.features.lessons.steps.ui.controls import (
    render_epoch_selector,
    render_notation_control,
)
from linreg_app.features.lessons.steps.ui.epoch_section import render_epoch_section
from linreg_app.features.lessons.steps.ui.mismatch_section import render_mismatch_section
from linreg_app.features.lessons.steps.ui.normal_equation_section import (
    render_normal_equation_section,
)
from linreg_app.ui.messages import render_message
from linreg_app.ui.sections import Section, SectionOptions


def _render_notation_controls(analysis: Analysis) -> SectionOptions:
    return {"symbols": render_notation_control(analysis)}


def _render_epoch_controls(analysis: Analysis) -> SectionOptions:
    return {"epoch": render_epoch_selector(analysis)} | _render_notation_controls(analysis)


def _render_mismatch_instructions(_: Analysis) -> SectionOptions:
    render_message(
        "First set the rate, epochs, scaling and cost here to what you meant your code to use."
    )
    return {}


STEPS_SECTIONS = (
    Section("epoch", "One epoch, worked through", render_epoch_section, _render_epoch_controls),
    Section(
        "exact", "The normal equation", render_normal_equation_section, _render_notation_controls
    ),
    Section("numpy", "In NumPy", render_code_section, _render_notation_controls),
    Section(
        "mismatch",
        "Why doesn't my number match?",
        render_mismatch_section,
        _render_mismatch_instructions,
    ),
)
