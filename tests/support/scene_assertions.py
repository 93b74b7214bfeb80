"""Accessors and validity assertions for Scenes."""

import re

import numpy as np

from linreg_app.figures.coordinates import evaluate_coordinate
from linreg_app.figures.scene import LiveNumber

NON_FINITE_TEXT_PATTERN = re.compile(r".{0,80}(\b(nan|inf|undefined)\b|∞).{0,80}", re.IGNORECASE)


def list_panels(scene):
    return [panel for slot in scene.slots for panel in slot]


def get_panel(scene, panel_id):
    return next(panel for panel in list_panels(scene) if panel.id == panel_id)


def evaluate_readout(scene, readout_id, frame_index=-1):
    """Return the values at `frame_index` of the live numbers in the readout `readout_id`."""
    text = next(readout.text for readout in scene.readouts if readout.id == readout_id)
    return [
        float(evaluate_coordinate(scene, part.value, frame_index)[0])
        for part in text
        if isinstance(part, LiveNumber)
    ]


def assert_valid_scene(scene):
    """Assert that texts, marks and readouts are finite, and that no panel or axis is empty."""
    texts = [scene.caption]
    for panel in list_panels(scene):
        texts += [panel.title, panel.note]
        assert panel.figure["data"] or panel.marks, f"{panel.id} is empty"
        layout = panel.figure["layout"]
        for axis_name, axis in layout.get("scene", layout).items():
            if axis_name[1:5] == "axis" and "range" in axis:
                low, high = axis["range"]
                assert np.isfinite([low, high]).all(), f"{panel.id} {axis_name}"
                assert low != high, f"{panel.id} {axis_name}"
        for mark in panel.marks:
            for coordinate in (mark.x, mark.y, mark.z, mark.x2, mark.y2):
                for frame_index in (0, -1) if coordinate is not None else ():
                    values = evaluate_coordinate(scene, coordinate, frame_index)
                    assert np.isfinite(values).all(), panel.id
    for readout in scene.readouts:
        assert np.isfinite(evaluate_readout(scene, readout.id)).all(), readout.id
    assert_no_nan(texts)


def assert_drawable_scene(scene):
    """Assert that `scene` is valid, its panel ids are unique, and each panel draws something.

    A trace may contain NaN, which breaks a line, but not infinity.
    """
    assert_valid_scene(scene)
    panels = list_panels(scene)
    assert len({panel.id for panel in panels}) == len(panels)
    for panel in panels:
        has_content = bool(panel.marks)
        for trace in panel.figure["data"]:
            arrays = [np.asarray(trace[axis_name]) for axis_name in "xyz" if axis_name in trace]
            float_arrays = [array for array in arrays if array.dtype.kind == "f"]
            assert not any(np.isinf(array).any() for array in float_arrays), panel.id
            has_content |= all(np.isfinite(array).any() for array in float_arrays)
        assert has_content, f"{panel.id} is empty"


def assert_no_nan(texts):
    """Assert that none of `texts` shows a NaN or an infinity."""
    match = NON_FINITE_TEXT_PATTERN.search(" ".join(texts))
    assert not match, match[0]
