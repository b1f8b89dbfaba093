"""OpenAI's Responses API on loopback, well enough for the real `codex`.

A scene is a function from the prompt that triggered it to the items that follow, one for each call.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def says(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def runs(command, **more):
    return {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": command} | more)}


class MockResponses:
    def __init__(self):
        self.requests, self.scenes, self.tokens = [], {}, 30_000
        self.headers = {}
        """These go with every answer. Codex reads its rate limits from them."""
        self.refusal = None
        """A status and an error, with which to answer everything."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, request):
        calls = 0
        for item in reversed(request["input"]):
            calls += item["type"].endswith("_call")
            if item.get("role") == "user":
                typed = "\n".join(part.get("text", "") for part in item["content"])
                hits = [trigger for trigger in self.scenes if trigger in typed and request.get("tools")]
                steps = self.scenes[hits[0]](typed) if hits else []
                return steps[calls] if calls < len(steps) else says("Understood.")
        return says("Understood.")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        api = self.server.api
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api.requests.append(request)
        if api.refusal:
            self._send(api.refusal[0], "application/json", json.dumps({"error": api.refusal[1]}))
            return
        name = uuid.uuid4().hex
        item = api.reply(request) | {"id": f"item_{name}", "call_id": f"call_{name}"}
        usage = {"input_tokens": api.tokens, "input_tokens_details": {"cached_tokens": api.tokens - 100}}
        usage |= {
            "output_tokens": 20,
            "output_tokens_details": {"reasoning_tokens": 5},
            "total_tokens": api.tokens + 20,
        }
        events = [
            {"type": "response.created", "response": {"id": f"resp_{name}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{name}", "usage": usage}},
        ]
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        self._send(200, "text/event-stream", body)

    def _send(self, status, kind, text):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        for name, value in self.server.api.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
