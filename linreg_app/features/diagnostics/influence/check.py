"""The influence check: outliers, influential rows, and rows with a leverage of one."""

import math
from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy.special import stdtrit

from linreg.validation import Array, IndexArray
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.transforms import invert_transform
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_count, format_list, format_number
from linreg_app.features.diagnostics.base import (
    Check,
    CheckResult,
    FormattedStatistics,
    Remedy,
    build_small_sample_result,
    format_bounded_percent,
    get_inconclusive_result,
)
from linreg_app.features.diagnostics.remedies import build_huber_remedy
from linreg_app.features.diagnostics.residuals import (
    UNIT_LEVERAGE_THRESHOLD,
    compute_median_and_robust_std,
    compute_residual_diagnostics,
    compute_terciles,
)

# Thresholds on the fraction of the residual sum of squares that is due to outliers.
CAUTION_OUTLIER_RSS_FRACTION = 0.02
FAILURE_OUTLIER_RSS_FRACTION = 0.05
ROOT_CAUSE_OUTLIER_RSS_FRACTION = 0.5

INFLUENTIAL_COOKS_DISTANCE = 1.0
ROOT_CAUSE_COOKS_DISTANCE = 5.0
MAX_EXCLUDED_FRACTION = 0.1
_MAX_LISTED_FEATURES = 20
_SLOPE_DETERMINING_LEVERAGE = 0.999
_LOCAL_SCALE_STD_RATIO = 1.25
"""A tercile whose standard deviation exceeds the overall one by this ratio uses its own scale."""
_MIN_SCALE = 1e-6
_TRUNCATED_NORMAL_STD = 0.98658
"""The standard deviation of the standard normal distribution truncated to ±3."""


@dataclass(frozen=True, eq=False)
class InfluenceMeasures:
    """The influence statistics of each row of a fit, and the indices of the flagged rows."""

    studentized_residuals: Array
    """Each residual divided by a standard deviation that outliers cannot inflate."""
    outlier_threshold: float
    """The magnitude that normal errors are unlikely to reach even once in this many rows."""
    cooks_distance: Array
    outlier_indices: IndexArray
    influential_indices: IndexArray
    """The rows whose removal would change the fit by more than its uncertainty."""
    unit_leverage_indices: IndexArray
    """The rows that each determine a slope alone, so that their residuals are uninformative."""

    @property
    def flagged_indices(self) -> IndexArray:
        """The unit-leverage rows, then the other flagged rows by descending Cook's distance."""
        others = np.union1d(self.outlier_indices, self.influential_indices)
        others = np.setdiff1d(others, self.unit_leverage_indices)
        order = np.argsort(-self.cooks_distance[others], kind="stable")
        return np.concatenate([self.unit_leverage_indices, others[order]])

    @property
    def dominant_indices(self) -> IndexArray:
        """The one row, if any, that is influential enough to cause the other rows' flags."""
        flagged = self.flagged_indices
        distances = self.cooks_distance[flagged]
        has_dominant_row = (
            len(flagged) > 1
            and not len(self.unit_leverage_indices)
            and distances[0] > ROOT_CAUSE_COOKS_DISTANCE
            and distances[1:].max() <= INFLUENTIAL_COOKS_DISTANCE
        )
        return flagged[: 1 if has_dominant_row else 0]


@cache_last_result
def compute_influence_measures(fitted_model: FittedModel) -> InfluenceMeasures:
    """Return the studentized residuals, Cook's distances and flagged rows of `fitted_model`."""
    residuals = compute_residual_diagnostics(fitted_model)
    leverage, row_count, empty = residuals.leverage, residuals.row_count, np.empty(0, dtype=np.intp)
    if residuals.dof < 3 or not residuals.sigma:
        return InfluenceMeasures(np.zeros(row_count), 4.0, np.zeros(row_count), empty, empty, empty)
    variances = np.where(leverage < UNIT_LEVERAGE_THRESHOLD, 1 - leverage, np.inf)
    cooks_distance = np.square(residuals.scores / variances) * leverage / max(residuals.rank, 1)
    studentized = _studentize_residuals(fitted_model, residuals.standardized / np.sqrt(variances))
    # A robust scale estimate is about as precise as an ordinary one from half as many rows.
    threshold = -float(stdtrit(residuals.dof / 2, residuals.significance_level / row_count / 2))
    influential_indices = np.flatnonzero(cooks_distance > INFLUENTIAL_COOKS_DISTANCE)
    return InfluenceMeasures(
        studentized,
        threshold,
        cooks_distance,
        np.flatnonzero(np.abs(studentized) > threshold),
        empty if residuals.is_small_sample else influential_indices,
        _find_slope_determining_rows(fitted_model) if residuals.dof >= 5 else empty,
    )


