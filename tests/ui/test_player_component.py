"""Tests of the elements that the player component sends."""

import json

from streamlit.testing.v1 import AppTest


def render_large_scene():
    import numpy as np
    import streamlit as st

    from linreg_app.figures.scene import Linear, Mark, Panel, PlottedRows, Scene, Timeline
    from linreg_app.ui.player_component import render_player

    rng = np.random.default_rng(0)
    matrix, surface = rng.normal(size=(5000, 51)), rng.normal(size=(60, 60))
    rate = st.slider("Rate", 0.1, 0.9)
    figure = {"data": [{"z": surface}], "layout": {"yaxis": {"range": [0, rate]}}}
    panel = Panel("fit", "Fit", figure, (Mark("points", Linear(matrix), matrix[:, 0]),))
    path = rng.normal(size=51) * (1 - rate ** np.arange(300))[:, None]
    timeline = Timeline(np.arange(300), np.linspace(0, 1, 300))
    rows = PlottedRows(np.arange(5000), tuple(f"label {row}" for row in range(5000)))
    scene = Scene(((panel,),), timeline=timeline, parameter_paths=(path,), rows=rows)
    render_player(scene, key="descent")


def get_payloads(app):
    return [element.proto.bytes for element in app.get("bidi_component")]


def test_render_player_changes_only_dynamic_chunk_for_new_learning_rate():
    app = AppTest.from_function(render_large_scene, default_timeout=60).run()
    before = get_payloads(app)
    after = get_payloads(app.slider[0].set_value(0.5).run())
    assert after[:2] == before[:2]
    assert len(after[0]) > 1_000_000
    assert after[2] != before[2]
    assert len(after[2]) < 100_000
    assert json.loads(after[2])["chunk_hashes"] == [chunk[:16].decode() for chunk in after[:2]]
