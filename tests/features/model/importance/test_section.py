import numpy as np

from linreg_app.analysis.study import Feature, Model
from linreg_app.features.model.ui.state import DroppedFeatures
from tests.support.app_driver import AppDriver
from tests.support.factories import build_analysis

A, B, C, NOISE = np.random.default_rng(0).normal(size=(4, 80))
COLUMNS = {"a": A, "b": B, "c": C, "y": A + 4 * C + NOISE}


def test_section_adds_drops_and_restores_features():
    features = [Feature("a", degree=2), "b"]
    driver = AppDriver("model", build_analysis(COLUMNS, "y", features, interactions=(("a", "b"),)))
    driver.set_widget_value("model_section", "importance")
    driver.click_button("add_all_columns")
    assert driver.rendered_views[0].options == {"feature": "c"}
    model = driver.study.model
    driver.click_button("drop_feature_0")
    assert (driver.study.model.feature_names, driver.study.model.interactions) == (("b", "c"), ())
    driver.click_button("keep_feature_0")
    assert set(driver.study.model.features) == set(model.features)
    assert driver.study.model.interactions == model.interactions


def test_dropped_features_restore_interaction_once_both_features_are_back():
    model = Model("y", (Feature("a", degree=2), Feature("b"), Feature("c")), "none", (("a", "b"),))
    record = DroppedFeatures().with_feature(model, "a")
    record = record.with_feature(model.without_feature("a"), "b").with_renamed_columns(str.upper)
    restored = record.restore_feature(Model("Y", (Feature("C"),)), record.features[0])
    assert (restored.features[-1], restored.interactions) == (Feature("A", degree=2), ())
    restored = record.restore_feature(restored, record.features[1])
    assert restored.interactions == (("A", "B"),)
    assert record.without_model_features(restored) == DroppedFeatures()


def test_section_opens_from_link_options():
    driver = AppDriver("model", build_analysis(COLUMNS))
    driver.set_pending_link_options(model_section="importance", added_variable="b")
    driver.run_and_check()
    assert (driver.view_name, driver.shareable_options["added_variable"]) == ("importance", "b")


def test_section_is_hidden_if_table_has_only_one_feature():
    assert "Importance" not in AppDriver("model").get_widget("model_section").options
