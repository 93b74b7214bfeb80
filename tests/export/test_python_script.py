import ast
import json
import runpy
import subprocess
import sys

import numpy as np
import pytest

from linreg_app.analysis.inference import compute_estimates
from linreg_app.export.cleaned_table import build_cleaned_csv
from linreg_app.export.python_script import generate_refit_script
from tests.export.model_cases import EXPORT_CASES, INJECTION_NAMES
from tests.support.factories import build_analysis_from_file

# Importing statsmodels is slow, so one process runs all scripts. It runs in isolated mode and in
# another directory, to show that they depend on neither the app nor the working directory.
RUNNER_SOURCE = """
import io, json, runpy, sys, traceback, warnings
from contextlib import redirect_stdout
import numpy as np
results = []
for path in sys.argv[1:]:
    try:
        with redirect_stdout(io.StringIO()) as stdout, warnings.catch_warnings(record=True) as log:
            warnings.simplefilter("always")
            namespace = runpy.run_path(path)
    except Exception:
        results.append({"traceback": traceback.format_exc()})
        continue
    coefficients, standard_errors = namespace["coefficients"], None
    if "std err" in stdout.getvalue():
        to_terms = namespace.get("to_terms", np.eye(len(coefficients)))
        standard_errors = namespace["fit"].t_test(to_terms).sd.ravel().tolist()
    results.append({
        "names": list(coefficients.index),
        "coefficients": coefficients.tolist(),
        "standard_errors": standard_errors,
        "warnings": [str(warning.message) for warning in log],
    })
assert not any(name.startswith("linreg") for name in sys.modules)
print(json.dumps(results))
"""
CASES_WITHOUT_STATSMODELS_ERRORS = {"huber, weighted", "huber, hc3"}


@pytest.fixture(scope="module")
def refits(tmp_path_factory):
    """Return the result of running the refit script of each export case, by case name."""
    directory, script_paths = tmp_path_factory.mktemp("scripts"), []
    for index, analysis in enumerate(EXPORT_CASES.values()):
        csv_file_name, script_path = f"it's {index}.csv", directory / f"refit{index}.py"
        (directory / csv_file_name).write_bytes(build_cleaned_csv(analysis))
        script_path.write_text(generate_refit_script(analysis, csv_file_name), encoding="utf-8")
        script_paths.append(str(script_path))
    command = [sys.executable, "-I", "-c", RUNNER_SOURCE, *script_paths]
    process = subprocess.run(command, capture_output=True, cwd=directory.parent, text=True)
    assert process.returncode == 0, process.stderr
    return dict(zip(EXPORT_CASES, json.loads(process.stdout), strict=True))


def compute_absolute_tolerances(fitted_model):
    """Return for each coefficient an error too small to change any fitted value."""
    column_scales = np.r_[1, np.abs(fitted_model.fit.X).max(axis=0)]
    inverse_scales = 1 / np.where(column_scales, column_scales, 1)
    fitted_value_tolerance = 1e-11 * np.abs(fitted_model.fit.y).max()
    return np.abs(fitted_model.design.reporting_matrix) @ inverse_scales * fitted_value_tolerance


@pytest.mark.slow
def test_refit_script_reproduces_coefficients_and_standard_errors(refits, subtests):
    for name, analysis in EXPORT_CASES.items():
        with subtests.test(name):
            refit, fitted_model = refits[name], analysis.fitted_model
            assert "traceback" not in refit, refit["traceback"]
            expected = compute_estimates(fitted_model, analysis.study.inference)
            terms = slice(0 if expected.has_intercept else 1, None)
            # In these two cases the cleaned table renames columns, and the script uses its names.
            if name not in ("filled", "injection names"):
                assert refit["names"] == list(expected.term_names[terms])
            tolerances = 1e-7 * np.abs(expected.coefficients)
            tolerances += compute_absolute_tolerances(fitted_model)
            differences = np.abs(refit["coefficients"] - expected.coefficients[terms])
            assert (differences <= tolerances[terms]).all(), differences
            assert (refit["standard_errors"] is None) == bool(
                expected.inference_error or name in CASES_WITHOUT_STATSMODELS_ERRORS
            )
            if refit["standard_errors"]:
                expected_errors = expected.standard_errors[terms]
                is_defined = ~np.isnan(expected_errors)
                actual_errors = np.array(refit["standard_errors"])[is_defined]
                np.testing.assert_allclose(actual_errors, expected_errors[is_defined], rtol=1e-6)
            # The normality tests in the statsmodels summary warn if there are too few rows.
            assert not refit["warnings"] or (name == "three rows" and refit["standard_errors"])


def test_refit_script_has_at_most_25_lines_for_plain_model():
    assert len(generate_refit_script(EXPORT_CASES["plain"], "table.csv").splitlines()) <= 25


def test_refit_script_writes_user_names_as_string_literals():
    source = generate_refit_script(EXPORT_CASES["injection names"], "a\nimport os.csv")
    nodes = ast.walk(ast.parse(source))
    constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert {f"'{INJECTION_NAMES[0]}", *INJECTION_NAMES[2:], "a\nimport os.csv"} <= constants


def test_refit_script_reproduces_predictions_of_lasso_with_collinear_terms(reference, tmp_path):
    features = ["BsmtFin SF 1", "BsmtFin SF 2", "Bsmt Unf SF", "Total Bsmt SF", "Garage Qual"]
    features += ["Garage Cond", "Garage Finish", "Neighborhood"]
    path = reference / "courses" / "AmesHousing.csv"
    analysis = build_analysis_from_file(path, "SalePrice", features, loss="lasso")
    (tmp_path / "table.csv").write_bytes(build_cleaned_csv(analysis))
    (tmp_path / "refit.py").write_text(
        generate_refit_script(analysis, "table.csv"), encoding="utf-8"
    )
    intercept, *slopes = runpy.run_path(str(tmp_path / "refit.py"))["coefficients"]
    fitted_model = analysis.fitted_model
    assert not fitted_model.objective.is_unique
    predictions = intercept + fitted_model.fit.X @ slopes
    np.testing.assert_allclose(predictions, fitted_model.fitted_values, rtol=1e-7)
