"""The coefficient table as display text: rounded estimates with their interpretations."""

import math

from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import (
    DEFAULT_CONFIDENCE_LEVEL,
    compute_estimates,
    format_confidence_level,
)
from linreg_app.analysis.interpretation import (
    compute_display_coefficients,
    compute_interval_digits,
    describe_objective,
    interpret_coefficients,
)
from linreg_app.analysis.metrics import MISSING_VALUE_TEXT, format_p_value
from linreg_app.analysis.study import Inference
from linreg_app.common.formatting import format_count, format_number


def build_coefficient_table(
    fitted_model: FittedModel,
    inference: Inference,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> dict[str, list[str]]:
    """Return the coefficient table of `fitted_model` as plain-text columns, keyed by heading."""
    estimates = compute_estimates(fitted_model, inference, confidence_level)
    coefficients = compute_display_coefficients(fitted_model)
    columns = {
        "Term": list(estimates.term_names),
        "Coefficient": [
            MISSING_VALUE_TEXT if is_empty else format_number(coefficient, 4)
            for coefficient, is_empty in zip(coefficients, estimates.empty_mask, strict=True)
        ],
    }
    if not estimates.inference_error:
        columns["Std. error"] = [
            MISSING_VALUE_TEXT if math.isnan(standard_error) else format_number(standard_error)
            for standard_error in estimates.standard_errors
        ]
        columns[f"{format_confidence_level(confidence_level)} interval"] = [
            MISSING_VALUE_TEXT if math.isnan(lower) else _format_interval(lower, upper)
            for lower, upper in zip(estimates.lower_bounds, estimates.upper_bounds, strict=True)
        ]
        columns["p-value"] = [format_p_value(p_value) for p_value in estimates.p_values]
    if not estimates.has_intercept:
        columns = {heading: cells[1:] for heading, cells in columns.items()}
    meaning_heading = "Meaning"
    if len(fitted_model.model.features) > 1:
        meaning_heading += ", with the other features held fixed"
    columns[meaning_heading] = interpret_coefficients(fitted_model, inference, confidence_level)
    return columns


def format_coefficient_footnote(
    fitted_model: FittedModel,
    inference: Inference,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> str:
    """State the row count, objective, standard error type and date origin of `fitted_model`."""
    sentences = [
        f"{format_count(fitted_model.row_count, 'row')}.",
        describe_objective(fitted_model),
    ]
    if method := compute_estimates(fitted_model, inference, confidence_level).covariance_method:
        sentences.append(f"Standard errors: {method}.")
    encoders = fitted_model.design.encoders.values()
    if any(
        isinstance(encoder, NumericEncoder) and encoder.is_date and not encoder.time_scale
        for encoder in encoders
    ):
        sentences.append("Days are counted from 1970-01-01.")
    return " ".join(sentences)


def _format_interval(lower: float, upper: float) -> str:
    digits = compute_interval_digits(lower, upper)
    return f"{format_number(lower, digits)} to {format_number(upper, digits)}"
