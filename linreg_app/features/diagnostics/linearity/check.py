"""The linearity check: curvature of the residuals along the fitted values or any feature."""

from copy import replace
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import fdtrc

from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.study import MAX_DEGREE, MAX_KNOTS
from linreg_app.analysis.transform_suggestions import choose_transform
from linreg_app.analysis.transforms import get_domain_error, to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.features.diagnostics.base import (
    WEAK_SIGNIFICANCE_LEVEL,
    Check,
    CheckMessages,
    CheckResult,
    EffectSize,
    Grade,
    Remedy,
    format_bounded_percent,
    format_test_statistic,
    get_inconclusive_result,
    grade_effect,
)
from linreg_app.features.diagnostics.remedies import build_target_transform_remedy
from linreg_app.features.diagnostics.residuals import (
    compute_residual_diagnostics,
    compute_sqrt_weights,
    iter_design_blocks,
)

CAUTION_CURVATURE_RSS_FRACTION = 0.01
FAILURE_CURVATURE_RSS_FRACTION = 0.03
_DEPENDENCE_TOLERANCE = 1e-9
"""A power is redundant if at most this fraction of its sum of squares is outside the design."""
_KNOT_INCREMENT = 3
_MAX_CODE_COUNT = 8
_MIN_ROWS_PER_CODE = 5


@dataclass(frozen=True)
class CurvatureTest:
    """The F test of adding the next two powers of one feature, or of the fitted values (RESET)."""

    feature_name: str | None
    """None for the RESET test."""
    explained_fraction: float
    """The fraction of the residual sum of squares that both powers explain."""
    lower_power_fraction: float
    """The fraction that the lower power explains alone."""
    statistic: float
    p_value: float


@cache_last_result
def compute_curvature_tests(fitted_model: FittedModel) -> tuple[CurvatureTest, ...]:
    """Return the curvature tests of `fitted_model`, with the largest curvature first.

    A test is omitted if its powers add nothing to the design, as with a binary feature.
    """
    residuals = compute_residual_diagnostics(fitted_model)
    if get_inconclusive_result(residuals):
        return ()
    encoders = {
        name: encoder
        for name, encoder in fitted_model.design.encoders.items()
        if isinstance(encoder, NumericEncoder)
    }
    rss_reductions, added_ranks = _compute_rss_reductions(fitted_model, encoders)
    # The scores are standardized, so their sum of squares equals `dof`.
    fractions = np.minimum(rss_reductions.sum(axis=0) / residuals.dof, 1.0)
    lower_fractions = rss_reductions[0] / residuals.dof
    tests = []
    for name, fraction, lower_fraction, added_rank in zip(
        [None, *encoders], fractions, lower_fractions, added_ranks, strict=True
    ):
        if added_rank:
            dof = residuals.dof - added_rank
            statistic = float(fraction / added_rank / (max(1 - fraction, 1e-12) / dof))
            p_value = float(fdtrc(added_rank, dof, statistic))
            tests.append(CurvatureTest(name, float(fraction), lower_fraction, statistic, p_value))
    # RESET is discounted so that a feature with about the same curvature is the one reported.
    tests.sort(key=lambda test: -test.explained_fraction * (1.0 if test.feature_name else 0.8))
    return tuple(tests)


