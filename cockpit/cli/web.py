"""Serving the web page, and the devices that may see it."""

import signal
import socket
import sys
from importlib.util import find_spec
from urllib.parse import urlsplit

import click

from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files.dates import iso, minute
from cockpit.base.files.errors import CockpitError, needs_extra
from cockpit.base.files.phrases import count
from cockpit.base.workspace.known import listed_workspaces
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.cli.common import Group, json_option, report, say, table, workspace
from cockpit.cli.workspaces import all_workspaces_option, wants_all
from cockpit.web import devices

PORT = 7393
_PLAIN = (
    "Plain HTTP beyond this machine would let anyone on the network approve commands. Give TLS files with "
    "--cert and --key, or leave --host alone and use an ssh tunnel (ssh -L 7393:127.0.0.1:7393 HOST) or your "
    "private network's HTTPS proxy, with its address in web.address. docs/web.md shows each."
)


def need_the_extra() -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "jinja2", "segno"))):
        raise CockpitError(needs_extra("The web page", "web"))


def _need_a_person() -> None:
    if variable := agent_variable():
        raise CockpitError(
            f"The web page can approve commands, and {variable} says that an agent is calling."
        )


def _show_link(address: str = "") -> None:
    link = devices.new_link(address)
    if sys.stdout.isatty():
        import segno

        segno.make(link, error="l").terminal(compact=True)
    say(f"Open this link to sign in. It works once, within {devices.LINK_LASTS // 60} minutes:\n{link}")


def serve(
    workspaces: list[Workspace],
    failures: dict[str, str],
    *,
    address: str = "",
    host: str = "127.0.0.1",
    port: int = PORT,
    tls: tuple[str, str] | None = None,
    read_only: bool = False,
    demo: bool = False,
) -> None:
    from cockpit.web.boards import Boards
    from cockpit.web.guard import Door, is_loopback
    from cockpit.web.server import WebServer

    given = urlsplit(address)
    if address and not (given.hostname and given.scheme in ("http", "https") and not given.path):
        raise CockpitError(f"web.address must look like https://name.example, not {address}.")
    if not (tls or is_loopback(host)) or (given.scheme == "http" and not is_loopback(given.hostname or "")):
        raise CockpitError(_PLAIN)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, UnicodeError) as error:
        raise CockpitError(f"Cannot listen on {host}, port {port} ({error}). Try another --port.") from error
    if host in ("0.0.0.0", "::"):
        name = socket.gethostname()
    elif ":" in host:
        name = f"[{host}]"
    else:
        name = host
    address = address or f"{'https' if tls else 'http'}://{name}:{listener.getsockname()[1]}"
    # The server hands a signal on once it has stopped, and what it leaves must still be cleared up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener:
        boards = Boards(workspaces, failures, attends=not read_only)
        WebServer(boards, Door(address, read_only), tls, demo).serve_on(listener, lambda: _show_link(address))


@click.group("web", cls=Group, invoke_without_command=True)
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, help=f"The port, instead of {PORT}.")
@click.option("--host", default="127.0.0.1", help="The address to listen on, instead of 127.0.0.1.")
@click.option("--cert", metavar="FILE", help="A TLS certificate, which any other --host needs.")
@click.option("--key", metavar="FILE", help="That certificate's private key.")
@click.option("--read-only", is_flag=True, help="Show everything, and change nothing.")
@all_workspaces_option
@click.pass_context
def web(
    context: click.Context, port: int, host: str, cert: str | None, key: str | None, read_only: bool
) -> None:
    """Serve Cockpit as a web page, for a phone or a second screen."""
    if context.invoked_subcommand:
        return
    _need_a_person()
    need_the_extra()
    here, workspaces, failures = workspace(), [], {}
    if wants_all():
        for name, root in listed_workspaces().items():
            try:
                workspaces.append(open_workspace(root, name))
            except CockpitError as error:
                failures[name] = str(error)
    address, tls = here.config.web_address.rstrip("/"), (cert, key or cert) if cert else None
    serve(workspaces or [here], failures, address=address, host=host, port=port, tls=tls, read_only=read_only)


@web.command("link")
def link() -> None:
    """Print a new sign-in link for the server that is running."""
    _need_a_person()
    need_the_extra()
    _show_link()


@web.command("devices")
@json_option
def list_devices(as_json: bool) -> None:
    """List the devices that are signed in."""
    found = devices.signed_in()
    rows, data = [["Id", "Device", "Since", "Last used"]], []
    for one in found:
        since, used = one["since"], devices.last_use(one)
        rows.append([one["id"], one["name"], minute(since), minute(used)])
        data.append({"id": one["id"], "name": one["name"], "since": iso(since), "last_used": iso(used)})
    report(as_json, {"devices": data}, table(rows) if found else "No device is signed in.")


@web.command("sign-out")
@click.argument("device", metavar="[ID]", required=False)
@click.option("--all", "everyone", is_flag=True, help="Every device, and any link that is still unused.")
@json_option
def sign_out(device: str | None, everyone: bool, as_json: bool) -> None:
    """Sign a device out. Its open pages stop within seconds."""
    if everyone == bool(device):
        raise click.UsageError("Give a device's id, or --all.")
    done = devices.sign_out(device)
    report(as_json, {"signed_out": done}, f"Signed out {count(done, 'device')}.")
