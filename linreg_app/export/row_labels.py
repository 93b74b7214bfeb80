"""The choice of row labels for an export, which has none unless the caller names a column."""

from copy import replace

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.fitted_model import detect_label_column
from linreg_app.common.caching import copy_without_last_results


def relabel_rows(analysis: Analysis, label_column: str | None) -> Analysis:
    """Return `analysis` with its rows labeled by `label_column`, or only numbered if it is None."""
    if detect_label_column(analysis.table) == label_column:
        return analysis
    # The cached scenes and check results contain the old labels, but the fit and the run do not.
    relabeled = copy_without_last_results(analysis)
    relabeled.table = replace(analysis.table, label_column=label_column or "")
    if fitted_model := relabeled.cached_fitted_model:
        relabeled.fitted_model = copy_without_last_results(fitted_model)
        relabeled.fitted_model.table = relabeled.table
    return relabeled
