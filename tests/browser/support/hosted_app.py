"""The app without its own routes, and with a settable session lifetime and free memory."""

import gc

import streamlit as st
from starlette.responses import JSONResponse
from starlette.routing import Route

from app import APP_OPTIONS, main
from linreg_app.common.memory_budget import get_memory_budget
from linreg_app.server import session_recovery
from linreg_app.server.memory_limit import release_unused_memory
from linreg_app.ui.workspace import Upload


def count_uploads(_request):
    return JSONResponse(sum(type(value) is Upload for value in gc.get_objects()))


def set_free_memory(request):
    budget = get_memory_budget()
    release_unused_memory()
    budget.limit_bytes = budget.measure_used_bytes() + request.path_params["size_mb"] * 2**20
    return JSONResponse(None)


def set_session_ttl(request):
    session_recovery._SESSION_STORE._ttl_seconds = request.path_params["seconds"]
    return JSONResponse(None)


session_recovery._EVICTION_INTERVAL_SECONDS = 0.5
routes = [
    Route("/{prefix:path}/session-ttl/{seconds:int}", set_session_ttl),
    Route("/{prefix:path}/upload-count", count_uploads),
    Route("/{prefix:path}/free-memory/{size_mb:int}", set_free_memory),
]
app = st.App(main, **APP_OPTIONS | {"routes": routes})
