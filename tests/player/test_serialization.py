import json

import numpy as np
import pytest

from linreg_app.figures.scene import Linear, Mark, Panel, PlottedRows, Scene
from linreg_app.player import serialize_scenes, to_script_safe_json
from tests.player.array_decoding import decode_array

RNG = np.random.default_rng(0)


def build_scene(trace, **fields):
    return Scene(((Panel("panel", "Title", {"data": [trace]}),),), **fields)


@pytest.mark.parametrize("max_row_number", [5_000, 5_000_000, 2**31])
def test_serialize_scenes_preserves_row_numbers_exactly(max_row_number):
    row_numbers = RNG.integers(1, max_row_number, 5000)
    serialized = serialize_scenes([build_scene({}, rows=PlottedRows(row_numbers))])
    entry = serialized["store"][serialized["scenes"][0]["rows"]["row_numbers"]["$"]]
    assert (decode_array(entry) == row_numbers).all()


def test_serialize_scenes_stores_equal_arrays_and_figures_once():
    matrix = RNG.normal(size=(5000, 10))

    def build_scene_with_path(value):
        mark = Mark("points", Linear(matrix.copy()), matrix[:, 0].copy())
        panel = Panel("panel", "Title", {"data": [{"x": matrix[:, 0].copy()}]}, (mark,))
        return Scene(((panel,),), parameter_paths=(np.full((50, 10), value),))

    single = serialize_scenes([build_scene_with_path(0.0)])
    multiple = serialize_scenes(build_scene_with_path(float(value)) for value in range(12))
    assert len(multiple["store"]) == len(single["store"]) + 11
    assert len({scene["id"] for scene in multiple["scenes"]}) == 12
    assert multiple["scenes"][0]["id"] == single["scenes"][0]["id"]


def test_serialize_scenes_converts_numpy_and_non_finite_values_to_json():
    trace = {
        "x": [np.float64(1), np.nan, np.int64(3)],
        "y": np.array([1.0, np.inf]),
        "text": np.array(["a", "b"]),
        "dates": np.array(["2024-02-29"], dtype="datetime64[D]"),
        "flags": (np.True_, None),
    }
    serialized = json.loads(json.dumps(serialize_scenes([build_scene(trace)]), allow_nan=False))
    figure = serialized["store"][serialized["scenes"][0]["slots"][0][0]["figure"]["$"]]["json"]
    assert figure["data"] == [
        {
            "x": [1, None, 3],
            "y": [1, None],
            "text": ["a", "b"],
            "dates": ["2024-02-29"],
            "flags": [True, None],
        }
    ]


def test_to_script_safe_json_escapes_opening_angle_brackets():
    text = "</script><!-- <script>"
    assert "<" not in to_script_safe_json([text])
    assert json.loads(to_script_safe_json([text])) == [text]
