"""The work that the server does at start-up, so that the first visitor does not wait for it."""

import importlib

from linreg_app.ui.component_scripts import PRELOADED_SCRIPT_NAMES, build_script
from linreg_app.ui.streamlit_compat import warm_up_streamlit

_HOME_PAGE_MODULES = (
    "linreg_app.features.descent.ui",
    "linreg_app.features.lessons.tour.ui",
    "linreg_app.ui.descent_controls",
)


def warm_up_home_page() -> None:
    """Load the modules and compress the scripts that the home page needs."""
    warm_up_streamlit()
    for module_name in _HOME_PAGE_MODULES:
        importlib.import_module(module_name)
    for script_name in PRELOADED_SCRIPT_NAMES:
        _ = build_script(script_name).compressed_source
