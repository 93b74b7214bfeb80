import json
from copy import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

from linreg_app.tables import Table
from linreg_app.talk import saved
from linreg_app.talk.rendering import iter_rendered_slides
from linreg_app.talk.slides import MAX_TEXT_LENGTH, Slide, Talk, Vector3D
from linreg_app.talk.table_serialization import StoredTable, deserialize_table, serialize_table
from tests.support.error_assertions import raises_fit_error
from tests.support.talk_factories import (
    INJECTION_TEXT,
    build_analysis_from_upload,
    build_talk,
    decode_final_readout_values,
    get_scene_ids,
    get_slide_captions,
)

SAVED_TALK_DIRECTORY = Path(__file__).with_name("saved")
VERSION_1_CONTENT = (SAVED_TALK_DIRECTORY / "version-1.json").read_bytes()
VERSION_2_CONTENT = (SAVED_TALK_DIRECTORY / "version-2.json").read_bytes()


def test_saved_talk_directory_has_file_for_each_format_version():
    paths = SAVED_TALK_DIRECTORY.iterdir()
    versions = sorted(json.loads(path.read_bytes())["version"] for path in paths)
    assert versions == list(range(1, saved.TALK_FORMAT_VERSION + 1))


def test_load_restores_version_1_talk():
    """The expected coefficients are from numpy.polyfit and statsmodels' WLS."""
    talk = saved.load(VERSION_1_CONTENT)
    classic, tips, trial, _ = talk.slides
    assert talk.title == "Every kind of source"
    assert (classic.headline, classic.notes) == ("The classic line", "First line\nSecond line")
    assert tips.view_state.cameras["surface"].eye == Vector3D(-1.5, 0.5, 0.75)
    assert (trial.view_state.tabs, trial.view_state.enlarged) == ({"1": "log-cost"}, "log-cost")
    coefficients = [
        decode_final_readout_values(
            slide, slide.serialized_scenes["scenes"][slide.selected_index], "equation"
        )
        for slide in list(iter_rendered_slides(talk))[:3]
    ]
    assert coefficients[0] == pytest.approx([4.21510, 2.77011], rel=1e-4)
    assert coefficients[1] == pytest.approx([0.92027, 0.10502], rel=3e-3)
    assert coefficients[2] == pytest.approx(
        [-1266.37, 2.0174, 1.1115, 2.9783, 1.5995, 0.06395], rel=2e-2
    )
    assert "Row 12 (Plot J)" in get_slide_captions(talk)[3]


def test_load_restores_version_2_talk():
    title, view, text = saved.load(VERSION_2_CONTENT).slides
    assert (title.layout, title.headline, title.text) == ("title", "Lines", "A short course")
    assert (view.layout, view.snapshot.view_name) == ("view", "data")
    assert (text.layout, text.text, text.notes) == ("text", "- One\n  - Two", "Thank the host.")


def test_save_writes_version_1_scenes_as_version_2_views():
    document = json.loads(saved.save(saved.load(VERSION_1_CONTENT)))
    assert document["version"] == 2
    assert [scene["layout"] for scene in document["scenes"]] == ["view"] * 4


@pytest.mark.parametrize("layout", ["title", "text"])
def test_save_then_load_preserves_text_slide(layout):
    text = f"- {INJECTION_TEXT}\n\n  - 日本 ".ljust(MAX_TEXT_LENGTH, "😀")
    slide = Slide(INJECTION_TEXT, notes=INJECTION_TEXT, layout=layout, text=text)
    (loaded_slide,) = saved.load(saved.save(Talk("", (slide,)))).slides
    assert replace(loaded_slide, id=slide.id) == slide


def test_save_then_load_preserves_scenes():
    talk = saved.load(VERSION_1_CONTENT)
    assert get_scene_ids(saved.load(saved.save(talk))) == get_scene_ids(talk)


def test_table_serialization_preserves_index_dtypes_and_values():
    frame = pd.DataFrame(
        {
            "x": [0.1 + 0.2, 1e-310, np.nan, -1.7976931348623157e308, 2.0**53 + 2],
            "day": np.array(["1492-10-12", "NaT", "2262-04-12T01:02:03.000004", 0, 1], "M8[us]"),
            "kind": pd.Categorical.from_codes(
                [2, 0, -1, 0, 2], pd.Index(["z", "unused", INJECTION_TEXT])
            ),
            INJECTION_TEXT: pd.array(["007", None, "NaN", "", "日本\u2028"], dtype="str"),
            "a": [1.0, 2, 3, 4, 5],
            "y": [2.0, 1, 5, 3, 9],
        },
        index=[2, 3, 7, 40, 41],
    )
    content = msgspec.json.encode(serialize_table(Table("t", frame, label_column="")))
    table = deserialize_table(msgspec.json.decode(content, type=StoredTable))
    pd.testing.assert_frame_equal(table.frame, frame, check_exact=True)
    assert table.label_column == ""


