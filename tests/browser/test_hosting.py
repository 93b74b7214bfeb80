"""The addresses on which the server listens, and running the app from its wheel."""

import re
import subprocess
import sys
from itertools import takewhile
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
import pytest
import zxingcpp
from playwright.sync_api import expect

from linreg_app.server.local_network import list_network_addresses
from tests.browser.support.app_driver import (
    PROJECT_ROOT,
    open_monitored_page,
    open_url,
    read_readout_text,
    serve_app,
)
from tests.browser.support.data_page import start_descent, upload_file
from tests.browser.support.wheel import install_wheel


def list_listening_addresses(url):
    port = int(url.rsplit(":", 1)[1])
    addresses = {
        connection.laddr.ip
        for child in psutil.Process().children()
        for connection in child.net_connections()
        if connection.status == psutil.CONN_LISTEN and connection.laddr.port == port
    }
    assert addresses
    return addresses


def test_server_listens_only_on_loopback_by_default(app_url):
    assert list_listening_addresses(app_url) <= {"127.0.0.1", "::1"}


def test_wheel_runs_outside_project_directory_under_base_path(browser, tmp_path):
    with (
        serve_app(base_path="class/linreg", program=install_wheel(tmp_path)) as url,
        open_monitored_page(browser, reduced_motion="reduce") as page,
    ):
        open_url(page, f"{url}/data")
        upload_file(page, b"x,y\n10,25\n20,45\n30,65\n", file_name="three.csv")
        start_descent(page)
        assert read_readout_text(page, "equation") == "y = 5.00 + 2.00 x"
        # Streamlit shows this button unless it has loaded the packaged configuration.
        expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)


def test_cloud_entry_point_listens_on_all_addresses_with_root_configuration(browser):
    with (
        serve_app(script="cloud/streamlit_app.py") as url,
        open_monitored_page(browser, reduced_motion="reduce") as page,
    ):
        assert list_listening_addresses(url) <= {"0.0.0.0", "::"}
        open_url(page, f"{url}/data")
        start_descent(page)
        expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)


@pytest.mark.skipif(not list_network_addresses(), reason="The machine has no network address.")
def test_share_command_prints_qr_code_of_reachable_url():
    command = [sys.executable, "-m", "linreg_app.server.cli", "share", "--server.headless=true"]
    command += ["--server.port=0", "--server.baseUrlPath=class"]
    with subprocess.Popen(command, cwd=PROJECT_ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            output = "".join(takewhile(lambda line: "encrypted" not in line, process.stdout))
            url = decode_terminal_qr_code(output)
            assert re.fullmatch(rf"http://{list_network_addresses()[0]}:[1-9]\d+/class", url)
            assert f"address: {url}\n" in output
            with build_opener(ProxyHandler({})).open(f"{url}/data") as response:
                assert response.status == 200
        finally:
            process.terminate()


def decode_terminal_qr_code(output):
    lines = re.findall(r"\x1b\[97;40m(.*)\x1b\[0m", output)
    modules = [
        [255 * (character in light_blocks) for character in line]
        for line in lines
        for light_blocks in ("█▀", "█▄")
    ]
    return zxingcpp.read_barcode(np.kron(modules, np.ones((4, 4))).astype(np.uint8)).text
