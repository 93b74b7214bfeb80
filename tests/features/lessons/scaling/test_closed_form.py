import numpy as np
import pytest

from linreg import descend
from linreg_app.features.lessons.scaling.closed_form import compute_closed_form_path
from linreg_app.features.lessons.scaling.comparison import compare_scalings
from tests.support.factories import EDGE_CASES, build_analysis


@pytest.mark.parametrize(
    "table_name", ["constant among features", "duplicate columns", "categories only", "timestamps"]
)
def test_compute_closed_form_path_matches_descent(table_name):
    epochs = np.array([0, 1, 2, 7, 200])
    for result in compare_scalings(build_analysis(EDGE_CASES[table_name])).values():
        objective = result.lesson_setup.objective
        run = descend(objective, learning_rate=result.learning_rate, epochs=200)
        path = compute_closed_form_path(result.lesson_setup, result.learning_rate, epochs)
        assert objective.cost(path) == pytest.approx(run.costs[epochs], rel=1e-3)
        assert path == pytest.approx(run.path[epochs], abs=1e-9 * np.abs(objective.optimum).max())


def test_compute_closed_form_path_converges_at_predicted_epoch(houses_analysis):
    raw = compare_scalings(houses_analysis)["none"]
    epochs = (raw.epochs_to_converge * np.array([0.999, 1.001])).astype(np.int64)
    path = compute_closed_form_path(raw.lesson_setup, raw.learning_rate, epochs)
    assert raw.lesson_setup.objective.converged(path).tolist() == [False, True]
