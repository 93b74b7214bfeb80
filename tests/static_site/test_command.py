import errno
import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from linreg_app.server import cli


def run_command(*arguments):
    with patch.object(sys, "argv", ["linreg", *map(str, arguments)]):
        cli.main()


def test_help_lists_commands(capsys):
    run_command("--help")
    output = capsys.readouterr().out
    assert "linreg site OUTPUT_DIRECTORY" in output
    assert "linreg share" in output


@pytest.mark.parametrize("relative_path", ["notes.txt", "notes.txt/site"])
def test_site_command_refuses_file_as_directory(tmp_path, relative_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SystemExit, match=f"{relative_path}.*ot a directory"):
        run_command("site", tmp_path / relative_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_site_command_reports_missing_permission(tmp_path):
    # File modes do not restrict the root user, as whom CI runs.
    error = PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with (
        patch.object(Path, "mkdir", side_effect=error),
        pytest.raises(SystemExit, match=f"site.*{error.strerror}"),
    ):
        run_command("site", tmp_path / "site")