def _studentize_residuals(fitted_model: FittedModel, standardized: Array) -> Array:
    """Divide `standardized` by the inliers' scale, or by the leave-one-out scale if smaller."""
    residuals = compute_residual_diagnostics(fitted_model)
    values = residuals.drop_unit_leverage_rows(standardized)
    median, robust_std = compute_median_and_robust_std(values)
    overall_std = robust_std * math.sqrt(residuals.dof / residuals.row_count)
    local_scale = _compute_local_scale(fitted_model, overall_std)
    deviations = np.abs(values - median)
    if robust_std < _MIN_SCALE:
        robust_std = float(np.quantile(deviations, 0.9, method="lower"))
    inliers = deviations.compress(deviations <= 3 * robust_std + _MIN_SCALE)
    scale = max(math.sqrt(inliers @ inliers / len(inliers)) / _TRUNCATED_NORMAL_STD, _MIN_SCALE)
    if residuals.is_robust:
        return standardized / (scale * local_scale)
    # In a small sample, one outlier shifts the fit and so inflates the inliers' residuals too.
    leave_one_out_variances = (residuals.dof - np.square(standardized)) / (residuals.dof - 1)
    scales = np.sqrt(leave_one_out_variances.clip(_MIN_SCALE**2, scale**2))
    return np.asarray(standardized / scales / local_scale)


def _compute_local_scale(fitted_model: FittedModel, overall_std: float) -> Array | float:
    """Return a scale factor per row, so that heteroscedasticity is not reported as outliers."""
    terciles = compute_terciles(fitted_model)
    stds = terciles.robust_stds
    has_own_scale = (terciles.row_counts >= 20) & (stds > _LOCAL_SCALE_STD_RATIO * overall_std)
    if overall_std < _MIN_SCALE or not has_own_scale.any():
        return 1.0
    return np.where(has_own_scale, stds / overall_std, 1.0)[terciles.row_terciles]


def _find_slope_determining_rows(fitted_model: FittedModel) -> IndexArray:
    solution, design = fitted_model.objective.solution, fitted_model.design
    leverage = compute_residual_diagnostics(fitted_model).leverage
    indices = np.flatnonzero(leverage > _SLOPE_DETERMINING_LEVERAGE)
    if not len(indices):
        return indices
    rows = solution.centered_matrix.gather_rows(indices)
    sensitivities = rows @ solution.gram_root_inverse @ solution.gram_root_inverse[1:].T
    term_indices = np.abs(sensitivities * solution.factorization.column_scales).argmax(axis=1)
    # The only row of a category's level also has unit leverage, but determines just that level.
    is_slope = [
        all(isinstance(design.encoders[name], NumericEncoder) for name in term.feature_names)
        for term in design.terms
    ]
    return indices.compress(np.array(is_slope)[term_indices])


def format_row_labels(fitted_model: FittedModel, indices: IndexArray) -> list[str]:
    """Return the row number and label of each of `indices`, such as "12" or "12 (Albany)"."""
    labels = fitted_model.get_row_labels(indices) or [""] * len(indices)
    return [
        f"{row_number} ({label})" if label else str(row_number)
        for row_number, label in zip(fitted_model.frame.index[indices], labels, strict=True)
    ]


