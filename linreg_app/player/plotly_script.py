"""The installed plotly.js, with the patches that shorten its start-up and let it be suspended."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

PLOTLY_SCRIPT_PATH = Path(str(files("plotly"))) / "package_data" / "plotly.min.js"

PATCHES: dict[str, tuple[str, str]] = {
    # A browser parses the UMD wrapper's 4.7 MB on a background thread, and then again on the main
    # thread when it is called. The code inside the wrapper is parsed only once.
    "umd_start": (r"(?s)\(\n function\(root, factory\) \{.*?\(\) => \{\n", ""),
    "umd_end": (r"return Plotly;\n\}\)\);", ""),
    # The player paints the labels of 3D axes, so Plotly need not triangulate its invisible ones.
    "axis_text": (
        r"try\{return \w+\(\w+,\w+\)\}"
        r"(?=catch\(\w+\)\{return console\.warn\('error vectorizing text)",
        "try{return{cells:[],positions:[]}}",
    ),
    # Plotly reads the 3D pick buffer after each render, which blocks until the GPU has finished.
    # Only a pointer event queries that buffer, so the read is deferred until then.
    "pick_buffer_write": (
        r"this\._readTimeout=setTimeout\(this\._readCallback,1\)",
        "this._isStale=true",
    ),
    "pick_buffer_query": (
        r"\.query=function\(\w+,\w+,\w+\)\{if\(!this\.gl\)return null;",
        r"\g<0>if(this._isStale){this._isStale=false;this._readCallback()}",
    ),
    # A 3D figure that is retained for reuse must not request a frame sixty times a second.
    "render_loop": (
        r"(function (\w+)\(\)\{(\w+)\._stopped\|\|\3\.contextLost\|\|\(\w+\(\),)"
        r"(requestAnimationFrame\(\2\)\)\})",
        r"\1\3._frameId=\4\3.startLoop=\2;\3.stopLoop=()=>cancelAnimationFrame(\3._frameId);",
    ),
}
"""A regular expression that matches once, and its replacement, by name."""


@cache
def load_plotly_script() -> str:
    """Return the patched source of plotly.js, which also defines `window.linregPlotly`.

    The second name is needed because Streamlit overwrites `window.Plotly`.
    """
    source = PLOTLY_SCRIPT_PATH.read_text("utf-8")
    for pattern, replacement in PATCHES.values():
        source = re.sub(pattern, replacement, source, count=1)
    return f"{source}\n;window.linregPlotly = window.Plotly;"