def test_save_then_load_preserves_text():
    analysis = build_analysis_from_upload(b"a,y\n1,5\n2,3\n4,0\n", "y", "a", INJECTION_TEXT)
    (slide,) = build_talk(("data", analysis)).slides
    talk = Talk(INJECTION_TEXT, (Slide(INJECTION_TEXT, slide.snapshot, INJECTION_TEXT),))
    loaded_talk = saved.load(saved.save(talk))
    (loaded_slide,), (loaded_table,) = loaded_talk.slides, loaded_talk.tables
    texts = {loaded_talk.title, loaded_slide.headline, loaded_slide.notes, loaded_table.name}
    assert texts == {INJECTION_TEXT}


def build_talk_from_two_uploads():
    """Return a talk with two slides on different columns of one upload, and one on another."""
    rows = "".join(f"{i},{i % 3},{i * i},secret{i}\n" for i in range(20))
    first_upload, second_upload = f"a,b,y,who\n{rows}".encode(), b"a,y\n1,5\n2,3\n4,0\n"
    return build_talk(
        ("data", build_analysis_from_upload(first_upload, "y", "a")),
        ("data", build_analysis_from_upload(first_upload, "y", "ab")),
        ("data", build_analysis_from_upload(second_upload, "y", "a")),
    )


def test_save_writes_shared_columns_once_and_omits_unused_columns():
    talk = build_talk_from_two_uploads()
    content = saved.save(talk)
    tables = json.loads(content)["tables"]
    column_names = [[column["name"] for column in table["columns"]] for table in tables]
    assert column_names == [["a", "y", "b"], ["a", "y"]]
    assert b"secret" not in content
    assert get_scene_ids(saved.load(content)) == get_scene_ids(talk)


def test_save_rejects_talk_that_load_would_reject_as_too_large(monkeypatch):
    talk = build_talk_from_two_uploads()
    monkeypatch.setattr(saved, "MAX_BYTES", len(saved.save(talk)) - 1)
    with raises_fit_error("too-large"):
        saved.save(talk)


def patch_talk(dotted_path, value, content=VERSION_1_CONTENT):
    """Return the saved talk `content` with the item at `dotted_path` set to `value`."""
    document = parent = json.loads(content)
    *parent_keys, last_key = [int(key) if key.isdigit() else key for key in dotted_path.split(".")]
    for key in parent_keys:
        parent = parent[key]
    parent[last_key] = value
    return json.dumps(document).encode()


def capture_load_error(content):
    with pytest.raises(saved.TalkLoadError) as exception_info:
        saved.load(content)
    return exception_info.value


NEWER_CONTENT = b'{"format": "linreg-talk", "version": 3, "acts": []}'


@pytest.mark.parametrize(
    ("content", "expected_id"),
    [
        pytest.param(b"", "invalid-json", id="empty"),
        pytest.param(b"\xff\xfe\x00", "invalid-json", id="binary"),
        pytest.param(VERSION_1_CONTENT[:-200], "invalid-json", id="truncated"),
        pytest.param(b'{"a":' * 100_000, "invalid-json", id="deeply nested"),
        pytest.param(b"[1, 2]", "unknown-format", id="array"),
        pytest.param(b'{"version": 1}', "unknown-format", id="no format"),
        pytest.param(patch_talk("version", "1"), "missing-version", id="string version"),
        pytest.param(NEWER_CONTENT, "newer-version", id="version 3"),
    ],
)
def test_load_rejects_invalid_header(content, expected_id):
    error = capture_load_error(content)
    assert (error.id, error.slide_index) == (expected_id, None)


