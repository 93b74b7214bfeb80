"""The reset that lets each timing start from a finished fit."""

from linreg_app.analysis.analysis import Analysis


def clear_results_except_fit(analysis: Analysis) -> None:
    """Discard every cached result of `analysis` but its fit."""
    for owner in analysis, analysis.fitted_model, analysis.fitted_model.fit:
        for name in "memo", "run", "fitted_values", "residuals", "plotted_indices":
            vars(owner).pop(name, None)
