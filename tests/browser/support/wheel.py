"""The `linreg` command of the built wheel."""

import subprocess
import sys
import zipfile

from tests.browser.support.app_driver import PROJECT_ROOT


def install_wheel(directory):
    """Extract the wheel in `directory`, and return a command that runs its `linreg` from there."""
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
    subprocess.run(command, cwd=PROJECT_ROOT, check=True, capture_output=True)
    package_directory = directory / "packages"
    with zipfile.ZipFile(next(directory.glob("*.whl"))) as wheel:
        wheel.extractall(package_directory)
    packages = {path.name for path in package_directory.iterdir() if path.suffix != ".dist-info"}
    assert packages == {"linreg", "linreg_app"}
    launch_code = (
        f"import os, sys; os.chdir({str(directory)!r}); sys.path[0] = {str(package_directory)!r}; "
        "from linreg_app.server import cli; assert cli.__file__.startswith(sys.path[0]); cli.main()"
    )
    return [sys.executable, "-c", launch_code]
