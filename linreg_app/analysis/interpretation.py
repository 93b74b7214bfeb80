"""The fitted equation, and an interpretation of each coefficient in the data's units."""

import math
from itertools import product

import numpy as np

from linreg import Huber, Lasso, Ridge
from linreg_app.analysis.design import Design
from linreg_app.analysis.encoders import CategoricalEncoder, Encoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import (
    DEFAULT_CONFIDENCE_LEVEL,
    CoefficientEstimates,
    compute_estimates,
    compute_feature_f_test,
)
from linreg_app.analysis.metrics import format_p_value
from linreg_app.analysis.seasons import format_date
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import (
    apply_transform,
    format_transformed_name,
    invert_transform,
)
from linreg_app.analysis.weights import describe_few_effective_rows
from linreg_app.common.formatting import format_count, format_list, format_number

_DAYS_BY_TIME_UNIT = {"year": 365.25, "day": 1.0, "hour": 1 / 24, "minute": 1 / 1440}


def format_equation(fitted_model: FittedModel, max_terms: int | None = None) -> str:
    """Format the equation of `fitted_model` to four digits, eliding the terms after `max_terms`."""
    design = fitted_model.design
    intercept, *slopes = compute_display_coefficients(fitted_model)
    parts = [format_number(intercept, 4)] if design.model.intercept else []
    pairs = zip(design.terms, slopes, strict=True)
    named_slopes = [(term.name, slope) for term, slope in pairs if not term.is_empty]
    for name, slope in named_slopes[:max_terms]:
        signed_slope = f"{'−' if slope < 0 else '+'} {format_number(abs(slope), 4)}"
        parts.append(f"{signed_slope if parts else format_number(slope, 4)} {name}")
    if max_terms is not None and len(named_slopes) > max_terms:
        parts.append(f"+ {format_count(len(named_slopes) - max_terms, 'more term')}")
    return f"{design.target_name} = {' '.join(parts)}"


def compute_display_coefficients(fitted_model: FittedModel) -> list[float]:
    """Return the coefficients, with 0 for any whose effect on the fit is below rounding error."""
    moments, coefficients = fitted_model.objective.moments, fitted_model.fit.coefficients
    max_magnitudes = np.r_[1.0, np.maximum(moments.x_max, -moments.x_min)]
    theta_errors = moments.y_rounding_error / np.where(max_magnitudes > 0, max_magnitudes, 1.0)
    rounding_errors = np.abs(fitted_model.design.reporting_matrix) @ theta_errors
    is_negligible = np.abs(coefficients) < 0.1 * rounding_errors
    return [float(coefficient) for coefficient in np.where(is_negligible, 0.0, coefficients)]


def describe_objective(fitted_model: FittedModel) -> str:
    """Return a sentence that states what `fitted_model` minimizes, with its α or threshold."""
    estimator, model = fitted_model.fit.estimator, fitted_model.model
    is_weighted = fitted_model.fit.weights is not None
    sum_of_squares = "Σ weight × residual²" if is_weighted else "Σ residual²"
    if isinstance(estimator, Huber):
        threshold = format_number(fitted_model.objective.huber_threshold or 0.0)
        return (
            f"Minimizes Huber's loss: {sum_of_squares} for residuals up to {threshold}, "
            "and their size alone beyond that."
        )
    if isinstance(estimator, Ridge):
        formula = f"{sum_of_squares} + α Σ coefficient²"
    elif isinstance(estimator, Lasso):
        divisor = "(2 Σ weight)" if is_weighted else "2n"
        formula = f"{sum_of_squares} / {divisor} + α Σ |coefficient|"
    else:
        return f"Minimizes {sum_of_squares}."
    scaling_label = "standardized" if model.penalty_scaling == "standard" else "unscaled"
    alpha = format_number(estimator.alpha_)
    alpha_source = "" if model.alpha else ", chosen by cross-validation"
    return f"Minimizes {formula} on {scaling_label} terms, with α = {alpha}{alpha_source}."


