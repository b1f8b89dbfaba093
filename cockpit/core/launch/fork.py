"""Staying beside a bank or wrap-up fork, to settle its entry and close it."""

import contextlib
import subprocess
import time

from cockpit.agents.claude.live import forget_ended
from cockpit.agents.records import Activity
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process_tree import end_process
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.status_line import prepare_lines
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import record_coverage

_LAST_WORDS = 8


def turn_is_over(survey: Survey, thread: str) -> bool:
    """Whether the fork has answered its own prompt. Its transcript opens with its parent's turns."""
    process, tail = survey.threads.live.get(thread), survey.threads.tail(thread)
    answered = tail.turn in ("answered", "stopped") and tail.turn_at > survey.filing.binding(thread).at
    return answered and (process is None or process.activity < Activity.WORKING)


def _settle_own_bank(survey: Survey, thread: str) -> bool:
    """The user's own command writes the file itself; do the rest of what `cockpit bank` would."""
    binding = survey.filing.binding(thread)
    session = survey.session(binding.session or "")
    if len(session.banks) <= binding.banks_before:
        return False
    record_coverage(survey.workspace, session, binding.covers or binding.at)
    set_binding(survey.workspace, thread, banked=True)
    if binding.parent:
        register_thread(session, binding.parent, "bank", survey.now)
    prepare_lines(survey, session.id)
    return True


def follow_fork(child: "subprocess.Popen[bytes]", root: str, thread: str, own_prompt: bool) -> bool:
    """Wait until the fork has stored its entry or has exited, and return whether this closed it."""
    survey = Survey(open_workspace(root))
    stored_at = None
    while True:
        exited = child.poll() is not None
        survey.refresh()
        binding, over = survey.filing.binding(thread), exited or turn_is_over(survey, thread)
        with contextlib.suppress(CockpitError):
            if stored_at is None and (
                binding.banked or (own_prompt and over and _settle_own_bank(survey, thread))
            ):
                stored_at = survey.now
        if exited or (stored_at and binding.role != "bank"):
            return False
        if stored_at and (over or survey.now - stored_at > _LAST_WORDS):
            end_process(child.pid)
            child.wait()
            forget_ended(survey.workspace.claude_folders, child.pid)
            return True
        time.sleep(0.4)
