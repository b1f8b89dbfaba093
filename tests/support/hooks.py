"""A permission hook that waits, as Claude Code would have started it."""

import contextlib
import json
import subprocess
import sys
import time


@contextlib.contextmanager
def asking(project, thread, tool, given, **fields):
    """Yields a function that waits for the hook's decision, and plays the thread's part."""
    call = thread.ask(time.time(), tool, given)
    thread.register(time.time(), "waiting")
    event = {"hook_event_name": "PermissionRequest", "session_id": thread.id, "cwd": str(project.root)}
    event |= {"transcript_path": str(thread.path), "tool_name": tool, "tool_input": given, **fields}
    command = [sys.executable, "-m", "cockpit.hooks", "event"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        hook.stdin.write(json.dumps(event).encode())
        hook.stdin.close()

        def decision():
            made = json.loads(hook.stdout.read() or "{}").get("hookSpecificOutput", {}).get("decision")
            if made:
                thread.result(time.time() + 0.01, call, made.get("message", "ok"), failed="message" in made)
                thread.register(time.time(), "busy")
            return made

        decision.call = call
        try:
            yield decision
        finally:
            hook.kill()


def held(project):
    deadline = time.monotonic() + 30
    while not (found := [one for one in project.json("requests")["requests"] if one["answerable"]]):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found[0]
