"""The `cockpit` program. With no arguments it opens the app without loading the command line's parser."""

import atexit
import gc
import sys


def main() -> None:
    # Start-up makes objects that all stay, so looking for garbage among them only delays it, and the exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if not sys.argv[1:] and sys.stdin.isatty() and sys.stdout.isatty():
        from cockpit.base.files.errors import CockpitError
        from cockpit.base.workspace.workspace import open_workspace
        from cockpit.tui.start import run_app

        try:
            run_app(open_workspace())
        except CockpitError as error:
            sys.exit(f"Error: {error}")
    from cockpit.cli.common import use_utf8
    from cockpit.cli.main import cockpit

    use_utf8()
    cockpit(prog_name="cockpit")
