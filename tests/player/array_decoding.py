"""A NumPy decoder for the store entries that js/deserialize.js decodes in the browser."""

import base64

import numpy as np


def decode_array(entry):
    data = base64.b64decode(entry["data"])
    if "center" not in entry:
        return np.frombuffer(data, "<f8").reshape(entry["shape"])
    columns = np.frombuffer(data, "<f4").astype(float).reshape(-1, len(entry["center"]))
    return (entry["center"] + columns * entry["scale"]).reshape(entry["shape"])
