"""A program in the place of `claude`, where the real one cannot run.

It adds how it was called to the file that STAND_IN_LOG names. With -p it puts its standard input to the
mock API, and prints the rows of claude's stream-json that Cockpit reads.
"""

import json
import os
import sys


def row(**fields):
    sys.stdout.buffer.write(json.dumps(fields, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()


def ask(arguments):
    from http.client import HTTPConnection

    assert arguments[arguments.index("--tools") + 1] == "", "an empty argument was lost on the way"
    with open(arguments[arguments.index("--system-prompt-file") + 1], encoding="utf-8") as file:
        system = file.read()
    model = next(word for word in arguments if word.startswith("--model=")).partition("=")[2]
    messages = [{"role": "user", "content": sys.stdin.buffer.read().decode()}]
    connection = HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
    request = {"model": model, "system": system, "messages": messages, "stream": True}
    connection.request("POST", "/v1/messages", json.dumps(request))
    response = connection.getresponse()
    if response.status != 200:
        return {"is_error": True, "api_error_status": response.status, "result": response.read().decode()}
    text, stop = "", None
    for line in response:
        if line.startswith(b'data: {"'):
            event = json.loads(line[6:])
            row(type="stream_event", event=event)
            text += event.get("delta", {}).get("text", "")
            stop = event.get("delta", {}).get("stop_reason", stop)
    return {"result": text, "stop_reason": stop} if stop else {"is_error": True, "result": "API Error"}


if __name__ == "__main__":
    if log := os.environ.get("STAND_IN_LOG"):
        with open(log, "a", encoding="utf-8") as calls:
            print(json.dumps({"argv": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ)}), file=calls)
    if "-p" in sys.argv:
        row(type="result", usage={}, **ask(sys.argv[1:]))
