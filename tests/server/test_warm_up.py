"""Tests of the server's start-up work."""

import subprocess
import sys

from tests.support.app_driver import PROJECT_ROOT

LIST_FIRST_RUN_IMPORTS = """
import sys
import app
from tests.support.app_driver import AppDriver

app.warm_up_home_page()
loaded_names = set(sys.modules)
AppDriver("descent")
print(*set(sys.modules) - loaded_names)
"""


def test_warm_up_home_page_loads_every_slow_module_of_first_run():
    command = [sys.executable, "-c", LIST_FIRST_RUN_IMPORTS]
    names = subprocess.check_output(command, cwd=PROJECT_ROOT, text=True).split()
    # Streamlit's colored warning about bare mode is all that imports click.
    slow_prefixes = ("linreg", "scipy", "pandas", "plotly", "streamlit.emojis", "click")
    assert [name for name in names if name.startswith(slow_prefixes)] == []
