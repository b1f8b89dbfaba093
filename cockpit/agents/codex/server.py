"""A client of Codex's shared server, which speaks JSON-RPC over a WebSocket on a Unix socket."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cockpit.agents.codex.markers import codex_home
from cockpit.base.files.errors import CockpitError

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

Message = dict[str, Any]
IS_REACHABLE = sys.platform != "win32"
"""Python has no Unix sockets on Windows."""


class ServerError(CockpitError):
    """The server is down, silent or unwilling. The message is the end of a sentence."""


def socket_path() -> str:
    """The socket's path. Codex leaves a link in its home, whose own path may be too long for a socket."""
    return os.path.realpath(os.path.join(codex_home(), "app-server-control", "app-server-control.sock"))


def text_input(text: str) -> list[Message]:
    return [{"type": "text", "text": text}]


class Server:
    """One connection to the server. Whatever arrives besides the result of a call is kept in `heard`."""

    def __init__(self, socket: "ClientConnection", patience: float) -> None:
        self._socket, self._patience, self._calls = socket, patience, 0
        self.heard: list[Message] = []

    def send(self, message: Message) -> None:
        self._socket.send(json.dumps(message))

    def call(self, method: str, **params: object) -> Message:
        self._calls += 1
        self.send({"id": self._calls, "method": method, "params": params})
        for message in self.listen(self._patience):
            if "method" in message:
                self.heard.append(message)
            elif message.get("id") == self._calls and "error" in message:
                raise ServerError(f"Codex's server refused: {message['error']['message']}")
            elif message.get("id") == self._calls:
                return dict(message["result"])
        raise ServerError("Codex's server did not answer in time")

    def listen(self, seconds: float) -> Iterator[Message]:
        """Yield the messages that arrive within that time."""
        deadline = time.monotonic() + seconds
        with contextlib.suppress(TimeoutError):
            while (left := deadline - time.monotonic()) > 0:
                yield json.loads(self._socket.recv(left))

    def thread(self, thread: str) -> Message:
        return dict(self.call("thread/read", threadId=thread)["thread"])

    def join(self, thread: str) -> Message:
        """Follow a thread that is in mid-turn, and return that turn. The server then repeats its requests."""
        page = {"limit": 1, "itemsView": "full"}
        joined = self.call("thread/resume", threadId=thread, excludeTurns=True, initialTurnsPage=page)
        return dict(joined["initialTurnsPage"]["data"][0])


def owner_of(thread: Message) -> str:
    """The id of the thread, or for a subagent, of the thread that it works for."""
    return str(thread["sessionId"] if thread.get("parentThreadId") else thread["id"])


def is_working(thread: Message) -> bool:
    return bool(thread["status"]["type"] == "active")


def is_waiting(thread: Message) -> bool:
    return any(flag.startswith("waitingOn") for flag in thread["status"].get("activeFlags", ()))


@contextlib.contextmanager
def connect(patience: float = 20) -> Iterator[Server]:
    """Connect to the server if it runs. Its protocol may change, so an odd message is a `ServerError` too."""
    if not (IS_REACHABLE and os.path.exists(socket_path())):
        raise ServerError("Codex's server is not running")
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import unix_connect

    try:
        with unix_connect(
            socket_path(), compression=None, max_size=None, open_timeout=patience, close_timeout=1
        ) as socket:
            server, client = Server(socket, patience), {"name": "cockpit", "version": "1"}
            server.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
            server.send({"method": "initialized"})
            yield server
    except (OSError, WebSocketException) as error:
        raise ServerError(f"Codex's server cannot be reached ({error})") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ServerError(f"Codex's server said something that Cockpit cannot read ({error!r})") from error
