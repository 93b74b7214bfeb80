import numpy as np
import pytest

from linreg_app.figures.scene import Linear, LiveNumber, Series
from linreg_app.player.compact_serialization import CompactSceneSerializer
from tests.support.worksheets import decode_compact_array


@pytest.mark.parametrize(
    ("number_format", "values", "expected_values"),
    [
        ({}, [0.0, -0.0123456, 9.996, 1234567.8, 1.23456e12], [0, -0.0123, 10, 1234568, 1.23e12]),
        ({"decimals": 3}, [0.12345, -13.30549], [0.123, -13.305]),
        # The browser decides a tie.
        ({}, [1.125, 2.675], [1.125, 2.675]),
    ],
)
def test_serialize_value_keeps_displayed_digits(number_format, values, expected_values):
    serializer = CompactSceneSerializer()
    number = serializer.serialize_value(LiveNumber(Series(np.array(values)), **number_format))
    decoded_values = decode_compact_array(serializer.store, number["value"]["values"])
    assert decoded_values == pytest.approx(expected_values, rel=1e-15)


@pytest.mark.parametrize(
    ("values", "tolerance"),
    [
        (1.7e9 + np.sin(np.arange(60.0)).reshape(30, 2), {"abs": 1e-4}),
        (np.geomspace(100, 1e-10, 50), {"rel": 1e-3, "abs": 0}),
        (np.r_[np.arange(10.0), np.nan, 3.0], {"abs": 1e-3, "nan_ok": True}),
        (np.full(20, 4.2), {"abs": 0}),
    ],
)
def test_serialize_value_quantizes_series_below_one_pixel(values, tolerance):
    serializer = CompactSceneSerializer()
    reference = serializer.serialize_value(Series(values))["values"]
    assert decode_compact_array(serializer.store, reference) == pytest.approx(values, **tolerance)


def test_serialize_value_quantizes_large_matrix_relative_to_target_scale():
    serializer, rng = CompactSceneSerializer(), np.random.default_rng(0)
    matrix = 1e-6 * np.c_[np.ones(3_000), rng.normal(size=(3_000, 40))]
    reference = serializer.serialize_value(Linear(matrix))["matrix"]
    assert np.abs(decode_compact_array(serializer.store, reference) - matrix).max() < 2e-9
