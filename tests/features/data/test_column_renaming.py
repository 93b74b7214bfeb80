"""Renaming a column keeps the work on it, and reaches predictions, links, talks and scripts."""

from copy import replace

import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Edit, Filter, Groups
from linreg_app.export.python_script import generate_refit_script
from linreg_app.features.data.ui.column_renaming import rename_column
from linreg_app.features.model.ui.state import PinnedModels
from linreg_app.features.predict.batch import get_training_columns, read_prediction_input
from linreg_app.features.predict.forecast.ui import FutureFeatureValues
from linreg_app.features.predict.ui.state import TypedFeatureValues
from linreg_app.sharing.page_state import PageState
from linreg_app.sharing.query_string import build_link_query, parse_link_query, resolve_file_link
from linreg_app.tables import read_table
from linreg_app.talk import saved
from linreg_app.talk.slides import Slide, Talk, capture_view_snapshot
from linreg_app.ui.workspace import Workspace
from tests.support.app_driver import AppDriver

CONTENT = "".join(f"{i},{i * i % 7},{'ab'[i % 2]},{3 * i + i % 5}\n" for i in range(1, 31)).encode()
RECORD_TYPES = (PinnedModels, TypedFeatureValues, FutureFeatureValues)
NEW_NAMES = {"Column 1": "size", "Column 2": "age", "Column 3": "town", "Column 4": "price"}


def build_workspace(names):
    """Return a Workspace on `CONTENT` whose every setting names columns by `names`."""
    first, second, category, target = names
    table = read_table(CONTENT, "t.csv", names=dict(zip(NEW_NAMES, names, strict=True)))
    study = Analysis.from_table(table, target, [first, second, category]).study
    study = study.with_model(replace(study.model, interactions=((first, category),), weights=first))
    study = study.with_rows(filters=(Filter(first, low=3),), edits=(Edit(5, {target: 1.0}),))
    study = replace(study, groups=Groups(category)).with_inference(time=second)
    workspace = Workspace(Analysis(table, study.with_descent(learning_rate=0.01)), CONTENT)
    # After a restart of the server, a record is in its JSON form.
    records = {
        "PinnedModels": PinnedModels((study.model,)),
        "TypedFeatureValues": {"values": {first: 7.0}},
        "FutureFeatureValues": {"values": {second: {"2030": 1.0}}},
    }
    dataset = replace(workspace.document.current_dataset, records=records)
    workspace.activate_document(workspace.document.with_current_dataset(dataset))
    return workspace


def build_renamed_workspace(new_names=NEW_NAMES):
    workspace = build_workspace(list(NEW_NAMES))
    for name, new_name in new_names.items():
        rename_column(workspace, name, new_name, RECORD_TYPES)
    return workspace


def test_rename_column_keeps_every_setting_and_record():
    workspace, expected = build_renamed_workspace(), build_workspace(list(NEW_NAMES.values()))
    study = workspace.analysis.study
    assert replace(study, source=expected.analysis.study.source) == expected.analysis.study
    assert workspace.analysis.table.frame.equals(expected.analysis.table.frame)
    assert workspace.document.current_dataset.records == {
        "PinnedModels": PinnedModels((study.model,)),
        "TypedFeatureValues": TypedFeatureValues({"size": 7.0}),
        "FutureFeatureValues": FutureFeatureValues({"age": {"2030": 1.0}}),
    }
    workspace.undo_change()
    assert workspace.analysis.fitted_model.model.target == "Column 4"


def test_rename_column_reaches_link_talk_and_script():
    analysis = build_renamed_workspace().analysis
    link = parse_link_query(build_link_query(analysis, PageState()))
    table = read_table(CONTENT, "t.csv", **link.study.source.overrides)
    assert resolve_file_link(link, table, analysis.study) == (analysis.study, [])
    talk = Talk("", (Slide("", capture_view_snapshot("coefficients", analysis, {})),))
    assert list(saved.load(saved.save(talk)).tables[0].frame) == list(NEW_NAMES.values())
    script = generate_refit_script(analysis, "t.csv")
    assert "'price'" in script
    assert "Column" not in script


@pytest.mark.parametrize(
    ("new_names", "header"),
    [
        (NEW_NAMES, "size,age,town"),
        (NEW_NAMES, "Column 1,Column 2,Column 3"),
        (NEW_NAMES, "SIZE,Column 2,town"),
        ({"Column 2": "age", "Column 1": "Column 2"}, "Column 1,Column 2,Column 3"),
        ({"Column 2": "age", "Column 1": "Column 2"}, "Column 2,age,Column 3"),
    ],
)
def test_read_prediction_input_accepts_either_name(new_names, header):
    fitted_model = build_renamed_workspace(new_names).analysis.fitted_model
    content = f"{header}\n1,2,a\n3,5,b\n".encode()
    mapping = read_prediction_input(
        content, "", get_training_columns(fitted_model), {}
    ).column_mapping
    assert [mapping[name] for name in fitted_model.model.feature_names] == header.split(",")


def test_read_table_renames_notes_and_ignores_colliding_name():
    table = read_table(b"a,b,c\n$1,2,3\n$4,6,5\n", "t.csv", names={"a": "cost", "b": "c", "z": "a"})
    assert list(table.frame) == list(table.column_formats) == ["cost", "b", "c"]
    (note,) = table.notes
    assert (note.columns, note.text.split(":")[0]) == (("cost",), "“cost”")


def test_columns_section_renames_refuses_duplicate_and_restores_name():
    driver = AppDriver("data")
    driver.upload_file(CONTENT)
    driver.set_widget_value("data_section", "columns")
    driver.set_widget_value("column", "Column 2")
    driver.set_widget_value("column_name", " age ")
    driver.set_widget_value("column_name", "Column 1")
    assert driver.get_text("cannot-rename")
    driver.set_widget_value("column_type", "category")
    assert driver.analysis.table.get_column_kind("age") == "category"
    driver.set_widget_value("column_name", "")
    assert driver.study.source.overrides == {"types": {"Column 2": "category"}}
    assert list(driver.analysis.table.frame) == list(NEW_NAMES)
