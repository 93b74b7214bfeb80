"""The `linreg` command, which starts the app or writes the static site from any directory."""

import sys
from pathlib import Path

from linreg_app.server.local_network import list_network_addresses
from linreg_app.ui.streamlit_compat import run_streamlit_command
lazy from linreg_app.static_site.command import run_site_command

_USAGE = """\
usage: linreg [FLAGS]                 Start the app on this computer.
       linreg share [FLAGS]           Start the app for the local network, and print its address.
       linreg site OUTPUT_DIRECTORY   Write the lessons and the built-in talks as a static site.

FLAGS are Streamlit's, such as --server.port 8600. `streamlit run --help` lists them."""


def main() -> None:
    """Run the command in the command-line arguments. Flags are passed on to `streamlit run`."""
    package_directory = Path(__file__).parents[1]
    # A wheel contains app.py in `site/`. An editable install leaves it in the checkout.
    site_directory = package_directory / "site"
    root_directory = site_directory if site_directory.is_dir() else package_directory.parent
    app_arguments = ["run", str(root_directory / "app.py")]
    match sys.argv[1:]:
        case ["-h" | "--help", *_]:
            print(_USAGE)
        case ["site", *arguments]:
            run_site_command(arguments, root_directory)
        case ["share", *flags]:
            run_streamlit_command([*app_arguments, *_build_share_flags(), *flags])
        case flags:
            run_streamlit_command([*app_arguments, *flags])


def _build_share_flags() -> list[str]:
    if not (addresses := list_network_addresses()):
        sys.exit("This computer has no network address. Join a network, and try again.")
    return ["--server.address=0.0.0.0", f"--browser.serverAddress={addresses[0]}"]


if __name__ == "__main__":
    main()