@pytest.mark.parametrize(
    ("dotted_path", "value", "expected_id", "slide_index", "expected_detail"),
    [
        ("scenes", [], "invalid-field", None, "$.scenes"),
        ("scenes", json.loads(VERSION_1_CONTENT)["scenes"] * 16, "invalid-field", None, "<= 60"),
        ("scenes.0.headline", 201 * "x", "invalid-field", None, "headline"),
        ("scenes.1.pose.cameras.surface.eye.x", "far", "invalid-field", None, "cameras"),
        ("tables.0.columns.2.values.0", "1,5", "invalid-table", None, "Water"),
        ("scenes.0.view", "os.system", "unknown-view", 0, "os.system"),
        ("scenes.0.options.analysis", 1, "unknown-option", 0, "analysis"),
        ("scenes.2.options.slots", 7, "invalid-option", 2, "slots"),
        ("scenes.0.study.source.rows", 10**9, "invalid-study", 0, "rows"),
        ("scenes.1.study.version", 99, "invalid-study", 1, "format 99"),
        ("scenes.0.study.source.coefficients", [1], "render-failed", 0, "2 coefficients"),
        ("scenes.1.study.source.name", "iris", "render-failed", 1, "iris"),
        ("scenes.2.study.model.target", "Gone", "render-failed", 2, "Gone"),
        ("scenes.2.data", None, "source-mismatch", 2, "data"),
        ("scenes.2.data.table", 1, "missing-data", 2, "data"),
        ("scenes.2.data.label", "Gone", "missing-data", 2, "data"),
        ("tables.0.rows.1", 3, "invalid-table", None, "rows"),
        ("tables.0.columns.2.values", [1.0], "invalid-table", None, "Water"),
        ("tables.0.columns.1.values.0", 4, "invalid-table", None, "Soil"),
        ("tables.0.columns.3.name", "Water", "invalid-table", None, "Water"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_load_rejects_invalid_value(dotted_path, value, expected_id, slide_index, expected_detail):
    error = capture_load_error(patch_talk(dotted_path, value))
    assert (error.id, error.slide_index) == (expected_id, slide_index)
    assert expected_detail in str(error)


@pytest.mark.parametrize(
    ("dotted_path", "value", "expected_id", "slide_index"),
    [
        ("version", 1, "invalid-field", None),
        ("scenes.0.layout", "video", "invalid-field", None),
        ("scenes.1.layout", "text", "invalid-field", None),
        ("scenes.2.text", "x" * (MAX_TEXT_LENGTH + 1), "invalid-field", None),
        ("scenes.1.view", "unknown", "unknown-view", 1),
    ],
    ids=lambda value: str(value)[:40],
)
def test_load_rejects_invalid_version_2_value(dotted_path, value, expected_id, slide_index):
    error = capture_load_error(patch_talk(dotted_path, value, VERSION_2_CONTENT))
    assert (error.id, error.slide_index) == (expected_id, slide_index)


def test_load_rejects_oversized_file(monkeypatch):
    monkeypatch.setattr(saved, "MAX_BYTES", 2**20)
    error = capture_load_error(VERSION_1_CONTENT + b" " * 2**20)
    assert (error.id, str(error)) == ("too-large", "It is larger than the limit of 1 MB.")


@pytest.mark.parametrize(
    ("content", "message_pattern"),
    [
        (b"", "^It is not JSON, or it was cut short"),
        (b"[1, 2]", "^It is not a talk"),
        (NEWER_CONTENT, "version 3, from a newer release"),
        (patch_talk("version", "1"), "no format version"),
        (patch_talk("scenes", []), "^It is damaged: .*scenes"),
        (patch_talk("scenes.0.view", "os.system"), "^Scene 1: There is no view named os.system"),
        (patch_talk("scenes.0.options.analysis", 1), "no option named analysis"),
        (patch_talk("scenes.2.options.slots", 7), "^Scene 3: The option slots is not valid"),
        (patch_talk("scenes.1.study.source.name", "iris"), "There is no example named iris"),
        (patch_talk("scenes.1.study.version", 99), "settings .* newer release"),
        (patch_talk("scenes.2.study.model.target", "Gone"), "no column named Gone"),
        (patch_talk("scenes.2.data", None), "Its data is not what its settings name"),
        (patch_talk("scenes.2.data.table", 1), "Some of its data is not in the file"),
        (patch_talk("tables.0.rows.1", 3), "same number"),
        (patch_talk("tables.0.columns.2.values", [1.0]), "Water has 1 value for 16 rows"),
        (patch_talk("tables.0.columns.1.values.0", 4), "Soil is damaged: Its levels"),
        (patch_talk("tables.0.columns.3.name", "Water"), "Two columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_load_error_message_describes_cause(content, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        saved.load(content)


def test_load_accepts_utf8_byte_order_mark():
    assert len(saved.load(b"\xef\xbb\xbf" + VERSION_1_CONTENT).slides) == 4


def test_load_accepts_more_excluded_rows_than_settings_limit(monkeypatch):
    monkeypatch.setattr(saved, "_MAX_SCENE_TOKENS", 2000)
    row_numbers = tuple(range(50, 5000))
    talk = saved.load(patch_talk("scenes.0.study.rows.excluded", row_numbers))
    assert talk.slides[0].snapshot.study.rows.excluded == row_numbers
