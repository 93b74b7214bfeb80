"""Decode a worksheet's data, and compute the numbers that it should show."""

import base64
import gzip
import json
import re

import numpy as np


def read_worksheet_json(page):
    """Return the decompressed text of the data in the HTML `page`."""
    encoded = re.search(r'id="data">([^<]*)<', page)[1]
    return gzip.decompress(base64.b64decode(encoded)).decode()


def get_worksheet_scene(page_data, *value_labels):
    """Return the first view's Scene for the controls' `value_labels`."""
    view = page_data["views"][0]
    label_lists = [control["value_labels"] for control in view["controls"]]
    indices = [labels.index(label) for labels, label in zip(label_lists, value_labels, strict=True)]
    return view["scenes"][np.ravel_multi_index(indices, list(map(len, label_lists)), order="F")]


def decode_compact_array(store, reference):
    """Return the decimal or quantized array that `reference` refers to."""
    entry = store[reference["$"]]
    entry = entry if isinstance(entry, dict) else json.loads(bytes(entry))
    if "values" in entry:
        return np.array(entry["values"])
    integers = np.reshape(entry["differences"], (-1, entry["shape"][0])).T
    for _ in range(entry["order"]):
        integers = integers.cumsum(axis=0)
    values = (entry["origin"] + entry["step"] * integers).ravel()
    values[entry["nan_indices"]] = np.nan
    return (np.exp(values) if entry.get("is_logarithmic") else values).reshape(entry["shape"])


def compute_reference_costs(x, y, learning_rate, epochs, momentum=0.0):
    """Return half the mean squared error at each epoch of descent from zero."""
    X, theta, velocity, costs = np.c_[np.ones(len(y)), x], np.zeros(2), np.zeros(2), []
    for _ in range(epochs + 1):
        errors = X @ theta - y
        costs.append(np.mean(errors**2) / 2)
        velocity = momentum * velocity + X.T @ errors / len(y)
        theta = theta - learning_rate * velocity
    return np.array(costs)
