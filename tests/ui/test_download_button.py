"""Tests of download file names, and of the channel that builds the files."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from linreg_app.ui.download_button import build_file_name


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Größe 2024.xlsx", "größe-2024-a.csv"),
        ('../"x"\r\n.csv', "x-a.csv"),
        ("", "a.csv"),
        ("Lab 3.1", "lab-3-1-a.csv"),
    ],
)
def test_build_file_name_keeps_only_word_characters(title, expected):
    assert build_file_name(title, "a.csv") == expected


def test_build_file_name_does_not_repeat_last_word():
    assert build_file_name("My talk", "talk.html") == "my-talk.html"


def render_buttons():
    import streamlit as st

    from linreg_app.analysis.transforms import FitError
    from linreg_app.ui.download_button import render_download_button, render_download_channel

    calls = st.session_state.setdefault("calls", [])

    def raise_error(error):
        raise error

    render_download_button("Good", "a.csv", lambda: calls.append(1) or "é", "")
    render_download_button("Refused", "b.csv", lambda: raise_error(FitError("42", "too-large")), "")
    error = KeyError("cell" + "-value")
    render_download_button("Broken", "c.csv", lambda: raise_error(error), "")
    render_download_channel()


def test_channel_answers_every_request_and_builds_each_file_once(caplog):
    app = AppTest.from_function(render_buttons, default_timeout=60).run()
    assert app.session_state.calls == []
    requests = {name: f"export_{name}" for name in ("good", "refused", "broken", "absent")}
    for _ in range(2):
        app.session_state["download_requests"] = {"requests": requests}
        app.run()
    responses = json.loads(app.get("bidi_component")[-1].proto.json)["responses"]
    assert app.session_state.calls == [1]
    assert [name for name in requests if responses[name]["url"]] == ["good"]
    assert [name for name in requests if not responses[name]["error"]] == ["good"]
    assert responses["refused"]["error"] == "42"
    assert "KeyError" in caplog.text
    assert "cell-value" not in caplog.text + responses["broken"]["error"]
