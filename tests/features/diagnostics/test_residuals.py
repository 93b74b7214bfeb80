from linreg_app.features.diagnostics.residuals import compute_residual_diagnostics
from tests.support.diagnostics_cases import approximate_statistic, with_random_cases


@with_random_cases
def test_compute_residual_diagnostics_matches_statsmodels_leverage(case):
    leverage = compute_residual_diagnostics(case.fitted_model).leverage
    assert leverage == approximate_statistic(case.whitened_ols.get_influence().hat_matrix_diag)
