"""The process that a new terminal starts. It reads a ticket and runs `claude` as the ticket says.

Only the ticket's path passes through the terminal's command line, so no terminal's quoting can
mangle a name or a prompt, and all of them give the thread the same folder and environment.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time

from cockpit.agents.claude.markers import FOLDER_VARIABLE, without_markers
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import runnable
from cockpit.core.launch.tickets import take_ticket
from cockpit.core.sessions.binding_file import update_binding

_QUICK_FAILURE = 10


def run_ticket(path: str, *, hold: bool) -> int:
    """`hold` keeps a window open on a failure, so that its message can be read."""
    ticket = take_ticket(path)
    if ticket is None:
        print("This launch has already been used. Start it again from Cockpit.", file=sys.stderr)
        return 1
    env = without_markers(os.environ)
    env.pop(FOLDER_VARIABLE, None)
    env |= ticket["env"]
    os.environ.update({name: ticket["env"][name] for name in ticket["carried"]})
    started = time.time()
    # Ctrl-C is for Claude. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        child = subprocess.Popen(runnable(ticket["argv"]), cwd=ticket["cwd"], env=env)
    except (OSError, CockpitError) as error:
        code, failure = 1, str(error)
    else:
        update_binding(ticket["card"], {"pid": child.pid, "pid_at": time.time()})
        closed = False
        if ticket["fork"]:
            from cockpit.core.launch.fork import follow_fork

            closed = follow_fork(child, ticket["root"], ticket["fork"], ticket["own_prompt"])
        code = 0 if closed else child.wait()
        failure = (
            f"claude exited with status {code}" if code > 0 and time.time() - started < _QUICK_FAILURE else ""
        )
    update_binding(ticket["card"], {"launched": None, "failure": failure})
    if failure:
        print(f"cockpit: {failure}", file=sys.stderr)
        if hold and sys.stdin.isatty():
            with contextlib.suppress(EOFError):
                input("Press Enter to close.")
    return code


if __name__ == "__main__":
    sys.exit(run_ticket(sys.argv[1], hold=True))
