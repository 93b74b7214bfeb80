"""The section that shows one epoch: its formulas, its first rows and a plot of its step."""

import streamlit as st

from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.optimizer_descriptions import OPTIMIZER_DESCRIPTIONS
from linreg_app.features.lessons.basics.views.gradient_step import build_gradient_step_scene
from linreg_app.features.lessons.steps.latex import (
    NotationSymbols,
    format_equation_for_theta,
    format_plain_number,
    format_symbol_legend,
)
from linreg_app.features.lessons.steps.ui.derivation import render_derivation
from linreg_app.features.lessons.steps.ui.formulas import build_epoch_stages
from linreg_app.features.lessons.steps.worked_epoch import WorkedEpoch, compute_worked_epoch
from linreg_app.ui.messages import render_message
from linreg_app.ui.text_table import render_text_table
from linreg_app.ui.view_container import render_view


def render_epoch_section(analysis: Analysis, symbols: NotationSymbols, epoch: int) -> None:
    """Render the calculation of `epoch` in the notation of `symbols`."""
    fitted_model, objective = analysis.fitted_model, analysis.objective
    step, descent = compute_worked_epoch(analysis, epoch), analysis.study.descent
    render_message(format_symbol_legend(analysis, symbols, is_scaled=True), "quiet", "legend")
    formula_column, figure_column = st.columns([11, 9], gap="small")
    with formula_column, st.container(gap="xsmall"):
        has_state_equations = bool(OPTIMIZER_DESCRIPTIONS[descent.optimizer].state_latex)
        render_derivation(
            build_epoch_stages(step, descent, symbols),
            use_wide_spacing=symbols.term_count == 1 and not has_state_equations,
        )
        is_converted = objective.scaling != "none" or fitted_model.design.is_reparameterized
        prefix = "In the data's own units, the model" if is_converted else "The model"
        equation = format_equation_for_theta(fitted_model, objective.to_data(step.theta_after))
        render_message(f"{prefix} is now {equation}.", test_id="now")
    with figure_column, st.container(gap="xsmall"):
        _render_preview_table(step, symbols)
        render_view(
            build_gradient_step_scene,
            analysis=analysis,
            height=340,
            show_caption=False,
            epoch=step.epoch,
            still=True,
        )


def _render_preview_table(step: WorkedEpoch, symbols: NotationSymbols) -> None:
    weights, weight_prefix = (1.0, "") if step.weights is None else (step.weights, "a·")
    x_label, x, errors = symbols.format_plain_text_feature(1), step.X[:, 1], step.errors
    # Each column has the values of the first rows, and optionally the sum over all rows.
    columns: dict[str, tuple[Array, float | None]] = {x_label: (x, None), "y": (step.y, None)}
    if step.weights is not None:
        columns["a"] = step.weights, None
    columns["ŷ" if symbols.notation == "wb" else "h"] = step.predictions, None
    has_error_sum = symbols.has_intercept and step.weights is None
    columns["e"] = errors, step.gradient_sums[0] if has_error_sum else None
    columns[f"{weight_prefix}e²"] = weights * errors**2, step.sum_of_squares
    columns[f"{weight_prefix}e·{x_label}"] = weights * errors * x, step.gradient_sums[1]
    rows = [
        [str(row + 1), *(format_plain_number(values[row]) for values, _ in columns.values())]
        for row in range(len(step.y))
    ]
    if step.row_count > len(rows):
        rows.append(["⋮", *[""] * len(columns)])
    sums = ["" if total is None else format_plain_number(total) for _, total in columns.values()]
    render_text_table("first-rows", ["i", *columns], [*rows, ["Σ", *sums]], has_total_row=True)
