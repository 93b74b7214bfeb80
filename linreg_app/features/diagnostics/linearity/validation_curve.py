"""Training and validation error against one feature's polynomial degree, to show overfitting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.cross_validation import CrossValidationResult, cross_validate_fit
from linreg_app.analysis.design_fitting import MAX_TERMS
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.fitting import Fit, fit_model
from linreg_app.analysis.folds import get_folds
from linreg_app.analysis.study import MAX_DEGREE, Inference, Model
from linreg_app.analysis.transforms import FitError
from linreg_app.common.caching import cache_last_result
from linreg_app.common.progress import create_progress_callback
from linreg_app.features.diagnostics.base import Remedy

MAX_VALIDATION_CURVE_ROWS = 20_000
_MAX_DESIGN_CELLS = 1_000_000
_MAX_RMSE_RATIO = 1.01


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    """The RMSE at degree 1, 2 and so on, in the target's original units."""

    training_rmse: Array
    validation_rmse: Array
    row_count: int

    @classmethod
    def from_results(
        cls, results: Sequence[CrossValidationResult], row_count: int
    ) -> ValidationCurve:
        """Collect the RMSE of `results`, which has one item for each degree."""
        return cls(
            np.array([result.training_errors.rmse for result in results]),
            np.array([result.validation_errors.rmse for result in results]),
            row_count,
        )

    @property
    def best_degree(self) -> int:
        """The lowest degree whose validation error is within 1% of the minimum."""
        rmse = self.validation_rmse
        return 1 + int(np.argmax(rmse <= _MAX_RMSE_RATIO * rmse.min() + 1e-12 * rmse.max()))


@cache_last_result
def compute_validation_curve(
    fitted_model: FittedModel, inference: Inference, feature_name: str
) -> ValidationCurve:
    """Cross-validate `fitted_model` at each degree of `feature_name`, on a sample if it is large.

    Raise FitError if there are too few rows for folds, or if degree 1 cannot be fitted.
    """
    folds, frame = get_folds(fitted_model, inference), fitted_model.frame
    term_count = len(fitted_model.design.terms)
    max_rows = min(MAX_VALIDATION_CURVE_ROWS, _MAX_DESIGN_CELLS // term_count)
    if len(frame) > max_rows:
        indices = np.sort(np.random.default_rng(0).choice(len(frame), max_rows, replace=False))
        frame = frame.take(indices)
        folds = folds.select_rows(indices)
    # With more terms, a fold has no residual degrees of freedom and its error is meaningless.
    max_added_terms = min(len(frame) * 3 // 4, MAX_TERMS) - term_count
    max_degree = min(MAX_DEGREE, max(max_added_terms, 2))
    fits = iter_fits_by_degree(
        frame, fitted_model.model, feature_name, max_degree, folds.alpha_times
    )
    results = [cross_validate_fit(frame, fit, folds) for fit in fits]
    return ValidationCurve.from_results(results, len(frame))


def iter_fits_by_degree(
    frame: pd.DataFrame,
    model: Model,
    feature_name: str,
    max_degree: int,
    alpha_times: Array | None = None,
) -> Iterator[Fit]:
    """Yield the fit of `model` to `frame` at each degree of `feature_name`, up to `max_degree`.

    Stop at the first degree that cannot be fitted. Raise FitError if that is degree 1.
    """
    report_progress = create_progress_callback("Trying each degree")
    for degree in range(1, max_degree + 1):
        report_progress((degree - 1) / max_degree)
        try:
            yield fit_model(
                frame, model.with_feature(feature_name, degree=degree, knots=0), alpha_times
            )
        except FitError:
            if degree == 1:
                raise
            return


def build_best_degree_remedy(analysis: Analysis, feature_name: str) -> Remedy:
    """Return the remedy that sets `feature_name` to the best degree on its validation curve."""
    study = analysis.study
    curve = compute_validation_curve(analysis.fitted_model, study.inference, feature_name)
    model = study.model.with_feature(feature_name, degree=curve.best_degree, knots=0)
    return Remedy(
        "best-degree",
        f"Degree {curve.best_degree} in {feature_name}",
        "The lowest degree whose validation error is close to the minimum.",
        study.with_model_and_default_descent(model),
    ).disable_if(model == study.model and "The model already has this degree.")