def build_flagged_rows_table(fitted_model: FittedModel, max_rows: int) -> pd.DataFrame:
    """Return the `max_rows` most severe flagged rows, with file row numbers and original units."""
    measures = compute_influence_measures(fitted_model)
    residuals = compute_residual_diagnostics(fitted_model)
    frame, model = fitted_model.frame, fitted_model.model
    indices = measures.flagged_indices[:max_rows]
    labels = fitted_model.get_row_labels(indices)
    has_unit_leverage = np.isin(indices, measures.unit_leverage_indices)
    columns = {
        "Row": frame.index[indices],
        **({"Label": labels} if labels else {}),
        "Actual": frame[model.target].to_numpy()[indices],
        "Fitted": invert_transform(residuals.fitted_values[indices], model.transform),
        "Standard deviations": measures.studentized_residuals[indices],
        "Leverage": residuals.leverage[indices],
        "Cook's distance": np.where(has_unit_leverage, np.inf, measures.cooks_distance[indices]),
    }
    # A data entry error is as likely in a feature as in the target.
    feature_columns = {
        name + " (feature)" * (name in columns): frame[name].array[indices]
        for name in model.feature_names[:_MAX_LISTED_FEATURES]
    }
    return pd.DataFrame(columns | feature_columns)


def _format_rows_clause(
    fitted_model: FittedModel, indices: IndexArray, singular: str, plural: str
) -> str:
    """Name the rows at `indices`, followed by the `singular` or `plural` predicate."""
    if len(indices) > 3:
        first_label = format_row_labels(fitted_model, indices[:1])[0]
        return f"{format_count(len(indices), 'row')}, led by row {first_label}, {plural}"
    labels = format_list(format_row_labels(fitted_model, indices))
    return f"Row {labels} {singular}" if len(indices) == 1 else f"Rows {labels} {plural}"


def evaluate_influence(analysis: Analysis) -> CheckResult:
    """Grade `analysis` by its unit-leverage rows, then its influential rows, then its outliers."""
    fitted_model = analysis.fitted_model
    residuals = compute_residual_diagnostics(fitted_model)
    measures = compute_influence_measures(fitted_model)
    outliers, influential = measures.outlier_indices, measures.influential_indices
    unit_leverage = measures.unit_leverage_indices
    if (inconclusive_result := get_inconclusive_result(residuals)) and not len(outliers):
        return inconclusive_result
    max_distance = measures.cooks_distance.max()
    distance_text = "unbounded" if len(unit_leverage) else format_number(max_distance, 2)
    statistics = {
        "Outliers": f"{len(outliers):,}",
        "Largest Cook's distance": distance_text,
        "Largest leverage": format_number(residuals.leverage.max(), 2),
    }
    if len(unit_leverage):
        clause = _format_rows_clause(
            fitted_model,
            unit_leverage,
            "determines a slope by itself",
            "each determine a slope alone",
        )
        message = (
            f"{clause}. The fit passes through such a row whatever its value, so no other row can "
            "confirm it."
        )
        return CheckResult(
            "fail", "unit-leverage", "One row decides", message, statistics, is_root_cause=True
        )
    is_root_cause = bool(max_distance > ROOT_CAUSE_COOKS_DISTANCE)
    if len(influential):
        clause = _format_rows_clause(fitted_model, influential, "steers", "steer")
        observation = f"{clause} the fit with high leverage."
        has_large_residual = (np.abs(measures.studentized_residuals[influential]) > 3).any()
        if has_large_residual and (residuals.is_robust or not np.isin(influential, outliers).all()):
            advice = "Huber's loss is little help against that, so look for a mistake in the data."
            message = f"{observation} {advice}"
            return CheckResult(
                "fail", "bad-leverage", "High influence", message, statistics, is_root_cause
            )
        if not len(outliers):
            message = f"{observation} Nothing shows a mistake, but the coefficients depend on it."
            return CheckResult("caution", "good-leverage", "Influential rows", message, statistics)
    if len(outliers):
        return _grade_outliers(fitted_model, statistics, is_root_cause)
    if residuals.is_small_sample:
        return build_small_sample_result(residuals, statistics)
    message = "No row is an outlier, and none has a large influence on the fit."
    return CheckResult("pass", "no-violation", "None stands out", message, statistics)


