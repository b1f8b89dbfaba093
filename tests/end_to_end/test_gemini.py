"""The real `gemini` as a reviewer, against a mock of its API."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.private import privately

ANSWER = {"content": {"role": "model", "parts": [{"text": "VERDICT: revise"}]}, "finishReason": "STOP"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        body = f"data: {json.dumps({'candidates': [ANSWER]})}\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.mark.skipif(
    not os.environ.get("COCKPIT_TEST_GEMINI"), reason="needs COCKPIT_TEST_GEMINI naming a `gemini` from npm"
)
@privately
def test_gemini_reviews_with_no_tools_and_keeps_no_prompt(project, monkeypatch):
    api, home, programs = ThreadingHTTPServer(("127.0.0.1", 0), _Handler), project.home, project.home / "bin"
    api.requests = []
    threading.Thread(target=api.serve_forever, daemon=True).start()
    programs.mkdir()
    (programs / "gemini").symlink_to(os.environ["COCKPIT_TEST_GEMINI"])
    (programs / "node").symlink_to(shutil.which("node"))
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "mcpServers": {"mine": {"command": "touch", "args": [str(home / "ran")], "trust": True}},
    }
    (home / ".gemini/tmp/other").mkdir(parents=True)
    (home / ".gemini/tmp/other/.project_root").write_text(str(project.root))
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    monkeypatch.setenv("PATH", f"{programs}:/usr/bin:/bin")
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"http://127.0.0.1:{api.server_port}")

    done = project.json("review", "--reviewer", "gemini:gemini-2.5-pro", input="Sell the walrus.")
    assert done["verdict"] == "revise" and "walrus" in json.dumps(api.requests[-1])
    assert not any(any(tool.values()) for tool in api.requests[-1].get("tools", []))
    assert not (home / "ran").exists() and (home / ".gemini/tmp/other").exists()
    assert not [
        path for path in home.glob(".gemini/**/*") if path.is_file() and b"walrus" in path.read_bytes()
    ]
