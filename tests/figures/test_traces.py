import numpy as np

from linreg_app.figures.traces import build_point_trace


def test_build_point_trace_styles_linked_rows_by_count():
    sparse, dense = (build_point_trace(*np.zeros((2, n)), is_row_linked=True) for n in (10, 2000))
    assert sparse["meta"] == dense["meta"] == "rows"
    assert dense["marker"]["size"] < sparse["marker"]["size"]
    assert dense["marker"]["opacity"] < sparse["marker"]["opacity"]


def test_build_point_trace_halves_marker_size_in_3d():
    trace = build_point_trace([1], [2], [3], size=10)
    assert (trace["type"], trace["marker"]["size"], list(trace["z"])) == ("scatter3d", 5, [3])


def test_build_point_trace_escapes_hover_label():
    trace = build_point_trace(1, 2, hover_label="<b>%{x}")
    assert trace["hovertemplate"] == "&lt;b&gt;&#37;{x}<extra></extra>"
