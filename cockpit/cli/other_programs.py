"""Commands that serve dashboards and MCP clients."""

import contextlib
import importlib.util
from pathlib import Path

import click

from cockpit.base.files.errors import CockpitError, needs_extra
from cockpit.base.workspace.boundary import Confinement, own_root
from cockpit.cli.common import (
    Group,
    command,
    json_option,
    report,
    say,
    warn,
    workspace,
)


@command("export")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def export(folder: Path, as_json: bool) -> None:
    """Write four JSON reports for outside dashboards."""
    from cockpit.features.brief.export import export as write

    files = [str(path) for path in write(workspace(), folder)]
    report(as_json, {"files": files}, "\n".join(files))


@click.group("inbox", cls=Group)
def inbox() -> None:
    """Receive decisions from dashboards."""


@inbox.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), help="Instead of inbox.port.")
def serve(port: int | None) -> None:
    """Listen on 127.0.0.1 for POST /jobs."""
    try:
        from cockpit.servers import inbox as server
    except ImportError as error:
        raise CockpitError(needs_extra("The inbox", "inbox")) from error
    found = workspace()
    with server.listen(found.config.inbox_port if port is None else port) as listener:
        say(f"Listening on http://127.0.0.1:{listener.getsockname()[1]}")
        say(f"The token is in {server.token_path(found)}")
        if not found.config.inbox_dashboards:
            warn("inbox.dashboards is empty, so every post will be refused.")
        server.inbox_server(found).run([listener])


@command("mcp")
def mcp() -> None:
    """Serve sessions, pending items, recall and the brief to an MCP client on stdio. Read-only."""
    if not importlib.util.find_spec("mcp"):
        raise CockpitError(needs_extra("The MCP server", "mcp"))
    from cockpit.core.sessions.caller import clients_root
    from cockpit.servers.mcp_server import build_server

    with contextlib.suppress(KeyboardInterrupt), Confinement(own_root() or clients_root()):
        build_server(workspace()).run()