def build_inference_warnings(
    fitted_model: FittedModel,
    inference: Inference,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> list[str]:
    """Return warnings about unavailable inference, concentrated weights and redundant terms."""
    model = fitted_model.model
    estimates = compute_estimates(fitted_model, inference, confidence_level)
    warnings = [estimates.inference_error] if estimates.inference_error else []
    if effective_rows := describe_few_effective_rows(fitted_model):
        warnings.append(
            f"Weighted by {model.weights}, the fit has the information of {effective_rows}. "
            "R² and the coefficients describe mainly the rows with the most weight."
        )
    if empty_terms := [term.name for term in fitted_model.design.terms if term.is_empty]:
        warnings.append(
            f"There is no coefficient for {format_list(empty_terms, 3)}, which no row has."
        )
    singletons = [group[0] for group in estimates.collinear_groups if len(group) == 1]
    if redundant_terms := [name for name in singletons if name not in empty_terms]:
        subject = f"{format_list(redundant_terms)} {'adds' if len(redundant_terms) == 1 else 'add'}"
        warnings.append(f"{subject} nothing that the rest of the model lacks.")
    tie_breaker = "the penalty" if model.is_regularized else "nothing"
    for group in [group for group in estimates.collinear_groups if len(group) > 1][:3]:
        advice = "Drop one" if group[0] in model.feature_names else "Use fewer terms"
        warnings.append(
            f"{format_list(group, 3)} are collinear: one follows exactly from the rest, so "
            f"{tie_breaker} decides how they share their effect. {advice}."
        )
    return warnings


def interpret_coefficients(
    fitted_model: FittedModel,
    inference: Inference,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> list[str]:
    """Return an interpretation of each coefficient, with the other features held fixed.

    The list has one item for each row of `CoefficientEstimates.to_dataframe`.
    """
    design = fitted_model.design
    estimates = compute_estimates(fitted_model, inference, confidence_level)
    intercept, *slopes = compute_display_coefficients(fitted_model)
    descriptions = [_describe_intercept(design, intercept)]
    for name, encoder in design.encoders.items():
        coefficients = [slopes[index] for index in design.get_column_indices(name)]
        if isinstance(encoder, CategoricalEncoder):
            descriptions += _describe_levels(fitted_model, encoder, coefficients)
            continue
        basis_coefficients = coefficients[: encoder.basis_term_count]
        if len(basis_coefficients) > 1 or encoder.feature.knots:
            descriptions += _describe_curve(fitted_model, inference, encoder, basis_coefficients)
        else:
            descriptions.append(_describe_slope(fitted_model, encoder, coefficients[0]))
        season_coefficients = coefficients[encoder.basis_term_count :]
        descriptions += _describe_seasons(fitted_model, encoder, season_coefficients)
    for a, b in design.model.interactions:
        coefficients = [slopes[index] for index in design.get_column_indices(a, b)]
        descriptions += _describe_interaction(design.encoders[a], design.encoders[b], coefficients)
    return [
        _apply_caveats(fitted_model, estimates, index, descriptions[index])
        for index in fitted_model.free_parameter_indices
    ]


def _apply_caveats(
    fitted_model: FittedModel, estimates: CoefficientEstimates, index: int, description: str
) -> str:
    """Amend `description` if coefficient `index` is unidentifiable, zeroed or not significant."""
    term_name = estimates.term_names[index]
    if estimates.empty_mask[index]:
        return "No row has this combination, so its effect cannot be measured."
    if not estimates.identifiable_mask[index] and not fitted_model.model.is_regularized:
        group = next((group for group in estimates.collinear_groups if term_name in group), None)
        if group is None:
            return "It depends on how the dependent terms share their effect."
        if other_terms := format_list((name for name in group if name != term_name), 3):
            return f"It is collinear with {other_terms}: only the total is known."
        return "It does not vary apart from the other terms, so its effect cannot be measured."
    if index == 0:
        return description
    if fitted_model.model.loss == "lasso" and estimates.coefficients[index] == 0:
        return "The penalty set it to zero, which removes it from the model."
    is_insignificant = estimates.p_values[index] > 1 - estimates.confidence_level
    if is_insignificant and not _is_curve_term(fitted_model.design, index - 1):
        return f"{description} This could be chance."
    return description


def _is_curve_term(design: Design, term_index: int) -> bool:
    term = design.terms[term_index]
    encoders = (design.encoders[name] for name in term.feature_names)
    return not term.is_indicator and any(
        isinstance(encoder, NumericEncoder) and encoder.basis_term_count > 1 for encoder in encoders
    )


def _describe_intercept(design: Design, intercept: float) -> str:
    encoders = design.encoders.values()
    numeric_encoders = [encoder for encoder in encoders if isinstance(encoder, NumericEncoder)]
    if any(encoder.feature.knots for encoder in numeric_encoders):
        return "It sets the overall height of the curve."
    condition = "every term is 0"
    if len(encoders) <= 3:
        condition = format_list(map(_describe_origin, encoders))
    if not all(map(_is_origin_near_data, numeric_encoders)):
        return f"The fit where {condition}. No row is near that, so it has no practical meaning."
    prediction = format_number(float(invert_transform(np.array(intercept), design.model.transform)))
    return f"Where {condition}, the predicted {design.model.target} is {prediction}."


def _get_origin(encoder: NumericEncoder) -> float:
    """Return the untransformed value at which the feature's powers are all zero."""
    if encoder.time_scale:
        return encoder.time_scale.origin
    return 1.0 if encoder.feature.transform == "log" else 0.0


def _is_origin_near_data(encoder: NumericEncoder) -> bool:
    margin = 0.1 * (encoder.maximum - encoder.minimum)
    return encoder.minimum - margin <= _get_origin(encoder) <= encoder.maximum + margin


def _describe_origin(encoder: Encoder) -> str:
    """Return the condition under which all of a feature's terms are zero, such as "x is 0"."""
    name = encoder.feature.name
    if isinstance(encoder, CategoricalEncoder):
        return f"{name} is {encoder.levels[0]}"
    if encoder.feature.knots:
        return f"the spline in {name} is 0"
    condition = f"{name} is {format_feature_value(encoder, _get_origin(encoder))}"
    origin = np.array([_get_origin(encoder)])
    baselines = [
        season_encoder.level_phrases[0]
        for season_encoder in encoder.season_encoders
        if season_encoder.season.compute_codes(origin)[0] != season_encoder.level_codes[0]
    ]
    return f"{condition} (with the season as {format_list(baselines)})" if baselines else condition


def _describe_main_effect_condition(design: Design, name: str) -> str:
    """Return the clause that puts the features that interact with `name` at their origins."""
    other_names = [b if a == name else a for a, b in design.model.interactions if name in (a, b)]
    origins = format_list((_describe_origin(design.encoders[other]) for other in other_names), 3)
    return f", where {origins}" if other_names else ""


def _describe_effect(fitted_model: FittedModel, effect: float) -> str:
    """Express `effect`, on the transformed scale, in the target's units: "Price is 3.2% higher"."""
    target, transform = fitted_model.model.target, fitted_model.model.transform
    direction = "higher" if effect > 0 else "lower"
    if effect == 0:
        return f"{target} is no different"
    if transform == "none":
        return f"{target} is {format_number(abs(effect))} {direction}"
    if transform == "sqrt":
        y_mean = fitted_model.objective.moments.y_mean
        start, end = invert_transform(y_mean + np.array([0.0, effect]), "sqrt")
        difference = format_number(abs(end - start))
        return f"{target}, near {format_number(start)}, is {difference} {direction}"
    if effect > math.log(11):
        return f"{target} is {format_number(math.exp(min(effect, 700)))} times higher"
    return f"{target} is {format_number(100 * abs(math.expm1(effect)))}% {direction}"


def _choose_increment(encoder: NumericEncoder) -> tuple[float, str]:
    """Return an increment that suits the feature's transformed range, and its label."""
    name, transform = encoder.feature.name, encoder.feature.transform
    minimum, maximum = apply_transform(np.array([encoder.minimum, encoder.maximum]), transform)
    span = float(maximum - minimum)
    if transform == "log":
        ratio, label = (2.0, "doubling of") if span > math.log(4) else (1.01, "1% rise in")
        return math.log(ratio), f"each {label} {name}"
    if encoder.time_scale:
        return encoder.time_scale.unit_days, f"each {encoder.time_scale.unit} later in {name}"
    if encoder.is_date and transform == "none":
        unit = next(
            (unit for unit, days in _DAYS_BY_TIME_UNIT.items() if span > 2 * days), "minute"
        )
        return _DAYS_BY_TIME_UNIT[unit], f"each {unit} later in {name}"
    increment = 1.0 if span == 0 or 1 <= span < 1000 else 10.0 ** math.floor(math.log10(span / 5))
    transformed_name = format_transformed_name(name, transform)
    return increment, f"each extra {format_number(increment)} of {transformed_name}"


def _describe_slope(fitted_model: FittedModel, encoder: NumericEncoder, slope: float) -> str:
    increment, increment_label = _choose_increment(encoder)
    if encoder.time_scale:
        increment /= encoder.time_scale.unit_days
    condition = _describe_main_effect_condition(fitted_model.design, encoder.feature.name)
    return f"{_describe_effect(fitted_model, slope * increment)} for {increment_label}{condition}."


def _describe_levels(
    fitted_model: FittedModel, encoder: CategoricalEncoder, coefficients: list[float]
) -> list[str]:
    baseline, *other_levels = encoder.levels
    condition = _describe_main_effect_condition(fitted_model.design, encoder.feature.name)
    return [
        f"{_describe_effect(fitted_model, coefficient)} for {level} than for the baseline, "
        f"{baseline}{condition}."
        for level, coefficient in zip(other_levels, coefficients, strict=True)
    ]


def _describe_seasons(
    fitted_model: FittedModel, encoder: NumericEncoder, coefficients: list[float]
) -> list[str]:
    condition = _describe_main_effect_condition(fitted_model.design, encoder.feature.name)
    comparisons = [
        f"{phrase} than {season_encoder.level_phrases[0]}"
        for season_encoder in encoder.season_encoders
        for phrase in season_encoder.level_phrases[1:]
    ]
    return [
        f"{_describe_effect(fitted_model, coefficient)} {comparison}{condition}."
        for comparison, coefficient in zip(comparisons, coefficients, strict=True)
    ]


def _describe_curve(
    fitted_model: FittedModel,
    inference: Inference,
    encoder: NumericEncoder,
    coefficients: list[float],
) -> list[str]:
    design, name, transform = fitted_model.design, encoder.feature.name, encoder.feature.transform
    increment, increment_label = _choose_increment(encoder)
    minimum, median, maximum = apply_transform(
        np.array([encoder.minimum, encoder.median, encoder.maximum]), transform
    )
    # The slope at the median is a central difference on the transformed scale.
    step = 1e-4 * float(maximum - minimum) or 1.0
    x = np.clip(median + np.array([-step, step]), minimum, maximum)
    frame = design.build_typical_rows(2)
    frame[name] = invert_transform(x, transform)
    X = design.with_averaged_seasons().build_matrix(frame)
    y_change = np.diff(X, axis=0)[0] @ fitted_model.fit.estimator.coef_
    slope = float(y_change) / (float(x[1] - x[0]) or 1.0)
    first_term_text = (
        f"The terms of {name} make one curve. "
        f"Near {format_feature_value(encoder, encoder.median)}, "
        f"{_describe_effect(fitted_model, slope * increment)} for {increment_label}."
    )
    other_terms_text = f"It shapes the curve in {name}, and means little alone."
    if len(coefficients) == 2 and not encoder.feature.knots and coefficients[1]:
        linear, quadratic = coefficients
        direction, extremum = ("upwards", "lowest") if quadratic > 0 else ("downwards", "highest")
        other_terms_text = f"It bends the curve {direction}."
        vertex = -linear / (2 * quadratic)
        if time_scale := encoder.time_scale:
            vertex = round(vertex * time_scale.unit_days, 0 if maximum - minimum > 30 else 5)
            vertex += time_scale.origin
        if minimum < vertex < maximum and not _describe_main_effect_condition(design, name):
            vertex_value = float(invert_transform(np.array(vertex), transform))
            vertex_text = format_feature_value(encoder, vertex_value)
            other_terms_text += f" Its {extremum} point is at {vertex_text}."
    elif f_test := compute_feature_f_test(fitted_model, inference, name):
        first_term_text += f" Its p-value as a whole: {format_p_value(f_test.p_value)}."
    return [first_term_text, *[other_terms_text] * (len(coefficients) - 1)]


def _describe_interaction(first: Encoder, second: Encoder, coefficients: list[float]) -> list[str]:
    descriptions = []
    index_pairs = product(range(len(first.term_names)), range(len(second.term_names)))
    for (i, j), coefficient in zip(index_pairs, coefficients, strict=True):
        factors = [(first, i), (second, j)]
        if isinstance(first, CategoricalEncoder) and isinstance(second, NumericEncoder):
            factors.reverse()
        (focal, focal_index), (moderator, moderator_index) = factors
        if isinstance(moderator, CategoricalEncoder):
            level, baseline = moderator.levels[moderator_index + 1], moderator.levels[0]
            comparison = f"where {moderator.feature.name} is {level} than where it is {baseline}"
        else:
            comparison = f"for each extra 1 of {moderator.term_names[moderator_index]}"
        direction = "higher" if coefficient >= 0 else "lower"
        descriptions.append(
            f"The coefficient of {focal.term_names[focal_index]} is "
            f"{format_number(abs(coefficient))} {direction} {comparison}."
        )
    return descriptions


def format_feature_value(encoder: NumericEncoder, value: float) -> str:
    """Format `value` as a number, or as a date if `encoder` encodes dates."""
    if not encoder.is_date:
        return format_number(value, 4)
    return format_date(value)


def compute_interval_digits(lower: float, upper: float) -> int:
    """Return the significant digits for `lower` and `upper` that give their difference 2 or 3."""
    magnitude, width = max(abs(lower), abs(upper)), upper - lower
    return int(np.clip(3 + math.log10(magnitude / width), 3, 9)) if width > 0 else 3
