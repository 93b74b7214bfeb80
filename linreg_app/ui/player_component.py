"""The player as a Streamlit component."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import streamlit as st

from linreg_app.figures.scene import Scene
from linreg_app.player import SerializedScenes, serialize_scenes
from linreg_app.player.serialization import compute_content_hash
from linreg_app.ui.component_scripts import register_component
from linreg_app.ui.player_states import get_linked_player_state
from linreg_app.ui.scene_variants import VARIANT_ROUTE_PATH, SceneVariants
from linreg_app.ui.session import get_transient_state
from linreg_app.ui.streamlit_compat import (
    EVENT_TRIGGER_NAMES,
    build_event_callbacks,
    is_widget_rendered,
)

type PlayerEvent = dict[str, Any]

_player_component = register_component("player")


@dataclass
class _ScenePayload:
    """A Scene split into three elements, because Streamlit resends a whole element on any change.

    The two static chunks hold what a new run seldom changes: the per-row arrays, and the other
    arrays of the figures. Each is a pair of its hash and its content, which is the hash followed by
    JSON.
    """

    scene: Scene
    store: dict[str, Any]
    dynamic_chunk: SerializedScenes
    static_chunks: list[tuple[str, bytes]]
    variants_id: str = field(default_factory=secrets.token_urlsafe)
    variants: SceneVariants | None = None
    """The only strong reference, so the variants are served until the payload is replaced."""


@dataclass
class _PlayerState:
    """The last payload sent to each player on the page."""

    payloads_by_key: dict[str, _ScenePayload] = field(default_factory=dict)


def render_player(
    scene: Scene,
    *,
    key: str,
    height: int | Literal["fill"] = "fill",
    reserved_height: int = 0,
    autoplay: bool = True,
    on_event: Callable[[PlayerEvent], None] | None = None,
    actions: Mapping[str, str] | None = None,
    action_notice: str = "",
    selected_row_numbers: Iterable[int] = (),
    variants: SceneVariants | None = None,
) -> None:
    """Render `scene` in a player.

    Parameters
    ----------
    key
        Identifies the player. A changed Scene under the same key keeps the cameras and tabs.
    height, reserved_height
        The height in pixels, or "fill" for the rest of the window less `reserved_height` pixels.
    autoplay
        If true, a changed Scene plays from its start. If false, it stays at the same epoch, and the
        first Scene opens at its end.
    on_event
        Called once for each event, before the rerun. Events identify rows by their file row number.
    actions
        The labels of extra buttons in the top right corner, by id.
    action_notice
        A few words that briefly replace the label of the first action, to report its result.
    selected_row_numbers
        The file row numbers of the rows to highlight.
    variants
        The variants of `scene` that the player may fetch, for a live slider and for single epochs.
    """
    payload = _get_payload(scene, key)
    message = {
        "key": key,
        "dynamic_chunk": payload.dynamic_chunk,
        "chunk_hashes": [chunk_hash for chunk_hash, _ in payload.static_chunks],
        "height": height,
        "reserved_height": reserved_height,
        "autoplay": autoplay,
        "actions": dict(actions or {}),
        "action_notice": action_notice,
        "selected_row_numbers": [int(row_number) for row_number in selected_row_numbers],
        "variants": _publish_variants(variants, payload) if variants else None,
        "link_state": get_linked_player_state(key),
        "triggers": EVENT_TRIGGER_NAMES if on_event else (),
    }
    callbacks = build_event_callbacks(key, on_event) if on_event else {}
    with st.container(gap=None):
        for index, (_, content) in enumerate(payload.static_chunks):
            _player_component(key=f"{key}-chunk{index}", data=content)
        _player_component(key=key, data=msgspec.json.encode(message), **callbacks)


def _publish_variants(variants: SceneVariants, payload: _ScenePayload) -> dict[str, Any]:
    """Serve `variants` for the Scene of `payload`, and return the browser's VariantsMessage."""
    variants.publish_variants(payload.variants_id, payload.store)
    payload.variants, slider = variants, variants.slider
    position = slider and {"key": slider.key, "index": slider.values.index(slider.value)}
    return {"id": payload.variants_id, "url": VARIANT_ROUTE_PATH, "slider": position}


def _get_payload(scene: Scene, key: str) -> _ScenePayload:
    """Return the payload of `scene` for the player `key`, and drop those of removed players."""
    payloads = get_transient_state(_PlayerState).payloads_by_key
    for player_key in list(payloads):
        if not is_widget_rendered(player_key):
            del payloads[player_key]
    previous_payload = payloads.get(key)
    if not previous_payload or previous_payload.scene is not scene:
        payloads[key] = _build_payload(scene, previous_payload)
    return payloads[key]


def _build_payload(scene: Scene, previous_payload: _ScenePayload | None) -> _ScenePayload:
    """Serialize `scene`, reusing the encoded arrays and chunks of `previous_payload`."""
    serialized = serialize_scenes([scene], previous_payload.store if previous_payload else None)
    row_count = len(scene.rows.row_numbers) if scene.rows else None
    row_entries, figure_entries, dynamic_entries = _partition_store(serialized, row_count)
    previous_chunks = dict(previous_payload.static_chunks) if previous_payload else {}
    static_chunks = []
    for entries in row_entries, figure_entries:
        chunk_hash = compute_content_hash("".join(entries).encode())
        if not (content := previous_chunks.get(chunk_hash)):
            content = chunk_hash.encode() + msgspec.json.encode(entries)
        static_chunks.append((chunk_hash, content))
    dynamic_chunk: SerializedScenes = {"scenes": serialized["scenes"], "store": dynamic_entries}
    return _ScenePayload(scene, serialized["store"], dynamic_chunk, static_chunks)


def _partition_store(
    serialized: SerializedScenes, row_count: int | None
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Split the store into per-row entries, entries that figures refer to, and all others."""
    store, scene = serialized["store"], serialized["scenes"][0]
    parameter_path_names = {path["$"] for path in scene["parameter_paths"]}
    figures = [store[panel["figure"]["$"]] for slot in scene["slots"] for panel in slot]
    figures_json = msgspec.json.encode(figures)
    row_entries, figure_entries, dynamic_entries = {}, {}, {}
    for name, entry in store.items():
        if name in parameter_path_names:
            dynamic_entries[name] = entry
        elif row_count == (entry["shape"][0] if "shape" in entry else len(entry["json"])):
            row_entries[name] = entry
        elif name.encode() in figures_json:
            figure_entries[name] = entry
        else:
            dynamic_entries[name] = entry
    return row_entries, figure_entries, dynamic_entries
