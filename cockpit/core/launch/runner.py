"""The process that a new terminal starts. It reads a ticket and runs the agent as the ticket says.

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
from cockpit.core.launch.tickets import Ticket, take_ticket
from cockpit.core.sessions.binding_file import update_binding

_QUICK_FAILURE = 10


def _follow(child: "subprocess.Popen[bytes]", ticket: Ticket) -> int:
    if launch := ticket.get("find"):
        from cockpit.core.launch.naming import file_when_named

        file_when_named(child, ticket["root"], launch)
    elif ticket["fork"] and not ticket.get("then"):
        from cockpit.core.launch.fork import follow_fork

        if follow_fork(child, ticket["root"], ticket["fork"], ticket["own_prompt"]):
            return 0
    return child.wait()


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
    # Ctrl-C is for the agent. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        child = subprocess.Popen(runnable(ticket["argv"]), cwd=ticket["cwd"], env=env)
    except (OSError, CockpitError) as error:
        code, failure = 1, str(error)
    else:
        # A fork whose answer is stored from here is not over when its own process is.
        pid = os.getpid() if ticket.get("then") else child.pid
        update_binding(ticket["card"], {"pid": pid, "pid_at": time.time()})
        code = _follow(child, ticket)
        is_quick, name = time.time() - started < _QUICK_FAILURE, ticket.get("agent", "the agent")
        failure = f"{name} exited with status {code}" if code > 0 and is_quick else ""
        if ticket.get("then") and ticket["fork"] and not code:
            from cockpit.core.launch.naming import store_answer

            failure = store_answer(ticket["then"], env, name, ticket["fork"])
    update_binding(ticket["card"], {"launched": None, "failure": failure})
    if failure:
        print(f"cockpit: {failure}", file=sys.stderr)
        if hold and sys.stdin.isatty():
            with contextlib.suppress(EOFError):
                input("Press Enter to close.")
    return code


if __name__ == "__main__":
    sys.exit(run_ticket(sys.argv[1], hold=True))
