"""Cross-validated error of the model and of two baselines: the mean, and boosted trees."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from linreg_app.analysis.cross_validation import CrossValidationResult, cross_validate_model
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.folds import Folds, get_folds
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_count, format_number
from linreg_app.features.model.tree_baseline import compute_max_tree_rows, start_tree_baseline

MEAN_BASELINE_LABEL = "The mean alone"
LINEAR_MODEL_LABEL = "This model"
TREE_BASELINE_LABEL = "Boosted trees"
MIN_RELATIVE_IMPROVEMENT = 0.1
"""The fraction by which the trees must lower the RMSE to be reported as much better."""
OVERFITTING_RMSE_RATIO = 1.25
MIN_RELIABLE_ROW_COUNT = 20

type BaselineOutcome = Literal[
    "constant-target",
    "perfect-fit",
    "small-sample",
    "trees-better",
    "no-better-than-mean",
    "overfitting",
    "linear-sufficient",
]


@dataclass(frozen=True, eq=False)
class BaselineScores:
    """The model and both baselines, cross-validated on the same folds."""

    mean_baseline: CrossValidationResult
    linear_model: CrossValidationResult
    tree_baseline: CrossValidationResult
    folds: Folds
    tree_sample_size: int | None
    """The number of rows that the trees were trained on, or None if they used all rows."""
    outcome: BaselineOutcome
    summary: str
    """The message that describes `outcome`."""

    @property
    def severity(self) -> Literal["good", "caution"]:
        return "good" if self.outcome in ("perfect-fit", "linear-sufficient") else "caution"

    @property
    def validation_by_name(self) -> dict[str, CrossValidationResult]:
        return {
            MEAN_BASELINE_LABEL: self.mean_baseline,
            LINEAR_MODEL_LABEL: self.linear_model,
            TREE_BASELINE_LABEL: self.tree_baseline,
        }


@cache_last_result
def compute_baseline_scores(fitted_model: FittedModel, inference: Inference) -> BaselineScores:
    """Cross-validate `fitted_model` and both baselines on the folds that `inference` defines.

    Raise FitError if there are too few rows for cross-validation.
    """
    folds = get_folds(fitted_model, inference)
    y = to_numeric_values(fitted_model.frame[fitted_model.model.target])
    with start_tree_baseline(fitted_model, y, folds) as cross_validate_trees:
        linear = cross_validate_model(fitted_model, inference)
        splits = map(folds.split_indices, folds.validation_block_ids)
        mean = CrossValidationResult.from_residuals(
            y - y.mean(), [y[validation] - y[training].mean() for training, validation in splits]
        )
        trees = cross_validate_trees()
    max_rows = compute_max_tree_rows(fitted_model)
    outcome, summary = _summarize_scores(fitted_model, mean, linear, trees)
    sample_size = max_rows if fitted_model.row_count > max_rows else None
    return BaselineScores(mean, linear, trees, folds, sample_size, outcome, summary)


def _summarize_scores(
    fitted_model: FittedModel,
    mean: CrossValidationResult,
    linear: CrossValidationResult,
    trees: CrossValidationResult,
) -> tuple[BaselineOutcome, str]:
    rmse, mean_rmse, tree_rmse = (result.validation_errors.rmse for result in (linear, mean, trees))
    target = fitted_model.model.target
    if fitted_model.objective.moments.y_std == 0:
        summary = f"{target} is the same in every row, so there is nothing to predict."
        return "constant-target", summary
    if rmse <= 1e-9 * mean_rmse:
        summary = "The model predicts held-out rows exactly, so no other model could do better."
        return "perfect-fit", summary
    prefix = f"In cross-validation, the typical error in {target} is {format_number(rmse)}"
    if fitted_model.row_count < MIN_RELIABLE_ROW_COUNT:
        rows = format_count(fitted_model.row_count, "row")
        return "small-sample", f"{prefix}. With {rows}, that is a rough figure."
    trees_win_most_folds = np.mean(trees.rmse_by_fold < linear.rmse_by_fold) > 0.75
    if trees_win_most_folds and tree_rmse < (1 - MIN_RELATIVE_IMPROVEMENT) * min(rmse, mean_rmse):
        advice = "a non-linear model does much better, so try a curve or an interaction"
        return (
            "trees-better",
            f"{prefix}. The error of boosted trees is {1 - tree_rmse / rmse:.0%} lower: {advice}.",
        )
    if rmse > 0.98 * mean_rmse:
        return "no-better-than-mean", f"{prefix}, which is no better than predicting the mean."
    if rmse > OVERFITTING_RMSE_RATIO * linear.training_errors.rmse:
        training_rmse = format_number(linear.training_errors.rmse)
        advice = "It overfits, or the relation changes: try fewer terms or regularization"
        return "overfitting", f"{prefix}, against {training_rmse} in training. {advice}."
    improvement = f"{min(1 - rmse / mean_rmse, 0.99):.0%} less than the mean alone"
    summary = (
        f"{prefix}, {improvement}. Trees do not do much better, so a linear model is adequate."
    )
    return "linear-sufficient", summary
