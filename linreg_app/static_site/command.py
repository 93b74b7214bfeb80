"""The `linreg site` command."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from linreg_app.common.formatting import format_count
from linreg_app.static_site.output_directory import prepare_output_directory, write_site_files
lazy from linreg_app.static_site.documents import build_site_files
lazy from linreg_app.static_site.recording import record_lessons
lazy from linreg_app.talk.built_in import on_examples
lazy from linreg_app.talk.statistics_talk import get_statistics_talk


def run_site_command(arguments: Sequence[str], root_directory: Path) -> None:
    """Write the site to the directory in `arguments`. `root_directory` holds `pages/`."""
    description = "Write the lessons and the built-in talks as a static site."
    parser = argparse.ArgumentParser("linreg site", description=description)
    parser.add_argument(
        "output_directory",
        metavar="OUTPUT_DIRECTORY",
        type=Path,
        help="It is created if needed. Only files that this command wrote are replaced.",
    )
    output_directory = parser.parse_args(arguments).output_directory
    try:
        prepare_output_directory(output_directory)
        contents_by_name = _build_site(root_directory)
        write_site_files(output_directory, contents_by_name)
    except OSError as error:
        reason = f"{error.strerror}." if error.strerror else str(error)
        sys.exit(f"Cannot write the site to {output_directory}. {reason}")
    size_mb = sum(map(len, contents_by_name.values())) / 1e6
    file_count = format_count(len(contents_by_name), "file")
    print(f"Wrote {file_count} ({size_mb:.0f} MB). Open {output_directory / 'index.html'}")


def _build_site(root_directory: Path) -> dict[str, bytes]:
    # Streamlit warns that no server is running.
    logging.disable(logging.WARNING)
    lessons = []
    for lesson in record_lessons(root_directory):
        print(f"Computed: {lesson.title}", flush=True)
        lessons.append(lesson)
    return build_site_files(lessons, [on_examples(), get_statistics_talk()])
