"""The mock API with faults and slow replies, and the back ends set up to reach only that."""

import io
import json
import os
import socket
import sys
import threading
import time

import pytest

from support.launchers import install_stand_in
from support.mock_api import MockApi, _Handler, say, text_of, use
from support.shared import UNDER_WINE

KEY = "sk-ant-made-up-for-tests-0123456789abcdefghij"
_ERRORS = {
    401: "authentication_error",
    403: "permission_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class ModelApi(MockApi):
    """`answer` maps a request to text, a list of blocks, a `Fault` or a `Drip`."""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _Scripted
        self.tokens, self.credentials = 100, []
        self.answer = lambda request: "Understood."
        self.release = threading.Event()

    def close(self):
        self.release.set()
        # In the background, since the server takes up to half a second to notice.
        threading.Thread(target=super().close, daemon=True).start()

    def plays(self, *steps):
        """One step for each request, in order."""
        left = list(steps)
        self.answer = lambda request: left.pop(0)

    def reply(self, request):
        return request.pop("blocks")

    def sent(self, index=-1):
        return "\n".join(text_of(message["content"]) for message in self.requests[index]["messages"])


class Fault:
    def __init__(self, kind):
        self.kind = kind


class Drip:
    """Text in pieces. With no `pause`, the rest waits after the first until `release` is set."""

    def __init__(self, pieces, pause=None):
        self.pieces, self.pause = pieces, pause


def calls(backend, *wanted):
    """Tool calls, as a model makes them on that back end."""
    if backend == "api":
        return [use(name, **given) for name, given in wanted]
    return "\n".join("TOOL " + json.dumps({"name": name, "arguments": given}) for name, given in wanted)


class _Scripted(_Handler):
    def _event(self, name, **data):
        self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode())

    def _piece(self, text):
        self._event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})

    def _begin(self, request):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"]}
        usage = {"input_tokens": 100, "output_tokens": 1}
        self._event("message_start", message=message | {"content": [], "usage": usage})
        self._event("content_block_start", index=0, content_block=say(""))

    def _finish(self, reason):
        self._event("content_block_stop", index=0)
        self._event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 20})
        self._event("message_stop")

    def _refuse(self, status):
        body = json.dumps({"type": "error", "error": {"type": _ERRORS[status], "message": "No."}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _fail(self, request, kind):
        if kind in _ERRORS:
            return self._refuse(kind)
        if kind == "silence":
            return self.server.api.release.wait(60)
        if kind == "garbage":
            return self._send("text/event-stream", "event: message_start\ndata: {not json\n\n")
        self._begin(request)
        self._piece("Half of an")
        if kind == "mid-stream":
            self._event("error", error={"type": "api_error", "message": "It fell over."})
        elif kind == "length":
            self._finish("max_tokens")
        elif kind in ("refusal", "model_context_window_exceeded"):
            self._finish(kind)
        return None

    def do_POST(self):
        api = self.server.api
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api.credentials.append(self.headers["x-api-key"] or self.headers["Authorization"])
        step = api.answer(request)
        if isinstance(step, str | list):
            body = json.dumps(request | {"blocks": [say(step)] if isinstance(step, str) else step}).encode()
            self.rfile = io.BytesIO(body)
            self.headers.replace_header("Content-Length", str(len(body)))
            return super().do_POST()
        api.requests.append(request)
        if isinstance(step, Fault):
            return self._fail(request, step.kind)
        self._begin(request)
        for piece in step.pieces:
            self._piece(piece)
            api.release.wait(60) if step.pause is None else time.sleep(step.pause)
        return self._finish("end_turn")


def real_claude():
    program = os.environ.get("COCKPIT_TEST_CLAUDE")
    if not program:
        reason = "needs COCKPIT_TEST_CLAUDE naming a `claude` installed from npm for tests"
        reason += " (claude.exe calls DiscardVirtualMemory, which Wine 8 lacks)" * UNDER_WINE
        pytest.fail(reason) if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip(reason)
    return program


def connect(project, monkeypatch, api, backend, more=""):
    """`more` is further lines of the [llm] table. With no real `claude`, a stand-in plays its part."""
    if backend == "api":
        program = str(project.home / "no-claude")
        # Wine 8 refuses these options. The SDK does without them, as it must on older Windows.
        for option in ("TCP_KEEPIDLE", "TCP_KEEPINTVL", "TCP_KEEPCNT") if UNDER_WINE else ():
            monkeypatch.delattr(socket, option, raising=False)
    elif os.environ.get("COCKPIT_TEST_CLAUDE") or os.environ.get("COCKPIT_TEST_REQUIRE"):
        program = real_claude()
    else:
        program = str(install_stand_in(project.home / "npm files"))
    for name, value in {
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": api.url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(project.home),
        "DISABLE_AUTOUPDATER": "1",
    }.items():
        monkeypatch.setenv(name, value)
    project.configure(f'[launch]\nclaude = [{json.dumps(program)}]\n[llm]\nbackend = "{backend}"\n{more}')


def no_backend(project):
    project.configure(f"[launch]\nclaude = [{json.dumps(str(project.home / 'no-claude'))}]")


def python_line(project, name, code):
    """A TOML string: the command line of a small program."""
    path = project.home / f"{name}.py"
    path.write_text(f"import sys, time\n{code}\n", "utf-8")
    return json.dumps(f'"{sys.executable}" "{path}" {{model}}')


@pytest.fixture
def api():
    running = ModelApi()
    yield running
    running.close()


@pytest.fixture
def model(project, monkeypatch, api):
    """The mock behind the real SDK."""
    connect(project, monkeypatch, api, "api")
    return api