def _compute_rss_reductions(
    fitted_model: FittedModel, encoders: dict[str, NumericEncoder]
) -> tuple[Array, Array]:
    """Return the RSS reduction by each power, of shape (2, tests), and each test's added rank.

    The first test is RESET, followed by one for each of `encoders`. One pass accumulates the
    products of the powers with the design and the scores, which avoids a refit for each test.
    """
    solution, design = fitted_model.objective.solution, fitted_model.design
    residuals = compute_residual_diagnostics(fitted_model)
    sqrt_weights = compute_sqrt_weights(fitted_model)
    # In every basis, a feature's first column is linear in that feature.
    linear_indices = np.array([design.get_column_indices(name)[0] for name in encoders], np.intp)
    features = [encoder.feature for encoder in encoders.values()]
    degrees = [1, *(1 if feature.knots else feature.degree for feature in features)]
    fitted_center = float(residuals.fitted_values.mean()) * solution.fit_intercept
    fitted_scale = float(np.abs(residuals.fitted_values - fitted_center).max())
    scales = np.r_[
        fitted_scale if fitted_scale > solution.moments.y_rounding_error else np.inf,
        solution.factorization.column_scales[linear_indices],
    ]
    test_count = len(degrees)
    design_products = np.zeros((2 * test_count, len(solution.centered_parameters)))
    score_products, square_sums = np.zeros(2 * test_count), np.zeros(2 * test_count)
    cross_products = np.zeros(test_count)
    for row_slice, block in iter_design_blocks(solution, "Looking for curves"):
        powers = np.empty((2 * test_count, len(block)))
        lower, higher = powers[:test_count], powers[test_count:]
        # `higher` holds the first powers until it is multiplied by `lower`.
        higher[0] = residuals.fitted_values[row_slice] - fitted_center
        higher[1:] = block.T[1 + linear_indices]
        higher *= 1 / scales[:, None]
        np.square(higher, out=lower)
        for test_index, degree in enumerate(degrees):
            for _ in range(degree - 1):
                lower[test_index] *= higher[test_index]
        if sqrt_weights is not None:
            lower *= sqrt_weights[row_slice]
            block *= sqrt_weights[row_slice, None]
        higher *= lower
        design_products += powers @ block
        score_products += powers @ residuals.scores[row_slice]
        square_sums += np.vecdot(powers, powers)
        cross_products += np.vecdot(lower, higher)

    # Orthogonalize both powers against the design, then the higher against the lower.
    projections = design_products @ solution.gram_root_inverse / np.sqrt(fitted_model.row_count)
    lower_projection, higher_projection = np.split(projections, 2)
    lower_total, higher_total = np.split(square_sums, 2)
    lower_score, higher_score = np.split(score_products, 2)
    lower_rss = lower_total - np.vecdot(lower_projection, lower_projection)
    lower_rss[lower_rss <= _DEPENDENCE_TOLERANCE * lower_total] = np.inf
    cross_products -= np.vecdot(lower_projection, higher_projection)
    higher_rss = higher_total - np.vecdot(higher_projection, higher_projection)
    higher_rss -= cross_products**2 / lower_rss
    higher_rss[higher_rss <= _DEPENDENCE_TOLERANCE * higher_total] = np.inf
    higher_score = higher_score - cross_products / lower_rss * lower_score
    reductions = np.array([lower_score**2 / lower_rss, higher_score**2 / higher_rss])
    return reductions, np.isfinite([lower_rss, higher_rss]).sum(axis=0)


def find_most_nonlinear_feature(fitted_model: FittedModel) -> str | None:
    """Return the feature along which the residuals of `fitted_model` curve most, or None."""
    test = _find_first_feature_test(compute_curvature_tests(fitted_model))
    return test.feature_name if test else None


def resolve_linearity_feature(fitted_model: FittedModel, name: str | None = None) -> str | None:
    """Return `name` if it is a numeric feature, else the most nonlinear one, or None if none is."""
    encoders = fitted_model.design.encoders
    numeric_names = [key for key in encoders if isinstance(encoders[key], NumericEncoder)]
    if name in numeric_names:
        return name
    return find_most_nonlinear_feature(fitted_model) or next(iter(numeric_names), None)


def _find_first_feature_test(tests: tuple[CurvatureTest, ...]) -> CurvatureTest | None:
    return next((test for test in tests if test.feature_name), None)


def evaluate_linearity(analysis: Analysis) -> CheckResult:
    """Grade the linearity of `analysis` by the largest fraction of RSS that curvature explains."""
    fitted_model = analysis.fitted_model
    residuals = compute_residual_diagnostics(fitted_model)
    if inconclusive_result := get_inconclusive_result(residuals):
        return inconclusive_result
    tests = compute_curvature_tests(fitted_model)
    if not tests:
        message = "No feature takes enough different values for a curve to show between them."
        grade: Grade = "unknown" if residuals.is_small_sample else "pass"
        return CheckResult(grade, "too-few-values", "Too few values", message, {})
    statistics = {}
    if reset := next((test for test in tests if test.feature_name is None), None):
        statistics["RESET F"] = format_test_statistic(reset.statistic, reset.p_value)
    # RESET can be insignificant while the check fails. With one feature, the two tests coincide.
    feature_test = _find_first_feature_test(tests)
    if feature_test and len(fitted_model.model.features) > 1:
        statistics["Largest F for a curve"] = format_test_statistic(
            feature_test.statistic, feature_test.p_value
        )
    percentage = format_bounded_percent(tests[0].explained_fraction)
    statistics["Error that a curve explains"] = percentage
    messages = CheckMessages(
        "curve",
        f"The residuals curve along {tests[0].feature_name or 'the fitted values'}: a curve would "
        f"explain {percentage} of the squared error that is left.",
        "So predictions run too high in some places and too low in others.",
        "No curve left",
        "The residuals show no clear curve along the fitted values or any numeric feature.",
    )
    # The p-values are Bonferroni-corrected for the number of tests.
    effect = EffectSize(
        max(test.explained_fraction for test in tests),
        CAUTION_CURVATURE_RSS_FRACTION,
        FAILURE_CURVATURE_RSS_FRACTION,
        min(test.p_value for test in tests) * len(tests),
    )
    nonlinear_features = tuple(
        test.feature_name
        for test in tests
        if test.feature_name
        and test.explained_fraction >= CAUTION_CURVATURE_RSS_FRACTION
        and test.p_value * len(tests) < WEAK_SIGNIFICANCE_LEVEL
    )
    result = grade_effect(residuals, effect, messages, statistics)
    return replace(result, feature_names=nonlinear_features)


