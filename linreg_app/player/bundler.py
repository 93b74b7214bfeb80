"""Bundles JavaScript modules without a build step, for the app and for exported files."""

import json
import re
from functools import cache
from pathlib import Path

from linreg_app.figures.theme import PALETTES, PLOTLY_TEMPLATE

PLAYER_ENTRY_PATH = Path(__file__).parent / "js" / "index.js"

_IMPORT_PATTERN = re.compile(r'^(import|export) (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT_PATTERN = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def bundle_javascript(entry_path: Path = PLAYER_ENTRY_PATH) -> str:
    """Return a JavaScript expression that evaluates to the exports of the module at `entry_path`.

    Modules may use `import { a } from "./b.js"`, `export { a } from "./b.js"` and `export` before
    a declaration, without cycles. They can read the constants `PALETTES` and `PLOTLY_TEMPLATE`.
    The expression also adds `b.css` to the page for each module `b.js` that has one.
    """
    sources_by_path: dict[Path, str] = {}
    entry_variable = _add_module(entry_path.resolve(), sources_by_path)
    css_paths = [path.with_suffix(".css") for path in sources_by_path]
    css = json.dumps("".join(path.read_text("utf-8") for path in css_paths if path.exists()))
    return "\n".join(
        [
            '(() => {\n"use strict";',
            f"const PALETTES = {json.dumps(PALETTES)};",
            f"const PLOTLY_TEMPLATE = {json.dumps(PLOTLY_TEMPLATE)};",
            f'document.head.appendChild(document.createElement("style")).append({css});',
            *sources_by_path.values(),
            f"return {entry_variable};\n}})()",
        ]
    )


def _add_module(path: Path, sources_by_path: dict[Path, str]) -> str:
    """Add the module at `path` after its imports, and return the variable that has its exports."""
    variable = re.sub(r"\W", "_", "_".join(path.parts[-3:]))
    if path in sources_by_path:
        return variable
    source = path.read_text("utf-8")
    export_names = [match[2] for match in _EXPORT_PATTERN.finditer(source)]

    def rewrite_import(match: re.Match[str]) -> str:
        keyword, bindings, relative_path = match.groups()
        if keyword == "export":
            export_names.extend(re.findall(r"\w+", bindings))
        imported_variable = _add_module((path.parent / relative_path).resolve(), sources_by_path)
        return f"const {bindings} = {imported_variable};"

    body = _EXPORT_PATTERN.sub(r"\1", _IMPORT_PATTERN.sub(rewrite_import, source))
    exports = ", ".join(export_names)
    sources_by_path[path] = f"const {variable} = (() => {{\n{body}return {{ {exports} }};\n}})();"
    return variable
