import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg import LeastSquares, Ridge, batches, descend
from linreg.optimizers import Plain
from linreg.progress import ProgressReporter
from tests.linreg.datasets import make_edge_cases, make_random_data


def assert_chunks_match_single_steps(objective, monkeypatch, **options):
    """Return the run in chunks, after comparing it with the run that takes one step at a time."""
    run = descend(objective, **options)
    monkeypatch.setattr(Plain, "is_linear", False)
    expected = descend(objective, **options)
    assert (run.status, run.converged_at) == (expected.status, expected.converged_at)
    assert run.path.shape == expected.path.shape
    magnitudes = np.abs(expected.path).max(axis=1, keepdims=True)
    assert (np.abs(run.path - expected.path) <= 1e-11 * magnitudes).all()
    assert_allclose(run.costs, expected.costs, rtol=1e-6, atol=objective.tolerance**2)
    return run


@pytest.mark.parametrize("batch_size", [1, 7])
@pytest.mark.parametrize("model", [LeastSquares(), LeastSquares(False, 2), Ridge(30)], ids=repr)
def test_chunks_match_single_steps_with_weights_and_decay(model, batch_size, monkeypatch):
    monkeypatch.setattr(batches, "CHUNKED_BLOCK_VALUES", 2000)
    X, y, weights = make_random_data(0, row_count=1003, feature_count=3)
    weights[::5] = 0
    objective = model.fit(X, y, weights).objective_.rescaled("minmax", "mse")
    options = {"batch_size": batch_size, "epochs": 4, "decay": 0.5, "start": "random"}
    assert_chunks_match_single_steps(objective, monkeypatch, **options)


@pytest.mark.parametrize("learning_rate", [1.2, 5, 1e3, 1e200])
def test_chunks_match_single_steps_when_diverging(learning_rate, monkeypatch):
    X, y, _ = make_random_data(1, row_count=70, feature_count=3)
    objective = LeastSquares().fit(X, y).objective_.rescaled("standard")
    options = {"batch_size": 1, "epochs": 30, "learning_rate": learning_rate}
    assert assert_chunks_match_single_steps(objective, monkeypatch, **options).status == "diverged"


def test_chunks_stay_at_zero_optimum_when_maps_overflow(monkeypatch):
    objective = LeastSquares().fit(*make_edge_cases()["zero target"]).objective_
    options = {"batch_size": 1, "epochs": 3, "learning_rate": 1e200}
    assert not assert_chunks_match_single_steps(objective, monkeypatch, **options).path.any()


@pytest.mark.parametrize("name", make_edge_cases())
def test_chunks_match_single_steps_on_edge_cases(name, monkeypatch):
    objective = LeastSquares().fit(*make_edge_cases()[name]).objective_
    assert_chunks_match_single_steps(objective, monkeypatch, batch_size=1, epochs=5)


@pytest.mark.parametrize(("feature_count", "expected"), [(3, True), (100, False)])
def test_batch_source_yields_chunks_only_for_few_features(feature_count, expected):
    X, y, _ = make_random_data(2, row_count=200, feature_count=feature_count)
    objective, reporter = LeastSquares().fit(X, y).objective_, ProgressReporter(None, 1)
    first_batch, *_ = batches.make_batch_source(objective, 1, 0, reporter, is_affine=True)(0)
    assert isinstance(first_batch, batches.BatchChunks) == expected