def propose_linearity_remedies(analysis: Analysis) -> list[Remedy]:
    """Return the remedies for nonlinearity in `analysis`, the most likely to help first."""
    log_remedy = build_target_transform_remedy(analysis, "log")
    tests = compute_curvature_tests(analysis.fitted_model)
    if not (test := _find_first_feature_test(tests)):
        return [log_remedy]
    feature_remedies = _build_feature_remedies(analysis, str(test.feature_name), test)
    if test is not tests[0] or choose_transform(analysis.fitted_model.fit.y) == "log":
        return [log_remedy, *feature_remedies]
    return [*feature_remedies, log_remedy]


def _build_feature_remedies(analysis: Analysis, name: str, test: CurvatureTest) -> list[Remedy]:
    study, fitted_model = analysis.study, analysis.fitted_model
    model, feature = study.model, fitted_model.design.encoders[name].feature
    is_one_power_enough = (
        test.lower_power_fraction > 0.8 * test.explained_fraction
        or test.p_value > WEAK_SIGNIFICANCE_LEVEL
    )
    current_degree = 1 if feature.knots else feature.degree
    degree = min(current_degree + (1 if is_one_power_enough else 2), MAX_DEGREE)
    knots = min(feature.knots + _KNOT_INCREMENT, MAX_KNOTS)
    polynomial = Remedy(
        "polynomial",
        f"Degree {degree} in {name}",
        "Adds polynomial terms of the feature.",
        study.with_model_and_default_descent(model.with_feature(name, degree=degree, knots=0)),
    ).disable_if(feature.degree == MAX_DEGREE and f"The highest degree is {MAX_DEGREE}.")
    spline = (
        Remedy(
            "spline",
            f"{'Finer spline' if feature.knots else 'Spline'} in {name}",
            "Joins smooth pieces, which can follow any smooth shape.",
            study.with_model_and_default_descent(model.with_feature(name, degree=1, knots=knots)),
        )
        .disable_if(not model.intercept and "A spline needs an intercept.")
        .disable_if(feature.knots == MAX_KNOTS and f"A spline has at most {MAX_KNOTS} knots.")
    )
    is_date = fitted_model.table.get_column_kind(name) == "date"
    log = (
        Remedy(
            "log-feature",
            f"Use log({name})",
            "Suits an effect that flattens as the feature grows.",
            study.with_model_and_default_descent(model.with_feature(name, transform="log")),
        )
        .disable_if(feature.transform == "log" and f"The model already uses log({name}).")
        .disable_if(is_date and f"{name} is a date, which has no log.")
        .disable_if(get_domain_error(to_numeric_values(fitted_model.frame[name]), "log", name))
    )
    if code_count := _count_category_codes(fitted_model, name):
        category = Remedy(
            "category",
            f"{name} as a category",
            f"For a code: each of its {code_count} values gets its own effect.",
            study.with_model_and_default_descent(model.with_category(name, True)),
        ).disable_if(not model.intercept and "A category needs an intercept.")
        # A polynomial that interpolates every code gives the same fit, and is harder to interpret.
        if degree >= code_count - 1:
            return [category, polynomial, log]
        return [polynomial, category, log]
    if is_one_power_enough and not feature.knots:
        return [polynomial, spline, log]
    return [spline, polynomial, log]


def _count_category_codes(fitted_model: FittedModel, name: str) -> int:
    """Return the number of distinct values of `name` if they are a few repeated integers, or 0."""
    if fitted_model.table.get_column_kind(name) != "number":
        return 0
    values = fitted_model.frame[name].dropna().unique()
    max_count = min(_MAX_CODE_COUNT, fitted_model.row_count // _MIN_ROWS_PER_CODE)
    return len(values) if len(values) <= max_count and (values % 1 == 0).all() else 0


CHECK = Check(
    "linearity",
    "Linearity",
    "Is the shape of the model right?",
    "A residual is one row's actual value minus its prediction. If the model's form is right, "
    "the residuals scatter around zero everywhere. A curved trend in them means that a "
    "non-linear term is missing.",
    evaluate_linearity,
    propose_linearity_remedies,
    resolve_view_options=lambda fitted_model: {"along": resolve_linearity_feature(fitted_model)},
)
