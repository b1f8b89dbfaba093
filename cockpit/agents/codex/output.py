"""This module listens to what the running commands of a thread in Codex's shared server print.

Codex writes no output down until a command ends, and tells it only to clients that follow the thread.
"""

import contextlib
import threading
import time

from cockpit.agents.blocks import LONGEST_OUTPUT
from cockpit.agents.codex.server import Message, ServerError, connect, is_working

_LISTENS_FOR = 5
"""A listener leaves the thread when nobody has asked it for this many seconds."""


class _Listener(threading.Thread):
    def __init__(self, thread: str) -> None:
        super().__init__(daemon=True)
        self._thread = thread
        self.asked_at = time.monotonic()
        self.outputs: dict[str, str] = {}

    def run(self) -> None:
        with contextlib.suppress(ServerError), connect() as server:
            # Joining a thread that is not loaded would load it, with the server's variables.
            if not is_working(server.thread(self._thread)):
                return
            server.join(self._thread)
            while time.monotonic() - self.asked_at < _LISTENS_FOR:
                for message in server.listen(1):
                    self._hear(message.get("method"), message.get("params") or {})

    def _hear(self, method: str | None, params: Message) -> None:
        if params.get("threadId") != self._thread:
            return
        if method == "item/commandExecution/outputDelta":
            output = self.outputs.get(params["itemId"], "") + params["delta"]
            self.outputs[params["itemId"]] = output[-LONGEST_OUTPUT // 4 :]
        elif method == "item/completed":
            self.outputs.pop(params["item"]["id"], None)


_listeners: dict[str, _Listener] = {}


def running_outputs(thread: str) -> dict[str, str]:
    """This gives the end of what each running command has printed since the first such call, by its id."""
    listener = _listeners.get(thread)
    if listener is None or not listener.is_alive():
        listener = _listeners[thread] = _Listener(thread)
        listener.start()
    listener.asked_at = time.monotonic()
    return listener.outputs.copy()
