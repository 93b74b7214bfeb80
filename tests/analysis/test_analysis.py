import gc
import weakref

import pytest

from linreg_app.analysis.cross_validation import cross_validate_model
from linreg_app.analysis.inference import compute_estimates
from tests.support.factories import build_analysis

COLUMNS = {"x": [1, 2, 3, 4, 5], "y": [1, 2, 4, 3, 6]}


@pytest.fixture
def disable_garbage_collection():
    was_enabled = gc.isenabled()
    gc.disable()
    yield
    if was_enabled:
        gc.enable()


def test_with_study_shares_fit_when_only_descent_changes():
    analysis = build_analysis(COLUMNS)
    fitted_model = analysis.fitted_model
    study = analysis.study.with_descent(learning_rate=0.03)
    assert analysis.with_study(study).fitted_model is fitted_model


def test_with_study_refits_when_rows_change():
    analysis = build_analysis(COLUMNS)
    assert analysis.fitted_model.row_count == 5
    assert analysis.with_study(analysis.study.with_rows(excluded=(2,))).fitted_model.row_count == 4


def test_with_study_refits_when_model_changes():
    analysis = build_analysis(COLUMNS)
    assert analysis.fitted_model.design.term_names == ["x"]
    study = analysis.study.with_model(analysis.study.model.with_feature("x", degree=2))
    assert analysis.with_study(study).fitted_model.design.term_names == ["x", "x²"]


def test_with_study_does_not_compute_fit():
    analysis = build_analysis(COLUMNS)
    derived = analysis.with_study(analysis.study.with_descent(epochs=3))
    assert "fitted_model" not in vars(analysis) | vars(derived)


def test_with_descent_shares_fit_but_not_run():
    analysis = build_analysis(COLUMNS)
    derived = analysis.with_descent(epochs=3)
    assert derived.fitted_model is analysis.fitted_model
    assert derived.run is derived.run
    assert derived.with_descent(epochs=4).run is not derived.run


def test_least_squares_analysis_reuses_its_fit():
    analysis = build_analysis(COLUMNS, loss="huber")
    fitted_model = analysis.least_squares_analysis.fitted_model
    assert fitted_model.model.loss == "squares"
    assert analysis.least_squares_analysis.fitted_model is fitted_model


@pytest.mark.usefixtures("disable_garbage_collection")
@pytest.mark.parametrize("loss", ["squares", "huber"])
def test_analysis_with_cached_results_is_freed_without_garbage_collection(loss):
    analysis = build_analysis(COLUMNS, loss=loss)
    _ = analysis.run, analysis.least_squares_analysis.run, analysis.fitted_model.plotted_indices
    compute_estimates(analysis.fitted_model, analysis.study.inference)
    cross_validate_model(analysis.fitted_model, analysis.study.inference)
    references = weakref.ref(analysis), weakref.ref(analysis.fitted_model)
    del analysis
    assert [reference() for reference in references] == [None, None]
