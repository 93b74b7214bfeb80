"""Writing of a site into a directory that may also hold the user's own files."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

from linreg_app.common.formatting import format_list

MANIFEST_NAME = ".linreg-site"
"""Lists the SHA-256 and the name of each file that has been written, as `sha256sum` does."""

_MANIFEST_HEADER = "# The files that `linreg site` wrote, and may replace or delete."


def prepare_output_directory(output_directory: Path) -> None:
    """Create `output_directory`, and raise OSError unless it is a writable directory."""
    if output_directory.exists() and not output_directory.is_dir():
        raise NotADirectoryError("It is a file, not a directory.")
    output_directory.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=output_directory).close()


def write_site_files(output_directory: Path, contents_by_name: Mapping[str, bytes]) -> None:
    """Write `contents_by_name`, and delete the other files of an earlier site.

    A file is replaced or deleted only if the manifest lists its current content. If another file
    has one of the names, raise FileExistsError before anything is written.
    """
    manifest_path = output_directory / MANIFEST_NAME
    old_entries = _read_manifest(manifest_path)
    new_entries = {_format_entry(name, content) for name, content in contents_by_name.items()}
    listed_names = {entry.partition("  ")[2] for entry in old_entries}
    paths = list(output_directory.iterdir())
    owned_names = {
        path.name
        for path in paths
        if path.name in listed_names
        and path.is_file(follow_symlinks=False)
        and _format_entry(path.name, path.read_bytes()) in old_entries
    }
    conflicting_names = [
        name
        for name in sorted(contents_by_name.keys() - owned_names)
        if (output_directory / name).exists(follow_symlinks=False)
    ]
    if conflicting_names:
        raise _build_conflict_error(conflicting_names)
    # With both versions listed, a run that is interrupted can be repeated.
    _write_manifest(manifest_path, old_entries | new_entries)
    for name, content in contents_by_name.items():
        _replace_file(output_directory / name, content)
    for name in owned_names - contents_by_name.keys():
        (output_directory / name).unlink()
    _write_manifest(manifest_path, new_entries)


def _build_conflict_error(names: list[str]) -> FileExistsError:
    return FileExistsError(
        f"It would overwrite {format_list(names, 4)}, which this command did not write or which "
        "you have edited. Move them, or choose another directory. Nothing was changed."
    )


def _format_entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _read_manifest(path: Path) -> set[str]:
    if not path.exists(follow_symlinks=False):
        return set()
    lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
    if lines[:1] != [_MANIFEST_HEADER]:
        raise _build_conflict_error([path.name])
    return set(lines[1:])


def _write_manifest(path: Path, entries: set[str]) -> None:
    _replace_file(path, "\n".join([_MANIFEST_HEADER, *sorted(entries), ""]).encode())


def _replace_file(path: Path, content: bytes) -> None:
    """Write `path` atomically. Unlike one from `tempfile`, the file is readable by a web server."""
    temporary_path = path.with_name(f".{uuid4().hex}.tmp")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
