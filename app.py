"""Linreg Explorer. Start it with `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from threadpoolctl import threadpool_limits

from linreg_app.common.memory_budget import set_memory_budget
from linreg_app.server.local_network import announce_shared_app
from linreg_app.server.memory_limit import build_memory_budget
from linreg_app.server.middleware import (
    disable_download_compression,
    preload_scripts,
    serve_scripts,
)
from linreg_app.server.rerun_priority import prioritize_rerun
from linreg_app.server.routes import build_routes
from linreg_app.server.session_recovery import restore_workspace, send_backup
from linreg_app.server.upload_admission import reserve_upload_memory
from linreg_app.server.video_route import VIDEO_ENDPOINTS
from linreg_app.server.warm_up import warm_up_home_page
from linreg_app.shell.layout import run_app
from linreg_app.ui.error_boundary import handle_uncaught_error, install_error_handlers
from linreg_app.ui.streamlit_compat import disable_address_lookups, disable_upload_spooling


@prioritize_rerun()
def main() -> None:
    """Run the open page. Streamlit calls this function for each rerun."""
    run_app(
        Path(__file__).parent, restore_workspace=restore_workspace, video_endpoints=VIDEO_ENDPOINTS
    )
    send_backup()


@asynccontextmanager
async def start_server(app: st.App) -> AsyncIterator[None]:
    """Prepare the home page, and announce a shared app, before the first request is served."""
    warm_up_home_page()
    async with announce_shared_app(app):
        yield


disable_upload_spooling()
disable_address_lookups()
install_error_handlers()
# Each session already has a thread. BLAS threads would compete with them, and slow small products.
threadpool_limits(1, user_api="blas")
set_memory_budget(build_memory_budget())

APP_OPTIONS: dict[str, Any] = {
    "lifespan": start_server,
    "routes": build_routes(),
    "middleware": [
        Middleware(reserve_upload_memory),
        Middleware(disable_download_compression),
        Middleware(serve_scripts),
        Middleware(preload_scripts),
    ],
    "on_script_error": handle_uncaught_error,
}
app = st.App(main, **APP_OPTIONS)
