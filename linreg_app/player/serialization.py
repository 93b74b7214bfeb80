"""Serializes Scenes to JSON-compatible data that stores each array and figure once, by hash."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypedDict

import msgspec
import numpy as np

from linreg.validation import Array
from linreg_app.figures.scene import Panel, PlottedRows, Scene
from linreg_app.player.array_encoding import encode_array

_MAX_INLINE_ARRAY_SIZE = 4

type _StoreReference = dict[str, str]


class SerializedScenes(TypedDict):
    """The input of js/deserialize.js. `{"$": hash}` references an entry of `store`."""

    scenes: list[dict[str, Any]]
    store: dict[str, Any]


def serialize_scenes(
    scenes: Iterable[Scene], previous_store: Mapping[str, Any] | None = None
) -> SerializedScenes:
    """Serialize `scenes` with one shared store, reusing the encoded arrays in `previous_store`."""
    serializer = SceneSerializer(previous_store)
    serialized_scenes = [serializer.serialize_scene(scene) for scene in scenes]
    return {"scenes": serialized_scenes, "store": serializer.store}


def to_script_safe_json(data: object) -> str:
    """Return `data` as JSON with `<` escaped, so that it is safe inside a `<script>` element."""
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def compute_content_hash(content: bytes | memoryview) -> str:
    """Return the first 16 hexadecimal digits of the SHA-256 of `content`."""
    return hashlib.sha256(content).hexdigest()[:16]


class SceneSerializer:
    """Serializes Scenes one at a time, and collects their arrays and figures in `store`."""

    def __init__(self, previous_store: Mapping[str, Any] | None = None) -> None:
        self.store: dict[str, Any] = {}
        self._previous_store = previous_store or {}
        # Each value includes the array, so that its id cannot be reused.
        self.references_by_array_id: dict[int, tuple[object, _StoreReference]] = {}

    def serialize_scene(self, scene: Scene) -> dict[str, Any]:
        """Return the serialized form of `scene`, with its hash as `id`."""
        paths = [self.serialize_parameter_path(path) for path in scene.parameter_paths]
        serialized = self.serialize_dataclass(scene, parameter_paths=paths)
        return serialized | {"id": compute_content_hash(msgspec.json.encode(serialized))}

    def serialize_parameter_path(self, path: Array) -> Any:
        """Return the serialized form of `path`, which has one θ for each frame."""
        return self._store_array(path, is_parameter_path=True)

    def serialize_dataclass(self, instance: Any, **serialized_fields: object) -> dict[str, Any]:
        """Return the fields of `instance`, of which `serialized_fields` are already serialized."""
        names = [field.name for field in fields(instance) if field.name not in serialized_fields]
        other_fields = {name: self.serialize_value(getattr(instance, name)) for name in names}
        return other_fields | serialized_fields | {"type": type(instance).__name__}

    def serialize_value(self, value: Any) -> Any:
        """Return the serialized form of `value`, which is any part of a Scene."""
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else None
        if isinstance(value, Mapping):
            return {str(key): self.serialize_value(item) for key, item in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.serialize_value(item) for item in value]
        if isinstance(value, Panel):
            figure = self.store_json(self.serialize_value(value.figure))
            return self.serialize_dataclass(value, figure=figure)
        if isinstance(value, PlottedRows):
            return self.serialize_dataclass(value, labels=self.store_json(list(value.labels)))
        if is_dataclass(value):
            return self.serialize_dataclass(value)
        array = np.asarray(value)
        if array.dtype.kind == "M":
            return np.datetime_as_string(array).tolist()
        if array.dtype.kind in "fiu" and array.size > _MAX_INLINE_ARRAY_SIZE:
            return self._store_array(array)
        if array.dtype.kind == "O" and array.ndim == 0:
            raise TypeError(f"Cannot serialize a value of type {type(value).__name__}: {value!r}.")
        return self.serialize_value(array.tolist())

    def _store_array(
        self, array: np.ndarray[Any, Any], *, is_parameter_path: bool = False
    ) -> _StoreReference:
        if id(array) not in self.references_by_array_id:
            values = np.ascontiguousarray(array, dtype=np.float64)
            is_integer = array.dtype.kind in "iu"
            header = f"{values.shape}{is_parameter_path}{is_integer}"
            key = compute_content_hash(f"{header}{compute_content_hash(values.data)}".encode())
            if key not in self.store:
                self.store[key] = self._previous_store.get(key) or encode_array(
                    values, is_parameter_path=is_parameter_path, is_integer=is_integer
                )
            self.references_by_array_id[id(array)] = array, {"$": key}
        return self.references_by_array_id[id(array)][1]

    def store_json(self, content: object) -> _StoreReference:
        """Add the serialized `content` to the store, and return a reference to it."""
        key = compute_content_hash(msgspec.json.encode(content))
        self.store[key] = {"json": content}
        return {"$": key}
