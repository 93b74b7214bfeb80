import numpy as np
import pytest

from linreg.optimizers import OPTIMIZERS
from linreg_app.features.lessons.steps.code_generation import (
    TRAINING_CSV_FILENAME,
    build_training_csv,
    generate_numpy_code,
)
from linreg_app.features.lessons.steps.worked_epoch import (
    compute_worked_epoch,
    simplify_for_hand_calculation,
)
from tests.support.factories import build_analysis
from tests.support.lesson_cases import build_lesson_case


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    """Return a function that runs the script, and returns its variables and both printed thetas."""
    monkeypatch.chdir(tmp_path)

    def execute_script(analysis, notation):
        (tmp_path / TRAINING_CSV_FILENAME).write_bytes(build_training_csv(analysis.fitted_model))
        printed_values = []
        variables = {"print": printed_values.append}
        exec(generate_numpy_code(analysis, notation), variables)
        return variables, *printed_values

    return execute_script


def get_final_theta(analysis):
    theta = analysis.objective.to_data(analysis.run.path[-1])
    return theta[list(analysis.fitted_model.free_parameter_indices)]


@pytest.mark.parametrize("notation", ["wb", "theta"])
@pytest.mark.parametrize("cost", ["half_mse", "mse"])
@pytest.mark.parametrize("scaling", ["none", "center", "standard", "minmax"])
@pytest.mark.parametrize("case_name", ["two features", "weights", "no intercept"])
def test_generated_code_reproduces_worked_epoch_and_optimum(
    run_script, case_name, scaling, cost, notation
):
    analysis = build_lesson_case(case_name).with_descent(
        scaling=scaling, cost=cost, epochs=6, start="random"
    )
    variables, final_theta, optimum = run_script(analysis, notation)
    step = compute_worked_epoch(analysis, 6)
    indices = list(analysis.fitted_model.free_parameter_indices)
    if notation == "theta":
        gradient = variables["gradient"]
    else:
        gradient = np.r_[variables.get("db", []), variables["dw"]]
    assert variables["errors"][:4] == pytest.approx(step.errors)
    assert variables["cost"] == pytest.approx(step.cost_before)
    assert gradient == pytest.approx(step.gradient[indices])
    assert final_theta == pytest.approx(get_final_theta(analysis))
    assert optimum == pytest.approx(analysis.fitted_model.fit.theta[indices])


@pytest.mark.parametrize("case_name", ["weights", "no intercept", "tiny"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_generated_code_reproduces_run_of_every_optimizer(run_script, optimizer, case_name):
    rate = 50.0 if OPTIMIZERS[optimizer].uses_backtracking else "auto"
    analysis = build_lesson_case(case_name).with_descent(
        optimizer=optimizer, learning_rate=rate, epochs=12
    )
    _, final_theta, _ = run_script(analysis, "wb")
    assert final_theta == pytest.approx(get_final_theta(analysis), rel=1e-9, abs=0)


def test_generated_code_reproduces_predictions_for_any_data(run_script, any_analysis):
    analysis = simplify_for_hand_calculation(any_analysis)
    fitted_model, (_, final_theta, optimum) = analysis.fitted_model, run_script(analysis, "wb")
    indices = list(fitted_model.free_parameter_indices)
    A = np.c_[np.ones(fitted_model.row_count), fitted_model.fit.X][:, indices]
    tolerances = {"rel": 0, "abs": 1e-6 * np.abs(fitted_model.fit.y).max()}
    assert A @ final_theta == pytest.approx(A @ get_final_theta(analysis), **tolerances)
    assert A @ optimum == pytest.approx(fitted_model.fitted_values, **tolerances)


def test_generated_code_and_csv_exclude_column_names():
    analysis = build_analysis({'=injected"\nimport os': [1, 2, 4], "y": [3, 7, 8]})
    assert "injected" not in generate_numpy_code(analysis, "wb")
    assert b"injected" not in build_training_csv(analysis.fitted_model)
