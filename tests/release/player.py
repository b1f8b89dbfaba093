"""Plays steps against the Cockpit of the Python that runs it: player.py SCRIPT RESULTS

A step has `run`, a list of words, and may have `env` and `input`. Its first word is one of PLAYERS, or any
program. A word such as `$items.0.id` stands for that field of the latest result that has it.
"""

import asyncio
import contextlib
import importlib
import json
import os
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import click
from click.testing import CliRunner

import cockpit as package
from cockpit.cli.main import cockpit


def _result(code, output, errors):
    with contextlib.suppress(ValueError):
        output = json.loads(output)
    warnings = [line for line in errors.splitlines() if line.startswith("warning:")]
    return {"exit": code, "output": output, "warned": bool(warnings), "stderr": errors}


def command(arguments, step):
    """In this process, since a hundred interpreters would take a minute to start."""
    done = CliRunner().invoke(cockpit, arguments, step.get("input"), step.get("env"), prog_name="cockpit")
    crash = "" if isinstance(done.exception, SystemExit | None) else repr(done.exception)
    return _result(done.exit_code, done.stdout, done.stderr + crash)


def program(argv, step):
    given = json.dumps(step.get("input", "")).encode()
    env = os.environ | step.get("env", {})
    done = subprocess.run(argv, input=given, env=env, capture_output=True, timeout=120)
    return _result(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))


def _commands(node, name):
    context, options, arguments = click.Context(node), {}, []
    for parameter in node.params:
        facts = {"required": parameter.required, "values": parameter.nargs}
        facts["choices"] = dict.fromkeys(getattr(parameter.type, "choices", ()), True)
        if isinstance(parameter, click.Argument):
            arguments.append(facts)
            continue
        facts |= {"flag": parameter.is_flag, "repeats": parameter.multiple}
        if type(parameter.default) in (int, float, str):
            facts["default"] = parameter.default
        options |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], facts)
    required = sum(facts.pop("required", False) for facts in [*arguments, *options.values()])
    yield name, {"options": options, "arguments": dict(enumerate(arguments)), "required": required}
    for word in node.list_commands(context) if isinstance(node, click.Group) else ():
        yield from _commands(node.get_command(context, word), f"{name} {word}")


def reference(_, step):
    """No command lists the actions, so they come from their module, wherever a release keeps it."""
    top = Path(package.__path__[0])
    (path,) = top.glob("**/actions/catalog.py")
    catalog = importlib.import_module(".".join(path.relative_to(top.parent).with_suffix("").parts))
    found = {
        "commands": dict(_commands(cockpit, "cockpit")),
        "actions": {action.id: {"key": action.key} if action.key else {} for action in catalog.ACTIONS},
        "fixed keys": {key: True for keys, _ in catalog.FIXED_KEYS for key in keys.split()},
    }
    return {"output": found}


def mcp_tools(_, step):
    import mcp

    async def talk():
        arguments = ["-P", "-m", "cockpit", "mcp"]
        server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with mcp.Client(server) as client:
            tools = {}
            for tool in (await client.list_tools()).tools:
                schema = tool.input_schema
                takes = {name: {"default": p.get("default")} for name, p in schema["properties"].items()}
                tools[tool.name] = {"takes": takes, "required": len(schema.get("required", ()))}
            for name in tools.keys() & step["input"].keys():
                answer = await client.call_tool(name, step["input"][name])
                tools[name] |= _result(int(answer.is_error), answer.content[0].text, "")
            return tools

    return {"output": asyncio.run(talk())}


def inbox_routes(_, step):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([sys.executable, "-P", "-m", "cockpit", "inbox", "serve", "--port", str(port)])

    def ask(method, route, headers, body):
        with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(method, route, body and json.dumps(body), headers)
            response = connection.getresponse()
            return {"status": response.status, "body": json.loads(response.read())}

    try:
        while server.poll() is None:
            with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        return {"output": {name: ask(*request) for name, request in step["input"].items()}}
    finally:
        server.terminate()
        server.wait()


PLAYERS = {"cockpit": command, "reference": reference, "mcp-tools": mcp_tools, "inbox-routes": inbox_routes}


def _resolved(word, results):
    for result in reversed(results) if word.startswith("$") else ():
        with contextlib.suppress(LookupError, TypeError):
            value = result["output"]
            for part in word[1:].split("."):
                value = value[int(part) if part.isdigit() else part]
            return str(value)
    return word


def _backdate(now):
    """Gives what the last step wrote the time at which it seemed to run. Older files have whole seconds."""
    for path in Path().rglob("*"):
        if path.is_file() and path.stat().st_mtime % 1:
            os.utime(path, (now, now))


def play(steps, now):
    results = []
    for number, step in enumerate(steps):
        if now:
            os.environ["RELEASE_TEST_NOW"] = str(now + number)
        first, *rest = (_resolved(word, results) for word in step["run"])
        results.append(PLAYERS[first](rest, step) if first in PLAYERS else program([first, *rest], step))
        if now:
            _backdate(now + number)
    return results


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(play(**json.loads(Path(sys.argv[1]).read_bytes()))))
