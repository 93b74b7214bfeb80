"""Serializes Scenes to JSON, and bundles the JavaScript that plays them."""

from linreg_app.player.bundler import bundle_javascript
from linreg_app.player.plotly_script import load_plotly_script
from linreg_app.player.serialization import SerializedScenes, serialize_scenes, to_script_safe_json

__all__ = [
    "SerializedScenes",
    "bundle_javascript",
    "load_plotly_script",
    "serialize_scenes",
    "to_script_safe_json",
]