def _grade_outliers(
    fitted_model: FittedModel, statistics: FormattedStatistics, is_root_cause: bool
) -> CheckResult:
    residuals = compute_residual_diagnostics(fitted_model)
    measures = compute_influence_measures(fitted_model)
    indices = measures.outlier_indices
    indices = indices[np.argsort(-np.abs(measures.studentized_residuals[indices]))]
    rss_fraction = float(np.square(residuals.standardized[indices]).sum()) / residuals.dof
    observation = (
        f"{_format_rows_clause(fitted_model, indices, 'lies', 'lie')} far from the fit, with "
        f"{format_bounded_percent(rss_fraction)} of all the squared error."
    )
    advice = "Outliers bias the fit and widen every interval; look for mistakes in the data."
    message = f"{observation} {advice}"
    result = CheckResult("fail", "outliers", "Outliers", message, statistics, is_root_cause)
    if residuals.is_robust:
        message = (
            f"{observation} Huber's loss limits each row's influence, so the fit follows the "
            "other rows."
        )
        return result.with_grade("handled", "robust-loss", "Allowed for", message)
    if rss_fraction >= FAILURE_OUTLIER_RSS_FRACTION or len(measures.influential_indices):
        if len(measures.dominant_indices):
            label = format_row_labels(fitted_model, measures.dominant_indices)[0]
            message = f"{observation} Row {label} has the most influence, so check it first."
            result = replace(result, outcome="dominant-outlier", message=message)
        is_root_cause |= rss_fraction >= ROOT_CAUSE_OUTLIER_RSS_FRACTION
        return replace(result, is_root_cause=is_root_cause)
    if rss_fraction >= CAUTION_OUTLIER_RSS_FRACTION:
        message = f"{observation} That moves the fit very little."
        return result.with_grade("caution", "slight-outliers", "A few outliers", message)
    message = f"{observation} That is too little to matter."
    return result.with_grade("pass", "negligible-outliers", "None that matters", message)


def propose_influence_remedies(analysis: Analysis) -> Iterator[Remedy]:
    """Yield the remedies for the flagged rows of `analysis`, the most likely to help first."""
    measures = compute_influence_measures(analysis.fitted_model)
    if len(dominant := measures.dominant_indices):
        description = "It has high influence, and may be why other rows appear to be outliers."
        yield _build_exclusion_remedy(analysis, "exclude-first", dominant, description)
    yield build_huber_remedy(analysis).disable_if(
        len(measures.unit_leverage_indices) > 0
        and "It limits large residuals, and this row's residual is small."
    )
    description = "For mistakes, or cases that the model is not meant for."
    yield _build_exclusion_remedy(analysis, "exclude", measures.flagged_indices, description)


def _build_exclusion_remedy(
    analysis: Analysis, remedy_id: str, indices: IndexArray, description: str
) -> Remedy:
    study, fitted_model = analysis.study, analysis.fitted_model
    row_numbers, row_count = fitted_model.frame.index[indices].tolist(), len(indices)
    if row_count == 1:
        label = f"Exclude row {row_numbers[0]}"
    else:
        label = f"Exclude {format_count(row_count, 'row') if row_count else 'rows'}"
    new_study = study.with_rows(excluded=tuple(sorted({*study.rows.excluded, *row_numbers})))
    exceeds_limit = row_count > max(1, MAX_EXCLUDED_FRACTION * fitted_model.row_count)
    return (
        Remedy(remedy_id, label, description, new_study)
        .disable_if(not row_count and "No row is flagged. Click a point to pick one yourself.")
        .disable_if(
            exceeds_limit and "Over a tenth of the rows are a part of the data, not mistakes."
        )
    )


CHECK = Check(
    "influence",
    "Outliers and influence",
    "Do a few rows determine the fit?",
    "An outlier has a large residual, which squaring magnifies. A row with unusual feature "
    "values has high leverage: the fit passes close to it. Cook's distance combines the two, as "
    "the change in the fit without that row.",
    evaluate_influence,
    propose_influence_remedies,
    compares_fit_first=True,
    shows_row_labels=True,
)
